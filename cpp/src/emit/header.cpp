#include "shadefit/emit/header.h"

#include <algorithm>
#include <format>
#include <iterator>
#include <map>
#include <sstream>
#include <stdexcept>

#include "emit/function_printer.h"
#include "shadefit/eval/precision.h"

namespace shadefit::expr {
namespace {

/// Ten units in the last place of a half near 1, and about one step of an 8-bit display.
constexpr double kSafeInHalf = 5e-3;

std::vector<std::string> describe(const About& about) {
  constexpr std::string_view kProvenances[] = {"Published", "Reconstructed", "Ours"};
  const std::string_view provenance = kProvenances[static_cast<int>(about.provenance)];
  std::vector<std::string> lines{about.summary};
  if (!about.source.empty()) {
    lines.push_back(std::format("{}: {}.", provenance, about.source));
  }
  if (!about.accuracy.empty()) {
    lines.push_back(std::format("Error: {}.", about.accuracy));
  }
  return lines;
}

/// Says a thing once of all the arguments that share it, as in "a, b in [0, 1]".
class Conditions {
 public:
  void add(const std::string& text, const std::string& name) {
    const auto group = std::find_if(groups_.begin(), groups_.end(),
                                    [&](const auto& known) { return known.first == text; });
    (group == groups_.end() ? groups_.emplace_back(text, 0) : *group).second.push_back(name);
  }

  [[nodiscard]] std::vector<std::string> phrases() const {
    std::vector<std::string> phrases;
    phrases.reserve(groups_.size());
    for (const auto& [text, names] : groups_) {
      phrases.push_back(std::format("{} {}", join(names), text));
    }
    return phrases;
  }

 private:
  std::vector<std::pair<std::string, std::vector<std::string>>> groups_;
};

std::string describe_domain(const Formula& formula) {
  Conditions conditions;
  for (const Argument& argument : formula.arguments()) {
    const Range& range = argument.domain.range;
    const bool any = std::isinf(range.low) && std::isinf(range.high);
    const std::string values = any ? "finite" : "in " + range.text();
    conditions.add(argument.domain.unit_length ? "of unit length" : values, argument.name);
  }
  for (const Argument& texture : formula.textures()) {
    conditions.add(
        texture.domain.wrap == Wrap::repeat ? "filtered linearly, repeating" : "filtered linearly",
        texture.name);
  }
  std::vector<std::string> parts = conditions.phrases();
  for (const Requirement& requirement : formula.function()->requirements) {
    parts.push_back(requirement.message);
  }
  return std::format("Domain: {}.", join(parts, "; "));
}

std::string describe_cost(const Cost& cost) {
  std::string text =
      std::format("Cost: about {} ops, {} transcendental", cost.ops, cost.transcendentals);
  if (cost.texture_reads > 0) {
    text += std::format(", and {} texture read{}", cost.texture_reads,
                        cost.texture_reads > 1 ? "s" : "");
  }
  return text + ".";
}

std::string describe_half(const Formula& formula) {
  const double error = rounding_error(formula, Precision::half);
  if (std::isinf(error)) {
    return "Half precision: not safe (overflow or NaN).";
  }
  if (error > kSafeInHalf) {
    return std::format("Half precision: not safe (off by up to {:.1g}).", error);
  }
  // Only typical values were tried: a time that grows without bound is not safe for long.
  Conditions tried;
  for (const Argument& argument : formula.arguments()) {
    const Domain& domain = argument.domain;
    if (!domain.unit_length &&
        (domain.typical.low > domain.range.low || domain.typical.high < domain.range.high)) {
      tried.add("in " + domain.typical.text(), argument.name);
    }
  }
  const std::string limits = join(tried.phrases(), "; ");
  return std::format("Half precision: safe (off by up to {:.1g}){}{}.", error,
                     limits.empty() ? "" : " for ", limits);
}

/// Collects a header's definitions, each after those that it uses.
class Definitions {
 public:
  Definitions(const Header& header, const Syntax& syntax) : syntax_(syntax) {
    for (const Formula& formula : header.formulas) {
      formulas_[formula.function()->name] = &formula;
    }
    for (const Constant& constant : header.constants) {
      add_constant(constant);
    }
    for (const Formula& formula : header.formulas) {
      add_function(*formula.function());
    }
  }

  [[nodiscard]] const std::string& text() const { return text_; }

  [[nodiscard]] std::string using_declarations() const {
    std::string lines;
    for (const auto& definition : defined_) {
      lines += std::format("using shadefit_shader::{};\n", syntax_.global(definition.first));
    }
    return lines;
  }

 private:
  /// False if this very code is there already.
  bool claim(const std::string& name, const std::string& code) {
    const std::string global = syntax_.global(name);
    if (!is_identifier(global) || is_reserved(global)) {
      throw std::invalid_argument(std::format(
          "'{}' cannot be a name in shader code: use ASCII letters, digits and single underscores, "
          "start with a letter, and avoid keywords",
          global));
    }
    const auto [entry, is_new] = defined_.try_emplace(name, code);
    if (entry->second != code) {
      throw std::invalid_argument(std::format("two different things are called '{}'", global));
    }
    return is_new;
  }

  void add_constant(const Constant& constant) {
    constexpr std::string_view kQualifiers[] = {"static const", "const", "const", "constant",
                                                "inline constexpr"};
    const std::string code = std::format(
        "{} {} = {};\n", kQualifiers[static_cast<int>(syntax_.language)],
        syntax_.declare({}, syntax_.global(constant.name)), syntax_.literal(constant.value));
    if (claim(constant.name, code)) {
      text_ += (constant.comment.empty() ? "" : "\n" + comment(constant.comment)) + code;
    }
  }

  void add_function(const Function& function) {
    if (std::find(visited_.begin(), visited_.end(), &function) != visited_.end()) {
      return;
    }
    visited_.push_back(&function);
    std::vector<NodePtr> roots = function.parameters;
    roots.push_back(function.result);
    for (const Node* node : evaluation_order(roots)) {
      if (const auto& record = node->type.record) {
        const std::string code = print_record(*record, syntax_);
        text_ += claim(record->name, code) ? "\n" + code : "";
      }
      if (node->callee) {
        add_function(*node->callee);
      }
    }
    const std::string code = print_function(function, syntax_);
    if (!claim(function.name, code)) {
      return;
    }
    const auto listed = formulas_.find(function.name);
    std::vector<std::string> lines = describe(function.about);
    if (listed == formulas_.end()) {
      lines.emplace_back("Called by the functions below, which state their precision.");
    } else {
      lines = expr::describe(*listed->second);
      lines.back() += " " + describe_half(*listed->second);
    }
    text_ += "\n";
    for (const std::string& line : lines) {
      text_ += comment(line);
    }
    text_ += code;
  }

  const Syntax& syntax_;
  std::map<std::string, const Formula*> formulas_;
  std::map<std::string, std::string> defined_;
  std::vector<const Function*> visited_;
  std::string text_;
};

}  // namespace

Language language_named(std::string_view name) {
  const std::vector<std::string> names{"hlsl", "glsl", "wgsl", "msl", "cpp"};
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) {
    throw std::invalid_argument(
        std::format("language is '{}', but must be one of {}", name, join(names)));
  }
  return static_cast<Language>(found - names.begin());
}

std::string emitted_name(std::string_view prefix, std::string_view header, std::string_view name) {
  return name == header ? std::format("{}{}", prefix, name)
                        : std::format("{}{}_{}", prefix, header, name);
}

std::vector<std::string> describe(const Formula& formula) {
  std::vector<std::string> lines = describe(formula.function()->about);
  lines.push_back(describe_domain(formula));
  lines.push_back(describe_cost(formula.cost()));
  return lines;
}

std::string statements_of(const Function& function) {
  const std::string code = print_function(function, {Language::hlsl, "", ""});
  std::istringstream words(code.substr(code.find('{') + 1, code.rfind('}') - code.find('{') - 1));
  return join({std::istream_iterator<std::string>(words), {}}, " ");
}

std::string emit(const Header& header, Language language, std::string_view prefix) {
  const Syntax syntax{language, std::string(prefix), header.name};
  const Definitions definitions(header, syntax);
  std::string text = header.summary.empty() ? "" : comment(header.summary);
  text += comment("Generated by shadefit. Costs are estimates, not GPU cycles.");
  if (language == Language::wgsl) {
    return text + definitions.text();
  }

  // The guard keeps the names' case: prefixes that differ only in case are different headers.
  const std::string guard = syntax.global("INCLUDED");
  text += std::format("#ifndef {0}\n#define {0}\n", guard);
  if (language == Language::msl) {
    text += "\n#include <metal_stdlib>\nusing namespace metal;\n";
  }
  if (language == Language::cpp) {
    text += std::format(
        "\n{}\nnamespace shadefit_shader {{\n{}\n}}  // namespace shadefit_shader\n\n{}",
        header.formulas.empty() ? "" : cpp_prelude(), definitions.text(),
        definitions.using_declarations());
  } else {
    text += definitions.text();
  }
  return text + std::format("\n#endif  // {}\n", guard);
}

}  // namespace shadefit::expr
