// Divides a function's graph into statements, and names their values.
#include "emit/function_printer.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "emit/expression.h"
#include "emit/names.h"

namespace shadefit::expr {
namespace {

/// A wider operand gets a statement of its own, so that no line has to break inside one.
constexpr std::size_t kWidestOperand = 72;
/// A sum or product may run over a few lines. Compilers limit nesting, so it ends somewhere.
constexpr std::size_t kWidestChain = 300;
/// Fewer numbered constants than this are declared one by one.
constexpr std::size_t kShortestArray = 3;

bool is_sum(Op op) { return op == Op::add || op == Op::subtract; }

class FunctionPrinter {
 public:
  FunctionPrinter(const Function& function, const Syntax& syntax)
      : function_(function),
        syntax_(syntax),
        speller_(syntax, std::bind_front(&FunctionPrinter::code_of, this)),
        scope_(syntax.dialect.keywords) {}

  PrintedFunction print() {
    const std::vector<const Node*> order = printed_nodes();
    const std::string result =
        syntax_.type({function_.result->type.kind, function_.result->type.lanes,
                      function_.result->type.record, function_.half});
    const std::string name = syntax_.global(function_.name);
    const Brackets& brackets = syntax_.dialect.function;
    const Phrase signature = Phrase::list(fill_in(brackets.open, result, name), parameters(),
                                          fill_in(brackets.close, result, name));
    // The source's own names are handed out first, so that no temporary takes one.
    for (const Node* node : order) {
      if (node->op == Op::let && !is_copy(*node) && values_[node].name.empty()) {
        values_[node].name = scope_.fresh(node->name);
      }
    }
    declare_constants(order);
    for (const Node* node : order) {
      if (node->op == Op::let) {
        print_let(*node);
      } else if (node->op != Op::input && node->op != Op::constant) {
        print_operation(*node);
      }
    }
    statements_.push_back(
        code_of(*function_.result, function_.half).phrase.between("return ", ";"));
    if (!pi_.empty()) {
      statements_.insert(statements_.begin(), declaration(syntax_.dialect.local_constant, {}, pi_,
                                                          speller_.number(kPi, false)));
    }
    return {signature, std::move(statements_)};
  }

 private:
  struct Value {
    Idiom idiom;
    int uses = 0;
    bool has_part_taken = false;
    /// The first node that uses it.
    const Node* user = nullptr;
    /// Empty for a value that is written out where it is used.
    std::string name;
    /// Empty for a literal, or a vector, that takes the precision of whatever uses it.
    std::optional<Code> code;
    /// Its copy in the other precision, if that was made.
    std::optional<Code> conversion;
  };

  /// In the order of the source's statements, without the nodes that an idiom swallows.
  std::vector<const Node*> printed_nodes() {
    std::vector<NodePtr> roots = function_.statements;
    roots.push_back(function_.result);
    std::vector<const Node*> order = evaluation_order(roots);
    values_[function_.result.get()].uses = 1;
    for (const Node* node : order | std::views::reverse) {
      Value& value = values_[node];
      if (value.uses > 0) {
        value.idiom = idiom_of(*node, syntax_.dialect.has_swizzles);
        for (const Node* operand : value.idiom.operands) {
          // A member is printed in place at each use, so each use counts for the whole value.
          values_[operand].uses += node->op == Op::member ? value.uses : 1;
          values_[operand].user = node;
          values_[operand].has_part_taken |= node->op == Op::member;
        }
      }
    }
    std::erase_if(order, [&](const Node* node) { return values_[node].uses == 0; });
    return order;
  }

  /// The let that replaces a parameter under its own name, as in x = saturate(x), if one does.
  const Node* replacement_of(const Node& parameter) {
    const Node* node = &parameter;
    while (node != nullptr && node->op != Op::let) {
      node = values_[node].uses == 1 && node->type.lanes == parameter.type.lanes
                 ? values_[node].user
                 : nullptr;
    }
    return node != nullptr && node->name == parameter.name && !is_copy(*node) &&
                   node->type.half == function_.half
               ? node
               : nullptr;
  }

  std::vector<Phrase> parameters() {
    const Dialect& dialect = syntax_.dialect;
    std::vector<Phrase> declared;
    for (const NodePtr& parameter : function_.parameters) {
      const Node* replacement = replacement_of(*parameter);
      const bool steps_aside = replacement != nullptr && !dialect.assigns_parameters;
      Value& value = values_[parameter.get()];
      value.name = scope_.fresh(steps_aside ? parameter->name + "_given" : parameter->name);
      value.code = {value.name, Binds::atom, function_.half};
      if (replacement != nullptr && !steps_aside) {
        values_[replacement].name = value.name;
        reassigned_.insert(replacement);
      }
      Type type = parameter->type;
      type.half = function_.half;
      declared.emplace_back(fill_in(value.uses > 0 ? dialect.declaration : dialect.unused_parameter,
                                    syntax_.type(type), value.name));
      if (type.kind == Type::Kind::texture && !dialect.sampler.empty()) {
        declared.emplace_back(
            fill_in(dialect.declaration, dialect.sampler, scope_.fresh(value.name + "_sampler")));
      }
    }
    return declared;
  }

  [[nodiscard]] Phrase declaration(std::string_view pattern, Type type, const std::string& name,
                                   const Code& code) const {
    type.half = code.half;
    return code.phrase.between(fill_in(pattern, syntax_.type(type), name) + " = ", ";");
  }

  /// Fitted constants come first, and those numbered from 0, like c0, c1 and c2, as one array.
  void declare_constants(const std::vector<const Node*>& order) {
    std::vector<const Node*> named;
    std::ranges::copy_if(order, std::back_inserter(named), [](const Node* node) {
      return node->op == Op::constant && !node->name.empty();
    });
    // One number alone is easy to read where it is used.
    if (named.size() == 1 && values_[named[0]].uses == 1) {
      return;
    }
    using Family = std::map<std::pair<std::size_t, std::string>, std::vector<const Node*>>;
    std::map<std::tuple<int, std::string>, Family> families;
    for (const Node* node : named) {
      const std::string stem = node->name.substr(0, node->name.find_last_not_of("0123456789") + 1);
      const int source =
          static_cast<int>(std::ranges::find(named, node->index, &Node::index) - named.begin());
      families[{source, stem}][{node->name.size(), node->name}].push_back(node);
    }
    for (const auto& [key, family] : families) {
      declare_family(std::get<1>(key),
                     family | std::views::values | std::ranges::to<std::vector>());
    }
  }

  /// Each member of the family is the nodes of one constant.
  void declare_family(const std::string& stem,
                      const std::vector<std::vector<const Node*>>& family) {
    const bool half = function_.half;
    const bool is_array = family.size() >= kShortestArray &&
                          family.front()[0]->name == stem + "0" &&
                          family.back()[0]->name == stem + std::to_string(family.size() - 1);
    const std::string array = is_array ? scope_.fresh(stem) : "";
    std::vector<Phrase> items;
    for (const std::vector<const Node*>& nodes : family) {
      const Code number = speller_.number(nodes[0]->value, half);
      const std::string name =
          is_array ? std::format("{}[{}]", array, items.size()) : scope_.fresh(nodes[0]->name);
      items.push_back(number.phrase);
      if (!is_array) {
        statements_.push_back(declaration(syntax_.dialect.local_constant, {}, name, number));
      }
      for (const Node* node : nodes) {
        values_[node].code = {name, Binds::atom, half};
      }
    }
    if (is_array) {
      const Brackets& brackets = syntax_.dialect.local_array;
      statements_.push_back(
          Phrase::list(fill_in(brackets.open, syntax_.type({.half = half}), array, items.size()),
                       items, fill_in(brackets.close)));
    }
  }

  /// A let that would only give a second name to a value.
  static bool is_copy(const Node& let) {
    const Node& value = *let.operands[0];
    return value.op == Op::input || value.op == Op::let;
  }

  void print_let(const Node& node) {
    Value& value = values_[&node];
    Value& source = values_[node.operands[0].get()];
    value.code = code_of(*node.operands[0], std::nullopt);
    if (is_copy(node) || !source.name.empty()) {
      value.name = source.name;
      return;
    }
    const bool is_constant = node.operands[0]->op == Op::constant;
    const std::string_view local =
        is_constant ? syntax_.dialect.local_constant : syntax_.dialect.local;
    statements_.push_back(declaration(reassigned_.contains(&node) ? "{1}" : local, node.type,
                                      value.name, *value.code));
    value.code = {value.name, Binds::atom, value.code->half};
  }

  void print_operation(const Node& node) {
    Value& value = values_[&node];
    const bool is_vector = node.op == Op::construct && !node.type.record;
    const bool is_half = is_vector ? function_.half : node.type.half;
    const bool is_part = node.op == Op::member || value.idiom.kind == Idiom::Kind::swizzle;
    const bool needs_name = !syntax_.dialect.has_parts_of_expressions && value.has_part_taken;
    const bool is_bare_struct =
        node.op == Op::construct && node.type.record && syntax_.dialect.struct_value.open.empty();
    const Node* user = value.user;
    const bool is_whole_statement = user == nullptr || user->op == Op::let;
    const bool starts_chain =
        user != nullptr && user->operands[0].get() == &node && is_sum(node.op) && is_sum(user->op);

    const Code code = speller_.spell(node, value.idiom, is_half);
    const bool is_long = !is_whole_statement && code.phrase.nominal_width() >
                                                    (starts_chain ? kWidestChain : kWidestOperand);
    const bool is_shared =
        value.uses > 1 && !(node.op == Op::negate && is_named(*node.operands[0]));
    if (is_part || !(is_shared || is_long || is_bare_struct || needs_name)) {
      value.code = is_vector && !is_part ? std::nullopt : std::optional(code);
      return;
    }
    const bool has_let = user != nullptr && user->op == Op::let && !reassigned_.contains(user);
    value.name = has_let ? values_[user].name
                         : scope_.fresh(suggested_name(
                               node, user, std::bind_front(&FunctionPrinter::name_of, this)));
    if (is_bare_struct && !syntax_.dialect.has_struct_initialisers) {
      print_fields(node, value.name);
    } else {
      statements_.push_back(declaration(syntax_.dialect.local, node.type, value.name, code));
    }
    value.code = {value.name, Binds::atom, code.half};
  }

  void print_fields(const Node& node, const std::string& name) {
    statements_.emplace_back(fill_in(syntax_.dialect.local, syntax_.type(node.type), name) + ";");
    for (const auto& [field, part] : std::views::zip(node.type.record->fields, node.operands)) {
      const std::string start =
          std::format("{}.{} = ", name, unreserved(field.name, syntax_.dialect.keywords));
      statements_.push_back(code_of(*part, function_.half).phrase.between(start, ";"));
    }
  }

  bool is_named(const Node& node) { return !values_[&node].name.empty(); }

  std::string name_of(const Node& node) {
    if (node.op != Op::member) {
      return values_[&node].name;
    }
    const Node& whole = *node.operands[0];
    if (whole.type.record) {
      return whole.type.record->fields[node.index].name;
    }
    return is_named(whole) ? std::format("{}_{}", name_of(whole), "xyzw"[node.index]) : "";
  }

  Code literal(const Node& node, bool half) {
    const auto fraction = half || !node.name.empty() ? std::nullopt : as_fraction_of_pi(node.value);
    if (fraction && pi_.empty()) {
      pi_ = scope_.fresh("pi");
    }
    return fraction ? speller_.fraction(*fraction, pi_) : speller_.number(node.value, half);
  }

  Code code_of(const Node& node, std::optional<bool> half) {
    Value& value = values_[&node];
    if (!value.code) {
      return node.op == Op::constant
                 ? literal(node, half.value_or(function_.half))
                 : speller_.spell(node, value.idiom, half.value_or(function_.half));
    }
    const Code code = speller_.converted(*value.code, node.type, half.value_or(value.code->half));
    if (code.half == value.code->half || value.uses == 1 || value.name.empty()) {
      return code;
    }
    // A value that is used often is converted once.
    if (!value.conversion) {
      const std::string name = scope_.fresh(value.name + (code.half ? "_h" : "_f"));
      statements_.push_back(declaration(syntax_.dialect.local, node.type, name, code));
      value.conversion = {name, Binds::atom, code.half};
    }
    return *value.conversion;
  }

  const Function& function_;
  const Syntax& syntax_;
  Speller speller_;
  Scope scope_;
  std::unordered_map<const Node*, Value> values_;
  std::set<const Node*> reassigned_;
  /// Empty until a constant needs it.
  std::string pi_;
  std::vector<Phrase> statements_;
};

}  // namespace

std::string PrintedFunction::text() const {
  std::string lines = signature.laid_out(0);
  // A blank line keeps a broken list of parameters apart from the body.
  lines += std::ranges::count(lines, '\n') > 1 ? "\n" : "";
  for (const Phrase& statement : statements) {
    lines += statement.laid_out(4);
  }
  return lines + "}\n";
}

PrintedFunction print_function(const Function& function, const Syntax& syntax) {
  return FunctionPrinter(function, syntax).print();
}

std::string print_record(const Record& record, const Syntax& syntax) {
  std::string text = std::format("struct {} {{\n", syntax.global(record.name));
  for (const Field& field : record.fields) {
    text +=
        std::format("    {}\n", fill_in(syntax.dialect.field, syntax.type({.lanes = field.lanes}),
                                        unreserved(field.name, syntax.dialect.keywords)));
  }
  return std::format("{}{}\n", text, syntax.dialect.struct_end);
}

}  // namespace shadefit::expr
