// The operations of a graph, and what the scalar ones compute.
#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

#include "shadefit/math/scalar.h"

namespace shadefit::expr {

// Operations on scalars, as X(name, operands, ops, transcendentals, value of a, b and c).
// The costs follow docs/architecture.md. Saved fits store these names.
// clang-format off
#define SHADEFIT_SCALAR_OPS(X)                                   \
  X(negate,       1,  0, 0, -a)                                  \
  X(abs,          1,  0, 0, abs(a))                              \
  X(saturate,     1,  0, 0, saturate(a))                         \
  X(floor,        1,  1, 0, floor(a))                            \
  X(sqrt,         1,  1, 1, sqrt(a))                             \
  X(inverse_sqrt, 1,  1, 1, inverse_sqrt(a))                     \
  X(exp2,         1,  1, 1, exp2(a))                             \
  X(log2,         1,  1, 1, log2(a))                             \
  X(exp,          1,  2, 1, exp(a))                              \
  X(log,          1,  2, 1, log(a))                              \
  X(sin,          1,  1, 1, sin(a))                              \
  X(cos,          1,  1, 1, cos(a))                              \
  X(acos,         1,  8, 1, acos(a))                             \
  X(atan2,        2, 14, 1, atan2(a, b))                         \
  X(pow,          2,  3, 2, pow(a, b))                           \
  X(add,          2,  1, 0, a + b)                               \
  X(subtract,     2,  1, 0, a - b)                               \
  X(multiply,     2,  1, 0, a * b)                               \
  X(divide,       2,  2, 1, a / b)                               \
  X(min,          2,  1, 0, min(a, b))                           \
  X(max,          2,  1, 0, max(a, b))                           \
  X(less,         2,  0, 0, select(a < b, T(1.0), T(0.0)))       \
  X(less_equal,   2,  0, 0, select(a <= b, T(1.0), T(0.0)))      \
  X(select,       3,  1, 0, select(a > T(0.0), b, c))

enum class Op : std::uint8_t {
#define SHADEFIT_ENUMERATE(name, ...) name,
  SHADEFIT_SCALAR_OPS(SHADEFIT_ENUMERATE)
#undef SHADEFIT_ENUMERATE
  constant, input, sample,
  // Only in graphs: lowering to a Tape expands them.
  let, construct, member, call, fract, lerp, dot, cross, length, normalize,
  // Only in schedules: a, a * b + c, a * b - c and c - a * b.
  copy, multiply_add, multiply_subtract, subtract_product,
};
// clang-format on

constexpr bool is_arithmetic(Op op) { return op < Op::constant; }
/// The first operand of a select is always one.
constexpr bool is_comparison(Op op) { return op == Op::less || op == Op::less_equal; }
/// A function of the maths library, as opposed to an instruction or two.
constexpr bool is_library_call(Op op) { return op >= Op::exp2 && op <= Op::pow; }

struct OpInfo {
  std::string_view name;
  int operands;
  int ops;
  int transcendentals;
};

/// For the operations that a Tape can hold.
const OpInfo& info(Op op);

/// Throws std::invalid_argument for an unknown name.
Op op_named(std::string_view name);

/// Calls `visitor` with the function (a, b, c) -> value of an arithmetic op on type T, so that a
/// loop in the visitor is compiled once per op.
template <class T, class Visitor>
auto visit_op(Op op, Visitor&& visitor) {
  switch (op) {
#define SHADEFIT_VISIT(name, operands, ops, transcendentals, value)                                \
  case Op::name:                                                                                   \
    return visitor([](const T& a, [[maybe_unused]] const T& b, [[maybe_unused]] const T& c) -> T { \
      return value;                                                                                \
    });
    SHADEFIT_SCALAR_OPS(SHADEFIT_VISIT)
#undef SHADEFIT_VISIT
    default:
      return visitor([](const T& a, const T&, const T&) -> T { return a; });
  }
}

inline double apply(Op op, double a, double b, double c) {
  return visit_op<double>(op, [&](auto function) { return function(a, b, c); });
}

}  // namespace shadefit::expr
