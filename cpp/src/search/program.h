// A candidate formula, as plain data that is cheap to copy and to mutate.
#pragma once

#include <bitset>
#include <cstdint>

#include "shadefit/search/search.h"

namespace shadefit::search {

inline constexpr int kMaxInputs = 4;
inline constexpr int kMaxOutputs = 4;
/// A start may be far over the budget, and is then cut back.
inline constexpr int kMaxLines = 256;
/// Lines that are tried as further terms, and are not part of the program yet.
inline constexpr int kMaxExtras = 24;
inline constexpr int kMaxValues = kMaxInputs + kMaxLines + kMaxExtras;
inline constexpr int kMaxConstants = 2 * kMaxLines;

/// A fused multiply-add costs as much as a sum or a product, so it stands for both.
enum class Kind : std::uint8_t {
  fma,
  min,
  max,
  reciprocal,
  sqrt,
  inverse_sqrt,
  exp2,
  log2,
  sin,
  cos
};

/// The operation of each kind from sqrt on.
inline constexpr expr::Op kFunctionOps[] = {expr::Op::sqrt, expr::Op::inverse_sqrt, expr::Op::exp2,
                                            expr::Op::log2, expr::Op::sin,          expr::Op::cos};

constexpr bool is_transcendental(Kind kind) { return kind >= Kind::reciprocal; }
constexpr int operand_count(Kind kind) {
  return kind == Kind::fma ? 3 : 2 - static_cast<int>(is_transcendental(kind));
}

/// An earlier value with a GPU's free modifiers, or a constant.
struct Source {
  /// The inputs come first, then the lines. Negative for a constant.
  int value = -1;
  bool negate = false;
  bool absolute = false;
  double constant = 0.0;

  [[nodiscard]] bool is_constant() const { return value < 0; }
};

constexpr Source number(double value) { return {-1, false, false, value}; }
constexpr Source value_of(int index) { return {index}; }

struct Line {
  Kind kind = Kind::fma;
  bool saturate = false;
  Source operands[3];
};

struct Program {
  int inputs = 0;
  int outputs = 0;
  int size = 0;
  /// The value that each output is.
  int results[kMaxOutputs] = {};
  /// Only the first `size` are initialised and copied, since most programs are short.
  union {
    Line lines[kMaxLines];
  };

  explicit Program(int input_count = 0, int output_count = 0)
      : inputs(input_count), outputs(output_count) {}
  Program(const Program& other) { *this = other; }
  Program& operator=(const Program& other);
  ~Program() = default;

  /// Adds a line at the end, and returns its value.
  Source append(const Line& line);
  [[nodiscard]] int price(int transcendental_price) const;
  /// Drops the lines that no output needs.
  void prune();
  /// The same for a program whose lines may come after their users, which it puts in order.
  void reorder();
  /// Whether a value is, or depends on, another.
  [[nodiscard]] std::bitset<kMaxValues> dependents_of(int value) const;
  /// Its constants in order, and the formula with `c` in their places.
  [[nodiscard]] Column constants() const;
  [[nodiscard]] Exprs trace(const Exprs& x, const Exprs& c) const;
  /// Empty if a step that depends only on constants is not finite.
  [[nodiscard]] std::optional<expr::Tape> tape() const;
};

/// Takes the absolute value of each root's operand, which rounding may have put just below 0.
void guard_roots(Program& program);

/// A program that computes the tape, or something near it: a choice takes the arm that most of the
/// points take, and a floor is smoothed. Empty if it would be too long.
std::optional<Program> program_from(const expr::Tape& tape, const Columns& points);

}  // namespace shadefit::search
