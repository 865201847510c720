// Each lane follows one path of light, and starts its next as soon as one ends. A sweep visits the
// layers from the top down, and each moves the lanes that are in it.
//
// The BRDF joins that path to a second one, which starts at the viewer and meets only surfaces.
// They join at the light's last event in fibres, a medium or the base. A path with no such event
// joins on the first rough surface that it meets.
#include "slab/facets.h"
// The formulas find xsimd's functions only if it comes first.
#include "shadefit/slab/phase.h"
#include "slab/kernel.h"

namespace shadefit::slab {
namespace {

/// Below this weight, a path plays Russian roulette.
constexpr float kFaintWeight = 0.01F;
/// The depth of a ray that has just entered its layer.
constexpr float kAtEdge = -1.0F;

/// The viewer's ray as it arrives at one layer. If it arrives more than once, this is one of those
/// arrivals, drawn by its weight, with the weight of them all.
struct Sight {
  Vector travel;
  B weight;
};

Vector schlick(const Vector& f0, const B& cosine) {
  return f0 + (B(1.0F) - f0) * optics::fifth_power(1.0F - cosine);
}

class Tracer {
 public:
  Tracer(const Plan& plan, const Walkers& walkers, int first)
      : plan_(plan), walkers_(walkers), first_(first), remaining_(load(walkers.paths)) {
    for (int i = 0; i < 4; ++i) {
      dice_.state[i] = Bits::load_aligned(walkers.random[i] + first);
    }
  }

  void run(Tally& tally, RingTally* rings) {
    Vector sums[3] = {none_, none_, none_};
    Vector squares[3] = {none_, none_, none_};
    const B bottom(static_cast<float>(plan_.layers));
    bool has_looked = !plan_.has_view;
    while (any(remaining_ > zero_)) {
      start_paths();
      if (!has_looked) {
        look();
        // Without a surface, the viewer's ray is always the same.
        has_looked = !plan_.has_surface;
      }
      for (int layer = 0; layer < plan_.layers; ++layer) {
        move_in(layer);
      }
      play_roulette();

      const Mask escapes = layer_ < zero_;
      const Mask ends = escapes | (layer_ >= bottom) | (peak_weight() == zero_);
      const Vector found[3] = {select(escapes, weight_, none_), select(ends, seen_, none_),
                               select(layer_ >= bottom, weight_, none_)};
      for (int i = 0; i < 3; ++i) {
        sums[i] = sums[i] + found[i];
        squares[i] = squares[i] + found[i] * found[i];
      }
      if (rings != nullptr && any(escapes)) {
        add_to(*rings, select(events_ > zero_, found[0], none_));
      }
      starts_ = ends;
      remaining_ = remaining_ - select(ends, one_, zero_);
    }
    for (int i = 0; i < 3; ++i) {
      store(sums[i], tally.sums[i]);
      store(squares[i], tally.squares[i]);
    }
  }

 private:
  [[nodiscard]] B load(const Lanes& lanes) const { return B::load_aligned(lanes + first_); }
  [[nodiscard]] Vector load(const Lanes (&lanes)[3]) const {
    return {load(lanes[0]), load(lanes[1]), load(lanes[2])};
  }
  void store(const Vector& vector, Lanes (&lanes)[3]) const {
    vector.x.store_aligned(lanes[0] + first_);
    vector.y.store_aligned(lanes[1] + first_);
    vector.z.store_aligned(lanes[2] + first_);
  }
  [[nodiscard]] B peak_weight() const { return max(weight_.x, max(weight_.y, weight_.z)); }
  [[nodiscard]] B step_of(const Vector& travel) const {
    return select(travel.z < zero_, one_, -one_);
  }

  /// A lane that has no paths left gets one of no weight, which is already out of the stack.
  void start_paths() {
    const Mask is_live = remaining_ > zero_;
    const Vector light = plan_.has_light ? load(walkers_.light) : dice_.from_lambert(starts_);
    travel_ = select(starts_, -light, travel_);
    weight_ = select(starts_, splat<3>(select(is_live, one_, zero_)), weight_);
    seen_ = select(starts_, none_, seen_);
    layer_ = select(starts_, select(is_live, zero_, -one_), layer_);
    depth_ = select(starts_, B(kAtEdge), depth_);
    events_ = select(starts_, zero_, events_);
    place_ = select(starts_, Vec2<B>{zero_, zero_}, place_);
    is_beam_ = is_beam_ | starts_;
  }

  void play_roulette() {
    const Mask is_faint = (peak_weight() < kFaintWeight) & (peak_weight() > zero_);
    if (any(is_faint)) {
      const B gain = select(dice_.uniform(is_faint) < 0.5F, B(2.0F), zero_);
      weight_ = weight_ * select(is_faint, gain, one_);
    }
  }

  void add_to(RingTally& rings, const Vector& light) const {
    const B octave =
        plain_log(max(dot(place_, place_), 1e-20)) * (0.5F / std::numbers::ln2_v<float>);
    alignas(64) Lanes ring;
    alignas(64) Lanes colour[3];
    clamp((octave - float{kFirstOctave}) * float{kRingsPerOctave}, 0.0, kRings - 1.0)
        .store_aligned(ring + first_);
    store(light, colour);
    for (int lane = first_; lane < first_ + static_cast<int>(B::size); ++lane) {
      for (int channel = 0; channel < 3; ++channel) {
        rings.sums[static_cast<int>(ring[lane])][channel][lane] += colour[channel][lane];
      }
    }
  }

  /// Per unit of a layer's thickness, along a ray.
  [[nodiscard]] B extinction(int layer, const Vector& travel) const {
    const LayerLanes& lanes = walkers_.layers[layer];
    return plan_.kinds[layer] == Kind::fibres
               ? sggx_fibre_area(dot(travel, load(lanes.shape)), load(lanes.alpha))
               : one_;
  }

  [[nodiscard]] FacetWalk facets_of(int layer, const Vector& travel) const {
    const LayerLanes& lanes = walkers_.layers[layer];
    return {travel, load(lanes.alpha), load(lanes.shape[0])};
  }

  /// Traces the viewer's ray through the surfaces.
  void look() {
    Vector travel = -load(walkers_.view);
    B weight = one_;
    B at = select(travel.z < zero_, zero_, -one_);
    for (int layer = 0; layer < plan_.layers; ++layer) {
      sights_[layer] = {{zero_, zero_, -one_}, zero_};
    }
    while (any((at >= zero_) & (at < static_cast<float>(plan_.layers)))) {
      for (int layer = 0; layer < plan_.layers; ++layer) {
        const Mask here = at == static_cast<float>(layer);
        if (!any(here)) {
          continue;
        }
        Sight& sight = sights_[layer];
        sight.weight = sight.weight + select(here, weight, zero_);
        const Mask is_kept = here & (dice_.uniform(here) * sight.weight <= weight);
        sight.travel = select(is_kept, travel, sight.travel);
        const Kind kind = plan_.kinds[layer];
        if (kind == Kind::lambert || kind == Kind::ggx) {
          at = select(here, -one_, at);
          continue;
        }
        if (kind == Kind::surface || kind == Kind::smooth_surface) {
          travel = cross_surface(facets_of(layer, travel), here, kind == Kind::smooth_surface,
                                 dice_, [](const FacetWalk&, const Mask&) {});
        } else {
          const B through = load(walkers_.layers[layer].thickness) * extinction(layer, travel);
          const B kept = weight * plain_exp(-through / max(abs(travel.z), 1e-9));
          // Denormal numbers are slow.
          weight = select(here, select(kept < 1e-15F, zero_, kept), weight);
        }
        at = at + select(here, step_of(travel), zero_);
      }
    }
  }

  /// Adds what a layer sends along the viewer's ray, per unit of the path's weight.
  void send(int layer, const Mask& lanes, const Vector& value) {
    const B scale = sights_[layer].weight * load(walkers_.layers[layer].thinning);
    seen_ = seen_ + select(lanes, weight_ * value * scale, none_);
  }

  /// Counts an event in these lanes, and ends the paths that have had too many.
  void count_event(const Mask& lanes) {
    events_ = events_ + select(lanes, one_, zero_);
    is_beam_ = is_beam_ & !lanes;
    if (plan_.max_events > 0) {
      weight_ = select(events_ > static_cast<float>(plan_.max_events), none_, weight_);
    }
  }

  void leave(const Mask& lanes) {
    layer_ = layer_ + select(lanes, step_of(travel_), zero_);
    depth_ = select(lanes, B(kAtEdge), depth_);
  }

  void move_in(int layer) {
    const Mask here = layer_ == static_cast<float>(layer);
    if (!any(here)) {
      return;
    }
    switch (plan_.kinds[layer]) {
      case Kind::smooth_surface:
      case Kind::surface:
        return move_through_surface(layer, here);
      case Kind::lambert:
        return move_off_lambert(layer, here);
      case Kind::ggx:
        return move_off_ggx(layer, here);
      default:
        return move_in_volume(layer, here);
    }
  }

  void move_through_surface(int layer, const Mask& here) {
    const LayerLanes& lanes = walkers_.layers[layer];
    const Mask is_rough = here & (load(lanes.alpha) > zero_);
    const auto join = [&](const FacetWalk& walk, const Mask& inside) {
      const Mask joins = inside & is_rough & is_beam_;
      if (plan_.has_view && any(joins)) {
        const Vector& sight = sights_[layer].travel;
        const FacetWalk::Exit exit = walk.exit(-sight);
        const B reflectance = optics::fresnel_dielectric(exit.cosine, walk.eta);
        const B share = select(exit.is_reflected, reflectance, 1.0F - reflectance);
        const B ior = select(sight.z < zero_, one_, load(lanes.shape[0]));
        send(layer, joins, splat<3>(exit.value * share / (ior * ior)));
      }
    };
    travel_ = cross_surface(facets_of(layer, travel_), here,
                            plan_.kinds[layer] == Kind::smooth_surface, dice_, join);
    is_beam_ = is_beam_ & !is_rough;
    leave(here);
  }

  void move_off_lambert(int layer, const Mask& here) {
    count_event(here);
    weight_ = select(here, weight_ * load(walkers_.layers[layer].colour), weight_);
    if (plan_.has_view) {
      send(layer, here, splat<3>(B(std::numbers::inv_pi_v<float>)));
    }
    travel_ = select(here, dice_.from_lambert(here), travel_);
    leave(here);
  }

  void move_off_ggx(int layer, const Mask& here) {
    count_event(here);
    const Vector f0 = load(walkers_.layers[layer].colour);
    FacetWalk walk = facets_of(layer, travel_);
    for (Mask inside = here; any(inside = walk.advance(inside, dice_));) {
      if (plan_.has_view) {
        const FacetWalk::Exit exit = walk.exit(-sights_[layer].travel);
        send(layer, inside, schlick(f0, exit.cosine) * exit.value);
      }
      const Vector normal = walk.draw_normal(inside, dice_);
      weight_ = select(inside, weight_ * schlick(f0, saturate(-dot(walk.travel, normal))), weight_);
      walk.reflect(inside, normal);
    }
    travel_ = walk.direction();
    leave(here);
  }

  void move_in_volume(int layer, const Mask& here) {
    const LayerLanes& lanes = walkers_.layers[layer];
    const B thickness = load(lanes.thickness);
    const B from = select(depth_ < zero_, select(travel_.z < zero_, zero_, thickness), depth_);
    const B flight = -plain_log(dice_.uniform(here)) / extinction(layer, travel_);
    const B to = from - travel_.z * flight;
    const Mask leaves =
        here & (((travel_.z > zero_) & (to <= zero_)) | ((travel_.z < zero_) & (to >= thickness)));
    const Mask collides = here & !leaves;
    depth_ = select(collides, to, depth_);
    if (plan_.kinds[layer] == Kind::medium) {
      const B to_edge = (from - select(travel_.z < zero_, thickness, zero_)) / travel_.z;
      const B moved = select(leaves, to_edge, select(here, flight, zero_));
      place_ = place_ + Vec2<B>{travel_.x, travel_.y} * moved;
    }
    leave(leaves);
    count_event(collides);
    weight_ = select(collides, weight_ * load(lanes.colour), weight_);
    if (plan_.has_view) {
      const Vector towards = -sights_[layer].travel;
      const B secant = 1.0F / max(abs(towards.z), 1e-9);
      const B covered = max(select(towards.z > zero_, to, thickness - to), 0.0);
      const B escapes = plain_exp(-covered * extinction(layer, towards) * secant);
      // Denormal numbers are slow.
      send(layer, collides & (escapes > 1e-15F),
           splat<3>(phase(layer, towards) * escapes * secant));
    }
    travel_ = select(collides, normalize(scattered(layer, collides)), travel_);
  }

  [[nodiscard]] B phase(int layer, const Vector& towards) const {
    const LayerLanes& lanes = walkers_.layers[layer];
    const Vector shape = load(lanes.shape);
    const Vector from = -travel_;
    if (plan_.kinds[layer] == Kind::medium) {
      return lerp(henyey_greenstein(from, towards, shape.x),
                  henyey_greenstein(from, towards, shape.y), shape.z);
    }
    return sggx_fibre_lobe(half_dot_fibre2(from, towards, shape), dot(from, shape),
                           load(lanes.alpha));
  }

  Vector scattered(int layer, const Mask& collides) {
    const LayerLanes& lanes = walkers_.layers[layer];
    const Vector shape = load(lanes.shape);
    if (plan_.kinds[layer] != Kind::medium) {
      return sggx_fibre_bounce(-travel_, shape, load(lanes.alpha), dice_.on_sphere(collides));
    }
    const B g = select(dice_.uniform(collides) < shape.z, shape.y, shape.x);
    const Vector turn =
        dice_.on_cone(collides, henyey_greenstein_cosine(g, dice_.uniform(collides)));
    const Frame<B> frame = frame_about(travel_);
    return turn.x * frame.u + turn.y * frame.v + turn.z * frame.n;
  }

  const Plan& plan_;
  const Walkers& walkers_;
  int first_;
  const B zero_ = B(0.0F);
  const B one_ = B(1.0F);
  const Vector none_{zero_, zero_, zero_};
  Dice dice_;
  Sight sights_[kKernelLayers];

  B remaining_;
  Mask starts_ = Mask(true);
  /// The path has met nothing but smooth surfaces.
  Mask is_beam_ = Mask(true);
  Vector travel_ = none_;
  Vector weight_ = none_;
  /// What the path has added to the BRDF so far.
  Vector seen_ = none_;
  Vec2<B> place_{zero_, zero_};
  B layer_ = zero_;
  /// Below the top of its layer.
  B depth_ = zero_;
  B events_ = zero_;
};

}  // namespace

template <simd::Isa>
SHADEFIT_KERNEL void trace_paths(const Plan& plan, const Walkers& walkers, Tally& tally,
                                 RingTally* rings) {
  for (int first = 0; first < kWalkers; first += B::size) {
    Tracer(plan, walkers, first).run(tally, rings);
  }
}

template void trace_paths<simd::kIsa>(const Plan&, const Walkers&, Tally&, RingTally*);

}  // namespace shadefit::slab
