// Lookup tables that know their axes, their lookup function and their error.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "shadefit/eval/formula.h"
#include "shadefit/lut/axis.h"

namespace shadefit::lut {

inline constexpr std::size_t kMaxTexels = std::size_t{1} << 26U;

enum class Texel { float32, float16, unorm16, unorm8 };

/// What a texel of this format gives back for a value.
double quantise(double value, Texel texel);

/// Ground truth on every combination of the axes' values (each rising), the last axis fastest and
/// then the channels. Taking whole axes lets a baker share work along rows.
using GridTarget = std::function<Column(const Columns& axes)>;

GridTarget on_grid(Target target);

struct Error {
  double max = 0.0;
  double rms = 0.0;
};

/// The last axis is the texture's u, the one before it v, and the one before that w.
struct Lut {
  std::string name;
  expr::About about;
  std::vector<Axis> axes;
  std::size_t channels = 1;
  /// What the texels hold, unquantised.
  Column data;
  /// A value is offset + scale * texel, per channel. Empty if texels hold the values themselves.
  Column scale;
  Column offset;
  /// Empty in a table that was loaded.
  GridTarget truth;
  /// The lookup takes its inputs from the last axis to the first. That lets it match the exact
  /// function's order while the texture keeps its layout.
  bool width_first = false;
  /// The format to store it in, if not the default.
  std::optional<Texel> texel = std::nullopt;
  /// What measure() gave, if the caller kept it.
  std::optional<std::array<Error, 4>> errors = std::nullopt;

  /// `texel`, or else float16 if the values fit it, and float32 if not.
  [[nodiscard]] Texel stored_as() const;
  /// NAME_lookup, or NAME_lut if the inputs come width first.
  [[nodiscard]] std::string lookup_name() const;
  /// The same table with every channel remapped to [0, 1], as unorm formats need.
  [[nodiscard]] Lut normalised() const;
  /// For each Texel: the error of linear filtering and quantisation against the truth, at the
  /// texels and between them.
  [[nodiscard]] std::array<Error, 4> measure() const;
  /// The most that a GPU adds to that by rounding its position to 1/256 of a texel.
  [[nodiscard]] double sampler_error() const;
  /// The shader function, of the texture and then the inputs. Its comment gives the error.
  [[nodiscard]] expr::Formula lookup() const;
};

/// The table, with a lookup that takes its inputs from the last axis to the first.
Lut looked_up_width_first(Lut table);

/// Throws std::invalid_argument for faulty axes, too many texels, or a truth that is not finite.
Lut tabulate(std::string name, expr::About about, std::vector<Axis> axes, GridTarget truth);

}  // namespace shadefit::lut
