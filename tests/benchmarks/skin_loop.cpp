// The usual way to bake the skin LUT: 200 samples of the six Gaussians for every texel.
#include <algorithm>
#include <cmath>

extern "C" void bake_skin(int size, float* texels) {
  constexpr int kSamples = 200;
  constexpr float kVariances[6] = {0.0064F, 0.0484F, 0.187F, 0.567F, 1.99F, 7.41F};
  constexpr float kWeights[3][6] = {{0.233F, 0.1F, 0.118F, 0.113F, 0.358F, 0.078F},
                                    {0.455F, 0.336F, 0.198F, 0.007F, 0.004F, 0.0F},
                                    {0.649F, 0.344F, 0.0F, 0.007F, 0.0F, 0.0F}};
  for (int texel = 0; texel < size * size; ++texel, texels += 3) {
    const int row = texel / size;
    const float curvature = (row + 0.5F) / size;
    const float theta = std::acos(2.0F * (texel % size + 0.5F) / size - 1.0F);
    const float step = 2.0F * std::min(10.0F, 3.14159265F / curvature) / kSamples;
    std::fill_n(texels, 3, 0.0F);
    for (int i = 0; i < kSamples; ++i) {
      const float x = (i + 0.5F - 0.5F * kSamples) * step;
      const float light = step * std::max(0.0F, std::cos(theta - x * curvature));
      for (int k = 0; k < 6; ++k) {
        const float bell =
            std::exp(-0.5F * x * x / kVariances[k]) / std::sqrt(6.2831853F * kVariances[k]);
        for (int channel = 0; channel < 3; ++channel) {
          texels[channel] += kWeights[channel][k] * bell * light;
        }
      }
    }
  }
}
