#include <algorithm>
#include <map>

#include "shadefit/eval/precision.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::expr {
namespace {

using Variant = RoundedTape::Variant;

/// Spells out where a tape's values are rounded.
class VariantWriter {
 public:
  /// `fused_side` is the operand that a sum prefers to fuse. With none, the code stays as written.
  VariantWriter(const Tape& tape, Precision precision, std::optional<int> fused_side)
      : tape_(tape), precision_(precision), fused_side_(fused_side) {}

  Variant write() {
    for (const Step& step : tape_.steps) {
      current_ = step.half ? Precision::half : precision_;
      moved_.push_back(translate(step));
    }
    for (const int output : tape_.outputs) {
      variant_.outputs.push_back(moved_[output]);
    }
    variant_.flushes = fused_side_.has_value();
    return std::move(variant_);
  }

 private:
  int append(const Step& step, std::optional<Precision> rounding) {
    variant_.operations.push_back({step, rounding});
    return static_cast<int>(variant_.operations.size()) - 1;
  }

  int append(Op op, int a, int b = -1) { return append({op, {a, b, -1}}, current_); }
  int number(double value) { return append({.value = value}, current_); }

  /// A step of the tape, in the current precision.
  int operand(int step) {
    if (step < 0 || current_ != Precision::half ||
        variant_.operations[moved_[step]].rounding == Precision::half) {
      return step < 0 ? -1 : moved_[step];
    }
    const auto [entry, is_new] = as_half_.try_emplace(step);
    return is_new ? entry->second = append(Op::copy, moved_[step]) : entry->second;
  }

  /// The step before its rounding, if it is a product or the negative of one.
  std::optional<int> unrounded_product(int index, bool half) {
    const Step& step = tape_.steps[index];
    if (step.op == Op::negate) {
      return unrounded_product(step.operands[0], half).transform([&](int product) {
        return append({Op::negate, {product, -1, -1}}, std::nullopt);
      });
    }
    if (step.op != Op::multiply || step.half != half) {
      return std::nullopt;
    }
    return append({Op::multiply, {operand(step.operands[0]), operand(step.operands[1]), -1}},
                  std::nullopt);
  }

  int translate(const Step& source) {
    Step step = source;
    std::ranges::transform(source.operands, step.operands.begin(),
                           [&](int index) { return operand(index); });
    const auto [a, b, c] = step.operands;
    if (!fused_side_) {
      return append(step, current_);
    }
    switch (step.op) {
      case Op::add:
      case Op::subtract:
        for (const int side : {*fused_side_, 1 - *fused_side_}) {
          if (const auto product = unrounded_product(source.operands[side], source.half)) {
            step.operands[side] = *product;
            break;
          }
        }
        return append(step, current_);
      case Op::divide:
        return append(Op::multiply, a, append(Op::divide, number(1.0), b));
      case Op::exp:
        return append(Op::exp2, append(Op::multiply, a, number(std::numbers::log2e)));
      case Op::pow: {
        const int logarithm = append(Op::log2, a);
        return append(Op::exp2, append(Op::multiply, b, logarithm));
      }
      default:
        return append(step, current_);
    }
  }

  const Tape& tape_;
  Precision precision_;
  std::optional<int> fused_side_;
  Precision current_ = Precision::float32;
  Variant variant_;
  std::vector<int> moved_;
  std::map<int, int> as_half_;
};

constexpr std::size_t kRoundedRows = 64;
using Rows = std::array<double, kRoundedRows>;

void round_rows(Rows& rows, Precision precision, bool flushes) {
  const double smallest = flushes ? format_of(precision).smallest_normal : 0.0;
  if (precision == Precision::half) {
    for (double& value : rows) {
      value = round_to_half(abs(value) < smallest ? 0.0 : value);
    }
  } else {
    for (double& value : rows) {
      value = static_cast<float>(abs(value) < smallest ? 0.0 : value);
    }
  }
}

void run_variant(const Variant& variant, const Columns& inputs, std::size_t begin,
                 std::size_t count, std::span<const TextureView> textures, std::span<Rows> values) {
  for (std::size_t i = 0; i < variant.operations.size(); ++i) {
    const auto& [step, rounding] = variant.operations[i];
    const Rows& a = values[std::max(step.operands[0], 0)];
    const Rows& b = values[std::max(step.operands[1], 0)];
    const Rows& c = values[std::max(step.operands[2], 0)];
    Rows result;
    const auto sweep = [&](auto function) {
      for (std::size_t row = 0; row < kRoundedRows; ++row) {
        result[row] = function(a[row], b[row], c[row]);
      }
    };
    if (step.op == Op::input) {
      result.fill(inputs[i][begin]);
      std::copy_n(&inputs[i][begin], count, result.begin());
    } else if (step.op == Op::constant) {
      result.fill(step.value);
    } else if (step.op == Op::sample) {
      sweep([&](double u, double v, double w) {
        return std::isfinite(u + v + w)
                   ? sample_channel(textures[step.source / 4], u, v, w, step.source % 4)
                   : u + v + w;
      });
    } else {
      visit_op<double>(step.op, sweep);
    }
    if (rounding) {
      round_rows(result, *rounding, variant.flushes);
    }
    values[i] = result;
  }
}

}  // namespace

RoundedTape::RoundedTape(const Tape& tape, Precision precision)
    : variants_{VariantWriter(tape, precision, std::nullopt).write(),
                VariantWriter(tape, precision, 0).write()} {
  const auto has_choice = [&](const Step& step) {
    return (step.op == Op::add || step.op == Op::subtract) &&
           tape.steps[step.operands[0]].op == Op::multiply &&
           tape.steps[step.operands[1]].op == Op::multiply;
  };
  if (std::ranges::any_of(tape.steps, has_choice)) {
    variants_.push_back(VariantWriter(tape, precision, 1).write());
  }
}

Columns RoundedTape::farthest_from(const Columns& truth, const Columns& inputs,
                                   std::span<const TextureView> textures) const {
  Columns farthest = truth;
  const std::size_t longest = variants_[1].operations.size() * 2;
  const std::size_t grain = kRoundedRows * (1 + 2048 / longest);
  parallel::for_chunks(row_count(inputs), grain, [&](std::size_t first, std::size_t end) {
    thread_local std::vector<Rows> values;
    for (const Variant& variant : variants_) {
      values.resize(std::max(values.size(), variant.operations.size()));
      for (std::size_t begin = first; begin < end; begin += kRoundedRows) {
        const std::size_t count = std::min(kRoundedRows, end - begin);
        run_variant(variant, inputs, begin, count, textures, values);
        for (std::size_t i = 0; i < truth.size(); ++i) {
          for (std::size_t row = begin; row < begin + count; ++row) {
            const double value = values[variant.outputs[i]][row - begin];
            double& kept = farthest[i][row];
            const bool is_farther = abs(value - truth[i][row]) > abs(kept - truth[i][row]);
            kept = is_farther || std::isnan(value) ? value : kept;
          }
        }
      }
    }
  });
  return farthest;
}

}  // namespace shadefit::expr
