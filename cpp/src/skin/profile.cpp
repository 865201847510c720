#include "shadefit/skin/profile.h"

#include <algorithm>
#include <array>
#include <boost/math/special_functions/bessel.hpp>
#include <format>
#include <numeric>
#include <ranges>
#include <stdexcept>

#include "shadefit/eval/formula.h"
#include "shadefit/math/range.h"
#include "shadefit/math/scalar.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::skin {
namespace {

constexpr Range kLengths = closed(1e-9, 1e9);
constexpr Range kPositiveLengths = left_open(0, kLengths.high);

double bessel_k(int order, double x) {
  using boost::math::policies::policy, boost::math::policies::promote_double;
  return x > 0.0 ? boost::math::cyl_bessel_k(order, x, policy<promote_double<false>>()) : kInfinity;
}

/// Unlike `checked`, it forgives no rounding, which would be a floor under small lengths.
double checked_length(std::string_view name, double value, double least = kLengths.low) {
  if (checked(name, value, kPositiveLengths) < least) {
    throw std::invalid_argument(
        std::format("{} is {:g}, but must be at least {:g}", name, value, least));
  }
  return value;
}

void require_same_size(const char* name, const Column& values, const char* of,
                       const Column& other) {
  if (values.size() != other.size()) {
    throw std::invalid_argument(
        std::format("there are {} {}, but {} {}", values.size(), name, other.size(), of));
  }
}

Column divided(const char* name, Column values, double total) {
  if (!(total > 0.0 && std::isfinite(total))) {
    throw std::invalid_argument(
        std::format("a channel's {} add up to {:g}, so it cannot be normalised", name, total));
  }
  for (double& value : values) {
    value /= total;
  }
  return values;
}

/// `radial` takes a double or an Expr.
template <class Radial>
Channel closed_form_channel(const Radial& radial, std::function<double(double)> linear,
                            Support support) {
  return {radial, std::move(linear), std::move(support), radial};
}

Channel gaussian_channel(const Column& variances, const Column& given) {
  require_same_size("weights", given, "variances", variances);
  check_all("weights", given, at_least(0));
  const Column weights = divided("weights", given, std::reduce(given.begin(), given.end()));
  const auto in_dimensions = [&](double dimensions) {
    Column peaks = weights;
    for (std::size_t i = 0; i < peaks.size(); ++i) {
      peaks[i] *= pow(2.0 * kPi * variances[i], -0.5 * dimensions);
    }
    return [peaks, variances]<class T>(const T& x) {
      T sum(0.0);
      for (std::size_t i = 0; i < peaks.size(); ++i) {
        sum = sum + peaks[i] * exp(-0.5 * x * x / variances[i]);
      }
      return sum;
    };
  };
  const auto [least, most] = std::minmax_element(variances.begin(), variances.end());
  return closed_form_channel(in_dimensions(2), in_dimensions(1),
                             {0.25 * sqrt(*least), 7.5 * sqrt(*most)});
}

Channel burley_channel(double d) {
  return closed_form_channel(
      [d](const auto& r) {
        const auto slow = exp(r * (-1.0 / (3.0 * d)));
        return (slow * slow * slow + slow) * (1.0 / (8.0 * kPi * d)) * (1.0 / r);
      },
      [d](double x) { return (bessel_k(0, x / d) + bessel_k(0, x / (3.0 * d))) / (4.0 * kPi * d); },
      {0x1p-32 * d, 80.0 * d});
}

Channel dipole_channel(double scattering, double absorption, double eta) {
  const double extinction = scattering + absorption;
  const double sigma = sqrt(3.0 * absorption * extinction);
  const double reflected = -1.440 / (eta * eta) + 0.710 / eta + 0.668 + 0.0636 * eta;
  const double boundary = (1.0 + reflected) / (1.0 - reflected);
  const std::array depths{1.0 / extinction, (1.0 + 4.0 * boundary / 3.0) / extinction};
  const double total = exp(-sigma * depths[0]) + exp(-sigma * depths[1]);
  const auto over_poles = [=](auto term) {
    return [=](const auto& x) {
      const auto pole = [&](double depth) {
        return depth * term(sqrt(min(x * x, 1e200) + depth * depth));
      };
      return (pole(depths[0]) + pole(depths[1])) / (kPi * total);
    };
  };
  return closed_form_channel(
      over_poles(
          [=](const auto& q) { return 0.5 * (1.0 + sigma * q) * exp(-sigma * q) / (q * q * q); }),
      over_poles(
          [=](double q) { return (sigma > 0.0 ? sigma * bessel_k(1, sigma * q) : 1.0 / q) / q; }),
      // Without absorption, the share of light beyond x falls only as depth / x.
      {0.125 * depths[0], depths[1] + min(26.0 / sigma, 1e10 * depths[1])});
}

double line_of_table(const Column& radii, const Column& values, double x) {
  const auto first = std::upper_bound(radii.begin(), radii.end(), x) - radii.begin();
  double sum = 0.0;
  double along = 0.0;
  double moment = x > 0.0 ? x * x * log(x) : 0.0;
  for (auto i = static_cast<std::size_t>(first); i < radii.size(); ++i) {
    const double r = radii[i];
    const double slope = (values[i] - values[i - 1]) / (r - radii[i - 1]);
    const double next_along = sqrt((r - x) * (r + x));
    const double next_moment = r * next_along + x * x * log(r + next_along);
    sum += 2.0 * (values[i] - slope * r) * (next_along - along) + slope * (next_moment - moment);
    along = next_along;
    moment = next_moment;
  }
  return max(sum, 0.0);
}

Channel table_channel(Column radii, Column values) {
  require_same_size("values", values, "radii", radii);
  check_all("values", values, at_least(0));
  if (radii[0] > 0.0) {
    radii.insert(radii.begin(), 0.0);
    values.insert(values.begin(), values[0]);
  }
  double total = 0.0;
  for (std::size_t i = 1; i < radii.size(); ++i) {
    const double near = radii[i - 1];
    const double far = radii[i];
    total += kPi / 3.0 * (far - near) *
             (values[i - 1] * (2.0 * near + far) + values[i] * (near + 2.0 * far));
  }
  values = divided("values", std::move(values), total);
  const auto radial = [=](double r) {
    const auto i = std::lower_bound(radii.begin() + 1, radii.end(), r) - radii.begin();
    return r > radii.back()
               ? 0.0
               : lerp(values[i - 1], values[i], (r - radii[i - 1]) / (radii[i] - radii[i - 1]));
  };
  return {radial,
          [=](double x) { return line_of_table(radii, values, x); },
          {0x1p-8 * checked_length("the first radius above 0", radii[1]), radii.back(), radii}};
}

template <class Function>
Columns per_channel(std::size_t channels, const Columns& distances, Function function) {
  return pointwise(channels, [&](std::span<const double> in, std::span<double> out) {
    for (std::size_t channel = 0; channel < channels; ++channel) {
      out[channel] = function(channel, abs(in[0]));
    }
  })(distances);
}

}  // namespace

Profile::Profile(std::vector<Channel> channels) : channels_(std::move(channels)) {
  checked("the number of channels", static_cast<double>(channels_.size()), closed(1, 4));
  const auto prepare = [&](Channel& channel) {
    channel.line = approximate(channel.linear, channel.support);
    channel.rings =
        approximate([&](double r) { return 2.0 * kPi * r * channel.radial(r); }, channel.support);
  };
  parallel::for_each(channels_.size(), [&](std::size_t i) { prepare(channels_[i]); });
  if (channels_[0].traced_radial) {
    const auto all = [&](const Expr& r) {
      Exprs lanes;
      for (const Channel& channel : channels_) {
        lanes.push_back(channel.traced_radial(r));
      }
      return expr::bundle(lanes);
    };
    radial_formula_.emplace(expr::define("radial", {}, "r", all),
                            expr::Domains{{"r", at_least(0)}});
  }
}

Profile Profile::gaussians(const Column& variances, const Columns& weights) {
  for (const double variance : variances) {
    checked_length("variances", variance, square(kLengths.low));
  }
  std::vector<Channel> channels;
  for (const Column& column : weights) {
    channels.push_back(gaussian_channel(variances, column));
  }
  return Profile(std::move(channels));
}

Profile Profile::burley(const Column& d) {
  std::vector<Channel> channels;
  for (const double distance : d) {
    channels.push_back(burley_channel(checked_length("d", distance)));
  }
  return Profile(std::move(channels));
}

Profile Profile::dipole(const Column& scattering, const Column& absorption, double eta) {
  require_same_size("values of absorption", absorption, "of scattering", scattering);
  std::vector<Channel> channels;
  for (std::size_t i = 0; i < scattering.size(); ++i) {
    channels.push_back(dipole_channel(checked_length("scattering", scattering[i]),
                                      checked("absorption", absorption[i], closed(0, 1e9)),
                                      checked("eta", eta, closed(1, 3))));
  }
  return Profile(std::move(channels));
}

Profile Profile::tabulated(const Column& radii, const Columns& values) {
  checked("the number of radii", static_cast<double>(radii.size()), closed(2, 16384));
  check_all("radii", radii, closed(0, kLengths.high));
  const auto fall = std::adjacent_find(radii.begin(), radii.end(), std::greater_equal());
  if (fall != radii.end()) {
    throw std::invalid_argument(
        std::format("radii must rise, but {:g} is followed by {:g}", fall[0], fall[1]));
  }
  std::vector<Channel> channels;
  for (const Column& column : values) {
    channels.push_back(table_channel(radii, column));
  }
  return Profile(std::move(channels));
}

Columns Profile::radial(const Columns& r) const {
  if (radial_formula_) {
    return (*radial_formula_)(r);
  }
  check_all("r", r.at(0), at_least(0));
  return per_channel(channels_.size(), r,
                     [&](std::size_t i, double at) { return channels_[i].radial(at); });
}

Columns Profile::linear(const Columns& x) const {
  check_all("x", x.at(0), {});
  return per_channel(channels_.size(), x,
                     [&](std::size_t i, double at) { return channels_[i].linear(at); });
}

Columns Profile::encircled(const Columns& r) const {
  check_all("r", r.at(0), at_least(0));
  std::vector<Piecewise> within;
  for (const Channel& channel : channels_) {
    within.push_back(channel.rings.integral());
  }
  return per_channel(channels_.size(), r,
                     [&](std::size_t i, double at) { return saturate(within[i](at)); });
}

double Profile::radius_holding(double share, std::size_t channel) const {
  const Piecewise within = channels_.at(channel).rings.integral();
  double low = 1e-3 * channels_[channel].support.finest;
  double high = channels_[channel].support.reach;
  while (high > 1.000001 * low) {
    const double middle = sqrt(low * high);
    (within(middle) < share ? low : high) = middle;
  }
  return high;
}

std::size_t Profile::widest_channel() const {
  return std::ranges::max(std::views::iota(0UZ, channels_.size()), {},
                          [&](std::size_t channel) { return radius_holding(0.85, channel); });
}

}  // namespace shadefit::skin
