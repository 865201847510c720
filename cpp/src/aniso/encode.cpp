#include "shadefit/aniso/encode.h"

#include <algorithm>

#include "aniso/encode_kernels.h"

namespace shadefit::aniso {
namespace {

// The texel of the second subset whose index is stored without its top bit.
constexpr int kAnchors[64] = {15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15,
                              15, 2,  8,  2,  2,  8,  8,  15, 2,  8,  2,  2,  8,  8,  2,  2,
                              15, 15, 6,  8,  2,  8,  15, 15, 2,  8,  2,  2,  2,  15, 15, 6,
                              6,  2,  6,  8,  15, 15, 2,  2,  15, 15, 15, 15, 15, 2,  2,  15};

void pack_block(const BlockGroup& group, std::size_t lane, std::uint8_t* block) {
  const Bc7Mode& mode = kBc7Modes[static_cast<int>(group.mode[lane])];
  const int partition = static_cast<int>(group.partition[lane]);
  const int anchors[2] = {0, mode.subsets == 2 ? kAnchors[partition] : 0};
  const int last = (1 << mode.index_bits) - 1;
  const auto index = [&](int texel) { return static_cast<int>(group.indices[texel][lane]); };
  // An anchor's index must be in the lower half, which swapping the ends brings about.
  const int swaps[2] = {index(anchors[0]) > last / 2 ? 1 : 0, index(anchors[1]) > last / 2 ? 1 : 0};
  const auto endpoint = [&](int end, int channel) {
    return static_cast<int>(group.endpoints[end / 2][(end % 2) ^ swaps[end / 2]][channel][lane]);
  };

  std::uint64_t pending = 0;
  int held = 0;
  const auto put = [&](int value, int bits) {
    pending |= static_cast<std::uint64_t>(value) << held;
    for (held += bits; held >= 8; held -= 8, pending >>= 8) {
      *block++ = static_cast<std::uint8_t>(pending);
    }
  };
  put(1 << mode.number, mode.number + 1);
  if (mode.subsets == 2) {
    put(partition, 6);
  }
  for (int channel = 0; channel < 3; ++channel) {
    for (int end = 0; end < 2 * mode.subsets; ++end) {
      put(endpoint(end, channel) >> 1, mode.endpoint_bits);
    }
  }
  if (mode.number == 6) {
    put(0x3fff, 14);  // Both ends of alpha.
  }
  for (int end = 0; end < 2 * mode.subsets; end += mode.ends_share_parity ? 2 : 1) {
    put(endpoint(end, 0) & 1, 1);
  }
  for (int texel = 0; texel < 16; ++texel) {
    const int subset = mode.subsets == 2 ? (kPartitions[partition] >> texel) & 1 : 0;
    put(index(texel) ^ (swaps[subset] * last),
        mode.index_bits - (texel == anchors[subset] ? 1 : 0));
  }
}

}  // namespace

void choose_codes(const float* matrices, std::size_t count, std::uint8_t* texels) {
  const auto choose = SHADEFIT_DISPATCH(choose_group_codes);
  float group[3][kGroup] = {};
  float codes[3][kGroup];
  for (std::size_t first = 0; first < count; first += kGroup) {
    const std::size_t size = std::min(kGroup, count - first);
    for (std::size_t i = 0; i < size; ++i, matrices += 3) {
      for (int entry = 0; entry < 3; ++entry) {
        group[entry][i] = matrices[entry];
      }
    }
    choose(group, codes);
    for (std::size_t i = 0; i < size; ++i) {
      for (const auto& channel : codes) {
        *texels++ = static_cast<std::uint8_t>(channel[i]);
      }
      *texels++ = 255;
    }
  }
}

void refine_bc7(BlockGoal goal, const float* values, const std::uint8_t* decoded, image::Size size,
                std::uint8_t* blocks) {
  const std::size_t across = size.width / 4;
  const std::size_t count = across * (size.height / 4);
  BlockGroup group{};
  group.goal = goal;
  for (std::size_t first = 0; first < count; first += kGroup) {
    for (std::size_t lane = 0; lane < kGroup; ++lane) {
      const std::size_t block = std::min(first + lane, count - 1);
      const std::size_t corner = 4 * (block / across * size.width + block % across);
      for (int texel = 0; texel < 16; ++texel) {
        const std::size_t at = corner + texel / 4 * size.width + texel % 4;
        for (int channel = 0; channel < 3; ++channel) {
          group.values[texel][channel][lane] = values[3 * at + channel];
          group.decoded[texel][channel][lane] = decoded[4 * at + channel];
        }
      }
    }
    SHADEFIT_DISPATCH(refine_group)(group);
    for (std::size_t lane = 0; lane < std::min(kGroup, count - first); ++lane) {
      if (group.mode[lane] >= 0) {
        pack_block(group, lane, blocks + 16 * (first + lane));
      }
    }
  }
}

}  // namespace shadefit::aniso
