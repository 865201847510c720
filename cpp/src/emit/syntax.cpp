#include "emit/syntax.h"

#include <algorithm>
#include <format>
#include <set>
#include <stdexcept>

namespace shadefit::expr {
namespace {

constexpr std::size_t kColumns = 100;

// clang-format off
constexpr std::string_view kReserved =
    "abs abstract acos active alias alignas alignof all and any array as asm async atan atan2 "
    "atomic attribute auto await become bitand bitor bool break buffer case cast catch cbuffer "
    "centroid char clamp class coherent column_major common compile compl concept const constant "
    "consteval constexpr constinit continue cos crate cross debugger decltype default delete demote "
    "device diagnostic discard do dot double dword else enable enum exp exp2 explicit export extends "
    "extern external f16 f32 fallthrough false far filter final finally fixed flat float float2 "
    "float3 float4 floor fn for frac fract fragment friend from get goto groupshared half half2 half3 "
    "half4 highp i32 if impl implements import in inline inout input instanceof int interface "
    "invariant inverseSqrt inversesqrt kernel layout length lerp let line linear log log2 long loop "
    "lowp macro main mat2 mat3 mat4 match matrix max mediump meta metal min mix mod module move mut "
    "mutable namespace near new nil noexcept noinline nointerpolation noperspective normalize not "
    "null NULL nullptr of operator or out output override package packed packoffset partition pass "
    "patch point pow precise precision premerge priv private protected ptr pub public readonly ref "
    "regardless register require requires resource restrict return row_major rsqrt sample sampler "
    "sampler2D sampler3D saturate select self Self set shared short signed sin sizeof smooth snorm "
    "sqrt static std string struct subroutine super superp switch target tbuffer technique template "
    "texture textureLod this thread threadgroup throw trait triangle true try type typedef typeid "
    "typename typeof u32 uint uniform union unless unorm unsafe unsigned unsized use using var "
    "varying vec2 vec2f vec3 vec3f vec4 vec4f vector vertex virtual void volatile wgsl where while "
    "with writeonly xor yield";
// clang-format on

/// Greedy lines of words. `first` and `rest` start the lines.
std::string wrap(std::string_view text, std::string_view first, std::string_view rest) {
  std::string lines(first);
  std::size_t column = first.size();
  for (std::size_t begin = 0, end = 0; end != std::string_view::npos; begin = end + 1) {
    end = text.find(' ', begin);
    const std::string_view word = text.substr(begin, end - begin);
    if (begin > 0 && column + 1 + word.size() > kColumns) {
      lines += std::format("\n{}", rest);
      column = rest.size();
    } else if (begin > 0) {
      lines += ' ';
      ++column;
    }
    lines += word;
    column += word.size();
  }
  return lines + "\n";
}

std::string_view intrinsic_name(Op op, Language language) {
  const bool hlsl_like = language == Language::hlsl || language == Language::cpp;
  switch (op) {
    case Op::inverse_sqrt:
      if (language == Language::wgsl) {
        return "inverseSqrt";
      }
      return language == Language::glsl ? "inversesqrt" : "rsqrt";
    case Op::atan2:
      return language == Language::glsl ? "atan" : "atan2";
    case Op::fract:
      return hlsl_like ? "frac" : "fract";
    case Op::lerp:
      return hlsl_like ? "lerp" : "mix";
    case Op::dot:
      return "dot";
    case Op::cross:
      return "cross";
    case Op::length:
      return "length";
    case Op::normalize:
      return "normalize";
    default:
      return info(op).name;
  }
}

}  // namespace

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    text.append(i > 0 ? separator : "").append(parts[i]);
  }
  return text;
}

bool is_identifier(std::string_view name) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  return !name.empty() && is_letter(name[0]) && !name.starts_with("gl_") &&
         !name.starts_with("GL_") && name.find("__") == std::string_view::npos &&
         std::all_of(name.begin(), name.end(),
                     [&](char c) { return is_letter(c) || c == '_' || (c >= '0' && c <= '9'); });
}

bool is_reserved(std::string_view name) {
  static const auto words = [] {
    const auto list = split_names(kReserved);
    return std::set<std::string, std::less<>>(list.begin(), list.end());
  }();
  return words.contains(name);
}

std::string comment(std::string_view text) {
  // Control characters and WGSL's Unicode line breaks would end the comment. Bidirectional
  // controls are errors in WGSL and warnings in GCC.
  std::string safe(text);
  std::replace_if(
      safe.begin(), safe.end(), [](char c) { return static_cast<unsigned char>(c) < ' '; }, ' ');
  for (const std::string_view mark : {"\xc2\x85", "\xe2\x80\xa8", "\xe2\x80\xa9", "\xe2\x80\xaa",
                                      "\xe2\x80\xab", "\xe2\x80\xac",  // NOLINT
                                      "\xe2\x80\xad", "\xe2\x80\xae", "\xe2\x81\xa6",
                                      "\xe2\x81\xa7", "\xe2\x81\xa8", "\xe2\x81\xa9"}) {  // NOLINT
    for (auto at = safe.find(mark); at != std::string::npos; at = safe.find(mark, at)) {
      safe.replace(at, mark.size(), " ");
    }
  }
  // A backslash, or its trigraph, at the end of a line would swallow the next line.
  safe += ' ';
  for (const std::string_view mark : {"\\ ", "?\?/ "}) {
    for (auto at = safe.find(mark); at != std::string::npos; at = safe.find(mark, at)) {
      safe.insert(at + mark.size() - 1, ".");
    }
  }
  safe.pop_back();
  return wrap(safe, "// ", "//   ");
}

std::string wrap_code(std::string_view line) {
  const std::string indent(line.find_first_not_of(' '), ' ');
  return wrap(line.substr(indent.size()), indent, indent + "    ");
}

std::string Syntax::global(std::string_view name) const {
  return emitted_name(prefix, header, name);
}

std::string Syntax::type(const Type& type) const {
  if (type.record) {
    return global(type.record->name);
  }
  if (type.kind == Type::Kind::condition) {
    return "bool";
  }
  if (type.kind == Type::Kind::texture) {
    constexpr std::string_view kTextures[] = {"Texture{}D<float4>", "sampler{}D",
                                              "texture_{}d<f32>", "texture{}d<float>",
                                              "const Texture&"};
    return std::vformat(kTextures[static_cast<int>(language)], std::make_format_args(type.lanes));
  }
  if (is(Language::wgsl)) {
    return type.lanes == 1 ? "f32" : std::format("vec{}f", type.lanes);
  }
  return type.lanes == 1 ? "float"
                         : std::format("{}{}", is(Language::glsl) ? "vec" : "float", type.lanes);
}

std::string Syntax::literal(double value) const {
  const auto narrow = static_cast<float>(value);
  if (!std::isfinite(narrow)) {
    throw std::invalid_argument(std::format("the constant {} does not fit in float32", value));
  }
  std::string text = std::format("{}", std::isnormal(narrow) ? narrow : 0.0F);
  if (text.find('.') == std::string::npos) {
    text.insert(std::min(text.find('e'), text.size()), ".0");
  }
  return is(Language::cpp) || is(Language::msl) ? text + "f" : text;
}

std::string Syntax::declare(const Type& of, const std::string& name) const {
  const bool is_texture = of.kind == Type::Kind::texture;
  if (is(Language::wgsl)) {
    return std::format("{}: {}", name, type(of)) +
           (is_texture ? std::format(", {}_sampler: sampler", name) : "");
  }
  std::string text = std::format("{} {}", type(of), name);
  if (is_texture && is(Language::glsl)) {
    // GLSL ES reads textures at low precision by default, and has no default for 3D.
    return "highp " + text;
  }
  if (is_texture && has_samplers()) {
    text += std::format(", {} {}_sampler", is(Language::hlsl) ? "SamplerState" : "sampler", name);
  }
  return text;
}

std::string Syntax::splat(int lanes, const std::string& scalar) const {
  const std::string vector = type({Type::Kind::number, lanes});
  // Microsoft's compilers reject float3(x).
  return is(Language::hlsl) ? std::format("({})({})", vector, scalar)
                            : std::format("{}({})", vector, scalar);
}

std::string Syntax::intrinsic(Op op, const std::vector<std::string>& arguments) const {
  if (op == Op::sample) {
    constexpr std::string_view kReads[] = {
        "{0}.SampleLevel({0}_sampler, {1}, 0.0)", "textureLod({0}, {1}, 0.0)",
        "textureSampleLevel({0}, {0}_sampler, {1}, 0.0)",
        "{0}.sample({0}_sampler, {1}, metal::level(0.0f))", "{0}.sample({1})"};
    return std::vformat(kReads[static_cast<int>(language)],
                        std::make_format_args(arguments[0], arguments[1]));
  }
  if (op == Op::saturate && is(Language::glsl)) {
    return std::format("clamp({}, 0.0, 1.0)", arguments[0]);
  }
  return std::format("{}({})", intrinsic_name(op, language), join(arguments));
}

}  // namespace shadefit::expr
