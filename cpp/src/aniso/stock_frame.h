// The glTF sample renderer, three.js and Filament build their anisotropy frame on the geometric
// normal. So an anisotropic highlight stays around that normal, whatever the normal map says.
#pragma once

#include "aniso/chain.h"
#include "shadefit/aniso/compile.h"

namespace shadefit::aniso {

inline constexpr Vec3<double> kGeometricNormal{0.0, 0.0, 1.0};

constexpr bool loses_normal_map(Shader target) {
  return target == Shader::gltf || target == Shader::filament;
}

/// The encoding, with `isotropic` decided: by which of the two loses less in the stock shader.
Encoding with_lobe_shape(const Chain& chain, Encoding encoding);

}  // namespace shadefit::aniso
