#pragma once

#include "emit/dialect.h"
#include "shadefit/emit/tables.h"

namespace shadefit::expr {

/// An embedded table's array, and the function that reads it.
std::string print_texels(const EmbeddedTable& table, const Syntax& syntax);

}  // namespace shadefit::expr
