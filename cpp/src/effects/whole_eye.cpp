#include "shadefit/effects/whole_eye.h"

#include "shadefit/effects/shaders.h"

namespace shadefit::effects {
namespace {

template <class T>
struct EyeShading {
  Vec2<T> place;
  T iris;
  Vec3<T> caustic_at, focused, scattered;
  T ambient;
  SHADER_STRUCT(EyeShading, place, iris, caustic_at, focused, scattered, ambient);
};

/// The iris fades into the sclera over this share of its radius.
constexpr double kLimbusWidth = 0.12;

}  // namespace

expr::Formula eye_shading(const Eye& eye, const expr::FunctionPtr& ambient) {
  using Float3 = Vec3<Expr>;
  const auto body = [&](Float3 position, Float3 n, Float3 v, Float3 l, const Expr& iris_z,
                        const Lids<Expr>& lids, const Expr& light_radius, Float3 reach) {
    const double per_radius = 1.0 / eye.aperture_radius;
    LET(place, iris_position(position, n, v, iris_z, Expr(eye.ior)) * per_radius);
    LET(iris, saturate((1.0 - length(xy(position)) * per_radius) * (1.0 / kLimbusWidth)) *
                  select(position.z > 0.0, Expr(1.0), Expr(0.0)));
    LET(plane, light_plane(place, l));
    // The table stops at 80 degrees, and light from behind the eye must not reach the iris.
    LET(focused, iris * saturate(6.0 * l.z));
    LET(scattered,
        sclera_light(dot(n, l), saturate(reach * inverse_sqrt(dot(position, position) + 1e-8))));
    LET(unshadowed, lid_shadow(position, l, lids, light_radius, reach * (1.0 - iris)));
    LET(limbus, lerp(Expr(1.0), invoke(ambient, length(place)), iris));
    return EyeShading<Expr>{place,
                            iris,
                            {plane.sin_tilt, plane.across, plane.along},
                            focused * unshadowed,
                            scattered * unshadowed * (1.0 - iris),
                            limbus * lid_occlusion(position, lids)};
  };
  const expr::About about{
      "The whole eye, in mm from its centre, looking along z. Blend the sclera's albedo to the "
      "iris's at `place` by `iris`. Then scattered + focused * the caustic's lookup at "
      "`caustic_at` replaces saturate(n.l), and `ambient` multiplies ambient light.",
      expr::Provenance::reconstructed, "Brinck and Tang 2020, from the parts above"};
  return {expr::define("eye_shading", about, "position, n, v, l, iris_z, lids, light_radius, reach",
                       body),
          domains()};
}

}  // namespace shadefit::effects
