#include "shadefit/search/search.h"

#include <algorithm>
#include <chrono>
#include <stdexcept>

#include "search/judge.h"
#include "search/polish.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::search {
namespace {

/// Chains meet after this many steps each, to share what they have found.
constexpr std::uint64_t kRound = 1000;
/// A run that is bounded by steps has this many chains, whatever the machine.
constexpr int kReproducibleChains = 16;
/// Kept at each price, since the best on the search's points is not always the best once polished.
constexpr std::size_t kFinalists = 3;

Options validated_options(const Options& options) {
  checked("max_ops", options.max_ops, closed(1, kMaxOps));
  checked("transcendental_price", options.transcendental_price, closed(1, 1000));
  checked("steps", static_cast<double>(options.steps), at_least(1));
  if (options.seconds != kInfinity || options.steps == UINT64_MAX) {
    checked("seconds", options.seconds, above(0));
  }
  return options;
}

}  // namespace

struct Search::State {
  fit::Problem problem;
  Options options;
  Judge judge{problem};
  std::vector<Chain> chains = {};
  std::vector<std::unique_ptr<Workspace>> workspaces = {};
  /// By price, best first.
  std::array<std::vector<Verdict>, kMaxOps + 1> finalists = {};
  Shelf leaders = {};
  std::uint64_t steps = 0;

  /// The lowest error so far at this price or less.
  [[nodiscard]] double record(int price) const {
    double best = kInfinity;
    for (const auto& list : std::span(finalists).first(price + 1)) {
      best = list.empty() ? best : min(best, list.front().error);
    }
    return best;
  }

  std::vector<Verdict> advance(std::size_t chain, std::uint64_t count) {
    Workspace& workspace = *workspaces[chain];
    const Shelf found = chains[chain].walk(judge.points(), leaders, count, workspace);
    std::vector<Verdict> verdicts;
    for (int price = 1; price <= options.max_ops; ++price) {
      if (found[price].score < record(price)) {
        verdicts.push_back(judge.examine(found[price], record(price), workspace));
      }
    }
    return verdicts;
  }

  void admit(const Verdict& verdict) {
    const int price = verdict.candidate.program.price(options.transcendental_price);
    if (verdict.error < 0.999 * record(price)) {
      auto& list = finalists[price];
      list.insert(list.begin(), verdict);
      list.resize(std::min(list.size(), kFinalists));
      leaders[price] = verdict.candidate;
    }
    if (verdict.missed && 2 * price > options.max_ops) {
      judge.remember(*verdict.missed);
    }
  }
};

Search::Search(fit::Problem problem, const Options& options)
    : state_(new State{std::move(problem), validated_options(options)}) {
  const int outputs = state_->judge.outputs();
  checked("max_ops", options.max_ops, closed(outputs, kMaxOps));
  const int chains =
      options.steps == UINT64_MAX ? 4 * parallel::thread_count() : kReproducibleChains;
  for (int i = 0; i < chains; ++i) {
    state_->chains.emplace_back(static_cast<int>(state_->problem.inputs.size()), outputs, options,
                                i);
    state_->workspaces.push_back(std::make_unique<Workspace>());
  }
}

Search::~Search() = default;

void Search::run() {
  using Clock = std::chrono::steady_clock;
  State& state = *state_;
  const auto start = Clock::now();
  const std::size_t chains = state.chains.size();
  double share = 0.0;
  // Once float32 can do no better, the rest of the time would only be looking for a cheaper
  // formula.
  while (share < (state.record(state.options.max_ops) < state.judge.floor() ? 0.25 : 1.0)) {
    const std::uint64_t left = (state.options.steps - state.steps - 1) / chains + 1;
    const std::uint64_t count = std::min(kRound, left);
    std::vector<std::vector<Verdict>> verdicts(chains);
    const parallel::Stage stage(share);
    parallel::for_each(chains,
                       [&](std::size_t chain) { verdicts[chain] = state.advance(chain, count); });
    for (const auto& list : verdicts) {
      for (const Verdict& verdict : list) {
        state.admit(verdict);
      }
    }
    state.steps += count * chains;
    share = max(std::chrono::duration<double>(Clock::now() - start).count() / state.options.seconds,
                static_cast<double>(state.steps) / static_cast<double>(state.options.steps));
  }
}

std::vector<fit::Fit> Search::front() const {
  const auto price_of = [&](const fit::Fit& fit) {
    const expr::Cost cost = fit.formula().cost();
    return cost.ops + (state_->options.transcendental_price - 1) * cost.transcendentals;
  };
  std::vector<fit::Fit> front;
  for (const auto& list : state_->finalists) {
    const Program* winner = nullptr;
    double best = front.empty() ? kInfinity : 0.99 * front.back().max_error - 1e-13;
    for (const Verdict& verdict : list) {
      const Program& program = verdict.candidate.program;
      const bool may_win = winner == nullptr || verdict.error < 1.2 * list.front().error;
      const auto fit = may_win ? polish(program, state_->problem, false) : std::nullopt;
      if (fit && fit->max_error < best) {
        best = fit->max_error;
        winner = &program;
      }
    }
    if (auto fit = winner != nullptr ? polish(*winner, state_->problem, true) : std::nullopt) {
      // Shared or folded steps can make a formula cheaper than its program.
      while (!front.empty() && price_of(front.back()) >= price_of(*fit)) {
        front.pop_back();
      }
      front.push_back(std::move(*fit));
    }
  }
  if (front.empty()) {
    throw std::invalid_argument(
        "no formula was found that meets the constraints: allow more ops or time");
  }
  return front;
}

std::uint64_t Search::steps_taken() const { return state_->steps; }

}  // namespace shadefit::search
