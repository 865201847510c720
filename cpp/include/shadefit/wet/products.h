// The wet header, for one liquid on one kind of solid.
#pragma once

#include "shadefit/products/products.h"
#include "shadefit/wet/fits.h"

namespace shadefit::wet {

/// All of it but the coat, which takes far longer to fit.
Products wetting_products(const Liquid& liquid = {});

Products products(const Liquid& liquid = {});

}  // namespace shadefit::wet
