#include "emit/expression.h"

#include "emit/names.h"

namespace shadefit::expr {
namespace {

Phrase bracketed(const Brackets& brackets, const std::string& name, std::vector<Phrase> items) {
  return Phrase::list(fill_in(brackets.open, name), std::move(items),
                      fill_in(brackets.close, name));
}

Phrase called(const std::string& name, std::vector<Phrase> arguments) {
  return Phrase::list(name + "(", std::move(arguments), ")");
}

Code combined(const Code& left, std::string_view symbol, const Code& right, Binds level) {
  Phrase second = right.at_least(static_cast<Binds>(std::to_underlying(level) + 1));
  // a + -2.0 * b reads better as a - 2.0 * b, and is the same number.
  if (level == Binds::sum && second.is_negative()) {
    second = second.unsigned_part();
    symbol = symbol == "+" ? "-" : "+";
  }
  return {Phrase::chain(left.at_least(level), symbol, second, left.binds == level), level,
          left.half};
}

std::string_view intrinsic_name(Op op) {
  switch (op) {
    case Op::fract:
      return "fract";
    case Op::lerp:
      return "lerp";
    case Op::dot:
      return "dot";
    case Op::cross:
      return "cross";
    case Op::length:
      return "length";
    case Op::normalize:
      return "normalize";
    default:
      return info(op).name;
  }
}

}  // namespace

Code Speller::number(double value, bool half) const {
  const Phrase digits = Phrase::number(syntax_.literal(value, half));
  return {digits, digits.is_negative() ? Binds::sign : Binds::atom, half};
}

Code Speller::fraction(const FractionOfPi& fraction, const std::string& pi) const {
  const auto times_pi = [&](int factor) {
    return factor == 1 ? Code{pi} : combined(number(factor, false), "*", {pi}, Binds::product);
  };
  if (fraction.is_inverse) {
    return combined(number(fraction.above, false), "/", times_pi(fraction.below), Binds::product);
  }
  return fraction.below == 1 ? times_pi(fraction.above)
                             : combined(times_pi(fraction.above), "/",
                                        number(fraction.below, false), Binds::product);
}

Code Speller::converted(const Code& code, const Type& type, bool half) const {
  const std::string wanted = syntax_.type({type.kind, type.lanes, type.record, half});
  if (wanted == syntax_.type({type.kind, type.lanes, type.record, code.half})) {
    return code;
  }
  return {called(wanted, {code.phrase}), Binds::atom, half};
}

Code Speller::splat(int lanes, const Code& scalar) const {
  const std::string type = syntax_.type({.lanes = lanes, .half = scalar.half});
  const Brackets& brackets = syntax_.dialect.splat;
  return {
      Phrase::list(fill_in(brackets.open, type, lanes), {scalar.phrase}, fill_in(brackets.close)),
      Binds::sign, scalar.half};
}

/// Intrinsics take operands of one width.
Code Speller::widened(const Node& operand, int lanes, bool half) const {
  const Code code = code_of_(operand, half);
  return operand.type.lanes < lanes ? splat(lanes, code) : code;
}

Code Speller::infix(const Node& node, std::string_view symbol, Binds level, bool half) const {
  Code left = code_of_(*node.operands[0], half);
  Code right = code_of_(*node.operands[1], half);
  // People write -2.0 * x and x > 0.0, not x * -2.0 and 0.0 < x.
  const bool is_late_sign = node.op == Op::multiply && right.binds == Binds::sign &&
                            right.phrase.is_negative() && left.binds == Binds::atom;
  const bool is_early_limit = is_comparison(node.op) && node.operands[0]->op == Op::constant;
  if (is_late_sign || is_early_limit) {
    std::swap(left, right);
  }
  const std::string_view mirrored = node.op == Op::less ? ">" : ">=";
  return combined(left, is_early_limit ? mirrored : symbol, right, level);
}

Code Speller::choose(const Node& node, bool half) const {
  const Code condition = code_of_(*node.operands[0], std::nullopt);
  const Code if_true = widened(*node.operands[1], node.type.lanes, half);
  const Code if_false = widened(*node.operands[2], node.type.lanes, half);
  if (!syntax_.dialect.has_ternary) {
    // The comparison comes last, so WGSL never sees a template list in `a < b, c > d`.
    return {called("select", {if_false.phrase, if_true.phrase, condition.phrase}), Binds::atom,
            half};
  }
  const Phrase start =
      Phrase::chain(condition.phrase, "?", if_true.at_least(Binds::comparison), false);
  return {Phrase::chain(start, ":", if_false.at_least(Binds::comparison), true), Binds::choice,
          half};
}

Code Speller::construct(const Node& node, bool half) const {
  std::vector<Phrase> parts;
  for (const NodePtr& part : node.operands) {
    parts.push_back(code_of_(*part, half).phrase);
  }
  const std::string type = syntax_.type({node.type.kind, node.type.lanes, node.type.record, half});
  if (!node.type.record) {
    return {called(type, parts), Binds::atom, half};
  }
  const Brackets& brackets = syntax_.dialect.struct_value;
  return {brackets.open.empty() ? Phrase::list("{", parts, "}") : bracketed(brackets, type, parts)};
}

Code Speller::call(const Node& node) const {
  std::vector<Phrase> arguments;
  for (const NodePtr& part : node.operands) {
    arguments.push_back(code_of_(*part, node.callee->half).phrase);
    if (part->type.kind == Type::Kind::texture && !syntax_.dialect.sampler.empty()) {
      arguments.push_back(arguments.back().between("", "_sampler"));
    }
  }
  return {called(syntax_.global(node.callee->name), arguments), Binds::atom, node.callee->half};
}

Code Speller::intrinsic(std::string_view name, const Node& node, const Idiom& idiom,
                        bool half) const {
  std::vector<Phrase> arguments;
  for (const Node* operand : idiom.operands) {
    arguments.push_back(widened(*operand, node.type.lanes, half).phrase);
  }
  if (node.op == Op::saturate && !syntax_.dialect.has_saturate) {
    name = "clamp";
    arguments.append_range(std::array{number(0.0, half).phrase, number(1.0, half).phrase});
  }
  const Phrase phrase = called(syntax_.intrinsic(name), arguments);
  const bool is_integer = idiom.kind == Idiom::Kind::sign && syntax_.dialect.has_integer_sign;
  return {is_integer ? called(syntax_.type({.half = half}), {phrase}) : phrase, Binds::atom, half};
}

Code Speller::spell(const Node& node, const Idiom& idiom, bool half) const {
  const auto part_of = [&](const Node& whole, const std::string& part) {
    const Code code = code_of_(whole, std::nullopt);
    return Code{code.at_least(Binds::atom).between("", "." + part), Binds::atom, code.half};
  };
  switch (idiom.kind) {
    case Idiom::Kind::swizzle: {
      std::string lanes;
      for (const NodePtr& part : node.operands) {
        lanes += "xyzw"[part->index];
      }
      return part_of(*idiom.operands[0], lanes);
    }
    case Idiom::Kind::splat:
      return splat(node.type.lanes, code_of_(*idiom.operands[0], half));
    case Idiom::Kind::clamp:
      return intrinsic("clamp", node, idiom, half);
    case Idiom::Kind::sign:
      return intrinsic("sign", node, idiom, half);
    case Idiom::Kind::plain:
      break;
  }
  switch (node.op) {
    case Op::negate:
      return {code_of_(*node.operands[0], half).at_least(Binds::atom).between("-", ""), Binds::sign,
              half};
    case Op::add:
      return infix(node, "+", Binds::sum, half);
    case Op::subtract:
      return infix(node, "-", Binds::sum, half);
    case Op::multiply:
      return infix(node, "*", Binds::product, half);
    case Op::divide:
      return infix(node, "/", Binds::product, half);
    case Op::less:
      return infix(node, "<", Binds::comparison, half);
    case Op::less_equal:
      return infix(node, "<=", Binds::comparison, half);
    case Op::select:
      return choose(node, half);
    case Op::construct:
      return construct(node, half);
    case Op::member: {
      const auto& record = node.operands[0]->type.record;
      return part_of(*node.operands[0],
                     record ? unreserved(record->fields[node.index].name, syntax_.dialect.keywords)
                            : std::string(1, "xyzw"[node.index]));
    }
    case Op::call:
      return call(node);
    case Op::sample:
      return {bracketed(syntax_.dialect.read,
                        code_of_(*node.operands[0], std::nullopt).phrase.on_one_line(),
                        {code_of_(*node.operands[1], false).phrase})};
    default:
      return intrinsic(intrinsic_name(node.op), node, idiom, half);
  }
}

}  // namespace shadefit::expr
