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
  Probes probes;
  for (const double texel : linspace(0.0, last, (axis.size - 1) * per_cell + 1)) {
    probes.values.push_back(axis.value_at(axis.position_of(texel)));
  }
  probes.values.append_range(axis.marks);
  probes.values.append_range(std::array{axis.low, axis.high});
  std::ranges::sort(probes.values);
  probes.values.erase(std::ranges::unique(probes.values).begin(), probes.values.end());
  probes.texels = axis.texels_read_at(probes.values);
  return probes;
}

/// Texels along a first axis, from `first` on, with `inner` values for each.
struct Slices {
  std::span<const double> values;
  std::size_t inner;
  std::size_t first = 0;
};

std::size_t cell_of(double texel, const Axis& axis) {
  return std::min(static_cast<std::size_t>(texel), axis.size - 2);
}

/// Writes the slices filtered at each of `texels`, and at every combination of the other axes'
/// probes. Returns the end of what it wrote.
double* resample(const Slices& slices, std::span<const double> texels, std::span<const Axis> axes,
                 std::span<const Probes> probes, double* out) {
  const bool is_last = axes.size() == 1;
  Column slice(is_last ? 0 : slices.inner);
  for (const double texel : texels) {
    const std::size_t cell = cell_of(texel, axes[0]);
    const double* below = &slices.values[(cell - slices.first) * slices.inner];
    double* blended = is_last ? out : slice.data();
    for (std::size_t i = 0; i < slices.inner; ++i) {
      blended[i] = lerp(below[i], below[slices.inner + i], texel - static_cast<double>(cell));
    }
    out = is_last ? out + slices.inner
                  : resample({slice, slices.inner / axes[1].size}, probes[1].texels,
                             axes.subspan(1), probes.subspan(1), out);
  }
  return out;
}

/// At some probes of the first axis, in each format. `rms` holds the sum of squares.
std::array<Error, 4> errors_at(const Lut& lut, std::span<const double> texels,
                               std::span<const Probes> probes, std::span<const double> exact) {
  const std::size_t inner = lut.data.size() / lut.axes[0].size;
  const auto [lowest, highest] = std::ranges::minmax(texels);
  const std::size_t first = cell_of(lowest, lut.axes[0]);
  Column stored((cell_of(highest, lut.axes[0]) + 2 - first) * inner);
  Column filtered(exact.size());
  std::array<Error, 4> errors{};
  for (std::size_t format = 0; format < errors.size(); ++format) {
    for (std::size_t i = 0; i < stored.size(); ++i) {
      const double texel = quantise(lut.data[first * inner + i], static_cast<Texel>(format));
      const auto channel = [&] { return i % lut.channels; };
      stored[i] = lut.scale.empty() ? texel : lut.offset[channel()] + lut.scale[channel()] * texel;
    }
    resample({stored, inner, first}, texels, lut.axes, probes, filtered.data());
    double most = 0.0;
    double squares = 0.0;
    for (std::size_t i = 0; i < exact.size(); ++i) {
      // The last term is for the shader's own float32 arithmetic on the texels.
      most = max(most, abs(filtered[i] - exact[i]) + 0x1p-23 * abs(exact[i]));
      squares += square(filtered[i] - exact[i]);
    }
    errors[format] = {.max = std::isnan(squares) ? kInfinity : most, .rms = squares};
  }
  return errors;
}

}  // namespace

std::array<Error, 4> Lut::measure() const {
  if (!truth) {
    throw std::invalid_argument(name + " no longer has its ground truth");
  }
  // Small tables get more probes a cell. An even count includes each cell's middle.
  const double texels = static_cast<double>(data.size()) / static_cast<double>(channels);
  const double affordable = std::pow(65536.0 / texels, 1.0 / static_cast<double>(axes.size()));
  // A few wide cells may hide a narrow peak.
  const double most = max(16.0, 4096.0 / texels);
  const auto per_cell =
      2 * static_cast<std::size_t>(clamp(std::round(affordable / 2.0), 1.0, most));
  std::vector<Probes> probes;
  Columns values;
  std::size_t slab_rows = std::size_t{1} << 20U;
  for (const Axis& axis : axes) {
    values.push_back(probes.emplace_back(probes_along(axis, per_cell)).values);
    slab_rows =
        std::max<std::size_t>(1, slab_rows / (values.size() > 1 ? values.back().size() : 1));
  }

  std::array<Error, 4> errors{};
  std::size_t count = 0;
  for (std::size_t begin = 0; begin < probes[0].texels.size(); begin += slab_rows) {
    const std::size_t rows = std::min(slab_rows, probes[0].texels.size() - begin);
    const auto slab = std::span(probes[0].values).subspan(begin, rows);
    values[0].assign(slab.begin(), slab.end());
    const Column exact = truth(values);
    count += exact.size();
    const std::size_t row_size = exact.size() / rows;
    const std::size_t grain = std::max(4 * per_cell, 32768 / row_size);
    std::vector<std::array<Error, 4>> parts(rows / grain + 1);
    parallel::for_chunks(rows, grain, [&](std::size_t from, std::size_t to) {
      parts[from / grain] =
          errors_at(*this, std::span(probes[0].texels).subspan(begin + from, to - from), probes,
                    std::span(exact).subspan(from * row_size, (to - from) * row_size));
    });
    for (const std::array<Error, 4>& part : parts) {
      for (std::size_t format = 0; format < errors.size(); ++format) {
        errors[format].max = max(errors[format].max, part[format].max);
        errors[format].rms += part[format].rms;
      }
    }
  }
  for (Error& error : errors) {
    error.rms = sqrt(error.rms / static_cast<double>(count));
  }
  return errors;
}

}  // namespace shadefit::lut
