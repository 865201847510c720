#include "search/chain.h"

#include <algorithm>

#include "shadefit/parallel/parallel.h"

namespace shadefit::search {
namespace {

// Temperatures are in units of the logarithm of the error.
constexpr double kHot = 0.5;
constexpr double kCold = 0.1;
/// What an op must gain, in the same units, to be worth keeping.
constexpr double kRent = 0.03;
/// The share of walks that start from nothing.
constexpr double kFresh = 0.5;
/// The shortest walk, in steps per op of its budget.
constexpr double kLength = 200.0;
constexpr int kIterations = 20;

}  // namespace

Chain::Chain(int inputs, int outputs, const Options& options, std::uint64_t stream)
    : inputs_(inputs), outputs_(outputs), options_(options), random_(options.seed, stream) {}

void Chain::adopt(const Program& program, const Points& points, Workspace& workspace) {
  const auto tuner = SHADEFIT_DISPATCH(tune);
  current_.program = program;
  const double least_squares = tuner(current_.program, points, {2, 10}, workspace).norm;
  const Tuned tuned = tuner(current_.program, points, {kScorePower, 10}, workspace);
  current_.score = tuned.norm + tuned.noise;
  peakiness_ = std::isfinite(current_.score) ? tuned.norm / max(least_squares, 1e-300) : 1.0;
  SHADEFIT_DISPATCH(survey)(current_.program, points, workspace, spreads_);
}

void Chain::restart(const Points& points, const Shelf& known, Workspace& workspace) {
  // Most walks use the whole budget. The others fill in the front, and seed those above them.
  const int spare = options_.max_ops - outputs_;
  budget_ = options_.max_ops -
            (random_.uniform() < 0.8 ? 0 : static_cast<int>(random_.below(spare / 2 + 1)));
  const Candidate& parent = known[std::max(0, budget_ - static_cast<int>(random_.below(3)))];
  const bool afresh = !std::isfinite(parent.score) || random_.uniform() < kFresh;
  adopt(afresh ? seed_program(inputs_, outputs_, random_) : parent.program, points, workspace);

  // Walks lengthen with the search, so a short search still cools and a long one goes deep.
  const double length =
      max(kLength * budget_, 0.3 * static_cast<double>(steps_taken_)) * random_.uniform(0.5, 1.5);
  steps_left_ = static_cast<std::uint64_t>(length);
  temperature_ = kHot * (afresh ? 1.0 : random_.uniform(0.3, 1.0));
  // With more inputs each op gains less, so the same heat would melt everything.
  temperature_ /= inputs_ > 1 ? 2.5 : 1.0;
  cooling_ = pow(kCold / kHot, 1.0 / length);
}

void Chain::step(const Points& points, Workspace& workspace) {
  const int price = options_.transcendental_price;
  Program child = current_.program;
  if (!mutate(child, spreads_, budget_, price, random_)) {
    return;
  }
  // Drawing the Metropolis threshold first lets the tuner drop a loser after a step or two.
  const double allowance = -temperature_ * log(1.0 - random_.uniform()) +
                           kRent * (current_.program.price(price) - child.price(price));
  const double threshold = current_.score * exp(allowance);
  const double hopeless = threshold / max(1.0, 0.9 * peakiness_);
  const auto tuner = SHADEFIT_DISPATCH(tune);
  const Tuned rough = tuner(child, points, {2, kIterations, hopeless}, workspace);
  if (!(rough.norm + rough.noise < hopeless)) {
    return;
  }
  const Tuned fine = tuner(child, points, {kScorePower, 6, threshold}, workspace);
  const Column constants = child.constants();
  const bool is_tame = std::all_of(constants.begin(), constants.end(),
                                   [&](double c) { return abs(c) < points.largest_constant; });
  if (const double score = fine.norm + rough.noise; score < threshold && is_tame) {
    current_ = {child, score};
    peakiness_ = fine.norm / max(rough.norm, 1e-300);
    SHADEFIT_DISPATCH(survey)(child, points, workspace, spreads_);
  }
}

Shelf Chain::walk(const Points& points, const Shelf& known, std::uint64_t steps,
                  Workspace& workspace) {
  Shelf best;
  // The working points may have changed since the last walk.
  if (steps_left_ > 0) {
    adopt(Program(current_.program), points, workspace);
  }
  for (; steps > 0; --steps, --steps_left_, ++steps_taken_) {
    if (steps_left_ == 0 || !std::isfinite(current_.score)) {
      restart(points, known, workspace);
    }
    step(points, workspace);
    temperature_ *= cooling_;
    Candidate& rival = best[current_.program.price(options_.transcendental_price)];
    if (current_.score < rival.score) {
      rival = current_;
    }
    if (steps % 64 == 0) {
      parallel::checkpoint();
    }
  }
  return best;
}

}  // namespace shadefit::search
