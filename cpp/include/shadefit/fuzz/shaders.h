// The functions of the fuzz header.
#pragma once

#include "shadefit/emit/header.h"
#include "shadefit/fuzz/fits.h"

namespace shadefit::fuzz {

/// Every formula that needs no fitted constant.
std::vector<expr::Formula> shader_formulas();

/// G and Q in closed form, which are too long for a shader.
std::vector<expr::Formula> reference_formulas();

/// The fits that all materials share, with the per-pixel ambient light that uses them.
struct SharedFits {
  explicit SharedFits(double max_density = 1.0);

  fit::Fit g;
  fit::Fit q;
  fit::Fit mean_p_s;
  fit::Fit schlick_normalisation;
  std::vector<expr::Formula> formulas;
};

struct Material {
  std::string name = "material";
  double density = 0.2;
  double spread = 0.2;
  double tilt = 0.0;
  Phase phase = Phase::sggx;
  /// Empty for the exact form, which only SGGX fibres have.
  std::optional<Form> form = Form::refined;
  /// Adds back the light that is scattered again on its way out, which the talk drops.
  bool preserve_energy = true;
  /// Fits ambient light to its true integral, in place of the talk's split.
  bool fitted_ambient = true;
  /// Adds the deferred variant, which uses the next two.
  bool deferred = false;
  double brightness = 5.0;
  double wrap = 0.2;
};

/// One material's drop-in functions, with its constants folded in.
struct BakedMaterial {
  BakedMaterial(const Material& material, const SharedFits& shared);

  std::vector<fit::Fit> fits;
  /// By the name of a fit: the talk's form of it.
  std::map<std::string, fit::Fit> rivals;
  std::vector<expr::Constant> constants;
  std::vector<expr::Formula> formulas;
};

}  // namespace shadefit::fuzz
