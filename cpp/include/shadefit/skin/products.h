// The skin header: curvature functions, and the LUTs and fits of each profile.
#pragma once

#include "shadefit/products/products.h"
#include "shadefit/skin/reference.h"
#include "shadefit/skin/separable.h"

namespace shadefit::skin {

struct Material {
  std::string name = "human";
  /// That of d'Eon and Luebke, if empty.
  std::optional<Profile> profile = std::nullopt;

  void each_setting(this auto& self, auto visit) {
    visit("name", self.name, required());
    visit("profile", self.profile);
  }
};

struct Settings {
  /// The range of the LUTs and fits, in 1/mm.
  double max_curvature = 1.0;
  /// The diffuse table's rows and columns.
  std::array<std::size_t, 2> size{32, 32};
  Layout layout = Layout::warped;
  std::size_t ambient_size = 64;
  ShadowTable shadow = {};
  /// Of the screen-space blur.
  int taps = 11;
  std::vector<Material> materials{Material{}};

  void each_setting(this auto& self, auto visit) {
    visit("max_curvature", self.max_curvature, kMaxCurvatures);
    visit("size", self.size, kTableSides);
    visit("layout", self.layout);
    visit("ambient_size", self.ambient_size, kTableSides);
    visit("shadow", self.shadow);
    visit("taps", self.taps, kTapCounts);
    visit("materials", self.materials);
  }
};

Products products(const Settings& settings = {});

}  // namespace shadefit::skin
