// Fits a candidate's constants on a few points, in about a microsecond a step. Ceres takes longer
// than that to start, so it gets only the winners.
#pragma once

#include "search/program.h"
#include "shadefit/simd/isa.h"

namespace shadefit::search {

inline constexpr int kMaxPoints = 648;
inline constexpr int kMaxSites = 32;
inline constexpr int kMaxTrials = 1024;

/// The points that candidates are judged on. `count` is a multiple of 8.
struct alignas(64) Points {
  double x[kMaxInputs][kMaxPoints];
  double y[kMaxOutputs][kMaxPoints];
  double weights[kMaxOutputs][kMaxPoints];
  int count;
  /// Constants that only cancel each other drift without bound, and then overflow half precision.
  double largest_constant;
  /// A short table cannot settle more.
  std::size_t most_constants;
  /// Of the emitted code's format.
  double epsilon;
};

/// One thread's scratch memory.
struct alignas(64) Workspace {
  double values[kMaxValues][kMaxPoints];
  double adjoints[kMaxValues][kMaxPoints];
  /// The weighted errors, then their derivatives by each constant, with the outputs end to end.
  double rows[(kMaxConstants + 1) * kMaxOutputs * kMaxPoints];
  /// The derivatives of the weighted errors by the value at each site.
  double sites[kMaxSites * kMaxOutputs * kMaxPoints];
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
  /// About how far rounding, in the emitted code's format, moves the errors.
  double noise = 0.0;
};

/// Levenberg-Marquardt on the program's constants.
template <simd::Isa>
Tuned tune(Program& program, const Points& points, const Tuning& tuning, Workspace& workspace);

/// An operand of a line or, if `line` is negative, the output numbered `operand`.
struct Site {
  int line;
  int operand;
};

/// A small multiple of a value, added at a site or, if it `scales`, to a factor there.
struct Trial {
  int site;
  /// One of the program's values, or after those, of the extras.
  int value;
  bool scales;
  /// The share of the squared error that it would remove, once every constant is fitted again.
  double gain;
};

struct Screening {
  Site sites[kMaxSites];
  int site_count = 0;
  Line extras[kMaxExtras];
  int extra_count = 0;
  Trial trials[kMaxTrials];
  int trial_count = 0;
};

/// Fills in each trial's gain, to first order. That is about fifty times quicker than tuning it.
template <simd::Isa>
void screen(Program& program, const Points& points, int power, Screening& screening,
            Workspace& workspace);

/// The inverse of the Gauss-Newton Hessian of the squared error, row by row, which says what moving
/// a constant costs and how the others make up for it. False if the program is undefined.
template <simd::Isa>
bool covariance(Program& program, const Points& points, int power, Workspace& workspace,
                double* matrix);

/// Fills in one Spread per value.
template <simd::Isa>
void survey(Program& program, const Points& points, Workspace& workspace, Spread* spreads);

}  // namespace shadefit::search
