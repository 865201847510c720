#pragma once

#include "shadefit/expr/tape.h"

namespace shadefit::expr {

/// An estimate, not GPU cycles: docs/architecture.md defines an op.
struct Cost {
  int ops = 0;
  /// How many of the ops are transcendental.
  int transcendentals = 0;
  int texture_reads = 0;
  /// Further ops, which keep a fit's inputs in its domain.
  int clamp_ops = 0;
};

/// Work that depends only on constants and on the inputs marked in `material` is free.
Cost cost_of(const Tape& source, std::vector<bool> material = {});

}  // namespace shadefit::expr
