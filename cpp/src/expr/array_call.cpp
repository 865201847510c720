// A formula over strided, broadcast arrays.
#include <algorithm>
#include <functional>
#include <numeric>
#include <stdexcept>

#include "expr/machine_kernels.h"
#include "shadefit/expr/formula.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::expr {
namespace {

/// One input lane, with the axes that continue each other merged.
struct Walk {
  const Strided* array;
  std::vector<std::size_t> shape;
  std::vector<std::ptrdiff_t> strides;

  Walk(const Strided& source, std::span<const std::size_t> full) : array(&source) {
    for (std::size_t axis = 0; axis < full.size(); ++axis) {
      const std::ptrdiff_t stride = source.strides[axis];
      if (!shape.empty() && strides.back() == stride * static_cast<std::ptrdiff_t>(full[axis])) {
        shape.back() *= full[axis];
        strides.back() = stride;
      } else if (full[axis] > 1) {
        shape.push_back(full[axis]);
        strides.push_back(stride);
      }
    }
    if (shape.empty()) {
      shape = {1};
      strides = {0};
    }
  }

  [[nodiscard]] bool is_uniform() const { return shape.size() == 1 && strides[0] == 0; }

  [[nodiscard]] const std::byte* address(std::size_t index) const {
    const std::byte* at = array->data;
    for (std::size_t axis = shape.size() - 1; axis > 0; index /= shape[axis--]) {
      at += static_cast<std::ptrdiff_t>(index % shape[axis]) * strides[axis];
    }
    return at + static_cast<std::ptrdiff_t>(index) * strides[0];
  }

  [[nodiscard]] double value(std::size_t index) const {
    const std::byte* at = address(index);
    return array->is_float32 ? *reinterpret_cast<const float*>(at)
                             : *reinterpret_cast<const double*>(at);
  }
};

template <class Real>
Bounds<Real> bounds_of(const Range& range) {
  using Limits = std::numeric_limits<Real>;
  const auto narrow = [](double x) {
    return static_cast<Real>(std::clamp<double>(x, Limits::lowest(), Limits::max()));
  };
  Bounds<Real> bounds{narrow(range.lowest_accepted()), narrow(range.highest_accepted()),
                      narrow(range.low), narrow(range.high)};
  // Narrowing may have closed an open end.
  if (!range.accepts(bounds.lowest)) {
    bounds.lowest = std::nextafter(bounds.lowest, Limits::max());
  }
  if (!range.accepts(bounds.highest)) {
    bounds.highest = std::nextafter(bounds.highest, Limits::lowest());
  }
  return bounds;
}

}  // namespace

template <class Real>
class ArrayCall {
 public:
  ArrayCall(const Formula& formula, std::span<const std::size_t> shape,
            std::span<const Strided> inputs, std::span<const Strided> outputs,
            std::span<const TextureView> textures)
      : formula_(formula),
        outputs_(outputs),
        textures_(textures),
        size_(std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies())),
        uniform_(inputs.size()) {
    walks_.reserve(inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Argument& argument = formula.arguments_[formula.lane_owners_[i]];
      const Walk& walk = walks_.emplace_back(inputs[i], shape);
      // The check of a unit vector's length also finds whatever is wrong with its lanes.
      bounds_.push_back(argument.domain.unit_length
                            ? std::nullopt
                            : std::optional(bounds_of<Real>(argument.domain.range)));
      // A schedule of its own pays for itself after a few blocks.
      if (walk.is_uniform() && size_ > 8 * kBlock) {
        uniform_[i] = true;
        known_[static_cast<int>(i)] = checked(argument.name, walk.value(0), argument.domain.range);
      }
    }
  }

  void run() const {
    const auto schedule = known_.empty() ? formula_.all_varying_
                                         : std::make_shared<const Schedule>(
                                               formula_.guarded_.specialised(known_, false),
                                               uniform_, Arithmetic::fast);
    // About 100 us a chunk, which is what it takes to be worth a thread. Large calls use larger
    // chunks, so that two threads seldom wait for the same fresh page.
    const std::size_t work = schedule->instructions.size() + 4 * (walks_.size() + outputs_.size());
    const std::size_t blocks =
        std::max(1 + 16384 / work, std::min<std::size_t>(size_ / kBlock / 64, 2048));
    parallel::for_chunks(size_, blocks * kBlock, [&](std::size_t begin, std::size_t end) {
      Machine<Real> machine(*schedule, textures_);
      machine.set_uniforms(Column(walks_.size()));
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
    });
  }

 private:
  static constexpr std::size_t kBlock = Machine<Real>::kBlock;

  void run_block(Machine<Real>& machine, std::size_t begin, std::size_t count,
                 std::span<const Upcoming> upcoming) const {
    bool valid = true;
    for (std::size_t i = 0, split_until = 0; i < walks_.size(); ++i) {
      if (i >= split_until && starts_packed_triple(i)) {
        split_triples_(reinterpret_cast<const Real*>(walks_[i].address(begin)), count,
                       machine.input(i), machine.input(i + 1), machine.input(i + 2));
        split_until = i + 3;
      }
      if (!uniform_[i]) {
        Real* values = machine.input(i);
        valid &= admit_(i < split_until ? values : read(walks_[i], begin, count, values), count,
                        bounds_[i] ? &*bounds_[i] : nullptr, values);
      }
    }
    machine.run(count, upcoming);
    for (std::size_t i = 0; i < formula_.checks_.size(); ++i) {
      const auto low = static_cast<Real>(formula_.checks_[i].low);
      const auto high = static_cast<Real>(formula_.checks_[i].high);
      const Bounds<Real> bounds{low, high, low, high};
      Real* values = machine.output(outputs_.size() + i);
      valid &= admit_(values, count, &bounds, values);
    }
    if (!valid) {
      explain(begin, count);
    }
    for (std::size_t first = 0; first < outputs_.size();) {
      const std::size_t lanes = outputs_[first].strides.back() / sizeof(Real);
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
      add(walk.address(begin), walk.shape.size() == 1 ? walk.strides[0] : 0);
    }
    for (const Strided& output : outputs_) {
      add(output.data + begin * output.strides.back(), output.strides.back());
    }
    return streams;
  }

  /// Whether three lanes from `first` on are the usual (..., 3) array of directions or colours.
  [[nodiscard]] bool starts_packed_triple(std::size_t first) const {
    bool packed = first + 3 <= walks_.size();
    for (std::size_t k = 0; packed && k < 3; ++k) {
      const Walk& walk = walks_[first + k];
      packed = walk.strides[0] == 3 * sizeof(Real) && walk.shape.size() == 1 &&
               walk.array->is_float32 == std::is_same_v<Real, float> &&
               walk.array->data == walks_[first].array->data + k * sizeof(Real);
    }
    return packed;
  }

  /// The block's values: in place if the array is packed, else gathered into `scratch`.
  const Real* read(const Walk& walk, std::size_t begin, std::size_t count, Real* scratch) const {
    const std::size_t row = walk.shape.back();
    const std::ptrdiff_t stride = walk.strides.back();
    std::size_t left_in_row = row - (walk.shape.size() == 1 ? begin : begin % row);
    if (left_in_row >= count && stride == sizeof(Real) &&
        walk.array->is_float32 == std::is_same_v<Real, float>) {
      return reinterpret_cast<const Real*>(walk.address(begin));
    }
    for (std::size_t done = 0; done < count; left_in_row = row) {
      const std::size_t length = std::min(left_in_row, count - done);
      gather_(walk.address(begin + done), stride, walk.array->is_float32, length, scratch + done);
      done += length;
    }
    return scratch;
  }

  /// The single-point call has the messages, and the last word on values at a limit.
  void explain(std::size_t begin, std::size_t count) const {
    for (std::size_t index = begin; index < begin + count; ++index) {
      Column point;
      for (const Walk& walk : walks_) {
        point.push_back(walk.value(index));
      }
      std::ignore = formula_(point, textures_);
    }
  }

  const Formula& formula_;
  std::span<const Strided> outputs_;
  std::span<const TextureView> textures_;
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

void Formula::evaluate(std::span<const std::size_t> shape, std::span<const Strided> inputs,
                       std::span<const Strided> outputs,
                       std::span<const TextureView> textures) const {
  if (inputs.size() != lane_owners_.size() || outputs.size() != tape_.outputs.size() ||
      textures.size() != textures_.size()) {
    throw std::invalid_argument(function_->name + " got the wrong number of arrays");
  }
  if (outputs[0].is_float32) {
    ArrayCall<float>(*this, shape, inputs, outputs, textures).run();
  } else {
    ArrayCall<double>(*this, shape, inputs, outputs, textures).run();
  }
}

}  // namespace shadefit::expr
