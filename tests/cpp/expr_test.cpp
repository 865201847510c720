#include <gtest/gtest.h>

#include <algorithm>
#include <stdexcept>

#include "shadefit/emit/header.h"
#include "shadefit/expr/interval.h"
#include "shadefit/fuzz/layer.h"
#include "shadefit/fuzz/shaders.h"

namespace shadefit::expr {
namespace {

Tape tape_of(const std::function<Expr(const Expr&, const Expr&)>& function) {
  const Exprs in{input("x"), input("y")};
  return lower(in, Exprs{function(in[0], in[1])});
}

/// Uses every scalar op, smoothly near (0.3, 0.7).
template <class T>
T every_op(const T& x, const T& y) {
  return -abs(x - y) + saturate(x * y) * floor(y * 2.0) + sqrt(x) * inverse_sqrt(y) +
         exp2(x) / log2(y) + exp(y) * log(x) + sin(x) * cos(y) + acos(x) * atan2(x, y) + pow(x, y) +
         min(x, y) * max(x, y) + select(x < y, x * x, y) + select(y <= x, x, y * y) +
         fract(3.0 * y);
}

}  // namespace

TEST(Tape, EveryOpAgreesInDoubleOnTapesAndInSimd) {
  const Tape tape = tape_of(every_op<Expr>);
  const Columns points = tensor_grid({linspace(0.05, 0.95, 37), linspace(0.06, 0.94, 23)});
  const Column reproducible = evaluate_columns(tape, points)[0];
  const Formula formula(define("f", {}, "x, y", every_op<Expr>),
                        {{"x", closed(0, 1)}, {"y", closed(0, 1)}});
  const Column fast = formula(points)[0];
  for (std::size_t i = 0; i < fast.size(); ++i) {
    const double direct = every_op(points[0][i], points[1][i]);
    EXPECT_EQ(reproducible[i], direct);
    // A few units in the last place of terms up to 25.
    EXPECT_NEAR(fast[i], direct, 1e-13);
  }
}

TEST(Tape, GradientsMatchFiniteDifferences) {
  const Column got = evaluate(with_gradients(tape_of(every_op<Expr>), 0), Column{0.3, 0.7});
  constexpr double kStep = 1e-6;
  // Central differences are good to step^2 plus rounding / step.
  EXPECT_NEAR(got[1], (every_op(0.3 + kStep, 0.7) - every_op(0.3 - kStep, 0.7)) / (2 * kStep),
              1e-8);
  EXPECT_NEAR(got[2], (every_op(0.3, 0.7 + kStep) - every_op(0.3, 0.7 - kStep)) / (2 * kStep),
              1e-8);
}

TEST(Tape, SafeFunctionsHaveFiniteSlopesAtTheirEdges) {
  const Tape tape = tape_of([](const Expr& x, const Expr& y) {
    return safe_sqrt(x) + safe_pow(x, y) + safe_acos(x + 1.0);
  });
  for (const double x : {-0.5, 0.0}) {
    for (const double value : evaluate(with_gradients(tape, 0), Column{x, 0.5})) {
      EXPECT_TRUE(std::isfinite(value));
    }
  }
}

TEST(Cost, FollowsTheDefinitionOfAnOp) {
  const auto rational = [](const Expr& x, const Expr&) {
    return (1.0 + 2.0 * x) / (1.0 + x * (3.0 + 4.0 * x));
  };
  EXPECT_EQ(cost_of(tape_of(rational)).ops, 5);
  EXPECT_EQ(cost_of(tape_of(rational)).transcendentals, 1);
  EXPECT_EQ(
      cost_of(tape_of([](const Expr& x, const Expr& y) { return saturate(-abs(x * y - x)); })).ops,
      1);
  EXPECT_EQ(cost_of(tape_of([](const Expr& x, const Expr& y) { return x * x + y * y; })).ops, 2);
  EXPECT_EQ(cost_of(tape_of([](const Expr& x, const Expr& y) { return x * exp2(y / 3.0); }),
                    {false, true})
                .ops,
            1);
}

TEST(Interval, FindsAPoleThatSamplesWouldMiss) {
  const Range box[] = {closed(0, 1), closed(0, 1)};
  const auto bowl = [](double depth) {
    return tape_of([=](const Expr& x, const Expr& y) {
      return 1.0 / (x * x - 0.62 * x + 0.31 * 0.31 + square(y - 0.77) - depth);
    });
  };
  EXPECT_FALSE(is_finite_on(bowl(1e-10), box));
  EXPECT_TRUE(is_finite_on(bowl(-1e-6), box));
}

TEST(Formula, StructResultsMatchTheDoubleTemplate) {
  const auto formulas = fuzz::shader_formulas();
  const Formula& formula = *std::find_if(formulas.begin(), formulas.end(), [](const Formula& f) {
    return f.function()->name == "direct_light";
  });
  const Columns points = formula.sample_domain(300, 5);
  const Columns results = formula(points);
  for (std::size_t i = 0; i < 300; ++i) {
    const auto vec = [&](std::size_t k) {
      return Vec3<double>{points[k][i], points[k + 1][i], points[k + 2][i]};
    };
    const auto shading =
        fuzz::direct_light(vec(0), vec(3), vec(6), vec(9), vec(12), points[15][i], points[16][i]);
    // The square root in P_s turns rounding into 1e-8 where its operand is 0.
    EXPECT_NEAR(results[1][i], shading.scattered.y, 1e-7);
    EXPECT_NEAR(results[5][i], shading.base_attenuation.z, 1e-7);
  }
}

TEST(Header, LiteralsAreFloatsAndSharedValuesPrintOnce) {
  const auto function = define("f", {}, "target", [](const Expr& x) {
    const Expr shared = exp2(x * 1e-7);
    return max(shared * shared * 2.0, 0.0);
  });
  const std::string code =
      emit({"f", "", {Formula(function, {{"target", closed(0, 1)}})}}, Language::wgsl);
  EXPECT_NE(code.find("let power = exp2(target_value * 1.0e-07);"), std::string::npos) << code;
  EXPECT_NE(code.find("return max(power * power * 2.0, 0.0);"), std::string::npos) << code;
}

TEST(Graph, AnOversizedChainIsRefusedAndFreedWithoutRecursion) {
  const Exprs in{input("x")};
  Expr chain = in[0];
  for (int i = 0; i < 400'000; ++i) {
    chain = sin(chain);
  }
  EXPECT_THROW(lower(in, Exprs{chain}), std::invalid_argument);
}

}  // namespace shadefit::expr
