#include <format>

#include "shadefit/effects/relief.h"
#include "shadefit/math/range.h"

namespace shadefit::effects {
namespace {

using Depths = const Texture2D<Expr>&;

template <class T>
struct ParallaxHit {
  Vec2<T> uv;
  T depth;
  SHADER_STRUCT(ParallaxHit, uv, depth);
};

/// How far uv moves over the whole depth of the relief, going up along a direction.
Vec2<Expr> sweep_of(const Vec3<Expr>& direction, const Expr& relief) {
  return xy(direction) * (relief / max(direction.z, 0.01));
}

/// A bracket is (depth, gap) above the surface, then below it.
Expr secant(const Vec4<Expr>& bracket) {
  return lerp(bracket.x, bracket.z, saturate(bracket.y / min(bracket.y - bracket.w, -1e-12)));
}

}  // namespace

expr::FunctionPtr parallax_occlusion(int steps, int secants) {
  checked("steps", steps, closed(1, 256));
  checked("secants", secants, closed(1, 8));
  const auto body = [=](Depths depths, const Vec2<Expr>& uv, const Vec3<Expr>& v,
                        const Expr& relief) {
    LET(sweep, sweep_of(v, relief));
    const auto gap_at = [&](const Expr& depth) {
      return expr::let("gap", depth - sample(depths, uv - depth * sweep).x);
    };
    // From the bottom up, so that the first crossing is the one that stays.
    Expr below = gap_at(1.0);
    Vec4<Expr> found{1.0, -1.0, 1.0, 0.0};
    for (int step = steps; step > 0; --step) {
      const double top = (step - 1.0) / steps;
      const Expr above = gap_at(top);
      LET(bracket, select(below >= 0.0, Vec4<Expr>{top, above, 1.0 * step / steps, below}, found));
      found = bracket;
      below = above;
    }
    for (int round = 1; round < secants; ++round) {
      LET(guess, secant(found));
      const Expr gap = gap_at(guess);
      LET(bracket, select(gap < 0.0, Vec4<Expr>{guess, gap, found.z, found.w},
                          Vec4<Expr>{found.x, found.y, guess, gap}));
      found = bracket;
    }
    LET(depth, secant(found));
    return ParallaxHit<Expr>{uv - depth * sweep, depth};
  };
  return expr::define(
      "parallax_occlusion",
      {std::format(
           "Where the view ray meets a depth map in [0, 1], whose whole depth is `relief` in "
           "uv. It always takes {} steps, then {} by the secant.",
           steps, secants),
       expr::Provenance::published, "Unity's render-pipeline core library"},
      "depths, uv, v, relief", body);
}

expr::FunctionPtr parallax_shadow(int steps) {
  checked("steps", steps, closed(1, 256));
  const auto body = [=](Depths depths, const Vec2<Expr>& uv, const Expr& depth, const Vec3<Expr>& l,
                        const Expr& relief, const Expr& hardness) {
    LET(sweep, sweep_of(l, relief) * depth);
    Expr deepest = 0.0;
    for (int step = 1; step <= steps; ++step) {
      const double risen = step / (steps + 1.0);
      deepest = expr::let(
          "buried", max(deepest, depth * (1.0 - risen) - sample(depths, uv + risen * sweep).x));
    }
    return select(l.z > 0.0, saturate(1.0 - hardness * deepest), Expr(0.0));
  };
  return expr::define("parallax_shadow",
                      {"The share of the sun's light that reaches a hit of parallax_occlusion.",
                       expr::Provenance::ours, "a march towards the light"},
                      "depths, uv, depth, l, relief, hardness", body);
}

}  // namespace shadefit::effects
