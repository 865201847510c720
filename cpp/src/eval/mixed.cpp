#include "shadefit/eval/mixed.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "shadefit/expr/halves.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::expr {
namespace {

using NodeSet = std::unordered_set<const Node*>;

/// An operation that feeds a jump is left out. Its rounding does harm only in a sliver of the
/// domain, which a search could miss.
std::vector<const Node*> may_be_half(const Function& function) {
  const std::vector<const Node*> order = evaluation_order(std::span(&function.result, 1));
  NodeSet feeds_jump;
  for (const Node* node : order | std::views::reverse) {
    const Op op = node->op;
    if (is_comparison(op) || op == Op::floor || op == Op::fract || op == Op::sample ||
        feeds_jump.contains(node)) {
      feeds_jump.insert(node);
      feeds_jump.insert_range(node->operands | std::views::transform(&NodePtr::get));
    }
  }
  return order | std::views::filter([&](const Node* node) {
           return computes(node->op) && !feeds_jump.contains(node);
         }) |
         std::ranges::to<std::vector>();
}

/// One half operation among floats would cost more in conversions than it saves.
NodeSet without_loners(std::span<const Node* const> halves) {
  const NodeSet all(std::from_range, halves);
  NodeSet joined;
  for (const Node* node : halves) {
    for (const NodePtr& operand : node->operands) {
      const Node* source = operand.get();
      while (source->op == Op::let || source->op == Op::member) {
        source = source->operands[0].get();
      }
      if (all.contains(source)) {
        joined.insert({node, source});
      }
    }
  }
  return joined;
}

Function with_these_half(const Function& function, const NodeSet& halves) {
  return with_halves(function, [&](const Node& node) { return halves.contains(&node); });
}

}  // namespace

Formula in_mixed_precision(const Formula& formula, double tolerance) {
  checked("tolerance", tolerance, above(0.0));
  const Function whole = inlined(*formula.function());
  const std::vector<const Node*> nodes = may_be_half(whole);
  // Neighbours are judged together, which bounds the work and saves conversions between them.
  constexpr std::size_t kMostGroups = 64;
  auto groups = std::span(nodes) | std::views::chunk(nodes.size() / kMostGroups + 1) |
                std::ranges::to<std::vector<std::span<const Node* const>>>();
  Columns points = formula.sample_domain(192, 0);
  const auto error_of = [&](const NodeSet& halves) {
    if (halves.empty()) {
      return 0.0;
    }
    const Column errors =
        rounding_errors(lower(with_these_half(whole, halves)), points, Precision::float32);
    return std::ranges::fold_left(errors, 0.0, std::ranges::max);
  };
  // Each round adds the points at which the last one failed, and later rounds leave more margin.
  for (double share = 0.7;; share *= 0.8) {
    Column harm(groups.size());
    parallel::for_each(groups.size(),
                       [&](std::size_t i) { harm[i] = error_of({std::from_range, groups[i]}); });
    std::ranges::sort(std::views::zip(harm, groups), {}, [](const auto& pair) {
      return std::pair(std::get<0>(pair), std::get<1>(pair).data());
    });
    const auto first = [&](std::size_t count) {
      return without_loners(std::span(groups).first(count) | std::views::join |
                            std::ranges::to<std::vector>());
    };
    const auto counts = std::views::iota(1UZ, groups.size() + 1);
    const auto too_many = std::ranges::partition_point(
        counts, [&](std::size_t count) { return error_of(first(count)) <= share * tolerance; });
    const NodeSet halves = first(share < 0.05 ? 0 : too_many - counts.begin());

    Formula mixed(std::make_shared<const Function>(with_these_half(whole, halves)),
                  formula.domains());
    const WorstRounding worst = worst_rounding(mixed, Precision::float32);
    if (worst.error <= tolerance || halves.empty()) {
      return mixed;
    }
    append_rows(points, worst.points);
  }
}

}  // namespace shadefit::expr
