// A tree code, after Barnes and Hut 1986. The environment is a quadtree of clusters of light, each
// at the centre of its own energy. A tile of texels opens a cluster only if treating it as one
// point would cost too much of that tile's result. Nothing is sampled, so a sun makes no fireflies.
#include <algorithm>
#include <format>
#include <stdexcept>

#include "probe/environment.h"
#include "probe/gather_kernel.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::lights {
namespace {

using Point = Vec3<double>;

/// The error that one cluster may add, as a share of the darkest texel of the tile.
constexpr double kClusterError = 4e-5;
/// Light is cut off at the horizon, which is this squared chord away.
constexpr double kHorizon = 2.0;

/// A lobe's f cos with v = n, normalised, over the squared chord from n.
struct Kernel {
  std::vector<Line> lines;
  /// The largest first and second derivatives by the chord, from each knot outwards.
  std::vector<std::array<float, 2>> bounds;
  /// The chord past which it stays below half of its peak, or at most 0.5.
  double width = 0.0;

  Kernel(const lobes::Lobe& lobe, const Column& parameters) : lines(kKnots), bounds(kKnots + 1) {
    Column knots;
    Columns inputs(6 + parameters.size());
    for (std::uint32_t i = 0; i <= kKnots; ++i) {
      knots.push_back(std::bit_cast<float>((i + kKnotBias) << kKnotShift));
      const Point l = lobes::direction_at(max(1.0 - 0.5 * knots[i], 1e-9), 0.0);
      Column row{l.x, l.y, l.z, 0.0, 0.0, 1.0};
      row.append_range(parameters);
      for (std::size_t k = 0; k < row.size(); ++k) {
        inputs[k].push_back(row[k]);
      }
    }
    Column values = expr::evaluate_columns(lobe.tape(), inputs)[0];
    check_all("the value of " + lobe.name(), values, {});
    double total = 0.0;
    for (std::size_t i = 0; i <= kKnots; ++i) {
      values[i] *= knots[i] < kHorizon ? inputs[2][i] : 0.0;
      total += i == 0 ? kPi * knots[0] * values[0]
                      : 0.5 * kPi * (knots[i] - knots[i - 1]) * (values[i] + values[i - 1]);
    }
    checked("the albedo of " + lobe.name() + " from above", total, above(0));
    const double peak = std::ranges::max(values);
    double outer_slope = 0.0;
    for (std::size_t i = kKnots; i-- > 0;) {
      const double rise = (values[i + 1] - values[i]) / total;
      const double slope = rise / (knots[i + 1] - knots[i]);
      lines[i] = {static_cast<float>(values[i] / total - slope * knots[i]),
                  static_cast<float>(slope)};
      const double step = sqrt(knots[i + 1]) - sqrt(knots[i]);
      const double curvature = abs(std::exchange(outer_slope, rise / step) - rise / step) / step;
      bounds[i] = {std::max(bounds[i + 1][0], static_cast<float>(abs(rise / step))),
                   std::max(bounds[i + 1][1], static_cast<float>(curvature))};
      width = max(width, values[i] > 0.5 * peak ? min(sqrt(knots[i]), 0.5) : 0.0);
    }
  }

  [[nodiscard]] const std::array<float, 2>& bounds_beyond(float chord) const {
    return bounds[(std::bit_cast<std::uint32_t>(chord * chord + kFirstKnot) >> kKnotShift) -
                  kKnotBias];
  }
};

/// For each channel: the flux, and its sum of directions.
using Moments = std::array<Vec4<double>, 3>;

struct Cluster {
  Source source{};
  /// For each channel: the flux times its offset from the direction, and times its variance.
  std::array<float, 3> offset{}, variance{};

  Cluster() = default;
  explicit Cluster(const Moments& moments) {
    const Vec4<double> all = moments[0] + moments[1] + moments[2];
    const Point centre = Point{all.x, all.y, all.z} *
                         inverse_sqrt(all.x * all.x + all.y * all.y + all.z * all.z + 1e-300);
    std::ranges::copy(std::array{centre.x, centre.y, centre.z}, source.direction);
    for (std::size_t k = 0; k < 3; ++k) {
      const Point sum{moments[k].x, moments[k].y, moments[k].z};
      source.flux[k] = static_cast<float>(moments[k].w);
      offset[k] = static_cast<float>(length(cross(sum, centre)));
      variance[k] = static_cast<float>(max(moments[k].w - dot(sum, centre), 0.0));
    }
  }
};

class Tree {
 public:
  /// Its leaves are at most this wide.
  Tree(const Environment& environment, double leaf) {
    const Patches patches(environment, leaf);
    const auto block = static_cast<int>(leaf / patches.angle() + 1e-6);
    const int side = patches.rows() / patches.faces();
    Layer layer{(patches.columns() + block - 1) / block,
                (side + block - 1) / block,
                static_cast<float>(0.85 * block * patches.angle()),
                {}};
    std::vector<Moments> moments(static_cast<std::size_t>(patches.faces()) * layer.rows *
                                 layer.columns);
    parallel::for_each(moments.size() / layer.columns, [&](std::size_t index) {
      const int face = static_cast<int>(index) / layer.rows;
      const int first = static_cast<int>(index) % layer.rows * block;
      for (int row = first; row < std::min(first + block, side); ++row) {
        patches.along(face * side + row,
                      [&](int column, const Point& w, double area, const Point& radiance) {
                        Moments& sums = moments[index * layer.columns + column / block];
                        const Vec4<double> unit = Vec4<double>{w.x, w.y, w.z, 1.0} * area;
                        sums = {sums[0] + unit * radiance.x, sums[1] + unit * radiance.y,
                                sums[2] + unit * radiance.z};
                      });
      }
    });
    while (true) {
      layers_.emplace_back(layer).clusters = std::vector<Cluster>(moments.begin(), moments.end());
      if (layer.radius > 0.2F) {
        return;
      }
      const Layer fine = std::exchange(
          layer, {(layer.columns + 1) / 2, (layer.rows + 1) / 2, 2.0F * layer.radius, {}});
      std::vector<Moments> merged(static_cast<std::size_t>(patches.faces()) * layer.rows *
                                  layer.columns);
      for (int row = 0; row < patches.faces() * fine.rows; ++row) {
        for (int column = 0; column < fine.columns; ++column) {
          Moments& sums =
              merged[(row / fine.rows * layer.rows + row % fine.rows / 2) * layer.columns +
                     column / 2];
          std::ranges::transform(sums, moments[row * fine.columns + column], sums.begin(),
                                 std::plus());
        }
      }
      moments = std::move(merged);
    }
  }

  /// The sources for the texels within `reach` of `centre`. `opens(cluster, radius, nearest)`
  /// decides, from the shortest chord between the cluster and those texels.
  template <class Rule>
  void select(const Point& centre, double reach, Rule opens, std::vector<Source>& sources) const {
    const Vec3<float> from{static_cast<float>(centre.x), static_cast<float>(centre.y),
                           static_cast<float>(centre.z)};
    // GCC 15, which builds the Windows wheel, crashes on members in a recursive lambda.
    const auto& layers = layers_;
    const auto visit = [&](this const auto& self, std::size_t depth, int face, int row,
                           int column) -> void {
      const Layer& layer = layers[depth];
      const Cluster& cluster = layer.clusters[(face * layer.rows + row) * layer.columns + column];
      const auto& [x, y, z] = cluster.source.direction;
      const Vec3<float> gap = Vec3<float>{x, y, z} - from;
      const float nearest =
          std::max(std::sqrt(dot(gap, gap)) - static_cast<float>(reach) - layer.radius, 0.0F);
      if (nearest * nearest > kHorizon || std::ranges::max(cluster.source.flux) == 0.0F) {
        return;
      }
      if (depth == 0 || !opens(cluster, layer.radius, nearest)) {
        sources.push_back(cluster.source);
        return;
      }
      for (int down = 2 * row; down < std::min(2 * row + 2, layers[depth - 1].rows); ++down) {
        for (int across = 2 * column; across < std::min(2 * column + 2, layers[depth - 1].columns);
             ++across) {
          self(depth - 1, face, down, across);
        }
      }
    };
    sources.clear();
    const Layer& top = layers_.back();
    for (int i = 0; i < std::ssize(top.clusters); ++i) {
      visit(layers_.size() - 1, i / top.columns / top.rows, i / top.columns % top.rows,
            i % top.columns);
    }
  }

 private:
  struct Layer {
    /// Of each face.
    int columns, rows;
    float radius;
    std::vector<Cluster> clusters;
  };

  /// From the leaves up.
  std::vector<Layer> layers_;
};

/// A rough pass finds how dark the tile is, which sets the error that the real pass may make.
void fill_tile(const Tree& tree, const Kernel& kernel, Tile& tile, std::vector<Source>& sources) {
  const auto direction = [&](int i) {
    return Point{tile.directions[0][i], tile.directions[1][i], tile.directions[2][i]};
  };
  const Point centre = normalize(direction(0) + direction(kTileTexels - 1));
  double reach = 0.0;
  for (const int corner : {0, kTileSide - 1, kTileTexels - kTileSide, kTileTexels - 1}) {
    reach = max(reach, length(direction(corner) - centre));
  }
  const auto gather = [&](auto opens) {
    tree.select(centre, reach, opens, sources);
    SHADEFIT_DISPATCH(gather_sources)(kernel.lines.data(), sources.data(), sources.size(), tile);
  };
  gather([&](const Cluster& /*cluster*/, float radius, float nearest) {
    return radius > max(nearest, kernel.width);
  });

  const std::array darkest{std::ranges::min(tile.colours[0]), std::ranges::min(tile.colours[1]),
                           std::ranges::min(tile.colours[2])};
  // Near a map's poles there are more clusters, and their errors add up.
  const double share = kClusterError * max(safe_sqrt(1.0 - centre.y * centre.y), 0.25);
  std::array<float, 3> allowed{};
  std::ranges::transform(darkest, allowed.begin(), [&](float least) {
    return share * max(least, 0.01 * std::ranges::max(darkest));
  });
  gather([&](const Cluster& cluster, float /*radius*/, float nearest) {
    const auto& [slope, curvature] = kernel.bounds_beyond(nearest);
    bool is_too_coarse = false;
    for (std::size_t k = 0; k < 3; ++k) {
      is_too_coarse |=
          cluster.offset[k] * slope + 0.5F * cluster.variance[k] * curvature > allowed[k];
    }
    return is_too_coarse;
  });
}

std::vector<float> filtered(const Tree& tree, const Kernel& kernel, int size) {
  std::vector<float> cube(std::size_t{18} * size * size);
  const int tiles = (size + kTileSide - 1) / kTileSide;
  parallel::for_chunks(
      std::size_t{6} * tiles * tiles, tiles, [&](std::size_t begin, std::size_t end) {
        std::vector<Source> sources;
        for (auto index = static_cast<int>(begin); index < static_cast<int>(end); ++index) {
          const int face = index / tiles / tiles;
          // A tile that passes the face's edge repeats the last texel.
          const auto place = [&](int i) {
            return std::pair(std::min(index / tiles % tiles * kTileSide + i / kTileSide, size - 1),
                             std::min(index % tiles * kTileSide + i % kTileSide, size - 1));
          };
          Tile tile;
          for (int i = 0; i < kTileTexels; ++i) {
            const auto [row, column] = place(i);
            const Point w = cube_direction(face, (2.0 * column + 1.0) / size - 1.0,
                                           (2.0 * row + 1.0) / size - 1.0);
            std::tie(tile.directions[0][i], tile.directions[1][i], tile.directions[2][i]) =
                std::tuple(w.x, w.y, w.z);
          }
          fill_tile(tree, kernel, tile, sources);
          for (int i = 0; i < 3 * kTileTexels; ++i) {
            const auto [row, column] = place(i / 3);
            cube[3 * (static_cast<std::size_t>(face * size + row) * size + column) + i % 3] =
                tile.colours[i % 3][i / 3];
          }
        }
      });
  return cube;
}

}  // namespace

std::vector<std::vector<float>> prefilter(const Environment& environment, const lobes::Lobe& source,
                                          int size, int levels, const Columns& parameters) {
  validate(environment);
  checked("size", size, closed(1, 2048));
  checked("levels", levels, closed(1, std::bit_width(static_cast<unsigned>(size))));
  const lobes::Lobe lobe = source.grey();
  if (!lobe.traits().isotropic) {
    throw std::invalid_argument(lobe.name() +
                                " is anisotropic, and a probe needs an isotropic lobe");
  }
  for (std::size_t k = 0; k < lobe.parameters().size(); ++k) {
    checked("the number of values of " + lobe.parameters()[k].name, std::ssize(parameters.at(k)),
            closed(levels, levels));
    check_all(lobe.parameters()[k].name, parameters[k], lobe.parameters()[k].range);
  }
  std::vector<Kernel> kernels;
  // A lobe far narrower than a texel would fall between the texels' centres.
  const auto is_mirror = [&](int level) { return kernels[level].width < 0.5 / (size >> level); };
  double narrowest = 0.25;
  for (int level = 0; level < levels; ++level) {
    kernels.emplace_back(lobe, row_of(parameters, level));
    narrowest = is_mirror(level) ? narrowest : min(narrowest, kernels[level].width);
  }
  const Tree tree(environment, max(narrowest / 8.0, 0.003));
  std::vector<std::vector<float>> chain;
  for (int level = 0; level < levels; ++level) {
    chain.push_back(is_mirror(level) ? resampled(environment, size >> level)
                                     : filtered(tree, kernels[level], size >> level));
  }
  return chain;
}

}  // namespace shadefit::lights
