// SPIR-V's own arithmetic, comparisons and conversions.
#include <algorithm>
#include <bit>
#include <format>
#include <stdexcept>

#include "shadefit/expr/composed.h"
#include "shader/value.h"

namespace shadefit::shader {
namespace {

using Bits = std::uint32_t;
using enum spv::Op;

Type scalar_type(const Type& type) {
  return type.parts.empty() ? type : scalar_type(*type.parts[0]);
}

Bits bits_of(double value, const Type& type) {
  return type.kind == Type::Kind::real ? std::bit_cast<Bits>(static_cast<float>(value))
                                       : static_cast<Bits>(static_cast<std::int64_t>(value));
}

double value_of(Bits bits, const Type& type) {
  if (type.kind == Type::Kind::real) {
    return std::bit_cast<float>(bits);
  }
  return type.is_signed ? static_cast<double>(static_cast<std::int32_t>(bits)) : bits;
}

/// What an instruction does to 32 bits, if it works on them.
std::optional<Bits> on_bits(spv::Op op, Bits a, Bits b) {
  Bits reversed = 0;
  for (Bits bit = 0; bit < 32; ++bit) {
    reversed |= (a >> bit & 1U) << (31 - bit);
  }
  // clang-format off
  switch (op) {
    case OpIAdd: return a + b;
    case OpISub: return a - b;
    case OpIMul: return a * b;
    case OpBitcast: return a;
    case OpNot: return ~a;
    case OpBitwiseAnd: return a & b;
    case OpBitwiseOr: return a | b;
    case OpBitwiseXor: return a ^ b;
    case OpShiftLeftLogical: return a << b % 32;
    case OpShiftRightLogical: return a >> b % 32;
    case OpShiftRightArithmetic: return static_cast<Bits>(static_cast<std::int32_t>(a) >> b % 32);
    case OpBitReverse: return reversed;
    case OpBitCount: return std::popcount(a);
    default: return std::nullopt;
  }
  // clang-format on
}

Expr truncated(const Expr& x) { return expr::composed("trunc", x); }

/// A GPU divides with an error of a few units in the last place, so 6 / 3 may fall short of 2.
Expr whole_quotient(const Expr& a, const Expr& b) { return floor((abs(a) + 0.5) / abs(b)); }

Expr signed_quotient(const Expr& a, const Expr& b) {
  return choose(is_less(a * b, 0.0), -whole_quotient(a, b), whole_quotient(a, b));
}

/// Constants are combined in float32, as on a GPU. A loop in steps of 0.1 would otherwise take one
/// turn too many to reach 1.
template <class Operation>
Lanewise arithmetic(Operation operation) {
  return [operation](const Exprs& x) -> Expr {
    const std::optional<double> a = known(x[0]);
    const std::optional<double> b = known(x[1]);
    return a && b ? as_float(operation(static_cast<float>(*a), static_cast<float>(*b)))
                  : operation(x[0], x[1]);
  };
}

/// For the instructions whose lanes do not meet. Empty for any other.
Lanewise lanewise(spv::Op op) {
  using X = const Exprs&;
  // clang-format off
  switch (op) {
    case OpFNegate: case OpSNegate: return [](X x) { return -x[0]; };
    case OpFAdd: return arithmetic(std::plus());
    case OpFSub: return arithmetic(std::minus());
    case OpFMul: case OpVectorTimesScalar: case OpMatrixTimesScalar:
      return arithmetic(std::multiplies());
    case OpFDiv: return arithmetic(std::divides());
    case OpIAdd: return [](X x) { return x[0] + x[1]; };
    case OpISub: return [](X x) { return x[0] - x[1]; };
    case OpIMul: return [](X x) { return x[0] * x[1]; };
    case OpFMod: return [](X x) { return x[0] - x[1] * floor(x[0] / x[1]); };
    case OpFRem: return [](X x) { return x[0] - x[1] * truncated(x[0] / x[1]); };
    case OpSDiv: case OpUDiv: return [](X x) { return signed_quotient(x[0], x[1]); };
    case OpSMod: case OpUMod: case OpSRem:
      return [](X x) { return x[0] - x[1] * signed_quotient(x[0], x[1]); };
    case OpConvertFToS: case OpConvertFToU: return [](X x) { return truncated(x[0]); };
    case OpConvertSToF: case OpConvertUToF: case OpFConvert: case OpCopyObject: case OpCopyLogical:
      return [](X x) { return x[0]; };
    case OpFOrdLessThan: case OpSLessThan: case OpULessThan:
      return [](X x) { return is_less(x[0], x[1]); };
    case OpFOrdGreaterThan: case OpSGreaterThan: case OpUGreaterThan:
      return [](X x) { return is_less(x[1], x[0]); };
    case OpFOrdLessThanEqual: case OpSLessThanEqual: case OpULessThanEqual:
      return [](X x) { return is_at_most(x[0], x[1]); };
    case OpFOrdGreaterThanEqual: case OpSGreaterThanEqual: case OpUGreaterThanEqual:
      return [](X x) { return is_at_most(x[1], x[0]); };
    case OpFOrdEqual: case OpIEqual: case OpLogicalEqual:
      return [](X x) { return is_equal(x[0], x[1]); };
    case OpFOrdNotEqual: case OpFUnordNotEqual: case OpINotEqual: case OpLogicalNotEqual:
      return [](X x) { return opposite(is_equal(x[0], x[1])); };
    case OpIsNan: return [](X x) { return opposite(is_at_most(x[0], x[0])); };
    case OpIsInf: return [](X x) { return is_less(3.4028234e38, abs(x[0])); };
    case OpLogicalAnd: return [](X x) { return both(x[0], x[1]); };
    case OpLogicalOr: return [](X x) { return either(x[0], x[1]); };
    case OpLogicalNot: return [](X x) { return opposite(x[0]); };
    case OpSelect: return [](X x) { return choose(x[0], x[1], x[2]); };
    default: return nullptr;
  }
  // clang-format on
}

/// Each column of `weights` gives a weighted sum of the columns of `matrix`.
Value combine_columns(const Type& type, const Value& matrix, const Value& weights) {
  const Type& column = *matrix.type->parts[0];
  const std::size_t count = matrix.scalars.size() / column.size;
  Value result{&type};
  for (std::size_t first = 0; first < weights.scalars.size(); first += count) {
    Value sum{&column, Exprs(column.size)};
    for (std::size_t k = 0; k < count; ++k) {
      const Value operands[] = {sum, matrix.part(column, k * column.size),
                                weights.part(*column.parts[0], first + k)};
      sum = k == 0 ? compute(OpFMul, column, Values(operands).subspan(1))
                   : all_lanes(column, operands, [](const Exprs& x) { return x[0] + x[1] * x[2]; });
    }
    result.scalars.append_range(sum.scalars);
  }
  return result;
}

/// Names the instruction by the ranges in which the specification numbers them.
std::string refusal_of(spv::Op op) {
  if (op >= OpSampledImage && op <= OpImageQuerySamples) {
    return "it reads a texture, which a formula cannot: pass the texel in as a parameter";
  }
  if (op >= OpDPdx && op <= OpFwidthCoarse) {
    return "it takes a derivative across pixels, which a formula cannot: pass it in as a parameter";
  }
  if (on_bits(op, 0, 0)) {
    return "it works on the bits of a value that depends on the arguments, which a formula cannot";
  }
  return std::format("it uses SPIR-V instruction {}, which has no form as a formula",
                     std::to_underlying(op));
}

}  // namespace

Value compute(spv::Op op, const Type& type, Values in) {
  if (!in.empty() && on_bits(op, 0, 0) && std::ranges::all_of(in, &Value::is_known)) {
    return each_lane(type, in, [&](const Exprs& x) {
      const Type from = scalar_type(*in[0].type);
      const auto bits = on_bits(op, bits_of(x.front().node()->value, from),
                                bits_of(x.back().node()->value, from));
      return value_of(bits.value_or(0), scalar_type(type));
    });
  }
  Value result{&type};
  switch (op) {
    case OpFNegate:
    case OpFAdd:
    case OpFSub:
    case OpFMul:
    case OpFDiv:
    case OpFMod:
    case OpVectorTimesScalar:
      return all_lanes(type, in, lanewise(op));
    case OpSelect:
      return in[0].packed(true).node()->type.lanes == 1 ? choose(in[0].scalars[0], in[1], in[2])
                                                        : each_lane(type, in, lanewise(op));
    case OpBitcast:
      // Between int and uint, a value that is not negative stays the same.
      if (scalar_type(type).kind == scalar_type(*in[0].type).kind) {
        return {&type, in[0].scalars};
      }
      break;
    case OpCompositeConstruct:
    case OpConstantComposite:
    case OpSpecConstantComposite:
      for (const Value& part : in) {
        result.scalars.append_range(part.scalars);
      }
      return result;
    case OpDot:
      return {&type, {dot_product(in[0], in[1])}};
    case OpAny:
      return {&type, {std::ranges::fold_left(in[0].scalars, Expr(0.0), either)}};
    case OpAll:
      return {&type, {std::ranges::fold_left(in[0].scalars, Expr(1.0), both)}};
    case OpMatrixTimesVector:
    case OpMatrixTimesMatrix:
      return combine_columns(type, in[0], in[1]);
    case OpOuterProduct:
      return combine_columns(type, {&type, in[0].scalars}, in[1]);
    case OpVectorTimesMatrix:
      for (std::size_t column = 0; column < type.size; ++column) {
        result.scalars.push_back(dot_product(in[0], in[1].part(column)));
      }
      return result;
    case OpTranspose:
      for (std::size_t i = 0, rows = type.parts[0]->size; i < type.size; ++i) {
        result.scalars.push_back(in[0].scalars[i % rows * type.parts.size() + i / rows]);
      }
      return result;
    default:
      break;
  }
  if (const Lanewise function = lanewise(op); function && !in.empty()) {
    return each_lane(type, in, function);
  }
  throw std::invalid_argument(refusal_of(op));
}

}  // namespace shadefit::shader
