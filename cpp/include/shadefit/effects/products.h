// The effects headers, one for each subject, and the textures that they read.
#pragma once

#include "shadefit/effects/caustic.h"
#include "shadefit/effects/glass_fits.h"
#include "shadefit/effects/shaders.h"
#include "shadefit/products/products.h"

namespace shadefit::effects {

struct Settings {
  Droplet droplet = {};
  Eye eye = {};
  double ice_ior = 1.31;
  double glass_ior = 1.5;
  /// The caustics' tilts and rows. The cone's table is twice as fine.
  std::size_t lut_size = 32;
  int parallax_steps = kParallaxSteps;
  int parallax_secants = kParallaxSecants;
  std::size_t texture_size = 256;
  std::uint64_t seed = 0;

  void each_setting(this auto& self, auto visit) {
    visit("droplet", self.droplet);
    visit("eye", self.eye);
    visit("ice_ior", self.ice_ior, kIceIndices);
    visit("glass_ior", self.glass_ior, kGlassIndices);
    visit("lut_size", self.lut_size, closed(2, 256));
    visit("parallax_steps", self.parallax_steps, closed(1, 256));
    visit("parallax_secants", self.parallax_secants, closed(1, 8));
    visit("texture_size", self.texture_size, closed(128, 8192));
    visit("seed", self.seed, at_least(0));
  }
};

std::vector<Products> products(const Settings& settings = {});

}  // namespace shadefit::effects
