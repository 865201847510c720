#include "eval/array_call.h"

#include <algorithm>

#include "eval/machine_kernels.h"
#include "eval/native.h"
#include "eval/walk.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::expr {
namespace {

/// Work is counted in sweeps of one block, which take about 6 ns. Starting a thread takes about
/// 4,000 of them, and so does compiling, with 60 more for each step.
constexpr std::size_t kSweepsToStart = 4000;
constexpr std::size_t kSweepsToCompileAStep = 60;
/// Past this, a formula's values and code no longer fit the caches that make native code quick.
constexpr std::size_t kMostStepsToCompile = 4096;

template <class Real>
Bounds<Real> bounds_of(const Range& range) {
  using Extremes = std::numeric_limits<Real>;
  const auto narrow = [](double x) {
    return static_cast<Real>(std::clamp<double>(x, Extremes::lowest(), Extremes::max()));
  };
  Bounds<Real> bounds{narrow(range.lowest_accepted()), narrow(range.highest_accepted()),
                      narrow(range.low), narrow(range.high)};
  // Narrowing may have closed an open end.
  if (!range.accepts(bounds.lowest)) {
    bounds.lowest = std::nextafter(bounds.lowest, Extremes::max());
  }
  if (!range.accepts(bounds.highest)) {
    bounds.highest = std::nextafter(bounds.highest, Extremes::lowest());
  }
  return bounds;
}

template <class Real>
class ArrayCall {
 public:
  explicit ArrayCall(const ArrayJob& job)
      : job_(job), outputs_(job.outputs), size_(points_in(job.shape)), uniform_(job.inputs.size()) {
    walks_.reserve(job.inputs.size());
    bounds_.reserve(job.inputs.size());
    for (std::size_t i = 0; i < job.inputs.size(); ++i) {
      const std::optional<Range>& range = job.program->ranges[i];
      const Walk& walk = walks_.emplace_back(job.inputs[i], job.shape);
      bounds_.push_back(range ? std::optional(bounds_of<Real>(*range)) : std::nullopt);
      // A schedule of its own pays for itself after a few blocks.
      if (walk.even_stride() == 0 && size_ > 16 * kBlock &&
          range.value_or(Range()).accepts(walk.value(0))) {
        uniform_[i] = true;
        known_[static_cast<int>(i)] = checked("", walk.value(0), range.value_or(Range()));
      }
    }
  }

  void run() const {
    const std::optional<Tape> specialised =
        known_.empty() ? std::nullopt
                       : std::optional(job_.program->tape.specialised(known_, false));
    const Tape& tape = specialised ? *specialised : job_.program->tape;
    std::optional<Schedule> own_schedule;
    const Schedule* schedule = specialised || job_.all_varying == nullptr
                                   ? &own_schedule.emplace(tape, uniform_, Arithmetic::fast)
                                   : job_.all_varying;
    const std::size_t steps = schedule->instructions.size() + walks_.size() + outputs_.size();
    const std::size_t sweeps = steps * (size_ / kBlock);
    const bool compiles =
        steps <= kMostStepsToCompile && sweeps > kSweepsToStart + kSweepsToCompileAStep * steps;
    const Layout layout = compiles ? layout_of_arrays() : Layout();
    const std::optional<NativeCode> code = compiles ? compile(tape, layout) : std::nullopt;

    // Large calls use larger chunks, so that two threads seldom wait for the same fresh page.
    const std::size_t blocks = sweeps < 4 * kSweepsToStart
                                   ? 1 + size_ / kBlock
                                   : std::max(1 + kSweepsToStart / steps,
                                              std::min<std::size_t>(size_ / kBlock / 32, 2048));
    parallel::for_chunks(size_, blocks * kBlock, [&](std::size_t begin, std::size_t end) {
      Machine<Real> machine(*schedule, job_.textures);
      machine.set_uniforms(Column(walks_.size()));
      if (code) {
        run_native(*code, layout, machine, begin, end);
      } else {
        interpret(machine, begin, end);
      }
    });
  }

 private:
  static constexpr std::size_t kBlock = Machine<Real>::kBlock;

  [[nodiscard]] Layout layout_of_arrays() const {
    Layout layout;
    layout.real_bytes = sizeof(Real);
    for (std::size_t i = 0; i < walks_.size();) {
      const int lanes = packed_lanes(i);
      if (!uniform_[i]) {
        layout.inputs.push_back({static_cast<int>(i), std::max(lanes, 1), lanes > 0});
      }
      i += std::max(lanes, 1);
    }
    for (std::size_t i = 0; i < outputs_.size(); i += output_lanes(i)) {
      layout.outputs.push_back({static_cast<int>(i), static_cast<int>(output_lanes(i))});
    }
    for (const auto& bounds : bounds_) {
      layout.input_limits.push_back(
          bounds ? std::optional(Limits{std::max(bounds->lowest, bounds->low),
                                        std::min(bounds->highest, bounds->high)})
                 : std::nullopt);
    }
    for (const auto& check : job_.program->checks) {
      layout.check_limits.push_back({check.low, check.high});
    }
    return layout;
  }

  /// The interpreter takes a last, short block, and any with a value to clamp or to refuse.
  void run_native(const NativeCode& code, const Layout& layout, Machine<Real>& machine,
                  std::size_t begin, std::size_t end) const {
    NativeMachine<Real> native(code, job_.textures);
    std::vector<const void*> streams(layout.inputs.size() + layout.outputs.size());
    for (; begin + kBlock <= end; begin += kBlock) {
      auto stream = streams.begin();
      for (const Layout::Rows& rows : layout.inputs) {
        const Walk& walk = walks_[rows.first];
        *stream++ = rows.in_memory ? reinterpret_cast<const Real*>(walk.data) + begin * rows.lanes
                                   : read(walk, begin, kBlock, machine.input(rows.first));
      }
      for (const Layout::Rows& rows : layout.outputs) {
        *stream++ = reinterpret_cast<Real*>(outputs_[rows.first].data) + begin * rows.lanes;
      }
      if (!native.run(streams)) {
        run_block(machine, begin, kBlock, {});
      }
    }
    interpret(machine, begin, end);
  }

  void interpret(Machine<Real>& machine, std::size_t begin, std::size_t end) const {
    std::vector<Upcoming> upcoming =
        end - begin > 2 * kBlock ? streams_at(begin) : std::vector<Upcoming>();
    for (; begin < end; begin += kBlock) {
      if (begin + 2 * kBlock > size_) {
        upcoming.clear();
      }
      for (Upcoming& stream : upcoming) {
        stream.data += stream.bytes;
      }
      run_block(machine, begin, std::min(kBlock, end - begin), upcoming);
    }
  }

  void run_block(Machine<Real>& machine, std::size_t begin, std::size_t count,
                 std::span<const Upcoming> upcoming) const {
    bool valid = true;
    for (std::size_t i = 0, split_until = 0; i < walks_.size(); ++i) {
      if (i >= split_until && packed_lanes(i) == 3) {
        split_triples_(reinterpret_cast<const Real*>(walks_[i].address(begin)), count,
                       machine.input(i), machine.input(i + 1), machine.input(i + 2));
        split_until = i + 3;
      }
      if (!uniform_[i]) {
        Real* values = machine.input(i);
        const std::optional<Bounds<Real>>& bounds = bounds_[i];
        valid &= admit_(i < split_until ? values : read(walks_[i], begin, count, values), count,
                        bounds ? &*bounds : nullptr, values);
      }
    }
    machine.run(count, upcoming);
    for (std::size_t i = 0; i < job_.program->checks.size(); ++i) {
      const auto low = static_cast<Real>(job_.program->checks[i].low);
      const auto high = static_cast<Real>(job_.program->checks[i].high);
      const Bounds<Real> bounds{low, high, low, high};
      Real* values = machine.output(outputs_.size() + i);
      valid &= admit_(values, count, &bounds, values);
    }
    if (!valid) {
      job_.explain(job_.shape, begin, count);
    }
    for (std::size_t first = 0; first < outputs_.size();) {
      const std::size_t lanes = output_lanes(first);
      const Real* registers[4];
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        registers[lane] = machine.output(first + lane);
      }
      interleave_(registers, lanes, count,
                  reinterpret_cast<Real*>(outputs_[first].data) + begin * lanes);
      first += lanes;
    }
  }

  /// The block at `begin` of each dense array. The lanes of one array are one stream.
  [[nodiscard]] std::vector<Upcoming> streams_at(std::size_t begin) const {
    std::vector<Upcoming> streams;
    const auto add = [&](const std::byte* data, std::ptrdiff_t stride) {
      const bool is_new =
          streams.empty() || data < streams.back().data || data >= streams.back().data + stride;
      if (is_new && stride > 0 && stride <= 32) {
        streams.push_back({data, kBlock * stride});
      }
    };
    for (const Walk& walk : walks_) {
      add(walk.address(begin), walk.even_stride());
    }
    for (const Strided& output : outputs_) {
      add(output.data + begin * output.strides.back(), output.strides.back());
    }
    return streams;
  }

  [[nodiscard]] std::size_t output_lanes(std::size_t first) const {
    return outputs_[first].strides.back() / sizeof(Real);
  }

  /// n, if the lanes from `first` on are a packed (..., n) array in the call's precision; else 0.
  [[nodiscard]] int packed_lanes(std::size_t first) const {
    const std::ptrdiff_t stride = walks_[first].even_stride();
    const std::size_t lanes = static_cast<std::size_t>(stride) / sizeof(Real);
    bool packed = lanes <= std::min<std::size_t>(4, walks_.size() - first);
    for (std::size_t k = 0; packed && k < lanes; ++k) {
      const Walk& walk = walks_[first + k];
      packed = walk.even_stride() == stride && walk.element == kElementOf<Real> &&
               walk.data == walks_[first].data + k * sizeof(Real);
    }
    return packed ? static_cast<int>(lanes) : 0;
  }

  /// The block's values: in place if the array is packed, else gathered into `scratch`.
  const Real* read(const Walk& walk, std::size_t begin, std::size_t count, Real* scratch) const {
    const auto [row, stride] = walk.axes.back();
    std::size_t left_in_row = row - (walk.axes.size() == 1 ? begin : begin % row);
    if (left_in_row >= count && stride == sizeof(Real) && walk.element == kElementOf<Real>) {
      return reinterpret_cast<const Real*>(walk.address(begin));
    }
    for (std::size_t done = 0; done < count; left_in_row = row) {
      const std::size_t length = std::min(left_in_row, count - done);
      gather_(walk.address(begin + done), stride, walk.element, length, scratch + done);
      done += length;
    }
    return scratch;
  }

  const ArrayJob& job_;
  std::span<const Strided> outputs_;
  std::size_t size_;
  std::vector<Walk> walks_;
  std::vector<std::optional<Bounds<Real>>> bounds_;
  std::vector<bool> uniform_;
  std::map<int, double> known_;
  decltype(&gather<simd::Isa::baseline, Real>) gather_ = SHADEFIT_DISPATCH(gather, Real);
  decltype(&split_triples<simd::Isa::baseline, Real>) split_triples_ =
      SHADEFIT_DISPATCH(split_triples, Real);
  decltype(&admit<simd::Isa::baseline, Real>) admit_ = SHADEFIT_DISPATCH(admit, Real);
  decltype(&interleave<simd::Isa::baseline, Real>) interleave_ =
      SHADEFIT_DISPATCH(interleave, Real);
};

}  // namespace

void run_pointwise(const ArrayJob& job) {
  if (job.precision == Element::float32) {
    ArrayCall<float>(job).run();
  } else {
    ArrayCall<double>(job).run();
  }
}

}  // namespace shadefit::expr
