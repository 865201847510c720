// The exact distance transform of Felzenszwalb and Huttenlocher 2012.
#include "shadefit/parallel/parallel.h"
#include "shadefit/wet/reference.h"

namespace shadefit::wet {
namespace {

/// Turns distances across the row into distances in the plane, by the lower envelope of parabolas.
void spread_along(std::span<double> row) {
  struct Parabola {
    double at, height, from;
  };
  std::vector<Parabola> envelope;
  for (std::size_t i = 0; i < row.size(); ++i) {
    Parabola next{static_cast<double>(i), square(row[i]), -kInfinity};
    if (next.height == kInfinity) {
      continue;
    }
    for (; !envelope.empty(); envelope.pop_back()) {
      const Parabola& last = envelope.back();
      next.from = 0.5 * (next.at + last.at + (next.height - last.height) / (next.at - last.at));
      if (next.from > last.from) {
        break;
      }
    }
    envelope.push_back(next);
  }
  for (std::size_t i = row.size(); !envelope.empty() && i-- > 0;) {
    const auto x = static_cast<double>(i);
    while (envelope.back().from > x) {
      envelope.pop_back();
    }
    row[i] = sqrt(square(x - envelope.back().at) + envelope.back().height);
  }
}

}  // namespace

void distance_to_dry(std::span<const bool> is_wet, std::size_t width, std::span<double> out) {
  if (out.empty()) {
    return;
  }
  for (std::size_t i = 0; i < out.size(); ++i) {
    const double above = i < width ? kInfinity : out[i - width];
    out[i] = is_wet[i] ? above + 1.0 : 0.0;
  }
  for (std::size_t i = out.size() - width; i-- > 0;) {
    out[i] = min(out[i], out[i + width] + 1.0);
  }
  parallel::for_each(out.size() / width,
                     [&](std::size_t row) { spread_along(out.subspan(row * width, width)); });
}

}  // namespace shadefit::wet
