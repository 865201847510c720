#include "shadefit/effects/caustic.h"

#include <stdexcept>

#include "shadefit/effects/vectors.h"
#include "shadefit/math/quadrature.h"
#include "shadefit/optics/fresnel.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::effects {
namespace {

constexpr int kTilts = 91;
constexpr double kCell = 0.0125;
/// The maps run from the axis of symmetry to here, and this far beyond the base along x.
constexpr double kMargin = 1.5;
constexpr int kRows = 120;
constexpr Range kContactAngles = closed(0.01, 0.5 * kPi);
constexpr Range kBlurs = closed(0.015, 0.15);

/// Half of a symmetric map of irradiance.
class Receiver {
 public:
  Receiver(double lowest, int columns)
      : lowest_(lowest), columns_(columns), cells_(kRows * columns) {}

  void add(double x, double y, double flux) {
    const double column = (x - lowest_) / kCell - 0.5;
    const double row = max(abs(y) / kCell - 0.5, 0.0);
    if (!(column >= 0.0 && column < columns_ - 1 && row < kRows - 1)) {
      return;
    }
    double* cell = &cells_[static_cast<int>(row) * columns_ + static_cast<int>(column)];
    for (const double share : {1.0 - fract(row), fract(row)}) {
      cell[0] += flux * share * (1.0 - fract(column));
      cell[1] += flux * share * fract(column);
      cell += columns_;
    }
  }

  void write_blurred(double blur, double scale, float* out) const {
    const int reach = static_cast<int>(3.5 * blur / kCell);
    Column across(cells_.size());
    Column padded(columns_ + 2 * reach);
    Column bell;
    double total = 0.0;
    for (int tap = -reach; tap <= reach; ++tap) {
      total += bell.emplace_back(exp(-0.5 * square(tap * kCell / blur)));
    }
    for (int row = 0; row < kRows; ++row) {
      std::fill(padded.begin(), padded.end(), 0.0);
      for (int tap = -reach; tap <= reach && row + tap < kRows; ++tap) {
        const double* from = &cells_[(row + tap < 0 ? -1 - row - tap : row + tap) * columns_];
        for (int x = 0; x < columns_; ++x) {
          padded[reach + x] += bell[reach + tap] * from[x];
        }
      }
      double* sums = &across[row * columns_];
      for (int tap = 0; tap <= 2 * reach; ++tap) {
        for (int x = 0; x < columns_; ++x) {
          sums[x] += bell[tap] * padded[x + tap];
        }
      }
    }
    for (const double sum : across) {
      *out++ = static_cast<float>(sum * scale / square(total * kCell));
    }
  }

 private:
  double lowest_;
  int columns_;
  Column cells_;
};

}  // namespace

Columns axial_droplet_light(double contact_angle, double ior, const Columns& points) {
  const double radius = 1.0 / sin(checked("contact_angle", contact_angle, kContactAngles));
  checked("ior", ior, closed(1, 2));
  check_all("entry_radius", points.at(0), right_open(0, 1));
  return pointwise(2, [=](std::span<const double> in, std::span<double> out) {
    const double s = max(in[0], 1e-100);
    const double incidence = std::asin(s / radius);
    const double inside = std::asin(s / (radius * ior));
    const double height = radius * (cos(incidence) - cos(contact_angle));
    const double bend = std::tan(incidence - inside);
    const double bend_rate =
        (1.0 + bend * bend) * (1.0 / cos(incidence) - 1.0 / (ior * cos(inside))) / radius;
    out[0] = s - height * bend;
    out[1] = (1.0 - optics::fresnel_dielectric(cos(incidence), ior)) * s /
             (out[0] * (1.0 + std::tan(incidence) * bend - height * bend_rate));
  })(points);
}

Caustic::Caustic(const Lens& lens)
    : lens_(lens),
      max_tilt_((lens.is_droplet ? 70.0 : 90.0) * kPi / 180.0),
      lowest_along_(lens.is_droplet ? -3.5 : -kMargin),
      columns_(static_cast<int>(std::lround((kMargin - lowest_along_) / kCell))) {
  const double radius = 1.0 / sin(lens.contact_angle);
  const double base = radius * cos(lens.contact_angle);
  // Rays must land far closer together than the blur is wide.
  const int rings = static_cast<int>(max(128.0, 6.5 / lens.blur));
  const QuadratureRule polar = midpoint_rule(rings, 0.0, lens.contact_angle);
  std::vector<Vec2<double>> azimuths;
  for (const double azimuth : midpoint_rule(2 * rings, 0.0, kPi).nodes) {
    azimuths.push_back({cos(azimuth), sin(azimuth)});
  }
  // The sphere's centre is the origin.
  const auto trace = [&](const Vec3<double>& n, const Vec3<double>& l, double area,
                         Receiver& receiver) {
    const double facing = dot(n, l);
    if (facing <= 0.0) {
      return;
    }
    const double passed = 1.0 - optics::fresnel_dielectric(facing, lens.ior);
    double flux = area * facing * passed;
    Vec3<double> travel = refracted(-l, n, 1.0 / lens.ior);
    Vec3<double> from = radius * n;
    if (const Vec3<double> exit = from - 2.0 * dot(from, travel) * travel; exit.z > base) {
      // A chord meets a sphere at equal angles, so the same share passes again.
      flux *= lens.is_droplet ? passed : 0.0;
      travel = refracted(travel, exit / -radius, lens.ior);
      from = exit;
    }
    if (travel.z < 0.0) {
      const Vec3<double> landed = from + travel * ((base - lens.depth - from.z) / travel.z);
      receiver.add(landed.x, landed.y, flux);
    }
  };
  auto maps = std::make_shared<std::vector<float>>(kTilts * kRows * columns_);
  parallel::for_each(kTilts, [&](std::size_t slice) {
    const double tilt = max_tilt_ * static_cast<double>(slice) / (kTilts - 1);
    const Vec3<double> l{sin(tilt), 0.0, cos(tilt)};
    Receiver receiver(lowest_along_, columns_);
    for (const double angle : polar.nodes) {
      const double sine = sin(angle);
      const double cosine = cos(angle);
      const double area =
          radius * radius * sine * polar.weights[0] * kPi / static_cast<double>(azimuths.size());
      for (const Vec2<double>& round : azimuths) {
        trace({sine * round.x, sine * round.y, cosine}, l, area, receiver);
      }
    }
    receiver.write_blurred(lens.blur, lens.is_droplet ? 1.0 / l.z : 1.0,
                           &(*maps)[slice * kRows * columns_]);
  });
  maps_ = std::move(maps);
}

Caustic Caustic::droplet(double contact_angle, double ior, double blur) {
  return Caustic({checked("contact_angle", contact_angle, kContactAngles),
                  checked("ior", ior, closed(1, 2)), 0.0, checked("blur", blur, kBlurs), true});
}

Caustic Caustic::eye(double cornea_radius, double aperture_radius, double iris_depth, double ior,
                     double blur) {
  checked("cornea_radius", cornea_radius, above(0));
  const double angle = std::asin(
      checked("aperture_radius", aperture_radius, left_open(0, cornea_radius)) / cornea_radius);
  const double bulge = cornea_radius * (1.0 - cos(angle));
  const double depth =
      checked("iris_depth", iris_depth, closed(bulge, 2.0 * cornea_radius)) - bulge;
  return Caustic({angle, checked("ior", ior, closed(1, 2)), depth / aperture_radius,
                  checked("blur", blur, kBlurs), false});
}

double Caustic::at(double tilt, double across, double along) const {
  return sample_channel(TextureView{maps_->data(), columns_, kRows, kTilts},
                        (along - lowest_along_) / (columns_ * kCell), abs(across) / kMargin,
                        (tilt / max_tilt_ * (kTilts - 1) + 0.5) / kTilts, 0);
}

std::vector<fit::Variable> Caustic::inputs() const {
  // Towards the horizon the sine stops telling tilts apart.
  const double reach = lens_.is_droplet ? 1.2 : 1.0;
  return {{"sin_tilt", closed(0, sin(min(max_tilt_, 80.0 * kPi / 180.0)))},
          {"across", closed(0, reach)},
          {"along", closed(lens_.is_droplet ? -3.0 : -1.0, reach)}};
}

Columns Caustic::direct(const Columns& points) const {
  const Range sines = closed(0, sin(max_tilt_));
  check_all("sin_tilt", points.at(0), sines);
  check_all("across", points.at(1), closed(-kMargin, kMargin));
  check_all("along", points.at(2), closed(lowest_along_, kMargin));
  return pointwise([&](auto x) { return at(std::asin(saturate(x[0])), x[1], x[2]); })(points);
}

Columns Caustic::ambient(const Columns& points) const {
  if (lens_.is_droplet) {
    throw std::invalid_argument("ambient light is traced for eyes, not for droplets");
  }
  check_all("radius", points.at(0), closed(0, 1));
  const QuadratureRule tilts = gauss_legendre(32, 0.0, max_tilt_);
  const QuadratureRule azimuths = midpoint_rule(32, 0.0, kPi);
  return pointwise([&](auto x) {
    double sum = 0.0;
    for (std::size_t i = 0; i < tilts.nodes.size(); ++i) {
      double ring = 0.0;
      for (const double azimuth : azimuths.nodes) {
        ring += at(tilts.nodes[i], x[0] * sin(azimuth), x[0] * cos(azimuth));
      }
      sum += tilts.weights[i] * sin(tilts.nodes[i]) * ring;
    }
    return 2.0 * sum / static_cast<double>(azimuths.nodes.size());
  })(points);
}

}  // namespace shadefit::effects
