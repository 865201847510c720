#include "emit/names.h"

#include <algorithm>
#include <format>

namespace shadefit::expr {
namespace {

/// Past this, a name made from the operands' names says less than a plain word.
constexpr std::size_t kLongestDerivedName = 24;

bool is_one(const NodePtr& node) {
  return node->op == Op::constant && node->value == 1.0 && node->name.empty();
}

std::string name_from_operands(const Node& node, const std::string& a, const std::string& b) {
  const auto of = [](std::string_view word, const std::string& name) {
    return name.empty() ? "" : std::format("{}_{}", word, name);
  };
  const auto joined = [&](std::string_view word) {
    return a.empty() ? "" : of(std::format("{}_{}", a, word), b);
  };
  switch (node.op) {
    case Op::multiply:
      return !a.empty() && a == b ? a + "_sq" : joined("times");
    case Op::divide:
      return is_one(node.operands[0]) ? of("inverse", b) : joined("over");
    case Op::subtract:
      return is_one(node.operands[0]) ? of("one_minus", b) : joined("minus");
    case Op::add:
      return is_one(node.operands[0]) ? of("one_plus", b) : joined("plus");
    case Op::dot:
      return !a.empty() && a == b ? a + "_length_sq" : joined("dot");
    case Op::cross:
      return joined("cross");
    case Op::negate:
      return of("minus", a);
    case Op::normalize:
      return of("unit", a);
    case Op::saturate:
    case Op::min:
    case Op::max:
      return b.empty() ? of("clamped", a) : "";
    default:
      return node.operands.size() == 1 && is_arithmetic(node.op) ? of(info(node.op).name, a) : "";
  }
}

std::string name_from_role(const Node& node, const Node& user) {
  const auto position = std::ranges::find(user.operands, &node, &NodePtr::get);
  const bool is_first = position == user.operands.begin();
  switch (user.op) {
    case Op::divide:
      return is_first ? "numerator" : "denominator";
    case Op::sqrt:
    case Op::inverse_sqrt:
      return "radicand";
    case Op::exp:
    case Op::exp2:
      return "exponent";
    case Op::pow:
      return is_first ? "base" : "exponent";
    case Op::sin:
    case Op::cos:
      return "angle";
    case Op::sample:
      return "coordinates";
    case Op::call:
      return position == user.operands.end()
                 ? ""
                 : user.callee->parameters[position - user.operands.begin()]->name;
    case Op::construct:
      return user.type.record && position != user.operands.end()
                 ? user.type.record->fields[position - user.operands.begin()].name
                 : "";
    default:
      return "";
  }
}

std::string name_from_operation(const Node& node) {
  switch (node.op) {
    case Op::add:
      return "sum";
    case Op::subtract:
      return "difference";
    case Op::multiply:
      return node.operands[0] == node.operands[1] ? "squared" : "product";
    case Op::divide:
      return is_one(node.operands[0]) ? "reciprocal" : "ratio";
    case Op::sqrt:
      return "root";
    case Op::inverse_sqrt:
      return "inverse_root";
    case Op::exp:
    case Op::exp2:
    case Op::pow:
      return "power";
    case Op::log:
    case Op::log2:
      return "logarithm";
    case Op::sin:
    case Op::cos:
      return "wave";
    case Op::saturate:
      return "clamped";
    case Op::min:
      return "smaller";
    case Op::max:
      return "larger";
    case Op::lerp:
      return "blend";
    case Op::select:
      return "chosen";
    case Op::less:
    case Op::less_equal:
      return "condition";
    default:
      return node.type.record ? "result" : "term";
  }
}

}  // namespace

std::string unreserved(const std::string& name, std::string_view keywords) {
  return is_reserved(name) || std::ranges::contains(split_names(keywords), name) ? name + "_value"
                                                                                 : name;
}

std::string Scope::fresh(const std::string& wish) {
  // Unity's uniforms start with an underscore, which some languages reserve.
  const std::string bare = wish.substr(std::min(wish.find_first_not_of('_'), wish.size()));
  std::string stem = is_identifier(bare) ? bare : "value";
  stem = unreserved(stem.erase(stem.find_last_not_of('_') + 1), keywords_);
  std::string name = stem;
  while (!taken_.insert(name).second) {
    name = std::format("{}_{}", stem, ++suffixes_[stem] + 1);
  }
  return name;
}

std::string suggested_name(const Node& node, const Node* user,
                           const std::function<std::string(const Node&)>& name_of) {
  if (node.op == Op::sample) {
    return "texel";
  }
  if (node.op == Op::call) {
    return node.callee->name;
  }
  const std::string derived = name_from_operands(
      node, name_of(*node.operands[0]), node.operands.size() > 1 ? name_of(*node.operands[1]) : "");
  if (!derived.empty() && derived.size() <= kLongestDerivedName) {
    return derived;
  }
  const std::string role = user != nullptr ? name_from_role(node, *user) : "";
  return role.empty() ? name_from_operation(node) : role;
}

}  // namespace shadefit::expr
