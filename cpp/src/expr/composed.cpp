#include "shadefit/expr/composed.h"

#include <format>
#include <map>
#include <numbers>
#include <ranges>
#include <stdexcept>

#include "shadefit/expr/tape.h"

namespace shadefit::expr {
namespace {

Expr sign_of(const Expr& x) { return select(x < 0.0, -1.0, select(x > 0.0, 1.0, 0.0)); }

/// A tie goes to the even neighbour.
Expr nearest_whole(const Expr& x) {
  const Expr above = floor(x + 0.5);
  return select(above - x < 0.5, above, 2.0 * floor(0.5 * above));
}

const std::map<std::string, Expr (*)(const Expr&), std::less<>>& compositions() {
  using X = const Expr&;
  static const std::map<std::string, Expr (*)(X), std::less<>> table{
      {"sign", sign_of},
      {"rint", nearest_whole},
      {"ceil", [](X x) { return -floor(-x); }},
      {"trunc", [](X x) { return sign_of(x) * floor(abs(x)); }},
      {"radians", [](X x) { return x * (kPi / 180.0); }},
      {"degrees", [](X x) { return x * (180.0 / kPi); }},
      {"tan", [](X x) { return sin(x) / cos(x); }},
      {"arcsin", [](X x) { return kPi / 2.0 - acos(x); }},
      {"arctan", [](X x) { return atan2(x, Expr(1.0)); }},
      {"sinh", [](X x) { return 0.5 * (exp(x) - exp(-x)); }},
      {"cosh", [](X x) { return 0.5 * (exp(x) + exp(-x)); }},
      // The cap keeps the power inside float32, where tanh is 1 anyway.
      {"tanh",
       [](X x) {
         return 1.0 - 2.0 / (exp2(min(x * (2.0 / std::numbers::ln2), Expr(100.0))) + 1.0);
       }},
      {"arcsinh", [](X x) { return sign_of(x) * log(abs(x) + sqrt(x * x + 1.0)); }},
      {"arccosh", [](X x) { return log(x + sqrt(x * x - 1.0)); }},
      {"arctanh", [](X x) { return 0.5 * log((1.0 + x) / (1.0 - x)); }},
  };
  return table;
}

}  // namespace

Expr composed(std::string_view name, const Expr& x) {
  const auto entry = compositions().find(name);
  if (entry == compositions().end()) {
    throw std::invalid_argument(std::format("{} has no form in shader code", name));
  }
  // A graph does not fold comparisons, and a tape does.
  const Expr result = entry->second(x);
  return x.node()->op == Op::constant ? replay(lower({}, Exprs{result}), {})[0] : result;
}

std::vector<std::string> composed_names() {
  return compositions() | std::views::keys | std::ranges::to<std::vector>();
}

}  // namespace shadefit::expr
