#include "shadefit/detail/compile.h"

#include <algorithm>
#include <map>

#include "detail/kernels.h"
#include "image/row_kernels.h"
#include "shadefit/detail/blend.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::detail_maps {
namespace {

constexpr int kChannelShifts[3] = {11, 5, 0};

void pack_bc1(const Bc1Group& group, std::size_t lane, std::uint8_t* block) {
  std::uint64_t ends[2] = {};
  for (int i = 0; i < 6; ++i) {
    ends[i % 2] |= static_cast<std::uint64_t>(group.ends[i / 2][i % 2][lane])
                   << kChannelShifts[i / 2];
  }
  // Four colours need the larger end first. Equal ends mean three and black, so use only the first.
  std::uint64_t bits = std::max(ends[0], ends[1]) | std::min(ends[0], ends[1]) << 16;
  for (int texel = 0; texel < 16 && ends[0] != ends[1]; ++texel) {
    constexpr std::uint64_t kCodes[4] = {0, 2, 3, 1};
    const auto thirds = static_cast<int>(group.thirds[texel][lane]);
    bits |= kCodes[ends[0] > ends[1] ? thirds : 3 - thirds] << (32 + 2 * texel);
  }
  for (int byte = 0; byte < 8; ++byte) {
    block[byte] = static_cast<std::uint8_t>(bits >> (8 * byte));
  }
}

}  // namespace

void sample_rows(const Mips& mips, const Placement& placement, image::Size size, int first,
                 int last, float* rgb) {
  static const auto srgb = [] {
    std::array<float, 256> values{};
    for (int code = 0; code < 256; ++code) {
      values[code] = static_cast<float>(srgb_to_linear(code / 255.0));
    }
    return values;
  }();
  const Vec2<double> origin = placement(Vec2<double>{0, 0});
  const Vec2<double> across = placement(Vec2<double>{1.0 / size.width, 0}) - origin;
  const Vec2<double> down = placement(Vec2<double>{0, 1.0 / size.height}) - origin;
  const Vec2<double> texels{1.0 * mips.size.width, 1.0 * mips.size.height};
  // A side of one texel has stopped halving, and says nothing of the footprint.
  const double footprint = max(size.width > 1 || size.height == 1 ? length(across * texels) : 0.0,
                               size.height > 1 || size.width == 1 ? length(down * texels) : 0.0);
  const double lod = clamp(std::round(256 * log2(footprint)) / 256, 0.0,
                           static_cast<double>(mips.levels.size() - 1));
  const std::vector<image::Size> sizes = image::mip_sizes(mips.size);
  const std::size_t pitch = image::padded(size.width);
  std::vector<float> planes;
  for (int y = first; y < last; ++y, rgb += 3 * size.width) {
    planes.assign(3 * pitch, 0.0F);
    for (auto level = static_cast<std::size_t>(lod); static_cast<double>(level) < lod + 1;
         ++level) {
      const SampledLine line{mips.levels[level],
                             sizes.at(level),
                             mips.wraps,
                             mips.is_srgb ? srgb.data() : nullptr,
                             origin + 0.5 * across + (y + 0.5) * down,
                             across,
                             static_cast<float>(1 - abs(lod - static_cast<double>(level)))};
      SHADEFIT_DISPATCH(add_samples)(line, pitch, planes.data());
    }
    SHADEFIT_DISPATCH(image::interleave, float)(planes.data(), pitch, 3, size.width, rgb);
  }
}

// Gauss-Newton with each row of the Hessian summed onto its diagonal, and momentum to make up for
// that. A tent filter is the transpose of bilinear magnification.
void solve_magnified(Operator op, const image::Channel& t, const image::Channel& d,
                     image::Wraps wraps, image::Size size, float* s) {
  const image::Size full = t.size;
  const image::Resampled target(t, full, wraps);
  const image::Resampled detail(d, full, wraps);
  const image::Resampled magnified({reinterpret_cast<const std::byte*>(s), image::Sample::float32,
                                    size, sizeof(float), std::ptrdiff_t{4} * size.width},
                                   full, wraps);
  const image::Taps across = image::tent_taps(full.width, size.width, wraps.u);
  const image::Taps down = image::tent_taps(full.height, size.height, wraps.v);
  const std::size_t pitch = image::padded(full.width);
  const std::size_t width = size.width;
  std::vector<float> moves(width * size.height);
  for (int round = 0; round < 6; ++round) {
    const float reach = round == 0 ? 1.0F : 2.0F;
    parallel::for_chunks(size.height, 24, [&](std::size_t begin, std::size_t end) {
      std::map<int, std::vector<std::pair<std::size_t, float>>> users;
      for (std::size_t y = begin; y < end; ++y) {
        for (int tap = 0; tap < down.count; ++tap) {
          const std::size_t at = down.at(tap, static_cast<int>(y));
          users[down.index[at]].emplace_back(y - begin, static_cast<float>(down.weight[at]));
        }
      }
      std::vector<float> sums(2 * pitch * (end - begin)), row(3 * pitch), scratch;
      for (const auto& [y, shares] : users) {
        target.read(y, row.data(), scratch);
        detail.read(y, &row[pitch], scratch);
        magnified.read(y, &row[2 * pitch], scratch);
        SHADEFIT_DISPATCH(linearise_row)(op, &row[2 * pitch], row.data(), &row[pitch], pitch);
        for (const auto& [user, share] : shares) {
          float* sum = &sums[2 * pitch * user];
          for (std::size_t x = 0; x < 2 * pitch; ++x) {
            sum[x] += share * row[x];
          }
        }
      }
      const auto shrink = SHADEFIT_DISPATCH(image::apply_taps, float);
      for (std::size_t y = begin; y < end; ++y) {
        shrink(view_of(across), &sums[2 * pitch * (y - begin)], row.data());
        shrink(view_of(across), &sums[2 * pitch * (y - begin) + pitch], &row[pitch]);
        for (std::size_t x = 0; x < width; ++x) {
          // Over black detail the slope vanishes, and a full step would overshoot.
          const float step = std::clamp(row[x] / (row[pitch + x] + 0.003F), -0.1F, 0.1F);
          moves[y * width + x] = reach * step + 0.25F * moves[y * width + x];
        }
      }
    });
    for (std::size_t i = 0; i < moves.size(); ++i) {
      s[i] = std::clamp(s[i] + moves[i], 0.0F, 1.0F);
    }
  }
}

void refine_bc1(Operator op, bool is_srgb, const float* t, const float* d, image::Size size,
                std::uint8_t* blocks) {
  const std::size_t across = size.width / 4;
  const std::size_t count = across * (size.height / 4);
  Bc1Group group{};
  for (std::size_t first = 0; first < count; first += kBlocksAtOnce) {
    const std::size_t lanes = std::min(kBlocksAtOnce, count - first);
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const std::size_t block = first + lane;
      const std::size_t corner = 4 * (block / across * size.width + block % across);
      for (int c = 0; c < 3; ++c) {
        for (int texel = 0; texel < 16; ++texel) {
          const std::size_t at = 3 * (corner + texel / 4 * size.width + texel % 4) + c;
          group.t[c][texel][lane] = t[at];
          group.d[c][texel][lane] = d[at];
        }
        for (int end = 0; end < 2; ++end) {
          const int colour = blocks[8 * block + 2 * end] | blocks[8 * block + 2 * end + 1] << 8;
          group.ends[c][end][lane] =
              static_cast<float>((colour >> kChannelShifts[c]) & (c == 1 ? 63 : 31));
        }
      }
    }
    SHADEFIT_DISPATCH(refine_bc1_group)(op, is_srgb, group);
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      pack_bc1(group, lane, blocks + 8 * (first + lane));
    }
  }
}

}  // namespace shadefit::detail_maps
