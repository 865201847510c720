// A candidate formula, as plain data that is cheap to copy and to mutate.
#pragma once

#include <cstdint>

#include "shadefit/search/search.h"

namespace shadefit::search {

inline constexpr int kMaxInputs = 4;
inline constexpr int kMaxOutputs = 4;
/// A mutation may overshoot the budget before it is cut back.
inline constexpr int kMaxLines = kMaxOps + 4;
inline constexpr int kMaxValues = kMaxInputs + kMaxLines;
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
  Line lines[kMaxLines];

  [[nodiscard]] int price(int transcendental_price) const;
  /// Drops the lines that no output needs.
  void prune();
  /// Its constants in order, and the formula with `c` in their places.
  [[nodiscard]] Column constants() const;
  [[nodiscard]] Exprs trace(const Exprs& x, const Exprs& c) const;
  [[nodiscard]] expr::Tape tape() const;
  /// Whether each step that depends only on constants is finite with these. If not, tracing throws.
  [[nodiscard]] bool folds_finitely(const Column& values) const;
};

}  // namespace shadefit::search
