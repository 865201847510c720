// A rough surface as a random walk among its facets (Heitz, Hanika, d'Eon and Dachsbacher 2016).
#pragma once

#include "slab/lanes.h"
// The formulas find xsimd's functions only if it comes first.
#include "shadefit/math/frame.h"
#include "shadefit/optics/fresnel.h"

namespace shadefit::slab {
// Each instruction set has its own copy.
namespace {  // NOLINT(cert-dcl59-cpp, misc-anonymous-namespace-in-header)

/// The area of facets that a ray meets, per unit of its length and of optical depth.
inline B facet_area(const Vector& travel, const B& alpha) {
  const B slant2 = alpha * alpha * (travel.x * travel.x + travel.y * travel.y);
  const B sum = sqrt(slant2 + travel.z * travel.z) + abs(travel.z);
  return max(0.5F * select(travel.z < 0.0F, sum, slant2 / sum), 1e-20);
}

/// A ray among the facets. Its frame is mirrored so that its own side of the surface is on top.
struct FacetWalk {
  /// `ior` is that below the surface over that above it.
  FacetWalk(const Vector& direction, const B& facets_alpha, const B& ior)
      : side(select(direction.z < 0.0F, B(1.0F), B(-1.0F))),
        travel{direction.x, direction.y, direction.z * side},
        alpha(facets_alpha),
        eta(select(side > 0.0F, ior, 1.0F / ior)) {}

  [[nodiscard]] Vector direction() const { return {travel.x, travel.y, travel.z * side}; }

  /// Flies to the next facet. It returns the lanes that found one, and did not leave.
  Mask advance(const Mask& inside, Dice& dice) {
    area = facet_area(travel, alpha);
    depth = depth + travel.z * plain_log(dice.uniform(inside)) / area;
    const Mask stays = inside & ((depth > 0.0F) | (travel.z <= 0.0F));
    depth = select(stays, depth, B(0.0F));
    return stays;
  }

  /// The normal of the facet that was hit, from a spherical cap (Dupuy and Benyoub 2023).
  Vector draw_normal(const Mask& inside, Dice& dice) const {
    const Vector from = normalize(Vector{-alpha * travel.x, -alpha * travel.y, -travel.z});
    const B height = dice.uniform(inside) * (1.0F + from.z);
    const Vector on_cap = dice.on_cone(inside, height - from.z);
    return normalize(
        Vector{alpha * (from.x + on_cap.x), alpha * (from.y + on_cap.y), max(height, 1e-9)});
  }

  void reflect(const Mask& lanes, const Vector& normal) {
    travel = select(lanes, normalize(-mirror(travel, normal)), travel);
  }

  /// Reflects or refracts, by the chance that Fresnel's equations give.
  void split(const Mask& inside, const Vector& normal, Dice& dice) {
    const B cosine = saturate(-dot(travel, normal));
    const Mask passes = inside & (dice.uniform(inside) > optics::fresnel_dielectric(cosine, eta));
    const B bend = cosine - safe_sqrt(eta * eta - 1.0F + cosine * cosine);
    const Vector bent = safe_normalize(travel + bend * normal);
    reflect(inside, normal);
    travel = select(passes, Vector{bent.x, bent.y, -bent.z}, travel);
    side = select(passes, -side, side);
    eta = select(passes, 1.0F / eta, eta);
    has_crossed = passes;
  }

  /// The same height, as an optical depth from the other side.
  [[nodiscard]] B depth_from_beyond() const {
    return -plain_log(max(1.0F - plain_exp(-depth), 1e-9));
  }

  struct Exit {
    /// What the facet adds to the BSDF, but for its reflectance or transmittance.
    B value;
    /// Of the ray on that facet.
    B cosine;
    Mask is_reflected;
  };

  /// The one facet that would send the ray straight out along `towards`.
  [[nodiscard]] Exit exit(const Vector& towards) const {
    const Vector out{towards.x, towards.y, towards.z * side};
    const Mask is_reflected = out.z > 0.0F;
    const B ratio = select(is_reflected, B(1.0F), eta);
    const Vector sum = ratio * out - travel;
    const B length2 = max(dot(sum, sum), 1e-12);
    const Vector h = sum * (sign_of(sum.z) / sqrt(length2));
    const B cosine = -dot(travel, h);
    const B leaving = dot(out, h) * sign_of(out.z);
    const B spread = alpha / max(h.x * h.x + h.y * h.y + square(alpha * h.z), 1e-12);
    const B rise = max(abs(out.z), 1e-9);
    const B hidden = facet_area({out.x, out.y, rise}, alpha) / rise *
                     select(is_reflected, depth, depth_from_beyond());
    const B value = square(spread * ratio) * cosine * leaving * plain_exp(-hidden) /
                    max(std::numbers::pi_v<float> * area * length2 * rise, 1e-20);
    return {select(min(cosine, leaving) > 0.0F, value, B(0.0F)), saturate(cosine), is_reflected};
  }

  /// 1 above the surface, and -1 below it.
  B side;
  Vector travel;
  B alpha;
  /// The index beyond the surface, over that on the ray's side.
  B eta;
  /// Under the highest facet, as an optical depth.
  B depth = B(0.0F);
  B area = B(1.0F);
  Mask has_crossed = Mask(false);
};

/// The direction in which a ray leaves a dielectric's surface. `on_facet` sees each hit.
template <class Visit>
Vector cross_surface(FacetWalk walk, Mask inside, bool is_smooth, Dice& dice, Visit on_facet) {
  if (is_smooth) {
    walk.split(inside, {B(0.0F), B(0.0F), B(1.0F)}, dice);
    return walk.direction();
  }
  while (any(inside = walk.advance(inside, dice))) {
    on_facet(walk, inside);
    walk.split(inside, walk.draw_normal(inside, dice), dice);
    walk.depth = select(walk.has_crossed, walk.depth_from_beyond(), walk.depth);
  }
  return walk.direction();
}

}  // namespace
}  // namespace shadefit::slab
