// How each language spells types, literals, intrinsics and comments.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shadefit/emit/header.h"

namespace shadefit::expr {

std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");

/// ASCII letters, digits and single underscores, starting with a letter.
bool is_identifier(std::string_view name);

/// A keyword, type or intrinsic in any of the languages.
bool is_reserved(std::string_view name);

/// Wrapped `//` lines, in which no text can escape the comment.
std::string comment(std::string_view text);

/// Breaks a long line of code at spaces.
std::string wrap_code(std::string_view line);

/// The vector types and intrinsics that emitted C++ needs.
std::string_view cpp_prelude();

struct Syntax {
  Language language;
  std::string prefix;
  std::string header;

  [[nodiscard]] bool is(Language other) const { return language == other; }
  [[nodiscard]] std::string global(std::string_view name) const;
  [[nodiscard]] std::string type(const Type& type) const;
  /// The shortest text that gives the nearest float32, in any locale.
  [[nodiscard]] std::string literal(double value) const;
  /// `float x`, or `x: f32`. A texture brings its sampler where the language needs one.
  [[nodiscard]] std::string declare(const Type& of, const std::string& name) const;
  [[nodiscard]] bool has_samplers() const { return !is(Language::glsl) && !is(Language::cpp); }
  [[nodiscard]] std::string splat(int lanes, const std::string& scalar) const;
  [[nodiscard]] std::string intrinsic(Op op, const std::vector<std::string>& arguments) const;
};

}  // namespace shadefit::expr
