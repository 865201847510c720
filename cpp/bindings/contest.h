#pragma once

#include "common.h"
#include "shadefit/fit/contest.h"

/// A contest crosses as the pair (ours, rival).
template <>
struct pybind11::detail::type_caster<shadefit::fit::Contest> {
  using Pair = std::pair<shadefit::fit::Fit, shadefit::fit::Fit>;
  static constexpr auto name = make_caster<Pair>::name;

  static handle cast(const shadefit::fit::Contest& contest, return_value_policy /*policy*/,
                     handle /*parent*/) {
    return pybind11::cast(Pair(contest.ours, contest.rival)).release();
  }
};
