// For *_simd.cpp files: fits the lines of BC7 blocks under any measure of error. Each lane is a
// block, and codes run to 255.
#pragma once

#include <bit>

#include "shadefit/math/symmetric.h"
#include "texture/bc7.h"
#include "texture/planes.h"

namespace shadefit::texture {
namespace {

using F = simd::Batch<float>;
using Code = Vec3<F>;

/// What rounding to a line's steps leaves of the variance along it.
constexpr double kStepError = 0.02;

inline F rounded(const F& x) { return floor(x + 0.5); }

/// Each texel's ideal code. The error of a small step from it is step . metric step.
struct Block {
  Code codes[16];
  Symmetric<F> metrics[16];
};

/// The sums of some points and of their outer products.
struct Scatter {
  Code sum;
  Symmetric<F> products;

  [[nodiscard]] Scatter plus(const Scatter& other, double sign) const {
    return {sum + other.sum * sign, products.plus(other.products, F(sign))};
  }

  /// About the squared error of coding the points as steps along one line. For points near a line,
  /// the covariance's norm is close to its largest eigenvalue.
  [[nodiscard]] F line_error(double count) const {
    const auto [d, m] = products.plus(Symmetric<F>::outer(sum, sum), F(-1.0 / count));
    return d.x + d.y + d.z - (1.0 - kStepError) * sqrt(dot(d, d) + 2.0 * dot(m, m));
  }
};

/// The codes about their mean, in axes where the block's mean metric is the plain distance.
inline void whiten(const Block& block, Code (&points)[16]) {
  Code mean = block.codes[0];
  Symmetric<F> metric = block.metrics[0];
  for (int i = 1; i < 16; ++i) {
    mean = mean + block.codes[i];
    metric = metric.plus(block.metrics[i], F(1.0));
  }
  // The rows of its Cholesky factor.
  const auto& [d, m] = metric;
  const F least = 1e-6 * (d.x + d.y + d.z) + 1e-20;
  const Code first = Code{d.x, m.x, m.y} * inverse_sqrt(d.x + least);
  const Vec2<F> rest{max(d.y - square(first.y), least), m.z - first.y * first.z};
  const Vec2<F> second = rest * inverse_sqrt(rest.x);
  const F third = safe_sqrt(d.z - square(first.z) - square(second.y));
  for (int i = 0; i < 16; ++i) {
    const Code v = block.codes[i] - mean * (1.0 / 16);
    points[i] = {dot(first, v), second.x * v.y + second.y * v.z, third * v.z};
  }
}

/// Returns the index of the partition that two lines fit best, and sets `second` to 1 for the
/// texels of its second subset.
inline F best_partition(const Block& block, F (&second)[16]) {
  Code points[16];
  whiten(block, points);
  // For each row of the block, every subset of its four texels.
  Scatter rows[4][16];
  const Code zero = splat<3>(F(0.0));
  Scatter all{zero, {zero, zero}};
  for (int row = 0; row < 4; ++row) {
    rows[row][0] = {zero, {zero, zero}};
    for (int column = 0; column < 4; ++column) {
      const Code& point = points[4 * row + column];
      const Scatter one{point, Symmetric<F>::outer(point, point)};
      for (int others = 0; others < 1 << column; ++others) {
        rows[row][others + (1 << column)] = rows[row][others].plus(one, 1.0);
      }
    }
    all = all.plus(rows[row][15], 1.0);
  }
  F best(0.0), best_bits(0.0), least(1e30);
  for (int partition = 0; partition < 64; ++partition) {
    const unsigned bits = kPartitions[partition];
    Scatter part = rows[0][bits & 15U];
    for (int row = 1; row < 4; ++row) {
      part = part.plus(rows[row][(bits >> (4 * row)) & 15U], 1.0);
    }
    const int count = std::popcount(bits);
    const F error = part.line_error(count) + all.plus(part, -1.0).line_error(16 - count);
    best = select(error < least, F(partition), best);
    best_bits = select(error < least, F(bits), best_bits);
    least = min(error, least);
  }
  for (F& bit : second) {
    const F higher = floor(0.5 * best_bits);
    bit = best_bits - 2.0 * higher;
    best_bits = higher;
  }
  return best;
}

/// Solves a positive definite system in place, from its lower triangle.
template <int N>
void solve_in_place(F (&a)[N][N], F (&x)[N]) {
  for (int i = 0; i < N; ++i) {
    a[i][i] = 1.0 / max(a[i][i], 1e-12);
    for (int j = N - 1; j > i; --j) {
      const F factor = a[j][i] * a[i][i];
      for (int k = i + 1; k <= j; ++k) {
        a[j][k] = a[j][k] - factor * a[k][i];
      }
      x[j] = x[j] - factor * x[i];
    }
  }
  for (int i = N - 1; i >= 0; --i) {
    for (int j = i + 1; j < N; ++j) {
      x[i] = x[i] - a[j][i] * x[j];
    }
    x[i] = x[i] * a[i][i];
  }
}

/// The line of one subset: `member` is 1 for its texels and 0 for the rest.
class Line {
 public:
  Line(const Block& block, const Bc7Mode& mode, const F (&member)[16])
      : block_(block), mode_(mode), member_(member), last_((1 << mode.index_bits) - 1) {
    Code sum = splat<3>(F(0.0));
    F count(0.0);
    for (int i = 0; i < 16; ++i) {
      sum = sum + block.codes[i] * member[i];
      count = count + member[i];
    }
    ends_[0] = farthest_from(sum / count);
    ends_[1] = farthest_from(ends_[0]);
    for (int round = 0; round < 2; ++round) {
      project();
      move_ends(false);
    }
    // Green is the coarsest, so it is fixed first, and red and blue make up for it.
    project();
    quantise();
    move_ends(true);
    quantise();
    project();
  }

  [[nodiscard]] Code decoded(int i) const {
    return per_lane(rounded, lerp(ends_[0], ends_[1], share_[i]));
  }

  Code stored[2];
  F index[16];

 private:
  [[nodiscard]] Code farthest_from(const Code& from) const {
    Code best = from;
    F most(-1.0);
    for (int i = 0; i < 16; ++i) {
      const Code step = block_.codes[i] - from;
      const F distance = (dot(block_.metrics[i].times(step), step) + 1.0) * member_[i] - 1.0;
      best = select(distance > most, block_.codes[i], best);
      most = max(distance, most);
    }
    return best;
  }

  void project() {
    const Code span = ends_[1] - ends_[0];
    for (int i = 0; i < 16; ++i) {
      const Code pull = block_.metrics[i].times(span);
      const F along = dot(pull, block_.codes[i] - ends_[0]) / max(dot(pull, span), 1e-12);
      index[i] = rounded(saturate(along) * last_);
      share_[i] = rounded(index[i] * (64.0 / last_)) * (1.0 / 64);
    }
  }

  /// Weighted least squares for both ends, with the indices held.
  void move_ends(bool green_is_fixed) {
    const Code zero = splat<3>(F(0.0));
    Symmetric<F> sums[3] = {{zero, zero}, {zero, zero}, {zero, zero}};
    Code pulls[2] = {zero, zero};
    for (int i = 0; i < 16; ++i) {
      Code got = lerp(ends_[0], ends_[1], share_[i]);
      got.y = green_is_fixed ? rounded(got.y) : got.y;
      const Code pull = block_.metrics[i].times(block_.codes[i] - got);
      const F far = share_[i] * member_[i];
      const F near = member_[i] - far;
      sums[0] = sums[0].plus(block_.metrics[i], near * near);
      sums[1] = sums[1].plus(block_.metrics[i], near * far);
      sums[2] = sums[2].plus(block_.metrics[i], far * far);
      pulls[0] = pulls[0] + pull * near;
      pulls[1] = pulls[1] + pull * far;
    }
    F a[6][6];
    for (int part = 0; part < 3; ++part) {
      const auto& [d, m] = sums[part];
      const F entries[3][3] = {{d.x, m.x, m.y}, {m.x, d.y, m.z}, {m.y, m.z, d.z}};
      for (int i = 0; i < 9; ++i) {
        a[(part > 0 ? 3 : 0) + i / 3][(part > 1 ? 3 : 0) + i % 3] = entries[i / 3][i % 3];
      }
    }
    for (int i = 0; i < 6; ++i) {
      // The damping holds an end that no texel uses.
      a[i][i] = a[i][i] * 1.0001 + (green_is_fixed && i % 3 == 1 ? 1e9 : 1e-6);
    }
    F x[6] = {pulls[0].x, pulls[0].y, pulls[0].z, pulls[1].x, pulls[1].y, pulls[1].z};
    solve_in_place(a, x);
    for (int end = 0; end < 2; ++end) {
      const Code step{x[3 * end], x[3 * end + 1], x[3 * end + 2]};
      ends_[end] = min(max(ends_[end] + step, 0.0), 255.0);
    }
  }

  /// To the nearest storable ends under the block's metric, which chooses their parity bits.
  void quantise() {
    const double top = (2 << mode_.endpoint_bits) - 1;
    const auto expand = [&](const Code& value) {
      return top == 255 ? value : 2.0 * value + floor(value * (1.0 / 64));
    };
    Code options[2][2];
    F gain[2];
    for (int end = 0; end < 2; ++end) {
      const Code zero = splat<3>(F(0.0));
      Symmetric<F> metric{zero, zero};
      for (int i = 0; i < 16; ++i) {
        metric =
            metric.plus(block_.metrics[i], member_[i] * (end == 0 ? 1.0 - share_[i] : share_[i]));
      }
      F errors[2];
      for (int parity = 0; parity < 2; ++parity) {
        const Code half = per_lane(rounded, 0.5 * (ends_[end] * (top / 255) - F(parity)));
        options[end][parity] = 2.0 * min(max(half, 0.0), 0.5 * (top - 1)) + F(parity);
        const Code off = expand(options[end][parity]) - ends_[end];
        errors[parity] = dot(metric.times(off), off);
      }
      gain[end] = errors[0] - errors[1];
    }
    for (int end = 0; end < 2; ++end) {
      const F odd_gain = mode_.ends_share_parity ? gain[0] + gain[1] : gain[end];
      stored[end] = select(odd_gain > F(0.0), options[end][1], options[end][0]);
      ends_[end] = expand(stored[end]);
    }
  }

  const Block& block_;
  const Bc7Mode& mode_;
  const F (&member_)[16];
  double last_;
  Code ends_[2];
  F share_[16];
};

/// Keeps any block that beats the one so far. `goal_of` turns a texel's three values into an object
/// with its ideal `code`, the `error` of any other code, and the `metric` that approximates that
/// error.
template <class GoalOf>
void refit_blocks(BlockGroup& group, const GoalOf& goal_of) {
  for (std::size_t at = 0; at < kGroup; at += F::size) {
    decltype(goal_of(Code{})) goals[16];
    Block block;
    Code decoded[16];
    for (int i = 0; i < 16; ++i) {
      goals[i] = goal_of(load_vector(group.goals[i][0] + at, kGroup));
      block.codes[i] = goals[i].code;
      block.metrics[i] = goals[i].metric();
      decoded[i] = load_vector(group.decoded[i][0] + at, kGroup);
    }
    const auto block_error = [&] {
      F sum(0.0);
      for (int i = 0; i < 16; ++i) {
        sum = sum + goals[i].error(decoded[i]);
      }
      return sum;
    };
    F least = group.has_decoded ? block_error() : F(1e30);
    F in_second[16];
    const F partition = best_partition(block, in_second);
    for (const Bc7Mode& mode : kBc7Modes) {
      Code ends[2][2] = {};
      F indices[16] = {};
      for (int subset = 0; subset < mode.subsets; ++subset) {
        F member[16];
        for (int i = 0; i < 16; ++i) {
          const F second = mode.subsets == 1 ? F(0.0) : in_second[i];
          member[i] = subset == 0 ? 1.0 - second : second;
        }
        const Line line(block, mode, member);
        for (int i = 0; i < 16; ++i) {
          decoded[i] = select(member[i] > F(0.0), line.decoded(i), decoded[i]);
          indices[i] = select(member[i] > F(0.0), line.index[i], indices[i]);
        }
        ends[subset][0] = line.stored[0];
        ends[subset][1] = line.stored[1];
      }
      const F error = block_error();
      const auto better = error < least;
      least = select(better, error, least);
      const auto keep = [&](const F& value, float* to) {
        select(better, value, F::load_unaligned(to + at)).store_unaligned(to + at);
      };
      const auto keep_code = [&](const Code& code, float (&channels)[3][kGroup]) {
        keep(code.x, channels[0]);
        keep(code.y, channels[1]);
        keep(code.z, channels[2]);
      };
      keep(partition, group.partition);
      keep(F(static_cast<float>(&mode - kBc7Modes)), group.mode);
      for (int i = 0; i < 16; ++i) {
        keep(indices[i], group.indices[i]);
        keep_code(decoded[i], group.decoded[i]);
      }
      for (int i = 0; i < 4; ++i) {
        keep_code(ends[i / 2][i % 2], group.endpoints[i / 2][i % 2]);
      }
    }
    least.store_unaligned(group.error + at);
  }
}

}  // namespace
}  // namespace shadefit::texture
