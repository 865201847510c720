// The sRGB transfer curve.
#pragma once

#include "shadefit/expr/trace.h"

namespace shadefit {

template <class T>
T srgb_to_linear(T value) {
  SHADER_FUNCTION(srgb_to_linear, value);
  ABOUT("Decodes one sRGB channel.", published, "IEC 61966-2-1");
  return select(value <= T(0.04045), value / 12.92, safe_pow((value + 0.055) / 1.055, T(2.4)));
}

template <class T>
T linear_to_srgb(T value) {
  SHADER_FUNCTION(linear_to_srgb, value);
  ABOUT("Encodes one sRGB channel.", published, "IEC 61966-2-1");
  return select(value <= T(0.0031308), 12.92 * value, 1.055 * safe_pow(value, T(1 / 2.4)) - 0.055);
}

}  // namespace shadefit
