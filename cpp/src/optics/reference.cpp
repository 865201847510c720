#include "shadefit/optics/reference.h"

#include <stdexcept>

#include "optics/closed_forms.h"
#include "shadefit/eval/formula.h"
#include "shadefit/eval/integral.h"
#include "shadefit/math/interpolation.h"
#include "shadefit/math/quadrature.h"
#include "shadefit/optics/diffuse.h"
#include "shadefit/optics/thin_film.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::optics {
namespace {

constexpr Range kThicknesses = closed(0, 1e6);

Exprs weighted(const Expr& reflectance, std::span<const Expr> weights) {
  Exprs channels;
  for (const Expr& weight : weights) {
    channels.push_back(weight * reflectance);
  }
  return channels;
}

constexpr std::size_t kWidestBatch = 8;

Column padded_to_batches(const Column& values) {
  Column padded;
  padded.reserve(values.size() + kWidestBatch);
  padded.assign_range(values);
  padded.resize((values.size() + kWidestBatch - 1) / kWidestBatch * kWidestBatch, 1.0);
  return padded;
}

/// e^(a^2) times the integral of erfc from a onwards. Beckmann's Lambda is e^(-a^2) / 2a of it.
double scaled_tail(double a) { return 1.0 / sqrt(kPi) - a * exp(a * a) * std::erfc(a); }

/// Formulas have no erfc, so the tail is a polynomial in a / (a + 3), which is right to 1e-13.
Expr beckmann_masking(const Expr& slope) {
  // The masking is 1 to the last bit from here on.
  constexpr double kLast = 6.5;
  static const auto tail = chebyshev_interpolant<16>(
      [](double t) { return scaled_tail(3.0 * t / (1.0 - t)); }, 0.0, kLast / (kLast + 3.0));
  const Expr a = min(slope, kLast);
  return a / (a + 0.5 * exp(-a * a) * polynomial(a / (a + 3.0), tail));
}

}  // namespace

double mean_fresnel(double n) {
  n = checked("n", n, kIndices);
  if (n <= 1.0) {
    return n == 1.0 ? 0.0 : mean_fresnel_from_inside(n, mean_fresnel(1.0 / n));
  }
  if (n > kFaintestIndex) {
    return mean_fresnel_from_outside(n);
  }
  // The closed form cancels here. In t, with cosine = scale * sinh t, the integrand is smooth.
  static const QuadratureRule rule = gauss_legendre(40, 0.0, 1.0);
  const double scale = sqrt(n * n - 1.0);
  const double last = std::asinh(1.0 / scale);
  double sum = 0.0;
  for (std::size_t i = 0; i < rule.nodes.size(); ++i) {
    const double t = last * rule.nodes[i];
    sum += rule.weights[i] * fresnel_dielectric(scale * std::sinh(t), n) * std::sinh(2.0 * t);
  }
  return sum * last * scale * scale;
}

Target spectral_fresnel(const Columns& spectrum) {
  check_all("n", spectrum.at(0), kIndices);
  check_all("kappa", spectrum.at(1), kExtinctions);
  for (const Column& column : spectrum) {
    checked("the length of a spectrum", static_cast<double>(column.size()), closed(1, 1e6));
    if (column.size() != spectrum.back().size()) {
      throw std::invalid_argument("n and kappa must each have one value per wavelength");
    }
  }
  const std::size_t channels = spectrum.size() - 2;
  checked("the number of channels", static_cast<double>(channels), closed(1, 4));
  return [spectrum, channels](const Columns& points) {
    check_all("cos_theta", points.at(0), closed(0, 1));
    const Column cosines = padded_to_batches(points[0]);
    Columns sums(channels, Column(cosines.size()));
    FresnelSum job{spectrum[0].data(),
                   spectrum[1].data(),
                   row_count(spectrum),
                   channels,
                   {},
                   cosines.data(),
                   {}};
    for (std::size_t channel = 0; channel < channels; ++channel) {
      job.weights[channel] = spectrum[channel + 2].data();
      job.sums[channel] = sums[channel].data();
    }
    parallel::for_chunks(cosines.size(), kWidestBatch * (1 + 32768 / job.wavelengths),
                         [&](std::size_t begin, std::size_t end) {
                           SHADEFIT_DISPATCH(sum_fresnel)(job, begin, end);
                         });
    for (Column& sum : sums) {
      sum.resize(points[0].size());
    }
    return sums;
  };
}

Columns mean_fresnel_of(const Columns& points) {
  const Column& n = points.at(0);
  check_all("n", n, kIndices);
  Columns means(1);
  means[0] = padded_to_batches(n);
  parallel::for_chunks(means[0].size(), 16384, [&](std::size_t begin, std::size_t end) {
    SHADEFIT_DISPATCH(to_mean_fresnel)(&means[0][begin], end - begin);
  });
  means[0].resize(n.size());
  for (std::size_t i = 0; i < n.size(); ++i) {
    if (abs(n[i] - 1.0) <= kFaintestIndex - 1.0) {
      parallel::checkpoint();
      means[0][i] = mean_fresnel(n[i]);
    }
  }
  return means;
}

double beckmann_g1(double a) {
  a = checked("a", a, at_least(0));
  return 2.0 * a / (a * (1.0 + std::erf(a)) + exp(-a * a) / sqrt(kPi));
}

std::vector<expr::Formula> reference_formulas() {
  const expr::About about{
      "Exact Smith masking of Beckmann, from beckmann_slope. It serves Phong too.",
      expr::Provenance::published, "Walter et al. 2007"};
  return {{expr::define("beckmann_g1", about, "a", beckmann_masking), {{"a", at_least(0)}}}};
}

Columns burley_albedo(const Columns& points) {
  check_all("n_dot_v", points.at(0), closed(0, 1));
  check_all("roughness", points.at(1), closed(0, 1));
  // The BRDF is quadratic in the azimuth's cosine, and polynomial in the light's: the rule is
  // exact.
  const QuadratureRule polar = gauss_legendre(6, 0.0, 1.0);
  const Column cosines{sqrt(0.5), -sqrt(0.5)};
  Columns nodes = tensor_grid({polar.nodes, cosines});
  nodes.push_back(tensor_grid({polar.weights, cosines})[0]);
  return expr::integral(nodes, 2, [](const Exprs& l, const Exprs& p) {
    const Expr l_dot_v = l[0] * p[0] + safe_sqrt((1.0 - l[0] * l[0]) * (1.0 - p[0] * p[0])) * l[1];
    return Exprs{kPi * l[2] * l[0] *
                 burley_diffuse(l[0], p[0], l_dot_v, splat<3>(Expr(1.0)), p[1]).x};
  })(points);
}

Target thin_film_colour(const Columns& observer, expr::Arithmetic arithmetic) {
  const Target sum = expr::integral(
      observer, 5,
      [](const Exprs& node, const Exprs& p) {
        return weighted(thin_film(p[0], p[1], node[0], p[2], p[3], p[4]),
                        std::span(node).subspan(1));
      },
      arithmetic);
  return [sum](const Columns& points) {
    check_all("cos_theta", points.at(0), closed(0, 1));
    check_all("thickness_nm", points.at(1), kThicknesses);
    check_all("n_film", points.at(2), kFilmIndices);
    check_all("n_base", points.at(3), kIndices);
    check_all("kappa_base", points.at(4), kExtinctions);
    return sum(points);
  };
}

lut::Lut thin_film_lut(const Columns& observer, const Film& film) {
  validated(film);
  return lut::tabulate("thin_film",
                       {"A film's reflectance in linear sRGB, under D65.",
                        expr::Provenance::published, "the Airy sum, in steps of 1 nm"},
                       // The reflectance has no limit where both inputs are 0.
                       {{"cos_theta", 0.05, 1.0, film.rows, 2.0},
                        {"thickness_nm", 0.0, film.max_thickness_nm, film.columns, 1.5}},
                       lut::on_grid([colour = thin_film_colour(observer), film](Columns grid) {
                         for (const double index : {film.n_film, film.n_base, film.kappa_base}) {
                           grid.emplace_back(row_count(grid), index);
                         }
                         return colour(grid);
                       }));
}

std::vector<expr::Formula> shader_formulas() {
  using expr::Domain;
  const Domain share = Domain(closed(0, 1)).per_material();
  const expr::Domains domains = expr::Domains({
      {"cos_theta, cosine, n_dot_h, g1_l, g1_v, albedo, albedo_l, albedo_v, roughness",
       closed(0, 1)},
      {"n_dot_l, n_dot_v", Domain(closed(0, 1)).typically(0.01, 1)},
      {"mean_albedo, mean_fresnel", Domain(closed(0, 1)).typically(0.05, 0.99)},
      {"l_dot_v", closed(-1, 1)},
      {"normal, l, v", expr::unit_vector()},
      {"f0, f82", share},
      {"index_from_f0.f0", Domain(right_open(0, 1)).typically(0, 0.9)},
      {"rate", Domain(closed(-64, 0)).per_material()},
      {"dip", Domain().typically(0, 5).by_default(0).per_material()},
      {"alpha", Domain(closed(1e-6, 1)).typically(0.05, 1)},
      {"sigma", closed(0, 0.5 * kPi)},
      {"n", Domain(kIndices).typically(0.2, 3)},
      {"n_base", Domain(kIndices).typically(1.1, 3)},
      {"n_film", Domain(kFilmIndices).typically(1.1, 2.5)},
      {"kappa, kappa_base", Domain(kExtinctions).typically(0, 4).by_default(0)},
      {"thickness_nm", Domain(kThicknesses).typically(10, 1000)},
      {"wavelength_nm", Domain(above(0)).typically(380, 780)},
      {"xyz", Domain().typically(0, 1)},
  });
  return expr::formulas_of(
      domains, fresnel<Expr>, fresnel_dielectric<Expr>, f0_from_index<Expr>, index_from_f0<Expr>,
      fresnel_schlick<Expr>, mean_schlick<Expr>, fresnel_gaussian<Expr>, fresnel_f82<Expr>,
      fresnel_exponential<Expr>, ggx_d<Expr>, beckmann_d<Expr>, phong_d<Expr>, ggx_g1<Expr>,
      ggx_visibility<Expr>, smith_g2<Expr>, ggx_g1_karis<Expr>, ggx_g2_hammon<Expr>,
      beckmann_slope<Expr>, ggx_brdf<Expr>, multiple_scattering_lobe<Expr>,
      multiple_scattering_scale<Expr>, lambert<Expr>, oren_nayar<Expr>, burley_diffuse<Expr>,
      eon_albedo<Expr>, eon_albedo_fast<Expr>, eon_diffuse<Expr>, thin_film<Expr>,
      thin_film_belcour<Expr>, thin_film_xyz<Expr>, thin_film_xyz_fast<Expr>,
      rgb_from_reflectance_xyz<Expr>);
}

}  // namespace shadefit::optics
