// What a formula's header includes. A formula is a branch-free template over its number type T:
//
//   template <class T>
//   T wet_albedo(T dry, T trapped) {
//     SHADER_FUNCTION(wet_albedo, dry, trapped);
//     ABOUT("Albedo under a water film.", published, "Angstrom 1925");
//     LET(round_trip, dry * trapped);
//     return (dry - round_trip) / (1.0 - round_trip);
//   }
//
// On double and on SIMD batches the macros do nothing. On Expr they record a shader function.
#pragma once

#include <functional>

#include "shadefit/expr/expr.h"

namespace shadefit::expr {

/// Runs `body` on fresh parameters and records it.
FunctionPtr record_function(std::string name, About about, const std::vector<std::string>& names,
                            std::span<const Type> types,
                            const std::function<Expr(const Exprs&)>& body);

/// Names a value in the function being recorded.
Expr let(std::string name, const Expr& value);

namespace detail {

void describe(About about);
void require(const Expr& margin, std::string message);

/// True just once after begin_body: the formula is to run its body, not record a call to itself.
bool take_body_turn();
void begin_body();

template <class Result, class... Args>
FunctionPtr define_typed(std::string name, About about, std::string_view names,
                         const std::function<Result(Args...)>& body) {
  const std::vector<Type> types{Shape<std::remove_cvref_t<Args>>::type()...};
  return record_function(
      std::move(name), std::move(about), split_names(names), types, [&](const Exprs& inputs) {
        auto next = inputs.begin();
        return Expr::pack(
            std::apply(body, std::tuple{Expr::unpack<std::remove_cvref_t<Args>>(*next++)...}));
      });
}

template <class Result, class... Args>
FunctionPtr define_template(const char* name, const char* names, Result (*formula)(Args...)) {
  return define_typed(name, {}, names, std::function([formula](Args... args) {
                        begin_body();
                        return formula(args...);
                      }));
}

template <class Value>
inline constexpr bool kHoldsExpr = Traced<Value>;
template <class T, int N>
inline constexpr bool kHoldsExpr<Vec<T, N>> = Traced<T>;
template <template <class> class Struct, class T>
inline constexpr bool kHoldsExpr<Struct<T>> = Traced<T>;

template <class Value>
Value named([[maybe_unused]] const char* name, const Value& value) {
  if constexpr (kHoldsExpr<Value>) {
    return Expr::unpack<Value>(let(name, Expr::pack(value)));
  } else {
    return value;
  }
}

}  // namespace detail

/// A shader function made at run time, from a lambda over Expr, Vec<Expr, N> and so on. This is
/// how fitted constants and material values get into a function. `names` is like "n, v, alpha".
template <class Body>
FunctionPtr define(std::string name, About about, std::string_view names, const Body& body) {
  return detail::define_typed(std::move(name), std::move(about), names, std::function(body));
}

/// Records a call to such a function.
template <class Result = Expr, class... Args>
Result invoke(const FunctionPtr& function, const Args&... args) {
  return Expr::unpack<Result>(call(function, Exprs{Expr::pack(args)...}));
}

/// The graph of a formula template: trace(p_s<Expr>).
template <class Result, class... Args>
FunctionPtr trace(Result (*formula)(Args...)) {
  return Expr::pack(formula(std::remove_cvref_t<Args>{}...)).node()->callee;
}

}  // namespace shadefit::expr

// NOLINTBEGIN(bugprone-macro-parentheses): these take names, not expressions.
#define SHADER_FUNCTION(name, ...)                                                         \
  if constexpr (::shadefit::Traced<T>) {                                                   \
    if (!::shadefit::expr::detail::take_body_turn()) {                                     \
      static const auto graph =                                                            \
          ::shadefit::expr::detail::define_template(#name, #__VA_ARGS__, &name<T>);        \
      return ::shadefit::expr::invoke<decltype(name<T>(__VA_ARGS__))>(graph, __VA_ARGS__); \
    }                                                                                      \
  }                                                                                        \
  static_assert(true)

/// The formula's documentation. `provenance` is published, reconstructed or ours.
#define ABOUT(summary, provenance, source)                            \
  if constexpr (::shadefit::Traced<T>) {                              \
    ::shadefit::expr::detail::describe(                               \
        {summary, ::shadefit::expr::Provenance::provenance, source}); \
  }                                                                   \
  static_assert(true)

/// A condition across arguments, which array calls check: `margin` must not be negative.
#define REQUIRE(margin, message)                        \
  if constexpr (::shadefit::Traced<T>) {                \
    ::shadefit::expr::detail::require(margin, message); \
  }                                                     \
  static_assert(true)

/// A local whose name survives into the emitted code.
#define LET(name, ...) const auto name = ::shadefit::expr::detail::named(#name, __VA_ARGS__)

/// Inside a struct template of scalars and vectors: lists its fields, in order.
#define SHADER_STRUCT(name, ...)                           \
  static constexpr const char* kName = #name;              \
  static constexpr const char* kFieldNames = #__VA_ARGS__; \
  auto fields() const { return std::tie(__VA_ARGS__); }    \
  static_assert(true)
// NOLINTEND(bugprone-macro-parentheses)
