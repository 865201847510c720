#include "shadefit/mesh/winding.h"

#include <algorithm>
#include <numeric>

#include "mesh/arrays.h"

namespace shadefit::mesh {
namespace {

constexpr std::uint32_t kNoCorner = ~0U;
/// A surface is nearly closed if its faces' area vectors sum to less than this share of its area.
/// A hemisphere has one half.
constexpr double kNearlyClosed = 0.3;
/// A mesh is inside out if it holds this share of a sphere's volume for its area, or less.
constexpr double kInsideOut = -0.25;

std::size_t next_corner(std::size_t corner) { return corner % 3 == 2 ? corner - 2 : corner + 1; }

/// An edge is known by the corner where it starts. Only one that just two faces share has a twin.
std::vector<std::uint32_t> twin_edges(std::span<const std::uint32_t> corners,
                                      std::size_t vertices) {
  const auto low = [&](std::size_t c) { return std::min(corners[c], corners[next_corner(c)]); };
  const auto high = [&](std::size_t c) { return std::max(corners[c], corners[next_corner(c)]); };
  // A face with two corners in one place has no sides to join its neighbours by.
  const auto has_sides = [&](std::size_t corner) {
    const std::uint32_t* face = &corners[corner - corner % 3];
    return face[0] != face[1] && face[1] != face[2] && face[2] != face[0];
  };
  std::vector<std::uint32_t> ends(vertices + 1);
  for (std::size_t corner = 0; corner < corners.size(); ++corner) {
    ends[low(corner) + 1] += has_sides(corner) ? 1 : 0;
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  // By its lower vertex, each edge's higher vertex and its corner.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> edges(ends.back());
  for (std::uint32_t corner = 0; corner < corners.size(); ++corner) {
    if (has_sides(corner)) {
      edges[ends[low(corner)]++] = {high(corner), corner};
    }
  }
  std::vector<std::uint32_t> twins(corners.size(), kNoCorner);
  for (std::size_t vertex = 0, begin = 0; vertex < vertices; begin = ends[vertex++]) {
    const std::span bucket = std::span(edges).subspan(begin, ends[vertex] - begin);
    std::ranges::sort(bucket);
    for (std::size_t first = 0, last = 0; first < bucket.size(); first = last) {
      while (last < bucket.size() && bucket[last].first == bucket[first].first) {
        ++last;
      }
      if (last - first == 2) {
        twins[bucket[first].second] = bucket[first + 1].second;
        twins[bucket[first + 1].second] = bucket[first].second;
      }
    }
  }
  return twins;
}

/// The surfaces of a mesh, each of faces that are joined by their edges.
class Surfaces {
 public:
  explicit Surfaces(const Mesh& mesh) : is_backward(mesh.faces.size() / 3), mesh_(mesh) {
    std::vector<std::uint32_t> welded(mesh.positions.size() / 3);
    if (!welded.empty()) {
      weld(mesh, welded);
    }
    const auto corners = welded_corners(mesh, welded);
    const auto twins = twin_edges({corners.get(), mesh.faces.size()}, welded.size());
    std::vector<bool> seen(is_backward.size());
    order_.reserve(seen.size());
    for (std::uint32_t seed = 0; seed < seen.size(); ++seed) {
      if (seen[seed]) {
        continue;
      }
      const std::size_t start = order_.size();
      bool is_closed = true;
      seen[seed] = true;
      order_.push_back(seed);
      for (std::size_t next = start; next < order_.size(); ++next) {
        const std::size_t face = order_[next];
        for (std::size_t corner = 3 * face; corner < 3 * face + 3; ++corner) {
          const std::uint32_t twin = twins[corner];
          is_closed = is_closed && twin != kNoCorner;
          if (twin != kNoCorner && !seen[twin / 3]) {
            // Faces that agree run along their common edge in opposite directions.
            is_backward[twin / 3] =
                is_backward[face] ^ (corners[twin] == corners[corner] ? 1U : 0U);
            seen[twin / 3] = true;
            order_.push_back(twin / 3);
          }
        }
      }
      all.push_back({std::span(order_).subspan(start), is_closed});
    }
  }

  struct Surface {
    std::span<const std::uint32_t> faces;
    bool is_closed = false;
    bool has_normals = false;
    double area = 0.0;
    /// Of the cone from its centroid, which is negative if it is concave.
    double volume = 0.0;
    bool is_nearly_closed = false;
  };

  /// As the mesh gives it, whether or not the face is backward.
  [[nodiscard]] Vec3<double> area_vector(std::size_t face) const {
    return 0.5 * cross(point(face, 1) - point(face, 0), point(face, 2) - point(face, 0));
  }

  void turn(Surface& surface) {
    for (const std::uint32_t face : surface.faces) {
      is_backward[face] ^= 1U;
    }
    surface.volume = -surface.volume;
  }

  /// Turns the surface if the faces' votes for the sides that the mesh gives them are against it.
  template <class Vote>
  void follow(Surface& surface, const Vote& vote) {
    double sum = 0.0;
    for (const std::uint32_t face : surface.faces) {
      sum += sign(face) * vote(face);
    }
    if (sum < 0) {
      turn(surface);
    }
  }

  void follow_majority(Surface& surface) {
    follow(surface, [&](std::size_t face) { return length(area_vector(face)); });
  }

  void measure(Surface& surface) const {
    const Vec3<double> origin = point(surface.faces[0], 0);
    Vec3<double> moment{};
    Vec3<double> opening{};
    for (const std::uint32_t face : surface.faces) {
      const Vec3<double> vector = sign(face) * area_vector(face);
      const Vec3<double> centre = (point(face, 0) + point(face, 1) + point(face, 2)) / 3.0 - origin;
      surface.area += length(vector);
      surface.volume += dot(centre, vector) / 3;
      moment = moment + centre * length(vector);
      opening = opening + vector;
    }
    surface.volume -= dot(moment, opening) / max(3 * surface.area, 1e-300);
    surface.is_nearly_closed = length(opening) < kNearlyClosed * surface.area;
  }

  [[nodiscard]] bool is_inside_out() const {
    double volume = 0.0;
    double as_spheres = 0.0;
    for (const Surface& surface : all) {
      volume += surface.volume;
      as_spheres += surface.area * sqrt(surface.area / (36 * kPi));
    }
    return volume < kInsideOut * as_spheres;
  }

  std::vector<Surface> all;
  std::vector<std::uint8_t> is_backward;

 private:
  [[nodiscard]] Vec3<double> point(std::size_t face, int corner) const {
    return row_at(mesh_.positions, mesh_.faces[3 * face + corner]);
  }
  [[nodiscard]] double sign(std::size_t face) const { return is_backward[face] != 0 ? -1 : 1; }

  Mesh mesh_;
  /// The faces, one surface after another. Its room is reserved, so spans of it stay valid.
  std::vector<std::uint32_t> order_;
};

}  // namespace

std::vector<std::uint8_t> dissenting_faces(const Mesh& mesh) {
  Surfaces surfaces(mesh);
  for (Surfaces::Surface& surface : surfaces.all) {
    surfaces.follow_majority(surface);
  }
  return std::move(surfaces.is_backward);
}

Winding find_winding(const Mesh& mesh, std::span<const double> normals) {
  check_per_vertex(mesh, "normals", normals, 3);
  Surfaces surfaces(mesh);
  for (Surfaces::Surface& surface : surfaces.all) {
    surfaces.follow_majority(surface);
    surfaces.follow(surface, [&](std::size_t face) {
      Vec3<double> sum{};
      for (std::size_t corner = 3 * face; corner < 3 * face + 3; ++corner) {
        sum = sum + unit_or(row_at(normals, mesh.faces[corner]), {});
      }
      surface.has_normals = surface.has_normals || dot(sum, sum) > 0;
      return dot(sum, surfaces.area_vector(face));
    });
    surfaces.measure(surface);
    if (surface.is_closed && !surface.has_normals && surface.volume < 0) {
      surfaces.turn(surface);
    }
  }
  // Within a mesh that faces outwards, an open and concave surface is a cavity, such as a mouth.
  if (surfaces.is_inside_out()) {
    for (Surfaces::Surface& surface : surfaces.all) {
      if (surface.is_nearly_closed && !surface.has_normals && surface.volume < 0) {
        surfaces.turn(surface);
      }
    }
  }
  Doubt doubt = Doubt::none;
  if (surfaces.is_inside_out()) {
    const auto& worst = *std::ranges::min_element(surfaces.all, {}, &Surfaces::Surface::volume);
    if (!worst.has_normals) {
      doubt = Doubt::open_and_concave;
    } else if (worst.is_nearly_closed) {
      doubt = Doubt::normals_point_inwards;
    }
  }
  return {std::move(surfaces.is_backward), doubt};
}

}  // namespace shadefit::mesh
