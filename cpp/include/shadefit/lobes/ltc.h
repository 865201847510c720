// Linearly transformed cosines for any lobe: see docs/lights.md.
#pragma once

#include "shadefit/emit/header.h"
#include "shadefit/lobes/grid.h"
#include "shadefit/lobes/integrals.h"
#include "shadefit/lobes/polynomial.h"
#include "shadefit/products/products.h"

namespace shadefit::lobes {

struct Polynomial {
  std::vector<Term> terms;
  Column coefficients;
};

/// What was fitted: a grid, or else a polynomial for each channel. The channels are the corrections
/// to the matrix, then the magnitude, and then the root of the Fresnel term.
struct LtcField {
  Grid grid;
  std::vector<Polynomial> polynomials;
};

/// Over random views and parameters, for the shader's own arithmetic and texels.
struct LtcScore {
  double mean_variation = 0.0;
  double max_variation = 0.0;
  double magnitude_error = 0.0;
  double fresnel_error = 0.0;
};

struct Ltc {
  /// The mean of the channels of the lobe that was fitted.
  Lobe lobe;
  LtcField field;
  LtcScore score;
  std::vector<GridTexture> textures;
  /// An LtcLobe whose x axis follows the view, from the textures, n_dot_v and the parameters. An
  /// anisotropic lobe also takes the cosine and sine of the view's azimuth.
  expr::Formula in_view_frame;
  /// The same in the caller's space, from the textures, n, an anisotropic lobe's tangent and
  /// bitangent, v, and the parameters.
  expr::Formula oriented;

  /// Those two, and the lights' functions.
  [[nodiscard]] expr::Header header() const;
};

/// The textures take at most this many bytes. Throws std::invalid_argument if that is too few, or
/// if the table would need more than four axes.
Ltc fit_ltc_table(const Lobe& lobe, std::size_t max_bytes);

/// `in_view_frame` takes at most this many ops, and no texture.
Ltc fit_ltc_formula(const Lobe& lobe, int max_ops);

/// Rebuilds a fit that was kept. Without a score, it is measured.
Ltc ltc_of(const Lobe& lobe, LtcField field, std::optional<LtcScore> score = std::nullopt);

/// Half the integral of |D - f cos / albedo|, for each view. `inverses` has nine columns: the rows
/// of each matrix, in the frame whose x axis follows the view.
Column total_variation(const Lobe& lobe, const Views& views, const Columns& inverses);

/// rectangle_light, disc_light and reflectance.
std::vector<expr::Formula> area_light_formulas();
expr::Domains area_light_domains();

/// rectangle_light_fast, after the two fits that it calls.
const Products& fast_rectangle();

/// The two 64 x 64 RGBA tables of Heitz et al. 2016, from a fit over roughness.
std::vector<GridTexture> published_layout(const Ltc& ltc);

}  // namespace shadefit::lobes
