#include "shadefit/lobes/grid.h"

#include <algorithm>
#include <format>
#include <ranges>

#include "shadefit/math/half.h"

namespace shadefit::lobes {

Grid Grid::within(std::size_t texels, const Column& proportions, std::size_t channels) {
  constexpr std::size_t kLongestSide = 128;
  Grid grid{std::vector<std::size_t>(proportions.size(), 2), channels};
  while (true) {
    std::optional<std::size_t> next;
    const auto fullness = [&](std::size_t i) {
      return static_cast<double>(grid.sizes[i]) / proportions[i];
    };
    for (std::size_t i = 0; i < proportions.size(); ++i) {
      const bool has_room =
          grid.sizes[i] < kLongestSide && grid.texels() + grid.texels() / grid.sizes[i] <= texels;
      next = has_room && (!next || fullness(i) < fullness(*next)) ? i : next;
    }
    if (!next) {
      grid.data.resize(grid.texels() * channels);
      return grid;
    }
    ++grid.sizes[*next];
  }
}

std::size_t Grid::texels() const {
  return std::ranges::fold_left(sizes, std::size_t{1}, std::multiplies());
}

Columns Grid::coordinates() const {
  Columns axes;
  for (const std::size_t size : std::views::reverse(sizes)) {
    axes.push_back(linspace(0.0, 1.0, size));
  }
  Columns points = tensor_grid(axes);
  std::ranges::reverse(points);
  return points;
}

std::vector<GridTexture> Grid::textures(const std::string& name) const {
  std::vector<GridTexture> all;
  for (std::size_t first = 0; first < channels; first += 4) {
    const std::size_t count = std::min<std::size_t>(4, channels - first);
    const auto width = static_cast<int>(sizes[0]);
    const int height = sizes.size() > 1 ? static_cast<int>(sizes[1]) : 1;
    GridTexture& texture = all.emplace_back(
        channels > 4 ? std::format("{}_{}", name, first / 4 + 1) : name, sizes.size() > 2,
        static_cast<int>(texels()) / (width * height), height, width, static_cast<int>(count));
    for (std::size_t at = first; at < data.size(); at += channels) {
      for (const double value : std::span(data).subspan(at, count)) {
        texture.texels.push_back(static_cast<float>(round_to_half(value)));
      }
    }
  }
  return all;
}

Exprs Grid::read(std::span<const Expr> textures, const Exprs& at) const {
  const auto side = [&](std::size_t axis) { return static_cast<double>(sizes[axis]); };
  const double slabs = sizes.size() == 4 ? side(3) : 1.0;
  Exprs place(std::clamp<std::size_t>(sizes.size(), 2, 3), 0.5);
  for (std::size_t i = 0; i < std::min(place.size(), sizes.size()); ++i) {
    const double length = side(i) * (i == 2 ? slabs : 1.0);
    place[i] = at[i] * ((side(i) - 1.0) / length) + 0.5 / length;
  }
  std::function<Expr(const Expr&)> fetch;
  if (sizes.size() == 4) {
    LET(position, at[3] * (slabs - 1.0));
    LET(slab, min(floor(position), slabs - 2.0));
    LET(near, expr::bundle(Exprs{place[0], place[1], place[2] + slab * (1.0 / slabs)}));
    LET(far, near + expr::bundle(Exprs{0.0, 0.0, 1.0 / slabs}));
    fetch = [=](const Expr& texture) {
      return lerp(sample(texture, near), sample(texture, far), position - slab);
    };
  } else {
    LET(uv, expr::bundle(place));
    fetch = [=](const Expr& texture) { return sample(texture, uv); };
  }
  Exprs values;
  for (const Expr& texture : textures) {
    values.append_range(expr::unbundle(expr::let("texel", fetch(texture))));
  }
  values.resize(channels);
  return values;
}

std::vector<TextureView> views_of(std::span<const GridTexture> textures) {
  std::vector<TextureView> views;
  for (const GridTexture& each : textures) {
    views.push_back({each.texels.data(), each.width, each.height, each.depth, each.channels});
  }
  return views;
}

void Signature::add(const std::string& name, const expr::Domain& domain, int lanes) {
  names.push_back(name);
  types.push_back({expr::Type::Kind::number, lanes});
  domains[name] = domain;
}

void Signature::add(std::span<const GridTexture> textures) {
  for (const GridTexture& texture : textures) {
    add(texture.name, expr::texture_domain(Wrap::clamp), texture.is_volume ? 3 : 2);
    types.back().kind = expr::Type::Kind::texture;
  }
}

expr::Formula Signature::define(std::string name, expr::About about,
                                const std::function<Expr(const Exprs&)>& body) const {
  return {expr::record_function(std::move(name), std::move(about), names, types, body), domains};
}

}  // namespace shadefit::lobes
