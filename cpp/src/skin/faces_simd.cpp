#include "simd/batch.h"
// The formulas find xsimd's functions only if it comes first.
#include "shadefit/skin/tensor.h"
#include "skin/face_kernels.h"

// In a unity build GCC takes this file for a header, whose unnamed types others might share.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#endif

namespace shadefit::skin {
namespace {

using B = simd::Batch<double>;
using Vector = Vec3<B>;

/// Faces are loaded well before they are computed on, so that no load waits for a store.
constexpr std::size_t kGroup = 32;

struct alignas(64) Rows {
  double values[3][4][kGroup];

  void gather(const double* from, const std::uint32_t* const* faces) {
    for (std::size_t lane = 0; lane < kGroup; ++lane) {
      for (std::size_t corner = 0; corner < 3; ++corner) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
          values[corner][axis][lane] = from[3 * std::size_t{faces[lane][corner]} + axis];
        }
      }
    }
  }

  [[nodiscard]] Vector load(std::size_t corner, std::size_t at) const {
    const auto& rows = values[corner];
    return {B::load_aligned(rows[0] + at), B::load_aligned(rows[1] + at),
            B::load_aligned(rows[2] + at)};
  }

  void store(std::size_t corner, std::size_t at, const Vector& vector) {
    vector.x.store_aligned(values[corner][0] + at);
    vector.y.store_aligned(values[corner][1] + at);
    vector.z.store_aligned(values[corner][2] + at);
  }

  template <std::size_t Width>
  void add_to(double* rows, std::size_t row, std::size_t corner, std::size_t lane) const {
    for (std::size_t entry = 0; entry < Width; ++entry) {
      rows[Width * row + entry] += values[corner][entry][lane];
    }
  }
};

struct Triangles {
  /// Edge i lies opposite corner i.
  Vector edges[3];
  B lengths2[3];
  /// Its length is twice the area.
  Vector normal;
  B normal2;
  /// False for slivers so thin that rounding decides their plane.
  B::batch_bool_type is_sound;

  Triangles(const Rows& positions, std::size_t at) {
    for (std::size_t i = 0; i < 3; ++i) {
      edges[i] = positions.load((i + 2) % 3, at) - positions.load((i + 1) % 3, at);
      lengths2[i] = dot(edges[i], edges[i]);
    }
    normal = cross(edges[0], edges[1]);
    normal2 = dot(normal, normal);
    is_sound = normal2 > 1e-12 * square(lengths2[0] + lengths2[1] + lengths2[2]);
  }

  /// Times the squared length opposite a corner, this is Max's weight there.
  [[nodiscard]] B weight() const {
    return select(is_sound, 1.0 / (lengths2[0] * lengths2[1] * lengths2[2]), B(0.0));
  }
};

/// Runs `compute` on groups of the faces that touch the pass's vertices, and `add` on their
/// corners.
template <class Compute, class Add>
void for_own_corners(const FacePass& pass, Compute compute, Add add) {
  const auto owns = [&](std::uint32_t vertex) {
    return vertex - pass.first_vertex < pass.vertex_count;
  };
  const std::uint32_t* next = pass.corners;
  const std::uint32_t* const end = next + 3 * pass.faces;
  while (next != end) {
    const std::uint32_t* faces[kGroup];
    std::size_t count = 0;
    for (; next != end && count < kGroup; next += 3) {
      faces[count] = next;
      count += owns(next[0]) || owns(next[1]) || owns(next[2]) ? 1 : 0;
    }
    if (count == 0) {
      return;
    }
    for (std::size_t lane = count; lane < kGroup; ++lane) {
      faces[lane] = faces[0];
    }
    compute(faces);
    for (std::size_t lane = 0; lane < count; ++lane) {
      for (std::size_t corner = 0; corner < 3; ++corner) {
        if (owns(faces[lane][corner])) {
          add(faces[lane], corner, lane);
        }
      }
    }
  }
}

/// The tensor that best turns the edges into the differences of their normals.
Vector fit_tensor(const Triangles& face, const Frame<B>& frame, const Vector (&normals)[3]) {
  B a(0.0);
  B b(0.0);
  B c(0.0);
  Vector right{a, a, a};
  for (std::size_t i = 0; i < 3; ++i) {
    const Vector change = normals[(i + 2) % 3] - normals[(i + 1) % 3];
    const B u = dot(face.edges[i], frame.u);
    const B v = dot(face.edges[i], frame.v);
    const B p = dot(change, frame.u);
    const B q = dot(change, frame.v);
    a += u * u;
    b += u * v;
    c += v * v;
    right = right + Vector{p * u, p * v + q * u, q * v};
  }
  // a c - b b is three times the squared length of the face's normal.
  const B f = (right.y * a * c - b * (right.x * c + right.z * a)) / ((a + c) * 3.0 * face.normal2);
  return {(right.x - b * f) / a, f, (right.z - b * f) / c};
}

/// Each corner's share of the face: its Voronoi cell, clipped if the face is obtuse.
void corner_areas(const Triangles& face, const B& twice_area, B (&areas)[3]) {
  B dots[3];
  for (std::size_t i = 0; i < 3; ++i) {
    dots[i] = -dot(face.edges[(i + 1) % 3], face.edges[(i + 2) % 3]);
  }
  const B scale = 0.125 / twice_area;
  B clipped[3];
  for (std::size_t i = 0; i < 3; ++i) {
    const std::size_t j = (i + 1) % 3;
    const std::size_t k = (i + 2) % 3;
    areas[i] = (face.lengths2[j] * dots[j] + face.lengths2[k] * dots[k]) * scale;
    const B side2 = select(dots[j] < 0.0, face.lengths2[k], face.lengths2[j]);
    clipped[i] = select(dots[i] < 0.0, B(0.0), 0.125 * side2 * twice_area / dots[i]);
  }
  const auto is_obtuse = min(dots[0], min(dots[1], dots[2])) < 0.0;
  const B rest = 0.5 * twice_area - clipped[0] - clipped[1] - clipped[2];
  for (std::size_t i = 0; i < 3; ++i) {
    areas[i] = select(dots[i] < 0.0, rest, select(is_obtuse, clipped[i], areas[i]));
  }
}

std::uint32_t scrambled(std::uint32_t vertex) {
  const std::uint32_t once = vertex * 0x9e3779b1U;
  return (once ^ (once >> 15U)) * 0x85ebca77U;
}

}  // namespace

template <simd::Isa>
SHADEFIT_KERNEL void add_face_normals(const FacePass& pass) {
  Rows positions;
  Rows sums;
  const auto compute = [&](const std::uint32_t* const* faces) {
    positions.gather(pass.positions, faces);
    for (std::size_t at = 0; at < kGroup; at += B::size) {
      const Triangles face(positions, at);
      const B scale = face.weight();
      for (std::size_t corner = 0; corner < 3; ++corner) {
        sums.store(corner, at, face.normal * (scale * face.lengths2[corner]));
      }
    }
  };
  for_own_corners(pass, compute,
                  [&](const std::uint32_t* face, std::size_t corner, std::size_t lane) {
                    sums.add_to<3>(pass.normals, face[corner], corner, lane);
                    pass.open_edges[face[corner]] +=
                        scrambled(face[(corner + 1) % 3]) - scrambled(face[(corner + 2) % 3]);
                  });
}

template <simd::Isa>
SHADEFIT_KERNEL void add_refined_normals(const FacePass& pass) {
  Rows positions;
  Rows normals;
  Rows saddles;
  Rows sums;
  const auto compute = [&](const std::uint32_t* const* faces) {
    positions.gather(pass.positions, faces);
    normals.gather(pass.last_normals, faces);
    saddles.gather(pass.last_saddles, faces);
    for (std::size_t at = 0; at < kGroup; at += B::size) {
      const Triangles face(positions, at);
      const B scale = face.weight();
      // Neighbours' errors tend to cancel, so each edge takes the mean saddle of the corners.
      B lifts[3] = {B(0.0), B(0.0), B(0.0)};
      for (std::size_t corner = 0; corner < 3; ++corner) {
        const Frame<B> frame = frame_about(normals.load(corner, at));
        const Vector saddle = saddles.load(corner, at) * (1.0 / 6.0);
        for (std::size_t edge = 0; edge < 3; ++edge) {
          const B u = dot(face.edges[edge], frame.u);
          const B v = dot(face.edges[edge], frame.v);
          lifts[edge] += saddle.x * (u * u - v * v) + 2.0 * saddle.y * u * v;
        }
      }
      for (std::size_t corner = 0; corner < 3; ++corner) {
        const Vector n = normals.load(corner, at);
        const std::size_t out = (corner + 2) % 3;
        const std::size_t in = (corner + 1) % 3;
        const Vector normal =
            cross(n * lifts[out] + face.edges[out], n * lifts[in] - face.edges[in]);
        sums.store(corner, at, normal * (scale * face.lengths2[corner]));
      }
    }
  };
  for_own_corners(pass, compute,
                  [&](const std::uint32_t* face, std::size_t corner, std::size_t lane) {
                    sums.add_to<3>(pass.normals, face[corner], corner, lane);
                  });
}

template <simd::Isa>
SHADEFIT_KERNEL void add_face_tensors(const FacePass& pass) {
  Rows positions;
  Rows normals;
  Rows sums;
  const auto compute = [&](const std::uint32_t* const* faces) {
    positions.gather(pass.positions, faces);
    normals.gather(pass.normals, faces);
    for (std::size_t at = 0; at < kGroup; at += B::size) {
      const Triangles face(positions, at);
      const B twice_area = sqrt(face.normal2);
      const Vector n = face.normal * (1.0 / twice_area);
      const Vector u = face.edges[0] * inverse_sqrt(face.lengths2[0]);
      const Frame<B> frame{u, cross(n, u), n};
      const Vector at_corners[3] = {normals.load(0, at), normals.load(1, at), normals.load(2, at)};
      const Vector tensor = fit_tensor(face, frame, at_corners);
      B areas[3];
      corner_areas(face, twice_area, areas);
      for (std::size_t corner = 0; corner < 3; ++corner) {
        const auto counts = face.is_sound & (dot(n, at_corners[corner]) > -0.999999);
        const Vector moved = transported(tensor, frame, frame_about(at_corners[corner]));
        sums.store(corner, at, select(counts, moved * areas[corner], splat<3>(B(0.0))));
        select(counts, areas[corner], B(0.0)).store_aligned(sums.values[corner][3] + at);
      }
    }
  };
  for_own_corners(pass, compute,
                  [&](const std::uint32_t* face, std::size_t corner, std::size_t lane) {
                    sums.add_to<4>(pass.tensors, face[corner], corner, lane);
                  });
}

template void add_face_normals<simd::kIsa>(const FacePass&);
template void add_refined_normals<simd::kIsa>(const FacePass&);
template void add_face_tensors<simd::kIsa>(const FacePass&);

}  // namespace shadefit::skin
