// The values that a formula's arguments may take.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "shadefit/math/range.h"
#include "shadefit/math/texture.h"

namespace shadefit::expr {

struct Domain {
  Domain(Range accepted = {}) : range(accepted), typical(accepted) {}

  /// Of each lane.
  Range range;
  /// Where tests and precision checks draw values. It must be finite.
  Range typical;
  bool unit_length = false;
  /// Work on material constants alone is left out of the op count.
  bool material = false;
  std::optional<double> default_value;
  /// For a texture.
  Wrap wrap = Wrap::clamp;

  [[nodiscard]] Domain typically(double low, double high) const;
  [[nodiscard]] Domain by_default(double value) const;
  [[nodiscard]] Domain per_material() const;
};

Domain unit_vector();
Domain texture_domain(Wrap wrap);

/// By the name of an argument or of a struct's field. "function.name" overrides "name".
struct Domains : std::map<std::string, Domain> {
  Domains() = default;
  /// From rows like {"n, l, v", unit_vector()}.
  Domains(std::initializer_list<std::pair<std::string_view, Domain>> rows);
};

}  // namespace shadefit::expr
