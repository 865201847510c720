// Zonal harmonics of the profile on a sphere. In the chord s the area element is 2 pi s ds, and the
// Legendre polynomials are polynomials, so integration by parts leaves repeated integrals of s R.
#include <array>

#include "shadefit/skin/reference.h"

namespace shadefit::skin {

Columns ambient(const Profile& profile, const Columns& points) {
  check_all("band", points.at(0), closed(0, 2));
  check_all("curvature", points.at(1), {-kInfinity, 1e9});
  std::vector<std::array<Piecewise, 5>> integrals;
  for (const Channel& channel : profile.channels()) {
    const Piecewise* last = &channel.rings;
    for (Piecewise& next : integrals.emplace_back()) {
      next = last->integral();
      last = &next;
    }
  }
  return pointwise(integrals.size(), [&](std::span<const double> in, std::span<double> out) {
    const double band = in[0];
    const double diameter = 2.0 / max(in[1], 1e-40);
    for (std::size_t channel = 0; channel < out.size(); ++channel) {
      std::array<double, 5> j;
      double power = 1.0;
      for (std::size_t k = 0; k < j.size(); ++k, power *= diameter) {
        j[k] = integrals[channel][k](diameter) / power;
      }
      if (!(j[0] > 0.0)) {
        // No light comes back within this sphere's reach, so none has a direction.
        out[channel] = saturate(1.0 - band);
        continue;
      }
      const double z1 = 4.0 * (j[1] - j[2]) / j[0] - 1.0;
      const double z2 = 1.0 + (60.0 * j[2] - 12.0 * j[1] + 144.0 * (j[4] - j[3])) / j[0];
      // Between bands, it is what a texture filter gives.
      out[channel] = band <= 1.0 ? lerp(1.0, z1, band) : lerp(z1, z2, band - 1.0);
    }
  })(points);
}

lut::Lut ambient_lut(const Profile& profile, std::size_t rows, double max_curvature) {
  return lut::looked_up_width_first(lut::tabulate(
      "ambient",
      {"The factor z on band 0, 1 or 2 of the ambient light, from the mean curvature in 1/mm.",
       expr::Provenance::reconstructed, "Patry 2020"},
      {{"curvature", 0.0, checked("max_curvature", max_curvature, kMaxCurvatures), rows},
       {"band", 0.0, 2.0, 3}},
      lut::on_grid(
          [profile](const Columns& grid) { return ambient(profile, {grid[1], grid[0]}); })));
}

}  // namespace shadefit::skin
