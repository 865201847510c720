// A small LUT as an array in the header, so that it needs no file and no sampler.
#pragma once

#include "shadefit/emit/tables.h"
#include "shadefit/lut/lut.h"

namespace shadefit::lut {

/// Direct3D 11 gives one shader this many constant vectors, for all the arrays that it reads.
inline constexpr std::size_t kMaxEmbeddedTexels = 4096;

/// Its function is NAME_embedded, of the table's inputs alone. Throws std::invalid_argument if the
/// table is too large.
expr::EmbeddedTable embedded(const Lut& table);

}  // namespace shadefit::lut
