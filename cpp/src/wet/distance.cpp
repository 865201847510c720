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
  const std::size_t height = out.size() / width;
  parallel::for_chunks(width, 512, [&](std::size_t begin, std::size_t end) {
    for (std::size_t y = 0; y < height; ++y) {
      for (std::size_t i = y * width + begin; i < y * width + end; ++i) {
        out[i] = is_wet[i] ? (y == 0 ? kInfinity : out[i - width]) + 1.0 : 0.0;
      }
    }
    for (std::size_t y = height - 1; y-- > 0;) {
      for (std::size_t i = y * width + begin; i < y * width + end; ++i) {
        out[i] = min(out[i], out[i + width] + 1.0);
      }
    }
  });
  parallel::for_each(height,
                     [&](std::size_t row) { spread_along(out.subspan(row * width, width)); });
}

}  // namespace shadefit::wet
