#include "common.h"
#include "shadefit/shader/import.h"

SHADEFIT_TOPIC(_shader) {
  using namespace shadefit;
  using Words = bindings::Packed<std::uint32_t>;
  py::enum_<shader::Direction>(m, "Direction")
      .value("IN", shader::Direction::in)
      .value("OUT", shader::Direction::out)
      .value("INOUT", shader::Direction::inout);
  m.def(
      "import_function",
      [](const Words& words, std::string symbol, std::string name, expr::About about,
         std::vector<shader::Direction> directions,
         const std::map<std::string, std::optional<Range>>& ranges,
         std::map<std::string, Column> constants) {
        expr::Domains domains;
        for (const auto& [argument, range] : ranges) {
          domains[argument] = range ? expr::Domain(*range) : expr::unit_vector();
        }
        return shader::import_function(bindings::read_span(words),
                                       {std::move(symbol), std::move(name), std::move(about),
                                        std::move(directions), domains, std::move(constants)});
      },
      "words"_a, "symbol"_a, "name"_a, "about"_a, "directions"_a, "ranges"_a, "constants"_a,
      "A range of None stands for unit vectors.");
}
