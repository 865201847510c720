#include "shadefit/search/search.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <stdexcept>

#include "fit/measure.h"
#include "search/judge.h"
#include "search/polish.h"
#include "search/sampling.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::search {
namespace {

/// A run that is bounded by steps has this many chains, whatever the machine.
constexpr int kReproducibleChains = 16;
constexpr int kChainsAThread = 4;
/// Kept at each price, since the best on the search's points is not always the best once polished.
constexpr std::size_t kFinalists = 3;
/// The share of the time after which the chains stop, so that their results can be polished.
constexpr double kWalkingShare = 0.88;

fit::Problem validated(fit::Problem problem, const Options& options) {
  checked("max_ops", options.max_ops, closed(1, kMaxOps));
  checked("transcendental_price", options.transcendental_price, closed(1, 1000));
  checked("steps", static_cast<double>(options.steps), at_least(1));
  if (options.seconds != kInfinity || options.steps == UINT64_MAX) {
    checked("seconds", options.seconds, above(0));
  }
  checked("the number of inputs", static_cast<double>(problem.inputs.size()),
          closed(1, kMaxInputs));
  checked("the number of exact points", static_cast<double>(problem.pins.size()), closed(0, 8));
  if (problem.chart) {
    throw std::invalid_argument("a search needs a domain that is a box");
  }
  problem.target = problem.target ? with_memory(problem.target) : nullptr;
  const std::size_t outputs = fit::output_count(problem);
  checked("the number of outputs", static_cast<double>(outputs), closed(1, kMaxOutputs));
  checked("max_ops", options.max_ops, closed(static_cast<double>(outputs), kMaxOps));
  if (options.start && (std::cmp_not_equal(options.start->inputs, problem.inputs.size()) ||
                        options.start->outputs.size() != outputs)) {
    throw std::invalid_argument(std::format(
        "the start has {} inputs and {} outputs, but the target has {} and {}",
        options.start->inputs, options.start->outputs.size(), problem.inputs.size(), outputs));
  }
  return problem;
}

}  // namespace

struct Search::State {
  Clock::time_point began;
  Options options;
  fit::Problem problem;
  fit::Options sampling = sampling_for(problem, options);
  Split split = split_rows(problem, options);
  fit::Corridor corridor{problem};
  Judge judge{split.seen, options, sampling, corridor};
  std::vector<expr::Tape> starts = {};
  std::vector<Program> origins = {};
  std::vector<Chain> chains = {};
  /// By price, best first.
  std::vector<std::vector<Verdict>> finalists =
      std::vector<std::vector<Verdict>>(options.max_ops + 1);
  Shelf leaders = Shelf(options.max_ops + 1);
  std::uint64_t steps = 0;

  /// When this share of the time will have passed.
  [[nodiscard]] Clock::time_point time_at(double share) const {
    return options.seconds > 1e8
               ? Clock::time_point::max()
               : began + std::chrono::duration_cast<Clock::duration>(
                             std::chrono::duration<double>(share * options.seconds));
  }

  /// The lowest error so far at this price or less.
  [[nodiscard]] double record(int price) const {
    double best = kInfinity;
    for (const auto& list : std::span(finalists).first(price + 1)) {
      best = list.empty() ? best : min(best, list.front().error);
    }
    return best;
  }

  [[nodiscard]] int price_of(const expr::Cost& cost) const {
    return cost.ops + (options.transcendental_price - 1) * cost.transcendentals;
  }

  std::vector<Verdict> advance(Chain& chain, std::int64_t count) {
    // A search that has found nothing yet goes on a little, however late it is.
    const auto deadline = steps == 0 ? Clock::time_point::max() : time_at(kWalkingShare);
    const Shelf found = chain.walk({judge.points(), leaders, origins, deadline}, count);
    std::vector<Verdict> verdicts;
    for (int price = 1; price <= options.max_ops; ++price) {
      if (found[price].score < (options.power > 8 ? 1.0 : 2.0) * record(price)) {
        verdicts.push_back(judge.examine(found[price], record(price), chain.workspace()));
      }
    }
    return verdicts;
  }

  void admit(const Verdict& verdict) {
    const int price = verdict.candidate.program.price(options.transcendental_price);
    if (verdict.error < 0.999 * record(price)) {
      auto& list = finalists[price];
      list.insert(list.begin(), verdict);
      // The rows that were held out may prefer any of them.
      list.resize(std::min(list.size(), split.unseen.x.empty() ? kFinalists : 4 * kFinalists));
      leaders[price] = verdict.candidate;
    }
    if (verdict.missed && 2 * price > options.max_ops) {
      judge.remember(*verdict.missed);
    }
  }

  /// The largest error on the rows that the search never saw, or 0 if it saw all.
  [[nodiscard]] double unseen_error(const Verdict& verdict) const {
    const std::optional<expr::Tape> tape = verdict.candidate.program.tape();
    return !tape || row_count(split.unseen.x) == 0
               ? 0.0
               : std::ranges::max(fit::emitted_errors(expr::RoundedTape(*tape, problem.precision),
                                                      split.unseen, problem.relative));
  }

  /// The finalists that beat all cheaper ones, dearest first, and then the runners-up of the
  /// dearest.
  [[nodiscard]] std::vector<const Verdict*> shortlist() const {
    const auto figure = [&](const Verdict& verdict) {
      return max(verdict.error, unseen_error(verdict));
    };
    std::vector<const Verdict*> list;
    std::vector<const Verdict*> runners_up;
    for (const std::vector<Verdict>& all : finalists) {
      const auto best = std::ranges::min_element(all, {}, figure);
      if (best != all.end() && (list.empty() || figure(*best) < figure(*list.front()) ||
                                (problem.table && best->error < list.front()->error))) {
        list.insert(list.begin(), &*best);
        runners_up.clear();
        for (const Verdict& other : all) {
          if (&other != &*best && figure(other) < 1.2 * figure(*best)) {
            runners_up.push_back(&other);
          }
        }
      }
    }
    list.insert(list.begin() + std::min(std::ssize(list), 3Z), runners_up.begin(),
                runners_up.end());
    return list;
  }

  [[nodiscard]] std::optional<fit::Fit> finished(const Verdict& verdict, bool is_first) const {
    Polishing polishing{sampling, time_at(is_first ? 0.96 : 1.0)};
    polishing.options.proof_effort = min(1.0, options.seconds / 100.0) * (is_first ? 1.0 : 0.03);
    polishing.options.iterations = is_first ? 40 : 15;
    std::optional<fit::Fit> fit = polish(verdict.candidate.program, problem, polishing);
    if (fit && row_count(split.unseen.x) > 0) {
      fit->held_out_error = max(fit->held_out_error.value_or(0.0), unseen_error(verdict));
      fit->max_error = max(fit->max_error, *fit->held_out_error);
    }
    return fit && corridor.holds(fit->code(), fit->max_error) ? fit : std::nullopt;
  }
};

Search::Search(fit::Problem problem, const Options& options)
    : state_(new State{Clock::now(), options, validated(std::move(problem), options)}) {
  State& state = *state_;
  for (const std::optional<expr::Tape>& start : {options.start, state.problem.traced_target}) {
    if (start) {
      state.starts.push_back(*start);
      if (std::optional<Program> program = program_from(*start, state.judge.inputs())) {
        state.origins.push_back(*program);
      }
    }
  }
  const int chains =
      options.steps == UINT64_MAX ? kChainsAThread * parallel::thread_count() : kReproducibleChains;
  for (int i = 0; i < chains; ++i) {
    state.chains.emplace_back(static_cast<int>(state.problem.inputs.size()), state.judge.outputs(),
                              state.options, i);
  }
}

Search::~Search() = default;

void Search::run() {
  State& state = *state_;
  const std::size_t chains = state.chains.size();
  // Chains meet after this many steps each, to share what they have found. The first round is
  // short.
  const std::uint64_t round = std::min(1000, 12'000 / state.options.max_ops);
  double share = 0.0;
  // Once the format can do no better, the rest of the time would only be looking for a cheaper
  // formula.
  while (share < (state.record(state.options.max_ops) < state.judge.floor() ? 0.25 : 1.0)) {
    const std::uint64_t left = (state.options.steps - state.steps - 1) / chains + 1;
    const std::uint64_t count = std::min(state.steps == 0 ? round / 8 : round, left);
    std::vector<std::vector<Verdict>> verdicts(chains);
    const parallel::Stage stage(share);
    parallel::for_each(chains, [&](std::size_t i) {
      verdicts[i] = state.advance(state.chains[i], static_cast<std::int64_t>(count));
    });
    for (const Verdict& verdict : verdicts | std::views::join) {
      state.admit(verdict);
    }
    state.steps += count * chains;
    const std::chrono::duration<double> taken = Clock::now() - state.began;
    share = max(taken.count() / (kWalkingShare * state.options.seconds),
                static_cast<double>(state.steps) / static_cast<double>(state.options.steps));
  }
}

std::vector<fit::Fit> Search::front() const {
  const State& state = *state_;
  std::vector<std::pair<int, fit::Fit>> fits;
  const auto keep = [&](std::optional<fit::Fit> fit) {
    // Shared or folded steps can make a formula cheaper than its program, and guards dearer.
    if (const int price = fit ? state.price_of(fit->formula().cost()) : 0;
        fit && price <= state.options.max_ops) {
      fits.emplace_back(price, *std::move(fit));
    }
  };
  const parallel::Stage stage(1.0);
  for (const Verdict* verdict : state.shortlist()) {
    // When time runs out, the cheapest formulas of the front are the ones left out.
    if (fits.empty() || Clock::now() < state.time_at(1.06)) {
      keep(state.finished(*verdict, fits.empty()));
    }
  }
  for (const expr::Tape& start : state.starts) {
    if (state.price_of(expr::cost_of(start)) <= state.options.max_ops) {
      fit::Options options = state.sampling;
      options.proof_effort = min(1.0, state.options.seconds / 300.0);
      keep(as_it_is(start, state.problem, options));
    }
  }
  if (fits.empty()) {
    throw std::invalid_argument(
        "no formula was found that meets the constraints: allow more ops or time");
  }

  const auto figure = [&](const fit::Fit& fit) { return figure_of(fit, state.options.power); };
  std::ranges::stable_sort(
      fits, {}, [&](const auto& entry) { return std::pair(entry.first, figure(entry.second)); });
  std::vector<fit::Fit> front;
  for (fit::Fit& fit : fits | std::views::values) {
    // Held-out errors are noisy, so there a further op has to gain more. So it does among formulas
    // that differ only in their rounding.
    const bool is_noise =
        fit.held_out_error || (!front.empty() && figure(front.back()) < state.judge.floor());
    const double gain = state.options.start ? 1.0 : is_noise ? 0.9 : 0.99;
    if (front.empty() || figure(fit) < gain * figure(front.back())) {
      front.push_back(std::move(fit));
    }
  }
  return front;
}

std::uint64_t Search::steps_taken() const { return state_->steps; }

}  // namespace shadefit::search
