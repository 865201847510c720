// Tables that are part of a header's text. lut::embedded makes one from a LUT.
#pragma once

#include "shadefit/emit/header.h"

namespace shadefit::expr {

struct EmbeddedTable {
  /// From a texel's index to its value. It is printed as a read of `values`, whatever its body is.
  FunctionPtr fetch;
  /// The function that users call. It calls no other than `fetch`.
  FunctionPtr lookup;
  /// The lanes of each texel in turn.
  Column values;
};

/// The header, with these tables after its formulas.
std::string emit(const Header& header, std::span<const EmbeddedTable> tables, Language language,
                 std::string_view prefix = "sf_");

}  // namespace shadefit::expr
