// Runs the functions of a module on symbolic values.
#pragma once

#include <unordered_map>

#include "shader/paths.h"

namespace shadefit::shader {

class Interpreter {
 public:
  /// `initial` gives the value of a global variable that has none of its own, such as a uniform.
  Interpreter(const Module& module, const std::function<Value(Id, const Type&)>& initial);

  /// Calls a function. Each argument then holds what the function left in its parameter.
  Value run(Id function, std::vector<Value>& arguments);

 private:
  /// Where a pointer points if the boolean holds. An index that varies gives several.
  struct Place {
    Expr boolean;
    std::size_t offset;
  };

  struct Pointer {
    Id variable = 0;
    const Type* type = nullptr;
    std::vector<Place> places = {{1.0, 0}};
  };

  /// The paths that wait at each block of a function. Those past the last one have returned.
  using Waiting = std::map<std::size_t, std::vector<Path>>;

  Value call(Id function);
  void leave(Id function, const Block& block, Waiting& waiting);
  void execute(const Instruction& instruction);
  void declare(const Instruction& instruction);
  [[nodiscard]] Value evaluate(const Instruction& instruction);
  [[nodiscard]] std::vector<Value> values_of(Words ids) const;
  [[nodiscard]] static Pointer indexed(const Pointer& whole, const Expr& index);
  [[nodiscard]] static Value read(const Value& whole, const Pointer& pointer);
  [[nodiscard]] static Value written(Value whole, const Pointer& pointer, const Value& part);
  [[nodiscard]] Value named(Id variable, const Pointer& pointer, Value value) const;

  const Module& module_;
  Path path_;
  std::unordered_map<Id, Value> values_;
  std::unordered_map<Id, Pointer> pointers_;
  /// The one being run, for error messages.
  Instruction current_;
  std::size_t steps_ = 0;
};

}  // namespace shadefit::shader
