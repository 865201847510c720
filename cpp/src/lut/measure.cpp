// The error of a table after linear filtering and quantisation.
#include <algorithm>
#include <stdexcept>

#include "shadefit/lut/lut.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::lut {
namespace {

/// Places along an axis, as fractional texel indices, with the inputs there.
struct Probes {
  Column texels;
  Column values;
};

Probes probes_along(const Axis& axis, std::size_t per_cell) {
  const auto last = static_cast<double>(axis.size - 1);
  Probes probes{linspace(0.0, last, (axis.size - 1) * per_cell + 1), {}};
  for (const double texel : probes.texels) {
    probes.values.push_back(axis.value_at(axis.position_of(texel)));
  }
  if (axis.layout == Axis::Layout::centres) {
    probes.texels.insert(probes.texels.begin(), 0.0);
    probes.values.insert(probes.values.begin(), axis.low);
    probes.texels.push_back(last);
    probes.values.push_back(axis.high);
  }
  return probes;
}

/// Filters the first axis of `data` (whose other axes hold `inner` values) at one place.
void blend(std::span<const double> data, std::size_t inner, double texel, std::span<double> out) {
  const std::size_t first = std::min(static_cast<std::size_t>(texel), data.size() / inner - 2);
  const double share = texel - static_cast<double>(first);
  for (std::size_t i = 0; i < inner; ++i) {
    out[i] = lerp(data[first * inner + i], data[(first + 1) * inner + i], share);
  }
}

/// Appends `data` filtered at every combination of the probes.
void resample(std::span<const double> data, std::span<const Axis> axes,
              std::span<const Probes> probes, Column& out) {
  if (axes.empty()) {
    out.insert(out.end(), data.begin(), data.end());
    return;
  }
  Column slice(data.size() / axes[0].size);
  for (const double texel : probes[0].texels) {
    blend(data, slice.size(), texel, slice);
    resample(slice, axes.subspan(1), probes.subspan(1), out);
  }
}

}  // namespace

std::array<Error, 4> Lut::measure() const {
  if (!truth) {
    throw std::invalid_argument(name + " no longer has its ground truth");
  }
  // Small tables get more probes a cell. An even count includes each cell's middle.
  const double texels = static_cast<double>(data.size()) / static_cast<double>(channels);
  const double affordable = std::pow(65536.0 / texels, 1.0 / static_cast<double>(axes.size()));
  const auto per_cell =
      2 * static_cast<std::size_t>(clamp(std::round(affordable / 2.0), 1.0, 16.0));
  std::vector<Probes> probes;
  Columns values;
  std::size_t slab_rows = std::size_t{1} << 22U;
  for (const Axis& axis : axes) {
    values.push_back(probes.emplace_back(probes_along(axis, per_cell)).values);
    slab_rows =
        std::max<std::size_t>(1, slab_rows / (values.size() > 1 ? values.back().size() : 1));
  }

  std::array<Error, 4> errors{};
  std::size_t count = 0;
  const Probes first = probes[0];
  for (std::size_t begin = 0; begin < first.texels.size(); begin += slab_rows) {
    const auto part = [&](std::span<const double> all) {
      all = all.subspan(begin, std::min(slab_rows, all.size() - begin));
      return Column(all.begin(), all.end());
    };
    probes[0].texels = part(first.texels);
    values[0] = part(first.values);
    const Column exact = truth(values);
    count += exact.size();
    parallel::for_each(errors.size(), [&](std::size_t format) {
      Column stored(data.size());
      for (std::size_t i = 0; i < data.size(); ++i) {
        const double texel = quantise(data[i], static_cast<Texel>(format));
        stored[i] = scale.empty() ? texel : offset[i % channels] + scale[i % channels] * texel;
      }
      Column filtered;
      filtered.reserve(exact.size());
      resample(stored, axes, probes, filtered);
      for (std::size_t i = 0; i < exact.size(); ++i) {
        const double error = abs(filtered[i] - exact[i]);
        errors[format].max = std::isfinite(error) ? max(errors[format].max, error) : kInfinity;
        errors[format].rms += error * error;
      }
    });
  }
  for (Error& error : errors) {
    error.rms = sqrt(error.rms / static_cast<double>(count));
  }
  return errors;
}

}  // namespace shadefit::lut
