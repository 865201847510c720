#include "shadefit/fuzz/slab.h"

#include <algorithm>
#include <stdexcept>

#include "fuzz/domains.h"
#include "fuzz/slab_kernel.h"
#include "shadefit/fuzz/fits.h"
#include "shadefit/math/random.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::fuzz {
namespace {

/// Per walker: few enough that float32 sums stay exact to 1e-5, and Ctrl-C stays quick.
constexpr std::uint64_t kPathsPerWalker = 256;
constexpr std::size_t kSums = 12;

template <class T>
struct Slab {
  Vec3<T> t, u, v, albedo, base_albedo;
  T density, alpha;
  SHADER_STRUCT(Slab, t, u, v, albedo, base_albedo, density, alpha);
};

}  // namespace

const expr::Formula& slab_arguments() {
  const auto about_normal = [](Float3 n, Float3 t, Float3 u, Float3 v, Float3 albedo,
                               const Expr& density, const Expr& alpha, Float3 base_albedo) {
    const Vec3<Expr> x =
        normalize(cross(n, select(abs(n.x) < 0.6, Vec3<Expr>{1, 0, 0}, Vec3<Expr>{0, 1, 0})));
    const auto local = [&](Float3 w) {
      return normalize(Vec3<Expr>{dot(w, x), dot(w, cross(n, x)), dot(w, n)});
    };
    return Slab<Expr>{local(t), local(u), local(v), albedo, base_albedo, density, alpha};
  };
  static const expr::Formula formula(
      expr::define("walk", {}, "n, t, u, v, albedo, density, alpha, base_albedo", about_normal),
      {{"n", expr::unit_vector()},
       {"t", expr::unit_vector()},
       {"u", expr::unit_vector()},
       {"v", expr::unit_vector()},
       {"albedo", closed(0, 1)},
       {"base_albedo", closed(0, 1)},
       {"density", closed(0, 100)},
       {"alpha", shape_range(Phase::sggx)}});
  return formula;
}

Columns walk_slab(const Columns& lanes, const WalkOptions& options) {
  const double paths = checked("paths", static_cast<double>(options.paths), closed(2, 1e12));
  checked("max_events", options.max_events, at_least(0));
  if (lanes.size() != kSlabLanes) {
    throw std::invalid_argument("walk_slab takes the results of slab_arguments");
  }
  const std::size_t rows = row_count(lanes);
  const std::size_t per_row = (options.paths + kPathsPerWalker - 1) / kPathsPerWalker;
  Columns sums(kSums, Column(rows));

  // Waves bound the memory, and add up in one order whatever the threads did.
  constexpr std::size_t kWave = 4096 * std::size_t{kWalkers};
  for (std::size_t first = 0; first < rows * per_row; first += kWave) {
    const std::size_t count = std::min(kWave, rows * per_row - first);
    std::vector<Walkers> groups((count + kWalkers - 1) / kWalkers);
    const parallel::Stage stage(static_cast<double>(first) / static_cast<double>(rows * per_row));
    parallel::for_each(groups.size(), [&](std::size_t index) {
      Walkers& group = groups[index];
      for (int k = 0; k < kWalkers; ++k) {
        const std::size_t walker = first + std::min(index * kWalkers + k, count - 1);
        const std::size_t row = walker / per_row;
        for (int lane = 0; lane < kSlabLanes; ++lane) {
          group.arguments[lane][k] = static_cast<float>(lanes[lane][row]);
        }
        const bool is_lit = options.uniform_light || lanes[5][row] > 0.0;
        const std::uint64_t share = (options.paths + walker % per_row) / per_row;
        group.paths[k] = is_lit ? static_cast<float>(share) : 0.0F;
        Random random(options.seed, walker);
        for (auto& state : group.random) {
          state[k] = static_cast<std::uint32_t>(random.bits());
        }
      }
      SHADEFIT_DISPATCH(trace_paths)(group, options.max_events, options.uniform_light);
    });
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t sum = 0; sum < kSums; ++sum) {
        sums[sum][(first + i) / per_row] += groups[i / kWalkers].sums[sum][i % kWalkers];
      }
    }
  }

  for (const std::size_t mean : {0, 1, 2, 6, 7, 8}) {
    for (std::size_t row = 0; row < rows; ++row) {
      const double share = mean < 6 || lanes[8][row] > 0.0 ? 1.0 / paths : 0.0;
      sums[mean][row] *= share;
      sums[mean + 3][row] =
          safe_sqrt((sums[mean + 3][row] * share - square(sums[mean][row])) / (paths - 1.0));
    }
  }
  return sums;
}

}  // namespace shadefit::fuzz
