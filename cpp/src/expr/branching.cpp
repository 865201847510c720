#include "expr/branching.h"

#include <queue>
#include <ranges>

#include "shadefit/parallel/parallel.h"

namespace shadefit::expr {
namespace {

/// A bound within this factor of a value that was reached is tight enough.
constexpr double kTightness = 1.08;
/// A box whose sides are all a smaller share of the whole is not split.
constexpr double kSmallestShare = 0x1p-50;
constexpr std::size_t kBoxesARound = 1024;

struct Piece {
  Box box;
  double bound = kInfinity;
  /// Whether it is too small to split.
  bool is_final = false;
  double at_centre = -kInfinity;
  double lowest_bound = -kInfinity;

  bool operator<(const Piece& other) const { return bound < other.bound; }
};

Box centre_of(Box box) {
  for (Span& side : box) {
    side.low = side.high = 0.5 * (side.low + side.high);
  }
  return box;
}

/// Splits the side that lowers the bounds most, or the widest if none does.
std::array<Piece, 2> split(const Piece& parent, std::span<const Range> whole, double level,
                           const Bounder& bounder) {
  const auto along = [&](std::size_t side) {
    std::array<Piece, 2> pieces;
    for (auto&& [piece, box] : std::views::zip(pieces, halves_of(parent.box, side))) {
      const double bound = bounder.bound(box);
      piece = {box, bound < parent.bound ? bound : parent.bound};
    }
    return pieces;
  };
  const auto excess = [&](const std::array<Piece, 2>& pieces) {
    return max(pieces[0].bound - level, 0.0) + max(pieces[1].bound - level, 0.0);
  };
  const auto [widest, share] = widest_side(parent.box, whole);
  std::array<Piece, 2> best = along(widest);
  for (std::size_t side = 0; side < whole.size() && excess(best) > 0.0; ++side) {
    const double width = parent.box[side].width() / (whole[side].high - whole[side].low);
    if (side != widest && width > kSmallestShare) {
      std::array<Piece, 2> other = along(side);
      if (excess(other) < 0.9 * excess(best)) {
        best = std::move(other);
      }
    }
  }
  for (Piece& piece : best) {
    piece.is_final = share < kSmallestShare;
    if (bounder.at_point && piece.bound > level) {
      std::tie(piece.at_centre, piece.lowest_bound) = bounder.at_point(centre_of(piece.box));
    }
  }
  return best;
}

}  // namespace

Box box_of(std::span<const Range> ranges) {
  return ranges | std::views::transform([](const Range& r) { return Span{r.low, r.high}; }) |
         std::ranges::to<Box>();
}

std::array<Box, 2> halves_of(const Box& box, std::size_t side) {
  std::array<Box, 2> halves{box, box};
  halves[0][side].high = halves[1][side].low = 0.5 * (box[side].low + box[side].high);
  return halves;
}

std::pair<std::size_t, double> widest_side(const Box& box, std::span<const Range> whole) {
  std::pair<std::size_t, double> widest{0, 0.0};
  for (std::size_t side = 0; side < box.size(); ++side) {
    const double share = box[side].width() / (whole[side].high - whole[side].low);
    widest = share > widest.second ? std::pair(side, share) : widest;
  }
  return widest;
}

Branching branch_and_bound(std::span<const Range> whole,
                           const std::function<Bounder()>& make_bounder, const Effort& effort,
                           std::size_t steps, bool keeps_centres) {
  Branching result{{.bound = -kInfinity}, Columns(whole.size())};
  Maximum& maximum = result.maximum;
  std::priority_queue<Piece> open;
  open.push({box_of(whole)});
  double level = effort.enough;
  double splits_left = effort.steps / static_cast<double>(2 * whole.size() * steps);
  while (!open.empty() && open.top().bound > level && splits_left > 0.0) {
    std::vector<Piece> parents;
    for (; !open.empty() && open.top().bound > level && parents.size() < kBoxesARound; open.pop()) {
      parents.push_back(open.top());
    }
    splits_left -= static_cast<double>(parents.size());
    std::vector<std::array<Piece, 2>> children(parents.size());
    parallel::for_chunks(parents.size(), 32, [&](std::size_t begin, std::size_t end) {
      const Bounder bounder = make_bounder();
      for (std::size_t i = begin; i < end; ++i) {
        children[i] = split(parents[i], whole, level, bounder);
      }
    });
    for (Piece& piece : children | std::views::join) {
      const auto centre =
          centre_of(piece.box) | std::views::transform(&Span::low) | std::ranges::to<Column>();
      for (std::size_t side = 0; keeps_centres && side < centre.size(); ++side) {
        result.centres[side].push_back(centre[side]);
      }
      if (piece.at_centre > maximum.reached) {
        maximum.reached = piece.at_centre;
        maximum.at = centre;
      }
      level = max(level, piece.lowest_bound * (piece.lowest_bound > 0.0 ? kTightness : 1.0));
      if (piece.is_final || piece.bound <= level) {
        maximum.bound = max(maximum.bound, piece.bound);
      } else {
        open.push(std::move(piece));
      }
    }
    // Nothing can be proven any more, so a little more effort only looks for high values.
    splits_left = maximum.bound == kInfinity ? 0.5 * splits_left - 1.0 : splits_left;
  }
  maximum.bound = open.empty() ? maximum.bound : max(maximum.bound, open.top().bound);
  return result;
}

}  // namespace shadefit::expr
