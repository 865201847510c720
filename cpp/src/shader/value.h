// The symbolic values of a shader. Integers are whole numbers, and booleans are 0 or 1.
#pragma once

#include <functional>
#include <optional>

#include "shadefit/expr/expr.h"
#include "shader/module.h"

namespace shadefit::shader {

struct Value {
  const Type* type = nullptr;
  /// In the order of their declaration. Those of a matrix go column by column.
  Exprs scalars = {};

  /// The part that starts at this scalar.
  [[nodiscard]] Value part(const Type& part_type, std::size_t offset) const;
  [[nodiscard]] Value part(std::size_t index) const;
  [[nodiscard]] bool is_known() const;
  /// A scalar or vector as one node. A vector of equal lanes becomes that scalar if `may_narrow`.
  [[nodiscard]] Expr packed(bool may_narrow = false) const;
};

using Values = std::span<const Value>;

Value unpacked(const Type& type, const Expr& packed);

/// The value of a constant.
std::optional<double> known(const Expr& scalar);

/// A float's shortest decimal, which is what its author wrote: 0.1, and not 0.10000000149.
double as_float(float value);

Expr is_less(const Expr& a, const Expr& b);
Expr is_at_most(const Expr& a, const Expr& b);
Expr is_equal(const Expr& a, const Expr& b);
Expr choose(const Expr& boolean, const Expr& if_true, const Expr& if_false);
Value choose(const Expr& boolean, const Value& if_true, const Value& if_false);
inline Expr both(const Expr& a, const Expr& b) { return choose(a, b, 0.0); }
inline Expr either(const Expr& a, const Expr& b) { return choose(a, 1.0, b); }
inline Expr opposite(const Expr& a) { return choose(a, 0.0, 1.0); }

using Lanewise = std::function<Expr(const Exprs&)>;

/// Applies the function to each lane. A scalar operand serves every lane.
Value each_lane(const Type& type, Values operands, const Lanewise& function);
/// The same for a function that takes vectors too, which then stay whole in emitted code.
Value all_lanes(const Type& type, Values operands, const Lanewise& function);

Expr dot_product(const Value& a, const Value& b);

/// The instructions that only compute. Both throw std::invalid_argument for one with no such form.
Value compute(spv::Op op, const Type& type, Values operands);
/// Those of the instruction set GLSL.std.450, which HLSL's intrinsics become too.
Value call_built_in(std::uint32_t which, const Type& type, Values operands);

}  // namespace shadefit::shader
