#include "shadefit/expr/domain.h"

#include "shadefit/expr/expr.h"

namespace shadefit::expr {

Domain Domain::typically(double low, double high) const {
  Domain changed = *this;
  changed.typical = closed(low, high);
  return changed;
}

Domain Domain::by_default(double value) const {
  Domain changed = *this;
  changed.default_value = value;
  return changed;
}

Domain Domain::per_material() const {
  Domain changed = *this;
  changed.material = true;
  return changed;
}

Domain unit_vector() {
  Domain domain = Domain().typically(-1.0, 1.0);
  domain.unit_length = true;
  return domain;
}

Domain texture_domain(Wrap wrap) {
  Domain domain;
  domain.wrap = wrap;
  return domain;
}

Domains::Domains(std::initializer_list<std::pair<std::string_view, Domain>> rows) {
  for (const auto& [names, domain] : rows) {
    for (const std::string& name : split_names(names)) {
      insert_or_assign(name, domain);
    }
  }
}

}  // namespace shadefit::expr
