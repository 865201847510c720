// Shader-style vectors over any number type. Eigen's do not compile over batches or traced values.
#pragma once

#include <algorithm>
#include <type_traits>

#include "shadefit/math/scalar.h"

namespace shadefit {

template <class T, int N>
struct Vec;

template <class T>
struct Vec<T, 2> {
  T x, y;
};

template <class T>
struct Vec<T, 3> {
  T x, y, z;
};

template <class T>
struct Vec<T, 4> {
  T x, y, z, w;
};

template <class T>
using Vec2 = Vec<T, 2>;
template <class T>
using Vec3 = Vec<T, 3>;
template <class T>
using Vec4 = Vec<T, 4>;

/// How many lanes a vector has; 0 for anything else.
template <class V>
inline constexpr int kLanes = 0;
template <class T, int N>
inline constexpr int kLanes<Vec<T, N>> = N;

template <class... Args>
concept AnyVec = (... || (kLanes<Args> > 0));

/// Lane I of a vector. A scalar stands for itself in every lane.
template <int I, class V>
const auto& lane(const V& v) {
  if constexpr (kLanes<V> == 0) {
    return v;
  } else if constexpr (I == 0) {
    return v.x;
  } else if constexpr (I == 1) {
    return v.y;
  } else if constexpr (I == 2) {
    return v.z;
  } else {
    return v.w;
  }
}

/// Calls a scalar function on each lane of its arguments.
template <class F, class... Args>
auto per_lane(F function, const Args&... args) {
  using T = decltype(function(lane<0>(args)...));
  return [&]<int... I>(std::integer_sequence<int, I...>) {
    const auto at = [&]<int J>(std::integral_constant<int, J>) {
      return function(lane<J>(args)...);
    };
    return Vec<T, sizeof...(I)>{at(std::integral_constant<int, I>{})...};
  }(std::make_integer_sequence<int, std::max({kLanes<Args>...})>{});
}

template <int N, class T>
Vec<T, N> splat(const T& value) {
  return per_lane([&](double) { return value; }, Vec<double, N>{});
}

namespace detail {

/// Like per_lane, but a traced value records one vector operation.
template <class F, class... Args>
auto vector_op(F function, const Args&... args) {
  using T = std::common_type_t<std::remove_cvref_t<decltype(lane<0>(args))>...>;
  if constexpr (Traced<T>) {
    return T::template unpack<Vec<T, std::max({kLanes<Args>...})>>(function(T::pack(args)...));
  } else {
    return per_lane([&](const auto&... lanes) -> T { return function(T(lanes)...); }, args...);
  }
}

}  // namespace detail

#define SHADEFIT_VECTOR_OPERATOR(symbol)                                                     \
  template <class A, class B>                                                                \
    requires AnyVec<A, B>                                                                    \
  auto operator symbol(const A& a, const B& b) {                                             \
    return detail::vector_op([](const auto& p, const auto& q) { return p symbol q; }, a, b); \
  }
SHADEFIT_VECTOR_OPERATOR(+)
SHADEFIT_VECTOR_OPERATOR(-)
SHADEFIT_VECTOR_OPERATOR(*)
SHADEFIT_VECTOR_OPERATOR(/)
#undef SHADEFIT_VECTOR_OPERATOR

#define SHADEFIT_VECTOR_FUNCTION(name)                                                     \
  template <class T, int N, class... Rest>                                                 \
  Vec<T, N> name(const Vec<T, N>& first, const Rest&... rest) {                            \
    return detail::vector_op([](const auto&... p) { return name(p...); }, first, rest...); \
  }
SHADEFIT_VECTOR_FUNCTION(abs)
SHADEFIT_VECTOR_FUNCTION(saturate)
SHADEFIT_VECTOR_FUNCTION(floor)
SHADEFIT_VECTOR_FUNCTION(fract)
SHADEFIT_VECTOR_FUNCTION(sqrt)
SHADEFIT_VECTOR_FUNCTION(inverse_sqrt)
SHADEFIT_VECTOR_FUNCTION(exp)
SHADEFIT_VECTOR_FUNCTION(exp2)
SHADEFIT_VECTOR_FUNCTION(log)
SHADEFIT_VECTOR_FUNCTION(log2)
SHADEFIT_VECTOR_FUNCTION(sin)
SHADEFIT_VECTOR_FUNCTION(cos)
SHADEFIT_VECTOR_FUNCTION(pow)
SHADEFIT_VECTOR_FUNCTION(min)
SHADEFIT_VECTOR_FUNCTION(max)
SHADEFIT_VECTOR_FUNCTION(lerp)
#undef SHADEFIT_VECTOR_FUNCTION

template <class T, int N>
Vec<T, N> operator-(const Vec<T, N>& v) {
  return detail::vector_op([](const T& p) { return -p; }, v);
}

/// One condition chooses a whole vector; use per_lane to choose lane by lane.
template <class Condition, class T, int N>
Vec<T, N> select(const Condition& condition, const Vec<T, N>& if_true, const Vec<T, N>& if_false) {
  return detail::vector_op([&](const T& p, const T& q) { return select(condition, p, q); }, if_true,
                           if_false);
}

template <class T, int N>
T dot(const Vec<T, N>& a, const Vec<T, N>& b) {
  if constexpr (Traced<T>) {
    return dot(T::pack(a), T::pack(b));
  } else {
    T sum = a.x * b.x + a.y * b.y;
    if constexpr (N > 2) {
      sum = sum + a.z * b.z;
    }
    if constexpr (N > 3) {
      sum = sum + a.w * b.w;
    }
    return sum;
  }
}

template <class T>
Vec3<T> cross(const Vec3<T>& a, const Vec3<T>& b) {
  if constexpr (Traced<T>) {
    return T::template unpack<Vec3<T>>(cross(T::pack(a), T::pack(b)));
  } else {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
}

template <class T, int N>
T length(const Vec<T, N>& v) {
  if constexpr (Traced<T>) {
    return length(T::pack(v));
  } else {
    return sqrt(dot(v, v));
  }
}

template <class T, int N>
Vec<T, N> normalize(const Vec<T, N>& v) {
  if constexpr (Traced<T>) {
    return T::template unpack<Vec<T, N>>(normalize(T::pack(v)));
  } else {
    return v * inverse_sqrt(dot(v, v));
  }
}

/// The zero vector stays zero.
template <class T, int N>
Vec<T, N> safe_normalize(const Vec<T, N>& v) {
  return v * inverse_sqrt(max(dot(v, v), 1e-30));
}

}  // namespace shadefit
