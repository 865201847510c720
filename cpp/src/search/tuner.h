// Fits a candidate's constants on a few points, in about a microsecond a step. Ceres takes longer
// than that to start, so it gets only the winners.
#pragma once

#include "search/program.h"
#include "shadefit/simd/isa.h"

namespace shadefit::search {

inline constexpr int kMaxPoints = 320;

/// The points that candidates are judged on. `count` is a multiple of 8.
struct alignas(64) Points {
  double x[kMaxInputs][kMaxPoints];
  double y[kMaxOutputs][kMaxPoints];
  double weights[kMaxOutputs][kMaxPoints];
  int count;
  /// Constants that only cancel each other drift without bound, and then overflow half precision.
  double largest_constant;
};

/// One thread's scratch memory.
struct alignas(64) Workspace {
  double values[kMaxValues][kMaxPoints];
  double adjoints[kMaxValues][kMaxPoints];
  /// The weighted errors, then their derivatives by each constant, with the outputs end to end.
  double rows[(kMaxConstants + 1) * kMaxOutputs * kMaxPoints];
  double gram[(kMaxConstants + 1) * (kMaxConstants + 1)];
  double factor[kMaxConstants * kMaxConstants];
};

/// A value's statistics over the points, from which mutations choose their constants.
struct Spread {
  double low, high, mean;
};

struct Tuning {
  /// Of the norm that is minimised: a power of two.
  int power = 2;
  int iterations = 10;
  /// It gives up once the norm is unlikely to get below this.
  double hopeless = kInfinity;
};

struct Tuned {
  /// The power mean of the weighted errors; infinite if the program is undefined at a point.
  double norm = kInfinity;
  /// About how far rounding the constants to float32 moves the errors.
  double noise = 0.0;
};

/// Levenberg-Marquardt on the program's constants.
template <simd::Isa>
Tuned tune(Program& program, const Points& points, const Tuning& tuning, Workspace& workspace);

/// Fills in one Spread per value.
template <simd::Isa>
void survey(const Program& program, const Points& points, Workspace& workspace, Spread* spreads);

}  // namespace shadefit::search
