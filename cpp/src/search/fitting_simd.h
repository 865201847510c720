// A program's errors and their derivatives on the working points, for the kernels of this folder.
#pragma once

#include <cstring>

#include "search/tuner.h"
#include "simd/batch.h"

namespace shadefit::search {
// Each instruction set needs a copy of its own: see simd/batch.h.
namespace {

using B = simd::Batch<double>;
constexpr int kWidth = B::size;

inline B load(const double* from) { return B::load_aligned(from); }

/// Reads an operand without branching: a constant is a row that does not advance.
class Reader {
 public:
  Reader(const Source& source, const Workspace& workspace)
      : row_(source.is_constant() ? constant_ : workspace.values[source.value]),
        advance_(source.is_constant() ? 0 : -1),
        cleared_(source.absolute ? -0.0 : 0.0),
        flipped_(source.negate ? -0.0 : 0.0) {
    B(source.constant).store_aligned(constant_);
  }

  [[nodiscard]] B raw(int at) const { return load(row_ + (at & advance_)); }
  B operator()(int at) const { return raw(at) ^ sign_change(at); }
  /// The sign bit that the modifiers flip.
  [[nodiscard]] B sign_change(int at) const { return (raw(at) & cleared_) ^ flipped_; }

 private:
  alignas(64) double constant_[kWidth];
  const double* row_;
  int advance_;
  B cleared_;
  B flipped_;
};

/// False if a reciprocal's operand changes sign, which puts a pole between two points.
inline bool run_line(const Line& line, int value, int count, Workspace& workspace) {
  const Reader a(line.operands[0], workspace);
  const Reader b(line.operands[1], workspace);
  const Reader c(line.operands[2], workspace);
  double* out = workspace.values[value];
  const auto sweep = [&](auto function) {
    for (int at = 0; at < count; at += kWidth) {
      const B y = function(at);
      // Written so that a NaN survives: saturating it would hide an undefined formula.
      (line.saturate ? select(y < B(0.0), B(0.0), select(y > B(1.0), B(1.0), y)) : y)
          .store_aligned(out + at);
    }
  };
  if (line.kind >= Kind::reciprocal && line.kind != Kind::exp2) {
    B low = a.raw(0);
    B high = low;
    for (int at = kWidth; at < count; at += kWidth) {
      low = min(low, a.raw(at));
      high = max(high, a.raw(at));
    }
    const bool may_cross =
        line.kind >= Kind::sin || (line.kind == Kind::sqrt && line.operands[0].absolute);
    if (may_cross ? line.kind >= Kind::sin && !all(max(high, -low) < B(20.0))
                  : any(low < B(0.0)) && any(high > B(0.0))) {
      return false;
    }
  }
  // clang-format off
    switch (line.kind) {
      case Kind::fma: sweep([&](int at) { return fma(a(at), b(at), c(at)); }); break;
      case Kind::min: sweep([&](int at) { return min(a(at), b(at)); }); break;
      case Kind::max: sweep([&](int at) { return max(a(at), b(at)); }); break;
      case Kind::reciprocal: sweep([&](int at) { return B(1.0) / a(at); }); break;
      case Kind::sqrt: sweep([&](int at) { return sqrt(a(at)); }); break;
      case Kind::inverse_sqrt: sweep([&](int at) { return B(1.0) / sqrt(a(at)); }); break;
      case Kind::exp2: sweep([&](int at) { return exp2(max(B(-120.0), a(at))); }); break;
      case Kind::log2: sweep([&](int at) { return log2(a(at)); }); break;
      case Kind::sin: sweep([&](int at) { return sin(a(at)); }); break;
      case Kind::cos: sweep([&](int at) { return cos(a(at)); }); break;
    }
  // clang-format on
  // Minima and maxima drop a NaN, so look for it where it arises.
  if (is_transcendental(line.kind)) {
    auto finite = B(0.0) < B(1.0);
    for (int at = 0; at < count; at += kWidth) {
      finite = finite & (abs(load(out + at)) < B(1e30));
    }
    if (!all(finite)) {
      return false;
    }
  }
  return true;
}

/// |error / scale|^(power / 2 - 1): squared, it weights least squares into the power's Newton step.
inline B emphasis(B error, int power) {
  B result(1.0);
  for (int p = 2; p < power; p *= 2) {
    result = max(result * result * abs(error), B(1e-40));
  }
  return result;
}

class Fitting {
 public:
  Fitting(Program& program, const Points& points, int power, Workspace& workspace)
      : program_(program),
        points_(points),
        power_(power),
        workspace_(workspace),
        length_(program.outputs * points.count) {
    for (int i = 0; i < program.inputs; ++i) {
      std::memcpy(workspace.values[i], points.x[i], points.count * sizeof(double));
    }
    for (int i = 0; i < program.size; ++i) {
      for (int k = 0; k < operand_count(program.lines[i].kind); ++k) {
        if (Source& source = program.lines[i].operands[k]; source.is_constant()) {
          constants[count++] = &source.constant;
        }
      }
    }
    // High powers need errors near 1 to stay in range.
    power_ = 2;
    inverse_scale = power > 2 ? 1.0 / max(norm(), 1e-100) : 1.0;
    power_ = power;
  }

  /// Runs the program and leaves its errors in the first row.
  double norm() {
    for (int i = 0; i < program_.size; ++i) {
      if (!run_line(program_.lines[i], program_.inputs + i, points_.count, workspace_)) {
        return kInfinity;
      }
    }
    B sum(0.0);
    for (int output = 0; output < program_.outputs; ++output) {
      for (int at = 0; at < points_.count; at += kWidth) {
        const B error = (load(workspace_.values[program_.results[output]] + at) -
                         load(points_.y[output] + at)) *
                        load(points_.weights[output] + at);
        error.store_aligned(workspace_.rows + output * points_.count + at);
        const B term = error * emphasis(error * B(inverse_scale), power_);
        sum = fma(term, term, sum);
      }
    }
    double mean = simd::lane_sum(sum) / length_ * inverse_scale * inverse_scale;
    for (int p = 1; p < power_; p *= 2) {
      mean = std::sqrt(mean);
    }
    return mean < kInfinity ? mean / inverse_scale : kInfinity;
  }

  /// The lower triangle of the rows' inner products, after norm().
  void linearise(const Screening* screening = nullptr) {
    rounding = 0.0;
    for (int output = 0; output < program_.outputs; ++output) {
      run_backward(output, screening);
    }
    for (int i = 1; i <= count; ++i) {
      const double* row = workspace_.rows + i * length_;
      // Two products a pass hide the latency of the sums.
      for (int j = 0; j <= i; j += 2) {
        const double* first = workspace_.rows + j * length_;
        const double* second = j < i ? first + length_ : first;
        B sums[2] = {B(0.0), B(0.0)};
        for (int at = 0; at < length_; at += kWidth) {
          sums[0] = fma(load(row + at), load(first + at), sums[0]);
          sums[1] = fma(load(row + at), load(second + at), sums[1]);
        }
        workspace_.gram[i * (count + 1) + j + (j < i ? 1 : 0)] = simd::lane_sum(sums[1]);
        workspace_.gram[i * (count + 1) + j] = simd::lane_sum(sums[0]);
      }
    }
  }

  [[nodiscard]] double gram(int i, int j) const {
    return workspace_.gram[(i + 1) * (count + 1) + j + 1];
  }

  /// Solves the damped normal equations by LDL^T. Eigen's set-up costs more than this at our sizes.
  void solve(double damping, double* step) const {
    double* factor = workspace_.factor;
    double inverse[kMaxConstants];
    double scaled[kMaxConstants];
    for (int i = 0; i < count; ++i) {
      double diagonal = gram(i, i) * (1.0 + damping) + 1e-200;
      double right = -gram(i, -1);
      for (int j = 0; j < i; ++j) {
        double sum = gram(i, j);
        for (int k = 0; k < j; ++k) {
          sum -= scaled[k] * factor[j * count + k];
        }
        scaled[j] = sum;
        factor[i * count + j] = sum * inverse[j];
        diagonal -= sum * factor[i * count + j];
        right -= factor[i * count + j] * step[j];
      }
      inverse[i] = 1.0 / diagonal;
      step[i] = right;
    }
    for (int i = 0; i < count; ++i) {
      step[i] *= inverse[i];
    }
    for (int i = count - 1; i > 0; --i) {
      for (int j = 0; j < i; ++j) {
        step[j] -= factor[i * count + j] * step[i];
      }
    }
  }

  double* constants[kMaxConstants];
  int count = 0;
  double inverse_scale = 1.0;
  /// The sum over the lines of the squared change in the errors for a relative change in that line.
  double rounding = 0.0;

 private:
  void run_backward(int output, const Screening* screening) {
    const int points = points_.count;
    // Which adjoints have been written; the rest stand for zero.
    bool reached[kMaxValues];
    std::memset(reached, 0, program_.inputs + program_.size);
    const int result = program_.results[output];
    reached[result] = true;
    double* errors = workspace_.rows + output * points;
    alignas(64) double emphases[kMaxPoints];
    for (int at = 0; at < points; at += kWidth) {
      const B weight = emphasis(load(errors + at) * B(inverse_scale), power_);
      (load(errors + at) * weight).store_aligned(errors + at);
      (load(points_.weights[output] + at) * weight).store_aligned(emphases + at);
      load(emphases + at).store_aligned(workspace_.adjoints[result] + at);
    }
    int constant = count;
    for (int i = program_.size - 1; i >= 0; --i) {
      const Line& line = program_.lines[i];
      const int value = program_.inputs + i;
      double* adjoint = workspace_.adjoints[value];
      for (int at = 0; reached[value] && line.saturate && at < points; at += kWidth) {
        const B y = load(workspace_.values[value] + at);
        select((y > B(0.0)) & (y < B(1.0)), load(adjoint + at), B(0.0)).store_aligned(adjoint + at);
      }
      // Rounding in float32 is too slight to be worth this.
      if (reached[value] && points_.epsilon > 1e-6) {
        B sum(0.0);
        for (int at = 0; at < points; at += kWidth) {
          const B change = load(adjoint + at) * load(workspace_.values[value] + at);
          sum = fma(change, change, sum);
        }
        rounding += simd::lane_sum(sum);
      }
      for (int k = operand_count(line.kind) - 1; k >= 0; --k) {
        const Source& source = line.operands[k];
        double* to = source.is_constant() ? errors + constant-- * length_
                                          : workspace_.adjoints[source.value];
        if (reached[value] && (source.is_constant() || source.value >= program_.inputs)) {
          pull_back(line, k, value, to, !source.is_constant() && reached[source.value]);
          reached[source.is_constant() ? value : source.value] = true;
        } else if (source.is_constant()) {
          std::memset(to, 0, points * sizeof(double));
        }
      }
    }
    for (int i = 0; screening != nullptr && i < screening->site_count; ++i) {
      const auto [line, k] = screening->sites[i];
      double* to = workspace_.sites + i * length_ + output * points;
      std::memset(to, 0, points * sizeof(double));
      if (line >= 0 && reached[program_.inputs + line]) {
        pull_back(program_.lines[line], k, program_.inputs + line, to, false, false);
      }
      for (int at = 0; line < 0 && k == output && at < points; at += kWidth) {
        load(emphases + at).store_aligned(to + at);
      }
    }
  }

  /// It stops at the operand itself, after its modifiers, unless it `passes_modifiers`.
  void pull_back(const Line& line, int k, int value, double* to, bool accumulates,
                 bool passes_modifiers = true) const {
    const Reader own(line.operands[k], workspace_);
    const Reader other(line.operands[k == 0 ? 1 : 0], workspace_);
    const auto sweep = [&](auto slope) {
      for (int at = 0; at < points_.count; at += kWidth) {
        const B share = (load(workspace_.adjoints[value] + at) *
                         slope(at, load(workspace_.values[value] + at))) ^
                        (passes_modifiers ? own.sign_change(at) : B(0.0));
        (accumulates ? share + load(to + at) : share).store_aligned(to + at);
      }
    };
    // clang-format off
    switch (line.kind) {
      case Kind::fma: sweep([&](int at, B) { return k == 2 ? B(1.0) : other(at); }); break;
      case Kind::min:
      case Kind::max: sweep([&](int at, B y) { return select(y == own(at), B(1.0), B(0.0)); }); break;
      case Kind::reciprocal: sweep([&](int, B y) { return -y * y; }); break;
      case Kind::sqrt: sweep([&](int, B y) { return B(0.5) / max(y, B(1e-6)); }); break;
      case Kind::inverse_sqrt: sweep([&](int, B y) { return B(-0.5) * y * y * y; }); break;
      case Kind::exp2: sweep([&](int, B y) { return y * B(std::numbers::ln2); }); break;
      case Kind::log2: sweep([&](int at, B) { return B(std::numbers::log2e) / own(at); }); break;
      case Kind::sin: sweep([&](int at, B) { return cos(own(at)); }); break;
      case Kind::cos: sweep([&](int at, B) { return -sin(own(at)); }); break;
    }
    // clang-format on
  }

  Program& program_;
  const Points& points_;
  int power_;
  Workspace& workspace_;
  int length_;
};

}  // namespace
}  // namespace shadefit::search
