#include "ltc/training.h"

#include <algorithm>

#include "lobes/cubature.h"
#include "shadefit/math/random.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::lobes {
namespace {

/// The loss at a view is t + kWorstCase t^2 for a total variation t, which holds down the max.
constexpr double kWorstCase = 1.0;
/// It keeps a correction that the lobe does not determine from wandering.
constexpr double kDamping = 0.03;

/// Roberts' sequence, with a few of its points moved onto the faces of the unit cube.
Columns even_points(std::size_t count, std::size_t dimensions) {
  double ratio = 2.0;
  for (int i = 0; i < 64; ++i) {
    ratio = pow(1.0 + ratio, 1.0 / (static_cast<double>(dimensions) + 1.0));
  }
  Columns points(dimensions, Column(count));
  double stride = 1.0;
  for (Column& axis : points) {
    stride /= ratio;
    for (std::size_t i = 0; i < count; ++i) {
      axis[i] = saturate(lerp(-0.015, 1.015, fract(0.5 + stride * static_cast<double>(i))));
    }
  }
  return points;
}

/// Keeps each heavy node, and of the light ones an even sample (Fearnhead and Clifford 2003).
void choose_lights(std::span<const Node> nodes, double albedo, const Column& frame, double offset,
                   Lights& lights) {
  const auto total = static_cast<float>(albedo);
  float threshold = total / kLightsPerView;
  for (int round = 0; round < 3; ++round) {
    float light_mass = 0.0F;
    float room = kLightsPerView - 1;
    for (const Node& node : nodes) {
      light_mass += node.mass < threshold ? std::max(node.mass, 0.0F) : 0.0F;
      room -= node.mass < threshold ? 0.0F : 1.0F;
    }
    threshold = std::max(light_mass / std::max(room, 1.0F), 1e-6F * total);
  }
  const Vec3<double> x{frame[0], frame[1], frame[2]};
  const Vec3<double> y{frame[3], frame[4], frame[5]};
  const Vec3<double> z{frame[6], frame[7], frame[8]};
  // With the last row at unit length, every ratio is well within a float.
  const double scale = 1.0 / length(z);
  const double volume = dot(x, cross(y, z)) * scale * scale * scale;
  lights = {};
  std::ranges::fill(lights.z, 1.0F);
  std::size_t count = 0;
  auto carried = static_cast<float>(offset) * threshold;
  for (const Node& node : nodes) {
    carried += std::clamp(node.mass, 0.0F, threshold);
    if (carried >= threshold && node.density > 0.0F && count < kLightsPerView) {
      carried -= threshold;
      const Vec3<double> l = Vec3<double>{node.x, node.y, node.z} * scale;
      lights.x[count] = static_cast<float>(dot(x, l));
      lights.y[count] = static_cast<float>(dot(y, l));
      lights.z[count] = static_cast<float>(dot(z, l));
      lights.ratio[count] = static_cast<float>(min(volume * albedo / (kPi * node.density), 1e30));
      lights.mass[count++] = std::max(node.mass, threshold) / total;
    }
  }
}

}  // namespace

Training::Training(const Lobe& lobe, const Outline& outline, std::size_t count)
    : corrections_(channel_count(outline.traits()) - 2),
      coordinates_(even_points(count, outline.proportions().size())),
      views_(outline.views_at(coordinates_)),
      lights_(count),
      terms_(count) {
  const Columns frames = outline.at_each(views_, [&](const Outlook& at) {
    Exprs entries;
    for (const Direction& row : outline.frame(at)) {
      entries.append_range(Exprs{row.x, row.y * at.handedness, row.z});
    }
    return entries;
  });
  const Integrand integrand(lobe, schlick_weights(), 0, {.tolerance = 4e-3}, true);
  parallel::for_chunks(count, 64, [&](std::size_t begin, std::size_t end) {
    Cubature cubature(integrand);
    for (std::size_t i = begin; i < end; ++i) {
      Random random(i);
      cubature.run(views_, i, random.uniform(-1.0, 1.0));
      const double albedo = cubature.totals()[0] + cubature.totals()[1];
      terms_[i] = {albedo, safe_sqrt(cubature.totals()[1])};
      const std::vector<Node> nodes = albedo > 1e-20 ? cubature.nodes() : std::vector<Node>();
      choose_lights(nodes, max(albedo, 1e-20), row_of(frames, i), random.uniform(), lights_[i]);
    }
  });
  double squares = 1e-12;
  for (const auto& terms : terms_) {
    squares += square(terms[0]);
  }
  term_weight_ = 30.0 * static_cast<double>(count) / squares;
}

double Training::evaluate(const std::function<Channels(std::size_t)>& field,
                          std::span<LocalLoss> losses) const {
  const auto kernel = corrections_ == kShear ? SHADEFIT_DISPATCH(find_variation, kShear)
                                             : SHADEFIT_DISPATCH(find_variation, kCorrections);
  const auto count = static_cast<Eigen::Index>(corrections_);
  Column values(losses.size());
  parallel::for_chunks(losses.size(), 512, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const Channels now = field(i);
      std::array<float, kCorrections> corrections{};
      std::copy_n(now.data(), corrections_, corrections.begin());
      corrections[kScale] = static_cast<float>(exp2(clamp(now[kScale], -20.0, 20.0)));
      corrections[kAspect] =
          static_cast<float>(exp2(clamp(now[kScale] + now[kAspect], -20.0, 20.0)));
      Variation found;
      kernel(lights_[i], corrections.data(), found);

      LocalLoss& loss = losses[i];
      loss.gradient.setZero();
      loss.hessian.setZero();
      values[i] = found.value + kWorstCase * square(found.value);
      const double gain = 1.0 + 2.0 * kWorstCase * found.value;
      for (Eigen::Index j = 0; j < count; ++j) {
        loss.gradient[j] = gain * found.gradient[j];
        for (Eigen::Index k = 0; k < count; ++k) {
          loss.hessian(j, k) = gain * found.hessian[j][k] + (j == k ? kDamping : 0.0);
        }
      }
      // An error in the root of the Fresnel term matters in proportion to that root.
      const std::array weights{term_weight_, term_weight_ * square(2.0 * terms_[i][1] + 0.2)};
      for (Eigen::Index k = 0; k < 2; ++k) {
        const double miss = now[count + k] - terms_[i][k];
        values[i] += 0.5 * weights[k] * miss * miss;
        loss.gradient[count + k] = weights[k] * miss;
        loss.hessian(count + k, count + k) = weights[k];
      }
    }
  });
  return std::ranges::fold_left(values, 0.0, std::plus()) / static_cast<double>(values.size());
}

void Training::descend(Column& unknowns, int steps,
                       const std::function<Channels(std::size_t)>& field,
                       std::span<LocalLoss> losses, const std::function<Column()>& step) const {
  double loss = evaluate(field, losses);
  for (int taken = 0; taken < steps; ++taken) {
    const Column before = unknowns;
    const Column change = step();
    bool is_better = false;
    // Reweighted least squares takes short steps, so a longer one is tried first.
    for (const double length : {1.5, 0.7, 0.2, 0.03, 0.0}) {
      std::ranges::transform(before, change, unknowns.begin(),
                             [&](double x, double d) { return length > 0.0 ? x + length * d : x; });
      const double tried = evaluate(field, losses);
      if (tried < loss) {
        is_better = tried < std::exchange(loss, tried) * (1.0 - 1e-4);
        break;
      }
    }
    if (!is_better) {
      return;
    }
  }
}

}  // namespace shadefit::lobes
