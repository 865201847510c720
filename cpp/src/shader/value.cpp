#include "shader/value.h"

#include <algorithm>
#include <charconv>
#include <format>
#include <limits>
#include <ranges>

namespace shadefit::shader {
namespace {

using expr::Op;

bool is_same(const Expr& a, const Expr& b) {
  const expr::Node& p = *a.node();
  const expr::Node& q = *b.node();
  return &p == &q || (known(a) && known(a) == known(b)) ||
         (p.op == Op::member && q.op == Op::member && p.index == q.index &&
          p.operands == q.operands);
}

Expr truth_of(Op comparison, const Expr& a, const Expr& b) {
  if (known(a) && known(b)) {
    return expr::apply(comparison, a.node()->value, b.node()->value, 0.0);
  }
  return select(expr::operation(comparison, Exprs{a, b}), 1.0, 0.0);
}

}  // namespace

Value Value::part(const Type& part_type, std::size_t offset) const {
  return {&part_type,
          std::span(scalars).subspan(offset, part_type.size) | std::ranges::to<Exprs>()};
}

Value Value::part(std::size_t index) const {
  const std::size_t offset = type->offset_of(index);
  return part(*type->parts[index], offset);
}

bool Value::is_known() const {
  return std::ranges::all_of(scalars, [](const Expr& x) { return known(x).has_value(); });
}

Expr Value::packed(bool may_narrow) const {
  const bool is_even = std::ranges::all_of(scalars, std::bind_front(is_same, scalars[0]));
  return may_narrow && is_even ? scalars[0] : expr::bundle(scalars);
}

Value unpacked(const Type& type, const Expr& packed) {
  return {&type, packed.node()->type.lanes == 1 ? Exprs(type.size, packed) : unbundle(packed)};
}

std::optional<double> known(const Expr& scalar) {
  return scalar.node()->op == Op::constant ? std::optional(scalar.node()->value) : std::nullopt;
}

double as_float(float value) {
  // Shaders write 1.0 / 0.0 for "very far", and a formula's constants are finite.
  constexpr float kLargest = std::numeric_limits<float>::max();
  const std::string digits = std::format("{}", std::clamp(value, -kLargest, kLargest));
  double decimal = 0.0;
  std::from_chars(digits.data(), digits.data() + digits.size(), decimal);
  return decimal;
}

Expr is_less(const Expr& a, const Expr& b) { return truth_of(Op::less, a, b); }
Expr is_at_most(const Expr& a, const Expr& b) { return truth_of(Op::less_equal, a, b); }
Expr is_equal(const Expr& a, const Expr& b) { return is_at_most(abs(a - b), 0.0); }

Expr choose(const Expr& boolean, const Expr& if_true, const Expr& if_false) {
  if (known(boolean)) {
    return known(boolean) != 0.0 ? if_true : if_false;
  }
  if (is_same(if_true, if_false)) {
    return if_true;
  }
  // A boolean is itself a choice. Reusing its comparison saves turning that into 0 or 1 first.
  const expr::Node& test = *boolean.node();
  if (test.op == Op::select) {
    const Expr yes(test.operands[1]);
    const Expr no(test.operands[2]);
    if (known(yes) || known(no)) {
      return select(Expr(test.operands[0]), choose(yes, if_true, if_false),
                    choose(no, if_true, if_false));
    }
  }
  return select(boolean > 0.5, if_true, if_false);
}

Value choose(const Expr& boolean, const Value& if_true, const Value& if_false) {
  const auto pairs = std::views::zip(if_true.scalars, if_false.scalars);
  const bool all_differ =
      std::ranges::none_of(pairs, [](const auto& pair) { return std::apply(is_same, pair); });
  if (if_true.type->is_real_vector() && all_differ && !known(boolean)) {
    return unpacked(*if_true.type, choose(boolean, if_true.packed(), if_false.packed()));
  }
  Value chosen{if_true.type};
  for (const auto& [yes, no] : pairs) {
    chosen.scalars.push_back(choose(boolean, yes, no));
  }
  return chosen;
}

Value each_lane(const Type& type, Values operands, const Lanewise& function) {
  Value result{&type};
  for (std::size_t lane = 0; lane < type.size; ++lane) {
    Exprs lanes;
    for (const Value& operand : operands) {
      lanes.push_back(operand.scalars.at(operand.scalars.size() == 1 ? 0 : lane));
    }
    result.scalars.push_back(function(lanes));
  }
  return result;
}

Value all_lanes(const Type& type, Values operands, const Lanewise& function) {
  if (!type.is_real_vector() || std::ranges::all_of(operands, &Value::is_known)) {
    return each_lane(type, operands, function);
  }
  Exprs whole;
  for (const Value& operand : operands) {
    whole.push_back(operand.packed(true));
  }
  return unpacked(type, function(whole));
}

Expr dot_product(const Value& a, const Value& b) {
  const auto has_zero = [](const Value& v) {
    return std::ranges::any_of(v.scalars, [](const Expr& x) { return known(x) == 0.0; });
  };
  if (a.scalars.size() > 1 && !(a.is_known() && b.is_known()) && !has_zero(a) && !has_zero(b)) {
    return dot(a.packed(), b.packed());
  }
  return std::ranges::fold_left(std::views::zip_transform(std::multiplies(), a.scalars, b.scalars),
                                Expr(0.0), std::plus());
}

}  // namespace shadefit::shader
