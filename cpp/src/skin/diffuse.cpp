// The punctual-light integral. A row is a circular convolution, so running integrals round the ring
// give each of its texels in constant time.
#include <algorithm>
#include <stdexcept>

#include "shadefit/parallel/parallel.h"
#include "shadefit/skin/reference.h"
#include "skin/row_kernels.h"

namespace shadefit::skin {
namespace {

/// Below this the ring's diameter would overflow, and D is the cosine to the last bit.
constexpr double kFlat = 1e-100;
constexpr Range kCurvatures{-kInfinity, 1e9};

/// D at a set of cosines, for one curvature and channel at a time.
class RingIntegral {
 public:
  void set_cosines(std::span<const double> cosines) {
    // Panels this narrow leave the weights' error under 1e-9.
    stops_.resize(12);
    for (std::size_t i = 0; i < stops_.size(); ++i) {
      stops_[i] = static_cast<double>(i + 1) / static_cast<double>(stops_.size());
    }
    texels_.clear();
    for (const double given : cosines) {
      const double cosine = clamp(given, -1.0, 1.0);
      const Texel& texel =
          texels_.emplace_back(Texel{max(cosine, 0.0), abs(cosine), sqrt(1.0 - cosine * cosine)});
      stops_.insert(stops_.end(), {texel.near_stop(), texel.far_stop()});
    }
    std::sort(stops_.begin(), stops_.end());
    // Opposite cosines share their stops, but for rounding.
    const auto is_same = [](double a, double b) { return b - a <= 1e-12 * b; };
    stops_.erase(std::unique(stops_.begin(), stops_.end(), is_same), stops_.end());
    const auto index_of = [&](double stop) {
      return std::upper_bound(stops_.begin(), stops_.end(), stop) - stops_.begin() - 1;
    };
    for (Texel& texel : texels_) {
      texel.near = index_of(texel.near_stop());
      texel.far = index_of(texel.far_stop());
    }
    cosine_sums_.resize(stops_.size());
    sine_sums_.resize(stops_.size());
  }

  void write(const Piecewise& profile, double curvature, double* out, std::size_t stride) {
    if (curvature < kFlat) {
      for (const Texel& texel : texels_) {
        *std::exchange(out, out + stride) = texel.lit;
      }
      return;
    }
    const double total = integrate_(
        {profile.edges.data(), profile.coefficients.data(), profile.edges.size()}, 2.0 / curvature,
        stops_.data(), stops_.size(), cosine_sums_.data(), sine_sums_.data());
    const double whole = cosine_sums_.back();
    const double scale = 0.5 / total;
    for (const Texel& texel : texels_) {
      const double across = sine_sums_[texel.far] - sine_sums_[texel.near];
      const double beyond = 2.0 * whole - cosine_sums_[texel.near] - cosine_sums_[texel.far];
      *std::exchange(out, out + stride) =
          saturate(scale * (2.0 * whole * texel.lit + texel.cos_a * across - texel.sin_a * beyond));
    }
  }

 private:
  /// `a` is the angle to the terminator, and the stops lie at a and pi - a.
  struct Texel {
    double lit, sin_a, cos_a;
    std::ptrdiff_t near = 0;
    std::ptrdiff_t far = 0;

    [[nodiscard]] double near_stop() const {
      const double half = sin_a / (1.0 + cos_a);
      return half / (1.0 + sqrt(1.0 + half * half));
    }
    [[nodiscard]] double far_stop() const { return (1.0 - near_stop()) / (1.0 + near_stop()); }
  };

  decltype(&integrate_ring<simd::Isa::baseline>) integrate_ = SHADEFIT_DISPATCH(integrate_ring);
  std::vector<Texel> texels_;
  Column stops_, cosine_sums_, sine_sums_;
};

Columns on_rings(const std::vector<Piecewise>& profiles, const Columns& points) {
  const std::span cosines(points.at(0));
  const Column& curvatures = points.at(1);
  check_all("n_dot_l", cosines, closed(-1, 1));
  check_all("curvature", curvatures, kCurvatures);
  Columns result(profiles.size(), Column(cosines.size()));
  parallel::for_chunks(cosines.size(), 256, [&](std::size_t begin, std::size_t end) {
    RingIntegral ring;
    for (std::size_t i = begin; i < end; ++i) {
      ring.set_cosines(cosines.subspan(i, 1));
      for (std::size_t channel = 0; channel < profiles.size(); ++channel) {
        ring.write(profiles[channel], curvatures[i], &result[channel][i], 1);
      }
    }
  });
  return result;
}

std::vector<Piecewise> lines_of(const Profile& profile) {
  std::vector<Piecewise> lines;
  for (const Channel& channel : profile.channels()) {
    lines.push_back(channel.line);
  }
  return lines;
}

}  // namespace

Columns diffuse(const Profile& profile, const Columns& points) {
  return on_rings(lines_of(profile), points);
}

Columns diffuse_from_radial(const Profile& profile, const Columns& points) {
  std::vector<Piecewise> radials;
  for (const Channel& channel : profile.channels()) {
    const double peak = channel.radial(0.0);
    if (!(peak > 0.0 && std::isfinite(peak))) {
      throw std::invalid_argument("the radial profile must be finite and positive at 0");
    }
    radials.push_back(approximate(channel.radial, channel.support));
  }
  return on_rings(radials, points);
}

lut::Lut diffuse_lut(const Profile& profile, std::size_t rows, std::size_t columns,
                     double max_curvature, Layout layout) {
  checked("max_curvature", max_curvature, kMaxCurvatures);
  const auto texels =
      layout == Layout::faceworks ? lut::Axis::Layout::centres : lut::Axis::Layout::ends;
  const auto truth = [lines = lines_of(profile)](const Columns& axes) {
    const std::size_t row_size = axes[1].size() * lines.size();
    Column data(axes[0].size() * row_size);
    RingIntegral prepared;
    prepared.set_cosines(axes[1]);
    parallel::for_chunks(axes[0].size(), 32, [&](std::size_t begin, std::size_t end) {
      RingIntegral ring = prepared;
      for (std::size_t row = begin; row < end; ++row) {
        for (std::size_t channel = 0; channel < lines.size(); ++channel) {
          ring.write(lines[channel], axes[0][row], &data[row * row_size + channel], lines.size());
        }
      }
    });
    return data;
  };
  return lut::looked_up_width_first(lut::tabulate(
      "diffuse",
      {"Scattered light that replaces saturate(n.l); n_dot_l is not clamped. Curvature is in 1/mm.",
       expr::Provenance::published, "Penner 2011, with the linear profile of Patry 2020"},
      {{"curvature", 0.0, max_curvature, rows, 1.0, 0.0, texels},
       {"n_dot_l", -1.0, 1.0, columns, layout == Layout::warped ? 2.0 : 1.0, 0.0, texels}},
      truth));
}

}  // namespace shadefit::skin
