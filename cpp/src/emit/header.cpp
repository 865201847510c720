#include "shadefit/emit/header.h"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>
#include <stdexcept>

#include "emit/describe.h"
#include "emit/function_printer.h"
#include "emit/names.h"
#include "emit/texels.h"

namespace shadefit::expr {
namespace {

/// Collects a header's definitions, each after those that it uses.
class Definitions {
 public:
  Definitions(const Header& header, std::span<const EmbeddedTable> tables, const Syntax& syntax)
      : header_(header), syntax_(syntax) {
    for (const Formula& formula : header.formulas) {
      formulas_[formula.function()->name] = &formula;
    }
    for (const Constant& constant : header.constants) {
      add_constant(constant);
    }
    for (const bool is_specialised : {false, true}) {
      if (is_specialised && !header.specialised.empty()) {
        text_ += "\n" + comment("Few shaders need the functions below. Each says when to use it.");
      }
      for (const Formula& formula : header.formulas) {
        if (header.specialised.contains(formula.function()->name) == is_specialised) {
          add_function(*formula.function());
        }
      }
    }
    for (const EmbeddedTable& table : tables) {
      add_table(table);
    }
  }

  [[nodiscard]] const std::string& text() const { return text_; }

  [[nodiscard]] std::string exports() const {
    std::string lines;
    for (const auto& definition : defined_) {
      lines += fill_in(syntax_.dialect.exported, syntax_.global(definition.first));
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
    const std::string code =
        fill_in(syntax_.dialect.global_constant, syntax_.type({}), syntax_.global(constant.name),
                syntax_.literal(constant.value)) +
        "\n";
    if (claim(constant.name, code)) {
      text_ += (constant.comment.empty() ? "" : "\n" + comment(constant.comment)) + code;
    }
  }

  void add_table(const EmbeddedTable& table) {
    const std::string texels = print_texels(table, syntax_);
    const std::string lookup = print_function(*table.lookup, syntax_).text();
    claim(table.fetch->name, texels);
    claim(table.lookup->name, lookup);
    text_ += "\n" + texels + "\n";
    for (const std::string& line : describe(table.lookup->about)) {
      text_ += comment(line);
    }
    text_ += lookup;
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
    const std::string code = print_function(function, syntax_).text();
    if (!claim(function.name, code)) {
      return;
    }
    const auto listed = formulas_.find(function.name);
    std::vector<std::string> lines = describe(function.about);
    if (listed == formulas_.end()) {
      lines.emplace_back("Called by the functions below, which state their precision.");
    } else {
      lines = expr::describe(*listed->second);
      if (std::string half = describe_half(*listed->second); !half.empty()) {
        lines.push_back(std::move(half));
      }
    }
    if (const auto use = header_.specialised.find(function.name);
        use != header_.specialised.end()) {
      lines.insert(lines.begin() + 1, use->second);
    }
    text_ += "\n";
    for (const std::string& line : lines) {
      text_ += comment(line);
    }
    text_ += code;
  }

  const Header& header_;
  const Syntax& syntax_;
  std::map<std::string, const Formula*> formulas_;
  std::map<std::string, std::string> defined_;
  std::vector<const Function*> visited_;
  std::string text_;
};

std::string opening_comment(const Header& header, const Syntax& syntax) {
  std::string text = header.summary.empty() ? "" : comment(header.summary);
  text += header.start_with.empty() ? "" : "//\n// Most shaders call only these:\n";
  for (const std::string& name : header.start_with) {
    const auto formula = std::ranges::find(
        header.formulas, name, [](const Formula& listed) { return listed.function()->name; });
    if (formula == header.formulas.end()) {
      throw std::invalid_argument(std::format("the header {} has no {}", header.name, name));
    }
    const std::string& summary = formula->function()->about.summary;
    const std::size_t full_stop = summary.find(". ");
    text += comment(std::format("- {}: {}", syntax.global(name),
                                summary.substr(0, full_stop + (full_stop < summary.size()))));
  }
  return text + (header.start_with.empty() ? "" : "//\n") +
         comment("Generated by shadefit. Costs are estimates, not GPU cycles.");
}

}  // namespace

std::string emitted_name(std::string_view prefix, std::string_view header, std::string_view name) {
  return name == header ? std::format("{}{}", prefix, name)
                        : std::format("{}{}_{}", prefix, header, name);
}

std::string statements_of(const Function& function) {
  const PrintedFunction printed = print_function(function, {dialect_of(Language::hlsl), "", ""});
  return join(printed.statements | std::views::transform(&Phrase::on_one_line) |
                  std::ranges::to<std::vector>(),
              " ");
}

std::string emit(const Header& header, Language language, std::string_view prefix) {
  return emit(header, {}, language, prefix);
}

std::string emit(const Header& header, std::span<const EmbeddedTable> tables, Language language,
                 std::string_view prefix) {
  const Dialect& dialect = dialect_of(language);
  const Syntax syntax{dialect, std::string(prefix), header.name};
  const Definitions definitions(header, tables, syntax);
  const std::string body =
      std::string(std::ranges::any_of(header.formulas, uses_halves) ? dialect.enable_halves : "") +
      fill_in(dialect.body.open, header.formulas.empty() && tables.empty() ? "" : dialect.prelude) +
      definitions.text() + fill_in(dialect.body.close) + definitions.exports();
  // The guard keeps the names' case: prefixes that differ only in case are different headers.
  return opening_comment(header, syntax) +
         (dialect.has_include_guard ? std::format("#ifndef {0}\n#define {0}\n{1}\n#endif  // {0}\n",
                                                  syntax.global("INCLUDED"), body)
                                    : body);
}

}  // namespace shadefit::expr
