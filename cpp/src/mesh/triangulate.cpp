#include "shadefit/mesh/triangulate.h"

#include <algorithm>
#include <array>
#include <format>
#include <stdexcept>

#include "shadefit/math/vec.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::mesh {
namespace {

/// Clipping ears takes quadratic time at best.
constexpr std::size_t kMaxConcaveCorners = 10'000;
constexpr std::size_t kPolygonGrain = 1 << 14;

/// One polygon at a time, seen along its mean normal.
class Outline {
 public:
  explicit Outline(std::span<const double> positions) : positions_(positions) {}

  void split(std::span<const std::int64_t> corners, std::int64_t* out) {
    ring_.assign(corners.begin(), corners.end());
    normal_ = {};
    for (std::size_t i = 2; i < ring_.size(); ++i) {
      normal_ = normal_ + area_vector(ring_[0], ring_[i - 1], ring_[i]);
    }
    if (fan_folds()) {
      out = clip_ears(out);
    }
    for (std::size_t i = 2; i < ring_.size(); ++i) {
      out = std::ranges::copy(std::array{ring_[0], ring_[i - 1], ring_[i]}, out).out;
    }
  }

 private:
  [[nodiscard]] Vec3<double> at(std::int64_t vertex) const {
    const auto row = positions_.subspan(3 * static_cast<std::size_t>(vertex));
    return {row[0], row[1], row[2]};
  }

  [[nodiscard]] Vec3<double> area_vector(std::int64_t a, std::int64_t b, std::int64_t c) const {
    return cross(at(b) - at(a), at(c) - at(a));
  }

  [[nodiscard]] double turn(std::int64_t a, std::int64_t b, std::int64_t c) const {
    return dot(area_vector(a, b, c), normal_);
  }

  [[nodiscard]] bool fan_folds() const {
    // Rounding alone tips a triangle that has no area.
    const double slack = -1e-12 * dot(normal_, normal_);
    for (std::size_t i = 2; i < ring_.size(); ++i) {
      if (turn(ring_[0], ring_[i - 1], ring_[i]) < slack) {
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] bool is_ear(std::int64_t a, std::int64_t b, std::int64_t c) const {
    const auto intrudes = [&](std::int64_t p) {
      return p != a && p != b && p != c && turn(c, a, p) >= 0.0 && turn(a, b, p) >= 0.0 &&
             turn(b, c, p) >= 0.0;
    };
    return turn(a, b, c) > 0.0 && std::ranges::none_of(ring_, intrudes);
  }

  /// Leaves a triangle in the ring, or more if the polygon crosses itself.
  std::int64_t* clip_ears(std::int64_t* out) {
    if (ring_.size() > kMaxConcaveCorners) {
      throw std::invalid_argument(std::format("a concave face has {} corners, but the limit is {}",
                                              ring_.size(), kMaxConcaveCorners));
    }
    for (std::size_t tip = 1, misses = 0; ring_.size() > 3 && misses < ring_.size(); ++tip) {
      const std::size_t size = ring_.size();
      tip %= size;
      const std::array ear{ring_[(tip + size - 1) % size], ring_[tip], ring_[(tip + 1) % size]};
      ++misses;
      if (is_ear(ear[0], ear[1], ear[2])) {
        out = std::ranges::copy(ear, out).out;
        ring_.erase(ring_.begin() + static_cast<std::ptrdiff_t>(tip));
        misses = 0;
      }
    }
    return out;
  }

  std::span<const double> positions_;
  std::vector<std::int64_t> ring_;
  Vec3<double> normal_{};
};

}  // namespace

std::vector<std::int64_t> triangulate(std::span<const double> positions,
                                      std::span<const std::int64_t> vertices,
                                      std::span<const std::int64_t> sizes) {
  const std::int64_t count = std::ssize(positions) / 3;
  if (std::ranges::any_of(vertices, [&](std::int64_t v) { return v < 0 || v >= count; })) {
    throw std::invalid_argument(
        std::format("a face uses a vertex that is not among its {}", count));
  }
  // Where each polygon's corners start, and its triangles'.
  std::vector<std::array<std::size_t, 2>> starts(sizes.size() + 1);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const auto size = static_cast<std::size_t>(sizes[i]);
    if (size > vertices.size() - starts[i][0]) {
      throw std::invalid_argument("the faces' sizes do not match their corners");
    }
    starts[i + 1] = {starts[i][0] + size, starts[i][1] + (size > 2 ? 3 * (size - 2) : 0)};
  }
  std::vector<std::int64_t> triangles(starts.back()[1]);
  parallel::for_chunks(sizes.size(), kPolygonGrain, [&](std::size_t begin, std::size_t end) {
    Outline outline(positions);
    for (std::size_t i = begin; i < end; ++i) {
      outline.split(vertices.subspan(starts[i][0], starts[i + 1][0] - starts[i][0]),
                    triangles.data() + starts[i][1]);
    }
  });
  return triangles;
}

}  // namespace shadefit::mesh
