// How each language spells things. A new language is one row of the table in dialect.cpp.
#pragma once

#include <format>
#include <string>
#include <string_view>

#include "shadefit/emit/header.h"

namespace shadefit::expr {

/// The text before and after a list.
struct Brackets {
  std::string_view open;
  std::string_view close;
};

/// Each text is a format string. Unless its comment says otherwise, {0} is a type and {1} a name.
struct Dialect {
  struct Numbers {
    std::string_view scalar;
    /// {} is the number of lanes.
    std::string_view vector;
    std::string_view literal_suffix = "";
    /// The vector of three, if it has a name of its own.
    std::string_view triple = "";
  };

  std::string_view name;
  std::string_view file_suffix;
  Numbers floats;
  Numbers halves;
  /// What a file that uses halves must start with.
  std::string_view enable_halves = "";

  /// {} is the number of dimensions.
  std::string_view texture;
  /// Empty where a texture has its sampler built in.
  std::string_view sampler = "";
  /// {0} is the texture, and the coordinates go between the brackets.
  Brackets read;

  std::string_view condition = "bool";

  std::string_view declaration = "{0} {1}";
  std::string_view unused_parameter = "{0} {1}";
  std::string_view local = "{0} {1}";
  std::string_view local_constant = "const {0} {1}";
  /// {2} is the length.
  Brackets local_array = {"const {0} {1}[{2}] = {{", "}};"};
  /// {2} is the value.
  std::string_view global_constant;
  /// Empty where an array can lie only inside a function, and can hold only scalars.
  Brackets global_array;
  /// {} is a float that holds a whole number.
  std::string_view to_index = "int({})";
  Brackets function = {"{0} {1}(", ") {{"};
  std::string_view field = "{0} {1};";
  std::string_view struct_end = "};";
  /// Empty where a struct can be made only by a declaration.
  Brackets struct_value = {};
  /// {1} is the number of lanes.
  Brackets splat = {"{0}(", ")"};

  /// Pairs of an operation's own name and the language's, where they differ.
  std::string_view renames;
  /// Names that only this language forbids. The others keep them, as their users expect.
  std::string_view keywords = "";
  bool has_saturate = true;
  bool has_ternary = true;
  bool has_swizzles = true;
  /// Whether .x may follow an expression, and not only a variable.
  bool has_parts_of_expressions = true;
  /// OSL 1.14 leaves a field unset if a struct's initialiser copies it from another struct.
  bool has_struct_initialisers = true;
  bool has_integer_sign = false;
  bool assigns_parameters = true;
  bool has_include_guard = true;

  /// Definitions that every function needs, which a file of constants leaves out.
  std::string_view prelude = "";
  /// Around the definitions.
  Brackets body = {};
  /// Follows the body once for each definition, whose name is {}.
  std::string_view exported = "";
};

const Dialect& dialect_of(Language language);

/// The vector types and intrinsics that emitted C++ needs.
extern const std::string_view kCppPrelude;
/// The vectors of two and of four that OSL lacks.
extern const std::string_view kOslPrelude;

template <class... Values>
std::string fill_in(std::string_view pattern, const Values&... values) {
  return std::vformat(pattern, std::make_format_args(values...));
}

/// A dialect, with the prefix and the name of the header that is being written.
struct Syntax {
  const Dialect& dialect;
  std::string prefix;
  std::string header;

  [[nodiscard]] std::string global(std::string_view name) const;
  [[nodiscard]] std::string type(const Type& of) const;
  /// The shortest text that gives the nearest float32, in any locale.
  [[nodiscard]] std::string literal(double value, bool half = false) const;
  [[nodiscard]] std::string intrinsic(std::string_view name) const;
};

}  // namespace shadefit::expr
