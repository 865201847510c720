// The chain is made in bands of rows. A row of a level pulls the rows that it needs from the level
// above, so moments stay in the cache, and only every fifth level's are kept whole.
#include "shadefit/aniso/filter.h"

#include <algorithm>
#include <stdexcept>

#include "aniso/estimation.h"
#include "aniso/filter_kernels.h"
#include "shadefit/parallel/parallel.h"
#include "texture/row_kernels.h"

namespace shadefit::aniso {
namespace {

using texture::Size;
using texture::Taps;

constexpr std::size_t kLevelsPerPass = 5;

/// The extra batch keeps the planes of a row out of each other's cache sets.
std::size_t pitch_for(Size size) { return texture::padded(size.width) + 16; }

/// A material's channels at its size, in the order of InputPlane.
struct Source {
  Source(const Material& m, Method method)
      : size(m.size),
        settings{method, m.normal_z.has_value(), m.is_alpha, Second::nothing,
                 m.angle.size != Size{1, 1}} {
    if (m.strength || m.roughness_b) {
      settings.second = m.strength ? Second::strength : Second::roughness;
    }
    const texture::Channel unused = texture::constant_channel(0);
    for (const texture::Channel& channel :
         {m.normal_x, m.normal_y, m.normal_z.value_or(unused), m.roughness,
          m.strength.value_or(m.roughness_b.value_or(unused)), m.direction_x, m.direction_y,
          m.angle, m.coverage}) {
      channels.emplace_back(channel, m.size, m.wraps);
    }
  }

  Size size;
  LiftSettings settings;
  std::vector<texture::Resampled> channels;
};

/// One thread's way into a Source.
template <class Real>
class SourceRows {
 public:
  explicit SourceRows(const Source& source) : source_(source) {}

  void lift(int y, Real* lobes, Real* moments, Repairs& repairs) {
    const std::size_t pitch = pitch_for(source_.size);
    const bool is_first = inputs_.empty();
    inputs_.resize(kInputPlanes * pitch);
    for (std::size_t plane = 0; plane < kInputPlanes; ++plane) {
      if (is_first || !source_.channels[plane].is_constant()) {
        source_.channels[plane].read(y, &inputs_[plane * pitch], scratch_);
      }
    }
    SHADEFIT_DISPATCH(lift_row, Real)
    (source_.settings, inputs_.data(), source_.size.width, pitch, lobes, moments, repairs);
  }

  /// Of the row that was last lifted.
  [[nodiscard]] const Real* coverage() const {
    return &inputs_[kCoverage * pitch_for(source_.size)];
  }

 private:
  const Source& source_;
  std::vector<Real> inputs_;
  std::vector<Real> scratch_;
};

template <class Real>
struct Level {
  Size size;
  LevelView<Real> out;
  /// From the level above.
  Taps across = {};
  Taps down = {};
  std::vector<Repairs> row_repairs = {};
  /// Filled only in the last level of a pass.
  std::vector<Real> moments = {};

  [[nodiscard]] std::size_t row_values() const { return kMomentPlanes * pitch_for(size); }
};

/// Rows [begin, end) of a pass's last level, and the rows above whose centres they cover. Rows of
/// a neighbouring band are computed again where a kernel reaches them, but are not written.
template <class Real>
class Band {
 public:
  Band(const Source& source, std::span<Level<Real>> levels, int begin, int end)
      : method_(source.settings.method),
        source_(source),
        levels_(levels),
        begin_(begin),
        end_(end),
        caches_(levels.size()),
        lobes_(kLobePlanes * pitch_for(levels[0].size)),
        tall_(levels[0].row_values()) {}

  void run() {
    Level<Real>& last = levels_.back();
    for (int y = begin_; y < end_; ++y) {
      compute(levels_.size() - 1, y, &last.moments[y * last.row_values()]);
    }
  }

 private:
  struct Cached {
    int y = -1;
    std::int64_t last_use = 0;
    std::vector<Real> values;
  };

  const Real* row(std::size_t index, int y) {
    const Level<Real>& level = levels_[index];
    if (index == 0 && !level.moments.empty()) {
      return &level.moments[y * level.row_values()];
    }
    std::vector<Cached>& cache = caches_[index];
    cache.resize(levels_[index + 1].down.count);
    auto slot = std::ranges::find(cache, y, &Cached::y);
    if (slot == cache.end()) {
      slot = std::ranges::min_element(cache, {}, &Cached::last_use);
      slot->y = y;
      slot->values.resize(level.row_values());
      compute(index, y, slot->values.data());
    }
    slot->last_use = ++clock_;
    return slot->values.data();
  }

  void compute(std::size_t index, int y, Real* moments) {
    Level<Real>& level = levels_[index];
    const auto band_row = (2 * y + 1) * levels_.back().size.height / (2 * level.size.height);
    const bool owned = begin_ <= band_row && band_row < end_;
    const bool writes = owned && level.out.normal != nullptr;
    Repairs repairs;
    if (index == 0) {
      source_.lift(y, writes ? lobes_.data() : nullptr, moments, repairs);
    } else {
      shrink(index, y, moments);
      SHADEFIT_DISPATCH(finish_row, Real)
      (method_, moments, level.size.width, pitch_for(level.size), lobes_.data(), repairs);
    }
    if (owned) {
      level.row_repairs[y] = repairs;
    }
    if (writes) {
      write_lobes(lobes_.data(), level.size.width, pitch_for(level.size), y, level.out);
    }
  }

  void shrink(std::size_t index, int y, Real* moments) {
    const auto merge = SHADEFIT_DISPATCH(merge_rows, Real);
    const auto pick = SHADEFIT_DISPATCH(texture::pick, Real);
    const Level<Real>& level = levels_[index];
    const Size above = levels_[index - 1].size;
    const Real* rows[kMaxTaps];
    Real weights[kMaxTaps];
    for (int tap = 0; tap < level.down.count; ++tap) {
      rows[tap] = row(index - 1, level.down.index[level.down.at(tap, y)]);
      weights[tap] = static_cast<Real>(level.down.weight[level.down.at(tap, y)]);
    }
    merge(rows, weights, level.down.count, above.width, pitch_for(above), tall_.data());

    const Taps& across = level.across;
    const std::size_t pitch = pitch_for(level.size);
    picked_.resize(std::max(picked_.size(), across.count * level.row_values()));
    for (int tap = 0; tap < across.count; ++tap) {
      Real* part = &picked_[tap * level.row_values()];
      for (std::size_t plane = 0; plane < kMomentPlanes; ++plane) {
        pick(&tall_[plane * pitch_for(above) + (across.halves ? tap : 0)],
             across.halves ? nullptr : &across.index[across.at(tap, 0)], across.size,
             part + plane * pitch);
      }
      for (int x = 0; x < across.size && !across.halves; ++x) {
        part[x] *= static_cast<Real>(across.weight[across.at(tap, x)]);
      }
      rows[tap] = part;
      weights[tap] = across.halves ? Real(0.5) : Real(1);
    }
    merge(rows, weights, across.count, across.size, pitch, moments);
  }

  Method method_;
  SourceRows<Real> source_;
  std::span<Level<Real>> levels_;
  int begin_;
  int end_;
  std::vector<std::vector<Cached>> caches_;
  std::int64_t clock_ = 0;
  std::vector<Real> lobes_;
  /// A row merged down the columns, and its taps side by side.
  std::vector<Real> tall_;
  std::vector<Real> picked_;
};

template <class Real>
void run_pass(const Source& source, std::span<Level<Real>> levels) {
  Level<Real>& last = levels.back();
  last.moments.resize(last.size.height * last.row_values());
  const std::size_t texels_per_row =
      static_cast<std::size_t>(levels[0].size.width) * levels[0].size.height / last.size.height;
  const std::size_t grain =
      std::max<std::size_t>(last.size.height / 32, 32768 / texels_per_row + 1);
  parallel::for_chunks(last.size.height, grain, [&](std::size_t begin, std::size_t end) {
    Band<Real>(source, levels, static_cast<int>(begin), static_cast<int>(end)).run();
  });
}

/// Parameter estimation has no moments to carry from level to level.
template <class Real>
void run_estimation(const Source& source, Kernel kernel, texture::Wraps wraps,
                    std::span<Level<Real>> levels) {
  const Size top = source.size;
  const std::size_t pitch = pitch_for(top);
  Estimator<Real> estimator(top, pitch);
  parallel::for_chunks(top.height, 1 + 32768 / top.width, [&](std::size_t begin, std::size_t end) {
    SourceRows<Real> rows(source);
    std::vector<Real> lobes(kLobePlanes * pitch);
    for (auto y = static_cast<int>(begin); y < static_cast<int>(end); ++y) {
      rows.lift(y, lobes.data(), nullptr, levels[0].row_repairs[y]);
      estimator.add_top_row(y, lobes.data(), rows.coverage());
      if (levels[0].out.normal != nullptr) {
        write_lobes(lobes.data(), top.width, pitch, y, levels[0].out);
      }
    }
  });
  for (Level<Real>& level : levels.subspan(1)) {
    level.row_repairs[0].clamped =
        estimator.fill(footprint_taps(kernel, top.width, level.size.width, wraps.u),
                       footprint_taps(kernel, top.height, level.size.height, wraps.v), level.out);
  }
}

}  // namespace

Repairs& Repairs::operator+=(const Repairs& more) {
  not_finite += more.not_finite;
  normals += more.normals;
  roughness += more.roughness;
  directions += more.directions;
  clamped += more.clamped;
  return *this;
}

template <class Real>
std::vector<Repairs> filter_mips(const Material& material, Method method, Kernel kernel,
                                 std::span<const LevelView<Real>> views) {
  const std::vector<Size> sizes = texture::mip_sizes(material.size);
  if (views.size() != sizes.size()) {
    throw std::invalid_argument("filter_mips needs one view for each mip level");
  }
  std::vector<Level<Real>> levels;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    Level<Real>& level = levels.emplace_back(Level<Real>{sizes[i], views[i]});
    level.row_repairs.resize(sizes[i].height);
    if (i > 0) {
      level.across = footprint_taps(kernel, sizes[i - 1].width, sizes[i].width, material.wraps.u);
      level.down = footprint_taps(kernel, sizes[i - 1].height, sizes[i].height, material.wraps.v);
    }
  }
  const Source source(material, method);
  const std::size_t last = levels.size() - 1;
  // A single texel needs no filter, so any method will do.
  if (method == Method::estimation || last == 0) {
    run_estimation<Real>(source, kernel, material.wraps, levels);
  } else {
    for (std::size_t first = 0; first < last; first += kLevelsPerPass) {
      run_pass(source,
               std::span(levels).subspan(first, std::min(kLevelsPerPass, last - first) + 1));
    }
  }
  std::vector<Repairs> repairs(levels.size());
  for (std::size_t i = 0; i < levels.size(); ++i) {
    for (const Repairs& row : levels[i].row_repairs) {
      repairs[i] += row;
    }
  }
  return repairs;
}

template <class Real>
void top_rows(const Material& material, int first, int last, LevelView<Real> out) {
  if (first < 0 || last > material.size.height) {
    throw std::invalid_argument("those rows are not in the top level");
  }
  const Source source(material, Method::box);
  SourceRows<Real> rows(source);
  std::vector<Real> lobes(kLobePlanes * pitch_for(material.size));
  for (int y = first; y < last; ++y) {
    Repairs ignored;
    rows.lift(y, lobes.data(), nullptr, ignored);
    write_lobes(lobes.data(), material.size.width, pitch_for(material.size), y - first, out);
  }
}

template std::vector<Repairs> filter_mips(const Material&, Method, Kernel,
                                          std::span<const LevelView<float>>);
template std::vector<Repairs> filter_mips(const Material&, Method, Kernel,
                                          std::span<const LevelView<double>>);
template void top_rows(const Material&, int, int, LevelView<float>);
template void top_rows(const Material&, int, int, LevelView<double>);

}  // namespace shadefit::aniso
