// Fused multiply-adds, chosen alike for the interpreter and for native code.
#pragma once

#include "shadefit/expr/tape.h"

namespace shadefit::expr {

/// The tape's steps, with each product that `runs` and that only one sum uses merged into that sum.
/// Such a product no longer runs.
std::vector<Step> with_fused_products(const Tape& tape, std::vector<bool>& runs);

}  // namespace shadefit::expr
