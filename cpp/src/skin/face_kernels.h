#pragma once

#include <cstddef>
#include <cstdint>

#include "shadefit/simd/isa.h"

namespace shadefit::skin {

/// One thread's share of a pass over the faces. It adds to its own vertices alone, in the order of
/// the faces, so that sums do not depend on how the vertices are shared out.
struct FacePass {
  const double* positions;
  /// Of welded vertices.
  const std::uint32_t* corners;
  std::size_t faces;
  std::uint32_t first_vertex;
  std::uint32_t vertex_count;
  double* normals;
  double* tensors;
  std::uint32_t* open_edges;
  /// From the last estimate, each (vertices, 3): its normals, and the part of its tensors that a
  /// sphere lacks, as ((e - g) / 2, f, 0).
  const double* last_normals;
  const double* last_saddles;
};

/// Adds Max's weighted normals, and a hash of each edge that cancels with its opposite's.
template <simd::Isa>
void add_face_normals(const FacePass& pass);

/// Max's normals are exact only on a sphere. This adds them for edges from which the last
/// estimate's saddle is taken out, so that they are exact on any quadric.
template <simd::Isa>
void add_refined_normals(const FacePass& pass);

/// Adds each face's tensor, in the vertex's frame, times the corner's area, and that area.
template <simd::Isa>
void add_face_tensors(const FacePass& pass);

}  // namespace shadefit::skin
