// Scattering across a shadow's edge. The edge is a piecewise polynomial, so integration by parts
// leaves repeated integrals of L at its two ends.
#include "shadefit/parallel/parallel.h"
#include "shadefit/skin/reference.h"
#include "skin/row_kernels.h"

namespace shadefit::skin {
namespace {

/// The scattered light at a set of shadow values, for one width and channel at a time.
class EdgeIntegral {
 public:
  EdgeIntegral(const Profile& profile, const Penumbra& penumbra)
      : penumbra_(penumbra), is_box_(penumbra.filter == Penumbra::Filter::box) {
    validated(penumbra);
    for (const Channel& channel : profile.channels()) {
      const Piecewise twice = channel.line.integral().integral();
      integrals_.push_back(is_box_ ? twice : twice.integral().integral());
    }
  }

  /// Where the sharp edge runs from 0 to 1, and how much of the scattering survives the fade.
  struct Place {
    double across, kept;
  };

  [[nodiscard]] Place place_of(double shadow) const {
    const double u = saturate(shadow);
    const double centred = is_box_ ? u - 0.5 : -sin(std::asin(1.0 - 2.0 * u) / 3.0);
    return {0.5 + centred * penumbra_.sharpening,
            penumbra_.fade > 0.0 ? saturate(min(u, 1.0 - u) / penumbra_.fade) : 1.0};
  }

  /// `out` takes every channel of each place.
  void write(std::span<const Place> places, double inverse_width, Column& scratch,
             double* out) const {
    // A smaller slope changes nothing, and would overflow the integrals.
    const double slope = max(penumbra_.sharpening * inverse_width, 1e-40);
    const double run = 1.0 / slope;
    const std::size_t count = places.size();
    scratch.resize(6 * count);
    double* const ends = scratch.data();
    double* const values = ends + 2 * count;
    double* const slopes = values + 2 * count;
    for (std::size_t i = 0; i < count; ++i) {
      ends[i] = abs(places[i].across) * run;
      ends[count + i] = abs(1.0 - places[i].across) * run;
    }
    const auto evaluate = is_box_ ? SHADEFIT_DISPATCH(evaluate_pieces, Piecewise::kTerms + 2)
                                  : SHADEFIT_DISPATCH(evaluate_pieces, Piecewise::kTerms + 4);
    for (std::size_t channel = 0; channel < integrals_.size(); ++channel) {
      const Piecewise& integral = integrals_[channel];
      // The table's own total, so that its error is not multiplied by the sharpening.
      const double half_total =
          integral.coefficients.end()[-static_cast<int>(Piecewise::kTerms) - 1] *
          (is_box_ ? 1.0 : 6.0);
      const double scale = 0.5 * slope / half_total;
      evaluate({integral.edges.data(), integral.coefficients.data(), integral.edges.size()}, ends,
               2 * count, values, slopes);
      for (std::size_t i = 0; i < count; ++i) {
        const double across = places[i].across;
        const double rise = values[count + i] - values[i];
        const double bend =
            std::copysign(slopes[count + i], 1.0 - across) - std::copysign(slopes[i], across);
        const double light =
            0.5 + scale * (is_box_ ? -rise : slope * (12.0 * slope * rise - 6.0 * bend));
        out[i * integrals_.size() + channel] =
            lerp(across > 0.5 ? 1.0 : 0.0, saturate(light), places[i].kept);
      }
    }
  }

  [[nodiscard]] std::size_t channels() const { return integrals_.size(); }

 private:
  Penumbra penumbra_;
  bool is_box_;
  std::vector<Piecewise> integrals_;
};

}  // namespace

Columns shadow(const Profile& profile, const Penumbra& penumbra, const Columns& points) {
  check_all("shadow", points.at(0), closed(0, 1));
  check_all("inverse_width", points.at(1), closed(0, 1e9));
  const EdgeIntegral edge(profile, penumbra);
  return pointwise(edge.channels(), [&](std::span<const double> in, std::span<double> out) {
    Column scratch;
    edge.write(std::array{edge.place_of(in[0])}, in[1], scratch, out.data());
  })(points);
}

lut::Lut shadow_lut(const Profile& profile, const ShadowTable& table) {
  const auto [rows, columns] = validated(table).size;
  const Penumbra& penumbra = table.penumbra;
  const auto truth = [edge = EdgeIntegral(profile, penumbra)](const Columns& axes) {
    std::vector<EdgeIntegral::Place> places;
    for (const double value : axes[1]) {
      places.push_back(edge.place_of(value));
    }
    const std::size_t row_size = places.size() * edge.channels();
    Column data(axes[0].size() * row_size);
    parallel::for_chunks(axes[0].size(), 32, [&](std::size_t begin, std::size_t end) {
      Column scratch;
      for (std::size_t row = begin; row < end; ++row) {
        edge.write(places, axes[0][row], scratch, &data[row * row_size]);
      }
    });
    return data;
  };
  return lut::looked_up_width_first(lut::tabulate(
      "penumbra",
      {"Scattered light that replaces the filtered shadow term. inverse_width is 1 / the width of "
       "the filter's penumbra in mm.",
       expr::Provenance::published, "Penner 2011"},
      {{"inverse_width", 0.0, 1.0 / table.min_width, rows},
       {"shadow", 0.0, 1.0, columns, penumbra.sharpening < 3.0 ? 1.0 : 1.5, 0.5}},
      truth));
}

}  // namespace shadefit::skin
