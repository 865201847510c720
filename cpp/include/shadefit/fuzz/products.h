// The fuzz header: general functions, and drop-in ones for each material.
#pragma once

#include "shadefit/fuzz/shaders.h"
#include "shadefit/products/products.h"
#include "shadefit/slab/slab.h"

namespace shadefit::fuzz {

/// The form of P_s in the talk's model. Only SGGX fibres have an exact one.
enum class Tier { refined, published, exact };
constexpr auto names_of(Tier /*tier*/) { return std::array{"refined", "published", "exact"}; }

/// Our model is fitted to the slab. The talk's drops the light that is scattered more than once.
enum class Energy { preserving, published };
constexpr auto names_of(Energy /*energy*/) { return std::array{"preserving", "published"}; }

/// Ambient light is fitted to its true integral, or split as the talk does.
enum class Ambient { fitted, published };
constexpr auto names_of(Ambient /*ambient*/) { return std::array{"fitted", "published"}; }

struct Material {
  std::string name = "material";
  double density = 0.2;
  double spread = 0.2;
  double tilt = 0.0;
  /// Of the talk's model and the deferred variant. Ours always has SGGX fibres.
  Phase phase = Phase::sggx;
  Tier p_s = Tier::refined;
  Energy energy = Energy::preserving;
  Ambient ambient = Ambient::fitted;
  /// Adds the deferred variant, which uses the next two.
  bool deferred = false;
  double brightness = 5.0;
  double wrap = 0.2;

  void each_setting(this auto& self, auto visit) {
    visit("name", self.name, required());
    visit("density", self.density, required(at_least(0)));
    visit("spread", self.spread, required(closed(0, 1)));
    visit("tilt", self.tilt, angle_within(closed(0, 0.5 * kPi)));
    visit("phase", self.phase);
    visit("p_s", self.p_s);
    visit("energy", self.energy);
    visit("ambient", self.ambient);
    visit("deferred", self.deferred);
    visit("brightness", self.brightness, at_least(0));
    visit("wrap", self.wrap, closed(0, 1));
  }
};

struct Settings {
  /// The range of the functions whose density may vary per pixel.
  double max_density = 1.0;
  /// The phase functions that get the coefficient LUTs and the two-stage fit.
  std::vector<Phase> tables{Phase::sggx};
  std::size_t lut_size = 65;
  std::vector<Material> materials{{.name = "crushed_velvet", .tilt = 23.0 * (kPi / 180.0)},
                                  {.name = "deferred",
                                   .density = 0.5,
                                   .spread = 0.9,
                                   .phase = Phase::schlick,
                                   .deferred = true}};

  void each_setting(this auto& self, auto visit) {
    visit("max_density", self.max_density, kMaxDensities);
    visit("tables", self.tables);
    visit("lut_size", self.lut_size, closed(2, 1025));
    visit("materials", self.materials);
  }
};

/// One material's drop-in functions, with its constants folded in.
Products material_products(const Material& material, double max_density = Settings{}.max_density);

/// sheen_direct_light and sheen_ambient_light, which take the material as arguments.
Products per_pixel_products(double max_density);

Products products(const Settings& settings = {});

enum class SheenStandard { gltf, openpbr };
constexpr auto names_of(SheenStandard /*standard*/) { return std::array{"gltf", "openpbr"}; }

struct SheenSettings {
  /// OpenPBR's fuzz_weight. It is 1 for glTF, which has none.
  double weight = 1.0;
  slab::Rgb colour{};
  double roughness = 0.0;
  /// The RMS error of that sheen against the slab, over the slab's RMS.
  double relative_error = 0.0;
};

/// The standard's sheen that is nearest to this material, over the same Lambertian base.
SheenSettings nearest_sheen(const Material& material, const slab::Rgb& albedo,
                            const slab::Rgb& base_albedo, SheenStandard standard);

}  // namespace shadefit::fuzz
