// The ways through a function that are being followed at once, and how they join again.
#pragma once

#include <map>
#include <memory>

#include "shader/value.h"

namespace shadefit::shader {

/// Which way a branch went.
struct Decision {
  Expr boolean;
  bool taken = true;

  bool operator==(const Decision& other) const {
    return boolean.node() == other.boolean.node() && taken == other.taken;
  }
};

struct Path {
  /// The path is the real one where all of these hold.
  std::vector<Decision> decisions;
  /// By the id of the variable. Shaders cannot recurse, so each id has one value at a time.
  std::map<Id, std::shared_ptr<const Value>> memory;

  void store(Id variable, Value value) {
    memory[variable] = std::make_shared<const Value>(std::move(value));
  }
};

/// One path, on which each variable holds the value of whichever of these is the real one.
Path joined(std::vector<Path> paths);

}  // namespace shadefit::shader
