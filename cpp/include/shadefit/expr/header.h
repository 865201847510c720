// The one include for programs that write shader code: formulas, headers and emit().
#pragma once

#include "shadefit/emit/header.h"  // IWYU pragma: export
