// Opposite directions are one axis, but a texture filter cancels them. These give the axes of a
// (height, width, 2) array signs that agree.
#pragma once

#include "shadefit/texture/channel.h"

namespace shadefit::aniso {

/// Along the spanning tree of the most nearly parallel neighbours. A longer axis counts for more.
void orient_axes(float* axes, texture::Size size);

/// With the unit `guides` from another level, or with earlier neighbours where a guide lies across
/// its axis. Axes are unit or zero, and a zero one becomes its guide.
void follow_guides(float* axes, const float* guides, texture::Size size);

}  // namespace shadefit::aniso
