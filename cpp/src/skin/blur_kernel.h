#pragma once

#include <cstdint>

#include "shadefit/simd/isa.h"
#include "shadefit/skin/tensor.h"

namespace shadefit::skin {

/// Neighbouring centres have nearly the same surroundings, so this many share one walk.
inline constexpr std::size_t kBlurGroup = 16;

struct BlurSource {
  Vec3<double> position;
  Frame<double> frame;
  Vec3<double> tensor;
  double area;
};

/// A source's part in the latest walk that touched it, with one bit for each centre.
struct BlurVisit {
  std::uint32_t walk = ~0U;
  std::uint16_t in_range = 0;
  std::uint16_t reached = 0;
  std::uint16_t passed_on = 0;
};

struct BlurWalker {
  const BlurSource* vertices;
  /// The source that each vertex is part of.
  const std::uint32_t* source_of;
  const BlurSource* sources;
  /// A source's neighbours run from its start to its end.
  const std::uint32_t* starts;
  const std::uint32_t* ends;
  const std::uint32_t* neighbours;
  std::size_t source_count;
  double inverse_radius2;
  /// One thread's scratch space, each with an entry for every source.
  BlurVisit* visits;
  std::uint32_t* touched;
  std::uint32_t* queue;
};

/// The blurred tensors at kBlurGroup vertices, which may repeat. Each centre has the sources that
/// it reaches without leaving its range.
template <simd::Isa>
void blur_group(const BlurWalker& walker, const std::uint32_t* centres, Vec3<double>* tensors);

}  // namespace shadefit::skin
