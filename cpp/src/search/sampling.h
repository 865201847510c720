// How much of the target a search can afford to see, and which rows of a table it must not.
#pragma once

#include "fit/sampler.h"
#include "shadefit/search/search.h"

namespace shadefit::search {

/// Options under which the search and all its fits evaluate the target. It times a few calls, and
/// samples a slow target sparingly.
fit::Options sampling_for(const fit::Problem& problem, const Options& options);

/// The same target, which keeps its latest results. A search's fits all ask for the same points.
Target with_memory(Target target);

struct Split {
  /// What the chains and the judge work on.
  fit::Problem seen;
  /// The rows of a short table that they never see, by which its formula is chosen. Else it is
  /// empty.
  fit::Table unseen;
};

Split split_rows(const fit::Problem& problem, const Options& options);

}  // namespace shadefit::search
