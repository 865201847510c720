#include "emit/dialect.h"

namespace shadefit::expr {

constexpr std::string_view kOslPrelude = R"(
// Vectors of two and of four, shared by every shadefit header. Needs OSL 1.11.
#ifndef SHADEFIT_SHADER_PRELUDE_1
#define SHADEFIT_SHADER_PRELUDE_1

struct shadefit_float2 { float x, y; };
struct shadefit_float4 { float x, y, z, w; };

vector shadefit_spread3(float a) { return vector(a); }
float shadefit_fract(float a) { return a - floor(a); }
vector shadefit_fract(vector a) { return a - floor(a); }

#define SHADEFIT_EACH2(lane, f) return shadefit_float2(lane(f, x), lane(f, y));
#define SHADEFIT_EACH4(lane, f) \
    return shadefit_float4(lane(f, x), lane(f, y), lane(f, z), lane(f, w));
#define SHADEFIT_SPREAD(f, i) a
#define SHADEFIT_ONE(f, i) f(a.i)
#define SHADEFIT_TWO(f, i) f(a.i, b.i)
#define SHADEFIT_THREE(f, i) f(a.i, b.i, c.i)
#define SHADEFIT_LIMITS(f, i) f(a.i, b, c)
#define SHADEFIT_CHOICE(f, i) f(a.i, b.i, c)
#define SHADEFIT_BOTH(f, i) a.i f b.i
#define SHADEFIT_LEFT(f, i) a.i f b
#define SHADEFIT_RIGHT(f, i) a f b.i
#define SHADEFIT_OPERATOR(T, each, name, f) \
    T name(T a, T b) { each(SHADEFIT_BOTH, f) } \
    T name(T a, float b) { each(SHADEFIT_LEFT, f) } \
    T name(float a, T b) { each(SHADEFIT_RIGHT, f) }
#define SHADEFIT_UNARY(T, each, f) T f(T a) { each(SHADEFIT_ONE, f) }
#define SHADEFIT_BINARY(T, each, f) T f(T a, T b) { each(SHADEFIT_TWO, f) }
#define SHADEFIT_VECTOR(T, each, spread) \
    T spread(float a) { each(SHADEFIT_SPREAD, +) } \
    T __operator__neg__(T a) { each(SHADEFIT_ONE, -) } \
    SHADEFIT_OPERATOR(T, each, __operator__add__, +) \
    SHADEFIT_OPERATOR(T, each, __operator__sub__, -) \
    SHADEFIT_OPERATOR(T, each, __operator__mul__, *) \
    SHADEFIT_OPERATOR(T, each, __operator__div__, /) \
    SHADEFIT_UNARY(T, each, abs) SHADEFIT_UNARY(T, each, floor) \
    SHADEFIT_UNARY(T, each, shadefit_fract) SHADEFIT_UNARY(T, each, sqrt) \
    SHADEFIT_UNARY(T, each, inversesqrt) SHADEFIT_UNARY(T, each, exp) \
    SHADEFIT_UNARY(T, each, exp2) SHADEFIT_UNARY(T, each, log) SHADEFIT_UNARY(T, each, log2) \
    SHADEFIT_UNARY(T, each, sin) SHADEFIT_UNARY(T, each, cos) \
    SHADEFIT_BINARY(T, each, pow) SHADEFIT_BINARY(T, each, min) SHADEFIT_BINARY(T, each, max) \
    T mix(T a, T b, T c) { each(SHADEFIT_THREE, mix) } \
    T clamp(T a, T b, T c) { each(SHADEFIT_THREE, clamp) } \
    T clamp(T a, float b, float c) { each(SHADEFIT_LIMITS, clamp) } \
    T select(T a, T b, int c) { each(SHADEFIT_CHOICE, select) } \
    float length(T a) { return sqrt(dot(a, a)); } \
    T normalize(T a) { return a * inversesqrt(dot(a, a)); }

float dot(shadefit_float2 a, shadefit_float2 b) { return a.x * b.x + a.y * b.y; }
float dot(shadefit_float4 a, shadefit_float4 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}
SHADEFIT_VECTOR(shadefit_float2, SHADEFIT_EACH2, shadefit_spread2)
SHADEFIT_VECTOR(shadefit_float4, SHADEFIT_EACH4, shadefit_spread4)

// The file's first row is at v = 0. It is filtered linearly, without mips, and it repeats.
shadefit_float4 shadefit_sample(string file, shadefit_float2 at) {
    float alpha = 1.0;
    color rgb = texture(file, at.x, at.y, 0.0, 0.0, 0.0, 0.0,
                        "interp", "linear", "wrap", "periodic", "alpha", alpha);
    return shadefit_float4(rgb[0], rgb[1], rgb[2], alpha);
}

// A table in three dimensions is an EXR of slices, one below the other. The file says how many.
shadefit_float4 shadefit_sample(string file, vector at) {
    int slices = 0;
    if (!gettextureinfo(file, "slices", slices)) {
        error("%s is not an EXR of a table in three dimensions", file);
    }
    float depth = clamp(at.z * slices - 0.5, 0.0, slices - 1.0);
    float upper = floor(depth);
    float lower = min(upper + 1.0, slices - 1.0);
    shadefit_float4 a = shadefit_sample(file, shadefit_float2(at.x, (upper + at.y) / slices));
    shadefit_float4 b = shadefit_sample(file, shadefit_float2(at.x, (lower + at.y) / slices));
    return a + (b - a) * (depth - upper);
}
#endif
)";

}  // namespace shadefit::expr
