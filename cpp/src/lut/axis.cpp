#include "shadefit/lut/axis.h"

#include <algorithm>

#include "shadefit/eval/precision.h"

namespace shadefit::lut {
namespace {

double signed_power(double x, double exponent) { return sign_of(x) * pow(abs(x), exponent); }

double warped(const Axis& axis, double x) { return signed_power(x - axis.pivot, 1.0 / axis.warp); }

Expr warped(const Axis& axis, const Expr& x) {
  const auto root = [&](const Expr& distance) {
    return axis.warp == 2.0 ? sqrt(distance) : safe_pow(distance, Expr(1.0 / axis.warp));
  };
  const Expr shifted = x - axis.pivot;
  if (axis.warp == 1.0) {
    return shifted;
  }
  if (axis.pivot <= axis.low) {
    return root(max(shifted, 0.0));
  }
  if (axis.pivot >= axis.high) {
    return -root(max(axis.pivot - x, 0.0));
  }
  const Expr distance = root(abs(shifted));
  return select(shifted < 0.0, -distance, distance);
}

}  // namespace

void Axis::validate() const {
  checked("the low end of " + name, low, {});
  checked("the high end of " + name, high, above(low));
  checked("the size of " + name, static_cast<double>(size), closed(2, 16384));
  checked("the warp of " + name, warp, closed(0.125, 8));
  checked("the pivot of " + name, pivot, {});
}

double Axis::value_at(double t) const {
  if (t <= 0.0 || t >= 1.0) {
    return t <= 0.0 ? low : high;
  }
  return clamp(pivot + signed_power(lerp(warped(*this, low), warped(*this, high), t), warp), low,
               high);
}

double Axis::position_of(double texel) const {
  const auto count = static_cast<double>(size);
  return layout == Layout::ends ? texel / (count - 1.0) : (texel + 0.5) / count;
}

Column Axis::values() const {
  Column inputs(size);
  for (std::size_t i = 0; i < size; ++i) {
    inputs[i] = value_at(position_of(static_cast<double>(i)));
  }
  return inputs;
}

Column Axis::texels_read_at(const Column& inputs) const {
  const Exprs x{expr::input(name)};
  const expr::Tape tape = expr::lower(x, Exprs{coordinate(x[0])});
  Column texels = expr::RoundedTape(tape, expr::Precision::float32)
                      .farthest_from(expr::evaluate_columns(tape, {inputs}), {inputs})[0];
  const auto count = static_cast<double>(size);
  for (double& texel : texels) {
    texel = clamp(texel * count - 0.5, 0.0, count - 1.0);
  }
  return texels;
}

Expr Axis::coordinate(const Expr& x) const {
  const double half_texel = 0.5 / static_cast<double>(size);
  const double first = lerp(warped(*this, low), warped(*this, high), position_of(0.0));
  const double last = warped(*this, low) + warped(*this, high) - first;
  const Expr between =
      expr::let(name + "_share",
                saturate(warped(*this, x) * (1.0 / (last - first)) - first / (last - first)));
  return between * (1.0 - 2.0 * half_texel) + half_texel;
}

}  // namespace shadefit::lut
