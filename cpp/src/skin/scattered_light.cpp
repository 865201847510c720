// Most of what scattering does on a real mesh comes from the normals around a point leaning to one
// side, as beside a crease. No curvature at the point can tell that, but their mean does.
#include <algorithm>
#include <format>

#include "mesh/arrays.h"
#include "shadefit/math/random.h"
#include "shadefit/skin/fits.h"
#include "shadefit/skin/surface.h"
#include "shadefit/skin/tensor.h"

namespace shadefit::skin {
namespace {

constexpr int kTerrainSide = 64;
/// Points keep this many vertices away from the terrain's edge.
constexpr int kTerrainMargin = 8;

/// Rolling waves, cut by deep folds. Its lengths are in the unit given.
class Terrain {
 public:
  Terrain(double unit, Random& random) {
    std::array<Vec3<double>, 8> waves{};
    for (Vec3<double>& wave : waves) {
      const double number = 0.3 * exp2(random.uniform(0.0, 2.5));
      const double turn = random.uniform(0.0, kPi);
      wave = {number * cos(turn), number * sin(turn), random.uniform(0.0, 2.0 * kPi)};
    }
    const auto height = [&](double x, double y) {
      double sum = 0.0;
      for (const Vec3<double>& wave : waves) {
        sum += 0.3 * sin(dot(wave, {x, y, 1.0})) / std::hypot(wave.x, wave.y);
      }
      return sum - 2.0 * exp(-square(6.0 * sin(0.45 * x + 0.2 * y + 0.5 * sin(0.6 * y))));
    };
    constexpr double kStep = 0.3;
    for (int row = 0; row < kTerrainSide; ++row) {
      for (int column = 0; column < kTerrainSide; ++column) {
        const double x = kStep * column;
        const double y = kStep * row;
        const Vec3<double> n =
            normalize(Vec3<double>{height(x - kStep, y) - height(x + kStep, y),
                                   height(x, y - kStep) - height(x, y + kStep), 2.0 * kStep});
        positions_.append_range(std::array{unit * x, unit * y, unit * height(x, y)});
        normals_.append_range(std::array{n.x, n.y, n.z});
        if (const int i = row * kTerrainSide + column; row > 0 && column > 0) {
          faces_.append_range(std::array{i, i - 1, i - kTerrainSide, i - 1, i - kTerrainSide - 1,
                                         i - kTerrainSide});
        }
      }
    }
  }

  [[nodiscard]] SmoothMesh mesh() const { return {{positions_, faces_}, normals_}; }

 private:
  Column positions_, normals_;
  std::vector<std::int64_t> faces_;
};

/// Rows of (n_dot_l, the mean normal's dot with l less that, spread), and the light in each
/// channel.
fit::Table lit_terrain(const Profile& profile, std::uint64_t seed) {
  Random random(seed);
  const Terrain terrain(profile.radius_holding(0.85, profile.widest_channel()), random);
  const SmoothMesh mesh = terrain.mesh();
  const auto inner = [&] {
    return kTerrainMargin + random.below(kTerrainSide - 2 * kTerrainMargin);
  };
  std::vector<std::size_t> vertices;
  Column points;
  for (int i = 0; i < 500; ++i) {
    const std::size_t row = inner();
    points.append_range(
        mesh.positions.subspan(3 * vertices.emplace_back(row * kTerrainSide + inner()), 3));
  }
  Column lights;
  for (const double z : linspace(-0.875, 0.875, 8)) {
    const Vec3<double> l =
        direction_about<double>({0.0, 0.0, 1.0}, z, random.uniform(0.0, 2.0 * kPi));
    lights.append_range(std::array{l.x, l.y, l.z});
  }
  const Columns means = mean_normals(profile, mesh, points);
  const Columns lit = scattered_on_mesh(profile, mesh, points, lights);
  const std::size_t channels = profile.channels().size();
  fit::Table table{Columns(3), Columns(channels)};
  for (std::size_t light = 0; light < lights.size() / 3; ++light) {
    const Vec3<double> l = mesh::row_at(lights, light);
    for (std::size_t i = 0; i < vertices.size(); ++i) {
      const Vec3<double> n = mesh::row_at(mesh.normals, vertices[i]);
      const Vec3<double> mean{means[0][i], means[1][i], means[2][i]};
      append_rows(table.x, {{clamp(dot(n, l), -1.0, 1.0)},
                            {dot(mean - n, l)},
                            {safe_sqrt(2.0 - 2.0 * dot(mean, n))}});
    }
    for (std::size_t channel = 0; channel < channels; ++channel) {
      table.y[channel].append_range(lit[light * channels + channel]);
    }
  }
  return table;
}

/// A share of the light comes from further off, where the cosine is shifted and its corner is
/// rounded. The constants may be vectors.
Expr scattered_form(const Expr& n_dot_l, const Expr& shift, const Expr& spread, const Exprs& c) {
  LET(far_cosine, n_dot_l + c[1] * shift);
  LET(width, c[2] * spread + 2e-4);
  LET(corner, saturate(1.0 - abs(far_cosine) / width));
  LET(far_light, saturate(far_cosine) + 0.25 * width * corner * corner);
  return lerp(saturate(n_dot_l), far_light, c[0]);
}

}  // namespace

Products scattered_light_products(const Profile& profile, const std::string& prefix) {
  const fit::Table training = lit_terrain(profile, 1);
  const fit::Table fresh = lit_terrain(profile, 2);
  Products out{
      {.name = "skin", .summary = "", .formulas = {}, .start_with = {prefix + "scattered_light"}}};
  for (std::size_t channel = 0; channel < training.y.size(); ++channel) {
    fit::Problem problem{
        .name = std::format("{}scattered_light_{}", prefix, "rgba"[channel]),
        .about = {"One channel of scattered_light.", expr::Provenance::ours,
                  "a fit to the profile's integral over a generated surface with deep folds"},
        .inputs = {{"n_dot_l", closed(-1, 1)}, {"shift", closed(-2, 2)}, {"spread", closed(0, 2)}},
        .parameters = {{"far_share", closed(0, 1), 0.35},
                       {"shift_gain", closed(0, 9), 1.0},
                       {"spread_gain", closed(0, 9), 1.0}},
        .table = fit::Table{training.x, {training.y[channel]}}};
    problem.model = [](const Exprs& x, const Exprs& c) {
      return Exprs{scattered_form(x[0], x[1], x[2], c)};
    };
    const Column constants =
        fit::solve(problem, {.power = fit::kLeastSquares, .starts = 1, .iterations = 40}).constants;
    problem.table = fit::Table{fresh.x, {fresh.y[channel]}};
    out.fits.push_back(fit::assess(problem, constants));
  }
  const fit::Fit& worst = *std::ranges::max_element(out.fits, {}, &fit::Fit::rms_error);
  const expr::About about{
      "The light that replaces saturate(n.l). `unorm` is the first three of the vertex's "
      "scattering bytes, and the "
      "cosines are to the normal, the tangent and the bitangent. None is clamped.",
      expr::Provenance::ours, worst.about.source,
      worst.error_text() + " in the worst channel, on another such surface; yours will differ"};
  const auto body = [&](const Vec3<Expr>& unorm, const Expr& n_dot_l, const Expr& l_dot_t,
                        const Expr& l_dot_b) {
    LET(sideways,
        Vec2<Expr>{unorm.x, unorm.y} * (255.0 / 127.0 * kMaxShift) - 128.0 / 127.0 * kMaxShift);
    LET(spread, kMaxSpread * unorm.z);
    LET(shift, sideways.x * l_dot_t + sideways.y * l_dot_b - 0.5 * spread * spread * n_dot_l);
    return scattered_form(n_dot_l, shift, spread, constants_by_channel(out.fits));
  };
  out.header.formulas.emplace_back(
      expr::define(prefix + "scattered_light", about, "unorm, n_dot_l, l_dot_t, l_dot_b", body),
      expr::Domains{{"unorm", closed(0, 1)}, {"n_dot_l, l_dot_t, l_dot_b", closed(-1, 1)}});
  return out;
}

}  // namespace shadefit::skin
