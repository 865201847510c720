#include "emit/function_printer.h"

#include <algorithm>
#include <format>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

namespace shadefit::expr {
namespace {

enum class Binds { choice, comparison, sum, product, sign, atom };

struct Code {
  std::string text;
  Binds binds = Binds::atom;
  int operations = 0;

  [[nodiscard]] std::string at_least(Binds level) const {
    return binds < level ? "(" + text + ")" : text;
  }
};

std::string field_name(const std::string& name) {
  return is_reserved(name) ? name + "_value" : name;
}

/// The vector whose lanes a construct only picks from, if there is one.
const Node* swizzled(const Node& node) {
  const auto source = [](const NodePtr& part) {
    return part->op == Op::member && !part->operands[0]->type.record ? part->operands[0].get()
                                                                     : nullptr;
  };
  const bool alike = std::all_of(node.operands.begin(), node.operands.end(), [&](const auto& part) {
    return source(part) == source(node.operands[0]);
  });
  return alike && !node.type.record ? source(node.operands[0]) : nullptr;
}

bool is_splat(const Node& node) {
  return node.op == Op::construct && !node.type.record &&
         std::equal(node.operands.begin() + 1, node.operands.end(), node.operands.begin());
}

class FunctionPrinter {
 public:
  FunctionPrinter(const Function& function, const Syntax& syntax)
      : function_(function), syntax_(syntax) {}

  std::string print() {
    const std::vector<const Node*> needed = evaluation_order(std::span(&function_.result, 1));
    for (const Node* node : needed) {
      count_uses(*node);
    }
    std::vector<std::string> parameters;
    for (const NodePtr& parameter : function_.parameters) {
      const std::string name = fresh_name(parameter->name);
      code_[parameter.get()] = {name};
      parameters.push_back(syntax_.declare(parameter->type, name));
    }

    const std::unordered_set<const Node*> live(needed.begin(), needed.end());
    std::vector<NodePtr> roots;
    std::copy_if(function_.statements.begin(), function_.statements.end(),
                 std::back_inserter(roots),
                 [&](const NodePtr& statement) { return live.contains(statement.get()); });
    roots.push_back(function_.result);
    for (const Node* node : evaluation_order(roots)) {
      if (node->op != Op::input) {
        code_[node] = hoist_if_needed(*node, spell(*node));
      }
    }
    add_line(std::format("return {};", code_[function_.result.get()].text));

    const std::string head =
        std::format("{}({})", syntax_.global(function_.name), join(parameters));
    const std::string result = syntax_.type(function_.result->type);
    const bool is_inline = syntax_.is(Language::cpp) || syntax_.is(Language::msl);
    return wrap_code(syntax_.is(Language::wgsl)
                         ? std::format("fn {} -> {} {{", head, result)
                         : std::format("{}{} {} {{", is_inline ? "inline " : "", result, head)) +
           body_ + "}\n";
  }

 private:
  /// A member is printed in place at each use, so each use counts for the whole value.
  void count_uses(const Node& node) {
    const auto use = [&](const Node* operand) {
      for (; operand->op == Op::member; operand = operand->operands[0].get()) {
      }
      ++uses_[operand];
    };
    if (const Node* source = node.op == Op::construct ? swizzled(node) : nullptr;
        source != nullptr && !syntax_.is(Language::cpp)) {
      use(source);
    } else if (is_splat(node)) {
      use(node.operands[0].get());
    } else if (node.op != Op::member) {
      for (const NodePtr& operand : node.operands) {
        use(operand.get());
      }
    }
    if (node.op == Op::let) {
      named_.insert(node.operands[0].get());
    }
  }

  std::string fresh_name(const std::string& wish) {
    std::string stem = is_identifier(wish) ? field_name(wish) : "value";
    stem.erase(stem.find_last_not_of('_') + 1);
    std::string name = field_name(stem);
    while (!taken_.insert(name).second) {
      name = std::format("{}_{}", stem, ++suffixes_[stem] + 1);
    }
    return name;
  }

  void add_line(const std::string& line) { body_ += wrap_code("    " + line); }

  Code assign(const Node& node, const std::string& wish, const Code& value) {
    const std::string name = fresh_name(wish);
    add_line(syntax_.is(Language::wgsl)
                 ? std::format("let {} = {};", name, value.text)
                 : std::format("{} = {};", syntax_.declare(node.type, name), value.text));
    return {name};
  }

  /// Shared values print once. So do very long ones, since compilers limit nesting. Length is
  /// in operations, so that new constants leave the statements as they were.
  Code hoist_if_needed(const Node& node, Code value) {
    constexpr int kLongest = 20;
    if (node.op == Op::let) {
      return assign(node, node.name, value);
    }
    const bool trivial =
        node.op == Op::constant || node.op == Op::member || is_identifier(value.text);
    value.operations = trivial ? 0 : 1;
    for (const NodePtr& part : node.operands) {
      value.operations += code_[part.get()].operations;
    }
    const bool too_long =
        value.operations > kLongest && !named_.contains(&node) && &node != function_.result.get();
    if (trivial || (uses_[&node] <= 1 && !too_long)) {
      return value;
    }
    return assign(node, node.op == Op::sample ? "texel" : std::format("tmp{}", temporaries_++),
                  value);
  }

  const Code& operand(const Node& node, std::size_t k) { return code_[node.operands[k].get()]; }

  /// Intrinsics take operands of one width.
  std::string widened(const Node& node, std::size_t k) {
    const std::string& text = operand(node, k).text;
    const Type& type = node.operands[k]->type;
    return type.kind == Type::Kind::number && type.lanes == 1 && node.type.lanes > 1
               ? syntax_.splat(node.type.lanes, text)
               : text;
  }

  Code infix(const Node& node, std::string symbol, Binds level) {
    std::string right = operand(node, 1).at_least(static_cast<Binds>(static_cast<int>(level) + 1));
    // a + -2.0 * b reads better as a - 2.0 * b, and is the same number.
    if (level == Binds::sum && right[0] == '-') {
      right.erase(0, 1);
      symbol = symbol == "+" ? "-" : "+";
    }
    return {std::format("{} {} {}", operand(node, 0).at_least(level), symbol, right), level};
  }

  Code choose(const Node& node) {
    if (syntax_.is(Language::wgsl)) {
      return {std::format("select({}, {}, {})", widened(node, 2), widened(node, 1),
                          operand(node, 0).text)};
    }
    const auto arm = [&](std::size_t k) {
      return Code{widened(node, k), operand(node, k).binds}.at_least(Binds::comparison);
    };
    return {std::format("{} ? {} : {}", operand(node, 0).text, arm(1), arm(2)), Binds::choice};
  }

  Code construct(const Node& node) {
    if (const Node* source = swizzled(node); source != nullptr && !syntax_.is(Language::cpp)) {
      std::string text = code_[source].at_least(Binds::atom) + ".";
      for (const NodePtr& part : node.operands) {
        text += "xyzw"[part->index];
      }
      return {text};
    }
    if (is_splat(node)) {
      return {syntax_.splat(node.type.lanes, operand(node, 0).text), Binds::sign};
    }
    const std::string parts = join(operand_texts(node));
    const std::string type = syntax_.type(node.type);
    if (!node.type.record || syntax_.is(Language::glsl) || syntax_.is(Language::wgsl)) {
      return {std::format("{}({})", type, parts)};
    }
    // HLSL has no struct expressions.
    return syntax_.is(Language::hlsl) ? assign(node, "result", {std::format("{{{}}}", parts)})
                                      : Code{std::format("{}{{{}}}", type, parts)};
  }

  std::vector<std::string> operand_texts(const Node& node) {
    std::vector<std::string> texts;
    for (const NodePtr& part : node.operands) {
      texts.push_back(code_[part.get()].text);
      if (node.op == Op::call && part->type.kind == Type::Kind::texture && syntax_.has_samplers()) {
        texts.push_back(texts.back() + "_sampler");
      }
    }
    return texts;
  }

  Code spell(const Node& node) {
    switch (node.op) {
      case Op::constant:
        return {syntax_.literal(node.value), node.value < 0.0 ? Binds::sign : Binds::atom};
      case Op::let:
        return operand(node, 0);
      case Op::negate:
        return {"-" + operand(node, 0).at_least(Binds::atom), Binds::sign};
      case Op::add:
        return infix(node, "+", Binds::sum);
      case Op::subtract:
        return infix(node, "-", Binds::sum);
      case Op::multiply:
        return infix(node, "*", Binds::product);
      case Op::divide:
        return infix(node, "/", Binds::product);
      // Only `<` and `<=` are printed, so WGSL never sees a template list in `a < b, c > d`.
      case Op::less:
        return infix(node, "<", Binds::comparison);
      case Op::less_equal:
        return infix(node, "<=", Binds::comparison);
      case Op::select:
        return choose(node);
      case Op::construct:
        return construct(node);
      case Op::member: {
        const auto& record = node.operands[0]->type.record;
        return {operand(node, 0).at_least(Binds::atom) + "." +
                (record ? field_name(record->fields[node.index].name)
                        : std::string(1, "xyzw"[node.index]))};
      }
      case Op::call:
        return {
            std::format("{}({})", syntax_.global(node.callee->name), join(operand_texts(node)))};
      default: {
        std::vector<std::string> arguments;
        for (std::size_t k = 0; k < node.operands.size(); ++k) {
          arguments.push_back(widened(node, k));
        }
        return {syntax_.intrinsic(node.op, arguments)};
      }
    }
  }

  const Function& function_;
  const Syntax& syntax_;
  std::unordered_map<const Node*, Code> code_;
  std::unordered_map<const Node*, int> uses_;
  std::unordered_set<const Node*> named_;
  std::set<std::string> taken_;
  std::map<std::string, int> suffixes_;
  int temporaries_ = 0;
  std::string body_;
};

}  // namespace

std::string print_function(const Function& function, const Syntax& syntax) {
  return FunctionPrinter(function, syntax).print();
}

std::string print_record(const Record& record, const Syntax& syntax) {
  const bool is_wgsl = syntax.is(Language::wgsl);
  std::string text = std::format("struct {} {{\n", syntax.global(record.name));
  for (const Field& field : record.fields) {
    text += std::format("    {}{}\n",
                        syntax.declare({Type::Kind::number, field.lanes}, field_name(field.name)),
                        is_wgsl ? ',' : ';');
  }
  return text + (is_wgsl ? "}\n" : "};\n");
}

}  // namespace shadefit::expr
