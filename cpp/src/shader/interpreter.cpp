#include "shader/interpreter.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <format>
#include <ranges>
#include <stdexcept>

#include "shadefit/expr/trace.h"

namespace shadefit::shader {
namespace {

constexpr std::size_t kMostInstructions = 2'000'000;
/// Each turn of a loop whose end depends on the arguments adds a decision.
constexpr std::size_t kMostDecisions = 300;

Value zero_of(const Type& type) { return {&type, Exprs(type.size)}; }

double number_of(const Type& type, Words words) {
  if (type.kind == Type::Kind::integer) {
    return type.is_signed ? static_cast<double>(static_cast<std::int32_t>(words[0])) : words[0];
  }
  if (words.size() == 2) {
    return std::bit_cast<double>(std::uint64_t{words[1]} << 32U | words[0]);
  }
  return as_float(type.is_half ? static_cast<float>(Eigen::numext::bit_cast<Eigen::half>(
                                     static_cast<std::uint16_t>(words[0])))
                               : std::bit_cast<float>(words[0]));
}

}  // namespace

Interpreter::Interpreter(const Module& module, const std::function<Value(Id, const Type&)>& initial)
    : module_(module) {
  for (const Instruction& global : module.globals) {
    try {
      execute(global);
    } catch (const std::exception&) {
      // A constant that has no form here, such as NaN, is refused only where it is used.
      continue;
    }
    if (global.op == spv::Op::OpVariable && global.operands.size() == 1) {
      path_.store(global.result, initial(global.result, *pointers_.at(global.result).type));
    }
  }
  // The compiler puts the initialisers of global variables at the start of the entry point.
  std::vector<Value> none;
  run(module.entry_point, none);
}

Value Interpreter::run(Id function, std::vector<Value>& arguments) {
  const auto bound = std::views::zip(module_.routines.at(function).parameters, arguments);
  for (const auto& [parameter, argument] : bound) {
    values_[parameter.result] = argument;
    pointers_[parameter.result] = {parameter.result, argument.type};
    path_.store(parameter.result, argument);
  }
  try {
    const Value result = call(function);
    for (const auto& [parameter, argument] : bound) {
      argument = *path_.memory.at(parameter.result);
    }
    return result;
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(std::format("{}: {}", module_.place_of(current_), error.what()));
  }
}

Value Interpreter::call(Id function) {
  const Routine& routine = module_.routines.at(function);
  const std::vector<Decision> outer = std::exchange(path_.decisions, {});
  Waiting waiting{{0, {path_}}};
  while (true) {
    if (waiting.empty()) {
      throw std::invalid_argument("it never returns");
    }
    auto next = waiting.extract(waiting.begin());
    path_ = joined(std::move(next.mapped()));
    if (next.key() == routine.blocks.size()) {
      break;
    }
    const Block& block = routine.blocks[next.key()];
    for (const Instruction& instruction : std::span(block.code).first(block.code.size() - 1)) {
      execute(instruction);
    }
    leave(function, block, waiting);
  }
  // The result is kept under the function's own id. It and the locals end here.
  const Value result =
      routine.result->size > 0 ? *path_.memory.at(function) : Value{routine.result};
  path_.memory.erase(function);
  for (const Block& block : routine.blocks) {
    for (const Instruction& instruction : block.code) {
      path_.memory.erase(instruction.result);
    }
  }
  path_.decisions = outer;
  return result;
}

void Interpreter::leave(Id function, const Block& block, Waiting& waiting) {
  using enum spv::Op;
  const std::vector<Block>& blocks = module_.routines.at(function).blocks;
  const auto go_to = [&](Id label, Path path) {
    const auto target = std::ranges::find(blocks, label, &Block::label);
    for (const Instruction& phi : target->code) {
      for (std::size_t k = 0; phi.op == OpPhi && k < phi.operands.size(); k += 2) {
        if (phi.operands[k + 1] == block.label) {
          path.store(phi.result, values_.at(phi.operands[k]));
        }
      }
    }
    waiting[target - blocks.begin()].push_back(std::move(path));
  };
  // It returns whether the path may also go on without the branch.
  const auto branch_if = [&](const Expr& boolean, Id label) {
    if (known(boolean) != 0.0) {
      Path taken = path_;
      if (!known(boolean)) {
        taken.decisions.push_back({boolean, true});
        path_.decisions.push_back({boolean, false});
      }
      go_to(label, std::move(taken));
    }
    return known(boolean).value_or(0.0) == 0.0;
  };
  current_ = block.code.back();
  const Words in = current_.operands;
  if (path_.decisions.size() > kMostDecisions || ++steps_ > kMostInstructions) {
    throw std::invalid_argument(
        "this loop has no fixed length that is short enough to unroll: give it a constant limit");
  }
  switch (current_.op) {
    case OpBranch:
      return go_to(in[0], path_);
    case OpBranchConditional:
      return branch_if(values_.at(in[0]).scalars[0], in[1]) ? go_to(in[2], path_) : void();
    case OpSwitch:
      for (std::size_t k = 2; k < in.size(); k += 2) {
        const Value& selector = values_.at(in[0]);
        const double label = number_of(*selector.type, in.subspan(k, 1));
        if (!branch_if(is_equal(selector.scalars[0], label), in[k + 1])) {
          return;
        }
      }
      return go_to(in[1], path_);
    case OpReturnValue:
      path_.store(function, values_of(in)[0]);
      [[fallthrough]];
    case OpReturn:
      return waiting[blocks.size()].push_back(path_);
    case OpUnreachable:
      return;
    default:
      throw std::invalid_argument("it discards the pixel, which a formula cannot");
  }
}

void Interpreter::execute(const Instruction& instruction) {
  using enum spv::Op;
  const Words in = instruction.operands;
  current_ = instruction;
  ++steps_;
  switch (instruction.op) {
    case OpSelectionMerge:
    case OpLoopMerge:
    case OpNop:
      return;
    case OpVariable:
      return declare(instruction);
    case OpAccessChain:
    case OpInBoundsAccessChain: {
      Pointer pointer = pointers_.at(in[0]);
      for (const Value& index : values_of(in.subspan(1))) {
        pointer = indexed(pointer, index.scalars[0]);
      }
      pointers_[instruction.result] = std::move(pointer);
      return;
    }
    case OpStore: {
      const Pointer& pointer = pointers_.at(in[0]);
      const Value part = named(pointer.variable, pointer, values_of(in.subspan(1, 1))[0]);
      return path_.store(pointer.variable,
                         written(*path_.memory.at(pointer.variable), pointer, part));
    }
    default: {
      Value value = instruction.type == 0 ? compute(instruction.op, {}, {}) : evaluate(instruction);
      values_[instruction.result] = std::move(value);
    }
  }
}

void Interpreter::declare(const Instruction& instruction) {
  const Type& type = *module_.types.at(instruction.type).parts[0];
  const Words initialiser = instruction.operands.subspan(1);
  pointers_[instruction.result] = {instruction.result, &type};
  path_.store(instruction.result, initialiser.empty() ? zero_of(type) : values_of(initialiser)[0]);
}

Value Interpreter::evaluate(const Instruction& instruction) {
  using enum spv::Op;
  const Words in = instruction.operands;
  const Type& type = module_.types.at(instruction.type);
  const auto at_literals = [&](const Value& whole, Words indices) {
    return std::ranges::fold_left(indices, Pointer{.type = whole.type}, indexed);
  };
  switch (instruction.op) {
    case OpConstant:
    case OpSpecConstant:
      return type.size == 1 ? Value{&type, {number_of(type, in)}} : Value{&type};
    case OpConstantTrue:
    case OpSpecConstantTrue:
      return {&type, {1.0}};
    case OpConstantFalse:
    case OpSpecConstantFalse:
    case OpConstantNull:
    case OpUndef:
      return zero_of(type);
    case OpSpecConstantOp:
      return evaluate({static_cast<spv::Op>(in[0]), instruction.type, 0, in.subspan(1)});
    case OpPhi:
      return *path_.memory.at(instruction.result);
    case OpLoad:
      return read(*path_.memory.at(pointers_.at(in[0]).variable), pointers_.at(in[0]));
    case OpCompositeExtract:
      return read(values_.at(in[0]), at_literals(values_.at(in[0]), in.subspan(1)));
    case OpCompositeInsert:
      return written(values_.at(in[1]), at_literals(values_.at(in[1]), in.subspan(2)),
                     values_.at(in[0]));
    case OpVectorExtractDynamic:
      return read(values_.at(in[0]),
                  indexed({.type = values_.at(in[0]).type}, values_.at(in[1]).scalars[0]));
    case OpVectorShuffle: {
      const Value all = compute(OpCompositeConstruct, type, values_of(in.first(2)));
      Value shuffled{&type};
      for (const std::uint32_t lane : in.subspan(2)) {
        shuffled.scalars.push_back(lane < all.scalars.size() ? all.scalars[lane] : 0.0);
      }
      return shuffled;
    }
    case OpExtInst:
      if (in[1] == GLSLstd450Modf) {
        const Value x = values_.at(in[2]);
        const Value whole = call_built_in(GLSLstd450Trunc, type, std::span(&x, 1));
        const Pointer& pointer = pointers_.at(in[3]);
        path_.store(pointer.variable, written(*path_.memory.at(pointer.variable), pointer, whole));
        return compute(OpFSub, type, std::array{x, whole});
      }
      return call_built_in(in[1], type, values_of(in.subspan(2)));
    case OpFunctionCall:
      for (const auto& [parameter, id] :
           std::views::zip(module_.routines.at(in[0]).parameters, in.subspan(1))) {
        if (module_.types.at(parameter.type).kind == Type::Kind::pointer) {
          pointers_[parameter.result] = Pointer(pointers_.at(id));
        } else {
          values_[parameter.result] = values_of(std::span(&id, 1))[0];
        }
      }
      return call(in[0]);
    default:
      // An instruction on images has operands that are not values, and is refused by its name.
      return compute(instruction.op, type,
                     instruction.op >= OpSampledImage && instruction.op <= OpImageQuerySamples
                         ? std::vector<Value>()
                         : values_of(in));
  }
}

std::vector<Value> Interpreter::values_of(Words ids) const {
  std::vector<Value> values;
  for (const Id id : ids) {
    const auto found = values_.find(id);
    if (found == values_.end()) {
      throw std::invalid_argument("it uses a value that a formula cannot hold, such as NaN");
    }
    values.push_back(found->second);
  }
  return values;
}

Interpreter::Pointer Interpreter::indexed(const Pointer& whole, const Expr& index) {
  const Type& type = *whole.type;
  if (type.parts.empty()) {
    throw std::invalid_argument("it reads a buffer or a very large array, which a formula cannot");
  }
  const std::optional<double> fixed = known(index);
  // An index past the end is often on a side of a branch that never runs. GPUs clamp it too.
  const auto last = static_cast<double>(type.parts.size() - 1);
  const auto first = static_cast<std::size_t>(std::clamp(fixed.value_or(0.0), 0.0, last));
  Pointer part{whole.variable, type.parts[first], {}};
  for (const Place& place : whole.places) {
    for (std::size_t i = first; i < (fixed ? first + 1 : type.parts.size()); ++i) {
      const Expr is_here = fixed ? 1.0 : is_equal(index, static_cast<double>(i));
      part.places.push_back({both(place.boolean, is_here), place.offset + type.offset_of(i)});
    }
  }
  return part;
}

Value Interpreter::read(const Value& whole, const Pointer& pointer) {
  Value part = whole.part(*pointer.type, pointer.places.back().offset);
  for (const Place& place : pointer.places | std::views::reverse | std::views::drop(1)) {
    part = choose(place.boolean, whole.part(*pointer.type, place.offset), part);
  }
  return part;
}

Value Interpreter::written(Value whole, const Pointer& pointer, const Value& part) {
  for (const Place& place : pointer.places) {
    const Value chosen = choose(place.boolean, part, whole.part(*part.type, place.offset));
    std::ranges::copy(chosen.scalars,
                      whole.scalars.begin() + static_cast<std::ptrdiff_t>(place.offset));
  }
  return whole;
}

/// Gives a computed value the name of the variable that it is stored in, for emitted code.
Value Interpreter::named(Id variable, const Pointer& pointer, Value value) const {
  const std::string name = module_.name_of(variable);
  const bool is_number = value.type->kind == Type::Kind::real || value.type->is_real_vector();
  // The compiler calls its own copies "param". A name would also hide that a lane is constant.
  if (!is_number || pointer.type != path_.memory.at(variable)->type || name.empty() ||
      name == "param" || name.starts_with('@') ||
      std::ranges::any_of(value.scalars, [](const Expr& x) { return known(x).has_value(); })) {
    return value;
  }
  const Expr whole = value.packed();
  const expr::Op op = whole.node()->op;
  return op == expr::Op::let || op == expr::Op::input ? value
                                                      : unpacked(*value.type, let(name, whole));
}

}  // namespace shadefit::shader
