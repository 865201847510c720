// A SPIR-V module, divided into its types, names and functions.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.hpp11>

namespace shadefit::shader {

using Id = std::uint32_t;
using Words = std::span<const std::uint32_t>;

struct Instruction {
  spv::Op op = spv::Op::OpNop;
  /// Zero where it has none.
  Id type = 0;
  Id result = 0;
  Words operands = {};
  Id file = 0;
  std::uint32_t line = 0;
};

struct Type {
  enum class Kind {
    opaque,
    nothing,
    boolean,
    integer,
    real,
    vector,
    matrix,
    array,
    record,
    pointer
  };
  Kind kind = Kind::opaque;
  bool is_signed = false;
  /// Whether its constants are stored in 16 bits.
  bool is_half = false;
  /// A vector's lanes, a matrix's columns and so on. For a pointer: what it points to.
  std::vector<const Type*> parts = {};
  /// Of a record's parts.
  std::vector<std::string> names = {};
  /// How many scalars it holds.
  std::size_t size = 0;

  [[nodiscard]] bool is_real_vector() const {
    return kind == Kind::vector && parts[0]->kind == Kind::real;
  }
  /// How many scalars come before a part.
  [[nodiscard]] std::size_t offset_of(std::size_t part) const;
};

struct Block {
  Id label = 0;
  /// The last one leaves the block.
  std::vector<Instruction> code = {};
};

struct Routine {
  const Type* result = nullptr;
  std::vector<Instruction> parameters = {};
  /// A block comes after those that lead to it, except at the end of a loop.
  std::vector<Block> blocks = {};
};

/// It points into the words, which must outlive it.
struct Module {
  explicit Module(Words words);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  /// Empty if it has none.
  [[nodiscard]] std::string name_of(Id id) const;
  /// As in "brdf.glsl:12".
  [[nodiscard]] std::string place_of(const Instruction& instruction) const;

  std::map<Id, Type> types;
  std::map<Id, std::string> names;
  std::map<Id, std::string> files;
  /// Constants and variables, in order.
  std::vector<Instruction> globals;
  std::map<Id, Routine> routines;
  Id entry_point = 0;

 private:
  void declare_type(const Instruction& instruction);

  std::map<std::pair<Id, std::uint32_t>, std::string> member_names_;
};

}  // namespace shadefit::shader
