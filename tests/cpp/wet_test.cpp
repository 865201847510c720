#include <gtest/gtest.h>

#include "shadefit/math/random.h"
#include "shadefit/products/products.h"
#include "shadefit/wet/film.h"
#include "shadefit/wet/reference.h"

namespace shadefit::wet {
namespace {

/// Whether one photon comes back out of a film of water.
bool photon_returns(double submerged, double cosine, double tau, Random& random) {
  constexpr double kWater = 4.0 / 3.0;
  const auto crosses = [&](double inside) { return random.uniform() < exp(-tau / inside); };
  if (random.uniform() < optics::fresnel(cosine, kWater, 0.0)) {
    return true;
  }
  double inside = cos(std::asin(sin(acos(cosine)) / kWater));
  while (crosses(inside) && random.uniform() < submerged) {
    inside = sqrt(random.uniform());
    if (!crosses(inside)) {
      return false;
    }
    if (random.uniform() >= optics::fresnel(inside, 1.0 / kWater, 0.0)) {
      return true;
    }
  }
  return false;
}

TEST(WetFilm, AlbedoAgreesWithAPhotonWalk) {
  constexpr int kPhotons = 400000;
  const expr::Formula albedo = formula_named(reference_formulas(), "film_directional_albedo");
  Random random(1);
  for (const auto& [submerged, cosine, tau] :
       {std::array{0.5, 0.25, 0.0}, {0.5, 1.0, 0.1}, {0.8, 0.5, 0.5}}) {
    double returned = 0.0;
    for (int i = 0; i < kPhotons; ++i) {
      returned += photon_returns(submerged, cosine, tau, random) ? 1.0 : 0.0;
    }
    const Columns shares = film_shares({{4.0 / 3.0}, {tau}});
    const Column point{cosine, submerged, 4.0 / 3.0, tau, shares[0][0], shares[1][0]};
    // Four standard deviations.
    EXPECT_NEAR(albedo(point)[0], returned / kPhotons, 2.0 / std::sqrt(kPhotons));
  }
}

}  // namespace
}  // namespace shadefit::wet
