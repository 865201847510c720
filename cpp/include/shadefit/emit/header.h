// Formulas as source code.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "shadefit/eval/formula.h"

namespace shadefit::expr {

/// The GLSL is valid as desktop 3.30 and as ES 3.00.
enum class Language { hlsl, glsl, wgsl, msl, cpp };

/// Throws std::invalid_argument for an unknown name.
Language language_named(std::string_view name);
/// In the order of Language.
std::vector<std::string> language_names();
/// Without the dot.
std::string_view file_suffix(Language language);

struct Constant {
  std::string name;
  double value = 0.0;
  /// Starts a group of constants, if not empty.
  std::string comment = {};
};

/// A file that compiles alone, and beside any other: every name in it starts with the prefix and
/// the header's name, and it has its own copy of each function that it calls.
struct Header {
  std::string name;
  std::string summary;
  std::vector<Formula> formulas;
  std::vector<Constant> constants = {};
  /// The few formulas that most users call, by name. The file's opening comment lists them.
  std::vector<std::string> start_with = {};
  /// Formulas that few should use, by name, each with a sentence on when to. They come last.
  std::map<std::string, std::string> specialised = {};
};

/// What a function or struct is called in the emitted header.
std::string emitted_name(std::string_view prefix, std::string_view header, std::string_view name);

/// Throws std::invalid_argument if a name cannot be an identifier, or two functions share one.
std::string emit(const Header& header, Language language, std::string_view prefix = "sf_");

/// A function's statements as one line of HLSL, for comments and reports.
std::string statements_of(const Function& function);

/// The value to this many digits, rounded up, so that the text of an error is never below it.
std::string at_most(double value, int digits = 2);

/// The lines that document a formula: summary, source, domain, error and cost.
std::vector<std::string> describe(const Formula& formula);

}  // namespace shadefit::expr
