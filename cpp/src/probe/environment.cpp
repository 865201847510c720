#include "probe/environment.h"

#include <algorithm>
#include <format>
#include <stdexcept>

#include "shadefit/parallel/parallel.h"

namespace shadefit::lights {
namespace {

/// Calls visit(index, value) for each harmonic of the first bands.
template <class Visitor>
void each_harmonic(const Vec3<double>& w, int bands, std::span<const double> norms, Visitor visit) {
  Vec2<double> turn{1.0, 0.0};
  double diagonal = 1.0;
  for (int m = 0; m < bands; ++m) {
    double before = 0.0;
    double legendre = diagonal;
    for (int l = m; l < bands; ++l) {
      const int middle = l * (l + 1);
      visit(middle + m, norms[middle + m] * legendre * turn.x);
      if (m > 0) {
        visit(middle - m, norms[middle + m] * legendre * turn.y);
      }
      before =
          std::exchange(legendre, ((2 * l + 1) * w.z * legendre - (l + m) * before) / (l - m + 1));
    }
    turn = {turn.x * w.x - turn.y * w.y, turn.x * w.y + turn.y * w.x};
    diagonal *= 2 * m + 1;
  }
}

}  // namespace

Vec3<double> cube_direction(int face, double u, double v) {
  return normalize(kFaceAxes[face][0] + u * kFaceAxes[face][1] + v * kFaceAxes[face][2]);
}

void validate(const Environment& environment) {
  const auto& [texels, width, height, is_cube] = environment;
  if (width < 1 || height < 1 || (is_cube && height != 6 * width) ||
      texels.size() != std::size_t{3} * width * height) {
    throw std::invalid_argument(
        "the environment must be RGB, and a cube must have six square faces");
  }
  const auto bad = std::ranges::find_if(texels, [](float value) { return !std::isfinite(value); });
  if (bad != texels.end()) {
    const auto at = (bad - texels.begin()) / 3;
    throw std::invalid_argument(
        std::format("the environment is {} at row {}, column {}: save it as 32-bit floats, or "
                    "repaint that texel",
                    *bad, at / width, at % width));
  }
}

Patches::Patches(const Environment& environment, double widest) : environment_(&environment) {
  const double texel = environment.is_cube
                           ? 2.0 / environment.width
                           : max(2.0 * kPi / environment.width, kPi / environment.height);
  split_ = static_cast<int>(std::ceil(texel / widest - 1e-9));
  angle_ = texel / split_;
  for (int column = 0; column < columns(); ++column) {
    const double u = (2.0 * column + 1.0) / columns() - 1.0;
    across_.push_back(environment.is_cube ? Vec2<double>{u, 0.0}
                                          : Vec2<double>{cos(kPi * u), sin(kPi * u)});
  }
}

Patches::Row Patches::row_at(int row) const {
  if (environment_->is_cube) {
    const auto& [centre, right, down] = kFaceAxes[row / columns()];
    return {centre + ((2.0 * (row % columns()) + 1.0) / columns() - 1.0) * down,
            right,
            {},
            square(2.0 / columns())};
  }
  const double step = kPi / rows();
  const double sine = sin((row + 0.5) * step);
  return {{0.0, cos((row + 0.5) * step), 0.0},
          {sine, 0.0, 0.0},
          {0.0, 0.0, sine},
          4.0 * kPi / columns() * sine * sin(0.5 * step)};
}

std::vector<float> resampled(const Environment& environment, int size) {
  std::vector<float> cube(std::size_t{18} * size * size);
  if (environment.is_cube && environment.width == size) {
    std::ranges::transform(environment.texels, cube.begin(),
                           [](float value) { return std::max(value, 0.0F); });
    return cube;
  }
  // A texel in a face's corner is only 0.94 / size across.
  const Patches patches(environment, min(0.6 / size, 0.01));
  parallel::for_each(6, [&](std::size_t face) {
    const auto& [centre, right, down] = kFaceAxes[face];
    std::vector<Vec4<double>> sums(static_cast<std::size_t>(size + 2) * (size + 2));
    const auto spread = [&](int /*column*/, const Vec3<double>& w, double area,
                            const Vec3<double>& radiance) {
      const double depth = dot(w, centre);
      if (depth < 0.3) {
        return;
      }
      // The sums have a border of one texel, so that the tents reach across the face's edges.
      const double scale = 0.5 * size / depth;
      const double x = dot(w, right) * scale + 0.5 * (size + 1);
      const double y = dot(w, down) * scale + 0.5 * (size + 1);
      if (min(x, y) > 0.0 && max(x, y) < size + 1) {
        const auto column = static_cast<int>(x);
        const auto row = static_cast<int>(y);
        const Vec4<double> light = Vec4<double>{radiance.x, radiance.y, radiance.z, 1.0} * area;
        for (const int corner : {0, 1, 2, 3}) {
          const int lower = corner / 2;
          const int further = corner % 2;
          Vec4<double>& sum = sums[(row + lower) * (size + 2) + column + further];
          sum = sum + light * (abs(1 - further - (x - column)) * abs(1 - lower - (y - row)));
        }
      }
    };
    for (int row = 0; row < patches.rows(); ++row) {
      parallel::checkpoint();
      patches.along(row, spread);
    }
    auto out = cube.begin() + 3 * static_cast<std::ptrdiff_t>(face) * size * size;
    for (int i = 0; i < size * size; ++i) {
      const Vec4<double>& sum = sums[(i / size + 1) * (size + 2) + i % size + 1];
      for (const double lane : {sum.x, sum.y, sum.z}) {
        *out++ = static_cast<float>(lane / sum.w);
      }
    }
  });
  return cube;
}

std::vector<std::array<double, 3>> spherical_harmonics(const Environment& environment, int bands) {
  checked("bands", bands, closed(1, 16));
  validate(environment);
  Column norms(static_cast<std::size_t>(bands) * bands);
  for (int l = 0; l < bands; ++l) {
    for (int m = 0; m <= l; ++m) {
      norms[l * (l + 1) + m] = sqrt((m > 0 ? 2.0 : 1.0) * (2 * l + 1) / (4.0 * kPi) *
                                    std::tgamma(l - m + 1) / std::tgamma(l + m + 1));
    }
  }
  const Patches patches(environment, 0.04 / bands);
  std::vector<std::vector<Vec3<double>>> rows(patches.rows(),
                                              std::vector<Vec3<double>>(norms.size()));
  parallel::for_each(rows.size(), [&](std::size_t row) {
    patches.along(static_cast<int>(row), [&](int /*column*/, const Vec3<double>& w, double area,
                                             const Vec3<double>& radiance) {
      each_harmonic(w, bands, norms, [&](int index, double value) {
        rows[row][index] = rows[row][index] + radiance * (area * value);
      });
    });
  });
  std::vector<std::array<double, 3>> sums(norms.size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < sums.size(); ++i) {
      sums[i] = {sums[i][0] + row[i].x, sums[i][1] + row[i].y, sums[i][2] + row[i].z};
    }
  }
  return sums;
}

}  // namespace shadefit::lights
