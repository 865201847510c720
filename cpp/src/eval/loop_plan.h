// An array call as a few loops over a block, ready to become native code.
//
// A stage is one loop that keeps its values in vector registers, followed by the interpreter's
// sweeps for the transcendentals and texture reads whose operands that loop made.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "shadefit/eval/machine.h"

namespace shadefit::expr {

struct Limits {
  double low, high;
};

/// The arrays of a call. Each is a stream of packed rows, and the outputs' follow the inputs'.
struct Layout {
  struct Rows {
    /// The tape's input or output in the first lane.
    int first;
    int lanes;
    /// False for a block that was gathered just before, and so needs no prefetching.
    bool in_memory = true;
  };

  std::size_t real_bytes = 0;
  std::vector<Rows> inputs;
  std::vector<Rows> outputs;
  /// For each input of the tape.
  std::vector<std::optional<Limits>> input_limits;
  /// For each of the tape's last outputs, which are checked and not stored.
  std::vector<Limits> check_limits;
};

/// Where a vector lies in memory.
struct Place {
  enum class Kind {
    /// In the frame, the same on each turn of the loop.
    fixed,
    /// In the frame, one vector on with each turn.
    block,
    stream,
  };

  Kind kind = Kind::fixed;
  std::uint32_t offset = 0;
  int stream = 0;
};

struct LoopStep {
  enum class Kind {
    /// Already at its home.
    given,
    /// `op` of its operands. Negation and abs have their bit mask as a second one.
    arithmetic,
    /// `op`, left to the interpreter.
    swept,
    /// (a, b, if_false, if_true), where `op` compares a with b.
    choose,
    /// (a, indices, b): 32-bit words of a, and of b where the index is past the end of a.
    shuffle,
    /// (value, low, high): the loop fails if the value is outside.
    check,
    /// (value), to the step's home.
    store,
  };

  Kind kind = Kind::given;
  Op op = Op::copy;
  std::array<int, 4> operands{-1, -1, -1, -1};
  /// Unset for a value that never leaves its loop.
  std::optional<Place> home = std::nullopt;
  /// A sample's texture and channel; for a shuffle, a bit for each word that comes from b.
  int source = 0;
};

struct LoopPlan {
  /// The tape has its constants folded, and each input that it uses is in a stream.
  LoopPlan(const Tape& tape, const Layout& layout, std::size_t vector_bytes);

  struct Stage {
    std::vector<int> loop;
    std::vector<Instruction> sweeps;
  };

  std::vector<LoopStep> steps;
  std::vector<Stage> stages;
  /// What the frame starts with.
  std::vector<std::byte> constants;
  std::size_t frame_bytes = 0;
};

}  // namespace shadefit::expr
