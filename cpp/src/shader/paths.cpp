#include "shader/paths.h"

#include <algorithm>
#include <ranges>

namespace shadefit::shader {
namespace {

std::size_t shared_decisions(const Path& a, const Path& b) {
  return std::ranges::mismatch(a.decisions, b.decisions).in1 - a.decisions.begin();
}

Expr all_hold(std::span<const Decision> decisions) {
  return std::ranges::fold_right(decisions, Expr(1.0), [](const Decision& d, const Expr& rest) {
    return d.taken ? choose(d.boolean, rest, 0.0) : choose(d.boolean, 0.0, rest);
  });
}

void join(Path& into, const Path& other) {
  const std::size_t shared = shared_decisions(into, other);
  const auto own = std::span<const Decision>(into.decisions).subspan(shared);
  const auto others = std::span(other.decisions).subspan(shared);
  const bool are_arms =
      !own.empty() && !others.empty() && own[0].boolean.node() == others[0].boolean.node();
  const Expr is_own = all_hold(are_arms ? own.first(1) : own);
  for (const auto& [variable, value] : other.memory) {
    const auto& held = into.memory.try_emplace(variable, value).first->second;
    if (held != value) {
      into.store(variable, choose(is_own, *held, *value));
    }
  }
  const bool are_all_ways = are_arms && own.size() == 1 && others.size() == 1;
  const Expr is_either = either(all_hold(own), all_hold(others));
  into.decisions.resize(shared);
  if (!are_all_ways) {
    into.decisions.push_back({is_either});
  }
}

}  // namespace

Path joined(std::vector<Path> paths) {
  // The two that parted last join first, which gives each branch of the source one choice.
  while (paths.size() > 1) {
    std::size_t best = 1;
    for (std::size_t i = 2; i < paths.size(); ++i) {
      if (shared_decisions(paths[i - 1], paths[i]) >=
          shared_decisions(paths[best - 1], paths[best])) {
        best = i;
      }
    }
    join(paths[best - 1], paths[best]);
    paths.erase(paths.begin() + static_cast<std::ptrdiff_t>(best));
  }
  return std::move(paths.front());
}

}  // namespace shadefit::shader
