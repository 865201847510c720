#include "shadefit/detail/compile.h"

#include <algorithm>
#include <format>
#include <numeric>
#include <stdexcept>

#include "detail/material_functions.h"
#include "detail/scene.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::detail_maps {
namespace {

using texture::Rows;
using texture::Size;
using Floats = texture::Image<float>;

constexpr int kPictureSide = 1024;

Size synthesised_size(const Scene& scene) {
  const Size full = scene.size;
  const auto quarter = [](int side) { return std::min(side, std::max(4, side / 16 * 4)); };
  const Size size = scene.material.size.value_or(Size{quarter(full.width), quarter(full.height)});
  if (size.width > full.width || size.height > full.height) {
    throw std::invalid_argument(std::format("size is {}x{}, but the target is only {}x{}",
                                            size.width, size.height, full.width, full.height));
  }
  return size;
}

/// The texels that best give the target once they are magnified.
texture::Channels magnified_top(const Scene& scene, Size size) {
  const Material& material = scene.material;
  const bool solves_blend = material.is_overlay() && material.least_squares;
  // The detail, or else each texel's own inverse. 16 bits halve the largest array.
  const std::array planes{texture::Image<std::uint16_t>(scene.size, 1),
                          texture::Image<std::uint16_t>(scene.size, 1),
                          texture::Image<std::uint16_t>(scene.size, 1)};
  texture::for_strips(scene.size, [&](Rows rows) {
    Floats values = scene.detail(scene.assumed, scene.size, rows);
    if (!solves_blend) {
      values = scene.invert({texture::resized(scene.target, scene.size, rows), values});
    }
    const texture::Channels channels = texture::channels_of(values);
    for (std::size_t c = 0; c < 3; ++c) {
      texture::resize(std::span(&channels[c], 1), texture::size_of(values), {}, 0, rows.count(),
                      &planes[c][rows.first, 0, 0]);
    }
  });
  texture::Channels full;
  for (const auto& plane : planes) {
    full.push_back(texture::channels_of(plane)[0]);
  }
  Floats start = texture::resized(full, size);
  if (solves_blend) {
    start = scene.invert({texture::resized(scene.target, size), start});
  }
  texture::Channels s = texture::channels_of(start);
  for (int c = 0; material.least_squares && c < material.channels(); ++c) {
    const Floats plane = texture::resized({s[c]}, size);
    solve_magnified(solves_blend ? material.op : Operator::none,
                    solves_blend ? scene.target[c] : full[c], full[c],
                    {material.wrap, material.wrap}, size, plane.data_handle());
    s[c] = texture::channels_of(plane)[0];
  }
  return s;
}

/// A level is the inverse of `target`, unless its texels have been `solved` already.
void synthesise_level(const Scene& scene, std::size_t level, const texture::Channels& target,
                      const texture::Channels& solved, texture::Encoded& result, const Mips& mips) {
  const Size size = result.sizes[level];
  const bool refines = scene.material.refine && result.format.packing == texture::Packing::bc1;
  texture::for_strips(size, [&](Rows rows) {
    const Floats detail = scene.detail(scene.assumed, size, rows);
    const Floats given = texture::resized(solved.empty() ? target : solved, size, rows);
    const Floats s = solved.empty() ? scene.invert({given, detail}) : given;
    const std::span bytes = result.strip(level, rows);
    Floats got = texture::store(scene.stored(s), result.format, bytes, scene.encoder);
    if (refines) {
      refine_bc1(scene.material.op, scene.material.is_linear,
                 solved.empty() ? given : scene.blend({s, detail}), detail, bytes);
      got = texture::decode_blocks(bytes, texture::Packing::bc1, texture::size_of(s));
    }
    mips.put(level, rows, texture::channels_of(got));
  });
}

/// Compares two images of texels over the channels that the material stores.
class Difference {
 public:
  explicit Difference(int channels)
      : squared_("a, b",
                 [&](const Float3& a, const Float3& b) {
                   const Float3 off = apart(a, b, channels);
                   return dot(off, off);
                 }),
        worst_("a, b", [&](const Float3& a, const Float3& b) {
          const Float3 off = apart(a, b, channels);
          return 255.0 * max(off.x, max(off.y, off.z));
        }) {}

  [[nodiscard]] double sum_of_squares(const Floats& a, const Floats& b) const {
    const Floats squares = squared_({a, b});
    return std::reduce(squares.data_handle(), squares.data_handle() + squares.size(), 0.0);
  }

  /// Of each texel's worst channel, in 8-bit steps.
  [[nodiscard]] Floats steps(const Floats& a, const Floats& b) const { return worst_({a, b}); }

 private:
  static Float3 apart(const Float3& a, const Float3& b, int channels) {
    const Float3 off = abs(a - b);
    return {off.x, channels > 1 ? off.y : Expr(0.0), channels > 2 ? off.z : Expr(0.0)};
  }

  texture::PerTexel squared_;
  texture::PerTexel worst_;
};

Floats directly_compressed(const Scene& scene, const Floats& stored) {
  const Size size = texture::size_of(stored);
  std::vector<std::uint8_t> bytes(scene.block_format().bytes_of(size));
  Floats got = texture::store(stored, scene.block_format(), bytes, scene.encoder);
  if (got.extent(2) == 3) {
    return got;
  }
  texture::Channels channels = texture::channels_of(got);
  channels.resize(3, texture::constant_channel(0));
  return texture::resized(channels, size);
}

LevelReport measure(const Scene& scene, const Difference& difference, const Mips& synthesised,
                    const texture::Channels& target) {
  const Size size = target[0].size;
  // An overlay reaches every value in [0, 1], and only floats can lie outside that.
  const bool reaches_all =
      scene.material.is_overlay() && scene.target[0].sample < texture::Sample::float32;
  const texture::Image<std::uint8_t> picture(size, 1);
  const std::vector<Rows> strips = texture::strips_of(size);
  std::vector<Vec3<double>> sums(strips.size());
  parallel::for_each(strips.size(), [&](std::size_t i) {
    const Rows rows = strips[i];
    const Floats t = texture::resized(target, size, rows);
    const Floats detail = scene.detail(scene.shipping, size, rows);
    const Floats wanted = scene.stored(t);
    const Floats got = scene.stored(scene.blend({synthesised.sample({}, size, rows), detail}));
    texture::Channels shade = texture::channels_of(difference.steps(got, wanted));
    shade[0].scale = 1.0 / kWhiteSteps;
    texture::resize(shade, shade[0].size, {}, 0, rows.count(), &picture[rows.first, 0, 0]);
    sums[i].x = difference.sum_of_squares(got, wanted);
    sums[i].y = difference.sum_of_squares(directly_compressed(scene, wanted), wanted);
    if (!reaches_all) {
      const Floats missed = difference.steps(scene.blend({scene.invert({t, detail}), detail}), t);
      sums[i].z = static_cast<double>(
          std::ranges::count_if(texture::values_of(missed), [](float steps) { return steps > 1; }));
    }
  });
  Vec3<double> total{};
  for (const Vec3<double>& sum : sums) {
    total = total + sum;
  }
  const double samples = scene.material.channels() * static_cast<double>(size.texels());
  Size shown = size;
  while (std::max(shown.width, shown.height) > kPictureSide) {
    shown = shown.halved();
  }
  return {size, 255 * sqrt(total.x / samples), 255 * sqrt(total.y / samples),
          static_cast<std::int64_t>(total.z),
          texture::resized<std::uint8_t>(texture::channels_of(picture), shown)};
}

}  // namespace

Compiled compile(const Material& material, const texture::BlockEncoder& encoder) {
  Scene scene(material, encoder);
  const Size top = synthesised_size(scene);
  const std::vector<Size> sizes = texture::mip_sizes(top);
  texture::Channels solved = top == scene.size ? texture::Channels() : magnified_top(scene, top);

  const std::vector<Size> full_sizes = texture::mip_sizes(scene.size);
  std::vector<texture::Channels> targets{scene.target};
  for (const Size size : std::span(full_sizes).subspan(1)) {
    targets.push_back(texture::channels_of(texture::resized(targets.back(), size)));
  }
  Compiled result{{scene.format_for(top), sizes}, std::move(scene.tiles), {}};
  const Mips synthesised(sizes, material.is_linear, {material.wrap, material.wrap});
  for (std::size_t level = 0; level < sizes.size(); ++level) {
    // A level of the target that has this very size saves shrinking the whole of it again.
    const auto same = std::ranges::find(full_sizes, sizes[level]);
    const auto& target = same == full_sizes.end() ? targets[0] : targets[same - full_sizes.begin()];
    synthesise_level(scene, level, target, std::exchange(solved, {}), result.synthesised,
                     synthesised);
  }
  const Difference difference(material.channels());
  for (const texture::Channels& target : targets) {
    result.levels.push_back(measure(scene, difference, synthesised, target));
    result.direct_bytes += scene.block_format().bytes_of(target[0].size);
  }
  return result;
}

}  // namespace shadefit::detail_maps
