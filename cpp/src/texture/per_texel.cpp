#include "texture/per_texel.h"

namespace shadefit::texture {
namespace {

void add_lanes(ImageView<const float> image, std::vector<expr::Strided>& lanes) {
  for (const Channel& channel : channels_of(image)) {
    lanes.push_back(
        {const_cast<std::byte*>(channel.data), expr::Element::float32, {channel.column_stride}});
  }
}

}  // namespace

Image<float> PerTexel::operator()(const std::vector<ImageView<const float>>& images) const {
  const Size size = size_of(images.front());
  Image<float> result(size, formula_.tape().outputs.size());
  std::vector<expr::Strided> inputs;
  std::vector<expr::Strided> outputs;
  for (const ImageView<const float>& image : images) {
    add_lanes(image, inputs);
  }
  add_lanes(result, outputs);
  const std::size_t count = size.texels();
  formula_.evaluate(std::span(&count, 1), inputs, outputs, {});
  return result;
}

}  // namespace shadefit::texture
