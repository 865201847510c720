#pragma once

#include "shadefit/eval/formula.h"

namespace shadefit::aniso {

/// The functions of the aniso header.
std::vector<expr::Formula> shader_formulas();

}  // namespace shadefit::aniso
