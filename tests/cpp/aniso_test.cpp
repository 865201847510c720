#include <gtest/gtest.h>

#include "shadefit/aniso/compile.h"
#include "shadefit/aniso/engines.h"
#include "shadefit/aniso/filter.h"
#include "shadefit/aniso/ggx.h"
#include "shadefit/aniso/score.h"
#include "shadefit/math/quadrature.h"

namespace shadefit::aniso {
namespace {

template <class Integrand>
double over_upper_hemisphere(const Integrand& integrand) {
  const QuadratureRule polar = gauss_legendre(400, 0, kPi / 2);
  const QuadratureRule azimuth = midpoint_rule(800, 0, 2 * kPi);
  double sum = 0.0;
  for (std::size_t i = 0; i < polar.nodes.size(); ++i) {
    const double sine = sin(polar.nodes[i]);
    for (const double phi : azimuth.nodes) {
      sum += polar.weights[i] * azimuth.weights[0] * sine *
             integrand(Vec3<double>{sine * cos(phi), sine * sin(phi), cos(polar.nodes[i])});
    }
  }
  return sum;
}

TEST(AnisoGgx, VisibleFacetsCoverTheSurfaceOnce) {
  const Vec3<double> v{0.48, 0.64, 0.6};
  const double area = over_upper_hemisphere([&](const Vec3<double>& h) {
    return ggx_distribution(h, 0.25, 0.01, 0.05) * max(dot(v, h), 0.0);
  });
  // The integrand's kink limits the quadrature.
  EXPECT_NEAR(area * smith_masking(v, 0.25, 0.01), v.z, 1e-6);
}

TEST(AnisoGgx, VisibilityIsHeightCorrelatedMasking) {
  const Vec3<double> u{0.8, 0.0, 0.6};
  const Vec3<double> v{0.0, -0.96, 0.28};
  const double g2 = 1.0 / (1.0 / smith_masking(u, 0.5, 0.1) + 1.0 / smith_masking(v, 0.5, 0.1) - 1);
  EXPECT_NEAR(smith_visibility(u, v, 0.5, 0.1), g2 / (4 * u.z * v.z), 1e-14);
}

TEST(AnisoScore, TotalVariationMatchesItsClosedFormAndQuadrature) {
  // Round lobes about one normal cross where the slope is sqrt(a b): (b - a) / (b + a).
  const Lobe<double> narrow{{0, 0, 1}, {0.01, 0, 0.01}};
  EXPECT_NEAR(total_variation({&narrow, 1}, {{0, 0, 1}, {0.09, 0, 0.09}}, 4096), 0.5, 1e-3);

  const Lobe<double> pair[] = {{{0.28, 0, 0.96}, {0.09, 0.01, 0.02}}, narrow};
  const Lobe<double> one{{0, 0, 1}, {0.08, 0, 0.02}};
  // The single lobe is zero below the horizon, so only its excess needs integrating.
  const double excess = over_upper_hemisphere([&](const Vec3<double>& m) {
    return max(mixture_density({&one, 1}, m) - mixture_density(pair, m), 0.0);
  });
  EXPECT_NEAR(total_variation(pair, one, 16384), excess, 2e-3);
}

TEST(AnisoEncoding, EightBitRoundingGivesTheKnownRangeOfAlphaB) {
  double low = 1.0;
  double high = 0.0;
  for (const double angle : linspace(0, kPi, 20001)) {
    const Vec3<double> code = floor(encode_matrix(matrix_of(0.87, 0.04, angle)) * 255.0 + 0.5);
    const double alpha_b = sqrt(decode<double>({0.5, 0.5}, code / 255.0).alpha_b_sq);
    low = min(low, alpha_b);
    high = max(high, alpha_b);
  }
  EXPECT_NEAR(low, 0.0326, 1e-4);
  // At 45 degrees the codes are (157, 254, 157), which give 0.0545. Just off it, red rounds to 158.
  EXPECT_NEAR(high, 157.5 / 255 * sqrt(2.0 / 255), 1e-5);
}

TEST(AnisoEngines, ParametersInvertEachShadersMapping) {
  const Vec3<double> matrix = matrix_of(0.6, 0.16, 2.0);
  const Parameters<double> gltf = gltf_parameters(matrix);
  EXPECT_NEAR(gltf.roughness, 0.4, 1e-14);
  EXPECT_NEAR(0.16 + 0.84 * square(gltf.anisotropy), 0.6, 1e-14);
  EXPECT_NEAR(gltf.direction.y / gltf.direction.x, std::tan(2.0), 1e-13);
  const Parameters<double> kulla = kulla_parameters(matrix);
  EXPECT_NEAR(square(kulla.roughness) * (1 + kulla.anisotropy), 0.6, 1e-14);
  EXPECT_NEAR(square(kulla.roughness) * (1 - kulla.anisotropy), 0.16, 1e-14);
}

TEST(AnisoFilter, GivesThePublishedValueOnGrooves) {
  const double x[] = {0.5, -0.5};
  Material material;
  material.size = material.normal_x.size = {2, 1};
  material.normal_x.data = reinterpret_cast<const std::byte*>(x);
  material.normal_x.sample = texture::Sample::float64;
  material.normal_x.column_stride = sizeof(double);
  material.roughness = texture::constant_channel(0.05);
  material.is_alpha = true;
  double normal[3];
  double matrix[3];
  const LevelView<double> levels[] = {{}, {normal, matrix}};
  filter_mips<double>(material, Method::sggx, Kernel::box, levels);
  EXPECT_NEAR(matrix[0], 0.335554, 1e-6);
  EXPECT_NEAR(matrix[2], 0.003331, 1e-6);
}

TEST(AnisoCompile, OneCallGivesEveryLevelWithNoOutsideEncoder) {
  const texture::Image<float> ramp({16, 8}, 1);
  for (std::size_t i = 0; i < ramp.size(); ++i) {
    ramp.data_handle()[i] = 0.4F + static_cast<float>(i) / 1024;
  }
  const Compiled compiled = compile({.size = {16, 8}, .roughness = texture::channels_of(ramp)[0]});
  ASSERT_EQ(compiled.levels.size(), 5U);
  const auto& [role, matrix] = compiled.textures.at(1);
  EXPECT_EQ(role, "matrix");
  EXPECT_EQ(matrix.format.name(), "bc7-rgba-unorm");
  EXPECT_EQ(matrix.levels[0].size(), 16U * 8);
  // A block spans 12 codes, which its 16 steps cover to within about one.
  EXPECT_LT(compiled.levels[0].alpha_t.max, 1.5 / 255);
}

}  // namespace
}  // namespace shadefit::aniso
