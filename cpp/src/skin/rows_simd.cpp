#include "shadefit/skin/piecewise.h"
#include "simd/batch.h"
#include "skin/row_kernels.h"

namespace shadefit::skin {
namespace {

constexpr std::size_t kNodes = 4;
/// The Gauss-Legendre rule on [0, 1].
constexpr double kGaussNodes[kNodes] = {0.06943184420297371, 0.33000947820757187,
                                        0.6699905217924281, 0.9305681557970262};
constexpr double kGaussWeights[kNodes] = {0.17392742256872692, 0.32607257743127305,
                                          0.32607257743127305, 0.17392742256872692};

/// One lane for each node.
#if defined(__AVX2__)
using Nodes = xsimd::batch<double, xsimd::avx2>;
#else
using Nodes = simd::Batch<double>;
#endif

struct RingSums {
  static constexpr std::size_t kParts = kNodes / Nodes::size;
  Nodes plain[kParts];
  Nodes cosine[kParts];
  Nodes sine[kParts];

  RingSums() {
    for (std::size_t part = 0; part < kParts; ++part) {
      plain[part] = cosine[part] = sine[part] = Nodes(0.0);
    }
  }

  void add_panel(double low, double high, double diameter, double edge, const double* c) {
    static_assert(Piecewise::kTerms == 8);
    for (std::size_t part = 0; part < kParts; ++part) {
      const std::size_t at = part * Nodes::size;
      const Nodes t = low + (high - low) * Nodes::load_unaligned(kGaussNodes + at);
      const Nodes inverse = 1.0 / (1.0 + t * t);
      const Nodes half_sine = (t + t) * inverse;
      const Nodes x = diameter * half_sine - edge;
      const Nodes x2 = x * x;
      const Nodes profile = (c[0] + c[1] * x) + x2 * (c[2] + c[3] * x) +
                            x2 * x2 * ((c[4] + c[5] * x) + x2 * (c[6] + c[7] * x));
      const Nodes weighted =
          profile * (inverse * ((high - low) * Nodes::load_unaligned(kGaussWeights + at)));
      const Nodes twice = half_sine + half_sine;
      plain[part] += weighted;
      cosine[part] += weighted * (1.0 - twice * half_sine);
      sine[part] += weighted * (twice * (inverse + inverse - 1.0));
    }
  }

  static double total(const Nodes (&parts)[kParts]) {
    double lanes[kNodes];
    for (std::size_t part = 0; part < kParts; ++part) {
      parts[part].store_unaligned(lanes + part * Nodes::size);
    }
    return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
  }
};

}  // namespace

template <simd::Isa>
SHADEFIT_KERNEL double integrate_ring(const Pieces& profile, double diameter, const double* stops,
                                      std::size_t count, double* cosines, double* sines) {
  RingSums sums;
  std::size_t stop = 0;
  double low = 0.0;
  const double inverse_diameter = 1.0 / diameter;
  // The last piece is zero.
  for (std::size_t piece = 0; piece + 1 < profile.count && stop < count; ++piece) {
    const double chord = profile.edges[piece + 1] * inverse_diameter;
    const double end = chord < 1.0 ? chord / (1.0 + std::sqrt(1.0 - chord * chord)) : 1.0;
    const double edge = profile.edges[piece];
    const double* terms = profile.coefficients + piece * Piecewise::kTerms;
    for (; stop < count && stops[stop] <= end; low = stops[stop++]) {
      sums.add_panel(low, stops[stop], diameter, edge, terms);
      cosines[stop] = RingSums::total(sums.cosine);
      sines[stop] = RingSums::total(sums.sine);
    }
    sums.add_panel(low, end, diameter, edge, terms);
    low = end;
  }
  for (const double cosine = RingSums::total(sums.cosine), sine = RingSums::total(sums.sine);
       stop < count; ++stop) {
    cosines[stop] = cosine;
    sines[stop] = sine;
  }
  return RingSums::total(sums.plain);
}

template <simd::Isa, std::size_t Terms>
SHADEFIT_KERNEL void evaluate_pieces(const Pieces& function, const double* __restrict x,
                                     std::size_t count, double* __restrict values,
                                     double* __restrict slopes) {
  std::size_t piece = 0;
  for (std::size_t begin = 0, end = 0; begin < count; begin = end) {
    while (x[begin] < function.edges[piece]) {
      --piece;
    }
    while (piece + 1 < function.count && x[begin] >= function.edges[piece + 1]) {
      ++piece;
    }
    const double low = function.edges[piece];
    const double high = piece + 1 < function.count ? function.edges[piece + 1] : HUGE_VAL;
    do {
      ++end;
    } while (end < count && x[end] >= low && x[end] < high);
    const double* __restrict terms = function.coefficients + piece * Terms;
    for (std::size_t i = begin; i < end; ++i) {
      double value = terms[Terms - 1];
      double slope = 0.0;
      for (std::size_t k = Terms - 1; k-- > 0;) {
        slope = slope * (x[i] - low) + value;
        value = value * (x[i] - low) + terms[k];
      }
      values[i] = value;
      slopes[i] = slope;
    }
  }
}

template double integrate_ring<simd::kIsa>(const Pieces&, double, const double*, std::size_t,
                                           double*, double*);
template void evaluate_pieces<simd::kIsa, Piecewise::kTerms + 2>(const Pieces&, const double*,
                                                                 std::size_t, double*, double*);
template void evaluate_pieces<simd::kIsa, Piecewise::kTerms + 4>(const Pieces&, const double*,
                                                                 std::size_t, double*, double*);

}  // namespace shadefit::skin
