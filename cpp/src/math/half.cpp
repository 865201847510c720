#include "shadefit/math/half.h"

#include <Eigen/Core>

namespace shadefit {

double round_to_half(double value) {
  return static_cast<float>(Eigen::half(static_cast<float>(value)));
}

}  // namespace shadefit
