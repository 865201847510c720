// Any BRDF, as the integrals and fits take it.
//
//   const lobes::Lobe lambert("lambert", {}, [](Direction, Direction, const Exprs&) {
//     return Exprs{1.0 / kPi};
//   });
#pragma once

#include "shadefit/eval/formula.h"
#include "shadefit/fit/problem.h"

namespace shadefit::lobes {

/// A unit vector in tangent space, where z is the normal. It points away from the surface.
using Direction = Vec3<Expr>;

/// One to four values, from the light's direction, the view's, and further numbers.
using Brdf = std::function<Exprs(Direction l, Direction v, const Exprs& parameters)>;

/// The tape's inputs are the lanes of l, those of v, and then the further numbers.
Brdf brdf_of(expr::Tape tape);

/// What evaluating a lobe at random points showed.
struct Traits {
  /// Turning l and v together about the normal changes nothing.
  bool isotropic = true;
  /// Negating x, or y, in both l and v changes nothing.
  bool mirrors_x = true;
  bool mirrors_y = true;
  /// It may have a narrow peak where l = v.
  bool retroreflects = false;
};

/// A BRDF without the cosine. It is evaluated only where l and v are both above the horizon.
class Lobe {
 public:
  /// Throws std::invalid_argument unless each parameter has a finite range and a name of its own.
  Lobe(std::string name, std::vector<fit::Variable> parameters, const Brdf& brdf);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::vector<fit::Variable>& parameters() const { return parameters_; }
  /// Laid out as brdf_of takes it.
  [[nodiscard]] const expr::Tape& tape() const { return tape_; }
  [[nodiscard]] std::size_t channels() const { return tape_.outputs.size(); }
  [[nodiscard]] const Traits& traits() const { return traits_; }

  [[nodiscard]] Exprs operator()(Direction l, Direction v, const Exprs& parameters) const;
  /// The function of (l, v, parameters...), which is 0 below the horizon.
  [[nodiscard]] expr::Formula formula() const;
  /// The mean of its channels.
  [[nodiscard]] Lobe grey() const;
  /// Random inputs of its tape. Half have l near the mirror direction, and some lie on the ends of
  /// the parameters' ranges.
  [[nodiscard]] Columns sample_inputs(std::size_t count, std::uint64_t seed) const;

 private:
  std::string name_;
  std::vector<fit::Variable> parameters_;
  expr::Tape tape_;
  Traits traits_;
};

/// The direction with this cosine to the normal, and this azimuth from the tangent.
Vec3<double> direction_at(double cosine, double azimuth);

}  // namespace shadefit::lobes
