#include "optics/dfg_kernel.h"
#include "shadefit/math/quadrature.h"
#include "shadefit/optics/reference.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::optics {
namespace {

class DfgIntegral {
 public:
  DfgIntegral(int quarter_azimuths, int radii) : radial_(gauss_legendre(radii, 0.0, 1.0)) {
    // At grazing angles the rim turns sharply at right angles to the viewer.
    const QuadratureRule quarter = gauss_legendre(quarter_azimuths, 0.0, 1.0);
    for (const double side : {1.0, -1.0}) {
      for (std::size_t i = 0; i < quarter.nodes.size(); ++i) {
        const double x = quarter.nodes[i];
        azimuthal_.nodes.push_back(side * sin(0.25 * kPi * x * (1.0 + x)));
        azimuthal_.weights.push_back(0.25 * (1.0 + 2.0 * x) * quarter.weights[i]);
      }
    }
    // A smooth surface's long tail lies just inside the rim.
    for (std::size_t i = 0; i < radial_.nodes.size(); ++i) {
      radial_.weights[i] *= 2.0 * (1.0 - radial_.nodes[i]);
      radial_.nodes[i] = 1.0 - square(1.0 - radial_.nodes[i]);
    }
  }

  Columns operator()(const Column& n_dot_v, const Column& roughness) const {
    const SlopeRule rule{azimuthal_.nodes.data(), azimuthal_.weights.data(),
                         azimuthal_.nodes.size(), radial_.nodes.data(),
                         radial_.weights.data(),  radial_.nodes.size()};
    Columns result(2, Column(n_dot_v.size()));
    parallel::for_chunks(n_dot_v.size(), 256, [&](std::size_t begin, std::size_t end) {
      SHADEFIT_DISPATCH(integrate_dfg)
      (rule, &n_dot_v[begin], &roughness[begin], end - begin, &result[0][begin], &result[1][begin]);
    });
    return result;
  }

 private:
  QuadratureRule azimuthal_, radial_;
};

}  // namespace

Columns dfg(const Columns& points) {
  check_all("n_dot_v", points.at(0), closed(0, 1));
  check_all("roughness", points.at(1), closed(0, 1));
  static const DfgIntegral integral(16, 40);
  return integral(points[0], points[1]);
}

Columns mean_ggx_albedo(const Columns& points) {
  static const QuadratureRule rule = gauss_legendre(24, 0.0, 1.0);
  Columns grid = tensor_grid({points.at(0), rule.nodes});
  for (double& root : grid[1]) {
    root *= root;
  }
  const Columns terms = dfg({grid[1], grid[0]});
  Column means(points[0].size());
  for (std::size_t i = 0; i < grid[0].size(); ++i) {
    const std::size_t node = i % rule.nodes.size();
    means[i / rule.nodes.size()] +=
        4.0 * rule.weights[node] * rule.nodes[node] * grid[1][i] * (terms[0][i] + terms[1][i]);
  }
  return {means};
}

lut::Lut dfg_lut(std::size_t size, DfgLayout texels) {
  const bool conventional = texels == DfgLayout::conventional;
  static const DfgIntegral integral(8, 20);
  const auto layout = conventional ? lut::Axis::Layout::centres : lut::Axis::Layout::ends;
  return lut::looked_up_width_first(
      lut::tabulate("dfg",
                    {"The split sum's (A, B): GGX's albedo is F0 * A + B.",
                     expr::Provenance::published, "Karis 2013, with height-correlated masking"},
                    {{"roughness", 0.0, 1.0, size, 1.0, 0.0, layout},
                     {"n_dot_v", 0.0, 1.0, size, conventional ? 1.0 : 2.0, 0.0, layout}},
                    lut::on_grid([](const Columns& grid) { return integral(grid[1], grid[0]); })));
}

lut::Lut mean_ggx_albedo_lut(std::size_t size) {
  return lut::tabulate("mean_ggx_albedo",
                       {"The mean of A + B over the hemisphere, for multiple_scattering_lobe.",
                        expr::Provenance::published, "Kulla and Conty 2017"},
                       {{"roughness", 0.0, 1.0, size}}, lut::on_grid(mean_ggx_albedo));
}

}  // namespace shadefit::optics
