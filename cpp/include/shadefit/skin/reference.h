// Pre-integrated skin (Penner 2011, Patry 2020): the ground truth and its tables. Curvature is in
// 1/mm and convex is positive; a concave surface counts as flat.
#pragma once

#include "shadefit/lut/lut.h"
#include "shadefit/products/settings.h"
#include "shadefit/skin/profile.h"

namespace shadefit::skin {

inline constexpr Range kMaxCurvatures = left_open(0, 1e9);
inline constexpr Range kTableSides = closed(2, 16384);

/// D over (n_dot_l, curvature), which replaces max(n_dot_l, 0): the linear profile on a cylinder.
Columns diffuse(const Profile& profile, const Columns& points);

/// The same integral with R in place of L, which is a common mistake. Throws
/// std::invalid_argument if R is infinite at 0, since the integral then diverges.
Columns diffuse_from_radial(const Profile& profile, const Columns& points);

/// z over (band, curvature), the factor on SH bands 0 to 2: the radial profile on a sphere.
Columns ambient(const Profile& profile, const Columns& points);

struct Penumbra {
  enum class Filter { smoothstep, box };

  /// The shape of the shadow filter's edge.
  Filter filter = Filter::smoothstep;
  /// How many times narrower the real edge is than the filtered one.
  double sharpening = 10.0;
  /// Over this much of each end of the penumbra, the result fades to exactly 0 and 1. Without it,
  /// the whole umbra would glow.
  double fade = 0.04;

  void each_setting(this auto& self, auto visit) {
    visit("filter", self.filter);
    visit("sharpening", self.sharpening, closed(1, 100));
    visit("fade", self.fade, closed(0, 0.5));
  }
};
constexpr auto names_of(Penumbra::Filter /*filter*/) { return std::array{"smoothstep", "box"}; }

/// Scattered light over (shadow, inverse_width): the filtered shadow term, and 1 / the width of its
/// penumbra in mm.
Columns shadow(const Profile& profile, const Penumbra& penumbra, const Columns& points);

enum class Layout {
  /// Columns gather at the terminator.
  warped,
  linear,
  /// Texels at the middles of equal cells.
  faceworks,
};
constexpr auto names_of(Layout /*layout*/) { return std::array{"warped", "linear", "faceworks"}; }

/// It has rows of curvature and columns of n_dot_l.
lut::Lut diffuse_lut(const Profile& profile, std::size_t rows, std::size_t columns,
                     double max_curvature, Layout layout = Layout::warped);

/// It has rows of curvature, and a column for each band.
lut::Lut ambient_lut(const Profile& profile, std::size_t rows, double max_curvature);

struct ShadowTable {
  /// Rows of inverse width, and columns of shadow.
  std::array<std::size_t, 2> size{32, 128};
  /// The narrowest penumbra, in mm.
  double min_width = 8.0;
  Penumbra penumbra = {};

  void each_setting(this auto& self, auto visit) {
    visit("size", self.size, kTableSides);
    visit("min_width", self.min_width, above(1e-9));
    self.penumbra.each_setting(visit);
  }
};

lut::Lut shadow_lut(const Profile& profile, const ShadowTable& table = {});

}  // namespace shadefit::skin
