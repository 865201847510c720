#include "shadefit/expr/expr.h"

#include <algorithm>
#include <array>
#include <format>
#include <optional>
#include <stdexcept>

namespace shadefit::expr {
namespace {

std::shared_ptr<Node> make_node(Op op, Type type, std::span<const Expr> operands) {
  auto node = std::make_shared<Node>();
  node->op = op;
  node->type = std::move(type);
  for (const Expr& operand : operands) {
    node->operands.push_back(operand.node());
  }
  return node;
}

/// The value of a constant, or of a named one's negative, which is left unfolded to keep the name.
std::optional<double> constant_value(const Expr& e) {
  const Node& node = *e.node();
  if (node.op == Op::negate && node.operands[0]->op == Op::constant) {
    return -node.operands[0]->value;
  }
  return node.op == Op::constant ? std::optional(node.value) : std::nullopt;
}

bool is_constant(const Expr& e) { return constant_value(e).has_value(); }

bool equals(const Expr& e, double value) { return constant_value(e) == value; }

Type result_type(Op op, std::span<const Expr> operands) {
  if (op == Op::sample) {
    return {Type::Kind::number, 4};
  }
  Type type;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Type& operand = operands[i].node()->type;
    if ((operand.kind == Type::Kind::condition) != (op == Op::select && i == 0)) {
      throw std::invalid_argument(
          "a comparison can only choose between two values: write where(a < b, x, y)");
    }
    type.lanes = std::max(type.lanes, operand.lanes);
  }
  if (is_comparison(op)) {
    return {Type::Kind::condition};
  }
  return op == Op::dot || op == Op::length ? Type{} : type;
}

/// A shorter expression with the same value, if there is one.
std::optional<Expr> simplified(Op op, const Type& type, std::span<const Expr> operands) {
  const Expr& a = operands.front();
  const Expr& b = operands.back();
  const auto inner = [&](int k) { return Expr(a.node()->operands[k]); };
  const Op first = a.node()->op;
  if (op == Op::multiply || op == Op::add) {
    for (const auto& [number, other] : {std::tie(a, b), std::tie(b, a)}) {
      if (equals(number, op == Op::add ? 0.0 : 1.0)) {
        return other;
      }
      if (op == Op::multiply && equals(number, -1.0)) {
        return -other;
      }
      if (op == Op::multiply && equals(number, 0.0)) {
        return bundle(Exprs(type.lanes, 0.0));
      }
    }
  }
  if ((op == Op::subtract && equals(b, 0.0)) || (op == Op::divide && equals(b, 1.0)) ||
      (op == first && (op == Op::saturate || op == Op::abs))) {
    return a;
  }
  if (op == Op::subtract && equals(a, 0.0)) {
    return -b;
  }
  if (op == Op::negate && (first == Op::negate || first == Op::subtract)) {
    return first == Op::negate ? inner(0) : inner(1) - inner(0);
  }
  if (op == Op::abs && first == Op::negate) {
    return abs(inner(0));
  }
  if (op == first && (op == Op::min || op == Op::max) && is_constant(b) && is_constant(inner(1))) {
    return operation(op, std::array{inner(0), operation(op, std::array{inner(1), b})});
  }
  return std::nullopt;
}

}  // namespace

Expr::Expr(double value) {
  if (!std::isfinite(value)) {
    throw std::invalid_argument(
        std::format("a formula's constant is {}, but must be finite", value));
  }
  auto node = make_node(Op::constant, {}, {});
  node->value = value;
  node_ = std::move(node);
}

Expr::Expr(NodePtr node) : node_(std::move(node)) {}
Expr::Expr(const Expr& other) = default;
Expr::Expr(Expr&& other) noexcept = default;
Expr& Expr::operator=(const Expr& other) = default;
Expr& Expr::operator=(Expr&& other) noexcept = default;
Expr::~Expr() = default;

Expr operation(Op op, std::span<const Expr> operands) {
  const Type type = result_type(op, operands);
  const bool keeps_name = op == Op::negate && !operands[0].node()->name.empty();
  if (is_arithmetic(op) && type.kind == Type::Kind::number && !keeps_name &&
      std::ranges::all_of(operands, is_constant)) {
    return apply(op, constant_value(operands.front()).value_or(0.0),
                 constant_value(operands.back()).value_or(0.0), 0.0);
  }
  if (std::optional<Expr> simpler = simplified(op, type, operands)) {
    return *std::move(simpler);
  }
  return Expr(make_node(op, type, operands));
}

Expr input(std::string name, Type type) {
  auto node = make_node(Op::input, std::move(type), {});
  node->name = std::move(name);
  return Expr(node);
}

Expr named_constant(std::string name, double value, int fit) {
  auto node = std::const_pointer_cast<Node>(Expr(value).node());
  node->name = std::move(name);
  node->index = fit;
  return Expr(node);
}

Expr construct(const Type& type, std::span<const Expr> parts) {
  // Repacking all the members of one value gives that value back, which keeps vectors whole.
  const Node& first = *parts[0].node();
  bool repacks = first.op == Op::member && first.operands[0]->type.lanes == type.lanes &&
                 first.operands[0]->type.record == type.record;
  for (std::size_t i = 0; repacks && i < parts.size(); ++i) {
    const Node& part = *parts[i].node();
    repacks = part.op == Op::member && part.operands[0] == first.operands[0] &&
              part.index == static_cast<int>(i);
  }
  return repacks ? Expr(first.operands[0]) : Expr(make_node(Op::construct, type, parts));
}

Expr member(const Expr& whole, int index) {
  if (whole.node()->op == Op::construct) {
    return Expr(whole.node()->operands[index]);
  }
  const auto& record = whole.node()->type.record;
  auto node = make_node(Op::member, {Type::Kind::number, record ? record->fields[index].lanes : 1},
                        std::array{whole});
  node->index = index;
  return Expr(node);
}

Expr call(const FunctionPtr& function, std::span<const Expr> arguments) {
  const auto matches = [](const Expr& argument, const NodePtr& parameter) {
    const Type& given = argument.node()->type;
    return given.kind == parameter->type.kind && given.lanes == parameter->type.lanes;
  };
  if (!std::equal(arguments.begin(), arguments.end(), function->parameters.begin(),
                  function->parameters.end(), matches)) {
    throw std::invalid_argument(std::format("the arguments do not suit {}", function->name));
  }
  auto node = make_node(Op::call, function->result->type, arguments);
  node->callee = function;
  return Expr(node);
}

Expr bundle(std::span<const Expr> values) {
  if (values.empty() || values.size() > 4) {
    throw std::invalid_argument(
        std::format("a shader value holds 1 to 4 numbers, not {}", values.size()));
  }
  const int lanes = static_cast<int>(values.size());
  return lanes == 1 ? values[0] : construct({Type::Kind::number, lanes}, values);
}

Exprs unbundle(const Expr& value) {
  Exprs lanes(value.node()->type.lanes, value);
  for (std::size_t i = 0; lanes.size() > 1 && i < lanes.size(); ++i) {
    lanes[i] = member(value, static_cast<int>(i));
  }
  return lanes;
}

std::vector<std::string> split_names(std::string_view list) {
  std::vector<std::string> names;
  for (std::size_t begin = list.find_first_not_of(", "); begin != std::string_view::npos;) {
    const std::size_t end = list.find_first_of(", ", begin);
    names.emplace_back(list.substr(begin, end - begin));
    begin = list.find_first_not_of(", ", end);
  }
  return names;
}

#define SHADEFIT_UNARY(function, op) \
  Expr function(const Expr& a) { return operation(Op::op, std::array{a}); }
#define SHADEFIT_BINARY(function, op) \
  Expr function(const Expr& a, const Expr& b) { return operation(Op::op, std::array{a, b}); }
SHADEFIT_UNARY(operator-, negate)
SHADEFIT_UNARY(abs, abs)
SHADEFIT_UNARY(saturate, saturate)
SHADEFIT_UNARY(floor, floor)
SHADEFIT_UNARY(fract, fract)
SHADEFIT_UNARY(sqrt, sqrt)
SHADEFIT_UNARY(inverse_sqrt, inverse_sqrt)
SHADEFIT_UNARY(exp2, exp2)
SHADEFIT_UNARY(log2, log2)
SHADEFIT_UNARY(exp, exp)
SHADEFIT_UNARY(log, log)
SHADEFIT_UNARY(sin, sin)
SHADEFIT_UNARY(cos, cos)
SHADEFIT_UNARY(acos, acos)
SHADEFIT_UNARY(length, length)
SHADEFIT_UNARY(normalize, normalize)
SHADEFIT_BINARY(operator+, add)
SHADEFIT_BINARY(operator-, subtract)
SHADEFIT_BINARY(operator*, multiply)
SHADEFIT_BINARY(operator/, divide)
SHADEFIT_BINARY(operator<, less)
SHADEFIT_BINARY(operator<=, less_equal)
SHADEFIT_BINARY(atan2, atan2)
SHADEFIT_BINARY(pow, pow)
SHADEFIT_BINARY(min, min)
SHADEFIT_BINARY(max, max)
SHADEFIT_BINARY(dot, dot)
SHADEFIT_BINARY(cross, cross)
SHADEFIT_BINARY(sample, sample)
#undef SHADEFIT_UNARY
#undef SHADEFIT_BINARY

Expr operator>(const Expr& a, const Expr& b) { return b < a; }
Expr operator>=(const Expr& a, const Expr& b) { return b <= a; }

Expr lerp(const Expr& a, const Expr& b, const Expr& c) {
  return operation(Op::lerp, std::array{a, b, c});
}

Expr select(const Expr& a, const Expr& b, const Expr& c) {
  return operation(Op::select, std::array{a, b, c});
}

}  // namespace shadefit::expr
