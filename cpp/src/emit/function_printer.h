#pragma once

#include <string>

#include "emit/syntax.h"

namespace shadefit::expr {

/// A function's signature and body.
std::string print_function(const Function& function, const Syntax& syntax);

std::string print_record(const Record& record, const Syntax& syntax);

}  // namespace shadefit::expr
