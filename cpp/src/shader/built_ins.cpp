// The functions of GLSL.std.450, as its specification defines them.
#include <spirv/unified1/GLSL.std.450.h>

#include <format>
#include <stdexcept>

#include "shadefit/expr/composed.h"
#include "shader/value.h"

namespace shadefit::shader {
namespace {

Expr clamped(const Expr& x, const Expr& low, const Expr& high) {
  return known(low) == 0.0 && known(high) == 1.0 ? saturate(x) : min(max(x, low), high);
}

Expr mixed(const Expr& a, const Expr& b, const Expr& share) {
  // A graph does not fold lerp, and a loop's length may depend on it.
  return known(a) && known(b) && known(share) ? a + share * (b - a) : lerp(a, b, share);
}

/// For the functions that take vectors as they take scalars. Empty for any other.
Lanewise on_any_width(std::uint32_t which) {
  using X = const Exprs&;
  const auto plain = [](expr::Op op) { return [op](X x) { return expr::operation(op, x); }; };
  using enum expr::Op;
  // clang-format off
  switch (which) {
    case GLSLstd450FAbs: case GLSLstd450SAbs: return plain(abs);
    case GLSLstd450Floor: return plain(floor);
    case GLSLstd450Sin: return plain(sin);
    case GLSLstd450Cos: return plain(cos);
    case GLSLstd450Pow: return plain(pow);
    case GLSLstd450Exp: return plain(exp);
    case GLSLstd450Log: return plain(log);
    case GLSLstd450Exp2: return plain(exp2);
    case GLSLstd450Log2: return plain(log2);
    case GLSLstd450Sqrt: return plain(sqrt);
    case GLSLstd450InverseSqrt: return plain(inverse_sqrt);
    case GLSLstd450FMin: case GLSLstd450SMin: case GLSLstd450UMin: case GLSLstd450NMin:
      return plain(min);
    case GLSLstd450FMax: case GLSLstd450SMax: case GLSLstd450UMax: case GLSLstd450NMax:
      return plain(max);
    case GLSLstd450FClamp: case GLSLstd450SClamp: case GLSLstd450UClamp: case GLSLstd450NClamp:
      return [](X x) { return clamped(x[0], x[1], x[2]); };
    case GLSLstd450Fract:
      return [](X x) { return known(x[0]) ? x[0] - expr::floor(x[0]) : expr::fract(x[0]); };
    case GLSLstd450FMix: return [](X x) { return mixed(x[0], x[1], x[2]); };
    case GLSLstd450Fma: return [](X x) { return x[0] * x[1] + x[2]; };
    case GLSLstd450SmoothStep:
      return [](X x) {
        const Expr t = expr::saturate((x[2] - x[0]) / (x[1] - x[0]));
        return t * t * (3.0 - 2.0 * t);
      };
    default: return nullptr;
  }
  // clang-format on
}

Lanewise on_scalars(std::uint32_t which) {
  using X = const Exprs&;
  const auto named = [](const char* name) { return [name](X x) { return composed(name, x[0]); }; };
  // clang-format off
  switch (which) {
    case GLSLstd450Round: case GLSLstd450RoundEven: return named("rint");
    case GLSLstd450FSign: case GLSLstd450SSign: return named("sign");
    case GLSLstd450Trunc: return named("trunc");
    case GLSLstd450Ceil: return named("ceil");
    case GLSLstd450Radians: return named("radians");
    case GLSLstd450Degrees: return named("degrees");
    case GLSLstd450Tan: return named("tan");
    case GLSLstd450Asin: return named("arcsin");
    case GLSLstd450Atan: return named("arctan");
    case GLSLstd450Sinh: return named("sinh");
    case GLSLstd450Cosh: return named("cosh");
    case GLSLstd450Tanh: return named("tanh");
    case GLSLstd450Asinh: return named("arcsinh");
    case GLSLstd450Acosh: return named("arccosh");
    case GLSLstd450Atanh: return named("arctanh");
    case GLSLstd450Acos: return [](X x) { return acos(x[0]); };
    case GLSLstd450Atan2: return [](X x) { return atan2(x[0], x[1]); };
    case GLSLstd450Step: return [](X x) { return is_at_most(x[0], x[1]); };
    case GLSLstd450Ldexp: return [](X x) { return x[0] * exp2(x[1]); };
    default: return nullptr;
  }
  // clang-format on
}

/// The scalars of a square matrix without one column and one row.
Exprs minor_of(const Exprs& matrix, std::size_t side, std::size_t column, std::size_t row) {
  Exprs rest;
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    if (i / side != column && i % side != row) {
      rest.push_back(matrix[i]);
    }
  }
  return rest;
}

Expr determinant(const Exprs& matrix, std::size_t side);

Expr cofactor(const Exprs& matrix, std::size_t side, std::size_t column, std::size_t row) {
  const Expr size = determinant(minor_of(matrix, side, column, row), side - 1);
  return (column + row) % 2 == 0 ? size : -size;
}

Expr determinant(const Exprs& matrix, std::size_t side) {
  Expr sum = side == 0 ? 1.0 : 0.0;
  for (std::size_t row = 0; row < side; ++row) {
    sum = sum + matrix[row] * cofactor(matrix, side, 0, row);
  }
  return sum;
}

Value inverse_of(const Value& matrix) {
  const std::size_t side = matrix.type->parts.size();
  const Expr scale = 1.0 / determinant(matrix.scalars, side);
  Value inverse{matrix.type};
  for (std::size_t i = 0; i < side * side; ++i) {
    inverse.scalars.push_back(cofactor(matrix.scalars, side, i % side, i / side) * scale);
  }
  return inverse;
}

Expr length_of(const Value& v) {
  return v.is_known() || v.scalars.size() == 1 ? sqrt(dot_product(v, v)) : length(v.packed());
}

Value refracted(const Type& type, Values in) {
  const Expr& eta = in[2].scalars[0];
  const Expr cosine = dot_product(in[1], in[0]);
  const Expr k = 1.0 - eta * eta * (1.0 - cosine * cosine);
  const Value bent = all_lanes(type, in.first(2), [&](const Exprs& x) {
    return eta * x[0] - (eta * cosine + sqrt(max(k, Expr(0.0)))) * x[1];
  });
  return choose(is_less(k, 0.0), Value{&type, Exprs(type.size)}, bent);
}

}  // namespace

Value call_built_in(std::uint32_t which, const Type& type, Values in) {
  if (const Lanewise function = on_any_width(which)) {
    return all_lanes(type, in, function);
  }
  if (const Lanewise function = on_scalars(which)) {
    return each_lane(type, in, function);
  }
  switch (which) {
    case GLSLstd450Length:
      return {&type, {length_of(in[0])}};
    case GLSLstd450Distance:
      return {&type, {length_of(compute(spv::Op::OpFSub, *in[0].type, in))}};
    case GLSLstd450Cross:
      return unpacked(type, cross(in[0].packed(), in[1].packed()));
    case GLSLstd450Normalize:
      return in[0].is_known() || type.size == 1
                 ? each_lane(type, in, [&](const Exprs& x) { return x[0] / length_of(in[0]); })
                 : unpacked(type, normalize(in[0].packed()));
    case GLSLstd450FaceForward:
      return choose(is_less(dot_product(in[2], in[1]), 0.0), in[0],
                    compute(spv::Op::OpFNegate, type, in.first(1)));
    case GLSLstd450Reflect: {
      const Expr twice = 2.0 * dot_product(in[1], in[0]);
      return all_lanes(type, in, [&](const Exprs& x) { return x[0] - twice * x[1]; });
    }
    case GLSLstd450Refract:
      return refracted(type, in);
    case GLSLstd450Determinant:
      return {&type, {determinant(in[0].scalars, in[0].type->parts.size())}};
    case GLSLstd450MatrixInverse:
      return inverse_of(in[0]);
    default:
      throw std::invalid_argument(std::format(
          "it calls function {} of GLSL.std.450, which has no form as a formula", which));
  }
}

}  // namespace shadefit::shader
