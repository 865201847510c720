// Means over a mesh, weighted by a profile. Far triangles are summed in clusters, and near ones are
// split (after Jensen and Buhler 2002), so the time of a point hardly depends on the mesh.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "shadefit/skin/surface.h"

namespace shadefit::skin {

class SurfaceSum {
 public:
  static constexpr std::size_t kLanes = 8;
  using Values = std::array<float, kLanes>;
  /// What is averaged, from a unit normal.
  using Integrand = std::function<Values(const Vec3<float>& normal)>;
  /// For each channel.
  using Means = std::array<Values, 4>;

  SurfaceSum(const Profile& profile, const SmoothMesh& mesh);

  /// On all threads. `points` is (points, 3).
  [[nodiscard]] std::vector<Means> means(std::span<const double> points,
                                         const Integrand& integrand) const;

 private:
  /// Its first child follows it.
  struct Cluster {
    Vec3<double> centre;
    double radius = 0.0;
    double area = 0.0;
    /// The second child's index, or 0 for one triangle.
    std::uint32_t second = 0;
    std::uint32_t face = 0;
  };
  class Gatherer;

  void add_clusters(std::span<Cluster> faces);
  [[nodiscard]] std::vector<Values> cluster_means(const Integrand& integrand) const;

  SmoothMesh mesh_;
  std::vector<Cluster> clusters_;
  /// The light at nearer points is taken as even, and there is none beyond the reach.
  float nearest_ = 0.0F;
  float reach_ = 0.0F;
  /// R in each channel, at even steps of the bits of the squared distance.
  std::vector<std::array<float, 4>> weights_;
};

}  // namespace shadefit::skin
