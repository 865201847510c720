// Formulas run over images, with the SIMD machine that runs every array call.
#pragma once

#include "shadefit/eval/formula.h"
#include "shadefit/texture/image.h"

namespace shadefit::texture {

/// A formula of one texel of each of some images, which may hold any finite values.
class PerTexel {
 public:
  /// `body` takes a scalar or vector of Expr for each of the `names`, and returns one.
  template <class Body>
  PerTexel(std::string_view names, const Body& body)
      : formula_(expr::define("per_texel", {}, names, body), {{names, expr::Domain()}}) {}

  /// The images have one size, and as many channels as the parameters have lanes.
  Image<float> operator()(const std::vector<ImageView<const float>>& images) const;

 private:
  expr::Formula formula_;
};

}  // namespace shadefit::texture
