#include "detail/steps.h"

#include <algorithm>
#include <map>

#include "detail/kernels.h"
#include "shadefit/detail/blend.h"
#include "shadefit/parallel/parallel.h"
#include "texture/bc1.h"
#include "texture/row_kernels.h"

namespace shadefit::detail_maps {

Mips::Mips(std::span<const texture::Size> sizes, bool holds_srgb, texture::Wraps sampler)
    : is_srgb(holds_srgb), wraps(sampler) {
  for (const texture::Size size : sizes) {
    levels.emplace_back(size, 4);
  }
}

void Mips::put(std::size_t level, texture::Rows rows, texture::Channels channels) const {
  channels.resize(3, texture::Channel(channels.back()));
  channels.push_back(texture::constant_channel(1));
  const auto strip = texture::rows_of(levels[level], rows);
  texture::resize(channels, texture::size_of(strip), {}, 0, rows.count(), strip.data_handle());
}

texture::Image<float> Mips::sample(const Placement& placement, texture::Size size,
                                   texture::Rows rows) const {
  // Textures that are sRGB have 8 bits.
  static const auto srgb = [] {
    std::array<float, 256> values{};
    for (int code = 0; code < 256; ++code) {
      values[code] = static_cast<float>(srgb_to_linear(code / 255.0));
    }
    return values;
  }();
  const texture::Size top = texture::size_of(levels[0]);
  const Vec2<double> origin = placement(Vec2<double>{0, 0});
  const Vec2<double> across = placement(Vec2<double>{1.0 / size.width, 0}) - origin;
  const Vec2<double> down = placement(Vec2<double>{0, 1.0 / size.height}) - origin;
  const Vec2<double> texels{1.0 * top.width, 1.0 * top.height};
  // A side of one texel has stopped halving, and says nothing of the footprint.
  const double footprint = max(size.width > 1 || size.height == 1 ? length(across * texels) : 0.0,
                               size.height > 1 || size.width == 1 ? length(down * texels) : 0.0);
  const double lod =
      clamp(std::round(256 * log2(footprint)) / 256, 0.0, static_cast<double>(levels.size() - 1));
  texture::Image<float> rgb({size.width, rows.count()}, 3);
  const std::size_t pitch = texture::padded(size.width);
  std::vector<float> planes;
  for (int y = rows.first; y < rows.last; ++y) {
    planes.assign(3 * pitch, 0.0F);
    for (auto level = static_cast<std::size_t>(lod); static_cast<double>(level) < lod + 1;
         ++level) {
      const SampledLine line{levels[level].data_handle(),
                             texture::size_of(levels[level]),
                             wraps,
                             is_srgb ? srgb.data() : nullptr,
                             origin + 0.5 * across + (y + 0.5) * down,
                             across,
                             static_cast<float>(1 - abs(lod - static_cast<double>(level)))};
      SHADEFIT_DISPATCH(add_samples)(line, pitch, planes.data());
    }
    SHADEFIT_DISPATCH(texture::interleave, float)(planes.data(), pitch, 3, size.width,
                                                  &rgb[y - rows.first, 0, 0]);
  }
  return rgb;
}

// Gauss-Newton with each row of the Hessian summed onto its diagonal, and momentum to make up for
// that. A tent filter is the transpose of bilinear magnification.
void solve_magnified(Operator op, const texture::Channel& t, const texture::Channel& d,
                     texture::Wraps wraps, texture::Size size, float* s) {
  const texture::Size full = t.size;
  const texture::Resampled target(t, full, wraps);
  const texture::Resampled detail(d, full, wraps);
  const texture::Resampled magnified(
      {reinterpret_cast<const std::byte*>(s), texture::Sample::float32, size, sizeof(float),
       std::ptrdiff_t{4} * size.width},
      full, wraps);
  const texture::Taps across = texture::tent_taps(full.width, size.width, wraps.u);
  const texture::Taps down = texture::tent_taps(full.height, size.height, wraps.v);
  const std::size_t pitch = texture::padded(full.width);
  const std::size_t width = size.width;
  std::vector<float> moves(width * size.height);
  for (int round = 0; round < 6; ++round) {
    const float reach = round == 0 ? 1.0F : 2.0F;
    parallel::for_chunks(size.height, 24, [&](std::size_t begin, std::size_t end) {
      std::map<int, std::vector<std::pair<std::size_t, float>>> users;
      for (std::size_t y = begin; y < end; ++y) {
        for (int tap = 0; tap < down.count; ++tap) {
          const std::size_t at = down.at(tap, static_cast<int>(y));
          users[down.index[at]].emplace_back(y - begin, static_cast<float>(down.weight[at]));
        }
      }
      std::vector<float> sums(2 * pitch * (end - begin)), row(3 * pitch), scratch;
      for (const auto& [y, shares] : users) {
        target.read(y, row.data(), scratch);
        detail.read(y, &row[pitch], scratch);
        magnified.read(y, &row[2 * pitch], scratch);
        SHADEFIT_DISPATCH(linearise_row)(op, &row[2 * pitch], row.data(), &row[pitch], pitch);
        for (const auto& [user, share] : shares) {
          float* sum = &sums[2 * pitch * user];
          for (std::size_t x = 0; x < 2 * pitch; ++x) {
            sum[x] += share * row[x];
          }
        }
      }
      const auto shrink = SHADEFIT_DISPATCH(texture::apply_taps, float);
      for (std::size_t y = begin; y < end; ++y) {
        shrink(view_of(across), &sums[2 * pitch * (y - begin)], row.data());
        shrink(view_of(across), &sums[2 * pitch * (y - begin) + pitch], &row[pitch]);
        for (std::size_t x = 0; x < width; ++x) {
          // Over black detail the slope vanishes, and a full step would overshoot.
          const float step = std::clamp(row[x] / (row[pitch + x] + 0.003F), -0.1F, 0.1F);
          moves[y * width + x] = reach * step + 0.25F * moves[y * width + x];
        }
      }
    });
    for (std::size_t i = 0; i < moves.size(); ++i) {
      s[i] = std::clamp(s[i] + moves[i], 0.0F, 1.0F);
    }
  }
}

void refine_bc1(Operator op, bool is_srgb, const texture::Image<float>& t,
                const texture::Image<float>& d, std::span<std::uint8_t> blocks) {
  const texture::Size size = texture::in_whole_blocks(texture::size_of(t));
  const texture::Image<float> target = texture::at_size(t, size);
  const texture::Image<float> detail = texture::at_size(d, size);
  const std::size_t count = blocks.size() / 8;
  Bc1Group group{};
  for (std::size_t first = 0; first < count; first += kBlocksAtOnce) {
    const std::size_t lanes = std::min(kBlocksAtOnce, count - first);
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const texture::BlockTexels wanted(target, first + lane);
      const texture::BlockTexels under(detail, first + lane);
      const texture::Bc1Ends ends = texture::bc1_ends(&blocks[8 * (first + lane)]);
      for (int c = 0; c < 3; ++c) {
        for (int texel = 0; texel < 16; ++texel) {
          group.t[c][texel][lane] = wanted[texel, c];
          group.d[c][texel][lane] = under[texel, c];
        }
        group.ends[c][0][lane] = static_cast<float>(ends[0][c]);
        group.ends[c][1][lane] = static_cast<float>(ends[1][c]);
      }
    }
    SHADEFIT_DISPATCH(refine_bc1_group)(op, is_srgb, group);
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      texture::Bc1Ends ends{};
      for (int i = 0; i < 6; ++i) {
        ends[i / 3][i % 3] = static_cast<int>(group.ends[i % 3][i / 3][lane]);
      }
      std::array<int, 16> thirds{};
      for (int texel = 0; texel < 16; ++texel) {
        thirds[texel] = static_cast<int>(group.thirds[texel][lane]);
      }
      texture::pack_bc1(ends, thirds, &blocks[8 * (first + lane)]);
    }
  }
}

}  // namespace shadefit::detail_maps
