// Scattering profiles. Lengths are millimetres.
#pragma once

#include <vector>

#include "shadefit/eval/formula.h"
#include "shadefit/skin/piecewise.h"

namespace shadefit::skin {

/// One colour channel.
struct Channel {
  /// R(r): the response to a point of light. Its integral over the plane is 1.
  std::function<double(double)> radial;
  /// L(x) for x >= 0: the response to a line of light. Its integral over all x is 1.
  std::function<double(double)> linear;
  Support support;
  /// R again, for a kind that has a closed form.
  std::function<Expr(const Expr&)> traced_radial = {};
  /// Approximations of L(x) and of 2 pi r R(r).
  Piecewise line = {};
  Piecewise rings = {};
};

struct Gaussians {
  /// In square millimetres.
  Column variances;
  /// A column for each channel.
  Columns weights;
};

/// The six Gaussians of d'Eon and Luebke 2007, for fair skin.
inline Gaussians deon_luebke() {
  return {{0.0064, 0.0484, 0.187, 0.567, 1.99, 7.41},
          {{0.233, 0.100, 0.118, 0.113, 0.358, 0.078},
           {0.455, 0.336, 0.198, 0.007, 0.004, 0},
           {0.649, 0.344, 0, 0.007, 0, 0}}};
}

/// One to four channels. Each factory normalises them, and throws std::invalid_argument for values
/// that make no profile.
class Profile {
 public:
  /// `weights` has a column for each channel.
  static Profile gaussians(const Column& variances, const Columns& weights);
  static Profile gaussians(const Gaussians& sum) { return gaussians(sum.variances, sum.weights); }
  /// Christensen and Burley 2015, with a distance d for each channel.
  static Profile burley(const Column& d);
  /// Jensen et al. 2001, from the reduced scattering and the absorption per mm.
  static Profile dipole(const Column& scattering, const Column& absorption, double eta);
  /// R is linear between the radii, level before the first and 0 past the last.
  static Profile tabulated(const Column& radii, const Columns& values);
  /// Path traces a deep, isotropic medium under a smooth surface. `colour` is the share that comes
  /// back, of the light that enters along the normal.
  static Profile traced(const Column& colour, const Column& mean_free_path, double ior);

  [[nodiscard]] const std::vector<Channel>& channels() const { return channels_; }

  /// R in every channel, if it has a closed form.
  [[nodiscard]] const std::optional<expr::Formula>& radial_formula() const {
    return radial_formula_;
  }

  /// Targets over one column of distances, with one output per channel.
  [[nodiscard]] Columns radial(const Columns& r) const;
  [[nodiscard]] Columns linear(const Columns& x) const;
  /// The share of the light that leaves within r.
  [[nodiscard]] Columns encircled(const Columns& r) const;

  /// The radius within which this share of a channel's light leaves.
  [[nodiscard]] double radius_holding(double share, std::size_t channel) const;

  /// The channel whose light travels furthest. For skin it is red.
  [[nodiscard]] std::size_t widest_channel() const;

 private:
  explicit Profile(std::vector<Channel> channels);

  std::vector<Channel> channels_;
  std::optional<expr::Formula> radial_formula_;
};

}  // namespace shadefit::skin
