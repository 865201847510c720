#include "eval/native.h"

#include <gtest/gtest.h>

#include <numeric>

#include "shadefit/math/random.h"
#include "shadefit/simd/isa.h"

namespace shadefit::expr {
namespace {

/// Ten lanes, as rows of one, two, three and four.
const Layout::Rows kRows[] = {{0, 1}, {1, 2}, {3, 3}, {6, 4}};
constexpr int kLanes = 10;

/// Operands come from anywhere before, so that long tapes run out of registers.
Tape random_tape(int steps, Random& random) {
  TapeBuilder builder(kLanes);
  std::vector<int> values(kLanes);
  std::iota(values.begin(), values.end(), 0);
  const auto any = [&] {
    return random.below(8) == 0 ? builder.constant(random.uniform(-2, 2))
                                : values[random.below(values.size())];
  };
  const bool with_sweeps = random.below(2) == 0;
  while (std::ssize(values) < kLanes + steps) {
    const auto op = static_cast<Op>(random.below(static_cast<std::size_t>(Op::constant)));
    if (is_library_call(op) && !with_sweeps) {
      continue;
    }
    Step step{op};
    std::generate_n(step.operands.begin(), info(op).operands, any);
    if (op == Op::select || is_comparison(op)) {
      const int lane = static_cast<int>(random.below(kLanes));
      const Op comparison = random.below(2) == 0 ? Op::less : Op::less_equal;
      step.operands[0] = op == Op::select ? builder.add(comparison, step.operands[0], lane) : lane;
    }
    // Inside (0, 1), every op is finite. Which NaN or zero comes out is the processor's choice.
    if (is_library_call(op) || op == Op::divide || op == Op::sqrt || op == Op::inverse_sqrt) {
      for (int& operand : std::span(step.operands).first(info(op).operands)) {
        const int below =
            builder.add(Op::min, builder.add(Op::abs, operand), builder.constant(0.9));
        operand = builder.add(Op::max, below, builder.constant(0.1));
      }
    }
    values.push_back(builder.add(step));
  }
  std::vector<int> outputs(kLanes);
  std::generate(outputs.begin(), outputs.end(), any);
  for (std::size_t i = kLanes; i < values.size(); ++i) {
    int& output = outputs[random.below(kLanes - 2)];
    const int factor = builder.constant(0.75);
    output = builder.add(Op::subtract, values[i], builder.add(Op::multiply, output, factor));
  }
  return builder.finish(outputs);
}

template <class Real>
class Native : public testing::Test {
 protected:
  static constexpr std::size_t kBlock = Machine<Real>::kBlock;

  void SetUp() override {
    if (simd::active_isa() == simd::Isa::baseline) {
      GTEST_SKIP() << "there is no native code for this instruction set";
    }
    for (const Layout::Rows& rows : kRows) {
      streams_.push_back(&inputs_[rows.first * kBlock]);
    }
    for (const Layout::Rows& rows : kRows) {
      streams_.push_back(&outputs_[rows.first * kBlock]);
    }
    std::generate(inputs_.begin(), inputs_.end(), [&] { return random_.uniform(-1, 1); });
  }

  static std::size_t position(int lane, std::size_t point) {
    const auto& rows = *std::find_if(std::begin(kRows), std::end(kRows),
                                     [&](const auto& r) { return lane < r.first + r.lanes; });
    return rows.first * kBlock + point * rows.lanes + lane - rows.first;
  }

  bool run(const Tape& tape) {
    const std::vector rows(std::begin(kRows), std::end(kRows));
    const auto code = compile(tape, {sizeof(Real), rows, rows, {kLanes, Limits{-1, 1}}, {}});
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): a throw fails the test.
    return NativeMachine<Real>(code.value(), {}).run(streams_);
  }

  Random random_{7};
  std::vector<Real> inputs_ = std::vector<Real>(kLanes * kBlock);
  std::vector<Real> outputs_ = std::vector<Real>(kLanes * kBlock);
  std::vector<const void*> streams_;
};

using Precisions = testing::Types<float, double>;
TYPED_TEST_SUITE(Native, Precisions, );

}  // namespace

TYPED_TEST(Native, GivesExactlyWhatTheInterpreterGives) {
  for (int steps = 0; steps < 300; steps += 2) {
    const Tape tape = random_tape(steps, this->random_);
    ASSERT_TRUE(this->run(tape));
    const Schedule schedule(tape, {}, Arithmetic::fast);
    Machine<TypeParam> machine(schedule);
    machine.set_uniforms(Column(kLanes));
    for (std::size_t i = 0; i < kLanes * this->kBlock; ++i) {
      machine.input(i % kLanes)[i / kLanes] = this->inputs_[this->position(i % kLanes, i / kLanes)];
    }
    machine.run(this->kBlock);
    for (std::size_t i = 0; i < kLanes * this->kBlock; ++i) {
      ASSERT_EQ(this->outputs_[this->position(i % kLanes, i / kLanes)],
                machine.output(i % kLanes)[i / kLanes])
          << steps << " steps";
    }
  }
}

TYPED_TEST(Native, NoticesOneBadValueAnywhere) {
  using Extremes = std::numeric_limits<TypeParam>;
  const Tape tape = random_tape(3, this->random_);
  for (const TypeParam bad :
       {Extremes::quiet_NaN(), Extremes::infinity(), -1 - Extremes::epsilon()}) {
    for (std::size_t i = 0; i < this->inputs_.size(); i += 37) {
      this->inputs_[i] = bad;
      EXPECT_FALSE(this->run(tape)) << i;
      this->inputs_[i] = 1;
    }
  }
  EXPECT_TRUE(this->run(tape));
}

}  // namespace shadefit::expr
