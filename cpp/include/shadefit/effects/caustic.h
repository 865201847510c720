// Light under a spherical cap, by tracing: a drop on the ground, or the cornea over the iris.
// Lengths are in radii of the cap's base, and the light is tilted towards +x ("along").
#pragma once

#include <memory>

#include "shadefit/fit/fit.h"
#include "shadefit/lut/lut.h"
#include "shadefit/products/settings.h"

namespace shadefit::effects {

inline constexpr Range kLensIndices = closed(1, 2);
/// The widths of the Gaussian that keeps a caustic's folds finite.
inline constexpr Range kBlurs = closed(0.015, 0.15);

struct Droplet {
  double contact_angle = 60.0 * (kPi / 180.0);
  double ior = 4.0 / 3.0;
  double blur = 0.06;

  void each_setting(this auto& self, auto visit) {
    visit("contact_angle", self.contact_angle, angle_within(closed(0.01, 0.5 * kPi)));
    visit("ior", self.ior, kLensIndices);
    visit("blur", self.blur, kBlurs);
  }
};

/// The three lengths share any unit.
struct Eye {
  double cornea_radius = 7.8;
  double aperture_radius = 5.8;
  double iris_depth = 3.6;
  double ior = 1.336;
  double blur = 0.04;

  void each_setting(this auto& self, auto visit) {
    visit("cornea_radius", self.cornea_radius, above(0));
    visit("aperture_radius", self.aperture_radius, above(0));
    visit("iris_depth", self.iris_depth, above(0));
    visit("ior", self.ior, kLensIndices);
    visit("blur", self.blur, kBlurs);
  }
};

/// For light along a drop's axis, over the radius at which a ray enters: where it lands, and the
/// irradiance there. It is a closed form, with no blur.
Columns axial_droplet_light(const Droplet& droplet, const Columns& points);

class Caustic {
 public:
  /// Irradiance through the drop, relative to dry ground, for tilts to 70 degrees. Rays that leave
  /// through its far side count; reflected ones do not.
  static Caustic droplet(const Droplet& droplet);

  /// Irradiance on the iris under a beam of irradiance 1.
  static Caustic eye(const Eye& eye);

  /// Over (sin_tilt, across, along), seen through a Gaussian of width `blur`, which keeps a
  /// caustic's folds finite.
  [[nodiscard]] Columns direct(const Columns& points) const;
  /// For an eye: irradiance under a uniform sky, relative to open ground, over the radius.
  [[nodiscard]] Columns ambient(const Columns& points) const;

  [[nodiscard]] lut::Lut direct_lut(std::size_t size) const;
  [[nodiscard]] lut::Lut ambient_lut(std::size_t size) const;
  [[nodiscard]] fit::Fit fit_direct() const;
  [[nodiscard]] fit::Fit fit_ambient() const;

 private:
  struct Lens {
    double contact_angle;
    double ior;
    /// Of the receiver, under the cap's base.
    double depth;
    double blur;
    bool is_droplet;
  };

  explicit Caustic(const Lens& lens);

  [[nodiscard]] double at(const std::vector<float>& maps, double tilt, double across,
                          double along) const;
  [[nodiscard]] std::vector<fit::Variable> inputs() const;

  Lens lens_;
  double max_tilt_;
  double lowest_along_;
  int columns_;
  /// (tilts, rows, columns). Copies share it.
  std::shared_ptr<const std::vector<float>> maps_;
  /// An eye's maps summed over the tilts of a sky.
  std::shared_ptr<const std::vector<float>> sky_;
};

}  // namespace shadefit::effects
