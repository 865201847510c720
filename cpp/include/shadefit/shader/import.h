// Turns a function of a compiled shader into a Formula.
//
// The SPIR-V is run on symbols in place of numbers. Calls are inlined, loops are unrolled, and both
// sides of a branch are computed and then chosen between.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "shadefit/eval/formula.h"

namespace shadefit::shader {

/// SPIR-V does not record this, so the compiler has to tell.
enum class Direction { in, out, inout };

struct Request {
  /// The function's name in the module's debug information.
  std::string symbol;
  /// Of the formula.
  std::string name;
  expr::About about = {};
  /// Of each parameter. If it is empty, all are `in`.
  std::vector<Direction> directions = {};
  /// An argument without an entry takes any finite value.
  expr::Domains domains = {};
  /// Parameters and uniforms with fixed values, which then are not arguments.
  std::map<std::string, Column> constants = {};
};

/// The arguments are the function's parameters, and then the uniforms that it uses. A struct, array
/// or matrix gives one argument for each scalar or vector in it. Several results make a struct.
///
/// The module must be a compiler's valid output, with debug names and lines. Throws
/// std::invalid_argument, naming the file and line, for code that has no form as a formula.
expr::Formula import_function(std::span<const std::uint32_t> words, const Request& request);

}  // namespace shadefit::shader
