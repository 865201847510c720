// Ground truth that has no shader form, and its tables.
#pragma once

#include "shadefit/lut/lut.h"
#include "shadefit/products/settings.h"

namespace shadefit::optics {

inline constexpr Range kFilmIndices = closed(1, 10);
inline constexpr Range kIndices = closed(0.001, 1000);
inline constexpr Range kExtinctions = closed(0, 1000);

/// The cosine-weighted mean of a dielectric's reflectance. Below 1, n is seen from inside.
double mean_fresnel(double n);

/// Reflectance over cos_theta. `spectrum` has columns of n and kappa, then of each channel's
/// weights.
Target spectral_fresnel(const Columns& spectrum);

/// Smith masking of the Beckmann distribution, at a = 1 / (alpha tan theta).
double beckmann_g1(double a);

/// mean_fresnel over a column, as SIMD. Its last bits depend on the processor.
Columns mean_fresnel_of(const Columns& points);

/// beckmann_g1 for arrays. It is too long for a shader.
std::vector<expr::Formula> reference_formulas();

/// The split sum's A and B over (n_dot_v, roughness), to 1e-5: the albedo of height-correlated GGX
/// is F0 A + B.
Columns dfg(const Columns& points);

/// The cosine-weighted mean of A + B, over roughness.
Columns mean_ggx_albedo(const Columns& points);

/// The albedo of Burley's diffuse over (n_dot_v, roughness).
Columns burley_albedo(const Columns& points);

/// A film's colour over (cos_theta, thickness_nm, n_film, n_base, kappa_base). `observer` is a
/// column of wavelengths, then one of weights for each channel.
Target thin_film_colour(const Columns& observer,
                        expr::Arithmetic arithmetic = expr::Arithmetic::reproducible);

enum class DfgLayout {
  /// Texels gather at grazing angles, and reach the ends of both ranges.
  warped,
  /// Texels lie at the middles of equal cells, as most engines expect.
  conventional,
};
constexpr auto names_of(DfgLayout /*layout*/) { return std::array{"warped", "conventional"}; }

/// It has rows of roughness and columns of n_dot_v, and its texels are right to 1e-4.
lut::Lut dfg_lut(std::size_t size, DfgLayout texels = DfgLayout::warped);

inline constexpr std::size_t kMeanAlbedoTexels = 32;
lut::Lut mean_ggx_albedo_lut(std::size_t size);

/// A clear film on a base, and the size of its table. The default is a soap bubble.
struct Film {
  std::string name = "soap";
  double n_film = 1.33;
  double n_base = 1.0;
  double kappa_base = 0.0;
  double max_thickness_nm = 1000.0;
  std::size_t rows = 32;
  std::size_t columns = 128;

  void each_setting(this auto& self, auto visit) {
    visit("name", self.name, required());
    visit("n_film", self.n_film, required(kFilmIndices));
    visit("n_base", self.n_base, required(kIndices));
    visit("kappa_base", self.kappa_base, kExtinctions);
    visit("max_thickness_nm", self.max_thickness_nm, left_open(0, 1e6));
    visit("rows", self.rows, closed(2, 16384));
    visit("columns", self.columns, closed(2, 16384));
  }
};

/// Over (cos_theta, thickness_nm).
lut::Lut thin_film_lut(const Columns& observer, const Film& film);

/// Every formula that needs no fitted constant.
std::vector<expr::Formula> shader_formulas();

}  // namespace shadefit::optics
