// Loop plans as AVX2 or AVX-512 code, under the System V calling convention.
#include "eval/native.h"

#if defined(SHADEFIT_XBYAK)

#include <xbyak/xbyak.h>

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "shadefit/simd/isa.h"

namespace shadefit::expr {
namespace {

/// Hands out the vector registers of one loop. It evicts the value that is needed last.
class Residents {
 public:
  Residents(const LoopPlan& plan, const std::vector<int>& loop, int registers)
      : uses_(plan.steps.size()), values_(registers, -1) {
    for (int turn = static_cast<int>(loop.size()) - 1; turn >= 0; --turn) {
      for (const int operand : plan.steps[loop[turn]].operands) {
        if (operand >= 0) {
          uses_[operand].push_back(turn);
        }
      }
    }
  }

  [[nodiscard]] int next_use(int value) const {
    return value < 0 || uses_[value].empty() ? kUnused : uses_[value].back();
  }
  [[nodiscard]] bool is_needed(int value) const { return next_use(value) != kUnused; }
  [[nodiscard]] std::size_t uses_left(int value) const { return uses_[value].size(); }
  void use(int value) { uses_[value].pop_back(); }

  /// -1 if it is in no register.
  [[nodiscard]] int register_of(int value) const {
    const auto found = std::ranges::find(values_, value);
    return found == values_.end() ? -1 : static_cast<int>(found - values_.begin());
  }

  [[nodiscard]] int least_needed() const {
    const auto found = std::ranges::max_element(values_, {}, [&](int v) { return next_use(v); });
    return static_cast<int>(found - values_.begin());
  }

  /// Returns the value that was there, or -1.
  int put(int value, int index) { return std::exchange(values_[index], value); }

 private:
  static constexpr int kUnused = std::numeric_limits<int>::max();

  /// For each value, its remaining uses, the next one last.
  std::vector<std::vector<int>> uses_;
  std::vector<int> values_;
};

/// rdi is the frame and rsi the table of streams. rcx counts bytes through the block, and r8 is
/// three times that.
class X86Loops : public Xbyak::CodeGenerator {
 public:
  X86Loops(LoopPlan& plan, const Layout& layout, std::size_t vector_bytes)
      : CodeGenerator(room_for(plan, layout), Xbyak::DontSetProtectRWE),
        plan_(&plan),
        streams_(layout.inputs),
        vector_bytes_(vector_bytes),
        is_float_(layout.real_bytes == sizeof(float)) {
    streams_.insert(streams_.end(), layout.outputs.begin(), layout.outputs.end());
  }

  NativeCode::Loop write_loop(std::size_t stage) {
    align(64);
    const auto entry = getCurr<NativeCode::Loop>();
    xor_(ecx, ecx);
    vxorps(failures(), failures(), failures());
    Xbyak::Label turn;
    L(turn);
    lea(r8, ptr[rcx + rcx * 2]);
    // The stages share the prefetching, so that memory is busy all through a block.
    for (std::size_t stream = stage; stream < streams_.size(); stream += plan_->stages.size()) {
      prefetch(static_cast<int>(stream));
    }
    Residents residents(*plan_, plan_->stages[stage].loop, free_registers());
    for (const int step : plan_->stages[stage].loop) {
      write_step(step, residents);
    }
    add(ecx, static_cast<std::uint32_t>(vector_bytes_));
    cmp(ecx, kBlockBytes);
    jb(turn, T_NEAR);
    if (is_wide()) {
      vptestmd(k1, failures(), failures());
      kortestw(k1, k1);
    } else {
      vptest(failures(), failures());
    }
    setz(al);
    vzeroupper();
    ret();
    return entry;
  }

 private:
  using Vector = Xbyak::Ymm;

  static std::size_t room_for(const LoopPlan& plan, const Layout& layout) {
    return 256 * (plan.steps.size() + plan.stages.size()) +
           64 * (layout.inputs.size() + layout.outputs.size());
  }

  [[nodiscard]] bool is_wide() const { return vector_bytes_ == 64; }
  [[nodiscard]] int free_registers() const { return (is_wide() ? 32 : 16) - 2; }
  [[nodiscard]] Vector vector(int index) const {
    return Vector(index, is_wide() ? Xbyak::Operand::ZMM : Xbyak::Operand::YMM,
                  is_wide() ? 512 : 256);
  }
  [[nodiscard]] Vector scratch() const { return vector(free_registers()); }
  /// Zero until a check fails.
  [[nodiscard]] Vector failures() const { return vector(free_registers() + 1); }

  /// Valid until the next call.
  Xbyak::Address address(const Place& place) {
    if (place.kind != Place::Kind::stream) {
      return place.kind == Place::Kind::fixed ? ptr[rdi + place.offset]
                                              : ptr[rdi + rcx + place.offset];
    }
    mov(rax, ptr[rsi + place.stream * sizeof(void*)]);
    const int lanes = streams_[place.stream].lanes;
    return lanes == 3 ? ptr[rax + r8 + place.offset] : ptr[rax + rcx * lanes + place.offset];
  }

  void prefetch(int stream) {
    const std::size_t lanes = streams_[stream].in_memory ? streams_[stream].lanes : 0;
    for (std::size_t line = 0; line < lanes * vector_bytes_; line += 64) {
      const auto ahead = static_cast<std::uint32_t>(lanes * kBlockBytes + line);
      prefetcht0(address({Place::Kind::stream, ahead, stream}));
    }
  }

  Vector claim(int value, int index, Residents& residents) {
    const int evicted = residents.put(value, index);
    if (residents.is_needed(evicted) && !plan_->steps[evicted].home) {
      const Place spill{Place::Kind::fixed, static_cast<std::uint32_t>(plan_->frame_bytes)};
      plan_->frame_bytes += 64;
      plan_->steps[evicted].home = spill;
      vmovups(address(spill), vector(index));
    }
    return vector(index);
  }

  void write_step(int index, Residents& residents) {
    const LoopStep step = plan_->steps[index];
    const auto count =
        static_cast<int>(std::ranges::find(step.operands, -1) - step.operands.begin());
    // The last operand is read straight from memory, unless a register would serve again.
    const int last = step.operands[count - 1];
    const bool in_memory =
        count > 1 && residents.register_of(last) < 0 &&
        std::ranges::count(step.operands, last) == 1 &&
        (residents.uses_left(last) == 1 || home_of(last).kind == Place::Kind::fixed);
    std::array<Vector, 4> in;
    for (int k = 0; k < count - static_cast<int>(in_memory); ++k) {
      const int operand = step.operands[k];
      if (residents.register_of(operand) < 0) {
        const Vector to = claim(operand, residents.least_needed(), residents);
        vmovups(to, address(home_of(operand)));
      }
      in[k] = vector(residents.register_of(operand));
    }
    // The result takes the first operand's register if that is its last use, and no other's.
    const bool has_result =
        step.kind != LoopStep::Kind::check && step.kind != LoopStep::Kind::store;
    const bool reuses = residents.uses_left(step.operands[0]) == 1;
    const int target = reuses ? in[0].getIdx() : residents.least_needed();
    for (int k = 0; k < count; ++k) {
      residents.use(step.operands[k]);
    }
    const Vector out = has_result ? claim(index, target, residents) : in[0];
    if (in_memory) {
      operate(step, out, in, address(home_of(last)));
    } else {
      operate(step, out, in, in[count - 1]);
    }
    if (step.home) {
      vmovups(address(*step.home), out);
    }
  }

// One mnemonic, in the precision of the call.
#define SHADEFIT_PACKED(name, ...) (is_float_ ? name##ps(__VA_ARGS__) : name##pd(__VA_ARGS__))

  /// `last` stands for the last of the step's operands.
  void operate(const LoopStep& step, const Vector& out, const std::array<Vector, 4>& in,
               const Xbyak::Operand& last) {
    constexpr std::uint8_t kLess = 0x11;
    constexpr std::uint8_t kLessEqual = 0x12;
    const std::uint8_t comparison = step.op == Op::less ? kLess : kLessEqual;
    if (step.kind == LoopStep::Kind::arithmetic) {
      calculate(step.op, out, in[0], in[1], last);
    } else if (step.kind == LoopStep::Kind::choose && is_wide()) {
      SHADEFIT_PACKED(vcmp, k1, in[0], in[1], comparison);
      SHADEFIT_PACKED(vblendm, out | k1, in[2], last);
    } else if (step.kind == LoopStep::Kind::choose) {
      SHADEFIT_PACKED(vcmp, scratch(), in[0], in[1], comparison);
      SHADEFIT_PACKED(vblendv, out, in[2], last, scratch());
    } else if (step.kind == LoopStep::Kind::shuffle && is_wide()) {
      vpermt2ps(moved(out, in[0]), in[1], last);
    } else if (step.kind == LoopStep::Kind::shuffle) {
      vpermps(scratch(), in[1], last);
      vpermps(out, in[1], in[0]);
      vblendps(out, out, scratch(), static_cast<std::uint8_t>(step.source));
    } else if (step.kind == LoopStep::Kind::check) {
      // Clamping changes nothing if the value is inside, and the difference keeps a NaN.
      SHADEFIT_PACKED(vmax, scratch(), in[0], in[1]);
      SHADEFIT_PACKED(vmin, scratch(), scratch(), last);
      SHADEFIT_PACKED(vsub, scratch(), scratch(), in[0]);
      vorps(failures(), failures(), scratch());
    }
  }

  /// The plan gives a home to each value that is not in a register.
  [[nodiscard]] Place home_of(int value) const {
    return plan_->steps[value].home.value_or(Place{});
  }

  Vector moved(const Vector& to, const Vector& from) {
    if (to.getIdx() != from.getIdx()) {
      vmovaps(to, from);
    }
    return to;
  }

  void calculate(Op op, const Vector& out, const Vector& a, const Vector& b,
                 const Xbyak::Operand& last) {
    constexpr std::uint8_t kRoundDown = 0x09;
    switch (op) {
      case Op::copy:
        return void(moved(out, a));
      case Op::negate:
        return vxorps(out, a, last);
      case Op::abs:
        vandps(scratch(), a, last);
        return vxorps(out, a, scratch());
      case Op::floor:
        return is_wide() ? SHADEFIT_PACKED(vrndscale, out, a, kRoundDown)
                         : SHADEFIT_PACKED(vround, out, a, kRoundDown);
      case Op::sqrt:
        return SHADEFIT_PACKED(vsqrt, out, a);
      case Op::add:
        return SHADEFIT_PACKED(vadd, out, a, last);
      case Op::subtract:
        return SHADEFIT_PACKED(vsub, out, a, last);
      case Op::multiply:
        return SHADEFIT_PACKED(vmul, out, a, last);
      case Op::divide:
        return SHADEFIT_PACKED(vdiv, out, a, last);
      case Op::min:
        return SHADEFIT_PACKED(vmin, out, a, last);
      case Op::max:
        return SHADEFIT_PACKED(vmax, out, a, last);
      case Op::multiply_add:
        return SHADEFIT_PACKED(vfmadd213, moved(out, a), b, last);
      case Op::multiply_subtract:
        return SHADEFIT_PACKED(vfmsub213, moved(out, a), b, last);
      case Op::subtract_product:
        return SHADEFIT_PACKED(vfnmadd213, moved(out, a), b, last);
      default:
        throw std::logic_error("an op has neither an instruction nor a sweep");
    }
  }
#undef SHADEFIT_PACKED

  LoopPlan* plan_;
  std::vector<Layout::Rows> streams_;
  std::size_t vector_bytes_;
  bool is_float_;
};

}  // namespace

std::optional<NativeCode> compile(const Tape& tape, const Layout& layout) {
  if (simd::active_isa() == simd::Isa::baseline) {
    return std::nullopt;
  }
  const std::size_t vector_bytes = simd::active_isa() == simd::Isa::avx512 ? 64 : 32;
  LoopPlan plan(tape, layout, vector_bytes);
  const auto loops = std::make_shared<X86Loops>(plan, layout, vector_bytes);
  std::vector<NativeCode::Stage> stages;
  for (std::size_t stage = 0; stage < plan.stages.size(); ++stage) {
    stages.push_back({loops->write_loop(stage), std::move(plan.stages[stage].sweeps)});
  }
  if (!loops->setProtectModeRE(/*throwException=*/false)) {
    return std::nullopt;
  }
  return NativeCode{std::move(stages), std::move(plan.constants), plan.frame_bytes, loops};
}

}  // namespace shadefit::expr

#else

std::optional<shadefit::expr::NativeCode> shadefit::expr::compile(const Tape&, const Layout&) {
  return std::nullopt;
}

#endif
