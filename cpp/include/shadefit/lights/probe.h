// Environment maps, prefiltered for a lobe or projected to spherical harmonics. y is up.
#pragma once

#include "shadefit/lobes/lobe.h"

namespace shadefit::lights {

/// Borrowed linear RGB texels, row by row from the top. Negative values count as 0.
///
/// A cube has the faces +x, -x, +y, -y, +z and -z, one below the other, as Direct3D and Vulkan
/// orient them. The middle of a latitude-longitude map looks along +x, with +z to its right.
struct Environment {
  std::span<const float> texels;
  int width = 0;
  int height = 0;
  bool is_cube = false;
};

/// Each face's centre, and the directions of its u and v.
inline constexpr Vec3<double> kFaceAxes[6][3] = {
    {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}}, {{-1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
    {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}},   {{0, -1, 0}, {1, 0, 0}, {0, 0, -1}},
    {{0, 0, 1}, {1, 0, 0}, {0, -1, 0}},  {{0, 0, -1}, {-1, 0, 0}, {0, -1, 0}}};

/// The unit vector through a face of a cube. u runs rightwards and v downwards, from -1 to 1.
Vec3<double> cube_direction(int face, double u, double v);

/// The mip levels of a cube, which halve from `size`. Level k is the mean of the environment under
/// the lobe's f cos with v = n, at row k of `parameters`. Throws std::invalid_argument for an
/// anisotropic lobe, and for a texel that is not finite.
std::vector<std::vector<float>> prefilter(const Environment& environment, const lobes::Lobe& lobe,
                                          int size, int levels, const Columns& parameters);

/// The radiance on the real harmonics of the first bands, with z as their pole and no alternating
/// sign. Harmonic (l, m) is at l (l + 1) + m.
std::vector<std::array<double, 3>> spherical_harmonics(const Environment& environment, int bands);

}  // namespace shadefit::lights
