#include "aniso/stock_frame.h"

#include "shadefit/aniso/engines.h"
#include "shadefit/aniso/score.h"
#include "shadefit/math/random.h"

namespace shadefit::aniso {

Encoding with_lobe_shape(const Chain& chain, Encoding encoding) {
  if (encoding.isotropic || !loses_normal_map(encoding.target)) {
    return encoding;
  }
  // The first levels are those in which a normal map can be seen.
  constexpr std::size_t kLevels = 3;
  constexpr int kRows = 16;
  constexpr int kTexelsInRow = 8;
  std::vector<std::vector<Lobe<double>>> lobes;
  std::vector<Lobe<double>> round;
  std::vector<Lobe<double>> level;
  Random random(2020, 1);
  for (std::size_t index = 0; index < std::min(kLevels, chain.sizes.size()); ++index) {
    const texture::Size size = chain.sizes[index];
    for (int row = 0; row < kRows; ++row) {
      const auto y = static_cast<int>((row + random.uniform()) * size.height / kRows);
      const LobeStrip strip = chain.read(index, {y, y + 1});
      const texture::Image<float> coverage = chain.coverage(index, {y, y + 1});
      for (int i = 0; i < kTexelsInRow; ++i) {
        const auto x = static_cast<int>(random.below(size.width));
        const auto vector_in = [x](const texture::Image<float>& image) {
          return Vec3<double>{image[0, x, 0], image[0, x, 1], image[0, x, 2]};
        };
        if (coverage[0, x, 0] > 0) {
          const Lobe<double> lobe{vector_in(strip.normal), vector_in(strip.matrix)};
          const double alpha_sq = square(square(isotropic_roughness(lobe.matrix)));
          lobes.push_back({lobe});
          round.push_back({lobe.normal, {alpha_sq, 0.0, alpha_sq}});
          level.push_back({kGeometricNormal, lobe.matrix});
        }
      }
    }
  }
  // The margin keeps the anisotropy maps of a flat material whose lobes happen to be round.
  encoding.isotropic = !lobes.empty() && mean_total_variation(lobes, round, 32) + 1e-3 <
                                             mean_total_variation(lobes, level, 32);
  return encoding;
}

}  // namespace shadefit::aniso
