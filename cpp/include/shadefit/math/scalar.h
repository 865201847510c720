// The scalar vocabulary of formulas. Each name works on double, on a SIMD batch and on a traced
// Expr; the last two are found by argument-dependent lookup.
#pragma once

#include <cmath>
#include <concepts>
#include <numbers>

namespace shadefit {

inline constexpr double kPi = std::numbers::pi;

/// A number type that records a graph instead of computing.
template <class T>
concept Traced = requires { T::kTraced; };

/// A SIMD batch or a traced value.
template <class T>
concept Wrapped = Traced<T> || requires { typename T::batch_bool_type; };

template <class T>
concept Number = std::same_as<T, double> || Wrapped<T>;

using std::abs;
using std::acos;
using std::atan2;
using std::cos;
using std::exp;
using std::exp2;
using std::floor;
using std::log;
using std::log2;
using std::pow;
using std::sin;
using std::sqrt;

inline double min(double a, double b) { return b < a ? b : a; }
inline double max(double a, double b) { return a < b ? b : a; }
inline double select(bool condition, double if_true, double if_false) {
  return condition ? if_true : if_false;
}

template <Wrapped T>
T min(const T& a, double b) {
  return min(a, T(b));
}

template <Wrapped T>
T max(const T& a, double b) {
  return max(a, T(b));
}

template <Number T>
T clamp(const T& x, double low, double high) {
  return min(max(x, low), high);
}

template <Number T>
T saturate(const T& x) {
  return clamp(x, 0.0, 1.0);
}

template <Number T>
T fract(const T& x) {
  return x - floor(x);
}

template <Number T>
T inverse_sqrt(const T& x) {
  return T(1.0) / sqrt(x);
}

template <Number T>
T lerp(const T& from, const T& to, const T& amount) {
  return from + amount * (to - from);
}

template <class T>
T square(const T& x) {
  return x * x;
}

template <Number T>
T safe_sqrt(const T& x) {
  return sqrt(max(x, 0.0));
}

template <Number T>
T safe_acos(const T& x) {
  return acos(clamp(x, -1.0, 1.0));
}

/// Shading languages leave pow(0, y) undefined, so the base stays a normal float.
template <Number T>
T safe_pow(const T& base, const T& exponent) {
  return pow(max(base, 1e-30), exponent);
}

/// 1 for x >= 0, else -1.
template <Number T>
T sign_of(const T& x) {
  return select(x < T(0.0), T(-1.0), T(1.0));
}

/// coefficients[0] + coefficients[1] x + ..., by Horner's rule.
template <class T, class Coefficients>
T polynomial(const T& x, const Coefficients& coefficients) {
  auto term = coefficients.rbegin();
  T sum(*term);
  while (++term != coefficients.rend()) {
    sum = T(*term) + x * sum;
  }
  return sum;
}

}  // namespace shadefit
