#pragma once

#include "shadefit/aniso/products.h"

namespace shadefit::aniso {

inline std::vector<expr::Formula> shader_formulas() { return products().header.formulas; }

}  // namespace shadefit::aniso
