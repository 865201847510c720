#include "search/chain.h"

#include <algorithm>

#include "search/mutation.h"
#include "search/seeds.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::search {
namespace {

// Temperatures are in units of the logarithm of the error.
constexpr double kHot = 0.5;
constexpr double kCold = 0.1;
constexpr int kIterations = 20;
/// A guided edit takes about as long as this many random ones.
constexpr std::int64_t kStepsAnEdit = 6;
/// With more inputs each op gains less, so the same heat would melt everything.
constexpr double kCoolerWithMoreInputs = 2.5;
/// A move that saves an op may raise the error by this share.
constexpr double kWorthOfAnOp = 0.03;
/// This share of the walks starts anew, and the others from a leader.
constexpr double kFreshShare = 0.5;
/// This share of the new walks starts from the user's formula or the traced target.
constexpr double kOriginShare = 0.4;
constexpr double kWalkStepsAnOp = 200.0;
constexpr double kWalkShareOfPast = 0.3;
constexpr int kShorteningTries = 1;
/// These shares of the steps are guided by the residual.
constexpr double kGuidedShare = 0.1;
constexpr double kGuidedShareOfOneInput = 0.02;
constexpr double kRebuildShare = 0.3;
constexpr double kChanceToTrimAgain = 0.5;
constexpr double kChanceToGrowAgain = 0.3;

}  // namespace

Chain::Chain(int inputs, int outputs, const Options& options, std::uint64_t stream)
    : inputs_(inputs),
      outputs_(outputs),
      options_(options),
      random_(options.seed, stream),
      next_origin_(stream % 4) {}

void Chain::adopt(const Program& program, const Points& points) {
  const auto tuner = SHADEFIT_DISPATCH(tune);
  smooth_ = program;
  const Tuned rough = tuner(smooth_, points, {2, 10}, *workspace_);
  current_.program = smooth_;
  const double norm =
      tuner(current_.program, points, {score_power(options_), 10}, *workspace_).norm;
  current_.score = norm + rough.noise;
  peakiness_ = std::isfinite(current_.score) ? norm / max(rough.norm, 1e-300) : 1.0;
  SHADEFIT_DISPATCH(survey)(current_.program, points, *workspace_, spreads_);
}

void Chain::shelve() {
  const auto price =
      static_cast<std::size_t>(current_.program.price(options_.transcendental_price));
  if (price < best_.size() && current_.score < best_[price].score) {
    best_[price] = current_;
  }
}

std::int64_t Chain::cut_down(const Commons& commons, Program& program) {
  Guide guide(commons.points, options_.transcendental_price, *workspace_, random_);
  std::int64_t steps = 0;
  for (int failures = 0; program.price(options_.transcendental_price) > budget_ && failures < 8 &&
                         Clock::now() < commons.deadline;) {
    parallel::checkpoint();
    const int tries = 8 + program.size / 2;
    failures += std::isfinite(guide.trim(program, tries, kInfinity)) ? 0 : 1;
    steps += tries;
  }
  return steps;
}

std::int64_t Chain::restart(const Commons& commons) {
  // Most walks use the whole budget. The others fill in the front, and seed those above them.
  const int spare = options_.max_ops - outputs_;
  budget_ = options_.max_ops -
            (random_.uniform() < 0.8 ? 0 : static_cast<int>(random_.below(spare / 2 + 1)));
  const Candidate& parent =
      commons.leaders[std::max(0, budget_ - static_cast<int>(random_.below(3)))];
  const bool afresh = !std::isfinite(parent.score) || random_.uniform() < kFreshShare;
  Program program = afresh
                        ? seed_program(inputs_, outputs_, budget_ / options_.transcendental_price,
                                       commons.points, random_)
                        : parent.program;
  std::int64_t steps = 0;
  const std::size_t origins = commons.origins.size();
  const bool is_origin =
      next_origin_ < origins || (origins > 0 && afresh && random_.uniform() < kOriginShare);
  if (is_origin) {
    budget_ = next_origin_ < origins ? options_.max_ops : budget_;
    program = commons.origins[next_origin_ < origins ? next_origin_ : random_.below(origins)];
    next_origin_ = SIZE_MAX;
    steps = cut_down(commons, program);
  }
  adopt(program, commons.points);
  if (program.price(options_.transcendental_price) > budget_) {
    current_.score = kInfinity;
  }
  shelve();

  // Walks lengthen with the search, so a short search still cools and a long one goes deep.
  const double length =
      max(kWalkStepsAnOp * budget_, kWalkShareOfPast * static_cast<double>(steps_taken_)) *
      random_.uniform(0.5, 1.5);
  steps_left_ = static_cast<std::int64_t>(length) + steps;
  temperature_ = kHot * (afresh && !is_origin ? 1.0 : random_.uniform(0.3, 1.0));
  temperature_ /= inputs_ > 1 ? kCoolerWithMoreInputs : 1.0;
  cooling_ = pow(kCold / kHot, 1.0 / length);
  return steps;
}

double Chain::draw_threshold(int price) {
  const double allowance =
      -temperature_ * log(1.0 - random_.uniform()) +
      kWorthOfAnOp * (current_.program.price(options_.transcendental_price) - price);
  return current_.score * exp(allowance);
}

void Chain::consider(Program& child, double threshold, const Points& points) {
  // Drawing the Metropolis threshold first lets the tuner drop a loser after a step or two.
  const double hopeless = threshold / max(1.0, 0.9 * peakiness_);
  const auto tuner = SHADEFIT_DISPATCH(tune);
  const Tuned rough = tuner(child, points, {2, kIterations, hopeless}, *workspace_);
  if (!(rough.norm + rough.noise < hopeless)) {
    return;
  }
  const Program smooth = child;
  const Tuned fine = tuner(child, points, {score_power(options_), 6, threshold}, *workspace_);
  const Column constants = child.constants();
  const bool is_tame =
      constants.size() <= points.most_constants &&
      std::ranges::all_of(constants, [&](double c) { return abs(c) < points.largest_constant; });
  if (const double score = fine.norm + rough.noise; score < threshold && is_tame) {
    current_ = {child, score};
    smooth_ = smooth;
    peakiness_ = fine.norm / max(rough.norm, 1e-300);
    SHADEFIT_DISPATCH(survey)(child, points, *workspace_, spreads_);
    shelve();
  }
}

void Chain::random_step(const Points& points) {
  Program child = current_.program;
  if (mutate(child, spreads_, budget_, options_.transcendental_price, random_)) {
    consider(child, draw_threshold(child.price(options_.transcendental_price)), points);
  }
}

std::int64_t Chain::guided_step(const Points& points) {
  const auto price = [&](const Program& program) {
    return program.price(options_.transcendental_price);
  };
  Guide guide(points, options_.transcendental_price, *workspace_, random_);
  Program child = smooth_;
  const double threshold = draw_threshold(std::min(budget_, price(child) + 1));
  const double hopeless = threshold / max(1.0, 0.9 * peakiness_);
  std::int64_t edits = 0;
  double error = 0.0;
  if (price(child) == budget_ && random_.uniform() < kRebuildShare) {
    // It tears down a little, and builds again.
    do {
      error = guide.trim(child, kShorteningTries, kInfinity);
      ++edits;
    } while (error < kInfinity && random_.uniform() < kChanceToTrimAgain);
    for (; error < kInfinity && price(child) < budget_; ++edits) {
      error = guide.grow(child, budget_ - price(child));
    }
  } else {
    // It builds past the budget, and takes back what matters least.
    do {
      error = guide.grow(child, 2 + options_.transcendental_price);
      ++edits;
    } while (error < kInfinity && random_.uniform() < kChanceToGrowAgain);
    for (; error < hopeless && price(child) > budget_; ++edits) {
      error = guide.trim(child, kShorteningTries, hopeless);
    }
  }
  if (error < kInfinity && price(child) <= budget_) {
    consider(child, threshold, points);
  }
  return edits * kStepsAnEdit;
}

Shelf Chain::walk(const Commons& commons, std::int64_t steps) {
  best_ = Shelf(options_.max_ops + 1);
  // The working points may have changed since the last walk.
  if (steps_left_ > 0) {
    adopt(Program(current_.program), commons.points);
    shelve();
  }
  const double guided_share = inputs_ > 1 ? kGuidedShare : kGuidedShareOfOneInput;
  while (steps > 0 && Clock::now() < commons.deadline) {
    std::int64_t taken = 1;
    if (steps_left_ <= 0 || !std::isfinite(current_.score)) {
      taken += restart(commons);
    } else if (random_.uniform() < guided_share) {
      taken = guided_step(commons.points);
    } else {
      random_step(commons.points);
    }
    temperature_ *= pow(cooling_, static_cast<double>(taken));
    steps -= taken;
    steps_left_ -= taken;
    steps_taken_ += taken;
    parallel::checkpoint();
  }
  return std::move(best_);
}

}  // namespace shadefit::search
