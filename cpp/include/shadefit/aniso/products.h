#pragma once

#include "shadefit/products/products.h"

namespace shadefit::aniso {

/// The aniso header, which has no settings. For a material's textures, see compile.h.
Products products();

}  // namespace shadefit::aniso
