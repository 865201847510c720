// The number type that records a graph.
#pragma once

#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "shadefit/expr/graph.h"
#include "shadefit/math/texture.h"

namespace shadefit::expr {

/// How a C++ type (scalar, Vec, shader struct, texture) maps to a single node.
template <class Value>
struct Shape;

class Expr {
 public:
  static constexpr bool kTraced = true;

  Expr(double value = 0.0);
  explicit Expr(NodePtr node);
  // These are not inline, since their reference counting would swell every traced formula.
  Expr(const Expr& other);
  Expr(Expr&& other) noexcept;
  Expr& operator=(const Expr& other);
  Expr& operator=(Expr&& other) noexcept;
  ~Expr();

  [[nodiscard]] const NodePtr& node() const { return node_; }

  template <class Value>
  static Expr pack(const Value& value) {
    return Shape<Value>::pack(value);
  }

  template <class Value>
  static Value unpack(const Expr& packed) {
    return Shape<Value>::unpack(packed);
  }

 private:
  NodePtr node_;
};

using Exprs = std::vector<Expr>;

/// An arithmetic or vector operation. Scalar constants fold.
Expr operation(Op op, std::span<const Expr> operands);
Expr input(std::string name, Type type = {});
/// A constant that emitted code declares by name. Those of one `fit` may share an array.
Expr named_constant(std::string name, double value, int fit);
Expr construct(const Type& type, std::span<const Expr> parts);
Expr member(const Expr& whole, int index);
Expr call(const FunctionPtr& function, std::span<const Expr> arguments);
/// One value as itself, and two to four as a vector.
Expr bundle(std::span<const Expr> values);
/// The inverse of bundle.
Exprs unbundle(const Expr& value);

// The overloads below would otherwise hide the ones on double from code in this namespace.
using shadefit::abs, shadefit::acos, shadefit::atan2, shadefit::cos, shadefit::exp, shadefit::exp2,
    shadefit::floor, shadefit::fract, shadefit::inverse_sqrt, shadefit::lerp, shadefit::log,
    shadefit::log2, shadefit::max, shadefit::min, shadefit::pow, shadefit::saturate,
    shadefit::select, shadefit::sin, shadefit::sqrt;

Expr operator-(const Expr& a);
Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator*(const Expr& a, const Expr& b);
Expr operator/(const Expr& a, const Expr& b);
Expr operator<(const Expr& a, const Expr& b);
Expr operator<=(const Expr& a, const Expr& b);
Expr operator>(const Expr& a, const Expr& b);
Expr operator>=(const Expr& a, const Expr& b);
Expr abs(const Expr& a);
Expr saturate(const Expr& a);
Expr floor(const Expr& a);
Expr fract(const Expr& a);
Expr sqrt(const Expr& a);
Expr inverse_sqrt(const Expr& a);
Expr exp2(const Expr& a);
Expr log2(const Expr& a);
Expr exp(const Expr& a);
Expr log(const Expr& a);
Expr sin(const Expr& a);
Expr cos(const Expr& a);
Expr acos(const Expr& a);
Expr length(const Expr& a);
Expr normalize(const Expr& a);
Expr atan2(const Expr& a, const Expr& b);
Expr pow(const Expr& a, const Expr& b);
Expr min(const Expr& a, const Expr& b);
Expr max(const Expr& a, const Expr& b);
Expr dot(const Expr& a, const Expr& b);
Expr cross(const Expr& a, const Expr& b);
Expr sample(const Expr& a, const Expr& b);
Expr lerp(const Expr& a, const Expr& b, const Expr& c);
Expr select(const Expr& a, const Expr& b, const Expr& c);

/// Splits a macro's "a, b, c".
std::vector<std::string> split_names(std::string_view list);

template <>
struct Shape<Expr> {
  static Type type() { return {}; }
  static Expr pack(const Expr& value) { return value; }
  static Expr unpack(const Expr& packed) { return packed; }
};

template <>
struct Shape<double> : Shape<Expr> {};

template <class T, int N>
struct Shape<Vec<T, N>> {
  static Type type() { return {Type::Kind::number, N}; }

  static Expr pack(const Vec<T, N>& v) {
    const Expr lanes[] = {v.x, v.y, lane<std::min(2, N - 1)>(v), lane<N - 1>(v)};
    return construct(type(), std::span(lanes, N));
  }

  static Vec<Expr, N> unpack(const Expr& packed) {
    return [&]<int... I>(std::integer_sequence<int, I...>) {
      return Vec<Expr, N>{member(packed, I)...};
    }(std::make_integer_sequence<int, N>{});
  }
};

/// Structs that use SHADER_STRUCT.
template <class Struct>
  requires requires { Struct::kFieldNames; }
struct Shape<Struct> {
  static Type type() {
    static const auto record = std::apply(
        [](const auto&... fields) {
          auto names = split_names(Struct::kFieldNames);
          auto name = names.begin();
          return std::make_shared<const Record>(
              Record{Struct::kName, {Field{*name++, Expr::pack(fields).node()->type.lanes}...}});
        },
        Struct{}.fields());
    return {Type::Kind::record, 1, record};
  }

  static Expr pack(const Struct& value) {
    return std::apply(
        [](const auto&... fields) { return construct(type(), Exprs{Expr::pack(fields)...}); },
        value.fields());
  }

  static Struct unpack(const Expr& packed) {
    return std::apply(
        [&]<class... Fields>(const Fields&...) {
          int index = 0;
          return Struct{Expr::unpack<Fields>(member(packed, index++))...};
        },
        Struct{}.fields());
  }
};

template <int Dimensions>
struct Shape<Texture<Expr, Dimensions>> {
  static Type type() { return {Type::Kind::texture, Dimensions}; }
  static Expr pack(const Texture<Expr, Dimensions>& texture) { return texture.handle; }
  static Texture<Expr, Dimensions> unpack(const Expr& packed) { return {packed}; }
};

}  // namespace shadefit::expr

namespace shadefit {

using expr::Expr;
using expr::Exprs;

template <int Dimensions>
struct Texture<Expr, Dimensions> {
  /// The default has a texture's type, which tracing a formula relies on.
  Expr handle = expr::input("image", {expr::Type::Kind::texture, Dimensions});
};

}  // namespace shadefit
