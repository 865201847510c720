// Fuzzes the C++ side of our OBJ and PLY readers, and what their results go through next, under
// the sanitizers: see scripts/check_portability.sh.
#include <stdexcept>

#include "shadefit/mesh/text.h"
#include "shadefit/mesh/triangulate.h"
#include "shadefit/mesh/winding.h"

namespace {

using namespace shadefit::mesh;

void read_obj(std::string_view text) {
  const Obj obj = parse_obj(text);
  std::vector<std::int64_t> vertices(obj.corners.size());
  std::vector<double> positions;
  for (const Corner& corner : split_seams(obj.corners, obj.attributes[0].size() / 3, vertices)) {
    positions.append_range(std::span(obj.attributes[0]).subspan(3 * corner[0], 3));
  }
  const std::vector<std::int64_t> sizes(std::from_range, obj.sizes);
  find_winding({positions, triangulate(positions, vertices, sizes)},
               std::vector<double>(positions.size()));
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  for (const bool is_obj : {true, false}) {
    try {
      is_obj ? read_obj(text) : static_cast<void>(parse_numbers(text, 0));
    } catch (const std::invalid_argument&) {
      continue;  // A refusal is a right result.
    }
  }
  return 0;
}
