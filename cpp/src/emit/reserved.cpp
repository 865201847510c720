// The names that emitted code cannot use.
#include <algorithm>
#include <set>

#include "emit/names.h"

namespace shadefit::expr {
namespace {

/// Keywords and intrinsics, and the macros of Unity, Unreal, <windows.h> and the C library.
constexpr std::string_view kReserved =
    "abs abstract acos active alias alignas alignof all and and_eq any AppendStructuredBuffer "
    "array as asm asm_fragment assert async atan atan2 atomic atomic_uint attribute auto await "
    "become binding_array bitand bitor BlendState bool break buffer Buffer BUFSIZ "
    "ByteAddressBuffer case cast catch cbuffer cdecl centroid char char16_t char32_t char8_t "
    "clamp class co_await co_return co_yield coherent column_major common compile "
    "compile_fragment CompileShader compl ComputeShader concept const CONST const_assert "
    "const_cast constant ConstantBuffer consteval constexpr constinit ConsumeStructuredBuffer "
    "continue continuing cos crate cross debugger decl decltype default delete demote "
    "DepthStencilState DepthStencilView device diagnostic discard do DomainShader dot double "
    "dword dynamic_cast else enable enum EOF EPSILON errno ERROR exp exp2 explicit export extends "
    "extern "
    "external f16 f32 fallthrough false FALSE far filter final finally fixed flat float float16_t "
    "float2 float3 float4 floor FLT_EPS FLT_INF FLT_MAX FLT_MIN FOUR_PI fn for frac fract fragment "
    "friend from GeometryShader get "
    "globallycoherent goto groupshared half half2 half3 half4 HALF_PI highp HullShader hyper i32 "
    "if image2D impl implements import in IN indices INFINITY inline inout input InputPatch "
    "instanceof int interface INV_PI invariant inverseSqrt inversesqrt ivec2 kernel layout length "
    "lerp "
    "let line lineadj linear LineStream linux log log2 long loop lowp M_E M_PI macro main mat2 "
    "mat3 mat4 match matrix max mediump meta metal min mix mod module move mul mut mutable "
    "namespace NAN near new nil noexcept noinline nointerpolation non_coherent noncoherent "
    "noperspective normalize not not_eq NULL null nullptr of operator or or_eq OUT out output "
    "OutputPatch override package packed packoffset partition pascal pass Pass patch payload PI "
    "PI2 "
    "pixelfragment PixelShader pixelshader point PointStream pow precise precision premerge "
    "primitives priv private protected ptr pub public RasterizerState readonly real RECIPROCAL_PI "
    "ref reflect "
    "refract regardless register reinterpret_cast RenderTargetView require requires resource "
    "restrict return row_major rsqrt sample Sampler sampler sampler2D sampler3D sampler_state "
    "SamplerComparisonState SamplerState saturate select self Self set shadefit_shader shared "
    "short sign signed sin size_t sizeof small smooth smoothstep snorm sqrt stateblock "
    "stateblock_state static static_assert static_cast std step string struct StructuredBuffer "
    "subroutine super superp switch target tbuffer Technique technique technique10 technique11 "
    "template Texture texture texture2D TextureBuffer textureLod textureSampleLevel this thread "
    "thread_local threadgroup throw trait triangle triangleadj TriangleStream true TRUE try "
    "TWO_PI type typedef typeid typename typeof u32 uint uniform union unix unless unorm unsafe "
    "unsigned unsized use using var varying vec2 vec2f vec3 vec3f vec4 vec4f vector vertex "
    "vertexfragment vertexshader VertexShader vertices virtual void volatile wchar_t wgsl where "
    "while with writeonly xor xor_eq yield ";

/// Each of these starts a family of types, such as ivec2, half3x3, Texture2DArray or uimage3D.
constexpr std::string_view kSizedTypes =
    "bool int uint dword half float double real fixed short ushort long ulong char uchar "
    "min10float min12int min16float min16int min16uint vec bvec ivec uvec dvec hvec fvec f16vec "
    "mat dmat f16mat";
constexpr std::string_view kResources =
    "sampler isampler usampler image iimage uimage texture itexture utexture Texture RWTexture RW";

bool is_in_a_family(std::string_view name) {
  static const auto sized_types = split_names(kSizedTypes);
  static const auto resources = split_names(kResources);
  const auto continues = [&](std::string_view stem, std::string_view next) {
    return name.starts_with(stem) && name.size() > stem.size() && next.contains(name[stem.size()]);
  };
  return std::ranges::any_of(sized_types,
                             [&](std::string_view stem) {
                               return continues(stem, "123468") &&
                                      name.find_first_not_of("123468xfhiu_t", stem.size()) ==
                                          std::string_view::npos;
                             }) ||
         std::ranges::any_of(resources,
                             [&](std::string_view stem) {
                               return continues(stem, "123BCES") && !name.contains('_');
                             }) ||
         (name.starts_with("M_") && name.size() > 3 && std::ranges::none_of(name, ::islower));
}

}  // namespace

bool is_identifier(std::string_view name) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  return !name.empty() && is_letter(name[0]) && !name.starts_with("gl_") &&
         !name.starts_with("GL_") && name.find("__") == std::string_view::npos &&
         std::all_of(name.begin(), name.end(),
                     [&](char c) { return is_letter(c) || c == '_' || (c >= '0' && c <= '9'); });
}

bool is_reserved(std::string_view name) {
  static const auto words =
      std::set<std::string, std::less<>>(std::from_range, split_names(kReserved));
  return words.contains(name) || is_in_a_family(name);
}

}  // namespace shadefit::expr
