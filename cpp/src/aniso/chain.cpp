#include "aniso/chain.h"

#include <algorithm>
#include <stdexcept>

namespace shadefit::aniso {

Chain::Chain(const Material& material, const Filter& filter)
    : sizes(texture::mip_sizes(material.size)), material_(material), levels_(1) {
  std::vector<LevelView<float>> views(1);
  for (const texture::Size size : std::span(sizes).subspan(1)) {
    const LobeStrip& level = owned_.emplace_back(LobeStrip{{size, 3}, {size, 3}});
    levels_.push_back({level.normal, level.matrix});
    views.push_back({level.normal.data_handle(), level.matrix.data_handle()});
  }
  repairs = filter_mips<float>(material, filter.method, filter.kernel, views);
}

Chain::Chain(std::span<const LobeImages> levels)
    : repairs(levels.size()), levels_(std::from_range, levels) {
  if (!levels.empty()) {
    sizes = texture::mip_sizes(texture::size_of(levels[0].normal));
    sizes.resize(std::min(sizes.size(), levels.size()));
  }
  const auto has_size = [](const LobeImages& level, texture::Size size) {
    return texture::size_of(level.normal) == size && level.normal.extent(2) == 3 &&
           level.matrix.extents() == level.normal.extents();
  };
  if (levels.empty() || !std::ranges::equal(levels, sizes, has_size)) {
    throw std::invalid_argument("levels must be a mip chain, each half the size of the one before");
  }
}

texture::Image<float> Chain::coverage(std::size_t level, texture::Rows rows) const {
  return texture::resized({material_.coverage}, sizes[level], rows, material_.wraps);
}

texture::Image<float> Chain::metallic(std::size_t level, texture::Rows rows) const {
  return texture::resized({material_.metallic}, sizes[level], rows, {Wrap::clamp, Wrap::clamp});
}

LobeStrip Chain::read_plainly(std::size_t level, texture::Rows rows) const {
  const texture::Size size{sizes[level].width, rows.count()};
  LobeStrip strip{{size, 3}, {size, 3}};
  const LevelView<float> to{strip.normal.data_handle(), strip.matrix.data_handle()};
  if (const auto& [normal, matrix] = levels_[level]; normal.empty()) {
    top_rows(material_, rows.first, rows.last, to);
  } else {
    std::ranges::copy(texture::values_of(texture::rows_of(normal, rows)), to.normal);
    std::ranges::copy(texture::values_of(texture::rows_of(matrix, rows)), to.matrix);
  }
  return strip;
}

LobeStrip Chain::read(std::size_t level, texture::Rows rows) const {
  LobeStrip strip = read_plainly(level, rows);
  if (material_.coverage.size == texture::Size{1, 1}) {
    return strip;
  }
  const texture::Size size = sizes[level];
  const auto folded = [](int index, int side, Wrap wrap) {
    return wrap == Wrap::repeat ? (index + side) % side : std::clamp(index, 0, side - 1);
  };
  const auto one_row = [&](int y) {
    const int first = folded(y, size.height, material_.wraps.v);
    return texture::Rows{first, first + 1};
  };
  // The row above, the strip itself, and the row below.
  const std::array parts{one_row(rows.first - 1), rows, one_row(rows.last)};
  const std::array lobes{read_plainly(level, parts[0]), strip, read_plainly(level, parts[2])};
  const std::array weights{coverage(level, parts[0]), coverage(level, rows),
                           coverage(level, parts[2])};
  constexpr std::pair<int, int> kNeighbours[] = {{0, -1},  {0, 1},  {-1, 0}, {1, 0},
                                                 {-1, -1}, {-1, 1}, {1, -1}, {1, 1}};
  for (int y = 0; y < rows.count(); ++y) {
    for (int x = 0; x < size.width; ++x) {
      if (weights[1][y, x, 0] > 0) {
        continue;
      }
      for (const auto& [down, across] : kNeighbours) {
        const int part = 1 + (y + down >= rows.count() ? 1 : 0) - (y + down < 0 ? 1 : 0);
        const int row = part == 1 ? y + down : 0;
        const int column = folded(x + across, size.width, material_.wraps.u);
        if (weights[part][row, column, 0] > 0) {
          std::copy_n(&lobes[part].normal[row, column, 0], 3, &strip.normal[y, x, 0]);
          std::copy_n(&lobes[part].matrix[row, column, 0], 3, &strip.matrix[y, x, 0]);
          break;
        }
      }
    }
  }
  return strip;
}

}  // namespace shadefit::aniso
