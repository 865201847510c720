#include "emit/dialect.h"

#include <algorithm>
#include <ranges>
#include <stdexcept>

#include "emit/layout.h"
#include "shadefit/math/half.h"

namespace shadefit::expr {
namespace {

/// In the order of Language.
std::span<const Dialect> dialects() {
  static const Dialect table[] = {
      {.name = "hlsl",
       .file_suffix = "hlsl",
       .floats = {"float", "float{}"},
       .halves = {"half", "half{}", "h"},
       .texture = "Texture{}D<float4>",
       .sampler = "SamplerState",
       .read = {"{0}.SampleLevel({0}_sampler, ", ", 0.0)"},
       .global_constant = "static const {0} {1} = {2};",
       .global_array = {"static const {0} {1}[{2}] = {{", "}};"},
       // Microsoft's compilers reject float3(x).
       .splat = {"({0})(", ")"},
       .renames = "inverse_sqrt rsqrt, fract frac",
       .has_integer_sign = true},
      {.name = "glsl",
       .file_suffix = "glsl",
       .floats = {"float", "vec{}"},
       .halves = {"float16_t", "f16vec{}", "hf"},
       .enable_halves = "#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require\n",
       // GLSL ES reads textures at low precision by default, and has no default for 3D.
       .texture = "highp sampler{}D",
       .read = {"textureLod({0}, ", ", 0.0)"},
       .local_array = {"const {0} {1}[{2}] = {0}[{2}](", ");"},
       .global_constant = "const {0} {1} = {2};",
       .global_array = {"const {0} {1}[{2}] = {0}[{2}](", ");"},
       .struct_value = {"{0}(", ")"},
       .renames = "inverse_sqrt inversesqrt, atan2 atan, lerp mix",
       .has_saturate = false},
      {.name = "wgsl",
       .file_suffix = "wgsl",
       .floats = {"f32", "vec{}f"},
       .halves = {"f16", "vec{}h", "h"},
       .enable_halves = "enable f16;\n",
       .texture = "texture_{}d<f32>",
       .sampler = "sampler",
       .read = {"textureSampleLevel({0}, {0}_sampler, ", ", 0.0)"},
       .declaration = "{1}: {0}",
       .unused_parameter = "{1}: {0}",
       .local = "let {1}",
       .local_constant = "let {1}: {0}",
       .local_array = {"let {1} = array<{0}, {2}>(", ");"},
       .global_constant = "const {1}: {0} = {2};",
       .global_array = {"const {1} = array<{0}, {2}>(", ");"},
       .to_index = "i32({})",
       .function = {"fn {1}(", ") -> {0} {{"},
       .field = "{1}: {0},",
       .struct_end = "}",
       .struct_value = {"{0}(", ")"},
       .renames = "inverse_sqrt inverseSqrt, lerp mix",
       .has_ternary = false,
       .assigns_parameters = false,
       .has_include_guard = false},
      {.name = "msl",
       .file_suffix = "metal",
       .floats = {"float", "float{}", "f"},
       .halves = {"half", "half{}", "h"},
       .texture = "texture{}d<float>",
       .sampler = "sampler",
       .read = {"{0}.sample({0}_sampler, ", ", metal::level(0.0f))"},
       .global_constant = "constant {0} {1} = {2};",
       .global_array = {"constant {0} {1}[{2}] = {{", "}};"},
       .function = {"inline {0} {1}(", ") {{"},
       .struct_value = {"{0}{{", "}}"},
       .renames = "inverse_sqrt rsqrt, lerp mix",
       .body = {"\n#include <metal_stdlib>\nusing namespace metal;\n", ""}},
      {.name = "cpp",
       .file_suffix = "h",
       .floats = {"float", "float{}", "f"},
       // C++17 has no half.
       .halves = {"float", "float{}", "f"},
       .texture = "const Texture&",
       .read = {"{0}.sample(", ")"},
       .unused_parameter = "[[maybe_unused]] {0} {1}",
       .global_constant = "inline constexpr {0} {1} = {2};",
       .global_array = {"inline const {0} {1}[{2}] = {{", "}};"},
       .function = {"inline {0} {1}(", ") {{"},
       .struct_value = {"{0}{{", "}}"},
       .renames = "inverse_sqrt rsqrt, fract frac",
       .has_swizzles = false,
       .prelude = kCppPrelude,
       .body = {"\n// <windows.h> makes macros of these two.\n"
                "#pragma push_macro(\"min\")\n#pragma push_macro(\"max\")\n"
                "#undef min\n#undef max\n{}\nnamespace shadefit_shader {{\n",
                "\n}}  // namespace shadefit_shader\n\n"
                "#pragma pop_macro(\"min\")\n#pragma pop_macro(\"max\")\n\n"},
       .exported = "using shadefit_shader::{};\n"},
      {.name = "osl",
       .file_suffix = "osl",
       .floats = {"float", "shadefit_float{}", "", "vector"},
       .halves = {"float", "shadefit_float{}", "", "vector"},
       // A texture is the name of its file.
       .texture = "string",
       .read = {"shadefit_sample({0}, ", ")"},
       .condition = "int",
       .local_constant = "{0} {1}",
       .local_array = {"{0} {1}[{2}] = {{", "}};"},
       .global_constant = "#define {1} ({2})",
       .global_array = {},
       .splat = {"shadefit_spread{1}(", ")"},
       .renames = "inverse_sqrt inversesqrt, fract shadefit_fract, lerp mix",
       .keywords = "closure color emit illuminance illuminate inversesqrt normal shader",
       .has_saturate = false,
       .has_ternary = false,
       .has_swizzles = false,
       .has_parts_of_expressions = false,
       .has_struct_initialisers = false,
       .assigns_parameters = false,
       .prelude = kOslPrelude,
       .body = {"{}", ""}},
      {.name = "godot",
       .file_suffix = "gdshaderinc",
       .floats = {"float", "vec{}"},
       .halves = {"float", "vec{}"},
       .texture = "sampler{}D",
       .read = {"textureLod({0}, ", ", 0.0)"},
       .global_constant = "const {0} {1} = {2};",
       .global_array = {"const {0} {1}[{2}] = {{", "}};"},
       .struct_value = {"{0}(", ")"},
       .renames = "inverse_sqrt inversesqrt, atan2 atan, lerp mix",
       .keywords =
           "ALBEDO ALPHA COLOR E LIGHT NORMAL ROUGHNESS TAU TIME UV VERTEX VIEW ceil degrees "
           "determinant distance equal global group_uniforms instance inverse radians "
           "render_mode round shader_type source_color tan transpose trunc",
       .has_saturate = false},
  };
  return table;
}

}  // namespace

const Dialect& dialect_of(Language language) { return dialects()[std::to_underlying(language)]; }

std::vector<std::string> language_names() {
  return dialects() | std::views::transform(&Dialect::name) |
         std::ranges::to<std::vector<std::string>>();
}

Language language_named(std::string_view name) {
  const auto found = std::ranges::find(dialects(), name, &Dialect::name);
  if (found == dialects().end()) {
    throw std::invalid_argument(
        std::format("language is '{}', but must be one of {}", name, join(language_names())));
  }
  return static_cast<Language>(found - dialects().begin());
}

std::string_view file_suffix(Language language) { return dialect_of(language).file_suffix; }

std::string Syntax::global(std::string_view name) const {
  return emitted_name(prefix, header, name);
}

std::string Syntax::type(const Type& of) const {
  if (of.record) {
    return global(of.record->name);
  }
  if (of.kind == Type::Kind::condition) {
    return std::string(dialect.condition);
  }
  if (of.kind == Type::Kind::texture) {
    return fill_in(dialect.texture, of.lanes);
  }
  const Dialect::Numbers& numbers = of.half ? dialect.halves : dialect.floats;
  if (of.lanes == 3 && !numbers.triple.empty()) {
    return std::string(numbers.triple);
  }
  return fill_in(of.lanes == 1 ? numbers.scalar : numbers.vector, of.lanes);
}

std::string Syntax::literal(double value, bool half) const {
  const auto narrow = static_cast<float>(half ? round_to_half(value) : value);
  if (!std::isfinite(narrow)) {
    throw std::invalid_argument(
        std::format("the constant {} does not fit in {}", value, half ? "a half" : "float32"));
  }
  const float size = std::isnormal(narrow) ? abs(narrow) : 0.0F;
  // The shortest form of 0.0001 is 1e-04, which is not how people write it.
  char digits[32];
  const auto form = size == 0.0F || (size >= 1e-4F && size < 1e9F) ? std::chars_format::fixed
                                                                   : std::chars_format::scientific;
  std::string text(digits, std::to_chars(digits, std::end(digits), size, form).ptr);
  if (!text.contains('.')) {
    text.insert(std::min(text.find('e'), text.size()), ".0");
  }
  return std::format("{}{}{}", narrow < 0.0F && size > 0.0F ? "-" : "", text,
                     (half ? dialect.halves : dialect.floats).literal_suffix);
}

std::string Syntax::intrinsic(std::string_view name) const {
  const std::vector<std::string> words = split_names(dialect.renames);
  for (std::size_t i = 0; i < words.size(); i += 2) {
    if (words[i] == name) {
      return words[i + 1];
    }
  }
  return std::string(name);
}

}  // namespace shadefit::expr
