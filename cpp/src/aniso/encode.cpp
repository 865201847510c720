#include "shadefit/aniso/encode.h"

#include <algorithm>
#include <bit>

#include "aniso/encode_kernels.h"

namespace shadefit::aniso {
namespace {

// BC7's partitions into two subsets, from its specification. Bit i is the subset of texel i.
constexpr std::uint16_t kPartitions[64] = {
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80,
    0xe800, 0xffe8, 0xff00, 0xfff0, 0xf000, 0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310,
    0x3100, 0x8cce, 0x088c, 0x3110, 0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c, 0xaaaa,
    0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696, 0xa55a, 0x73ce, 0x13c8, 0x324c, 0x3bdc,
    0x6996, 0xc33c, 0x9966, 0x0660, 0x0272, 0x04e4, 0x4e40, 0x2720, 0xc936, 0x936c, 0x39c6,
    0x639c, 0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22};
// The texel of the second subset whose index is stored without its top bit.
constexpr int kAnchors[64] = {15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15,
                              15, 2,  8,  2,  2,  8,  8,  15, 2,  8,  2,  2,  8,  8,  2,  2,
                              15, 15, 6,  8,  2,  8,  15, 15, 2,  8,  2,  2,  2,  15, 15, 6,
                              6,  2,  6,  8,  15, 15, 2,  2,  15, 15, 15, 15, 15, 2,  2,  15};

/// The encoder's choice, or left and right halves if its block has no two subsets.
int partition_in(const std::uint8_t* block) {
  const int mode = std::countr_zero(block[0]);
  return mode == 1 || mode == 3 ? ((block[0] | block[1] << 8) >> (mode + 1)) & 63 : 0;
}

void pack_block(const BlockGroup& group, std::size_t lane, std::uint8_t* block) {
  const Bc7Mode& mode = kBc7Modes[static_cast<int>(group.mode[lane])];
  const int partition = partition_in(block);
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

void choose_codes(const float* matrices, std::size_t count, bool by_error, std::uint8_t* texels) {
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
    choose(group, by_error, codes);
    for (std::size_t i = 0; i < size; ++i) {
      for (const auto& channel : codes) {
        *texels++ = static_cast<std::uint8_t>(channel[i]);
      }
      *texels++ = 255;
    }
  }
}

void refine_bc7(const float* matrices, const std::uint8_t* decoded, image::Size size,
                std::uint8_t* blocks) {
  const std::size_t across = size.width / 4;
  const std::size_t count = across * (size.height / 4);
  BlockGroup group{};
  for (std::size_t first = 0; first < count; first += kGroup) {
    for (std::size_t lane = 0; lane < kGroup; ++lane) {
      const std::size_t block = std::min(first + lane, count - 1);
      const std::size_t corner = 4 * (block / across * size.width + block % across);
      const int subsets = kPartitions[partition_in(blocks + 16 * block)];
      for (int texel = 0; texel < 16; ++texel) {
        const std::size_t at = corner + texel / 4 * size.width + texel % 4;
        group.subset[texel][lane] = static_cast<float>((subsets >> texel) & 1);
        for (int channel = 0; channel < 3; ++channel) {
          group.matrices[texel][channel][lane] = matrices[3 * at + channel];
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
