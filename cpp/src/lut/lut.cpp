#include "shadefit/lut/lut.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <stdexcept>
#include <utility>

#include "shadefit/emit/header.h"
#include "shadefit/math/half.h"

namespace shadefit::lut {

double quantise(double value, Texel texel) {
  if (texel == Texel::float32 || texel == Texel::float16) {
    return texel == Texel::float16 ? round_to_half(value) : static_cast<float>(value);
  }
  const double steps = texel == Texel::unorm16 ? 65535.0 : 255.0;
  return std::nearbyint(saturate(value) * steps) / steps;
}

GridTarget on_grid(Target target) {
  return [target = std::move(target)](const Columns& axes) {
    // Slabs of the first axis keep the points of a large table from all being in memory at once.
    std::size_t slab_rows = std::size_t{1} << 17U;
    for (std::size_t i = 1; i < axes.size(); ++i) {
      slab_rows = std::max<std::size_t>(1, slab_rows / axes[i].size());
    }
    Column data;
    Columns slab = axes;
    for (std::size_t begin = 0; begin < axes[0].size(); begin += slab_rows) {
      const auto rows =
          std::span(axes[0]).subspan(begin, std::min(slab_rows, axes[0].size() - begin));
      slab[0].assign(rows.begin(), rows.end());
      const Columns channels = target(tensor_grid(slab));
      std::size_t at = data.size();
      data.reserve(row_count(channels) / rows.size() * axes[0].size() * channels.size());
      data.resize(at + row_count(channels) * channels.size());
      for (std::size_t row = 0; row < row_count(channels); ++row) {
        for (const Column& channel : channels) {
          data[at++] = channel[row];
        }
      }
    }
    return data;
  };
}

Lut tabulate(std::string name, expr::About about, std::vector<Axis> axes, GridTarget truth) {
  checked("the number of axes", static_cast<double>(axes.size()), closed(1, 3));
  std::size_t texels = 1;
  Columns values;
  for (const Axis& axis : axes) {
    axis.validate();
    texels *= axis.size;
    values.push_back(axis.values());
  }
  if (texels > kMaxTexels) {
    throw std::invalid_argument(
        std::format("{} would have {} texels, but the limit is {}", name, texels, kMaxTexels));
  }
  Column data = truth(values);
  const std::size_t channels = data.size() / texels;
  checked("the number of channels", static_cast<double>(channels), closed(1, 4));
  if (!std::all_of(data.begin(), data.end(), [](double value) { return std::isfinite(value); })) {
    throw std::invalid_argument(name + " is NaN or infinite at some texels: narrow its axes");
  }
  return {std::move(name), std::move(about), std::move(axes), channels, std::move(data), {}, {},
          std::move(truth)};
}

Lut looked_up_width_first(Lut table) {
  table.width_first = true;
  return table;
}

Texel Lut::stored_as() const {
  if (texel) {
    return *texel;
  }
  Column peaks(channels);
  for (std::size_t i = 0; i < data.size(); i += channels) {
    for (std::size_t channel = 0; channel < channels; ++channel) {
      peaks[channel] = max(peaks[channel], abs(data[i + channel]));
    }
  }
  // A channel of rounding errors alone has no digits to lose.
  const double noise = 1e-12 * std::ranges::max(peaks);
  const bool fits_half = std::ranges::all_of(
      peaks, [&](double peak) { return peak <= noise || (peak >= 0x1p-14 && peak < 65504.0); });
  return fits_half ? Texel::float16 : Texel::float32;
}

double Lut::sampler_error() const {
  double total = 0.0;
  std::size_t stride = data.size();
  for (const Axis& axis : axes) {
    const std::size_t run = std::exchange(stride, stride / axis.size);
    double steepest = 0.0;
    for (std::size_t start = 0; start < data.size(); start += run) {
      for (std::size_t i = start; i + stride < start + run; ++i) {
        const double step = abs(data[i + stride] - data[i]);
        steepest = max(steepest, scale.empty() ? step : step * scale[i % channels]);
      }
    }
    total += steepest / 512.0;
  }
  return total;
}

std::string Lut::lookup_name() const { return name + (width_first ? "_lut" : "_lookup"); }

Lut Lut::normalised() const {
  Lut result = *this;
  result.errors.reset();
  result.scale.resize(channels, 1.0);
  result.offset.resize(channels, 0.0);
  for (std::size_t channel = 0; channel < channels; ++channel) {
    double low = kInfinity;
    double high = -kInfinity;
    for (std::size_t i = channel; i < data.size(); i += channels) {
      low = min(low, data[i]);
      high = max(high, data[i]);
    }
    const double span = high > low ? high - low : 1.0;
    for (std::size_t i = channel; i < data.size(); i += channels) {
      result.data[i] = (data[i] - low) / span;
    }
    result.offset[channel] += result.scale[channel] * low;
    result.scale[channel] *= span;
  }
  return result;
}

expr::Formula Lut::lookup() const {
  const int dimensions = axes.size() == 3 ? 3 : 2;
  std::vector<expr::Type> types(axes.size() + 1);
  types[0] = {expr::Type::Kind::texture, dimensions};
  expr::Domains domains{{name, expr::texture_domain(Wrap::clamp)}};
  std::vector<std::string> names{name};
  names.resize(axes.size() + 1);
  const auto parameter_of = [&](std::size_t i) { return width_first ? axes.size() - i : i + 1; };
  std::string sides;
  for (std::size_t i = axes.size(); i-- > 0;) {
    names[parameter_of(i)] = axes[i].name;
    domains[axes[i].name] = closed(axes[i].low, axes[i].high);
    sides += std::format("{}{}", sides.empty() ? "" : " x ", axes[i].size);
  }
  constexpr std::array kFormats{"float32", "float16", "unorm16", "unorm8"};
  const auto format = std::to_underlying(stored_as());
  const Error error = (errors ? *errors : measure()).at(format);
  expr::About described = about;
  described.accuracy = std::format(
      "max {}, RMS {:.2g}, measured on {} {} texels; a sampler with 8-bit weights adds up to {}",
      expr::at_most(error.max), error.rms, sides, kFormats.at(format),
      expr::at_most(sampler_error(), 1));

  const auto body = [&](const Exprs& in) {
    // A one-dimensional table is a texture one texel high, which every API can sample.
    Exprs coordinates(dimensions, Expr(0.5));
    for (std::size_t i = 0; i < axes.size(); ++i) {
      const std::size_t lane = axes.size() - 1 - i;
      coordinates[lane] = expr::let(axes[i].name + "_at", axes[i].coordinate(in[parameter_of(i)]));
    }
    Exprs lanes = expr::unbundle(sample(in[0], expr::bundle(coordinates)));
    lanes.resize(channels);
    if (scale.empty()) {
      return expr::bundle(lanes);
    }
    return expr::bundle(Exprs(offset.begin(), offset.end())) +
           expr::bundle(Exprs(scale.begin(), scale.end())) * expr::bundle(lanes);
  };
  return {expr::record_function(lookup_name(), described, names, types, body), domains};
}

}  // namespace shadefit::lut
