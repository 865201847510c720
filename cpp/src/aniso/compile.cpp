#include "shadefit/aniso/compile.h"

#include <algorithm>
#include <atomic>
#include <ranges>

#include "aniso/chain.h"
#include "aniso/codes.h"
#include "aniso/layout.h"
#include "aniso/orient.h"
#include "aniso/stock_frame.h"
#include "shadefit/aniso/engines.h"
#include "shadefit/aniso/score.h"
#include "shadefit/math/random.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::aniso {
namespace {

using texture::Rows;
using Floats = texture::Image<float>;
using Views = std::vector<texture::ImageView<const float>>;

/// Directions get their signs in the largest level with at most this many texels.
constexpr std::size_t kOrientedTexels = 16384;
/// Below this anisotropy, a lobe has no direction of its own.
constexpr float kRound = 1e-3F;
/// Footprints of 8x8 texels are scored, as many as the time of a small compile allows.
constexpr std::size_t kScoredLevel = 3;
constexpr std::size_t kScoredFootprints = 32;
constexpr int kScoreSamples = 64;

Vec3<double> vector_at(const Floats& image, int y, int x) {
  return {image[y, x, 0], image[y, x, 1], image[y, x, 2]};
}

/// The sums and the peaks of three squared errors.
struct SquaredErrors {
  Vec3<double> sum{};
  Vec3<double> peak{};

  void add(const SquaredErrors& more) {
    sum = sum + more.sum;
    peak = max(peak, more.peak);
  }
};

class ChainEncoder {
 public:
  ChainEncoder(const Chain& chain, const Encoding& encoding, const texture::BlockEncoder& encoder)
      : chain_(chain),
        encoding_(with_lobe_shape(chain, encoding)),
        encoder_(encoder),
        layout_(layout_of(encoding_)),
        scored_level_(std::min(kScoredLevel, chain.sizes.size() - 1)),
        scored_normals_(chain.sizes[scored_level_], 3),
        scored_axes_(chain.sizes[scored_level_], 4) {
    result_.isotropic = encoding_.isotropic == true;
    result_.green_is_down = encoding.green_is_down.value_or(encoding.target == Shader::unreal);
  }

  Compiled run() && {
    const std::span<const texture::Size> sizes = chain_.sizes;
    const bool has_blocks = encoding_.compress.value_or(texture::is_whole_blocks(sizes[0]));
    result_.widened_for_alpha = has_blocks && !encoding_.compress && loses_alpha();
    const auto add_texture = [&](const Layout::Map& map, bool as_blocks) {
      const texture::Format format = as_blocks
                                         ? texture::Format::blocks_for(map.channels)
                                         : texture::Format{texture::Packing::unorm16, map.channels};
      result_.textures.emplace_back(map.role, texture::Encoded(format, sizes));
    };
    add_texture(layout_.normal, has_blocks);
    for (const Layout::Map& map : layout_.maps) {
      add_texture(map, has_blocks && !result_.widened_for_alpha);
    }
    result_.levels.resize(sizes.size());

    // Signs spread from one small level, down the chain and then up it.
    std::size_t anchor = 0;
    while (anchor + 1 < sizes.size() && sizes[anchor].texels() > kOrientedTexels) {
      ++anchor;
    }
    const Floats anchor_axes = encode_level(anchor, oriented_axes(anchor));
    Floats guide = anchor_axes;
    for (std::size_t level = anchor + 1; level < sizes.size(); ++level) {
      guide = encode_level(level, guide);
    }
    guide = anchor_axes;
    for (std::size_t level = anchor; level-- > 0;) {
      guide = encode_level(level, guide);
    }
    score_filter();
    return std::move(result_);
  }

 private:
  [[nodiscard]] LobeStrip read(std::size_t level, Rows rows) const {
    LobeStrip strip = chain_.read(level, rows);
    for (std::size_t i = 1; result_.green_is_down && i < strip.normal.size(); i += 3) {
      strip.normal.data_handle()[i] *= -1;
      strip.matrix.data_handle()[i] *= -1;
    }
    return strip;
  }

  /// The matrices that the textures should hold.
  [[nodiscard]] Floats goal_of(const LobeStrip& strip) const {
    static const texture::PerTexel kRounded("matrix", [](const Vec3<Expr>& matrix) {
      const Expr alpha_sq = square(square(isotropic_roughness(matrix)));
      return Vec3<Expr>{alpha_sq, Expr(0.0), alpha_sq};
    });
    return result_.isotropic ? kRounded({strip.matrix}) : strip.matrix;
  }

  [[nodiscard]] bool loses_alpha() const {
    std::atomic<bool> loses = false;
    for (std::size_t level = 0; level < chain_.sizes.size(); ++level) {
      texture::for_strips(chain_.sizes[level], [&](Rows rows) {
        if (!loses &&
            layout_.loses_alpha(goal_of(read(level, rows)), chain_.coverage(level, rows))) {
          loses = true;
        }
      });
    }
    return loses;
  }

  /// The direction of each texel times `length_of(anisotropy)`.
  template <class LengthOf>
  static Floats scaled_axes(const Floats& found, const LengthOf& length_of) {
    Floats axes(texture::size_of(found), 2);
    for (std::size_t i = 0; i < axes.size() / 2; ++i) {
      const float* texel = found.data_handle() + 3 * i;
      axes.data_handle()[2 * i] = texel[0] * length_of(texel[2]);
      axes.data_handle()[2 * i + 1] = texel[1] * length_of(texel[2]);
    }
    return axes;
  }

  /// Unit axes whose signs agree, or nothing if the shader needs none.
  [[nodiscard]] Floats oriented_axes(std::size_t level) const {
    if (!layout_.anisotropy) {
      return {};
    }
    static const texture::PerTexel kUnit("axis",
                                         [](const Vec2<Expr>& axis) { return normalize(axis); });
    const texture::Size size = chain_.sizes[level];
    const Floats found = (*layout_.anisotropy)({read(level, {0, size.height}).matrix});
    const Floats axes = scaled_axes(found, [](float anisotropy) { return anisotropy + kRound; });
    orient_axes(axes.data_handle(), size);
    return kUnit({axes});
  }

  /// Returns the level's signed axes, which take their signs from those of `guide`.
  Floats encode_level(std::size_t level, const Floats& guide) {
    const texture::Size size = chain_.sizes[level];
    const bool guides_another = !guide.empty() && (level > 0 || texture::size_of(guide) == size);
    Floats axes = guides_another ? Floats(size, 2) : Floats();
    const std::vector<Rows> strips = texture::strips_of(size);
    std::vector<SquaredErrors> errors(strips.size());
    parallel::for_each(strips.size(), [&](std::size_t i) {
      errors[i] = encode_strip(level, strips[i], guide, axes);
    });
    SquaredErrors all;
    for (const SquaredErrors& strip : errors) {
      all.add(strip);
    }
    const Vec3<double> rms = sqrt(all.sum / static_cast<double>(size.texels()));
    const Vec3<double> peak = sqrt(all.peak);
    result_.levels[level] = {
        size, {rms.x, peak.x}, {rms.y, peak.y}, {rms.z, peak.z}, chain_.repairs[level]};
    return axes;
  }

  SquaredErrors encode_strip(std::size_t level, Rows rows, const Floats& guide,
                             const Floats& level_axes) {
    static const texture::PerTexel kSquares(
        "normal, got_normal, matrix, got",
        [](const Vec3<Expr>& normal, const Vec3<Expr>& got_normal, const Vec3<Expr>& matrix,
           const Vec4<Expr>& got) {
          const Vec3<Expr> chord = got_normal - normal;
          const Axes<Expr> axes = principal_axes(matrix);
          return Vec3<Expr>{dot(chord, chord) * square(180 / kPi),
                            square(got.x - sqrt(axes.alpha_t_sq)),
                            square(got.y - sqrt(axes.alpha_b_sq))};
        });
    const auto keep = [&](const Floats& strip, const Floats& whole) {
      std::ranges::copy(texture::values_of(strip), &whole[rows.first, 0, 0]);
    };
    const LobeStrip lobes = read(level, rows);
    const Floats matrix = goal_of(lobes);
    std::vector<Floats> inputs{matrix};
    if (layout_.anisotropy) {
      const Floats axes = scaled_axes((*layout_.anisotropy)({matrix}), [](float anisotropy) {
        return anisotropy > kRound ? 1.0F : 0.0F;
      });
      texture::Channels nearest = texture::channels_of(guide);
      nearest[0].blends = nearest[1].blends = false;
      follow_guides(axes.data_handle(),
                    texture::resized(nearest, chain_.sizes[level], rows).data_handle(),
                    texture::size_of(axes));
      if (!level_axes.empty()) {
        keep(axes, level_axes);
      }
      inputs.insert(inputs.end(), {axes, chain_.metallic(level, rows)});
    }

    texture::Encoded& normals = result_.textures[0].second;
    const Floats got_normal =
        layout_.decode_normal({texture::store(layout_.normal.texel({lobes.normal}), normals.format,
                                              normals.strip(level, rows), encoder_)});
    std::vector<Floats> texels;
    for (const Layout::Map& map : layout_.maps) {
      texture::Encoded& to = result_.textures[1 + texels.size()].second;
      const bool fits_lobes =
          !layout_.anisotropy && to.format.has_blocks() && encoding_.codes == Codes::error;
      texels.push_back(fits_lobes ? store_lobes(matrix, encoding_.target == Shader::compact,
                                                to.strip(level, rows), encoder_)
                                  : texture::store(map.texel(Views(std::from_range, inputs)),
                                                   to.format, to.strip(level, rows), encoder_));
    }
    const Floats got = layout_.decode_lobe(Views(std::from_range, texels));
    if (level == scored_level_) {
      keep(got_normal, scored_normals_);
      keep(got, scored_axes_);
    }

    const Floats squares = kSquares({lobes.normal, got_normal, matrix, got});
    SquaredErrors errors;
    for (int y = 0; y < rows.count(); ++y) {
      for (int x = 0; x < chain_.sizes[level].width; ++x) {
        errors.add({vector_at(squares, y, x), vector_at(squares, y, x)});
      }
    }
    return errors;
  }

  /// The covered lobes of the top level that lie under a texel of the scored one.
  [[nodiscard]] std::vector<Lobe<double>> footprint_of(int row, int column) const {
    const texture::Size top = chain_.sizes[0];
    const texture::Size size = chain_.sizes[scored_level_];
    const Rows rows{row * top.height / size.height, (row + 1) * top.height / size.height};
    const LobeStrip lobes = read(0, rows);
    const Floats coverage = chain_.coverage(0, rows);
    std::vector<Lobe<double>> footprint;
    for (int y = 0; y < rows.count(); ++y) {
      for (int x = column * top.width / size.width; x < (column + 1) * top.width / size.width;
           ++x) {
        if (coverage[y, x, 0] > 0) {
          footprint.push_back({vector_at(lobes.normal, y, x), vector_at(lobes.matrix, y, x)});
        }
      }
    }
    return footprint;
  }

  void score_filter() {
    const texture::Size size = chain_.sizes[scored_level_];
    const std::size_t count = scored_level_ > 0 ? std::min(kScoredFootprints, size.texels()) : 0;
    std::vector<std::vector<Lobe<double>>> footprints;
    std::vector<Lobe<double>> filtered;
    std::vector<Lobe<double>> stored;
    Random random(2020, 0);
    for (std::size_t i = 0; i < count; ++i) {
      // One texel is drawn from each of `count` equal runs of the level.
      const auto texel =
          static_cast<int>(i * size.texels() / count + random.below(size.texels() / count));
      const int y = texel / size.width;
      const int x = texel % size.width;
      std::vector<Lobe<double>> footprint = footprint_of(y, x);
      if (footprint.empty()) {
        continue;
      }
      footprints.push_back(std::move(footprint));
      const LobeStrip row = read(scored_level_, {y, y + 1});
      filtered.push_back({vector_at(row.normal, 0, x), vector_at(row.matrix, 0, x)});
      const float* axes = &scored_axes_[y, x, 0];
      const Vec3<double> matrix =
          matrix_on_axis<double>(square(axes[0]), square(axes[1]), {axes[2], axes[3]});
      const bool keeps_normal = result_.isotropic || !loses_normal_map(encoding_.target);
      stored.push_back({keeps_normal ? vector_at(scored_normals_, y, x) : kGeometricNormal,
                        clamped_matrix(matrix)});
    }
    if (!footprints.empty()) {
      result_.score = {static_cast<int>(scored_level_),
                       mean_total_variation(footprints, filtered, kScoreSamples),
                       mean_total_variation(footprints, stored, kScoreSamples)};
    }
  }

  const Chain& chain_;
  Encoding encoding_;
  const texture::BlockEncoder& encoder_;
  Layout layout_;
  /// What the shader gets from the level that is scored.
  std::size_t scored_level_;
  Floats scored_normals_;
  Floats scored_axes_;
  Compiled result_;
};

}  // namespace

Compiled compile(const Material& material, const Encoding& encoding, const Filter& filter,
                 const texture::BlockEncoder& encoder) {
  return ChainEncoder(Chain(material, filter), encoding, encoder).run();
}

Compiled encode_mips(std::span<const LobeImages> levels, const Encoding& encoding,
                     const texture::BlockEncoder& encoder) {
  return ChainEncoder(Chain(levels), encoding, encoder).run();
}

}  // namespace shadefit::aniso
