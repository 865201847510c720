// A stack of plane layers, path traced with every order of scattering (Guo, Hasan and Zhao 2018).
// It is the ground truth of fuzz, coats and skin. z is up, and the air above has the index 1.
//
//   const slab::Stack varnished{slab::Surface{.alpha = 0.1}, slab::Lambert{{0.5, 0.3, 0.1}}};
//   const slab::Walk found = slab::walk({varnished, light, view});
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "shadefit/math/columns.h"
#include "shadefit/math/vec.h"
#include "shadefit/products/settings.h"

namespace shadefit::slab {

using Rgb = std::array<double, 3>;

/// The time of a walk that absorbs nothing grows with the layer's optical depth.
inline constexpr Range kDepths = closed(0, 1000);
inline constexpr std::size_t kMaxLayers = 8;

/// The top of a dielectric: GGX facets, with every bounce between them (Heitz et al. 2016).
struct Surface {
  /// Of what lies below it.
  double ior = 1.5;
  /// 0 is smooth.
  double alpha = 0.0;

  void each_setting(this auto& self, auto visit) {
    visit("ior", self.ior, closed(1, 4));
    visit("alpha", self.alpha, closed(0, 1));
  }
};

enum class Extinction {
  /// It follows the fibres' projected area, which makes the layer reciprocal.
  physical,
  /// It is the same in every direction, as in Patry 2020.
  constant,
};
constexpr auto names_of(Extinction /*extinction*/) { return std::array{"physical", "constant"}; }

/// SGGX mirror flakes around one axis (Heitz et al. 2015).
struct Fibres {
  /// The optical depth for light that meets the fibres side on.
  double density = 1.0;
  /// Their projected area along the axis. 1 scatters equally in all directions.
  double alpha = 1.0;
  Rgb albedo{1.0, 1.0, 1.0};
  /// The axis leans this far from z, towards this azimuth from x.
  double tilt = 0.0;
  double azimuth = 0.0;
  Extinction extinction = Extinction::physical;

  void each_setting(this auto& self, auto visit) {
    visit("density", self.density, kDepths);
    visit("alpha", self.alpha, closed(0.01, 1));
    visit("albedo", self.albedo, closed(0, 1));
    visit("tilt", self.tilt);
    visit("azimuth", self.azimuth);
    visit("extinction", self.extinction);
  }
};

/// Particles with one or two Henyey-Greenstein lobes. With an albedo of 0 it only absorbs.
struct Medium {
  /// The thickness, in mean free paths.
  double depth = 1.0;
  Rgb albedo{1.0, 1.0, 1.0};
  /// The mean cosine of scattering, which is positive forwards.
  double g = 0.0;
  double second_g = 0.0;
  double second_share = 0.0;

  void each_setting(this auto& self, auto visit) {
    visit("depth", self.depth, kDepths);
    visit("albedo", self.albedo, closed(0, 1));
    visit("g", self.g, closed(-0.99, 0.99));
    visit("second_g", self.second_g, closed(-0.99, 0.99));
    visit("second_share", self.second_share, closed(0, 1));
  }
};

struct Lambert {
  Rgb albedo{1.0, 1.0, 1.0};

  void each_setting(this auto& self, auto visit) { visit("albedo", self.albedo, closed(0, 1)); }
};

/// An opaque base of GGX facets with Schlick's Fresnel, and every bounce between them.
struct Ggx {
  Rgb f0{1.0, 1.0, 1.0};
  double alpha = 0.25;

  void each_setting(this auto& self, auto visit) {
    visit("f0", self.f0, closed(0, 1));
    visit("alpha", self.alpha, closed(0.001, 1));
  }
};

using Layer = std::variant<Surface, Fibres, Medium, Lambert, Ggx>;

/// From the top down. Only the last layer may be Lambert or Ggx. Without one, light passes through.
using Stack = std::vector<Layer>;

/// A stack, and unit vectors that point away from it.
struct Shot {
  Stack stack;
  /// Light comes from the whole sky if this is empty.
  std::optional<Vec3<double>> light = std::nullopt;
  /// Without a view the walk is quicker, and its BRDF is 0.
  std::optional<Vec3<double>> view = std::nullopt;
};

struct Options {
  /// For each shot.
  std::uint64_t paths = 100'000;
  std::uint64_t seed = 0;
  /// A path ends after this many events in fibres, media or the base. 0 sets no limit.
  int max_events = 0;

  void each_setting(this auto& self, auto visit) {
    visit("paths", self.paths, closed(2, 1e12));
    visit("seed", self.seed, at_least(0));
    visit("max_events", self.max_events, at_least(0));
  }
};

struct Estimate {
  Rgb mean{};
  /// The standard error of the mean.
  Rgb error{};
};

struct Walk {
  /// The share of the light that leaves upwards, mirror reflections included.
  Estimate albedo;
  /// Towards the view, without mirror reflections. Under a uniform sky, pi times it is the
  /// brightness.
  Estimate brdf;
  /// The share of the light that leaves downwards, whether it was scattered or not.
  Estimate transmittance;
};

/// Runs as float32 SIMD on all threads. A seed gives the same result at any thread count and on
/// every instruction set. The shots' stacks must have the same kinds of layers, and either all or
/// none of them a light, and a view. Throws std::invalid_argument for a faulty shot.
std::vector<Walk> walk(std::span<const Shot> shots, const Options& options = {});
Walk walk(const Shot& shot, const Options& options = {});

/// Where scattered light comes back up, around the point at which it entered.
struct Rings {
  /// The edges of the rings, from 0, in the mean free paths of the stack's media.
  Column radii;
  /// For R, G and B: the share of the light that leaves in each ring.
  Columns shares;
};

Rings rings_of(const Shot& shot, const Options& options = {});

}  // namespace shadefit::slab
