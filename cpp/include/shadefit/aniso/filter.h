// From an artist's maps to a mip chain of lobes.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "shadefit/aniso/moments.h"
#include "shadefit/image/channel.h"

namespace shadefit::aniso {

/// Maps of any sizes, which are resampled to `size`. x is right, y is up and z is out.
struct Material {
  image::Size size = {};
  image::Wraps wraps = {};
  image::Channel normal_x = image::constant_channel(0);
  image::Channel normal_y = image::constant_channel(0);
  /// Without it, z is whatever gives unit length.
  std::optional<image::Channel> normal_z = std::nullopt;
  image::Channel roughness = image::constant_channel(1);
  /// Across the direction. The default is `roughness`.
  std::optional<image::Channel> roughness_b = std::nullopt;
  /// Whether those two are alpha, and not its square root.
  bool is_alpha = false;
  /// glTF's anisotropy strength: `roughness` then lies across the direction.
  std::optional<image::Channel> strength = std::nullopt;
  /// The direction is this vector, turned by `angle`. Where it is about zero, the lobe is round.
  image::Channel direction_x = image::constant_channel(1);
  image::Channel direction_y = image::constant_channel(0);
  image::Channel angle = image::constant_channel(0);
  /// Each texel's weight.
  image::Channel coverage = image::constant_channel(1);
};

/// Covered texels, by what had to be done to them.
struct Repairs {
  std::int64_t not_finite = 0;
  /// More than 10% from unit length, or not pointing out of the surface.
  std::int64_t normals = 0;
  /// Outside [0, 1].
  std::int64_t roughness = 0;
  /// Anisotropic, with no direction.
  std::int64_t directions = 0;
  /// With an alpha outside [kMinAlpha, 1].
  std::int64_t clamped = 0;

  Repairs& operator+=(const Repairs& more);
};

/// Two (height, width, 3) arrays to fill.
template <class Real>
struct LevelView {
  Real* normal = nullptr;
  Real* matrix = nullptr;
};

enum class Kernel { box, tent };

inline image::Taps footprint_taps(Kernel kernel, int from, int to, Wrap wrap) {
  return kernel == Kernel::box ? image::box_taps(from, to) : image::tent_taps(from, to, wrap);
}

/// Fills one view per entry of image::mip_sizes(material.size), and returns each level's repairs.
/// The top view may be empty, which saves three quarters of the memory. Real is float or double.
template <class Real>
std::vector<Repairs> filter_mips(const Material& material, Method method, Kernel kernel,
                                 std::span<const LevelView<Real>> levels);

/// Rows [first, last) of the top level, on the calling thread.
template <class Real>
void top_rows(const Material& material, int first, int last, LevelView<Real> rows);

}  // namespace shadefit::aniso
