#pragma once

#include "shadefit/expr/formula.h"

namespace shadefit::expr {

/// Domains from rows like {"n, l, v", unit_vector()}.
inline Domains domain_table(std::initializer_list<std::pair<std::string_view, Domain>> rows) {
  Domains domains;
  for (const auto& [names, domain] : rows) {
    for (const std::string& name : split_names(names)) {
      domains[name] = domain;
    }
  }
  return domains;
}

}  // namespace shadefit::expr
