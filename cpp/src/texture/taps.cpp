#include "shadefit/texture/taps.h"

#include <algorithm>
#include <utility>

namespace shadefit::texture {
namespace {

/// `weigh(output, input)` may be asked about inputs past the edges, up to `reach` from the centre.
template <class Weigh>
Taps taps_within(int from, int to, double reach, Wrap wrap, const Weigh& weigh) {
  const auto for_each_tap = [&](int output, const auto& visit) {
    const double centre = (output + 0.5) * from / to;
    const int last = static_cast<int>(centre + reach);
    for (int input = static_cast<int>(floor(centre - reach)); input <= last; ++input) {
      if (const double weight = weigh(centre, input); weight > 1e-9) {
        visit(wrap == Wrap::repeat ? (input % from + from) % from : std::clamp(input, 0, from - 1),
              weight);
      }
    }
  };
  Taps taps{to, 0, {}, {}};
  for (int output = 0; output < to; ++output) {
    int count = 0;
    for_each_tap(output, [&](int, double) { ++count; });
    taps.count = std::max(taps.count, count);
  }
  taps.index.resize(taps.at(taps.count, 0));
  taps.weight.resize(taps.index.size());
  for (int output = 0; output < to; ++output) {
    int used = 0;
    double total = 0.0;
    for_each_tap(output, [&](int input, double weight) {
      taps.index[taps.at(used, output)] = input;
      taps.weight[taps.at(used++, output)] = weight;
      total += weight;
    });
    for (int tap = 0; tap < taps.count; ++tap) {
      taps.weight[taps.at(tap, output)] /= total;
      taps.index[taps.at(tap, output)] = taps.index[taps.at(std::min(tap, used - 1), output)];
    }
  }
  return taps;
}

}  // namespace

Taps box_taps(int from, int to) {
  const double reach = 0.5 * from / to;
  Taps taps = taps_within(from, to, reach, Wrap::clamp, [&](double centre, int input) {
    return min(centre + reach, input + 1.0) - max(centre - reach, input);
  });
  taps.halves = from == 2 * to;
  return taps;
}

Taps tent_taps(int from, int to, Wrap wrap) {
  const double reach = max(1.0, static_cast<double>(from) / to);
  return taps_within(from, to, reach, wrap,
                     [&](double centre, int input) { return reach - abs(input + 0.5 - centre); });
}

Taps nearest_taps(int from, int to) {
  return taps_within(from, to, 0.0, Wrap::clamp, [](double, int) { return 1.0; });
}

}  // namespace shadefit::texture
