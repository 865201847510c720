#include "shadefit/effects/shaders.h"

#include "shadefit/effects/eyes.h"
#include "shadefit/effects/glass.h"
#include "shadefit/effects/layers.h"
#include "shadefit/effects/relief.h"
#include "shadefit/effects/surfaces.h"
#include "shadefit/effects/water.h"
#include "shadefit/effects/whole_eye.h"
#include "shadefit/eval/formula.h"
#include "shadefit/wet/material.h"

namespace shadefit::effects {
namespace {

template <class T>
struct Finished {
  Vec3<T> albedo;
  T roughness, f0, metalness, occlusion;
  Vec3<T> diffuse_normal, specular_normal;
  T height, wetness;
  SHADER_STRUCT(Finished, albedo, roughness, f0, metalness, occlusion, diffuse_normal,
                specular_normal, height, wetness);
};

}  // namespace

expr::Domains domains() {
  using expr::Domain;
  const Domain positive = above(0);
  return expr::Domains({
      {"n, v, l, up, upper, lower", expr::unit_vector()},
      {"streaks, ripples, ids, depths, normal_from_heights.heights, image, offsets",
       expr::texture_domain(Wrap::repeat)},
      {"mask, masks, mask_0, mask_1, texel, weight, intensity, xi, stored, albedo, roughness, f0, "
       "metalness, porosity, occlusion, coverage, drape, opacity, parallax_shadow.depth",
       closed(0, 1)},
      {"n_dot_l, n_dot_v, n_dot_up, l_dot_v, cutoff, wetness, border_wetness, on_previous",
       closed(-1, 1)},
      {"uv, place, position, time, phases, height, heights, height_0, height_1, offset_cm, "
       "water_level",
       Domain().typically(-2, 2)},
      {"dp_dx, dp_dy, dh_dx, dh_dy, normal, water_normal, capture, velocity, velocity_1, "
       "velocity_2, "
       "shift, iris_z, mean",
       Domain().typically(-1, 1)},
      {"facing, altitude, window", Domain().typically(0.1, 1)},
      {"amplitudes", Domain(closed(-1, 1)).typically(-0.33, 0.33)},
      {"threshold, share", Domain(right_open(0, 1)).typically(0, 0.8)},
      {"rim", Domain(right_open(0, 1)).typically(0, 0.8).by_default(0.5).per_material()},
      {"restore", Domain(closed(0, 1)).by_default(0)},
      {"flow_crossfade.mean", Domain().typically(0, 1).by_default(0.5)},
      {"inset", Domain(closed(0, 0.5)).by_default(0)},
      {"peak, relative_radius, sunk, scale_cm, rim_scale, inner_scale, scales, border_tint",
       Domain(at_least(0)).typically(0, 2)},
      {"depth, relief, speed, strength, uv_step", Domain().typically(0, 0.1).per_material()},
      {"rim_power, inner_power, frequencies, period, room_size, spacing, relief_cm",
       positive.typically(0.5, 6).per_material()},
      {"softness", positive.typically(0.05, 1).by_default(0.2).per_material()},
      {"hardness", Domain(at_least(0)).typically(0, 8).by_default(32).per_material()},
      {"frame_rate, index", Domain(at_least(0)).typically(0, 30)},
      {"cells, count, texels", Domain(at_least(1)).typically(1, 8).per_material()},
      {"contact_angle", Domain(closed(0.01, 0.5 * kPi)).typically(0.2, 1.5).per_material()},
      {"ior", Domain(closed(1, 4)).typically(1.1, 1.6).per_material()},
      {"alpha", Domain(closed(0, 1)).typically(0, 0.5)},
      {"radius", positive.typically(3.5, 5).per_material()},
      {"reach", Domain(at_least(0)).typically(0, 1).per_material()},
      {"light_radius, spread", Domain(closed(0, 1)).typically(0, 0.2)},
      {"retroreflection.alpha", Domain(closed(1e-6, 1)).typically(0.05, 1)},
  });
}

std::map<std::string, std::vector<expr::Formula>> shader_formulas(int parallax_steps, int secants) {
  const expr::Domains all = domains();
  return {
      {"water", expr::formulas_of(all, droplet_height<Expr>, droplet_shadow<Expr>,
                                  light_plane<Expr>, warped_time<Expr>, rain_streak<Expr>,
                                  rain_on_glass<Expr>, ripple_slope<Expr>, ripple_normal<Expr>)},
      {"eyes", expr::formulas_of(all, iris_position<Expr>, retroreflection<Expr>, light_plane<Expr>,
                                 lid_shadow<Expr>, lid_occlusion<Expr>, sclera_light<Expr>)},
      {"glass",
       expr::formulas_of(all, interior_mapping<Expr>, subsurface_offset<Expr>, limited_offset<Expr>,
                         shard_edge<Expr>, refraction_cone<Expr>, blur_tap<Expr>)},
      {"relief",
       expr::formulas_of(all, decode_height<Expr>, bumped_normal<Expr>, faceted_normal<Expr>,
                         normal_from_heights<Expr>, snow_print<Expr>, smooth_snow_print<Expr>,
                         parallax_occlusion(parallax_steps, secants), parallax_position<Expr>,
                         parallax_shadow(parallax_steps))},
      {"surfaces", expr::formulas_of(all, flow_phases<Expr>, flow_crossfade<Expr>, atlas_uv<Expr>,
                                     distorted_uv<Expr>, cloth<Expr>, cloth_mean<Expr>)},
      {"layers", expr::formulas_of(all, height_blend<Expr>, height_blend_4<Expr>, border_mask<Expr>,
                                   projection_mask<Expr>, add_layer<Expr>)},
  };
}

expr::Formula layer_stack(std::size_t layers, const expr::Formula& wet_surface) {
  checked("the number of layers", static_cast<double>(layers), closed(0, 64));
  using Float3 = Vec3<Expr>;
  std::vector<std::string> names{"base"};
  std::vector<expr::Type> types{expr::Shape<Stack<Expr>>::type()};
  for (std::size_t i = 1; i <= layers; ++i) {
    names.push_back("layer_" + std::to_string(i));
    types.push_back(expr::Shape<Layer<Expr>>::type());
  }
  names.insert(names.end(), {"up", "water_level", "water_normal"});
  types.insert(types.end(), {expr::Shape<Float3>::type(), {}, expr::Shape<Float3>::type()});
  const auto body = [&](const Exprs& in) {
    auto top = Expr::unpack<Stack<Expr>>(in[0]);
    for (std::size_t i = 1; i <= layers; ++i) {
      top = add_layer(top, Expr::unpack<Layer<Expr>>(in[i]), Expr::unpack<Float3>(in[layers + 1]));
    }
    // A millimetre of water is a puddle.
    const Expr flood = saturate((in[layers + 2] - top.height) * 10.0);
    const wet::Surface<Expr> dry{top.albedo,   top.roughness, top.f0,    top.metalness,
                                 top.porosity, top.occlusion, top.normal};
    const auto wetted = expr::invoke<wet::WetSurface<Expr>>(
        wet_surface.function(), dry, saturate(top.wetness), flood, in[layers + 3]);
    return Expr::pack(Finished<Expr>{wetted.albedo, wetted.roughness, wetted.f0, top.metalness,
                                     wetted.occlusion, wetted.diffuse_normal,
                                     wetted.specular_normal, top.height,
                                     saturate(saturate(top.wetness) + flood)});
  };
  return {expr::record_function("layer_stack", {}, names, types, body), domains()};
}

}  // namespace shadefit::effects
