#include "ltc/outline.h"

#include <algorithm>
#include <format>
#include <stdexcept>

#include "shadefit/math/random.h"

namespace shadefit::lobes {
namespace {

constexpr Effort kRough{.tolerance = 0.01};
/// It stands for a broad lobe's width, in the spacing of texels towards grazing views.
constexpr double kBroadWidth = 0.25;
/// The share of the view's axis that follows the lobe's own width.
constexpr double kGrazingShare = 0.4;

Expr power_of(const Expr& base, double power) {
  if (power == 0.0 || power == 1.0) {
    return power == 0.0 ? Expr(1.0) : base;
  }
  if (abs(power) == 0.5) {
    return power > 0.0 ? sqrt(base) : inverse_sqrt(base);
  }
  return power == 2.0 ? base * base : safe_pow(base, Expr(power));
}

/// The means of some functions over the lobe, at one view.
Columns means_over(const Lobe& lobe, double n_dot_v, const Columns& parameters,
                   const std::function<Exprs(Direction l, Direction v)>& functions) {
  const Views views{Column(std::max<std::size_t>(row_count(parameters), 1), n_dot_v), parameters};
  const Weights weights{
      [&](Direction l, Direction v, const Exprs& /*extras*/) { return functions(l, v); }};
  const Column albedo = integrate(lobe, views, {}, {.tolerance = 1e-3}).values[0];
  Columns means = integrate(lobe, views, weights, kRough).values;
  for (Column& mean : means) {
    std::ranges::transform(mean, albedo, mean.begin(), [](double sum, double total) {
      return total > 1e-9 ? sum / total : 0.0;
    });
  }
  return means;
}

/// The logarithm of the width along x and y, seen from above. For narrow GGX that width is alpha.
Columns log_widths(const Lobe& lobe, const Columns& parameters) {
  return means_over(lobe, 1.0, parameters, [](Direction l, Direction /*v*/) {
    const auto of = [&](const Expr& lane) {
      return 0.5 * log2(square(2.0 * lane / (1.0 + l.z)) + 1e-14);
    };
    return Exprs{of(l.x), of(l.y)};
  });
}

}  // namespace

Outline::Outline(const Lobe& lobe)
    : parameters_(lobe.parameters()), traits_(lobe.traits()), is_reversed_(parameters_.size()) {
  if (parameters_.size() > 6) {
    throw std::invalid_argument(std::format("{} has {} parameters, and the limit is 6: fix some",
                                            lobe.name(), parameters_.size()));
  }
  traits_.mirrors_x = traits_.mirrors_x && traits_.mirrors_y;
  Columns ends;
  for (const auto& [name, range] : parameters_) {
    ends.push_back({range.low, range.high});
    axis_powers_.push_back(range.low > 0.0 && range.high > 8.0 * range.low ? 0.5 : 1.0);
  }
  const Columns corners = ends.empty() ? ends : tensor_grid(ends);
  const Columns alignments = means_over(lobe, 0.5, corners, [](Direction l, Direction v) {
    return Exprs{l.z * v.z - l.x * v.x, l.z * v.z + l.x * v.x};
  });
  for (const std::size_t which : {0, 1}) {
    const auto best = std::ranges::max_element(alignments[which]);
    if (side_ == 0.0 && *best > 0.8) {
      side_ = which == 0 ? 1.0 : -1.0;
      fit_widths(lobe, row_of(corners, best - alignments[which].begin()));
    }
  }
}

void Outline::fit_widths(const Lobe& lobe, const Column& narrowest) {
  // Row 0 is the narrowest corner, and row 1 a point well inside. Two rows then move each
  // parameter.
  const std::size_t count = parameters_.size();
  Columns points(count);
  Columns log_bases(count);
  for (std::size_t k = 0; k < count; ++k) {
    const Range& range = parameters_[k].range;
    is_reversed_[k] = narrowest[k] == range.high && range.high <= 1.0;
    Column shares(2 + 2 * count, 0.15);
    std::tie(shares[0], shares[2 + 2 * k], shares[3 + 2 * k]) = std::tuple(0.0, 0.08, 0.3);
    for (const double share : shares) {
      points[k].push_back(lerp(narrowest[k], range.low + range.high - narrowest[k], share));
      log_bases[k].push_back(
          log2(max(is_reversed_[k] ? 1.0 - points[k].back() : points[k].back(), 1e-30)));
    }
  }
  const Columns measured = log_widths(lobe, points);
  for (std::size_t axis = 0; axis < 2; ++axis) {
    Width& width = widths_[axis];
    const Column& logs = measured[traits_.isotropic ? 0 : axis];
    double log_scale = logs[count > 0 ? 1 : 0];
    double at_corner = 0.0;
    double at_most = 0.0;
    for (std::size_t k = 0; k < count; ++k) {
      const Range& range = parameters_[k].range;
      const double slope =
          (logs[3 + 2 * k] - logs[2 + 2 * k]) / (log_bases[k][3 + 2 * k] - log_bases[k][2 + 2 * k]);
      const double power = range.low < 0.0 ? 0.0 : std::round(2.0 * slope) / 2.0;
      // A negative power of 0 would be infinite.
      width.powers.push_back(power < 0.0 && (range.low == 0.0 || is_reversed_[k]) ? 0.0 : power);
      if (width.powers[k] != 0.0) {
        log_scale -= power * log_bases[k][1];
        at_corner += power * log_bases[k][0];
        at_most +=
            power * log2(is_reversed_[k] ? 1.0 - range.low : range.low + range.high - narrowest[k]);
        axis_powers_[k] = is_reversed_[k] ? 1.0 : power / 2.0;
      }
    }
    log_scale = std::round(log_scale);
    width.scale = exp2(log_scale);
    width.least = log_scale + at_corner < logs[0] - 1.0 ? exp2(std::round(logs[0])) : 0.0;
    width.passes_one = log_scale + at_most > 0.5;
  }
}

Expr Outline::width_of(const Width& width, const Exprs& parameters) const {
  Expr product = width.scale;
  for (std::size_t k = 0; k < width.powers.size(); ++k) {
    product =
        product * power_of(is_reversed_[k] ? 1.0 - parameters[k] : parameters[k], width.powers[k]);
  }
  product = width.passes_one ? saturate(product) : product;
  return width.least > 0.0 ? max(product, width.least) : product;
}

Outlook Outline::outlook(const Expr& n_dot_v, const Exprs& parameters,
                         const Vec2<Expr>& heading) const {
  LET(cosine, saturate(n_dot_v));
  LET(sine, sqrt(saturate(1.0 - cosine * cosine)));
  Outlook at{cosine, sine, {1.0, 0.0}, 1.0, {}, {}, kBroadWidth, {}, {}};
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    const auto& [name, range] = parameters_[k];
    const Expr below = range.high == 1.0 && range.low >= 0.0 ? saturate(parameters[k])
                                                             : min(parameters[k], range.high);
    at.parameters.push_back(
        expr::let(name, range.low == 0.0 && range.high == 1.0 ? below : max(below, range.low)));
  }
  if (!traits_.isotropic) {
    LET(folded, Vec2<Expr>{traits_.mirrors_x ? abs(heading.x) : heading.x,
                           traits_.mirrors_y ? abs(heading.y) : heading.y});
    at.heading = folded;
    if (traits_.mirrors_y) {
      at.handedness =
          expr::let("handedness", sign_of(traits_.mirrors_x ? heading.x * heading.y : heading.y));
    }
  }
  if (side_ != 0.0 && traits_.isotropic) {
    at.width = expr::let("width", width_of(widths_[0], at.parameters));
  } else if (side_ != 0.0) {
    LET(widths,
        Vec2<Expr>{width_of(widths_[0], at.parameters), width_of(widths_[1], at.parameters)});
    at.widths = widths;
    at.width = expr::let("width", length(widths * at.heading));
  }
  LET(lift2, cosine * cosine + at.width * at.width);
  at.inverse_lift = expr::let("inverse_lift", inverse_sqrt(lift2));
  at.lift = expr::let("lift", lift2 * at.inverse_lift);
  return at;
}

std::array<Direction, 3> Outline::frame(const Outlook& at) const {
  if (side_ == 0.0) {
    return {{{1.0, 0.0, 0.0}, {0.0, 1.0, 0.0}, {0.0, 0.0, 1.0}}};
  }
  // A reflection is narrower across the plane of incidence, by the view's cosine.
  const Expr lean = side_ * at.sine;
  const Direction along{at.lift, 0.0, lean};
  const Direction centre{-lean * at.width, 0.0, at.lift * at.width};
  const Expr across = at.inverse_lift + square(at.width) * at.inverse_lift;
  if (traits_.isotropic) {
    return {{along, {0.0, across, 0.0}, centre}};
  }
  // These two make the slopes' covariance round, and leave the slope along the view alone.
  LET(inverse_area, 1.0 / (at.widths.x * at.widths.y));
  LET(shear,
      (square(at.widths.x) - square(at.widths.y)) * at.heading.x * at.heading.y * inverse_area);
  return {{along,
           {shear * along.x, across * square(at.width) * inverse_area, shear * along.z},
           centre}};
}

Column Outline::proportions() const {
  Column sides(1 + parameters_.size(), 1.0);
  sides[0] = 1.25;
  if (!traits_.isotropic) {
    sides.push_back(traits_.mirrors_x ? 1.0 : (traits_.mirrors_y ? 1.25 : 2.0));
  }
  return sides;
}

Exprs Outline::coordinates(const Outlook& at) const {
  LET(grazing, 1.0 - at.cosine * sqrt(1.0 + square(at.width)) * at.inverse_lift);
  Exprs all{
      expr::let("view_at", saturate(lerp(sqrt(1.0 - at.cosine), grazing, Expr(kGrazingShare))))};
  for (std::size_t k = 0; k < parameters_.size(); ++k) {
    const auto& [name, range] = parameters_[k];
    const double first = pow(range.low, axis_powers_[k]);
    const double scale = 1.0 / (pow(range.high, axis_powers_[k]) - first);
    all.push_back(expr::let(name + "_at",
                            power_of(at.parameters[k], axis_powers_[k]) * scale - first * scale));
  }
  if (!traits_.isotropic) {
    // It runs from 0 to 2 over half a turn, as the azimuth does from 0 to pi.
    const Expr turn = 1.0 - at.heading.x / (abs(at.heading.x) + abs(at.heading.y));
    const Expr whole = 0.5 + 0.25 * sign_of(at.heading.y) * turn;
    all.push_back(expr::let("azimuth_at",
                            traits_.mirrors_x ? turn : (traits_.mirrors_y ? 0.5 * turn : whole)));
  }
  return all;
}

Views Outline::views_at(const Columns& wanted) const {
  const std::size_t rows = row_count(wanted);
  Views views{Column(rows, 0.5), Columns(parameters_.size()), Column(rows)};
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t k = 0; k < parameters_.size(); ++k) {
      const Range& range = parameters_[k].range;
      const double power = axis_powers_[k];
      const double warped = lerp(pow(range.low, power), pow(range.high, power), wanted[1 + k][i]);
      views.parameters[k].push_back(clamp(pow(warped, 1.0 / power), range.low, range.high));
    }
    if (!traits_.isotropic) {
      const double t = wanted.back()[i];
      const double turn = traits_.mirrors_x ? t : (traits_.mirrors_y ? 2.0 * t : 4.0 * t - 2.0);
      const double x = 1.0 - abs(turn);
      views.azimuth[i] = sign_of(turn) * atan2(1.0 - abs(x), x);
    }
  }
  // The view's coordinate falls as its cosine rises, so bisection finds that.
  for (int bit = 2; bit <= 22; ++bit) {
    const Column found =
        at_each(views, [&](const Outlook& at) { return Exprs{coordinates(at)[0]}; })[0];
    for (std::size_t i = 0; i < rows; ++i) {
      views.n_dot_v[i] += std::ldexp(found[i] > wanted[0][i] ? 1.0 : -1.0, -bit);
    }
  }
  return views;
}

Exprs Outline::variables(const Outlook& at) const {
  Exprs all{at.sine, at.cosine, expr::let("grazing", at.width * at.inverse_lift)};
  const Exprs scaled = coordinates(at);
  for (std::size_t k = 0; k < parameters_.size(); ++k) {
    const Range& range = parameters_[k].range;
    all.push_back(range.low >= -1.0 && range.high <= 2.0 ? at.parameters[k] : scaled[1 + k]);
  }
  if (side_ != 0.0) {
    all.append_range(Exprs{at.width, at.lift});
  }
  if (traits_.mirrors_x && !traits_.isotropic) {
    all.append_range(Exprs{square(at.heading.x), at.heading.x * at.heading.y});
  } else if (!traits_.isotropic) {
    all.append_range(Exprs{at.heading.x, at.heading.y});
  }
  return all;
}

Columns Outline::at_each(const Views& views,
                         const std::function<Exprs(const Outlook&)>& function) const {
  Columns points{views.n_dot_v, views.azimuth};
  points.append_range(views.parameters);
  Exprs x;
  std::generate_n(std::back_inserter(x), points.size(), [] { return expr::input("x"); });
  const Outlook at = outlook(x[0], {x.begin() + 2, x.end()}, {cos(x[1]), sin(x[1])});
  return expr::evaluate_columns(expr::lower(x, function(at)), points);
}

Views random_views(const Lobe& lobe, std::size_t count, std::uint64_t seed) {
  Random random(seed);
  Views views{{}, Columns(lobe.parameters().size())};
  for (std::size_t i = 0; i < count; ++i) {
    views.n_dot_v.push_back(1.0 - square(random.uniform()));
    views.azimuth.push_back(lobe.traits().isotropic ? 0.0 : random.uniform(-kPi, kPi));
    for (std::size_t k = 0; k < views.parameters.size(); ++k) {
      views.parameters[k].push_back(
          random.uniform(lobe.parameters()[k].range.low, lobe.parameters()[k].range.high));
    }
  }
  return views;
}

}  // namespace shadefit::lobes
