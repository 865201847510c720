// Runs a tape as SIMD. Each step sweeps a block of points that stays in the L1 cache, so the cost
// of decoding it is shared by hundreds of points, and any graph runs without a compiler.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "shadefit/expr/tape.h"
#include "shadefit/math/columns.h"

namespace shadefit::expr {

enum class Arithmetic {
  /// Fused multiply-adds and SIMD transcendentals: the last bits depend on the processor.
  fast,
  /// The same bits as scalar double on every instruction set. For whatever is baked.
  reproducible,
};

/// A register holds a block. A uniform value fills just one stripe, which is read again and again.
inline constexpr std::size_t kBlockBytes = 1024;
inline constexpr std::size_t kStripeBytes = 256;

struct Operand {
  /// In bytes from the start of the registers.
  std::uint32_t offset = 0;
  /// kStripeBytes, or 0 for a uniform value.
  std::uint32_t advance = 0;
};

struct Instruction {
  Op op = Op::copy;
  int source = 0;
  std::uint32_t result = 0;
  Operand a, b, c;
};

/// A tape with its registers assigned. Steps that depend only on constants and on the inputs marked
/// `uniform` are computed once per set_uniforms, not per point.
struct Schedule {
  Schedule(const Tape& tape, std::vector<bool> uniform, Arithmetic arithmetic);

  Arithmetic mode;
  std::vector<Instruction> instructions;
  /// Gives the uniform values, whose stripes come first among the registers.
  Tape prologue;
  std::vector<std::uint32_t> input_offsets;
  std::vector<std::uint32_t> output_offsets;
  std::size_t bytes = 0;
};

/// Memory that the next block will need.
struct Upcoming {
  const std::byte* data;
  std::size_t bytes;
};

/// One thread's registers. Fill the varying inputs, run, and read the outputs. A run overwrites
/// its inputs.
template <class Real>
class Machine {
 public:
  static constexpr std::size_t kBlock = kBlockBytes / sizeof(Real);

  explicit Machine(const Schedule& schedule, std::span<const TextureView> textures = {});

  /// Takes a value for every input of the tape, and ignores the varying ones. Call it before run.
  void set_uniforms(std::span<const double> inputs);
  Real* input(std::size_t index) { return at(schedule_->input_offsets[index]); }
  /// Copies a block of the first inputs from the rows at `begin`.
  void load(const Columns& columns, std::size_t begin, std::size_t count);
  /// `count` is from 1 to kBlock. `upcoming` is brought into the cache meanwhile.
  void run(std::size_t count, std::span<const Upcoming> upcoming = {});
  Real* output(std::size_t index) { return at(schedule_->output_offsets[index]); }

 private:
  struct alignas(64) Stripe {
    Real values[kStripeBytes / sizeof(Real)];
  };

  Real* at(std::size_t offset) { return registers_[offset / kStripeBytes].values; }

  const Schedule* schedule_;
  std::span<const TextureView> textures_;
  std::unique_ptr<Stripe[]> registers_;
};

/// A tape over columns of points, reproducibly and on all threads. `constants` are its last inputs.
Columns evaluate_columns(const Tape& tape, const Columns& inputs,
                         std::span<const double> constants = {},
                         std::span<const TextureView> textures = {});

/// The same, as a target.
Target target_of(Tape tape);

}  // namespace shadefit::expr
