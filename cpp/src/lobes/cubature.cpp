#include "lobes/cubature.h"

#include <algorithm>
#include <format>
#include <stdexcept>

#include "shadefit/parallel/parallel.h"

namespace shadefit::lobes {
namespace {

/// Nodes along each side of a cell, so that a cell fills one block of the machine.
constexpr std::size_t kSide = 11;
constexpr std::size_t kNodes = kSide * kSide;
/// Enough for a discontinuous lobe.
constexpr std::size_t kMostCells = 40'000;
/// Nearer to the centre than this, 1 - (n.h)^2 is rounding alone, and many lobes divide by it.
constexpr double kSmallestSlope = 5e-8;

/// The tape's inputs. The lobe's parameters and the extras follow them.
enum Input : std::size_t {
  kCosine,
  kSine,
  kAngle,
  kArea,
  kSense,
  kHeadingX,
  kHeadingY,
  kViewX,
  kViewZ,
  kInputs
};

using Line = std::array<double, kSide>;

/// Gauss-Lobatto on [0, 1]. Its nodes include the ends, so a step in the lobe cannot hide there.
struct Rule {
  Line nodes{};
  Line weights{};
  /// They give the four highest Legendre coefficients, from values that hold their weights.
  std::array<Line, 4> highest{};

  Rule() {
    constexpr double kDegree = kSide - 1;
    for (std::size_t i = 0; i < kSide; ++i) {
      double x = -cos(kPi * static_cast<double>(i) / kDegree);
      Line p{};
      for (int newton = 0; newton < 50; ++newton) {
        p = {1.0, x};
        for (std::size_t k = 2; k < kSide; ++k) {
          const auto n = static_cast<double>(k);
          p[k] = ((2.0 * n - 1.0) * x * p[k - 1] - (n - 1.0) * p[k - 2]) / n;
        }
        x -= (x * p[kSide - 1] - p[kSide - 2]) / (kSide * p[kSide - 1]);
      }
      // The ends stay just inside, since a lobe may be infinite on the horizon itself.
      nodes[i] = 0.5 + 0.5 * x * (1.0 - 1e-7);
      weights[i] = 1.0 / (kSide * kDegree * square(p[kSide - 1]));
      for (std::size_t k = 0; k < highest.size(); ++k) {
        highest[k][i] = p[kSide - 1 - k] * (k == 0 ? 2.5 : 4.0);
      }
    }
  }

  /// The last two coefficients stand for the error. The two before guard against a chance zero.
  [[nodiscard]] double error_of(const Line& terms) const {
    std::array<double, 4> c{};
    for (std::size_t k = 0; k < c.size(); ++k) {
      for (std::size_t i = 0; i < kSide; ++i) {
        c[k] += highest[k][i] * terms[i];
      }
    }
    return max(0.5 * sqrt(c[0] * c[0] + c[1] * c[1]), 0.03 * sqrt(c[2] * c[2] + c[3] * c[3]));
  }
};

const Rule& rule() {
  static const Rule lobatto;
  return lobatto;
}

}  // namespace

Integrand::Integrand(const Lobe& source, const Weights& weights, std::size_t extras,
                     const Effort& effort, bool with_nodes)
    : lobe(&source),
      tolerance(checked("tolerance", effort.tolerance, closed(1e-10, 1))),
      is_folded(source.traits().isotropic && weights.is_even),
      keeps_nodes(with_nodes) {
  Exprs x;
  std::generate_n(std::back_inserter(x), kInputs + source.parameters().size() + extras,
                  [] { return expr::input("x"); });
  const auto first_extra = x.end() - static_cast<std::ptrdiff_t>(extras);
  const bool has_two_charts = source.traits().retroreflects;

  // The half vector is h / |h|. The first chart mirrors the view in it, and the second the view's
  // own mirror image.
  const Expr up = 1.0 - x[kAngle];
  const Direction h{x[kAngle] * x[kCosine], x[kAngle] * x[kSine], up};
  const Direction pivot{has_two_charts ? x[kSense] * x[kViewX] : x[kViewX], 0.0, x[kViewZ]};
  const Expr inverse = 1.0 / (x[kAngle] * x[kAngle] + up * up);
  const Expr facing = (pivot.x * h.x + pivot.z * up) * inverse;
  const Expr twice = 2.0 * facing;
  const Direction local{twice * h.x - pivot.x, twice * h.y, max(twice * up - pivot.z, 1e-15)};
  Expr area = x[kArea] * facing * inverse;
  if (has_two_charts) {
    const auto remoteness = [&](const Expr& centre_x) {
      return square(
          square(square(local.x - centre_x) + square(local.y) + square(local.z - pivot.z) + 1e-30));
    };
    // The second chart takes what is within about 0.2 of the view, and nearer to it than to its
    // mirror.
    const Expr from_view = remoteness(x[kViewX]);
    const Expr from_mirror = remoteness(-x[kViewX]);
    const Expr second =
        from_mirror / ((from_mirror + from_view) * (1.0 + from_view * pow(0.2, -8.0)));
    area = area * select(x[kSense] > 0.0, 1.0 - second, second);
  }

  const auto turned = [&](Direction w) {
    return is_folded && !weights.functions
               ? w
               : Direction{x[kHeadingX] * w.x - x[kHeadingY] * w.y,
                           x[kHeadingY] * w.x + x[kHeadingX] * w.y, w.z};
  };
  const Direction l = turned(local);
  const Direction v = turned({x[kViewX], 0.0, x[kViewZ]});
  const Exprs values = source(l, v, {x.begin() + kInputs, first_extra});
  Exprs results;
  for (const Expr& weight :
       weights.functions ? weights.functions(l, v, {first_extra, x.end()}) : Exprs{1.0}) {
    for (const Expr& value : values) {
      results.push_back(select(x[kArea] > 0.0, value * l.z * area * weight, 0.0));
    }
  }
  outputs = results.size();
  if (keeps_nodes) {
    results.append_range(Exprs{local.x, local.y, local.z, values[0] * l.z,
                               select(x[kArea] > 0.0, values[0] * l.z * area, 0.0)});
  }
  std::vector<bool> uniform(kHeadingX, false);
  uniform.resize(x.size(), true);
  schedule.emplace(expr::lower(x, results), uniform, effort.arithmetic);
}

void validate(const Lobe& lobe, const Views& views) {
  const auto check = [&](std::string_view name, const Column& values, const Range& range) {
    if (values.size() != views.n_dot_v.size()) {
      throw std::invalid_argument(std::format("{} must have a value for each n_dot_v", name));
    }
    check_all(name, values, range);
  };
  if (views.parameters.size() != lobe.parameters().size()) {
    throw std::invalid_argument(std::format("{} takes {} parameters, but got {}", lobe.name(),
                                            lobe.parameters().size(), views.parameters.size()));
  }
  check("n_dot_v", views.n_dot_v, closed(0, 1));
  for (std::size_t k = 0; k < views.parameters.size(); ++k) {
    check(lobe.parameters()[k].name, views.parameters[k], lobe.parameters()[k].range);
  }
  check("azimuth", views.azimuth.empty() ? views.n_dot_v : views.azimuth, {});
  check("visibility", views.visibility.empty() ? views.n_dot_v : views.visibility, closed(0, 1));
  for (const Column& extra : views.extras) {
    check("an argument of the weight", extra, {});
  }
}

Cubature::Cubature(const Integrand& integrand)
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): value() throws if it is missing.
    : integrand_(&integrand), machine_(integrand.schedule.value()) {}

double Cubature::run(const Views& views, std::size_t row, double shift) {
  azimuth_ = views.azimuth.empty() ? 0.0 : views.azimuth[row];
  floor_ = views.visibility.empty() ? 0.0 : safe_sqrt(1.0 - views.visibility[row]);
  view_ = direction_at(clamp(views.n_dot_v[row], 1e-7, 1.0), 0.0);
  inputs_.assign(kHeadingX, 0.0);
  inputs_.append_range(std::array{cos(azimuth_), sin(azimuth_), view_.x, view_.z});
  for (const Columns* columns : {&views.parameters, &views.extras}) {
    for (const Column& column : *columns) {
      inputs_.push_back(column[row]);
    }
  }
  machine_.set_uniforms(inputs_);
  cells_.clear();
  values_.clear();
  nodes_.clear();
  totals_.assign(integrand_->outputs, 0.0);
  error_ = 0.0;
  add_first_cells(azimuth_, shift);

  const auto size = [&] {
    return max(1.0, abs(std::ranges::max(totals_, {}, [](double t) { return abs(t); })));
  };
  const Traits& traits = integrand_->lobe->traits();
  const auto is_done = [&] {
    // A ridge that is not along a tangent may at first show only its faint tails.
    const bool is_wary = !traits.mirrors_x && !traits.mirrors_y && cells_.size() < 256;
    return error_ <= integrand_->tolerance * size() * (is_wary ? 1e-3 : 1.0);
  };
  while (!is_done() && cells_.size() < kMostCells) {
    if (cells_.size() % 256 == 0) {
      parallel::checkpoint();
    }
    std::ranges::pop_heap(cells_, {}, &Cell::error);
    const Cell worst = cells_.back();
    cells_.pop_back();
    error_ -= worst.error;
    for (std::size_t k = 0; k < totals_.size(); ++k) {
      totals_[k] -= values_[worst.slot * totals_.size() + k];
    }
    Cell first = worst;
    Cell second = worst;
    const int axis = worst.worse_axis;
    first.high[axis] = second.low[axis] = 0.5 * (worst.low[axis] + worst.high[axis]);
    add(first);
    add(second);
  }
  return max(error_, 0.0);
}

void Cubature::add_first_cells(double azimuth, double shift) {
  // At grazing views, the horizon turns sharply at right angles to the view.
  Column edges{0.0, (0.5 + 0.04 * shift) * kPi, kPi};
  if (view_.z < 0.01) {
    edges.append_range(std::array{0.5 * kPi - sqrt(view_.z), 0.5 * kPi + sqrt(view_.z)});
  }
  for (std::size_t i = edges.size(); !integrand_->is_folded && i-- > 1;) {
    edges.push_back(kPi + edges[i]);
  }
  if (!integrand_->lobe->traits().isotropic) {
    // An anisotropic lobe usually has a ridge along one of the tangents.
    const double tangent = fract(-azimuth / (0.5 * kPi));
    for (int quadrant = 0; quadrant < 4 && min(tangent, 1.0 - tangent) > 1e-6; ++quadrant) {
      edges.push_back((quadrant + tangent) * 0.5 * kPi);
    }
  }
  std::ranges::sort(edges);
  const std::array radii{0.0, 0.2 + 0.02 * shift, 0.5 + 0.05 * shift, 1.0};
  for (int chart = 0; chart <= static_cast<int>(integrand_->lobe->traits().retroreflects);
       ++chart) {
    for (std::size_t i = 1; i < edges.size(); ++i) {
      for (std::size_t j = 1; j < radii.size(); ++j) {
        add({chart, {edges[i - 1], radii[j - 1]}, {edges[i], radii[j]}});
      }
    }
  }
}

/// The half vector's slope is angle / (1 - angle).
void Cubature::load(const Cell& cell) {
  const Rule& lobatto = rule();
  const double sense = cell.chart == 0 ? 1.0 : -1.0;
  const double size = (integrand_->is_folded ? 8.0 : 4.0) * (cell.high[0] - cell.low[0]) *
                      (cell.high[1] - cell.low[1]);
  Line shares;
  Line steps;
  for (std::size_t j = 0; j < kSide; ++j) {
    const double s = lerp(cell.low[1], cell.high[1], lobatto.nodes[j]);
    shares[j] = square(s * s);
    steps[j] = 4.0 * s * s * s * lobatto.weights[j] * size;
  }
  std::array<double*, kHeadingX> in{};
  for (std::size_t k = 0; k < in.size(); ++k) {
    in[k] = machine_.input(k);
  }
  for (std::size_t i = 0; i < kSide; ++i) {
    const double azimuth = lerp(cell.low[0], cell.high[0], lobatto.nodes[i]);
    const double cosine = cos(azimuth);
    const double sine = sin(azimuth);
    // The slopes t whose light is above the floor have (floor + mu) t^2 - 2 lean t + floor - mu <
    // 0.
    const double lean = sense * view_.x * cosine;
    const double root = safe_sqrt(lean * lean + (view_.z - floor_) * (view_.z + floor_));
    const auto angle_of = [&](double rise) {
      return rise > 0.0 ? rise / (rise + floor_ + view_.z) : 0.0;
    };
    const double first = angle_of(lean - root);
    const double span = angle_of(lean + root) - first;
    for (std::size_t j = 0; j < kSide; ++j) {
      const double angle = first + span * shares[j];
      in[kCosine][i * kSide + j] = cosine;
      in[kSine][i * kSide + j] = sine;
      in[kAngle][i * kSide + j] = angle;
      in[kArea][i * kSide + j] =
          angle > kSmallestSlope ? angle * span * lobatto.weights[i] * steps[j] : 0.0;
    }
  }
  std::fill_n(in[kSense], kNodes, sense);
  for (double* lanes : in) {
    std::fill(lanes + kNodes, lanes + expr::Machine<double>::kBlock, lanes[kNodes - 1]);
  }
}

void Cubature::add(Cell cell) {
  load(cell);
  machine_.run(kNodes);
  cell.slot = values_.size() / totals_.size();
  std::array<double, 2> errors{};
  for (std::size_t k = 0; k < totals_.size(); ++k) {
    const double* terms = machine_.output(k);
    std::array<Line, 2> sums{};
    for (std::size_t i = 0; i < kSide; ++i) {
      for (std::size_t j = 0; j < kSide; ++j) {
        sums[0][i] += terms[i * kSide + j];
        sums[1][j] += terms[i * kSide + j];
      }
    }
    values_.push_back(std::ranges::fold_left(sums[0], 0.0, std::plus()));
    if (!std::isfinite(values_.back())) {
      fail();
    }
    totals_[k] += values_.back();
    errors = {max(errors[0], rule().error_of(sums[0])), max(errors[1], rule().error_of(sums[1]))};
  }
  if (integrand_->keeps_nodes) {
    const auto at = [&](std::size_t output, std::size_t i) {
      return static_cast<float>(machine_.output(output)[i]);
    };
    const std::size_t x = totals_.size();
    for (std::size_t i = 0; i < kNodes; ++i) {
      nodes_.push_back({at(x, i), at(x + 1, i), at(x + 2, i), at(x + 3, i), at(x + 4, i)});
    }
  }
  cell.error = errors[0] + errors[1];
  cell.worse_axis = errors[0] > errors[1] ? 0 : 1;
  error_ += cell.error;
  cells_.push_back(cell);
  std::ranges::push_heap(cells_, {}, &Cell::error);
}

std::vector<Node> Cubature::nodes() const {
  std::vector<Node> all;
  all.reserve(cells_.size() * kNodes);
  for (const Cell& cell : cells_) {
    all.append_range(std::span(nodes_).subspan(cell.slot * kNodes, kNodes));
  }
  return all;
}

void Cubature::fail() const {
  std::string where = std::format("n_dot_v = {:.6g}, azimuth = {:.6g}", view_.z, azimuth_);
  std::size_t input = kInputs;
  for (const fit::Variable& parameter : integrand_->lobe->parameters()) {
    where += std::format(", {} = {:.6g}", parameter.name, inputs_[input++]);
  }
  throw std::invalid_argument(
      std::format("{} is NaN or infinite for some light at {}", integrand_->lobe->name(), where));
}

}  // namespace shadefit::lobes
