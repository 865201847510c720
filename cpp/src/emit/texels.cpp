#include "emit/texels.h"

#include <ranges>

#include "emit/layout.h"

namespace shadefit::expr {

std::string print_texels(const EmbeddedTable& table, const Syntax& syntax) {
  const Dialect& dialect = syntax.dialect;
  const int lanes = table.fetch->result->type.lanes;
  const std::string type = syntax.type({.lanes = lanes});
  const auto texel_of = [&](const std::vector<std::string>& parts) {
    return parts.size() == 1 ? parts[0] : std::format("{}({})", type, join(parts));
  };
  const bool is_global = !dialect.global_array.open.empty();
  const int lanes_in_item = is_global ? lanes : 1;
  std::vector<Phrase> items;
  for (const auto item : table.values | std::views::chunk(lanes_in_item)) {
    const auto literal = [&](double value) { return syntax.literal(value); };
    items.emplace_back(
        texel_of(std::vector(std::from_range, item | std::views::transform(literal))));
  }
  const std::string name = syntax.global(table.fetch->name);
  const Brackets& brackets = is_global ? dialect.global_array : dialect.local_array;
  const std::string start =
      fill_in(brackets.open, syntax.type({.lanes = lanes_in_item}), name + "s", items.size());
  const std::string array =
      Phrase::list(start, std::move(items), fill_in(brackets.close)).laid_out(is_global ? 0 : 4);

  const std::string index = fill_in(dialect.to_index, "index");
  std::vector<std::string> reads;
  for (int lane = 0; lane < lanes / lanes_in_item; ++lane) {
    reads.push_back(is_global ? std::format("{}s[{}]", name, index)
                              : std::format("{}s[{} * {} + {}]", name, lanes, index, lane));
  }
  const std::string signature = fill_in(dialect.function.open, type, name) +
                                fill_in(dialect.declaration, syntax.type({}), "index") +
                                fill_in(dialect.function.close, type, name) + "\n";
  return std::format("{}    return {};\n}}\n",
                     is_global ? array + "\n" + signature : signature + array, texel_of(reads));
}

}  // namespace shadefit::expr
