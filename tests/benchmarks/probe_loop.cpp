// The usual way to prefilter a probe: Hammersley samples of GGX, each read from the mip level that
// its solid angle covers (Krivanek and Colbert 2008). The samples are made once for all texels.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <vector>

namespace {

using Triple = std::array<float, 3>;
constexpr float kPi = std::numbers::pi_v<float>;

struct Sample {
  Triple light;
  float weight, level;
};

std::vector<Sample> samples_of(float roughness, int count, int size, int levels) {
  const float alpha2 = std::pow(roughness, 4.0F);
  std::vector<Sample> samples;
  for (int i = 0; i < count; ++i) {
    float turn = 0.0F;
    for (int bit = 0; (i >> bit) != 0; ++bit) {
      turn += std::ldexp(static_cast<float>((i >> bit) & 1), -bit) * kPi;
    }
    const float xi = (i + 0.5F) / count;
    const float up2 = (1.0F - xi) / (1.0F - xi + alpha2 * xi);
    const float z = 2.0F * up2 - 1.0F;
    const float density = alpha2 / (4.0F * kPi * std::pow(1.0F + (alpha2 - 1.0F) * up2, 2.0F));
    const float texels = 6.0F * size * size / (4.0F * kPi * density * count);
    const float sine = std::sqrt(1.0F - z * z);
    if (z > 0.0F) {
      samples.push_back({{sine * std::cos(turn), sine * std::sin(turn), z},
                         z / (z + std::sqrt(alpha2 + (1.0F - alpha2) * z * z)),
                         std::clamp(0.5F * std::log2(texels) + 1.0F, 0.0F, levels - 1.001F)});
    }
  }
  return samples;
}

/// The face, and u and v in [-1, 1].
Triple place_of(float x, float y, float z) {
  if (std::abs(x) >= std::max(std::abs(y), std::abs(z))) {
    return {x > 0.0F ? 0.0F : 1.0F, -z / x, -y / std::abs(x)};
  }
  if (std::abs(y) >= std::abs(z)) {
    return {y > 0.0F ? 2.0F : 3.0F, x / std::abs(y), z / y};
  }
  return {z > 0.0F ? 4.0F : 5.0F, x / z, -y / std::abs(z)};
}

void add_bilinear(const float* cube, int size, const Triple& place, float weight, Triple& sum) {
  const float x = std::clamp(0.5F * (place[1] + 1.0F) * size - 0.5F, 0.0F, size - 1.001F);
  const float y = std::clamp(0.5F * (place[2] + 1.0F) * size - 0.5F, 0.0F, size - 1.001F);
  const auto column = static_cast<std::ptrdiff_t>(x);
  const auto row = static_cast<std::ptrdiff_t>(y);
  const float* top =
      cube + 3 * ((static_cast<std::ptrdiff_t>(place[0]) * size + row) * size + column);
  const float* bottom = top + std::ptrdiff_t{3} * size;
  for (int k = 0; k < 3; ++k) {
    const float above = top[k] + (x - column) * (top[k + 3] - top[k]);
    const float below = bottom[k] + (x - column) * (bottom[k + 3] - bottom[k]);
    sum[k] += weight * (above + (y - row) * (below - above));
  }
}

}  // namespace

extern "C" void prefilter(const float* const* mips, int size, int levels, float roughness,
                          int count, const Triple* normals, int texels, Triple* colours) {
  const std::vector<Sample> samples = samples_of(roughness, count, size, levels);
#ifdef _OPENMP
#pragma omp parallel for
#endif
  for (int i = 0; i < texels; ++i) {
    const auto [x, y, z] = normals[i];
    const float sign = std::copysign(1.0F, z);
    const float a = -1.0F / (sign + z);
    Triple sum{};
    float total = 0.0F;
    for (const auto& [l, weight, level] : samples) {
      const Triple place = place_of(l[0] * (1.0F + sign * x * x * a) + l[1] * x * y * a + l[2] * x,
                                    l[0] * sign * x * y * a + l[1] * (sign + y * y * a) + l[2] * y,
                                    -l[0] * sign * x - l[1] * y + l[2] * z);
      const int finer = static_cast<int>(level);
      add_bilinear(mips[finer], size >> finer, place, weight * (1.0F - level + finer), sum);
      add_bilinear(mips[finer + 1], size >> (finer + 1), place, weight * (level - finer), sum);
      total += weight;
    }
    colours[i] = {sum[0] / total, sum[1] / total, sum[2] / total};
  }
}
