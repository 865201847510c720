#include "shadefit/eval/formula.h"

#include <algorithm>
#include <format>
#include <stdexcept>

#include "eval/array_call.h"
#include "eval/walk.h"
#include "shadefit/eval/precision.h"
#include "shadefit/math/random.h"

namespace shadefit::expr {
namespace {

/// On the squared length. It passes vectors typed to three decimals or stored as half floats.
constexpr double kUnitTolerance = 4e-3;

bool passes(const Range& check, double value) { return value >= check.low && value <= check.high; }

Domain domain_of(const std::string& function, const std::string& name, const Domains& domains) {
  for (const std::string& key : {std::format("{}.{}", function, name), name}) {
    if (const auto entry = domains.find(key); entry != domains.end()) {
      return entry->second;
    }
  }
  throw std::invalid_argument(std::format("the argument {} of {} has no domain", name, function));
}

double draw_scalar(const Range& range, bool on_edge, Random& random) {
  const double width = range.high - range.low;
  const double low = range.low + (range.open_low ? 1e-4 * width : 0.0);
  const double high = range.high - (range.open_high ? 1e-4 * width : 0.0);
  const double edges[] = {low, high, std::clamp(0.0, low, high)};
  return on_edge ? edges[random.below(3)] : random.uniform(low, high);
}

/// On an edge, unit vectors lie along the axes: that makes them equal, opposite and perpendicular.
void draw(const Argument& argument, bool on_edge, Random& random, Column& point) {
  Column lanes(argument.lanes);
  double length2 = 1.0;
  if (argument.domain.unit_length && on_edge) {
    lanes[random.below(lanes.size())] = random.below(2) == 0 ? 1.0 : -1.0;
  } else {
    do {
      double sum = 0.0;
      for (double& value : lanes) {
        value = draw_scalar(argument.domain.typical, on_edge, random);
        sum += value * value;
      }
      length2 = argument.domain.unit_length ? sum : 1.0;
    } while (length2 > 1.0 || length2 < 1e-3);
  }
  for (const double value : lanes) {
    point.push_back(static_cast<float>(value / std::sqrt(length2)));
  }
}

}  // namespace

Formula::Formula(FunctionPtr function, const Domains& domains) : function_(std::move(function)) {
  const Exprs parameters(function_->parameters.begin(), function_->parameters.end());
  Exprs outputs{Expr(function_->result)};
  const auto add_argument = [&](const std::string& name, int parameter, const Expr& value) {
    const Type& type = value.node()->type;
    Argument argument{name, parameter, type.lanes, domain_of(function_->name, name, domains)};
    if (type.kind == Type::Kind::texture) {
      textures_.push_back(std::move(argument));
      return;
    }
    if (argument.domain.unit_length) {
      outputs.push_back(dot(value, value));
      guarded_.checks.push_back(closed(1.0 - kUnitTolerance, 1.0 + kUnitTolerance));
      complaints_.push_back(name + " must be a unit vector");
    }
    // The check of a unit vector's length also finds whatever is wrong with its lanes.
    guarded_.ranges.insert(
        guarded_.ranges.end(), type.lanes,
        argument.domain.unit_length ? std::nullopt : std::optional(argument.domain.range));
    lane_owners_.insert(lane_owners_.end(), type.lanes, static_cast<int>(arguments_.size()));
    arguments_.push_back(std::move(argument));
  };
  for (int i = 0; i < std::ssize(parameters); ++i) {
    const auto& record = parameters[i].node()->type.record;
    for (int field = 0; record && field < std::ssize(record->fields); ++field) {
      add_argument(record->fields[field].name, i, member(parameters[i], field));
    }
    if (!record) {
      add_argument(parameters[i].node()->name, i, parameters[i]);
    }
  }
  for (const Requirement& requirement : function_->requirements) {
    outputs.emplace_back(requirement.margin);
    guarded_.checks.push_back(at_least(0.0));
    complaints_.push_back(requirement.message);
  }
  const Type& result = function_->result->type;
  const std::vector<Field> unnamed{{"", result.lanes}};
  results_ = result.record ? result.record->fields : unnamed;
  const Tape& whole = guarded_.tape = lower(parameters, outputs);
  tape_ = whole.pruned(std::span(whole.outputs).first(whole.outputs.size() - complaints_.size()));
  margins_ = whole.pruned(guarded_.checked_steps());
  all_varying_ = std::make_shared<const Schedule>(whole, std::vector<bool>(), Arithmetic::fast);
}

Cost Formula::cost() const {
  std::vector<bool> material;
  for (const int owner : lane_owners_) {
    material.push_back(arguments_[owner].domain.material);
  }
  Cost cost = cost_of(tape_, material);
  cost.clamp_ops = function_->clamp_ops;
  cost.ops -= cost.clamp_ops;
  return cost;
}

double Formula::half_error() const {
  if (*half_error_ < 0.0) {
    *half_error_ = worst_rounding(*this, Precision::half).error;
  }
  return *half_error_;
}

bool Formula::accepts(std::span<const double> lanes) const {
  const auto is_in_range = [&](double value, int owner) {
    return arguments_[owner].domain.range.accepts(value);
  };
  return std::ranges::equal(lanes, lane_owners_, is_in_range) &&
         (guarded_.checks.empty() ||
          std::ranges::equal(guarded_.checks, expr::evaluate(margins_, lanes), passes));
}

Domains Formula::domains() const {
  Domains all;
  for (const auto* list : {&arguments_, &textures_}) {
    for (const Argument& argument : *list) {
      all[argument.name] = argument.domain;
    }
  }
  return all;
}

Column Formula::operator()(std::span<const double> lanes,
                           std::span<const TextureView> textures) const {
  if (lanes.size() != lane_owners_.size() || textures.size() != textures_.size()) {
    throw std::invalid_argument(std::format("{} takes {} numbers and {} textures", function_->name,
                                            lane_owners_.size(), textures_.size()));
  }
  thread_local Column point;
  point.resize(lanes.size());
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    const Argument& argument = arguments_[lane_owners_[i]];
    point[i] = checked(argument.name, lanes[i], argument.domain.range);
  }
  Column outputs = expr::evaluate(guarded_.tape, point, textures);
  for (std::size_t i = 0; i < complaints_.size(); ++i) {
    if (!passes(guarded_.checks[i], outputs[tape_.outputs.size() + i])) {
      std::string values;
      for (std::size_t lane = 0; lane < point.size(); ++lane) {
        const bool starts = lane == 0 || lane_owners_[lane] != lane_owners_[lane - 1];
        values += starts ? std::format("; {} = ", arguments_[lane_owners_[lane]].name) : ", ";
        values += std::format("{:.6g}", point[lane]);
      }
      throw std::invalid_argument(std::format("{} (got {})", complaints_[i], values.substr(2)));
    }
  }
  outputs.resize(tape_.outputs.size());
  return outputs;
}

Columns Formula::operator()(const Columns& lanes, std::span<const TextureView> textures) const {
  const std::size_t rows = row_count(lanes);
  Columns results(tape_.outputs.size());
  for (Column& result : results) {
    result.resize(rows);
  }
  const auto views = [&](const Columns& columns) {
    std::vector<Strided> all;
    for (const Column& column : columns) {
      if (column.size() != rows) {
        throw std::invalid_argument("the columns must have one length");
      }
      all.push_back({reinterpret_cast<std::byte*>(const_cast<double*>(column.data())),
                     Element::float64,
                     {sizeof(double)}});
    }
    return all;
  };
  evaluate(std::span(&rows, 1), views(lanes), views(results), textures);
  return results;
}

void Formula::evaluate(std::span<const std::size_t> shape, std::span<const Strided> inputs,
                       std::span<const Strided> outputs,
                       std::span<const TextureView> textures) const {
  if (inputs.size() != lane_owners_.size() || outputs.size() != tape_.outputs.size() ||
      textures.size() != textures_.size()) {
    throw std::invalid_argument(function_->name + " got the wrong number of arrays");
  }
  // The single-point call has the messages, and the last word on values at a limit.
  const auto explain = [&](std::span<const std::size_t> part, std::size_t begin,
                           std::size_t count) {
    Columns points;
    for (const Strided& input : inputs) {
      const Walk walk(input, part);
      std::generate_n(points.emplace_back(count).begin(), count,
                      [&, index = begin]() mutable { return walk.value(index++); });
    }
    for (std::size_t row = 0; row < count; ++row) {
      std::ignore = (*this)(row_of(points, row), textures);
    }
  };
  run({&guarded_, all_varying_.get(), shape, inputs, outputs, outputs[0].element, textures,
       std::ref(explain)});
}

Columns Formula::sample_domain(std::size_t count, std::uint64_t seed) const {
  Random random(seed);
  Columns points(lane_owners_.size());
  for (std::size_t attempt = 0; row_count(points) < count; ++attempt) {
    if (attempt > 1000 * count) {
      throw std::logic_error(function_->name + " has no valid arguments in its typical ranges");
    }
    constexpr double kEdgeChances[] = {0.0, 0.0, 0.3, 0.9};
    Column point;
    for (const Argument& argument : arguments_) {
      draw(argument, random.uniform() < kEdgeChances[attempt % 4], random, point);
    }
    const Column slack = expr::evaluate(margins_, point);
    if (std::ranges::equal(guarded_.checks, slack, passes)) {
      for (std::size_t i = 0; i < point.size(); ++i) {
        points[i].push_back(point[i]);
      }
    }
  }
  return points;
}

}  // namespace shadefit::expr
