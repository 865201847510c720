// From a shader function's parameters, uniforms and results to a formula's.
#include "shadefit/shader/import.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <set>
#include <stdexcept>

#include "shader/interpreter.h"

namespace shadefit::shader {
namespace {

/// A scalar or vector inside a variable.
struct Leaf {
  /// Its name within the innermost struct, and its name from the variable down.
  std::string brief;
  std::string full;
  const Type* type;
};

std::vector<Leaf> leaves_of(const Leaf& whole) {
  const Type& type = *whole.type;
  if (type.size == 0 || type.parts.empty() || type.kind == Type::Kind::vector) {
    return std::vector(type.size == 0 ? 0 : 1, whole);
  }
  std::vector<Leaf> leaves;
  for (const auto& [i, part] : std::views::enumerate(type.parts)) {
    const bool is_field = type.kind == Type::Kind::record;
    const std::string step = is_field ? type.names[i] : std::to_string(i);
    const std::string full = whole.full.empty() ? step : whole.full + "_" + step;
    leaves.append_range(leaves_of({is_field ? step : whole.brief + "_" + step, full, part}));
  }
  return leaves;
}

/// Each leaf gets its brief name, unless another has the same.
std::vector<std::string> distinct_names(const std::vector<Leaf>& leaves) {
  std::vector<std::string> names;
  for (const Leaf& leaf : leaves) {
    std::string name =
        std::ranges::count(leaves, leaf.brief, &Leaf::brief) > 1 ? leaf.full : leaf.brief;
    while (std::ranges::contains(names, name)) {
      name += "_global";
    }
    names.push_back(name);
  }
  return names;
}

/// The values that come from outside the function.
class Inputs {
 public:
  explicit Inputs(const Request& request) : request_(request) {}

  Value add(const std::string& name, const Type& type, bool is_parameter) {
    Value value{&type};
    if (const auto whole = request_.constants.find(name);
        whole != request_.constants.end() && whole->second.size() == type.size) {
      fixed_.insert(name);
      return {&type, Exprs(whole->second.begin(), whole->second.end())};
    }
    for (const Leaf& leaf : leaves_of({name, name, &type})) {
      const int lanes = static_cast<int>(leaf.type->size);
      const std::string& key = request_.constants.contains(leaf.full) ? leaf.full : leaf.brief;
      if (const auto fixed = request_.constants.find(key); fixed != request_.constants.end()) {
        if (fixed->second.size() != 1 && std::ssize(fixed->second) != lanes) {
          throw std::invalid_argument(std::format("the constant {} needs {} numbers", key, lanes));
        }
        for (int i = 0; i < lanes; ++i) {
          value.scalars.emplace_back(fixed->second[i % fixed->second.size()]);
        }
        fixed_.insert(key);
        continue;
      }
      const auto node =
          std::const_pointer_cast<expr::Node>(expr::input("", {.lanes = lanes}).node());
      inputs_.push_back({leaf, node, is_parameter});
      value.scalars.append_range(unbundle(Expr(node)));
    }
    return value;
  }

  /// Every parameter, and then the global variables that the result depends on.
  std::vector<expr::NodePtr> needed_by(const expr::NodePtr& result) {
    const auto used = expr::evaluation_order(std::span(&result, 1)) | std::ranges::to<std::set>();
    std::erase_if(inputs_,
                  [&](const Input& x) { return !x.is_parameter && !used.contains(x.node.get()); });
    std::ranges::stable_partition(inputs_, &Input::is_parameter);
    const auto names = distinct_names(inputs_ | std::views::transform(&Input::leaf) |
                                      std::ranges::to<std::vector>());
    std::vector<expr::NodePtr> nodes;
    for (const auto& [input, name] : std::views::zip(inputs_, names)) {
      input.node->name = name;
      nodes.push_back(input.node);
    }
    const auto check_known = [&](const auto& keys, const auto& known_keys) {
      for (const std::string& key : keys | std::views::keys) {
        if (!std::ranges::contains(known_keys, key)) {
          throw std::invalid_argument(
              std::format("{} has no argument {}: it takes {:s}", request_.name, key,
                          names | std::views::join_with(std::string_view(", "))));
        }
      }
    };
    check_known(request_.domains, names);
    check_known(request_.constants, fixed_);
    return nodes;
  }

 private:
  struct Input {
    Leaf leaf;
    std::shared_ptr<expr::Node> node;
    bool is_parameter;
  };

  const Request& request_;
  std::vector<Input> inputs_;
  std::set<std::string> fixed_;
};

/// One scalar or vector as itself, and several as a struct.
Expr result_of(const std::string& function,
               const std::vector<std::pair<std::string, Value>>& outputs) {
  std::vector<Leaf> leaves;
  Exprs parts;
  for (const auto& [name, value] : outputs) {
    std::size_t offset = 0;
    for (const Leaf& leaf : leaves_of({name, name, value.type})) {
      leaves.push_back(leaf);
      parts.push_back(value.part(*leaf.type, offset).packed());
      offset += leaf.type->size;
    }
  }
  if (parts.empty()) {
    throw std::invalid_argument(
        std::format("{} returns nothing, and has no out parameter", function));
  }
  expr::Record record{function + "_result", {}};
  for (const auto& [name, leaf] : std::views::zip(distinct_names(leaves), leaves)) {
    record.fields.push_back({name, static_cast<int>(leaf.type->size)});
  }
  return parts.size() == 1
             ? parts[0]
             : construct({expr::Type::Kind::record, 1, std::make_shared<expr::Record>(record)},
                         parts);
}

Expr run_function(const Module& module, const Request& request, Inputs& inputs) {
  const auto is_wanted = [&](Id id) { return module.name_of(id) == request.symbol; };
  const auto found =
      std::ranges::find_if(module.routines, is_wanted, [](auto& r) { return r.first; });
  if (found == module.routines.end()) {
    throw std::invalid_argument(std::format("the shader has no function {}", request.symbol));
  }
  const std::vector<Instruction>& parameters = found->second.parameters;
  std::vector<Direction> directions = request.directions;
  directions.resize(parameters.size(), Direction::in);

  Interpreter interpreter(
      module, [&](Id id, const Type& type) { return inputs.add(module.name_of(id), type, false); });
  std::vector<Value> arguments;
  for (const auto& [parameter, direction] : std::views::zip(parameters, directions)) {
    const Type& declared = module.types.at(parameter.type);
    const Type& type = declared.kind == Type::Kind::pointer ? *declared.parts[0] : declared;
    const std::string name = module.name_of(parameter.result);
    arguments.push_back(direction == Direction::out
                            ? Value{&type, Exprs(type.size)}
                            : inputs.add(name.empty() ? "unnamed" : name, type, true));
  }
  std::vector<std::pair<std::string, Value>> outputs{
      {"result", interpreter.run(found->first, arguments)}};
  for (const auto& [parameter, direction, value] :
       std::views::zip(parameters, directions, arguments)) {
    if (direction != Direction::in) {
      outputs.emplace_back(module.name_of(parameter.result), value);
    }
  }
  return result_of(request.name, outputs);
}

}  // namespace

expr::Formula import_function(std::span<const std::uint32_t> words, const Request& request) {
  const Module module(words);
  Inputs inputs(request);
  expr::Function function =
      *expr::record_function(request.name, request.about, {}, {},
                             [&](const Exprs&) { return run_function(module, request, inputs); });
  function.parameters = inputs.needed_by(function.result);
  const auto used =
      expr::evaluation_order(std::span(&function.result, 1)) | std::ranges::to<std::set>();
  std::erase_if(function.statements, [&](const auto& node) { return !used.contains(node.get()); });

  expr::Domains domains = request.domains;
  for (const expr::NodePtr& parameter : function.parameters) {
    domains.try_emplace(parameter->name, expr::Domain().typically(0.0, 1.0));
  }
  return {std::make_shared<const expr::Function>(std::move(function)), domains};
}

}  // namespace shadefit::shader
