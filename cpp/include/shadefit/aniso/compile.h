// From an artist's maps to the textures that ship, in one call:
//
//   aniso::Material material{.size = {1024, 1024}, .roughness = roughness_channel};
//   for (const auto& [role, texture] : aniso::compile(material).textures) { upload(texture); }
#pragma once

#include <string>
#include <utility>

#include "shadefit/aniso/filter.h"
#include "shadefit/texture/blocks.h"

namespace shadefit::aniso {

/// The shader that will read the textures: one of our header's two, or an engine's stock one.
enum class Shader { matrix, compact, gltf, hdrp, unreal, filament };
constexpr auto names_of(Shader /*value*/) {
  return std::array{"matrix", "compact", "gltf", "hdrp", "unreal", "filament"};
}

/// How the codes of a matrix or compact map are chosen.
enum class Codes { error, nearest };
constexpr auto names_of(Codes /*value*/) { return std::array{"error", "nearest"}; }

/// Eight bits hold an alpha if they keep it within this share of its value.
inline constexpr double kAlphaTolerance = 0.15;

struct Encoding {
  Shader target = Shader::matrix;
  /// Writes the round lobe with the same peak, and no direction maps. With anisotropy on, the stock
  /// shaders of glTF and Filament lose the normal map from their highlight. Left open, they get
  /// round lobes where that is the smaller loss.
  std::optional<bool> isotropic = std::nullopt;
  /// BC4, BC5 and BC7, or else 16 bits a channel. Left open, blocks are used unless they would
  /// lose an alpha or Direct3D would reject them.
  std::optional<bool> compress = std::nullopt;
  Codes codes = Codes::error;
  /// Left open, green points down for Unreal only.
  std::optional<bool> green_is_down = std::nullopt;

  void each_setting(this auto& self, auto visit) {
    visit("target", self.target);
    visit("isotropic", self.isotropic);
    visit("compress", self.compress);
    visit("codes", self.codes);
    visit("green_is_down", self.green_is_down);
  }
};

constexpr auto names_of(Method /*value*/) {
  return std::array{"fitted", "sggx", "estimation", "lean", "vmf", "box"};
}
constexpr auto names_of(Kernel /*value*/) { return std::array{"box", "tent"}; }

struct Filter {
  Method method = Method::fitted;
  Kernel kernel = Kernel::box;

  void each_setting(this auto& self, auto visit) {
    visit("method", self.method);
    visit("kernel", self.kernel);
  }
};

struct Error {
  double rms = 0.0;
  double max = 0.0;
};

/// What encoding did to a level's lobes.
struct LevelReport {
  texture::Size size;
  Error normal_degrees = {};
  Error alpha_t = {};
  Error alpha_b = {};
  Repairs repaired = {};
};

/// The mean total variation of some of a level's lobes from the top texels that they cover.
struct FilterScore {
  int level = 0;
  double filtered = 0.0;
  /// Of the lobes that the shader gets from the textures.
  double stored = 0.0;
};

struct Compiled {
  /// By role, with the normal map first.
  std::vector<std::pair<std::string, texture::Encoded>> textures;
  std::vector<LevelReport> levels;
  bool green_is_down = false;
  bool isotropic = false;
  /// Whether the maps after the normal's took 16 bits because 8 would lose an alpha.
  bool widened_for_alpha = false;
  /// A chain of one level has none.
  std::optional<FilterScore> score = std::nullopt;
};

/// Filters and encodes, on all threads. The top level is never held whole as floats.
Compiled compile(const Material& material, const Encoding& encoding = {}, const Filter& filter = {},
                 const texture::BlockEncoder& encoder = {});

/// Unit normals, and matrices (xx, xy, yy).
struct LobeImages {
  texture::ImageView<const float> normal;
  texture::ImageView<const float> matrix;
};

/// Encodes the first levels of a mip chain, top first.
Compiled encode_mips(std::span<const LobeImages> levels, const Encoding& encoding = {},
                     const texture::BlockEncoder& encoder = {});

}  // namespace shadefit::aniso
