#include "shadefit/lobes/models.h"

#include "shadefit/optics/fresnel.h"

namespace shadefit::lobes {
namespace {

constexpr Range kRoughnesses = closed(0.01, 1);

/// It works on l + v as it is, which saves a root and keeps the digits of a narrow lobe.
Expr ggx_value(Direction l, Direction v, const Expr& alpha_x, const Expr& alpha_y) {
  const auto area = [&](Direction w) {
    return length(Direction{alpha_x * w.x, alpha_y * w.y, w.z});
  };
  LET(h, l + v);
  LET(stretched, square(h.x * (1.0 / alpha_x)) + square(h.y * (1.0 / alpha_y)) + h.z * h.z);
  LET(seen, l.z * area(v) + v.z * area(l));
  return square(dot(h, h)) / ((2.0 * kPi * alpha_x * alpha_y) * square(stretched) * seen);
}

}  // namespace

const Lobe& ggx() {
  static const Lobe lobe("ggx", {{"roughness", kRoughnesses}},
                         [](Direction l, Direction v, const Exprs& p) {
                           return Exprs{ggx_value(l, v, p[0] * p[0], p[0] * p[0])};
                         });
  return lobe;
}

const Lobe& anisotropic_ggx() {
  static const Lobe lobe(
      "anisotropic_ggx", {{"alpha_x", closed(0.001, 1)}, {"alpha_y", closed(0.001, 1)}},
      [](Direction l, Direction v, const Exprs& p) { return Exprs{ggx_value(l, v, p[0], p[1])}; });
  return lobe;
}

const Lobe& rough_dielectric() {
  static const Lobe lobe("rough_dielectric", {{"roughness", kRoughnesses}, {"ior", closed(1, 3)}},
                         [](Direction l, Direction v, const Exprs& p) {
                           return Exprs{ggx_value(l, v, p[0] * p[0], p[0] * p[0]) *
                                        optics::fresnel_dielectric(0.5 * length(l + v), p[1])};
                         });
  return lobe;
}

const Lobe& charlie() {
  static const Lobe lobe(
      "charlie", {{"alpha", closed(0.01, 1)}}, [](Direction l, Direction v, const Exprs& p) {
        LET(h, l + v);
        LET(sine2, (h.x * h.x + h.y * h.y) / dot(h, h));
        LET(normals, (2.0 + 1.0 / p[0]) * (0.5 / kPi) * safe_pow(sine2, 0.5 / p[0]));
        return Exprs{normals / (4.0 * (l.z + v.z - l.z * v.z))};
      });
  return lobe;
}

}  // namespace shadefit::lobes
