// The inner loops of Machine and of array calls.
#pragma once

#include "shadefit/eval/machine.h"
#include "shadefit/eval/strided.h"
#include "shadefit/simd/isa.h"

namespace shadefit::expr {

/// The interval that values must be in, and the one that they are then clamped to.
template <class Real>
struct Bounds {
  Real lowest, highest, low, high;
};

template <simd::Isa, class Real>
void run_instructions(const Instruction* first, const Instruction* last, Arithmetic mode,
                      std::byte* registers, std::size_t stripes, const TextureView* textures,
                      const Upcoming* upcoming, std::size_t streams);

/// Copies `count` values that lie `stride` bytes apart into a register.
template <simd::Isa, class Real>
void gather(const std::byte* from, std::ptrdiff_t stride, Element element, std::size_t count,
            Real* to);

/// Fills a register, from `from` or in place, and says whether every value was in bounds, if it has
/// any. It pads the last stripe with the first value.
template <simd::Isa, class Real>
bool admit(const Real* from, std::size_t count, const Bounds<Real>* bounds, Real* to);

/// Splits rows of three values into three registers, in one pass over memory.
template <simd::Isa, class Real>
void split_triples(const Real* from, std::size_t count, Real* x, Real* y, Real* z);

/// Writes `lanes` registers as rows of that many values.
template <simd::Isa, class Real>
void interleave(const Real* const* from, std::size_t lanes, std::size_t count, Real* to);

}  // namespace shadefit::expr
