#include "shadefit/skin/separable.h"

#include <algorithm>
#include <format>
#include <numeric>
#include <ranges>

#include "shadefit/emit/header.h"
#include "shadefit/fit/fit.h"

namespace shadefit::skin {
namespace {

/// The light at the depth x into a shadow, from a bilinear tap that is offset towards the light.
template <class T>
T tap_light(const T& offset, const T& x, double pixel) {
  return saturate((offset - x) * (1.0 / pixel) + 0.5);
}

/// The same for all of a channel's light, for x >= 0.
class EdgeLight {
 public:
  EdgeLight(const Channel& channel, double pixel)
      : twice_integrated_(channel.line.integral().integral()), pixel_(pixel) {}

  double operator()(double x) const {
    return 0.5 - (twice_integrated_(x + 0.5 * pixel_) - twice_integrated_(abs(x - 0.5 * pixel_))) /
                     pixel_;
  }

 private:
  Piecewise twice_integrated_;
  double pixel_;
};

/// Each pair of taps has its offset and then a weight for each channel. An odd kernel's middle tap
/// has the weight 1, until all are normalised.
template <class T>
std::vector<T> edge_lights(const T& x, std::span<const T> c, std::size_t channels, bool is_odd,
                           double pixel) {
  std::vector<T> sums(channels, is_odd ? tap_light(T(0.0), x, pixel) : T(0.0));
  std::vector<T> totals(channels, T(is_odd ? 1.0 : 0.0));
  for (; !c.empty(); c = c.subspan(channels + 1)) {
    const T light = tap_light(c[0], x, pixel) + tap_light(-c[0], x, pixel);
    for (std::size_t i = 0; i < channels; ++i) {
      sums[i] = sums[i] + c[i + 1] * light;
      totals[i] = totals[i] + 2.0 * c[i + 1];
    }
  }
  std::ranges::transform(sums, totals, sums.begin(), std::divides());
  return sums;
}

/// Taps spread outwards, and each starts with the light of its own cell.
std::vector<fit::Parameter> starting_taps(const Profile& profile, int taps) {
  const int pairs = taps / 2;
  const double reach = profile.radius_holding(1.0 - 0.8 / taps, profile.widest_channel());
  const auto place = [&](double index) {
    const double along = max(index + 0.5 * (taps % 2 + 1), 0.0) / (0.5 * (taps - 1));
    return reach * along * lerp(0.1, 1.0, along);
  };
  std::vector<fit::Parameter> parameters;
  for (int pair = 0; pair < pairs; ++pair) {
    parameters.push_back({std::format("offset{}", pair), closed(0, 20 * reach), place(pair)});
    for (const auto& [index, channel] : std::views::enumerate(profile.channels())) {
      const Piecewise within = channel.line.integral();
      const double cell =
          (pair + 1 < pairs ? within(place(pair + 0.5)) : 0.5) - within(place(pair - 0.5));
      const double unit = taps % 2 == 1 ? 2.0 * within(place(-0.5)) : 1.0;
      parameters.push_back({std::format("weight{}_{}", pair, index), closed(1e-12, 1e4),
                            clamp(cell / unit, 1e-4, 1e3)});
    }
  }
  return parameters;
}

SeparableKernel kernel_from(const Column& constants, std::size_t channels, bool is_odd) {
  std::vector<Column> taps;
  for (const auto pair : constants | std::views::chunk(channels + 1)) {
    taps.emplace_back(std::from_range, pair);
    taps.emplace_back(std::from_range, pair)[0] *= -1.0;
  }
  if (is_odd) {
    taps.emplace_back(channels + 1, 1.0)[0] = 0.0;
  }
  std::ranges::sort(taps);
  SeparableKernel kernel{row_of(taps, 0), {}};
  for (std::size_t channel = 1; channel <= channels; ++channel) {
    Column& weights = kernel.weights.emplace_back(row_of(taps, channel));
    const double total = std::reduce(weights.begin(), weights.end());
    for (double& weight : weights) {
      weight = weight < 1e-9 * total ? 0.0 : weight / total;
    }
  }
  return kernel;
}

}  // namespace

SeparableKernel separable_kernel(const Profile& profile, int taps, std::optional<double> pixel) {
  checked("taps", taps, kTapCounts);
  const double half_radius = profile.radius_holding(0.5, profile.widest_channel());
  const double width = checked("pixel", pixel.value_or(0.25 * half_radius),
                               closed(0.01 * half_radius, 100 * half_radius));
  const std::size_t channels = profile.channels().size();
  const double reach =
      min(profile.radius_holding(0.999, profile.widest_channel()), 100 * half_radius) + width;
  std::vector<EdgeLight> edges;
  for (const Channel& channel : profile.channels()) {
    edges.emplace_back(channel, width);
  }

  // Points gather near the edge, so each is scaled by the root of the length that it stands for.
  fit::Table table{Columns(2), Columns(channels)};
  for (const double step :
       linspace(0.0, 1.0, 256 + static_cast<std::size_t>(min(8 * reach / width, 1024.0)))) {
    table.x[0].push_back(reach * step * step);
    table.x[1].push_back(sqrt(step));
    for (const auto& [edge, lights] : std::views::zip(edges, table.y)) {
      lights.push_back(sqrt(step) * edge(reach * step * step));
    }
  }
  fit::Problem problem{.name = "kernel",
                       .inputs = {{"x", closed(0, reach)}, {"scale", closed(0, 1)}},
                       .parameters = starting_taps(profile, taps),
                       .table = table};
  problem.model = [&](const Exprs& x, const Exprs& c) {
    Exprs lights = edge_lights<Expr>(x[0], c, channels, taps % 2 == 1, width);
    std::ranges::for_each(lights, [&](Expr& light) { light = light * x[1]; });
    return lights;
  };
  const Column constants =
      fit::solve(problem, {.power = fit::kLeastSquares, .starts = 1}).constants;

  SeparableKernel kernel = kernel_from(constants, channels, taps % 2 == 1);
  kernel.pixel = width;
  for (const double step : linspace(0.0, 1.0, 4000)) {
    const double x = reach * step * step;
    const Column lights = edge_lights<double>(x, constants, channels, taps % 2 == 1, width);
    for (const auto& [edge, light] : std::views::zip(edges, lights)) {
      kernel.max_error = max(kernel.max_error, abs(light - edge(x)));
    }
  }
  return kernel;
}

expr::Formula SeparableKernel::formula(const std::string& name) const {
  const expr::About about{
      std::format(
          "One pass of screen-space scattering, in {} taps. Run it along x and then along y, on "
          "diffuse light whose alpha is the depth in mm. `uv_per_mm` is one mm along that axis.",
          offsets.size()),
      expr::Provenance::ours, "the separable kernel of Jimenez et al. 2015, with its taps fitted",
      std::format("max {} across a hard shadow's edge, with pixels of {:.2g} mm",
                  expr::at_most(max_error), pixel)};
  using Image = Texture2D<Expr>;
  // A surface that is this far behind or in front is another one, and lends no light.
  const double gap = 2.0 * offsets.back();
  const auto tap = expr::define(
      name + "_tap",
      {"A tap's light, or the middle's if the tap lies on another surface.", about.provenance,
       about.source},
      "image, uv, middle", [&](const Image& image, const Vec2<Expr>& uv, const Vec4<Expr>& middle) {
        LET(texel, sample(image, uv));
        LET(apart, saturate(abs(texel.w - middle.w) * (1.0 / gap) - 1.0));
        return lerp(Vec3<Expr>{texel.x, texel.y, texel.z}, Vec3<Expr>{middle.x, middle.y, middle.z},
                    apart);
      });
  const auto body = [&](const Image& image, const Vec2<Expr>& uv, const Vec2<Expr>& uv_per_mm) {
    LET(middle, sample(image, uv));
    std::optional<Vec3<Expr>> sum;
    for (std::size_t i = offsets.size() / 2; i < offsets.size(); ++i) {
      const auto at = [&](const Vec2<Expr>& place) {
        return expr::invoke<Vec3<Expr>>(tap, image, place, middle);
      };
      const auto lane_weight = [&](std::size_t lane) {
        return Expr(weights[std::min(lane, weights.size() - 1)][i]);
      };
      const Vec3<Expr> weight{lane_weight(0), lane_weight(1), lane_weight(2)};
      if (i == offsets.size() - 1 - i) {
        LET(light, weight * Vec3<Expr>{middle.x, middle.y, middle.z});
        sum = light;
        continue;
      }
      LET(pair, at(uv + offsets[i] * uv_per_mm) + at(uv - offsets[i] * uv_per_mm));
      LET(light, sum ? *sum + weight * pair : weight * pair);
      sum = light;
    }
    const Vec3<Expr> total = sum.value_or(Vec3<Expr>{});
    return Vec4<Expr>{total.x, total.y, total.z, middle.w};
  };
  return {expr::define(name, about, "image, uv, uv_per_mm", body),
          {{"image", expr::texture_domain(Wrap::clamp)},
           {"uv", closed(0, 1)},
           {"uv_per_mm", expr::Domain().typically(-0.05 / gap, 0.05 / gap)}}};
}

}  // namespace shadefit::skin
