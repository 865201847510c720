// Integrals of a lobe over the light's direction, with no sampler: see docs/lobes.md.
#pragma once

#include "shadefit/lobes/lobe.h"
#include "shadefit/lut/lut.h"

namespace shadefit::lobes {

/// What the results promise: an absolute error, or a relative one for values above 1.
inline constexpr double kAccuracy = 1e-4;

struct Effort {
  /// Cells are split until the estimated error is below this.
  double tolerance = 0.4 * kAccuracy;
  expr::Arithmetic arithmetic = expr::Arithmetic::reproducible;
};

/// A row for each integral.
struct Views {
  Column n_dot_v;
  Columns parameters;
  /// From the tangent. Empty stands for 0.
  Column azimuth = {};
  /// Light comes only from the cone about the normal that has this share of the cosine-weighted
  /// hemisphere. Empty stands for 1.
  Column visibility = {};
  /// Further numbers for the weights.
  Columns extras = {};
};

struct Integrals {
  Columns values;
  /// For each row: an estimate of the largest error among its values.
  Column error;
};

/// Functions of (l, v, the views' extras) that multiply the lobe.
struct Weights {
  Brdf functions = nullptr;
  /// They are the same on both sides of the plane of incidence, which halves an isotropic lobe's
  /// work.
  bool is_even = true;
};

/// The integral of f cos times each weight: a column for each weight, and within it for each
/// channel. With no weights it is the directional albedo. Throws std::invalid_argument for a view
/// outside its range, and where the lobe is not finite.
Integrals integrate(const Lobe& lobe, const Views& views, const Weights& weights = {},
                    const Effort& effort = {});

/// The cosine-weighted mean of the albedo over all views. `rows` matters only without parameters.
Integrals mean_albedo(const Lobe& lobe, const Columns& parameters, std::size_t rows = 1,
                      const Effort& effort = {});

/// 1 - (1 - v.h)^5 and (1 - v.h)^5, which give the split sum's A and B.
Weights schlick_weights();

/// The zonal harmonics of the first bands, about the mirror direction or else the normal.
Weights zonal_weights(int bands, bool about_mirror);

/// The albedo over (n_dot_v, the parameters, and the azimuth if the lobe is anisotropic).
Target albedo_target(const Lobe& lobe, const Effort& effort = {});

/// That as a table with `size` texels a side. Throws std::invalid_argument past three axes.
lut::Lut albedo_lut(const Lobe& lobe, std::size_t size);

}  // namespace shadefit::lobes
