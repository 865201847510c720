#include <gtest/gtest.h>

#include <complex>

#include "shadefit/optics/fresnel.h"
#include "shadefit/optics/thin_film.h"

namespace shadefit::optics {
namespace {

TEST(OpticsFresnel, AgreesWithComplexAmplitudes) {
  for (const std::complex<double> eta : {std::complex(1.5, 0.0), {0.75, 0.0}, {0.2, 3.0}}) {
    for (const double cosine : {0.0, 0.01, 0.3, 0.8, 1.0}) {
      const auto w = std::sqrt(eta * eta - 1.0 + cosine * cosine);
      const auto scaled = eta * eta * cosine;
      const double expected =
          0.5 * (std::norm((cosine - w) / (cosine + w)) + std::norm((scaled - w) / (scaled + w)));
      EXPECT_NEAR(fresnel(cosine, eta.real(), eta.imag()), expected, 1e-14);
      // A film of no thickness is no film. Its cosine stops at 1e-7, not at 0.
      EXPECT_NEAR(thin_film(cosine, 0.0, 550.0, 1.33, eta.real(), eta.imag()), expected,
                  cosine > 0.0 ? 1e-12 : 1e-5);
    }
  }
}

}  // namespace
}  // namespace shadefit::optics
