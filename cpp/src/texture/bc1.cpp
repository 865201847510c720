#include "texture/bc1.h"

#include <cstring>

namespace shadefit::texture {
namespace {

constexpr std::array<int, 3> kBc1Shifts{11, 5, 0};

}  // namespace

Bc1Ends bc1_ends(const std::uint8_t* block) {
  Bc1Ends ends{};
  for (int i = 0; i < 6; ++i) {
    const int colour = block[i / 3 * 2] | block[i / 3 * 2 + 1] << 8;
    ends[i / 3][i % 3] = colour >> kBc1Shifts[i % 3] & kBc1Tops[i % 3];
  }
  return ends;
}

void pack_bc1(const Bc1Ends& ends, const std::array<int, 16>& thirds, std::uint8_t* block) {
  std::uint64_t colours[2] = {};
  for (int i = 0; i < 6; ++i) {
    colours[i / 3] |= static_cast<std::uint64_t>(ends[i / 3][i % 3]) << kBc1Shifts[i % 3];
  }
  // Four colours need the larger end first. Equal ends mean three and black, so use only the first.
  std::uint64_t bits = std::max(colours[0], colours[1]) | std::min(colours[0], colours[1]) << 16U;
  for (int i = 0; i < 16 && colours[0] != colours[1]; ++i) {
    constexpr std::uint64_t kIndexOfThird[4] = {0, 2, 3, 1};
    bits |= kIndexOfThird[colours[0] > colours[1] ? thirds[i] : 3 - thirds[i]] << (32 + 2 * i);
  }
  std::memcpy(block, &bits, 8);
}

void encode_bc1(const BlockTexels<std::uint8_t>& texels, std::uint8_t* block) {
  std::array<Vec3<double>, 16> colours{};
  for (int i = 0; i < 16; ++i) {
    colours[i] = Vec3<double>{1.0 * texels[i, 0], 1.0 * texels[i, 1], 1.0 * texels[i, 2]} / 255.0;
  }
  const Vec3<double> tops{kBc1Tops[0], kBc1Tops[1], kBc1Tops[2]};
  Bc1Ends ends{};
  Vec3<double> stored[2];
  Vec3<double> from = colours[0];
  for (int end = 0; end < 2; ++end) {
    from = std::ranges::max(colours, {}, [&](const auto& c) { return dot(c - from, c - from); });
    const Vec3<double> code = floor(from * tops + 0.5);
    ends[end] = {static_cast<int>(code.x), static_cast<int>(code.y), static_cast<int>(code.z)};
    stored[end] = code / tops;
  }
  const Vec3<double> span = stored[1] - stored[0];
  std::array<int, 16> thirds{};
  for (int i = 0; i < 16; ++i) {
    const double along = dot(colours[i] - stored[0], span) / max(dot(span, span), 1e-9);
    thirds[i] = static_cast<int>(floor(3 * saturate(along) + 0.5));
  }
  pack_bc1(ends, thirds, block);
}

void decode_bc1(const std::uint8_t* block, const BlockTexels<float>& texels) {
  const Bc1Ends ends = bc1_ends(block);
  const bool has_four_colours = ends[0] > ends[1];
  float palette[4][3];
  for (int c = 0; c < 3; ++c) {
    const auto sixths = [&](int k) {
      const int code =
          (255 * ((6 - k) * ends[0][c] + k * ends[1][c]) + 3 * kBc1Tops[c]) / (6 * kBc1Tops[c]);
      return static_cast<float>(code) * (1.0F / 255);
    };
    palette[0][c] = sixths(0);
    palette[1][c] = sixths(6);
    palette[2][c] = sixths(has_four_colours ? 2 : 3);
    palette[3][c] = has_four_colours ? sixths(4) : 0.0F;
  }
  for (int i = 0; i < 16; ++i) {
    std::copy_n(palette[block[4 + i / 4] >> (i % 4 * 2) & 3], 3, &texels[i, 0]);
  }
}

}  // namespace shadefit::texture
