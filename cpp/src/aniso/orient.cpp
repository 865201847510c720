#include "aniso/orient.h"

#include <algorithm>
#include <cmath>
#include <queue>

namespace shadefit::aniso {

void orient_axes(float* axes, texture::Size size) {
  const auto agreement = [&](int a, int b) {
    return axes[2 * a] * axes[2 * b] + axes[2 * a + 1] * axes[2 * b + 1];
  };
  std::vector<bool> done(static_cast<std::size_t>(size.width) * size.height);
  std::priority_queue<std::tuple<float, int, int>> edges;
  edges.emplace(0.0F, 0, 0);
  while (!edges.empty()) {
    const auto [strength, from, to] = edges.top();
    edges.pop();
    if (done[to]) {
      continue;
    }
    done[to] = true;
    if (agreement(from, to) < 0) {
      axes[2 * to] = -axes[2 * to];
      axes[2 * to + 1] = -axes[2 * to + 1];
    }
    for (const auto& [dx, dy] : {std::pair{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
      const int x = std::clamp(to % size.width + dx, 0, size.width - 1);
      const int next = std::clamp(to / size.width + dy, 0, size.height - 1) * size.width + x;
      if (!done[next]) {
        // The shorter axis sets the strength, so that equal neighbours always join each other
        // first.
        const float longer = std::sqrt(std::max(agreement(to, to), agreement(next, next)));
        edges.emplace(std::abs(agreement(to, next)) / longer, to, next);
      }
    }
  }
}

void follow_guides(float* axes, const float* guides, texture::Size size) {
  const std::ptrdiff_t pitch = 2 * size.width;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x, axes += 2, guides += 2) {
      const auto along = [&](const float* other) {
        return axes[0] * other[0] + axes[1] * other[1];
      };
      if (along(axes) == 0) {
        std::copy_n(guides, 2, axes);
        continue;
      }
      const float guided = along(guides);
      // Breaks a tie the same way in every strip of rows.
      const float across = axes[0] * guides[1] - axes[1] * guides[0];
      const float vote = 4 * guided * guided * guided + 0.1F * across +
                         (x > 0 ? along(axes - 2) : 0) + (y > 0 ? along(axes - pitch) : 0);
      const float sign = std::copysign(1.0F, vote);
      axes[0] *= sign;
      axes[1] *= sign;
    }
  }
}

}  // namespace shadefit::aniso
