#include "shadefit/effects/caustic.h"

#include <stdexcept>

#include "effects/caustic_kernels.h"
#include "shadefit/math/quadrature.h"
#include "shadefit/optics/fresnel.h"
#include "shadefit/parallel/parallel.h"
#include "shadefit/texture/channel.h"

namespace shadefit::effects {
namespace {

constexpr int kTilts = 91;
constexpr double kCell = 0.0125;
/// The maps run from the axis of symmetry to here, and this far beyond the base along x.
constexpr double kMargin = 1.5;
constexpr int kRows = 120;

/// Half of a symmetric map of irradiance. Its columns are a whole number of batches.
class Receiver {
 public:
  Receiver(double lowest, int columns)
      : lowest_(lowest), columns_(columns), cells_(kRows * columns) {}

  void add(double x, double y, double flux) {
    const double column = (x - lowest_) * (1.0 / kCell) - 0.5;
    const double row = max(abs(y) * (1.0 / kCell) - 0.5, 0.0);
    if (!(flux > 0.0 && column >= 0.0 && column < columns_ - 1 && row < kRows - 1)) {
      return;
    }
    const auto left = static_cast<int>(column);
    const auto top = static_cast<int>(row);
    double* cell = &cells_[top * columns_ + left];
    for (const double share : {1.0 - (row - top), row - top}) {
      cell[0] += flux * share * (1.0 - (column - left));
      cell[1] += flux * share * (column - left);
      cell += columns_;
    }
  }

  void write_blurred(double blur, double scale, float* out) const {
    const int reach = static_cast<int>(3.5 * blur / kCell);
    Column padded(columns_ + 2 * reach);
    Column bell;
    double total = 0.0;
    for (int tap = -reach; tap <= reach; ++tap) {
      total += bell.emplace_back(exp(-0.5 * square(tap * kCell / blur)));
    }
    const auto sum = SHADEFIT_DISPATCH(sum_rows);
    Column blurred(columns_);
    std::vector<const double*> rows;
    std::vector<const double*> shifts;
    for (int tap = 0; tap <= 2 * reach; ++tap) {
      shifts.push_back(&padded[tap]);
    }
    const double gain = scale / square(total * kCell);
    for (int row = 0; row < kRows; ++row) {
      rows.clear();
      for (int from = row - reach; from <= row + reach && from < kRows; ++from) {
        rows.push_back(&cells_[(from < 0 ? -1 - from : from) * columns_]);
      }
      sum(rows.data(), bell.data(), rows.size(), columns_, &padded[reach]);
      sum(shifts.data(), bell.data(), shifts.size(), columns_, blurred.data());
      for (const double value : blurred) {
        *out++ = static_cast<float>(value * gain);
      }
    }
  }

 private:
  double lowest_;
  int columns_;
  Column cells_;
};

/// The maps times the sine of their tilt, integrated over it.
std::vector<float> sum_over_tilts(const std::vector<float>& maps, double max_tilt) {
  const QuadratureRule tilts = gauss_legendre(32, 0.0, max_tilt);
  Column sums(maps.size() / kTilts);
  for (std::size_t i = 0; i < tilts.nodes.size(); ++i) {
    const double slice = tilts.nodes[i] / max_tilt * (kTilts - 1);
    const float* below = &maps[static_cast<std::size_t>(slice) * sums.size()];
    const double weight = tilts.weights[i] * sin(tilts.nodes[i]);
    const double share = fract(slice);
    for (std::size_t cell = 0; cell < sums.size(); ++cell) {
      sums[cell] += weight * lerp<double>(below[cell], below[sums.size() + cell], share);
    }
  }
  return {sums.begin(), sums.end()};
}

}  // namespace

Columns axial_droplet_light(const Droplet& droplet, const Columns& points) {
  const double radius = 1.0 / sin(validated(droplet).contact_angle);
  const double contact_angle = droplet.contact_angle;
  const double ior = droplet.ior;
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
  const std::size_t rays = 2 * static_cast<std::size_t>(rings);
  const std::size_t pitch = texture::padded(2 * rings);
  Column azimuths(2 * pitch);
  for (std::size_t i = 0; const double azimuth : midpoint_rule(2 * rings, 0.0, kPi).nodes) {
    azimuths[i] = cos(azimuth);
    azimuths[pitch + i++] = sin(azimuth);
  }
  auto maps = std::make_shared<std::vector<float>>(kTilts * kRows * columns_);
  parallel::for_each(kTilts, [&](std::size_t slice) {
    const double tilt = max_tilt_ * static_cast<double>(slice) / (kTilts - 1);
    const Vec3<double> l{sin(tilt), 0.0, cos(tilt)};
    Receiver receiver(lowest_along_, columns_);
    Column landings(3 * pitch);
    for (const double angle : polar.nodes) {
      const double area =
          radius * radius * sin(angle) * polar.weights[0] * kPi / static_cast<double>(rays);
      const RayRing ring{radius, base,       base - lens.depth, lens.ior, lens.is_droplet,
                         l,      sin(angle), cos(angle),        area};
      SHADEFIT_DISPATCH(trace_ring)(ring, azimuths.data(), pitch, landings.data());
      for (std::size_t i = 0; i < rays; ++i) {
        receiver.add(landings[i], landings[pitch + i], landings[2 * pitch + i]);
      }
    }
    receiver.write_blurred(lens.blur, lens.is_droplet ? 1.0 / l.z : 1.0,
                           &(*maps)[slice * kRows * columns_]);
  });
  maps_ = std::move(maps);
  if (!lens.is_droplet) {
    sky_ = std::make_shared<std::vector<float>>(sum_over_tilts(*maps_, max_tilt_));
  }
}

Caustic Caustic::droplet(const Droplet& droplet) {
  validated(droplet);
  return Caustic({droplet.contact_angle, droplet.ior, 0.0, droplet.blur, true});
}

Caustic Caustic::eye(const Eye& eye) {
  const double radius = validated(eye).cornea_radius;
  const double angle =
      std::asin(checked("aperture_radius", eye.aperture_radius, left_open(0, radius)) / radius);
  const double bulge = radius * (1.0 - cos(angle));
  const double depth = checked("iris_depth", eye.iris_depth, closed(bulge, 2.0 * radius)) - bulge;
  return Caustic({angle, eye.ior, depth / eye.aperture_radius, eye.blur, false});
}

double Caustic::at(const std::vector<float>& maps, double tilt, double across, double along) const {
  const int tilts = static_cast<int>(maps.size()) / (kRows * columns_);
  return sample_channel(TextureView{maps.data(), columns_, kRows, tilts},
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
  return pointwise([&](auto x) { return at(*maps_, std::asin(saturate(x[0])), x[1], x[2]); })(
      points);
}

Columns Caustic::ambient(const Columns& points) const {
  if (lens_.is_droplet) {
    throw std::invalid_argument("ambient light is traced for eyes, not for droplets");
  }
  check_all("radius", points.at(0), closed(0, 1));
  std::vector<Vec2<double>> ring;
  for (const double azimuth : midpoint_rule(32, 0.0, kPi).nodes) {
    ring.push_back({sin(azimuth), cos(azimuth)});
  }
  return pointwise([&](auto x) {
    double sum = 0.0;
    for (const Vec2<double>& round : ring) {
      sum += at(*sky_, 0.0, x[0] * round.x, x[0] * round.y);
    }
    return 2.0 * sum / static_cast<double>(ring.size());
  })(points);
}

}  // namespace shadefit::effects
