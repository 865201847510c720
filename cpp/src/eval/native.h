// An array call compiled for its layout. It gives the interpreter's results, but keeps values in
// registers, and reads, checks, computes and writes in one pass.
#pragma once

#include <memory>

#include "eval/loop_plan.h"

namespace shadefit::expr {

struct NativeCode {
  /// One block. Returns false if a value was outside its limits. It follows System V's calling
  /// convention everywhere.
#ifdef __MINGW64__
  using Loop = bool(__attribute__((sysv_abi)) *)(std::byte* frame, const void* const* streams);
#else
  using Loop = bool (*)(std::byte* frame, const void* const* streams);
#endif

  struct Stage {
    Loop loop;
    std::vector<Instruction> sweeps;
  };

  std::vector<Stage> stages;
  std::vector<std::byte> constants;
  std::size_t frame_bytes = 0;
  /// Owns the memory that the loops are in.
  std::shared_ptr<const void> code;
};

/// Empty on a platform that we have no code generator for, or that forbids generated code.
std::optional<NativeCode> compile(const Tape& tape, const Layout& layout);

/// One thread's frame.
template <class Real>
class NativeMachine {
 public:
  NativeMachine(const NativeCode& code, std::span<const TextureView> textures);

  /// One whole block. If it returns false, a value was outside its limits, if only by rounding, and
  /// the outputs are not to be used.
  [[nodiscard]] bool run(std::span<const void* const> streams);

 private:
  struct alignas(64) Line {
    std::byte bytes[64];
  };

  const NativeCode* code_;
  std::span<const TextureView> textures_;
  std::unique_ptr<Line[]> frame_;
};

}  // namespace shadefit::expr
