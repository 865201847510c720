// The inner loops of the LUTs. They use no fused or approximate arithmetic, so their bits are the
// same on every instruction set.
#pragma once

#include <cstddef>

#include "shadefit/simd/isa.h"

namespace shadefit::skin {

/// A Piecewise, borrowed.
struct Pieces {
  const double* edges;
  const double* coefficients;
  std::size_t count;
};

/// Integrates K cos x and K sin x round a ring, where K is the profile at the chord to angle x,
/// from 0 to each of the rising `stops`. Those hold tan(x / 4), which makes the integrands
/// rational, and end at 1. Returns the whole integral of K.
template <simd::Isa>
double integrate_ring(const Pieces& profile, double diameter, const double* stops,
                      std::size_t count, double* cosines, double* sines);

/// The values and slopes at each x >= 0 of pieces with `Terms` coefficients. It is quick where
/// neighbours fall in the same piece.
template <simd::Isa, std::size_t Terms>
void evaluate_pieces(const Pieces& function, const double* x, std::size_t count, double* values,
                     double* slopes);

}  // namespace shadefit::skin
