#include "shader/module.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <stdexcept>

namespace shadefit::shader {
namespace {

constexpr std::size_t kHeaderWords = 5;
/// A larger array, such as a skeleton's matrices, is treated like a texture: it cannot be read.
constexpr std::size_t kMostScalars = 1 << 14;

std::string text_of(Words words) {
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  return std::string(bytes.substr(0, bytes.find('\0')));
}

std::vector<Instruction> instructions_of(Words words) {
  if (words.size() < kHeaderWords || words[0] != spv::MagicNumber) {
    throw std::invalid_argument("it is not SPIR-V");
  }
  std::vector<Instruction> all;
  Instruction next;
  for (words = words.subspan(kHeaderWords); !words.empty();) {
    const std::size_t count = words[0] >> spv::WordCountShift;
    next.op = static_cast<spv::Op>(words[0] & spv::OpCodeMask);
    bool has_result = false;
    bool has_type = false;
    spv::HasResultAndType(next.op, &has_result, &has_type);
    const std::size_t first = 1U + (has_type ? 1 : 0) + (has_result ? 1 : 0);
    if (count < first || count > words.size()) {
      throw std::invalid_argument("the SPIR-V is cut short");
    }
    next.type = has_type ? words[1] : 0;
    next.result = has_result ? words[first - 1] : 0;
    next.operands = words.subspan(first, count - first);
    words = words.subspan(count);
    if (next.op == spv::Op::OpLine) {
      next.file = next.operands[0];
      next.line = next.operands[1];
    } else if (next.op != spv::Op::OpNoLine) {
      all.push_back(next);
    }
  }
  return all;
}

}  // namespace

std::size_t Type::offset_of(std::size_t part) const {
  if (part >= parts.size()) {
    throw std::invalid_argument(
        std::format("the index {} is past the end of {} items", part, parts.size()));
  }
  return kind != Kind::record ? part * parts[0]->size
                              : std::ranges::fold_left(parts | std::views::take(part) |
                                                           std::views::transform(&Type::size),
                                                       0UZ, std::plus());
}

Module::Module(Words words) {
  using enum spv::Op;
  Routine* routine = nullptr;
  for (const Instruction& instruction : instructions_of(words)) {
    const Words in = instruction.operands;
    switch (instruction.op) {
      case OpEntryPoint:
        entry_point = in[1];
        break;
      case OpString:
        files[instruction.result] = text_of(in);
        break;
      case OpName:
        names[in[0]] = text_of(in.subspan(1));
        break;
      case OpMemberName:
        member_names_[{in[0], in[1]}] = text_of(in.subspan(2));
        break;
      case OpFunction:
        routine = &(routines[instruction.result] = {&types.at(instruction.type)});
        break;
      case OpFunctionEnd:
        routine = nullptr;
        break;
      default:
        if (routine == nullptr && instruction.type != 0) {
          globals.push_back(instruction);
        } else if (routine == nullptr) {
          declare_type(instruction);
        } else if (instruction.op == OpFunctionParameter) {
          routine->parameters.push_back(instruction);
        } else if (instruction.op == OpLabel) {
          routine->blocks.push_back({instruction.result});
        } else {
          routine->blocks.at(routine->blocks.size() - 1).code.push_back(instruction);
        }
    }
  }
}

void Module::declare_type(const Instruction& instruction) {
  using enum spv::Op;
  using enum Type::Kind;
  const Words in = instruction.operands;
  const auto repeated = [&](Type::Kind kind, std::size_t count) {
    const Type& part = types.at(in[0]);
    return part.size == 0 || count * part.size > kMostScalars
               ? Type{}
               : Type{.kind = kind, .parts = {count, &part}, .size = count * part.size};
  };
  Type& type = types[instruction.result];
  switch (instruction.op) {
    case OpTypeVoid:
      type = {nothing};
      break;
    case OpTypeBool:
      type = {.kind = boolean, .size = 1};
      break;
    case OpTypeInt:
      type = in[0] == 32 ? Type{.kind = integer, .is_signed = in[1] != 0, .size = 1} : Type{};
      break;
    case OpTypeFloat:
      type = {.kind = real, .is_half = in[0] == 16, .size = 1};
      break;
    case OpTypeVector:
    case OpTypeMatrix:
      type = repeated(instruction.op == OpTypeVector ? vector : matrix, in[1]);
      break;
    case OpTypeArray:
      type = repeated(array, std::ranges::find(globals, in[1], &Instruction::result)->operands[0]);
      break;
    case OpTypeStruct:
      type.kind = record;
      for (std::uint32_t i = 0; i < in.size(); ++i) {
        type.parts.push_back(&types.at(in[i]));
        type.names.push_back(member_names_[{instruction.result, i}]);
        type.size += type.parts.back()->size;
      }
      break;
    case OpTypePointer:
      type = {.kind = pointer, .parts = {&types.at(in[1])}};
      break;
    default:
      break;
  }
}

std::string Module::name_of(Id id) const { return names.contains(id) ? names.at(id) : ""; }

std::string Module::place_of(const Instruction& instruction) const {
  return files.contains(instruction.file)
             ? std::format("{}:{}", files.at(instruction.file), instruction.line)
             : "the shader";
}

}  // namespace shadefit::shader
