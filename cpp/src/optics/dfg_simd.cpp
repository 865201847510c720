// The slopes whose mirror direction is above the horizon fill a disc, so each ray from the origin
// is integrated just to its rim, and the integrand is smooth. With slope = alpha t / (1 - t), GGX
// puts the weight 2 t (1 - t) / (t^2 + (1 - t)^2)^2 on t.
#include "simd/batch.h"
// The formulas find xsimd's functions only if it comes first.
#include "optics/dfg_kernel.h"
#include "shadefit/optics/microfacet.h"

namespace shadefit::optics {

template <simd::Isa>
SHADEFIT_KERNEL void integrate_dfg(const SlopeRule& rule, const double* n_dot_v,
                                   const double* roughness, std::size_t count, double* scale,
                                   double* bias) {
  using B = simd::Batch<double>;
  for (std::size_t at = 0; at < count; at += B::size) {
    double lanes[2][B::size];
    for (std::size_t i = 0; i < B::size; ++i) {
      lanes[0][i] = n_dot_v[at + i < count ? at + i : at];
      lanes[1][i] = roughness[at + i < count ? at + i : at];
    }
    const B mu = clamp(B::load_unaligned(lanes[0]), 1e-8, 1.0);
    const B alpha = clamp(square(B::load_unaligned(lanes[1])), 1e-14, 1.0);
    const B sine = sqrt(1.0 - mu * mu);
    const B view_term = ggx_stretched(mu, alpha);
    B albedo(0.0);
    B grazing(0.0);
    for (std::size_t i = 0; i < rule.azimuths; ++i) {
      const B lean = sine * rule.azimuth_cosines[i];
      const B root = sqrt(lean * lean + mu * mu);
      const B rim = rule.azimuth_cosines[i] > 0.0 ? (root + lean) / mu : mu / (root - lean);
      const B last = rim / (rim + alpha);
      const B stretch = last * rule.azimuth_weights[i];
      for (std::size_t k = 0; k < rule.radii; ++k) {
        const B t = last * rule.radial_nodes[k];
        const B up = 1.0 - t;
        const B out = alpha * t;
        const B facing = lean * out + mu * up;
        const B inverse_length = inverse_sqrt(up * up + out * out);
        const B v_dot_h = facing * inverse_length;
        const B n_dot_l = max(2.0 * v_dot_h * up * inverse_length - mu, 0.0);
        const B weight =
            (stretch * rule.radial_weights[k]) * (facing * t) * n_dot_l /
            (square(t * t + up * up) * (n_dot_l * view_term + mu * ggx_stretched(n_dot_l, alpha)));
        albedo += weight;
        grazing += weight * fifth_power(1.0 - v_dot_h);
      }
    }
    saturate(4.0 * (albedo - grazing)).store_unaligned(lanes[0]);
    saturate(4.0 * grazing).store_unaligned(lanes[1]);
    for (std::size_t i = 0; i < B::size && at + i < count; ++i) {
      scale[at + i] = lanes[0][i];
      bias[at + i] = lanes[1][i];
    }
  }
}

template void integrate_dfg<simd::kIsa>(const SlopeRule&, const double*, const double*, std::size_t,
                                        double*, double*);

}  // namespace shadefit::optics
