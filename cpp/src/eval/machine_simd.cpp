#include <cstring>

#include "eval/machine_kernels.h"
#include "simd/batch.h"

namespace shadefit::expr {
namespace {

using simd::Batch;

/// Runs one instruction over its stripes. T is a batch, or double for the C library's functions.
template <class T, class Real, class Function>
void sweep(const Instruction& instruction, std::byte* registers, std::size_t stripes,
           Function function) {
  const Instruction at = instruction;
  const std::byte* a = registers + at.a.offset;
  const std::byte* b = registers + at.b.offset;
  const std::byte* c = registers + at.c.offset;
  std::byte* result = registers + at.result;
  const auto read = [](const std::byte* from) {
    if constexpr (Wrapped<T>) {
      return T::load_aligned(reinterpret_cast<const Real*>(from));
    } else {
      return *reinterpret_cast<const Real*>(from);
    }
  };
  do {
    for (std::size_t i = 0; i < kStripeBytes; i += sizeof(T)) {
      const T value = function(read(a + i), read(b + i), read(c + i));
      if constexpr (Wrapped<T>) {
        value.store_aligned(reinterpret_cast<Real*>(result + i));
      } else {
        *reinterpret_cast<Real*>(result + i) = value;
      }
    }
    a += at.a.advance;
    b += at.b.advance;
    c += at.c.advance;
    result += kStripeBytes;
  } while (--stripes > 0);
}

class Lookahead {
 public:
  Lookahead(const Upcoming* streams, std::size_t count, std::size_t parts)
      : next_(streams), end_(streams + count) {
    for (const Upcoming* stream = streams; stream != end_ && parts > 0; ++stream) {
      lines_ += stream->bytes / kLine;
    }
    lines_ = lines_ == 0 ? 0 : lines_ / parts + 1;
  }

  void advance() {
    for (std::size_t line = 0; line < lines_ && next_ != end_; ++line) {
#if defined(__GNUC__)
      __builtin_prefetch(next_->data + done_, 0, 2);
#endif
      done_ += kLine;
      if (done_ >= next_->bytes) {
        done_ = 0;
        ++next_;
      }
    }
  }

 private:
  static constexpr std::size_t kLine = 64;
  const Upcoming* next_;
  const Upcoming* end_;
  std::size_t lines_ = 0;
  std::size_t done_ = 0;
};

/// A stride known at compile time lets the compiler use shuffles.
template <int Stride, class From, class Real>
void gather_every(const From* __restrict from, std::size_t count, Real* __restrict to) {
  for (std::size_t i = 0; i < count; ++i) {
    to[i] = static_cast<Real>(from[Stride * i]);
  }
}

template <class From, class Real>
void gather_typed(const std::byte* bytes, std::ptrdiff_t stride, std::size_t count, Real* to) {
  const auto* from = reinterpret_cast<const From*>(bytes);
  if (stride == 0) {
    return gather_every<0>(from, count, to);
  }
  if (stride == sizeof(From)) {
    return gather_every<1>(from, count, to);
  }
  if constexpr (std::is_floating_point_v<From>) {
    switch (stride) {
      case 2 * sizeof(From):
        return gather_every<2>(from, count, to);
      case 3 * sizeof(From):
        return gather_every<3>(from, count, to);
      case 4 * sizeof(From):
        return gather_every<4>(from, count, to);
      default:
        break;
    }
  }
  for (std::size_t i = 0; i < count; ++i, bytes += stride) {
    to[i] = static_cast<Real>(*reinterpret_cast<const From*>(bytes));
  }
}

template <std::size_t Lanes, class Real>
void interleave_rows(const Real* const* from, std::size_t count, Real* __restrict to) {
  const Real* lanes[Lanes];
  for (std::size_t lane = 0; lane < Lanes; ++lane) {
    lanes[lane] = from[lane];
  }
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t lane = 0; lane < Lanes; ++lane) {
      to[Lanes * i + lane] = lanes[lane][i];
    }
  }
}

}  // namespace

template <simd::Isa, class Real>
SHADEFIT_KERNEL void run_instructions(const Instruction* first, const Instruction* last,
                                      [[maybe_unused]] Arithmetic mode, std::byte* registers,
                                      std::size_t stripes, const TextureView* textures,
                                      const Upcoming* upcoming, std::size_t streams) {
  using B = Batch<Real>;
  // All at once, the requests would fill the load queue and stall. So each instruction makes some.
  const auto parts = static_cast<std::size_t>(last - first);
  Lookahead lookahead(upcoming, streams, parts);
  for (; first != last; ++first) {
    lookahead.advance();
    const auto run = [&](auto function) { sweep<B, Real>(*first, registers, stripes, function); };
    if constexpr (std::is_same_v<Real, double>) {
      if (mode == Arithmetic::reproducible && is_library_call(first->op)) {
        sweep<double, double>(*first, registers, stripes, [&](double a, double b, double c) {
          return apply(first->op, a, b, c);
        });
        continue;
      }
    }
    switch (first->op) {
      case Op::multiply_add:
        run([](const B& a, const B& b, const B& c) { return xsimd::fma(a, b, c); });
        break;
      case Op::multiply_subtract:
        run([](const B& a, const B& b, const B& c) { return xsimd::fma(a, b, -c); });
        break;
      case Op::subtract_product:
        run([](const B& a, const B& b, const B& c) { return xsimd::fma(-a, b, c); });
        break;
      case Op::sample:
        run([view = textures[first->source / 4], channel = first->source % 4](
                const B& u, const B& v, const B& w) {
          return sample_channel(view, u, v, w, channel);
        });
        break;
      default:
        visit_op<B>(first->op, run);
    }
  }
}

template <simd::Isa, class Real>
SHADEFIT_KERNEL void gather(const std::byte* from, std::ptrdiff_t stride, Element element,
                            std::size_t count, Real* to) {
  visit_element(element, [&]<class From>(From) { gather_typed<From>(from, stride, count, to); });
}

template <simd::Isa, class Real>
SHADEFIT_KERNEL bool admit(const Real* from, std::size_t count, const Bounds<Real>* bounds,
                           Real* to) {
  using B = Batch<Real>;
  for (; count % (kStripeBytes / sizeof(Real)) != 0; ++count) {
    if (from != to) {
      from = static_cast<Real*>(std::memcpy(to, from, count * sizeof(Real)));
    }
    to[count] = to[0];
  }
  if (bounds == nullptr) {
    for (std::size_t i = 0; from != to && i < count; i += B::size) {
      B::load_unaligned(from + i).store_aligned(to + i);
    }
    return true;
  }
  const Bounds<B> limit{B(bounds->lowest), B(bounds->highest), B(bounds->low), B(bounds->high)};
  // Zero as long as clamping to the accepted interval changes nothing, and there is no NaN.
  B changed(Real{0});
  for (std::size_t i = 0; i < count; i += B::size) {
    const B value = B::load_unaligned(from + i);
    const B accepted =
        xsimd::select(value >= limit.lowest, xsimd::min(value, limit.highest), limit.lowest);
    changed = changed | (accepted - value);
    xsimd::min(xsimd::max(value, limit.low), limit.high).store_aligned(to + i);
  }
  return xsimd::all(changed == B(Real{0}));
}

template <simd::Isa, class Real>
SHADEFIT_KERNEL void split_triples(const Real* __restrict from, std::size_t count,
                                   Real* __restrict x, Real* __restrict y, Real* __restrict z) {
  for (std::size_t i = 0; i < count; ++i) {
    x[i] = from[3 * i];
    y[i] = from[3 * i + 1];
    z[i] = from[3 * i + 2];
  }
}

template <simd::Isa, class Real>
SHADEFIT_KERNEL void interleave(const Real* const* from, std::size_t lanes, std::size_t count,
                                Real* to) {
  switch (lanes) {
    case 1:
      return interleave_rows<1>(from, count, to);
    case 2:
      return interleave_rows<2>(from, count, to);
    case 3:
      return interleave_rows<3>(from, count, to);
    default:
      return interleave_rows<4>(from, count, to);
  }
}

#define SHADEFIT_INSTANTIATE(Real)                                                               \
  template void run_instructions<simd::kIsa, Real>(                                              \
      const Instruction*, const Instruction*, Arithmetic, std::byte*, std::size_t,               \
      const TextureView*, const Upcoming*, std::size_t);                                         \
  template void gather<simd::kIsa, Real>(const std::byte*, std::ptrdiff_t, Element, std::size_t, \
                                         std::add_pointer_t<Real>);                              \
  template bool admit<simd::kIsa, Real>(const Real*, std::size_t, const Bounds<Real>*,           \
                                        std::add_pointer_t<Real>);                               \
  template void split_triples<simd::kIsa, Real>(                                                 \
      const Real*, std::size_t, std::add_pointer_t<Real>, std::add_pointer_t<Real>,              \
      std::add_pointer_t<Real>);                                                                 \
  template void interleave<simd::kIsa, Real>(const Real* const*, std::size_t, std::size_t,       \
                                             std::add_pointer_t<Real>);
SHADEFIT_INSTANTIATE(float)
SHADEFIT_INSTANTIATE(double)
#undef SHADEFIT_INSTANTIATE

}  // namespace shadefit::expr
