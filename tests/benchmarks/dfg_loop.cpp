// The usual way to bake the DFG LUT: 1024 Hammersley samples of GGX for every texel.
#include <cmath>
#include <cstdint>

namespace {

float radical_inverse(std::uint32_t bits) {
  bits = __builtin_bswap32(bits);
  bits = ((bits & 0x55555555U) << 1U) | ((bits >> 1U) & 0x55555555U);
  bits = ((bits & 0x33333333U) << 2U) | ((bits >> 2U) & 0x33333333U);
  bits = ((bits & 0x0F0F0F0FU) << 4U) | ((bits >> 4U) & 0x0F0F0F0FU);
  return static_cast<float>(bits) * 0x1p-32F;
}

}  // namespace

extern "C" void bake_dfg(int size, float* texels) {
  constexpr int kSamples = 1024;
  for (int texel = 0; texel < size * size; ++texel, texels += 2) {
    const int row = texel / size;
    const float alpha2 = std::pow((row + 0.5F) / size, 4.0F);
    const float mu = (texel % size + 0.5F) / size;
    const auto stretched = [&](float c) { return std::sqrt(alpha2 + (1.0F - alpha2) * c * c); };
    float scale = 0.0F;
    float bias = 0.0F;
    for (int i = 0; i < kSamples; ++i) {
      const float xi = radical_inverse(i);
      const float up2 = (1.0F - xi) / (1.0F - xi + alpha2 * xi);
      const float up = std::sqrt(up2);
      const float v_dot_h =
          std::sqrt((1.0F - up2) * (1.0F - mu * mu)) * std::cos(6.2831853F * i / kSamples) +
          mu * up;
      const float light = 2.0F * v_dot_h * up - mu;
      if (light > 0.0F) {
        const float weight =
            2.0F * light * v_dot_h / (up * (light * stretched(mu) + mu * stretched(light)));
        const float x = 1.0F - v_dot_h;
        scale += weight;
        bias += weight * x * x * x * x * x;
      }
    }
    texels[0] = (scale - bias) / kSamples;
    texels[1] = bias / kSamples;
  }
}
