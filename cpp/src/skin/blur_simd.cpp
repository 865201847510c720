#include "simd/batch.h"
// The formulas find xsimd's functions only if it comes first.
#include "skin/blur_kernel.h"

namespace shadefit::skin {
namespace {

using Lanes = simd::Batch<double>;
using Lanes3 = Vec3<Lanes>;

Lanes3 in_every_lane(const Vec3<double>& v) { return {Lanes(v.x), Lanes(v.y), Lanes(v.z)}; }

template <class Value>
Lanes lanes_of(const Value& value) {
  double values[Lanes::size];
  for (std::size_t lane = 0; lane < Lanes::size; ++lane) {
    values[lane] = value(lane);
  }
  return Lanes::load_unaligned(values);
}

/// As many of a group's centres as fit a batch.
struct Centres {
  Lanes3 position;
  Frame<Lanes> frame;
  /// Each one's bit, as a number.
  Lanes bits;

  void load(const BlurSource* sources, const std::uint32_t* centres, std::size_t first) {
    const auto vector = [&](const auto& of) {
      const auto at = [&](std::size_t lane) { return of(sources[centres[first + lane]]); };
      return Lanes3{lanes_of([&](auto i) { return at(i).x; }),
                    lanes_of([&](auto i) { return at(i).y; }),
                    lanes_of([&](auto i) { return at(i).z; })};
    };
    position = vector([](const BlurSource& s) { return s.position; });
    frame = {vector([](const BlurSource& s) { return s.frame.u; }),
             vector([](const BlurSource& s) { return s.frame.v; }),
             vector([](const BlurSource& s) { return s.frame.n; })};
    bits = lanes_of([&](std::size_t lane) { return 1U << (first + lane); });
  }

  /// Positive within range, on the side that faces the centre's way.
  [[nodiscard]] Lanes weight(const BlurSource& source, double inverse_radius2) const {
    const Lanes3 offset = in_every_lane(source.position) - position;
    return square(max(1.0 - dot(offset, offset) * inverse_radius2, 0.0)) *
           dot(frame.n, in_every_lane(source.frame.n));
  }
};

constexpr std::size_t kBatches = kBlurGroup / Lanes::size;

/// Floods each centre's bit along the edges. Returns how many sources were touched.
std::size_t flood(const BlurWalker& walker, const std::uint32_t* centres,
                  const Centres (&batches)[kBatches]) {
  std::size_t touched = 0;
  std::size_t head = 0;
  std::size_t waiting = 0;
  const auto wrapped = [&](std::size_t at) {
    return at < walker.source_count ? at : at - walker.source_count;
  };
  const auto arrive = [&](std::uint32_t vertex, unsigned bits) {
    BlurVisit& visit = walker.visits[vertex];
    if (visit.walk != centres[0]) {
      Lanes in_range(0.0);
      for (const Centres& batch : batches) {
        in_range += select(batch.weight(walker.sources[vertex], walker.inverse_radius2) > 0.0,
                           batch.bits, Lanes(0.0));
      }
      visit = {centres[0], static_cast<std::uint16_t>(simd::lane_sum(in_range)), 0, 0};
      walker.touched[touched++] = vertex;
    }
    const bool is_waiting = visit.reached != visit.passed_on;
    visit.reached |= bits & visit.in_range;
    if (!is_waiting && visit.reached != visit.passed_on) {
      walker.queue[wrapped(head + waiting++)] = vertex;
    }
  };
  for (std::size_t lane = 0; lane < kBlurGroup; ++lane) {
    arrive(walker.source_of[centres[lane]], 1U << lane);
  }
  while (waiting > 0) {
    const std::uint32_t vertex = walker.queue[head];
    head = wrapped(head + 1);
    --waiting;
    const unsigned bits = walker.visits[vertex].passed_on = walker.visits[vertex].reached;
    for (std::uint32_t i = walker.starts[vertex]; i < walker.ends[vertex]; ++i) {
      arrive(walker.neighbours[i], bits);
    }
  }
  return touched;
}

}  // namespace

template <simd::Isa>
SHADEFIT_KERNEL void blur_group(const BlurWalker& walker, const std::uint32_t* centres,
                                Vec3<double>* tensors) {
  Centres batches[kBatches];
  for (std::size_t i = 0; i < kBatches; ++i) {
    batches[i].load(walker.vertices, centres, i * Lanes::size);
  }
  const std::size_t touched = flood(walker, centres, batches);
  for (const Centres& batch : batches) {
    const Lanes half_inverse_bits = 0.5 / batch.bits;
    Lanes3 sum = splat<3>(Lanes(0.0));
    Lanes total(0.0);
    for (std::size_t i = 0; i < touched; ++i) {
      const BlurSource& source = walker.sources[walker.touched[i]];
      const auto is_reached =
          fract(half_inverse_bits *
                static_cast<double>(walker.visits[walker.touched[i]].reached)) >= 0.5;
      const Lanes weight = select(
          is_reached, source.area * batch.weight(source, walker.inverse_radius2), Lanes(0.0));
      const Frame<Lanes> from{in_every_lane(source.frame.u), in_every_lane(source.frame.v),
                              in_every_lane(source.frame.n)};
      sum = sum + weight * transported(in_every_lane(source.tensor), from, batch.frame);
      total += weight;
    }
    const Lanes3 mean = sum / max(total, 1e-300);
    double entries[3][Lanes::size];
    mean.x.store_unaligned(entries[0]);
    mean.y.store_unaligned(entries[1]);
    mean.z.store_unaligned(entries[2]);
    for (std::size_t lane = 0; lane < Lanes::size; ++lane) {
      *tensors++ = {entries[0][lane], entries[1][lane], entries[2][lane]};
    }
  }
}

template void blur_group<simd::kIsa>(const BlurWalker&, const std::uint32_t*, Vec3<double>*);

}  // namespace shadefit::skin
