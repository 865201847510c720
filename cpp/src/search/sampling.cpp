#include "search/sampling.h"

#include <algorithm>
#include <chrono>
#include <list>

#include "fit/held_out.h"

namespace shadefit::search {
namespace {

/// The seconds that the target takes for each point, from calls of growing size. The first calls
/// are mostly overhead, so it goes on until one has taken long enough to tell.
double seconds_a_point(const fit::Problem& problem, double patience) {
  const Columns points = fit::Sampler(problem, {.probes = 4096}, 0).random_points(0).box;
  for (std::size_t count = 1;; count *= 4) {
    Columns some = points;
    for (Column& column : some) {
      column.resize(count);
    }
    const auto start = std::chrono::steady_clock::now();
    problem.target(some);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if ((taken.count() > patience && count > 1) || count == row_count(points)) {
      return taken.count() / static_cast<double>(count);
    }
  }
}

}  // namespace

fit::Options sampling_for(const fit::Problem& problem, const Options& options) {
  constexpr std::array kSides{257UZ, 41UZ, 13UZ, 7UZ};
  const std::size_t inputs = problem.inputs.size();
  fit::Options sampling{.power = options.power,
                        .seed = options.seed,
                        .grid = kSides.at(inputs - 1),
                        .probes = 4096 * inputs,
                        .iterations = 40};
  if (problem.table || std::isinf(options.seconds)) {
    return sampling;
  }
  const double affordable = options.seconds / seconds_a_point(problem, 0.004 * options.seconds);
  // Closing in on the peaks of every fit's error takes about a million points.
  sampling.sparing = affordable < 3e6;
  if (sampling.sparing) {
    // Two sets of probes then take under a third of the time.
    sampling.probes = static_cast<std::size_t>(
        clamp(0.15 * affordable, 16.0, 8192.0 * static_cast<double>(inputs)));
  }
  return sampling;
}

Target with_memory(Target target) {
  static constexpr std::size_t kCalls = 64;
  using Calls = std::list<std::pair<Columns, Columns>>;
  return [target = std::move(target), calls = std::make_shared<Calls>()](const Columns& x) {
    const auto known = std::ranges::find(*calls, x, &Calls::value_type::first);
    if (known == calls->end()) {
      calls->emplace_front(x, target(x));
      calls->resize(std::min(calls->size(), kCalls));
    } else {
      calls->splice(calls->begin(), *calls, known);
    }
    return calls->front().second;
  };
}

Split split_rows(const fit::Problem& problem, const Options& options) {
  const std::size_t rows = problem.table ? row_count(problem.table->x) : 0;
  // A very short table cannot spare any, and a long one pins a formula down by itself.
  if (!problem.table || rows < 12 || std::cmp_greater(rows, 20 * options.max_ops)) {
    return {problem, {}};
  }
  const std::vector<std::size_t> hand = fit::deal_rows(problem, 6).at(0);
  const auto table = fit::Sampler(problem, {}, problem.table->y.size()).probes(0);
  const fit::Dataset seen = table->rows(fit::other_rows(rows, hand));
  std::vector<std::size_t> trusted;
  std::ranges::copy_if(hand, std::back_inserter(trusted),
                       [&](auto row) { return table->weights[0][row] > 0.0; });
  const fit::Dataset unseen = table->rows(trusted);
  Split split{problem, {unseen.x, unseen.y}};
  split.seen.table = {seen.x, seen.y};
  if (problem.weight) {
    fit::Dataset given = *table;
    given.weights = problem.weight(table->x);
    split.seen.weight = [weights = given.rows(fit::other_rows(rows, hand)).weights](
                            const Columns&) { return weights; };
  }
  return split;
}

}  // namespace shadefit::search
