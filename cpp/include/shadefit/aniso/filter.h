// From an artist's maps to a mip chain of lobes.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "shadefit/aniso/moments.h"
#include "shadefit/texture/channel.h"

namespace shadefit::aniso {

/// Maps of any sizes, which are resampled to `size`. x is right, y is up and z is out.
struct Material {
  texture::Size size = {};
  texture::Wraps wraps = {};
  texture::Channel normal_x = texture::constant_channel(0);
  texture::Channel normal_y = texture::constant_channel(0);
  /// Without it, z is whatever gives unit length.
  std::optional<texture::Channel> normal_z = std::nullopt;
  texture::Channel roughness = texture::constant_channel(1);
  /// Across the direction. The default is `roughness`.
  std::optional<texture::Channel> roughness_b = std::nullopt;
  /// Whether those two are alpha, and not its square root.
  bool is_alpha = false;
  /// glTF's anisotropy strength: `roughness` then lies across the direction.
  std::optional<texture::Channel> strength = std::nullopt;
  /// The direction is this vector, turned by `angle`. Where it is about zero, the lobe is round.
  texture::Channel direction_x = texture::constant_channel(1);
  texture::Channel direction_y = texture::constant_channel(0);
  texture::Channel angle = texture::constant_channel(0);
  /// Each texel's weight.
  texture::Channel coverage = texture::constant_channel(1);
  /// Not filtered with the lobes, but packed beside them for glTF.
  texture::Channel metallic = texture::constant_channel(1);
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

inline texture::Taps footprint_taps(Kernel kernel, int from, int to, Wrap wrap) {
  return kernel == Kernel::box ? texture::box_taps(from, to) : texture::tent_taps(from, to, wrap);
}

/// Fills one view per entry of texture::mip_sizes(material.size), and returns each level's repairs.
/// The top view may be empty, which saves three quarters of the memory. Real is float or double.
template <class Real>
std::vector<Repairs> filter_mips(const Material& material, Method method, Kernel kernel,
                                 std::span<const LevelView<Real>> levels);

/// Rows [first, last) of the top level, on the calling thread.
template <class Real>
void top_rows(const Material& material, int first, int last, LevelView<Real> rows);

}  // namespace shadefit::aniso
