#include "emit/idioms.h"

#include <algorithm>
#include <ranges>

namespace shadefit::expr {
namespace {

/// The value of a constant, or of a vector that repeats one.
std::optional<double> literal_value(const NodePtr& node) {
  if (node->op == Op::construct && !node->type.record) {
    const auto first = literal_value(node->operands[0]);
    const bool alike = std::ranges::all_of(
        node->operands, [&](const NodePtr& part) { return literal_value(part) == first; });
    return alike ? first : std::nullopt;
  }
  return node->op == Op::constant ? std::optional(node->value) : std::nullopt;
}

/// The vector whose lanes a construct only picks from, if there is one.
const Node* swizzled(const Node& node) {
  const auto source = [](const NodePtr& part) {
    return part->op == Op::member && !part->operands[0]->type.record ? part->operands[0].get()
                                                                     : nullptr;
  };
  const Node* first = source(node.operands[0]);
  return std::ranges::all_of(node.operands, [&](const auto& part) { return source(part) == first; })
             ? first
             : nullptr;
}

/// The x of x < 0 ? -1 : (0 < x ? 1 : 0).
const Node* signed_value(const Node& node) {
  const Node& negative = *node.operands[0];
  const Node& rest = *node.operands[2];
  if (negative.op != Op::less || literal_value(negative.operands[1]) != 0.0 ||
      literal_value(node.operands[1]) != -1.0 || rest.op != Op::select || node.type.lanes > 1) {
    return nullptr;
  }
  const Node& positive = *rest.operands[0];
  const bool matches = positive.op == Op::less && literal_value(positive.operands[0]) == 0.0 &&
                       positive.operands[1] == negative.operands[0] &&
                       literal_value(rest.operands[1]) == 1.0 &&
                       literal_value(rest.operands[2]) == 0.0;
  return matches ? negative.operands[0].get() : nullptr;
}

}  // namespace

Idiom idiom_of(const Node& node, bool has_swizzles) {
  using Kind = Idiom::Kind;
  const std::vector<NodePtr>& in = node.operands;
  if (node.op == Op::construct && !node.type.record) {
    if (const Node* source = has_swizzles ? swizzled(node) : nullptr) {
      return {Kind::swizzle, {source}};
    }
    if (std::ranges::count(in, in[0]) == std::ssize(in)) {
      return {Kind::splat, {in[0].get()}};
    }
  }
  if (node.op == Op::min && in[0]->op == Op::max && in[0]->type.half == node.type.half) {
    // GLSL leaves a clamp undefined if its limits cross.
    const auto low = literal_value(in[0]->operands[1]);
    const auto high = literal_value(in[1]);
    if (low && high && *low <= *high) {
      return {Kind::clamp, {in[0]->operands[0].get(), in[0]->operands[1].get(), in[1].get()}};
    }
  }
  if (const Node* value = node.op == Op::select ? signed_value(node) : nullptr) {
    return {Kind::sign, {value}};
  }
  return {Kind::plain,
          in | std::views::transform(&NodePtr::get) | std::ranges::to<std::vector<const Node*>>()};
}

std::optional<FractionOfPi> as_fraction_of_pi(double value) {
  constexpr double kLargestMultiple = 360.0;
  for (const int below : {1, 2, 3, 4, 6, 8, 16, 180}) {
    for (const bool is_inverse : {false, true}) {
      const double above = value * below * (is_inverse ? kPi : 1.0 / kPi);
      const double whole = std::round(above);
      if (abs(above - whole) < 1e-14 * abs(whole) && abs(whole) <= kLargestMultiple) {
        return FractionOfPi{static_cast<int>(whole), below, is_inverse};
      }
    }
  }
  return std::nullopt;
}

}  // namespace shadefit::expr
