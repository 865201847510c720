#include "simd/batch.h"
// The formulas find xsimd's functions only if it comes first.
#include "effects/caustic_kernels.h"
#include "shadefit/effects/vectors.h"
#include "shadefit/optics/fresnel.h"

namespace shadefit::effects {

template <simd::Isa>
SHADEFIT_KERNEL void trace_ring(const RayRing& ring, const double* azimuths, std::size_t pitch,
                                double* landings) {
  using D = simd::Batch<double>;
  const Vec3<D> l{D(ring.l.x), D(ring.l.y), D(ring.l.z)};
  for (std::size_t i = 0; i < pitch; i += D::size) {
    const Vec3<D> n{ring.sine * D::load_unaligned(azimuths + i),
                    ring.sine * D::load_unaligned(azimuths + pitch + i), D(ring.cosine)};
    const D facing = max(dot(n, l), 0.0);
    const D passed = 1.0 - optics::fresnel_dielectric(facing, D(ring.ior));
    D flux = ring.area * facing * passed;
    Vec3<D> travel = refracted(-l, n, D(1.0 / ring.ior));
    Vec3<D> from = ring.radius * n;
    const Vec3<D> exit = from - 2.0 * dot(from, travel) * travel;
    if (const auto leaves = exit.z > D(ring.base); any(leaves)) {
      // A chord meets a sphere at equal angles, so the same share passes again.
      flux = select(leaves, ring.can_leave ? flux * passed : D(0.0), flux);
      travel = select(leaves, refracted(travel, exit / -ring.radius, D(ring.ior)), travel);
      from = select(leaves, exit, from);
    }
    const Vec3<D> landed = from + travel * ((ring.receiver - from.z) / travel.z);
    landed.x.store_unaligned(landings + i);
    landed.y.store_unaligned(landings + pitch + i);
    select(travel.z < D(0.0), flux, D(0.0)).store_unaligned(landings + 2 * pitch + i);
  }
}

template <simd::Isa>
SHADEFIT_KERNEL void sum_rows(const double* const* rows, const double* weights, std::size_t count,
                              std::size_t width, double* sums) {
  using D = simd::Batch<double>;
  for (std::size_t x = 0; x < width; x += D::size) {
    D sum(0.0);
    for (std::size_t i = 0; i < count; ++i) {
      sum += weights[i] * D::load_unaligned(rows[i] + x);
    }
    sum.store_unaligned(sums + x);
  }
}

template void trace_ring<simd::kIsa>(const RayRing&, const double*, std::size_t, double*);
template void sum_rows<simd::kIsa>(const double* const*, const double*, std::size_t, std::size_t,
                                   double*);

}  // namespace shadefit::effects
