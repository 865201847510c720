#include "skin/surface_sum.h"

#include <algorithm>
#include <bit>
#include <format>
#include <stdexcept>

#include "mesh/arrays.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::skin {
namespace {

using Point = Vec3<float>;

/// A piece of the surface counts as one point if its radius is under this share of its distance.
constexpr float kWidestPiece = 0.3F;
/// A float has 23 bits for each octave, so this leaves 16 steps to one.
constexpr unsigned kStepBits = 19;

Point narrowed(const Vec3<double>& v) {
  return per_lane([](double lane) { return static_cast<float>(lane); }, v);
}

std::uint32_t bits_of_square(float distance) {
  return std::bit_cast<std::uint32_t>(distance * distance);
}

Point unit_normal(const Point& sum) {
  return sum * (1.0F / std::sqrt(std::max(dot(sum, sum), 1e-30F)));
}

struct Corner {
  Point place, normal;
};

Corner midway(const Corner& a, const Corner& b) {
  return {(a.place + b.place) * 0.5F, (a.normal + b.normal) * 0.5F};
}

/// With their places measured from `origin`.
std::array<Corner, 3> corners_of(const SmoothMesh& mesh, std::size_t face,
                                 const Vec3<double>& origin) {
  const auto corner = [&](std::size_t i) {
    const auto vertex = static_cast<std::size_t>(mesh.faces[3 * face + i]);
    return Corner{narrowed(mesh::row_at(mesh.positions, vertex) - origin),
                  narrowed(mesh::row_at(mesh.normals, vertex))};
  };
  return {corner(0), corner(1), corner(2)};
}

}  // namespace

/// The sums for one point.
class SurfaceSum::Gatherer {
 public:
  Gatherer(const SurfaceSum& surface, const Integrand& integrand,
           std::span<const Values> of_clusters, const Vec3<double>& point)
      : surface_(surface), integrand_(integrand), of_clusters_(of_clusters), point_(point) {}

  Means means() {
    add_cluster(0);
    if (!(std::ranges::max(totals_) > 0.0F)) {
      throw std::invalid_argument(std::format("the point ({:g}, {:g}, {:g}) is not on the mesh",
                                              point_.x, point_.y, point_.z));
    }
    for (std::size_t channel = 0; channel < sums_.size(); ++channel) {
      for (float& sum : sums_[channel]) {
        sum /= std::max(totals_[channel], 1e-30F);
      }
    }
    return sums_;
  }

 private:
  [[nodiscard]] bool is_small(float radius2, float distance2) const {
    return radius2 < square(kWidestPiece) * std::max(distance2, square(surface_.nearest_));
  }

  [[nodiscard]] bool is_out_of_reach(float radius2, float distance2) const {
    return distance2 > 2.0F * (radius2 + square(surface_.reach_));
  }

  void add(float distance2, float area, const Values& values) {
    const std::uint32_t first = bits_of_square(0.25F * surface_.nearest_);
    const std::uint32_t place = std::clamp(std::bit_cast<std::uint32_t>(distance2), first,
                                           bits_of_square(surface_.reach_)) -
                                first;
    const float share = static_cast<float>(place % (1U << kStepBits)) / (1U << kStepBits);
    const auto* step = &surface_.weights_[place >> kStepBits];
    for (std::size_t channel = 0; channel < sums_.size(); ++channel) {
      const float weight =
          area * (step[0][channel] + share * (step[1][channel] - step[0][channel]));
      totals_[channel] += weight;
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        sums_[channel][lane] += weight * values[lane];
      }
    }
  }

  void add_cluster(std::size_t index) {
    const Cluster& cluster = surface_.clusters_[index];
    const Point offset = narrowed(cluster.centre - point_);
    const float distance2 = dot(offset, offset);
    const auto radius2 = static_cast<float>(square(cluster.radius));
    if (cluster.area == 0.0 || is_out_of_reach(radius2, distance2)) {
      return;
    }
    if (is_small(radius2, distance2)) {
      add(distance2, static_cast<float>(cluster.area), of_clusters_[index]);
    } else if (cluster.second != 0) {
      add_cluster(index + 1);
      add_cluster(cluster.second);
    } else {
      const auto [a, b, c] = corners_of(surface_.mesh_, cluster.face, point_);
      add_triangle(a, b, c, static_cast<float>(cluster.area));
    }
  }

  void add_triangle(const Corner& a, const Corner& b, const Corner& c, float area) {
    const auto length2 = [](const Point& v) { return dot(v, v); };
    const std::array sides{length2(b.place - c.place), length2(c.place - a.place),
                           length2(a.place - b.place)};
    const float longest = std::ranges::max(sides);
    const float distance2 = length2(a.place + b.place + c.place) * (1.0F / 9);
    if (is_out_of_reach(0.45F * longest, distance2)) {
      return;
    }
    if (is_small(0.3F * longest, distance2)) {
      add(distance2, area, integrand_(unit_normal(a.normal + b.normal + c.normal)));
      return;
    }
    // Halving the longest side keeps slivers from multiplying.
    const auto split = [&](const Corner& apex, const Corner& left, const Corner& right) {
      const Corner middle = midway(left, right);
      add_triangle(apex, left, middle, 0.5F * area);
      add_triangle(apex, middle, right, 0.5F * area);
    };
    if (sides[0] == longest) {
      split(a, b, c);
    } else if (sides[1] == longest) {
      split(b, c, a);
    } else {
      split(c, a, b);
    }
  }

  const SurfaceSum& surface_;
  const Integrand& integrand_;
  std::span<const Values> of_clusters_;
  Vec3<double> point_;
  Means sums_{};
  std::array<float, 4> totals_{};
};

SurfaceSum::SurfaceSum(const Profile& profile, const SmoothMesh& mesh) : mesh_(mesh) {
  mesh::check_per_vertex(mesh, "vertices", mesh.positions, 3);
  mesh::check_per_vertex(mesh, "normals", mesh.normals, 3);
  std::vector<Cluster> faces(mesh.faces.size() / 3);
  checked("the number of triangles", static_cast<double>(faces.size()),
          closed(1, mesh::kMaxTriangles));
  double largest = 0.0;
  for (std::uint32_t face = 0; face < faces.size(); ++face) {
    const auto at = [&](std::size_t i) {
      return mesh::row_at(mesh.positions, mesh::vertex_at(mesh, 3 * std::size_t{face} + i));
    };
    const Vec3<double> centre = (at(0) + at(1) + at(2)) / 3.0;
    const double radius =
        std::max({length(at(0) - centre), length(at(1) - centre), length(at(2) - centre)});
    faces[face] = {centre, radius, 0.5 * length(cross(at(1) - at(0), at(2) - at(0))), 0, face};
    largest = max(largest, radius);
  }
  clusters_.reserve(2 * faces.size());
  add_clusters(faces);

  const std::vector<Channel>& channels = profile.channels();
  double nearest = kInfinity;
  double reach = 0.0;
  for (std::size_t channel = 0; channel < channels.size(); ++channel) {
    nearest = min(nearest, profile.radius_holding(0.2, channel));
    reach = max(reach, profile.radius_holding(1.0 - 2e-4, channel));
  }
  // Floats could not split a triangle any finer than this.
  checked("the largest triangle's size over the profile's", largest / nearest, closed(0, 1e6));
  nearest_ = static_cast<float>(nearest);
  reach_ = static_cast<float>(reach);
  for (std::uint32_t bits = bits_of_square(0.25F * nearest_);
       bits < bits_of_square(reach_) - (1U << kStepBits); bits += 1U << kStepBits) {
    const double distance = std::sqrt(std::bit_cast<float>(bits));
    std::ranges::transform(channels, weights_.emplace_back().begin(), [&](const Channel& channel) {
      return static_cast<float>(channel.radial(distance));
    });
  }
  weights_.resize(weights_.size() + 3);
}

void SurfaceSum::add_clusters(std::span<Cluster> faces) {
  const std::size_t index = clusters_.size();
  clusters_.push_back(faces[0]);
  if (faces.size() == 1) {
    return;
  }
  Vec3<double> low = faces[0].centre;
  Vec3<double> high = low;
  Cluster all{};
  for (const Cluster& face : faces) {
    low = min(low, face.centre);
    high = max(high, face.centre);
    all.centre = all.centre + face.area * face.centre;
    all.area += face.area;
  }
  all.centre = all.area > 0.0 ? all.centre / all.area : low;
  for (const Cluster& face : faces) {
    all.radius = max(all.radius, length(face.centre - all.centre) + face.radius);
  }
  const Vec3<double> sides = high - low;
  const auto along = sides.x >= max(sides.y, sides.z) ? &Vec3<double>::x
                     : sides.y >= sides.z             ? &Vec3<double>::y
                                                      : &Vec3<double>::z;
  const std::size_t half = faces.size() / 2;
  std::ranges::nth_element(
      faces, faces.begin() + static_cast<std::ptrdiff_t>(half), {},
      [&](const Cluster& face) { return std::pair(face.centre.*along, face.face); });
  add_clusters(faces.first(half));
  all.second = static_cast<std::uint32_t>(clusters_.size());
  add_clusters(faces.subspan(half));
  clusters_[index] = all;
}

std::vector<SurfaceSum::Values> SurfaceSum::cluster_means(const Integrand& integrand) const {
  std::vector<Values> means(clusters_.size());
  for (std::size_t index = clusters_.size(); index-- > 0;) {
    const Cluster& cluster = clusters_[index];
    const auto add = [&](const Values& part, double share) {
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        means[index][lane] += part[lane] * static_cast<float>(share);
      }
    };
    if (cluster.second == 0) {
      // These three points integrate a quadratic over a triangle exactly.
      const auto corners = corners_of(mesh_, cluster.face, cluster.centre);
      const Point sum = corners[0].normal + corners[1].normal + corners[2].normal;
      for (const Corner& corner : corners) {
        add(integrand(unit_normal(sum + 3.0F * corner.normal)), 1.0 / 3.0);
      }
    } else if (cluster.area > 0.0) {
      for (const std::size_t child : {index + 1, std::size_t{cluster.second}}) {
        add(means[child], clusters_[child].area / cluster.area);
      }
    }
  }
  return means;
}

std::vector<SurfaceSum::Means> SurfaceSum::means(std::span<const double> points,
                                                 const Integrand& integrand) const {
  for (const double coordinate : points) {
    checked("points", coordinate, {});
  }
  const std::vector<Values> of_clusters = cluster_means(integrand);
  std::vector<Means> found(points.size() / 3);
  parallel::for_chunks(found.size(), 64, [&](std::size_t begin, std::size_t end) {
    for (std::size_t point = begin; point < end; ++point) {
      found[point] = Gatherer(*this, integrand, of_clusters, mesh::row_at(points, point)).means();
    }
  });
  return found;
}

}  // namespace shadefit::skin
