#include "shadefit/slab/slab.h"

#include <algorithm>
#include <format>
#include <stdexcept>

#include "shadefit/math/random.h"
#include "shadefit/parallel/parallel.h"
#include "slab/kernel.h"

namespace shadefit::slab {
namespace {

static_assert(kKernelLayers == kMaxLayers);

/// A walker takes so few that its float32 sums stay exact to 1e-5, and Ctrl-C stays quick.
constexpr std::uint64_t kPathsPerWalker = 256;
/// Waves of this many groups bound the memory, and add up in one order whatever the threads did.
constexpr std::size_t kWave = 512;

/// One layer of one shot, as the kernel reads it.
struct Packed {
  Kind kind;
  Rgb colour{};
  Rgb shape{1.0, 0.0, 0.0};
  double thickness = 0.0;
  double alpha = 0.0;
};

/// Packs a stack's layers from the top down.
struct Packer {
  /// Above the next layer.
  double ior = 1.0;

  Packed operator()(const Surface& surface) {
    const double ratio = surface.ior / std::exchange(ior, surface.ior);
    // Facets between equal indices do nothing, and float32 cannot resolve a narrower lobe.
    const bool is_smooth = abs(ratio - 1.0) < 1e-3 || surface.alpha < 1e-4;
    return {.kind = is_smooth ? Kind::smooth_surface : Kind::surface,
            .shape = {ratio, 0.0, 0.0},
            .alpha = is_smooth ? 0.0 : surface.alpha};
  }
  Packed operator()(const Fibres& fibres) const {
    const double lean = sin(fibres.tilt);
    return {fibres.extinction == Extinction::physical ? Kind::fibres : Kind::constant_fibres,
            fibres.albedo,
            {lean * cos(fibres.azimuth), lean * sin(fibres.azimuth), cos(fibres.tilt)},
            fibres.density,
            fibres.alpha};
  }
  Packed operator()(const Medium& medium) const {
    return {Kind::medium,
            medium.albedo,
            {medium.g, medium.second_g, medium.second_share},
            medium.depth};
  }
  Packed operator()(const Lambert& base) const { return {Kind::lambert, base.albedo}; }
  Packed operator()(const Ggx& base) const {
    return {.kind = Kind::ggx, .colour = base.f0, .alpha = base.alpha};
  }
};

void check_unit(const char* name, const std::optional<Vec3<double>>& vector) {
  if (vector && !(abs(length(*vector) - 1.0) < 1e-3)) {
    throw std::invalid_argument(std::format("{} must be a unit vector (got {:g}, {:g}, {:g})", name,
                                            vector->x, vector->y, vector->z));
  }
}

Plan plan_for(std::span<const Shot> shots, const Options& options) {
  const Shot& first = shots.front();
  checked("the number of layers", static_cast<double>(first.stack.size()), closed(1, kMaxLayers));
  Plan plan{.kinds = {},
            .layers = static_cast<int>(first.stack.size()),
            .max_events = validated(options).max_events,
            .has_light = first.light.has_value(),
            .has_view = first.view.has_value(),
            .has_surface = false};
  for (const Shot& shot : shots) {
    check_unit("light", shot.light);
    check_unit("view", shot.view);
    bool is_alike = std::ssize(shot.stack) == plan.layers &&
                    shot.light.has_value() == plan.has_light &&
                    shot.view.has_value() == plan.has_view;
    Packer packer;
    for (int i = 0; is_alike && i < plan.layers; ++i) {
      const Kind kind = std::visit([&](const auto& layer) { return packer(validated(layer)).kind; },
                                   shot.stack[i]);
      if ((kind == Kind::lambert || kind == Kind::ggx) && i + 1 < plan.layers) {
        throw std::invalid_argument(
            "a Lambert or GGX base is opaque, so it must be the last layer");
      }
      const bool is_surface = kind <= Kind::surface;
      is_alike = &shot == &first || kind == plan.kinds[i] ||
                 (is_surface && plan.kinds[i] <= Kind::surface);
      // The code for a rough surface handles smooth ones too.
      plan.kinds[i] = std::max(plan.kinds[i], kind);
      plan.has_surface |= is_surface;
    }
    if (!is_alike) {
      throw std::invalid_argument("the shots of one walk must differ only in their numbers");
    }
  }
  return plan;
}

void set_walker(Walkers& group, int lane, const Shot& shot, std::uint64_t paths, Random random) {
  const auto set = [lane](Lanes& lanes, double value) { lanes[lane] = static_cast<float>(value); };
  const auto set_all = [&](Lanes(&lanes)[3], const Rgb& values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      set(lanes[i], values[i]);
    }
  };
  Packer packer;
  for (const auto& [layer, lanes] : std::views::zip(shot.stack, group.layers)) {
    set(lanes.thinning, 1.0 / square(packer.ior));
    const Packed packed = std::visit(packer, layer);
    set_all(lanes.colour, packed.colour);
    set_all(lanes.shape, packed.shape);
    set(lanes.thickness, packed.thickness);
    set(lanes.alpha, packed.alpha);
  }
  const Vec3<double> up{0.0, 0.0, 1.0};
  const Vec3<double> light = normalize(shot.light.value_or(up));
  const Vec3<double> view = normalize(shot.view.value_or(up));
  set_all(group.light, {light.x, light.y, max(light.z, 1e-9)});
  set_all(group.view, {view.x, view.y, view.z});
  set(group.paths, light.z > 0.0 ? static_cast<double>(paths) : 0.0);
  for (auto& state : group.random) {
    state[lane] = static_cast<std::uint32_t>(random.bits());
  }
}

/// Calls add(shot's index, tally, rings or null, lane) for each walker, in order.
template <class Add>
void trace_all(std::span<const Shot> shots, const Options& options, bool with_rings, Add add) {
  const Plan plan = plan_for(shots, options);
  // A few shots still fill every lane of a group.
  const std::size_t per_shot = std::max<std::size_t>(
      (options.paths + kPathsPerWalker - 1) / kPathsPerWalker, kWalkers / shots.size());
  const std::size_t walkers = shots.size() * per_shot;
  for (std::size_t first = 0; first < walkers; first += kWave * kWalkers) {
    const std::size_t count = std::min(kWave * kWalkers, walkers - first);
    std::vector<Tally> tallies((count + kWalkers - 1) / kWalkers);
    std::vector<RingTally> rings(with_rings ? tallies.size() : 0);
    const auto rings_at = [&](std::size_t index) { return with_rings ? &rings[index] : nullptr; };
    const parallel::Stage stage(static_cast<double>(first) / static_cast<double>(walkers));
    parallel::for_each(tallies.size(), [&](std::size_t index) {
      Walkers group;
      for (int lane = 0; lane < kWalkers; ++lane) {
        const std::size_t walker = first + std::min(index * kWalkers + lane, count - 1);
        set_walker(group, lane, shots[walker / per_shot],
                   (options.paths + walker % per_shot) / per_shot, Random(options.seed, walker));
      }
      SHADEFIT_DISPATCH(trace_paths)(plan, group, tallies[index], rings_at(index));
    });
    for (std::size_t i = 0; i < count; ++i) {
      add((first + i) / per_shot, tallies[i / kWalkers], rings_at(i / kWalkers), i % kWalkers);
    }
  }
}

std::array<Estimate*, 3> estimates_of(Walk& found) {
  return {&found.albedo, &found.brdf, &found.transmittance};
}

}  // namespace

std::vector<Walk> walk(std::span<const Shot> shots, const Options& options) {
  std::vector<Walk> walks(shots.size());
  if (shots.empty()) {
    return walks;
  }
  trace_all(shots, options, false,
            [&](std::size_t shot, const Tally& tally, const RingTally*, std::size_t lane) {
              for (const auto [i, estimate] : std::views::enumerate(estimates_of(walks[shot]))) {
                for (std::size_t channel = 0; channel < 3; ++channel) {
                  estimate->mean[channel] += tally.sums[i][channel][lane];
                  estimate->error[channel] += tally.squares[i][channel][lane];
                }
              }
            });
  const auto paths = static_cast<double>(options.paths);
  for (Walk& found : walks) {
    for (Estimate* estimate : estimates_of(found)) {
      for (auto&& [mean, error] : std::views::zip(estimate->mean, estimate->error)) {
        mean /= paths;
        error = safe_sqrt((error / paths - mean * mean) / (paths - 1.0));
      }
    }
  }
  return walks;
}

Walk walk(const Shot& shot, const Options& options) {
  return walk(std::span(&shot, 1), options)[0];
}

Rings rings_of(const Shot& shot, const Options& options) {
  Rings found{{0.0}, Columns(3, Column(kRings))};
  for (int ring = 1; ring <= kRings; ++ring) {
    found.radii.push_back(exp2(kFirstOctave + ring / double{kRingsPerOctave}));
  }
  trace_all(std::span(&shot, 1), options, true,
            [&](std::size_t, const Tally&, const RingTally* rings, std::size_t lane) {
              for (std::size_t ring = 0; ring < kRings; ++ring) {
                for (std::size_t channel = 0; channel < 3; ++channel) {
                  found.shares[channel][ring] +=
                      rings->sums[ring][channel][lane] / static_cast<double>(options.paths);
                }
              }
            });
  return found;
}

}  // namespace shadefit::slab
