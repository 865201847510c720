#pragma once

#include "shadefit/detail/compile.h"
#include "shadefit/products/products.h"

namespace shadefit::detail_maps {

/// The detail header: every formula that depends on no material.
Products products();

/// The header that blends one material as the compiler assumed, with its constants folded in. It
/// does not depend on the material's maps. In an engine whose `v_is_up`, v is 0 at an image's
/// bottom.
expr::Header material_header(std::string name, const Material& material, bool v_is_up = false);

}  // namespace shadefit::detail_maps
