// The wet header, for one liquid on one kind of solid.
#pragma once

#include "shadefit/products/products.h"
#include "shadefit/wet/fits.h"

namespace shadefit::wet {

Products products(const Liquid& liquid = {});

}  // namespace shadefit::wet
