#include "texture/bc7.h"

#include <algorithm>

#include "texture/block_grid.h"

namespace shadefit::texture {
namespace {

// The texel of the second subset whose index is stored without its top bit.
constexpr int kAnchors[64] = {15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15,
                              15, 2,  8,  2,  2,  8,  8,  15, 2,  8,  2,  2,  8,  8,  2,  2,
                              15, 15, 6,  8,  2,  8,  15, 15, 2,  8,  2,  2,  2,  15, 15, 6,
                              6,  2,  6,  8,  15, 15, 2,  2,  15, 15, 15, 15, 15, 2,  2,  15};

/// Appends fields to a block, lowest bit first.
struct BitWriter {
  std::uint8_t* next;
  std::uint64_t pending = 0;
  int held = 0;

  void operator()(int value, int bits) {
    pending |= static_cast<std::uint64_t>(value) << held;
    for (held += bits; held >= 8; held -= 8, pending >>= 8) {
      *next++ = static_cast<std::uint8_t>(pending);
    }
  }
};

/// Mode 5 has 7-bit ends, and a third of the way between two of them it reaches every byte.
void pack_uniform_block(const BlockTexels<std::uint8_t>& texels, std::uint8_t* block) {
  static constexpr auto kEndsOfByte = [] {
    const auto expand = [](int end) { return end << 1 | end >> 6; };
    std::array<std::array<int, 2>, 256> ends{};
    for (int gap = 3; gap >= -3; --gap) {
      for (int first = std::max(0, -gap); first < std::min(128, 128 - gap); ++first) {
        ends[(43 * expand(first) + 21 * expand(first + gap) + 32) >> 6] = {first, first + gap};
      }
    }
    return ends;
  }();
  BitWriter put{block};
  put(1 << 5, 8);
  for (int channel = 0; channel < 3; ++channel) {
    for (const int end : kEndsOfByte[texels[0, channel]]) {
      put(end, 7);
    }
  }
  put(0xffff, 16);  // Both ends of alpha.
  for (int texel = 0; texel < 16; ++texel) {
    put(1, texel == 0 ? 1 : 2);
  }
  put(0, 31);  // Alpha's indices.
}

bool is_uniform(const BlockTexels<std::uint8_t>& texels) {
  for (int i = 1; i < 16; ++i) {
    if (!std::equal(&texels[0, 0], &texels[0, 3], &texels[i, 0])) {
      return false;
    }
  }
  return true;
}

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

  BitWriter put{block};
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

Image<float> store_bc7(const Image<std::uint8_t>& codes, Size size, const Image<float>& goals,
                       const std::function<void(BlockGroup&)>& refit, std::span<std::uint8_t> bytes,
                       const BlockEncoder& encoder) {
  const Size whole = size_of(codes);
  const Image<std::uint8_t> decoded = framed(codes, whole);
  if (encoder) {
    encoder(Packing::bc7, decoded, bytes);
  }
  std::vector<std::size_t> varied;
  for (std::size_t block = 0; block < whole.texels() / 16; ++block) {
    const BlockTexels texels(codes, block);
    if (!is_uniform(texels)) {
      varied.push_back(block);
      continue;
    }
    pack_uniform_block(texels, &bytes[16 * block]);
    const BlockTexels result(decoded, block);
    for (int i = 0; i < 16; ++i) {
      std::copy_n(&texels[0, 0], 3, &result[i, 0]);
    }
  }

  BlockGroup group{};
  const auto load = [](const auto& texels, float (&to)[16][3][kGroup], std::size_t lane) {
    for (int i = 0; i < 16; ++i) {
      for (int channel = 0; channel < 3; ++channel) {
        to[i][channel][lane] = texels[i, channel];
      }
    }
  };
  for (std::size_t first = 0; first < varied.size(); first += kGroup) {
    const auto blocks = std::span(varied).subspan(first, std::min(kGroup, varied.size() - first));
    for (std::size_t lane = 0; lane < blocks.size(); ++lane) {
      if (goals.empty()) {
        load(BlockTexels(codes, blocks[lane]), group.goals, lane);
      } else {
        load(BlockTexels(goals, blocks[lane]), group.goals, lane);
      }
      load(BlockTexels(decoded, blocks[lane]), group.decoded, lane);
    }
    group.has_decoded = static_cast<bool>(encoder);
    std::ranges::fill(group.mode, -1.0F);
    refit(group);
    for (std::size_t lane = 0; lane < blocks.size(); ++lane) {
      if (group.mode[lane] < 0) {
        continue;
      }
      pack_block(group, lane, &bytes[16 * blocks[lane]]);
      const BlockTexels result(decoded, blocks[lane]);
      for (int i = 0; i < 16; ++i) {
        for (int channel = 0; channel < 3; ++channel) {
          result[i, channel] = static_cast<std::uint8_t>(group.decoded[i][channel][lane]);
        }
      }
    }
  }
  Channels colour = channels_of(at_size(decoded, size));
  colour.pop_back();
  return resized(colour, size);
}

}  // namespace shadefit::texture
