#include "eval/loop_plan.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <map>

#include "eval/fuse.h"

namespace shadefit::expr {
namespace {

using Kind = LoopStep::Kind;
using Words = std::vector<std::uint32_t>;

/// Turns a tape into loop steps, in an order that keeps few values alive.
class StepWriter {
 public:
  StepWriter(LoopPlan& plan, const Layout& layout, std::size_t vector_bytes)
      : plan_(plan), layout_(layout), vector_bytes_(vector_bytes) {}

  void write(const Tape& tape) {
    std::vector<bool> runs(tape.steps.size(), true);
    const std::vector<Step> steps = with_fused_products(tape, runs);
    values_.assign(steps.size(), -1);
    for (std::size_t i = tape.inputs; i < steps.size(); ++i) {
      values_[i] = runs[i] ? translate(steps[i]) : -1;
    }
    const auto checked = std::span(tape.outputs).last(layout_.check_limits.size());
    for (std::size_t i = 0; i < checked.size(); ++i) {
      check(value_of(checked[i]), layout_.check_limits[i]);
    }
    // Unused inputs are checked too.
    for (const Layout::Rows& rows : layout_.inputs) {
      value_of(rows.first);
    }
    int stream = static_cast<int>(layout_.inputs.size());
    for (const Layout::Rows& rows : layout_.outputs) {
      store(std::span(tape.outputs).subspan(rows.first, rows.lanes), stream++);
    }
  }

 private:
  [[nodiscard]] int width() const { return static_cast<int>(vector_bytes_ / layout_.real_bytes); }

  int add(const LoopStep& step) {
    plan_.steps.push_back(step);
    return static_cast<int>(plan_.steps.size()) - 1;
  }

  int arithmetic(Op op, int a, int b = -1, int c = -1) {
    return add({Kind::arithmetic, op, {a, b, c, -1}});
  }

  /// The words, repeated over a stripe, since a sweep reads that much of a uniform value.
  int constant(const Words& words) {
    const auto [entry, is_new] = constants_.try_emplace(words);
    if (is_new) {
      const auto offset = static_cast<std::uint32_t>(plan_.constants.size());
      entry->second = add({.home = Place{Place::Kind::fixed, offset}});
      const auto bytes = std::as_bytes(std::span(words));
      while (plan_.constants.size() < offset + kStripeBytes) {
        plan_.constants.insert(plan_.constants.end(), bytes.begin(), bytes.end());
      }
    }
    return entry->second;
  }

  int number(double value) {
    const auto bits = std::bit_cast<std::array<std::uint32_t, 2>>(value);
    return constant(layout_.real_bytes == sizeof(float)
                        ? Words{std::bit_cast<std::uint32_t>(static_cast<float>(value))}
                        : Words{bits[0], bits[1]});
  }

  void check(int value, const Limits& limits) {
    add({Kind::check, Op::copy, {value, number(limits.low), number(limits.high), -1}});
  }

  /// A vector whose element e is element pick(e).second of sources[pick(e).first].
  template <class Pick>
  int permuted(const std::vector<int>& sources, Pick pick) {
    const int words = static_cast<int>(layout_.real_bytes / sizeof(std::uint32_t));
    int merged = sources[0];
    for (int next = 1; next < std::ssize(sources); ++next) {
      Words indices;
      int from_next = 0;
      for (int word = 0; word < width() * words; ++word) {
        const auto [source, element] = pick(word / words);
        const int kept = next == 1 ? element : word / words;
        indices.push_back((source == next ? width() + element : kept) * words + word % words);
        from_next |= static_cast<int>(source == next) << word;
      }
      merged = add({Kind::shuffle,
                    Op::copy,
                    {merged, constant(indices), sources[next], -1},
                    std::nullopt,
                    from_next});
    }
    return merged;
  }

  [[nodiscard]] Place in_stream(int stream, int vector) const {
    return {Place::Kind::stream, static_cast<std::uint32_t>(vector * vector_bytes_), stream};
  }

  void load(int stream) {
    const Layout::Rows& rows = layout_.inputs[stream];
    std::vector<int> vectors(rows.lanes);
    for (int i = 0; i < rows.lanes; ++i) {
      vectors[i] = add({.home = in_stream(stream, i)});
    }
    for (int lane = 0; lane < rows.lanes; ++lane) {
      const int value = values_[rows.first + lane] = permuted(vectors, [&](int row) {
        const int flat = row * rows.lanes + lane;
        return std::pair(flat / width(), flat % width());
      });
      if (const auto& limits = layout_.input_limits[rows.first + lane]) {
        check(value, *limits);
      }
    }
  }

  void store(std::span<const int> outputs, int stream) {
    const int count = static_cast<int>(outputs.size());
    std::vector<int> lanes(count);
    std::transform(outputs.begin(), outputs.end(), lanes.begin(),
                   [&](int output) { return value_of(output); });
    for (int i = 0; i < count; ++i) {
      const int vector = permuted(lanes, [&](int element) {
        const int flat = i * width() + element;
        return std::pair(flat % count, flat / count);
      });
      add({Kind::store, Op::copy, {vector, -1, -1, -1}, in_stream(stream, i)});
    }
  }

  /// Loads an input where it is first needed.
  int value_of(int step) {
    for (int stream = 0; step >= 0 && values_[step] < 0; ++stream) {
      const Layout::Rows& rows = layout_.inputs.at(stream);
      if (step < rows.first + rows.lanes) {
        load(stream);
      }
    }
    return step < 0 ? -1 : values_[step];
  }

  int sweep(const Step& step, std::array<int, 4> operands) {
    for (int& operand : operands) {
      // The interpreter reads only the frame.
      const auto home = operand < 0 ? std::nullopt : plan_.steps[operand].home;
      operand = home && home->kind == Place::Kind::stream ? arithmetic(Op::copy, operand) : operand;
    }
    return add({Kind::swept, step.op, operands, std::nullopt, step.source});
  }

  int translate(const Step& step) {
    const int a = value_of(step.operands[0]);
    const int b = value_of(step.operands[1]);
    const int c = value_of(step.operands[2]);
    switch (step.op) {
      case Op::constant:
        return number(step.value);
      case Op::negate:
      case Op::abs:
        return arithmetic(step.op, a, number(-0.0));
      case Op::saturate: {
        const int positive = arithmetic(Op::max, a, number(0.0));
        return arithmetic(Op::min, positive, number(1.0));
      }
      case Op::inverse_sqrt: {
        const int root = arithmetic(Op::sqrt, a);
        return arithmetic(Op::divide, number(1.0), root);
      }
      case Op::less:
      case Op::less_equal:
        return add({Kind::choose, step.op, {a, b, number(0.0), number(1.0)}});
      case Op::select: {
        const LoopStep test = plan_.steps[a];
        return add({Kind::choose, test.op, {test.operands[0], test.operands[1], c, b}});
      }
      default:
        return step.op == Op::sample || is_library_call(step.op) ? sweep(step, {a, b, c, -1})
                                                                 : arithmetic(step.op, a, b, c);
    }
  }

  LoopPlan& plan_;
  const Layout& layout_;
  std::size_t vector_bytes_;
  /// The loop step of each step of the tape.
  std::vector<int> values_;
  std::map<Words, int> constants_;
};

constexpr int kNever = std::numeric_limits<int>::max();

/// Sweeps and checks go as early as they can, so that the stages are few, and all else as late as
/// it can, so that few values cross from one to the next.
std::vector<int> stage_of_each(const std::vector<LoopStep>& steps) {
  const int size = static_cast<int>(steps.size());
  std::vector<int> earliest(size);
  int last = 0;
  for (int i = 0; i < size; ++i) {
    for (const int operand : steps[i].operands) {
      if (operand >= 0) {
        const int wait = steps[operand].kind == Kind::swept ? 1 : 0;
        earliest[i] = std::max(earliest[i], earliest[operand] + wait);
      }
    }
    last = std::max(last, earliest[i]);
  }
  std::vector<int> stages(size, kNever);
  for (int i = size - 1; i >= 0; --i) {
    if (steps[i].kind == Kind::swept || steps[i].kind == Kind::check) {
      stages[i] = earliest[i];
    } else if (steps[i].kind == Kind::store) {
      stages[i] = last;
    }
    for (const int operand : steps[i].operands) {
      if (operand >= 0) {
        stages[operand] = std::min(stages[operand], stages[i]);
      }
    }
  }
  return stages;
}

Instruction sweep_of(const LoopStep& step, const std::vector<LoopStep>& steps) {
  const auto operand = [&](int k) {
    const Place& place = *steps[step.operands[step.operands[k] < 0 ? 0 : k]].home;
    return Operand{place.offset,
                   place.kind == Place::Kind::block ? std::uint32_t{kStripeBytes} : 0};
  };
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): every swept step was given a home.
  return {step.op, step.source, step.home->offset, operand(0), operand(1), operand(2)};
}

}  // namespace

LoopPlan::LoopPlan(const Tape& tape, const Layout& layout, std::size_t vector_bytes) {
  StepWriter(*this, layout, vector_bytes).write(tape);
  const std::vector<int> stage_of = stage_of_each(steps);

  // The last stage that reads each value from the frame, if any does.
  std::vector<int> needed_until(steps.size(), -1);
  std::vector<std::vector<int>> members;
  for (int i = 0; i < std::ssize(steps); ++i) {
    if (stage_of[i] == kNever || steps[i].kind == Kind::given) {
      continue;
    }
    members.resize(std::max<std::size_t>(members.size(), stage_of[i] + 1));
    members[stage_of[i]].push_back(i);
    const bool is_swept = steps[i].kind == Kind::swept;
    needed_until[i] = is_swept ? stage_of[i] : -1;
    for (const int operand : steps[i].operands) {
      if (operand >= 0 && !steps[operand].home && (is_swept || stage_of[operand] < stage_of[i])) {
        needed_until[operand] = std::max(needed_until[operand], stage_of[i]);
      }
    }
  }

  std::vector<int> block_busy_until;
  stages.resize(members.size());
  for (int stage = 0; stage < std::ssize(stages); ++stage) {
    for (const int i : members[stage]) {
      if (needed_until[i] >= 0) {
        const auto block = static_cast<std::size_t>(
            std::ranges::find_if(block_busy_until, [&](int until) { return until < stage; }) -
            block_busy_until.begin());
        block_busy_until.resize(std::max(block_busy_until.size(), block + 1));
        block_busy_until[block] = needed_until[i];
        steps[i].home = {Place::Kind::block,
                         static_cast<std::uint32_t>(constants.size() + block * kBlockBytes)};
      }
      if (steps[i].kind == Kind::swept) {
        stages[stage].sweeps.push_back(sweep_of(steps[i], steps));
      } else {
        stages[stage].loop.push_back(i);
      }
    }
  }
  frame_bytes = constants.size() + block_busy_until.size() * kBlockBytes;
}

}  // namespace shadefit::expr
