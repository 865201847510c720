// The optics header: exact forms, fits, the split sum, and each material's and film's own.
#pragma once

#include "shadefit/optics/fits.h"
#include "shadefit/optics/reference.h"
#include "shadefit/products/products.h"

namespace shadefit::optics {

/// A material that gets its own Fresnel fit.
struct Material {
  std::string name;
  /// Columns of n and kappa, then of the weights of one channel or of three.
  Columns spectrum;

  void each_setting(this auto& self, auto visit) {
    visit("name", self.name, required());
    visit("spectrum", self.spectrum);
  }
};

struct Settings {
  std::size_t dfg_size = 128;
  DfgLayout dfg_layout = DfgLayout::warped;
  std::vector<Material> materials{{"glass", {{1.5}, {0.0}, {1.0}}},
                                  {"water", {{4.0 / 3.0}, {0.0}, {1.0}}}};
  std::vector<Film> films{Film{}};

  void each_setting(this auto& self, auto visit) {
    visit("dfg_size", self.dfg_size, closed(2, 4096));
    visit("dfg_layout", self.dfg_layout);
    visit("materials", self.materials);
    visit("films", self.films);
  }
};

/// `observer` turns the films' spectra into colours, as in thin_film_colour.
Products products(const Settings& settings, const Columns& observer);

}  // namespace shadefit::optics
