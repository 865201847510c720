#include "shadefit/lut/embedded.h"

#include <format>

namespace shadefit::lut {

expr::EmbeddedTable embedded(const Lut& table) {
  const std::size_t texels = table.data.size() / table.channels;
  checked("the number of texels to embed", static_cast<double>(texels),
          closed(1, kMaxEmbeddedTexels));
  Column values = table.data;
  for (std::size_t i = 0; i < values.size() && !table.scale.empty(); ++i) {
    values[i] = table.offset[i % table.channels] + table.scale[i % table.channels] * values[i];
  }
  const std::vector<expr::Type> scalars(table.axes.size());
  const expr::FunctionPtr fetch = expr::record_function(
      table.name + "_texel", {}, {"index"}, std::span(scalars).first(1),
      [&](const Exprs& index) { return expr::bundle(Exprs(table.channels, index[0])); });

  const auto input_of = [&](std::size_t axis) {
    return table.width_first ? table.axes.size() - 1 - axis : axis;
  };
  std::vector<std::string> names(table.axes.size());
  for (std::size_t axis = 0; axis < table.axes.size(); ++axis) {
    names[input_of(axis)] = table.axes[axis].name;
  }
  const auto body = [&](const Exprs& inputs) {
    Expr first = 0.0;
    Exprs shares;
    for (std::size_t i = 0; i < table.axes.size(); ++i) {
      const Axis& axis = table.axes[i];
      const auto size = static_cast<double>(axis.size);
      const Expr place =
          expr::let(axis.name + "_at", axis.coordinate(inputs[input_of(i)]) * size - 0.5);
      // The comparison also turns NaN into a valid index.
      const Expr cell = expr::let(axis.name + "_cell",
                                  select(place > 0.0, min(floor(place), size - 2.0), Expr(0.0)));
      shares.push_back(expr::let(axis.name + "_blend", place - cell));
      first = i == 0 ? cell : first * size + cell;
    }
    LET(corner, first);
    const auto filtered = [&](this const auto& self, std::size_t axis, std::size_t stride,
                              std::size_t skipped) -> Expr {
      if (axis == table.axes.size()) {
        return expr::let("texel", expr::call(fetch, Exprs{corner + static_cast<double>(skipped)}));
      }
      stride /= table.axes[axis].size;
      const Expr low = self(axis + 1, stride, skipped);
      return lerp(low, self(axis + 1, stride, skipped + stride), shares[axis]);
    };
    return filtered(0, texels, 0);
  };
  expr::About about = table.about;
  const Error error =
      (table.errors ? *table.errors : table.measure()).at(std::to_underlying(Texel::float32));
  about.summary += " It needs no texture.";
  about.accuracy = std::format("max {}, RMS {:.2g}", expr::at_most(error.max), error.rms);
  return {fetch, expr::record_function(table.name + "_embedded", about, names, scalars, body),
          std::move(values)};
}

}  // namespace shadefit::lut
