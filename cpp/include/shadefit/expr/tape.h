// A formula as a machine sees it: a straight line of scalar steps.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "shadefit/expr/expr.h"

namespace shadefit::expr {

struct Step {
  Op op = Op::constant;
  /// Earlier steps; -1 where unused. A sample's are its coordinates.
  std::array<int, 3> operands{-1, -1, -1};
  /// Of a constant.
  double value = 0.0;
  /// Of a sample: 4 * texture + channel.
  int source = 0;
  /// In a shader, it rounds its operands and its result to half precision. Array calls ignore that.
  bool half = false;
};

/// The first `inputs` steps are the inputs.
struct Tape {
  int inputs = 0;
  std::vector<Step> steps;
  std::vector<int> outputs;
  /// The steps that had a name in the source.
  std::map<int, std::string> names;

  /// Throws std::invalid_argument unless it is well formed and reads no texture; for loaded tapes.
  void validate() const;
  /// Which steps depend on one of the marked inputs.
  [[nodiscard]] std::vector<bool> dependents(const std::vector<bool>& marked) const;
  /// With some inputs folded in as constants, and each division by a constant, or every division,
  /// as a product with a reciprocal.
  [[nodiscard]] Tape specialised(const std::map<int, double>& known, bool all_reciprocals) const;
  /// With its last inputs folded in as constants. Empty if a step of constants alone is not finite.
  [[nodiscard]] std::optional<Tape> with_constants(std::span<const double> constants) const;
  /// With these steps as its outputs, and without the steps that they do not need.
  [[nodiscard]] Tape pruned(std::span<const int> wanted) const;
};

/// Builds a tape, folding constants and sharing equal steps.
class TapeBuilder {
 public:
  explicit TapeBuilder(int inputs);
  /// Continues a tape; its step numbers stay valid.
  explicit TapeBuilder(Tape tape);

  int constant(double value);
  int add(Op op, int a, int b = -1, int c = -1);
  int add(Step step);
  void name(int step, const std::string& name);
  [[nodiscard]] const Step& operator[](int step) const { return tape_.steps[step]; }

  [[nodiscard]] Tape finish(std::span<const int> outputs) const { return tape_.pruned(outputs); }

 private:
  [[nodiscard]] int simplified(const Step& step);

  Tape tape_;
  std::map<std::tuple<Op, std::array<int, 3>, double, int, bool>, int> known_;
};

/// Inlines calls and expands vectors and structs. Each lane of `inputs` becomes a tape input, in
/// order; textures are numbered apart.
Tape lower(std::span<const Expr> inputs, std::span<const Expr> outputs);
Tape lower(const Function& function);

/// Replays a tape as a graph, keeping its names.
Exprs replay(const Tape& tape, std::span<const Expr> inputs);

/// Each output followed by its derivatives by the inputs from `first_input` on.
Tape with_gradients(const Tape& tape, int first_input);

/// The value of every step at one point. `round(step, value)` models a number format.
template <class Round>
void evaluate_steps(const Tape& tape, std::span<const TextureView> textures,
                    std::span<double> values, Round round) {
  for (std::size_t i = 0; i < tape.steps.size(); ++i) {
    const Step& step = tape.steps[i];
    const auto operand = [&](int k) {
      return step.operands[k] < 0 ? 0.0 : values[step.operands[k]];
    };
    if (is_arithmetic(step.op)) {
      values[i] = apply(step.op, operand(0), operand(1), operand(2));
    } else if (step.op == Op::constant) {
      values[i] = step.value;
    } else if (step.op == Op::sample) {
      values[i] = sample_channel(textures[step.source / 4], operand(0), operand(1), operand(2),
                                 step.source % 4);
    }
    values[i] = round(step, values[i]);
  }
}

/// The outputs at one point, in double.
std::vector<double> evaluate(const Tape& tape, std::span<const double> inputs,
                             std::span<const TextureView> textures = {});

}  // namespace shadefit::expr
