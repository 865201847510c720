#include "shadefit/skin/surface.h"

#include <algorithm>

#include "mesh/arrays.h"
#include "skin/surface_sum.h"

namespace shadefit::skin {

Columns scattered_on_mesh(const Profile& profile, const SmoothMesh& mesh,
                          std::span<const double> points, std::span<const double> lights) {
  using Values = SurfaceSum::Values;
  for (std::size_t light = 0; light < lights.size() / 3; ++light) {
    checked("a light's length", length(mesh::row_at(lights, light)), closed(0.999, 1.001));
  }
  const SurfaceSum surface(profile, mesh);
  Columns columns;
  for (std::size_t first = 0; first < lights.size() / 3; first += SurfaceSum::kLanes) {
    const std::size_t count = std::min(SurfaceSum::kLanes, lights.size() / 3 - first);
    std::array<Values, 3> axes{};
    for (std::size_t i = 0; i < 3 * count; ++i) {
      axes[i % 3][i / 3] = static_cast<float>(lights[3 * first + i]);
    }
    const auto means = surface.means(points, [axes](const Vec3<float>& n) {
      Values lit;
      for (std::size_t i = 0; i < lit.size(); ++i) {
        const float cosine = n.x * axes[0][i] + n.y * axes[1][i] + n.z * axes[2][i];
        lit[i] = 0.5F * (cosine + std::abs(cosine));
      }
      return lit;
    });
    for (std::size_t light = 0; light < count; ++light) {
      for (std::size_t channel = 0; channel < profile.channels().size(); ++channel) {
        std::ranges::transform(means, std::back_inserter(columns.emplace_back()),
                               [&](const auto& point) { return point[channel][light]; });
      }
    }
  }
  return columns;
}

Columns mean_normals(const Profile& profile, const SmoothMesh& mesh,
                     std::span<const double> points) {
  const auto means = SurfaceSum(profile, mesh).means(points, [](const Vec3<float>& n) {
    return SurfaceSum::Values{n.x, n.y, n.z};
  });
  const std::size_t channel = profile.widest_channel();
  Columns columns(3);
  for (const auto& point : means) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      columns[axis].push_back(point[channel][axis]);
    }
  }
  return columns;
}

}  // namespace shadefit::skin
