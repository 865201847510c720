#include "emit/dialect.h"

namespace shadefit::expr {

constexpr std::string_view kCppPrelude = R"(
// Shader-style vectors and intrinsics, shared by every shadefit header. Needs C++17.
#ifndef SHADEFIT_SHADER_PRELUDE_1
#define SHADEFIT_SHADER_PRELUDE_1
#include <cmath>

namespace shadefit_shader {

using std::abs, std::acos, std::atan2, std::cos, std::exp, std::exp2, std::floor, std::log,
    std::log2, std::pow, std::sin, std::sqrt;
inline float min(float a, float b) { return b < a ? b : a; }
inline float max(float a, float b) { return a < b ? b : a; }
inline float saturate(float a) { return min(max(a, 0.0f), 1.0f); }
inline float frac(float a) { return a - floor(a); }
inline float rsqrt(float a) { return 1.0f / sqrt(a); }
inline float lerp(float a, float b, float t) { return a + t * (b - a); }

struct float2 {
  float x, y;
  constexpr float2(float s = 0.0f) : x(s), y(s) {}
  constexpr float2(float p, float q) : x(p), y(q) {}
};
struct float3 {
  float x, y, z;
  constexpr float3(float s = 0.0f) : x(s), y(s), z(s) {}
  constexpr float3(float p, float q, float r) : x(p), y(q), z(r) {}
};
struct float4 {
  float x, y, z, w;
  constexpr float4(float s = 0.0f) : x(s), y(s), z(s), w(s) {}
  constexpr float4(float p, float q, float r, float s) : x(p), y(q), z(r), w(s) {}
};

#define SHADEFIT_LANES(f, arguments, lane)                                              \
  inline float2 f arguments(float2) { return {lane(f, x), lane(f, y)}; }                \
  inline float3 f arguments(float3) { return {lane(f, x), lane(f, y), lane(f, z)}; }    \
  inline float4 f arguments(float4) { return {lane(f, x), lane(f, y), lane(f, z), lane(f, w)}; }
#define SHADEFIT_ONE(T) (T a)
#define SHADEFIT_TWO(T) (T a, T b)
#define SHADEFIT_CALL1(f, i) f(a.i)
#define SHADEFIT_CALL2(f, i) f(a.i, b.i)
#define SHADEFIT_UNARY(f) SHADEFIT_LANES(f, SHADEFIT_ONE, SHADEFIT_CALL1)
#define SHADEFIT_BINARY(f) SHADEFIT_LANES(f, SHADEFIT_TWO, SHADEFIT_CALL2)
#define SHADEFIT_ADD(f, i) a.i + b.i
#define SHADEFIT_SUBTRACT(f, i) a.i - b.i
#define SHADEFIT_MULTIPLY(f, i) a.i * b.i
#define SHADEFIT_DIVIDE(f, i) a.i / b.i
#define SHADEFIT_NEGATE(f, i) -a.i
SHADEFIT_LANES(operator+, SHADEFIT_TWO, SHADEFIT_ADD)
SHADEFIT_LANES(operator-, SHADEFIT_TWO, SHADEFIT_SUBTRACT)
SHADEFIT_LANES(operator*, SHADEFIT_TWO, SHADEFIT_MULTIPLY)
SHADEFIT_LANES(operator/, SHADEFIT_TWO, SHADEFIT_DIVIDE)
SHADEFIT_LANES(operator-, SHADEFIT_ONE, SHADEFIT_NEGATE)
SHADEFIT_UNARY(abs) SHADEFIT_UNARY(saturate) SHADEFIT_UNARY(floor) SHADEFIT_UNARY(frac)
SHADEFIT_UNARY(sqrt) SHADEFIT_UNARY(rsqrt) SHADEFIT_UNARY(exp) SHADEFIT_UNARY(exp2)
SHADEFIT_UNARY(log) SHADEFIT_UNARY(log2) SHADEFIT_UNARY(sin) SHADEFIT_UNARY(cos)
SHADEFIT_BINARY(pow) SHADEFIT_BINARY(min) SHADEFIT_BINARY(max)

inline float dot(float2 a, float2 b) { return a.x * b.x + a.y * b.y; }
inline float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline float dot(float4 a, float4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
inline float3 cross(float3 a, float3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
template <class V> V lerp(V a, V b, V t) { return a + t * (b - a); }
template <class V> float length(V a) { return sqrt(dot(a, a)); }
template <class V> V normalize(V a) { return a * rsqrt(dot(a, a)); }

// Borrowed texels, laid out as (depth, height, width, channels), and filtered linearly.
struct Texture {
  const float* texels;
  int width, height, depth, channels;
  bool repeat = false;

  float4 sample(float2 at) const { return sample(float3(at.x, at.y, 0.5f)); }

  float4 sample(float3 at) const {
    const float3 size{float(width), float(height), float(depth)};
    const float3 position = (repeat ? frac(at) : saturate(at)) * size - 0.5f;
    const float3 corner = floor(position);
    const float3 share = position - corner;
    const auto row = [&](float y, float z) {
      return lerp(texel(corner.x, y, z), texel(corner.x + 1.0f, y, z), float4(share.x));
    };
    const auto slice = [&](float z) {
      return lerp(row(corner.y, z), row(corner.y + 1.0f, z), float4(share.y));
    };
    return lerp(slice(corner.z), slice(corner.z + 1.0f), float4(share.z));
  }

  float4 texel(float x, float y, float z) const {
    const auto index = [&](float i, long long size) {
      const auto whole = static_cast<long long>(i > -1.0f ? i : -1.0f);
      return repeat ? (whole + size) % size : whole < 0 ? 0 : whole < size ? whole : size - 1;
    };
    const float* t =
        texels + ((index(z, depth) * height + index(y, height)) * width + index(x, width)) * channels;
    return {t[0], channels > 1 ? t[1] : 0.0f, channels > 2 ? t[2] : 0.0f, channels > 3 ? t[3] : 1.0f};
  }
};

}  // namespace shadefit_shader
#endif

// These have a guard of their own, since a header from shadefit 0.1 has only the part above.
#ifndef SHADEFIT_SHADER_PRELUDE_2
#define SHADEFIT_SHADER_PRELUDE_2
namespace shadefit_shader {

template <class V> V clamp(V a, V low, V high) { return min(max(a, low), high); }
inline float sign(float a) { return a < 0.0f ? -1.0f : a > 0.0f ? 1.0f : 0.0f; }

}  // namespace shadefit_shader
#endif
)";

}  // namespace shadefit::expr
