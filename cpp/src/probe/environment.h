// An environment as small patches of light.
#pragma once

#include "shadefit/lights/probe.h"

namespace shadefit::lights {

/// Throws std::invalid_argument for a wrong shape, or a texel that is not finite.
void validate(const Environment& environment);

/// The texels, each split evenly until no patch is wider than some angle.
class Patches {
 public:
  Patches(const Environment& environment, double widest);

  /// Of all faces together.
  [[nodiscard]] int rows() const { return environment_->height * split_; }
  [[nodiscard]] int columns() const { return environment_->width * split_; }
  [[nodiscard]] int faces() const { return environment_->is_cube ? 6 : 1; }
  /// The widest patch's side.
  [[nodiscard]] double angle() const { return angle_; }

  /// Calls visit(column, direction, solid angle, radiance) along a row.
  template <class Visitor>
  void along(int row, Visitor visit) const {
    const float* texel =
        &environment_->texels[3 * static_cast<std::size_t>(row / split_) * environment_->width];
    const Row line = row_at(row);
    for (int column = 0, part = 0; column < columns(); ++column) {
      const Vec3<double> ray =
          line.origin + across_[column].x * line.first + across_[column].y * line.second;
      const double scale = environment_->is_cube ? inverse_sqrt(dot(ray, ray)) : 1.0;
      visit(column, ray * scale, line.area * scale * scale * scale,
            Vec3<double>{max(texel[0], 0.0), max(texel[1], 0.0), max(texel[2], 0.0)});
      if (++part == split_) {
        part = 0;
        texel += 3;
      }
    }
  }

 private:
  /// A patch lies along origin + across.x * first + across.y * second.
  struct Row {
    Vec3<double> origin, first, second;
    double area;
  };

  [[nodiscard]] Row row_at(int row) const;

  const Environment* environment_;
  int split_ = 1;
  double angle_ = 0.0;
  std::vector<Vec2<double>> across_;
};

/// The environment itself as a cube. Every patch gives its light to the nearest texels, so a small
/// sun keeps its energy.
std::vector<float> resampled(const Environment& environment, int size);

}  // namespace shadefit::lights
