#include <cstring>

#include "detail/kernels.h"
#include "shadefit/detail/blend.h"
#include "texture/planes.h"

namespace shadefit::detail_maps {
namespace {

using F = simd::Batch<float>;

F blended(Operator op, const F& s, const F& d) {
  if (op == Operator::none) {
    return s;
  }
  return op == Operator::smooth ? smooth_overlay(s, d) : overlay(s, d);
}

/// Over a few codes, which also rounds off the kinks.
F slope(Operator op, const F& s, const F& d) {
  return 64.0 * (blended(op, s + 1.0 / 128, d) - blended(op, s - 1.0 / 128, d));
}

/// A function of the detail that is linear on each side of 1/2, as the blends are for a fixed s.
struct Hinge {
  F middle, below, above;

  template <class Function>
  static Hinge of(Function function) {
    const F middle = function(F(0.5));
    return {middle, 2.0 * (middle - function(F(0.0))), 2.0 * (function(F(1.0)) - middle)};
  }

  [[nodiscard]] F at(const F& past_half) const {
    return middle + past_half * select(past_half < F(0.0), below, above);
  }
};

/// One channel of a block in each lane.
struct BlockChannel {
  [[nodiscard]] F byte_of(const F& end) const { return floor(end * (255 / top) + 0.5); }

  /// The four values between two ends, as the blend sees them.
  void palette(const F& first, const F& second, F (&values)[4]) const {
    for (int k = 0; k < 4; ++k) {
      values[k] = floor(lerp(byte_of(first), byte_of(second), F(k / 3.0)) + 0.5) * (1.0 / 255);
      values[k] = is_srgb ? srgb_to_linear(values[k]) : values[k];
    }
  }

  void blend_palette() {
    F values[4];
    palette(ends[0], ends[1], values);
    for (int k = 0; k < 4; ++k) {
      blends[k] = Hinge::of([&](const F& d) { return blended(op, values[k], d); });
    }
  }

  /// With the blend linearised about the palette, the error is a parabola in each of its values.
  /// This takes the best codes around the least-squares ends.
  void move_ends(const F (&thirds)[16]) {
    F now[4];
    Hinge slopes[4];
    for (int k = 0; k < 4; ++k) {
      now[k] = blends[k].middle;
      slopes[k] = Hinge::of([&](const F& d) { return slope(op, now[k], d); });
    }
    F weights[4] = {}, pulls[4] = {};
    for (int i = 0; i < 16; ++i) {
      const auto chosen = [&](const Hinge(&all)[4]) {
        const auto part = [&](F Hinge::* member) {
          return select(thirds[i] < F(1.5),
                        select(thirds[i] < F(0.5), all[0].*member, all[1].*member),
                        select(thirds[i] < F(2.5), all[2].*member, all[3].*member));
        };
        return Hinge{part(&Hinge::middle), part(&Hinge::below), part(&Hinge::above)};
      };
      const F j = chosen(slopes).at(past_half[i]);
      const F pull = j * (t[i] - chosen(blends).at(past_half[i]));
      for (int k = 0; k < 4; ++k) {
        weights[k] = weights[k] + select(thirds[i] == F(k), j * j, F(0.0));
        pulls[k] = pulls[k] + select(thirds[i] == F(k), pull, F(0.0));
      }
    }
    Vec3<F> normal{F(0.01), F(0.0), F(0.01)};
    Vec2<F> pull = splat<2>(F(0.0));
    for (int k = 0; k < 4 && !is_srgb; ++k) {
      const double far = k / 3.0;
      normal = normal + Vec3<F>{F(square(1 - far)), F(far * (1 - far)), F(far * far)} * weights[k];
      pull = pull + Vec2<F>{F(1 - far), F(far)} * pulls[k];
    }
    const Vec2<F> step =
        Vec2<F>{normal.z * pull.x - normal.y * pull.y, normal.x * pull.y - normal.y * pull.x} *
        (top / aniso::determinant(normal));
    const Vec2<F> centre = floor(Vec2<F>{ends[0], ends[1]} + step + 0.5);
    F least(0.0);
    for (int across = -1; across <= 1; ++across) {
      for (int down = -1; down <= 1; ++down) {
        const F first = clamp(centre.x + F(across), 0.0, top);
        const F second = clamp(centre.y + F(down), 0.0, top);
        F values[4];
        palette(first, second, values);
        F change(0.0);
        for (int k = 0; k < 4; ++k) {
          const F moved = values[k] - now[k];
          change = change + moved * (weights[k] * moved - 2.0 * pulls[k]);
        }
        ends[0] = select(change < least, first, ends[0]);
        ends[1] = select(change < least, second, ends[1]);
        least = min(change, least);
      }
    }
  }

  Operator op;
  bool is_srgb;
  double top;
  /// The target, and the detail less 1/2.
  F t[16], past_half[16], ends[2];
  /// Of the palette that the thirds were chosen from.
  Hinge blends[4];
};

/// Returns the block's squared error.
F choose_thirds(BlockChannel (&channels)[3], F (&thirds)[16]) {
  for (BlockChannel& channel : channels) {
    channel.blend_palette();
  }
  F total(0.0);
  for (int i = 0; i < 16; ++i) {
    F least(1e30);
    for (int k = 0; k < 4; ++k) {
      F error(0.0);
      for (const BlockChannel& channel : channels) {
        error = error + square(channel.blends[k].at(channel.past_half[i]) - channel.t[i]);
      }
      thirds[i] = select(error < least, F(k), thirds[i]);
      least = min(error, least);
    }
    total = total + least;
  }
  return total;
}

}  // namespace

template <simd::Isa>
SHADEFIT_KERNEL void refine_bc1_group(Operator op, bool is_srgb, Bc1Group& group) {
  for (std::size_t at = 0; at < kBlocksAtOnce; at += F::size) {
    BlockChannel channels[3];
    for (int c = 0; c < 3; ++c) {
      BlockChannel& channel = channels[c];
      channel.op = op;
      channel.is_srgb = is_srgb;
      channel.top = c == 1 ? 63 : 31;
      for (int i = 0; i < 16; ++i) {
        channel.t[i] = F::load_unaligned(group.t[c][i] + at);
        channel.past_half[i] = F::load_unaligned(group.d[c][i] + at) - 0.5;
      }
    }
    Vec2<F> given[3];
    for (int c = 0; c < 3; ++c) {
      given[c] = {F::load_unaligned(group.ends[c][0] + at),
                  F::load_unaligned(group.ends[c][1] + at)};
    }
    // Besides the encoder's line, try it longer at either end and at both. In a flat block that
    // brings in the finer steps between the ends, which no small move would reach.
    const Vec2<F> sum = given[0] + 0.5 * given[1] + given[2];
    F least(1e30);
    for (int start = 0; start < 4; ++start) {
      for (int c = 0; c < 3; ++c) {
        const F span = given[c].x - given[c].y;
        // Equal ends go the way that the other channels do.
        const F extra =
            sign_of(span + 0.01 * (sum.x - sum.y)) * max(floor(abs(span) * 0.25 + 0.5), 1.0);
        channels[c].ends[0] = clamp(given[c].x + extra * F(start & 1), 0.0, channels[c].top);
        channels[c].ends[1] = clamp(given[c].y - extra * F(start >> 1), 0.0, channels[c].top);
      }
      F thirds[16] = {};
      for (int round = 0; round < 3; ++round) {
        for (int c = 0; c < 3 && round > 0; ++c) {
          channels[c].move_ends(thirds);
        }
        const F error = choose_thirds(channels, thirds);
        const auto keep = [&](const F& value, float* to) {
          select(error < least, value, F::load_unaligned(to + at)).store_unaligned(to + at);
        };
        for (int i = 0; i < 16; ++i) {
          keep(thirds[i], group.thirds[i]);
        }
        for (int i = 0; i < 6; ++i) {
          keep(channels[i / 2].ends[i % 2], group.ends[i / 2][i % 2]);
        }
        least = min(error, least);
      }
    }
  }
}

template <simd::Isa>
SHADEFIT_KERNEL void add_samples(const SampledLine& line, std::size_t pitch, float* planes) {
  using Words = xsimd::batch<std::int32_t, xsimd::default_arch>;
  const auto taps = [](double start, double step, std::size_t x, int size, Wrap wrap) {
    // Whole tiles go in double, or float32 would lose the fraction. 16 suits every SIMD width.
    const double base = start + step * static_cast<double>(x - x % 16);
    const F lanes = texture::lane_numbers<F>() + F(static_cast<float>(x % 16));
    const F at = F(wrap == Wrap::repeat ? base - std::floor(base) : base) + lanes * step;
    return shadefit::detail::taps(at, size, wrap);
  };
  for (std::size_t x = 0; x < pitch; x += F::size) {
    const auto u = taps(line.start.x, line.step.x, x, line.size.width, line.wraps.u);
    const auto v = taps(line.start.y, line.step.y, x, line.size.height, line.wraps.v);
    const auto fetch = [&](const F& column, const F& row) {
      std::int32_t red_green[F::size];
      std::int32_t blue_alpha[F::size];
      (to_int(row) * Words(line.size.width) + to_int(column)).store_unaligned(red_green);
      for (std::size_t i = 0; i < F::size; ++i) {
        const std::uint16_t* texel = line.texels + 4 * static_cast<std::size_t>(red_green[i]);
        std::memcpy(&red_green[i], texel, 4);
        std::memcpy(&blue_alpha[i], texel + 2, 4);
      }
      const auto channel = [&](const std::int32_t* words, int shift) {
        if (line.values == nullptr) {
          return to_float((Words::load_unaligned(words) >> shift) & Words(65535)) * (1.0 / 65535);
        }
        float values[F::size];
        for (std::size_t i = 0; i < F::size; ++i) {
          values[i] = line.values[(words[i] >> (shift + 8)) & 255];
        }
        return F::load_unaligned(values);
      };
      return Vec3<F>{channel(red_green, 0), channel(red_green, 16), channel(blue_alpha, 0)};
    };
    const auto row = [&](const F& y) {
      return lerp(fetch(u.first, y), fetch(u.second, y), u.share);
    };
    const Vec3<F> value = lerp(row(v.first), row(v.second), v.share) * F(line.weight);
    texture::store_vector(saturate(texture::load_vector(planes + x, pitch) + value), planes + x,
                          pitch);
  }
}

template <simd::Isa>
SHADEFIT_KERNEL void linearise_row(Operator op, const float* s, float* t, float* d,
                                   std::size_t count) {
  for (std::size_t x = 0; x < count; x += F::size) {
    const F at = F::load_unaligned(s + x);
    const F detail = F::load_unaligned(d + x);
    const F j = slope(op, at, detail);
    (j * (F::load_unaligned(t + x) - blended(op, at, detail))).store_unaligned(t + x);
    (j * j).store_unaligned(d + x);
  }
}

template void add_samples<simd::kIsa>(const SampledLine&, std::size_t, float*);
template void linearise_row<simd::kIsa>(Operator, const float*, float*, float*, std::size_t);
template void refine_bc1_group<simd::kIsa>(Operator, bool, Bc1Group&);

}  // namespace shadefit::detail_maps
