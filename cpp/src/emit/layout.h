// Lays code and comments out in lines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shadefit::expr {

/// Code that knows where it may be broken: before an operator, or between the items of a list.
class Phrase {
 public:
  Phrase(std::string word = {});

  /// A number counts as the same length whatever its digits, so that new constants leave the
  /// statements as they were.
  static Phrase number(std::string digits);
  static Phrase list(std::string open, std::vector<Phrase> items, std::string close);
  /// `symbol` is like "+". A chain on the left is continued if `continues` is set.
  static Phrase chain(Phrase left, std::string_view symbol, Phrase right, bool continues);

  [[nodiscard]] Phrase between(std::string_view before, std::string_view after) const;
  [[nodiscard]] bool is_negative() const;
  /// Without its leading minus sign.
  [[nodiscard]] Phrase unsigned_part() const;
  [[nodiscard]] std::size_t nominal_width() const;
  [[nodiscard]] std::string on_one_line() const;
  /// Whole lines, the first of them indented by `indent`.
  [[nodiscard]] std::string laid_out(std::size_t indent) const;

 private:
  void write(std::string& text, std::size_t indent, std::size_t room_after) const;

  std::string head_;
  std::vector<Phrase> parts_;
  std::string tail_;
  /// What joins it to the part before it in a chain.
  std::string symbol_;
  bool is_list_ = false;
  std::ptrdiff_t spare_digits_ = 0;
};

std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");

/// Wrapped `//` lines, in which no text can escape the comment.
std::string comment(std::string_view text);

}  // namespace shadefit::expr
