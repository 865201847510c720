#include "shadefit/skin/piecewise.h"

#include <algorithm>

#include "shadefit/math/interpolation.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::skin {
namespace {

struct Approximation {
  const std::function<double(double)>& function;
  const Column& kinks;
  Piecewise result = {};
  double mass = 0.0;

  void cover(double low, double high) {
    parallel::checkpoint();
    const double width = high - low;
    const auto terms = chebyshev_interpolant<Piecewise::kTerms>(function, low, width);
    const double own_mass = width * abs(polynomial(0.5 * width, terms));
    // A Chebyshev interpolant is worst at the ends and in the middle.
    const auto is_close = [&](double share) {
      const double error = polynomial(share * width, terms) - function(low + share * width);
      return abs(error) * width <= 2e-8 * (mass + own_mass);
    };
    if (low == 0.0 || width < 1e-9 * high ||
        (is_close(1.0 - 1e-6) && is_close(1e-6) && is_close(0.5))) {
      result.edges.push_back(low);
      result.coefficients.insert(result.coefficients.end(), terms.begin(), terms.end());
      mass += own_mass;
      return;
    }
    const auto first = std::upper_bound(kinks.begin(), kinks.end(), low);
    const auto last = std::lower_bound(first, kinks.end(), high);
    const double middle = first == last ? low + 0.5 * width : first[(last - first) / 2];
    cover(low, middle);
    cover(middle, high);
  }
};

}  // namespace

double Piecewise::operator()(double x) const {
  const auto piece = std::upper_bound(edges.begin() + 1, edges.end(), x) - edges.begin() - 1;
  return polynomial(x - edges[piece], std::span(coefficients).subspan(piece * terms, terms));
}

Piecewise Piecewise::integral() const {
  Piecewise result{edges, {}, terms + 1};
  double so_far = 0.0;
  for (std::size_t piece = 0; piece < edges.size(); ++piece) {
    result.coefficients.push_back(so_far);
    for (std::size_t k = 0; k < terms; ++k) {
      result.coefficients.push_back(coefficients[piece * terms + k] / static_cast<double>(k + 1));
    }
    if (piece + 1 < edges.size()) {
      so_far = polynomial(edges[piece + 1] - edges[piece],
                          std::span(result.coefficients).last(result.terms));
    }
  }
  return result;
}

Piecewise approximate(const std::function<double(double)>& function, const Support& support) {
  Approximation approximation{function, support.kinks};
  for (double low = 0.0; low < support.reach;) {
    const double high = min(max(2.0 * low, support.finest), support.reach);
    approximation.cover(low, high);
    low = high;
  }
  Piecewise result = std::move(approximation.result);
  result.edges.push_back(support.reach);
  result.coefficients.resize(result.edges.size() * result.terms);
  return result;
}

}  // namespace shadefit::skin
