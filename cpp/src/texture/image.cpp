#include "shadefit/texture/image.h"

#include <algorithm>

#include "shadefit/parallel/parallel.h"

namespace shadefit::texture {

std::vector<Rows> strips_of(Size size) {
  constexpr int kStripTexels = 1 << 16;
  const int step = 4 * std::max(1, kStripTexels / (4 * size.width));
  std::vector<Rows> strips;
  for (int y = 0; y < size.height; y += step) {
    strips.push_back({y, std::min(y + step, size.height)});
  }
  return strips;
}

void for_strips(Size size, const std::function<void(Rows)>& work) {
  const std::vector<Rows> strips = strips_of(size);
  parallel::for_each(strips.size(), [&](std::size_t index) { work(strips[index]); });
}

}  // namespace shadefit::texture
