#include "shadefit/aniso/score.h"

#include "shadefit/aniso/ggx.h"
#include "shadefit/aniso/moments.h"
#include "shadefit/math/random.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::aniso {
namespace {

Vec3<double> in_frame_of(const Vec3<double>& n, const Vec3<double>& m) {
  const Frame<double> frame = frame_of(n);
  return to_lobe_frame(m, frame.tangent, frame.bitangent, n);
}

/// Point i of a Fibonacci spiral, drawn from the lobes in turn.
Vec3<double> mixture_sample(Footprint lobes, int i, int count) {
  // Stepping by another irrational keeps a lobe's points from lining up with the spiral's arms.
  const Lobe<double>& lobe = lobes[static_cast<std::size_t>(fract((i + 0.5) * std::numbers::sqrt2) *
                                                            static_cast<double>(lobes.size()))];
  const Axes<double> axes = principal_axes(lobe.matrix);
  const Vec3<double> root =
      matrix_on_axis(sqrt(axes.alpha_t_sq), sqrt(axes.alpha_b_sq), axes.direction);
  const double radius = sqrt((i + 0.5) / (count - i - 0.5));
  const double x = radius * cos(2.0 * kPi * std::numbers::phi * i);
  const double y = radius * sin(2.0 * kPi * std::numbers::phi * i);
  const Frame<double> frame = frame_of(lobe.normal);
  return normalize(lobe.normal + (root.x * x + root.y * y) * frame.tangent +
                   (root.y * x + root.z * y) * frame.bitangent);
}

double log_uniform(Random& random, double low, double high) {
  return low * pow(high / low, random.uniform());
}

double gaussian(Random& random) {
  const double radius = sqrt(-2.0 * log(1.0 - random.uniform()));
  return radius * cos(2.0 * kPi * random.uniform());
}

/// Noise, pitted noise, grooves or a bevel, over even or uneven roughness, brushed or not.
std::vector<Texel<double>> generated_footprint(Random& random) {
  const std::size_t count = std::array<std::size_t, 4>{4, 16, 64, 64}[random.below(4)];
  const std::size_t relief = random.below(5);
  const double depth = log_uniform(random, 0.01, 0.45);
  const double flatness = relief < 3 ? random.uniform(0.3, 1.0) : random.uniform(0.0, 0.4);
  const double bevel = random.uniform(0.05, 0.5);
  const double roughness = random.uniform(0.2, 0.9);
  const double unevenness = random.below(3) == 0 ? 0.0 : log_uniform(random, 0.03, 0.3);
  const double aspect = random.below(2) == 0 ? log_uniform(random, 0.12, 0.8) : 1.0;
  const double aspect_unevenness =
      aspect < 1.0 && random.below(3) == 0 ? random.uniform(0, 0.5) : 0;
  const double angle = random.uniform(0.0, kPi);
  const double wander = log_uniform(random, 0.01, 0.6);
  // Some footprints straddle an edge, past which the direction changes or the brushing stops.
  const double beyond_edge = random.below(3) == 0 ? random.uniform(0.05, 0.5) : 0.0;
  const bool brushing_stops = random.below(2) == 0;
  const double corner = random.uniform(0.0, kPi);
  std::vector<Texel<double>> texels;
  for (std::size_t i = 0; i < count; ++i) {
    const double size = relief == 1 || relief == 2 ? exp(0.7 * gaussian(random) - 0.3) : 1.0;
    double x = size * gaussian(random);
    const double y = size * flatness * gaussian(random);
    if (relief == 3) {
      x = flatness * x + 1.4 * sin(2.0 * kPi * random.uniform());
    } else if (relief == 4) {
      x = flatness * x + (random.uniform() < bevel ? 2.5 : 0.0);
    }
    const double alpha = square(clamp(roughness * exp(unevenness * gaussian(random)), 0.05, 1.0));
    const bool is_beyond = random.uniform() < beyond_edge;
    const double narrowing = exp(aspect_unevenness * gaussian(random));
    const double turn = angle + wander * gaussian(random) + (is_beyond ? corner : 0.0);
    const double alpha_t = is_beyond && brushing_stops ? alpha * aspect : alpha;
    texels.push_back(texel_of<double>(normalize(Vec3<double>{depth * x, depth * y, 1.0}), alpha_t,
                                      min(alpha * aspect * narrowing, alpha_t),
                                      {cos(turn), sin(turn)}));
  }
  return texels;
}

Moments<double> mean_moments(Method method, const std::vector<Texel<double>>& texels) {
  return merged<double>(static_cast<int>(texels.size()),
                        [&](int i) { return moments_of(method, texels[i], 1.0); });
}

/// One row per direction drawn from a footprint: its Spread, the direction in the filtered lobe's
/// frame, the true density there, and the footprint's weight.
Columns training_rows() {
  constexpr std::size_t kFootprints = 2048;
  constexpr int kDirections = 128;
  Columns columns(16, Column(kFootprints * kDirections));
  parallel::for_each(kFootprints, [&](std::size_t index) {
    Random random(2020, index);
    const std::vector<Texel<double>> texels = generated_footprint(random);
    std::vector<Lobe<double>> lobes(texels.size());
    std::ranges::transform(texels, lobes.begin(), &Texel<double>::lobe);
    const Moments<double> moments = mean_moments(Method::fitted, texels);
    const Vec3<double> n = normalize(moments.mean);
    const auto [alpha, excess, slopes, tails, wander] = spread_of(moments, n);
    // Gains count relative to the published filter's error, so that hard footprints do not rule.
    const Lobe<double> published = lobe_of(Method::sggx, mean_moments(Method::sggx, texels));
    const double error =
        total_variation(lobes, {published.normal, clamped_matrix(published.matrix)}, kDirections);
    for (int i = 0; i < kDirections; ++i) {
      const Vec3<double> direction = mixture_sample(lobes, i, kDirections);
      const Vec3<double> m = in_frame_of(n, direction);
      const double row[] = {alpha.x,
                            alpha.y,
                            alpha.z,
                            excess.x,
                            excess.y,
                            excess.z,
                            slopes.x,
                            slopes.y,
                            slopes.z,
                            tails,
                            m.x,
                            m.y,
                            m.z,
                            1.0 / mixture_density(lobes, direction),
                            1.0 / sqrt(0.02 + error),
                            wander};
      for (std::size_t column = 0; column < columns.size(); ++column) {
        columns[column][index * kDirections + i] = row[column];
      }
    }
  });
  return columns;
}

}  // namespace

double mixture_density(Footprint lobes, const Vec3<double>& m) {
  double sum = 0.0;
  for (const Lobe<double>& lobe : lobes) {
    sum += lobe_density(lobe.matrix, in_frame_of(lobe.normal, m));
  }
  return sum / static_cast<double>(lobes.size());
}

double total_variation(Footprint footprint, const Lobe<double>& filtered, int samples) {
  checked("samples", samples, at_least(1));
  checked("the number of lobes", static_cast<double>(footprint.size()), at_least(1));
  const Footprint single(&filtered, 1);
  double sum = 0.0;
  for (const Footprint source : {footprint, single}) {
    for (int i = 0; i < samples; ++i) {
      parallel::checkpoint();
      const Vec3<double> m = mixture_sample(source, i, samples);
      const double truth = mixture_density(footprint, m);
      const double guess = mixture_density(single, m);
      sum += abs(truth - guess) / (truth + guess);
    }
  }
  return 0.5 * sum / samples;
}

double mean_total_variation(std::span<const std::vector<Lobe<double>>> footprints,
                            std::span<const Lobe<double>> filtered, int samples) {
  const auto count = static_cast<double>(filtered.size());
  checked("the number of footprints", static_cast<double>(footprints.size()),
          closed(max(count, 1.0), count));
  Column errors(filtered.size());
  parallel::for_each(errors.size(), [&](std::size_t i) {
    errors[i] = total_variation(footprints[i], filtered[i], samples);
  });
  return std::ranges::fold_left(errors, 0.0, std::plus()) / count;
}

fit::Fit fit_filter() {
  const Columns rows = training_rows();
  fit::Problem problem;
  problem.name = "filter";
  problem.parameters = {{"smooth_bias_loss", closed(0, 50), 1.0},
                        {"smooth_bias", closed(0, 2), 0.3},
                        {"resolving_scale", closed(0.02, 50), 1.0},
                        {"gain", closed(0.5, 4), 1.6},
                        {"rough_gain", closed(0, 4), 0.1},
                        {"wander", closed(0, 9), 1.0},
                        {"tail_loss", closed(0, 9), 0.2},
                        {"growth", closed(-0.5, 4), 0.0},
                        {"light_tail_growth", closed(-0.4, 4), 0.1},
                        {"tail_scale", closed(0.05, 9), 1.0}};
  problem.table = fit::Table{rows, {Column(row_count(rows), 0.0)}};
  problem.about = {"The root of a direction's share of our filter's total variation.",
                   expr::Provenance::ours, "fitted on generated footprints"};
  for (const Column& column : rows) {
    const auto [low, high] = std::ranges::minmax(column);
    problem.inputs.push_back({"x" + std::to_string(problem.inputs.size()), closed(low, high)});
  }
  problem.model = [](const Exprs& x, const Exprs& c) {
    const auto vector = [&](std::size_t at) { return Vec3<Expr>{x[at], x[at + 1], x[at + 2]}; };
    // The bounds serve the proof that there is no pole; no footprint comes near them.
    const Vec3<Expr> matrix =
        min(max(fitted_matrix<Expr>({vector(0), vector(3), vector(6), x[9], x[15]}, c), -9.0), 9.0);
    const Expr error = min(lobe_density(matrix, vector(10)) * x[13], 100.0) - 1.0;
    // Least squares on this root minimises the mean of |error|, with its corner rounded.
    return Exprs{x[14] * sqrt(sqrt(square(abs(error)) + 1e-4))};
  };
  return fit::solve(problem, {.power = fit::kLeastSquares, .starts = 1});
}

}  // namespace shadefit::aniso
