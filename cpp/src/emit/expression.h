// One operation as text, given the text of its operands.
#pragma once

#include <functional>

#include "emit/dialect.h"
#include "emit/idioms.h"
#include "emit/layout.h"

namespace shadefit::expr {

enum class Binds { choice, comparison, sum, product, sign, atom };

struct Code {
  Phrase phrase;
  Binds binds = Binds::atom;
  /// Whether its type is half or a vector of halves.
  bool half = false;

  /// In parentheses, if it binds less tightly.
  [[nodiscard]] Phrase at_least(Binds level) const {
    return binds < level ? phrase.between("(", ")") : phrase;
  }
};

class Speller {
 public:
  /// An operand's code: as a half, as a float, or as it comes if that is left open.
  using CodeOf = std::function<Code(const Node& operand, std::optional<bool> half)>;

  Speller(const Syntax& syntax, CodeOf code_of) : syntax_(syntax), code_of_(std::move(code_of)) {}

  /// `half` is the precision to compute in. A struct comes as a bare initialiser in a language that
  /// has no struct expressions.
  [[nodiscard]] Code spell(const Node& node, const Idiom& idiom, bool half) const;
  [[nodiscard]] Code number(double value, bool half) const;
  /// `pi` is the name under which that constant is declared.
  [[nodiscard]] Code fraction(const FractionOfPi& fraction, const std::string& pi) const;
  [[nodiscard]] Code converted(const Code& code, const Type& type, bool half) const;

 private:
  [[nodiscard]] Code splat(int lanes, const Code& scalar) const;
  [[nodiscard]] Code widened(const Node& operand, int lanes, bool half) const;
  [[nodiscard]] Code infix(const Node& node, std::string_view symbol, Binds level, bool half) const;
  [[nodiscard]] Code choose(const Node& node, bool half) const;
  [[nodiscard]] Code construct(const Node& node, bool half) const;
  [[nodiscard]] Code call(const Node& node) const;
  [[nodiscard]] Code intrinsic(std::string_view name, const Node& node, const Idiom& idiom,
                               bool half) const;

  const Syntax& syntax_;
  CodeOf code_of_;
};

}  // namespace shadefit::expr
