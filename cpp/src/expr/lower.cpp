// From a graph to a tape.
#include <format>
#include <stdexcept>
#include <unordered_map>

#include "shadefit/expr/tape.h"

namespace shadefit::expr {
namespace {

/// The steps of a value's lanes. A texture is just its number.
using Lanes = std::vector<int>;
using Bindings = std::unordered_map<const Node*, Lanes>;

int lanes_before(const Record& record, std::size_t field) {
  int lanes = 0;
  for (std::size_t i = 0; i < field; ++i) {
    lanes += record.fields[i].lanes;
  }
  return lanes;
}

int lane_count(const Type& type) {
  if (type.kind == Type::Kind::texture) {
    return 0;
  }
  return type.record ? lanes_before(*type.record, type.record->fields.size()) : type.lanes;
}

class Lowering {
 public:
  explicit Lowering(int inputs) : tape_(inputs) {}

  Tape run(std::span<const NodePtr> roots, Bindings bindings) {
    return tape_.finish(expand(roots, std::move(bindings)));
  }

 private:
  Lanes expand(std::span<const NodePtr> roots, Bindings bindings) {
    for (const Node* node : evaluation_order(roots)) {
      if (!bindings.contains(node)) {
        std::vector<Lanes> operands;
        for (const NodePtr& operand : node->operands) {
          operands.push_back(bindings.at(operand.get()));
        }
        bindings[node] = expand(*node, operands);
      }
    }
    Lanes all;
    for (const NodePtr& root : roots) {
      const Lanes& lanes = bindings.at(root.get());
      all.insert(all.end(), lanes.begin(), lanes.end());
    }
    return all;
  }

  Lanes expand(const Node& node, const std::vector<Lanes>& in) {
    switch (node.op) {
      case Op::constant:
        return {tape_.constant(node.value)};
      case Op::input:
        throw std::invalid_argument(
            std::format("the formula uses '{}', which is not one of its arguments", node.name));
      case Op::let:
        for (std::size_t i = 0; i < in[0].size() && !node.type.record; ++i) {
          tape_.name(in[0][i], in[0].size() == 1 ? node.name : node.name + "_" + "xyzw"[i]);
        }
        return in[0];
      case Op::construct: {
        Lanes all;
        for (const Lanes& part : in) {
          all.insert(all.end(), part.begin(), part.end());
        }
        return all;
      }
      case Op::member: {
        const auto& record = node.operands[0]->type.record;
        const auto first =
            in[0].begin() + (record ? lanes_before(*record, node.index) : node.index);
        return {first, first + node.type.lanes};
      }
      case Op::call: {
        Bindings arguments;
        for (std::size_t i = 0; i < in.size(); ++i) {
          arguments[node.callee->parameters[i].get()] = in[i];
        }
        return expand(std::span(&node.callee->result, 1), std::move(arguments));
      }
      case Op::sample:
        return sample(in[0][0], in[1]);
      default:
        half_ = node.type.half;
        return compute(node.op, in);
    }
  }

  Lanes compute(Op op, const std::vector<Lanes>& in) {
    switch (op) {
      case Op::fract:
        return each(Op::subtract, {in[0], each(Op::floor, in)});
      case Op::lerp: {
        const Lanes span = each(Op::subtract, {in[1], in[0]});
        return each(Op::add, {in[0], each(Op::multiply, {in[2], span})});
      }
      case Op::dot:
        return dot(in[0], in[1]);
      case Op::length:
        return each(Op::sqrt, {dot(in[0], in[0])});
      case Op::normalize:
        return each(Op::multiply, {in[0], each(Op::inverse_sqrt, {dot(in[0], in[0])})});
      case Op::cross: {
        const auto term = [&](const Lanes& p, const Lanes& q) {
          return each(Op::multiply, {{p[1], p[2], p[0]}, {q[2], q[0], q[1]}});
        };
        const Lanes forward = term(in[0], in[1]);
        return each(Op::subtract, {forward, term(in[1], in[0])});
      }
      default:
        return each(op, in);
    }
  }

  /// Lane by lane; a scalar operand serves every lane.
  Lanes each(Op op, const std::vector<Lanes>& in) {
    std::size_t width = 1;
    for (const Lanes& operand : in) {
      width = std::max(width, operand.size());
    }
    Lanes result;
    for (std::size_t lane = 0; lane < width; ++lane) {
      Step step{.op = op, .half = half_};
      for (std::size_t k = 0; k < in.size(); ++k) {
        step.operands[k] = in[k][in[k].size() == 1 ? 0 : lane];
      }
      result.push_back(tape_.add(step));
    }
    return result;
  }

  Lanes dot(const Lanes& a, const Lanes& b) {
    int sum = tape_.constant(0.0);
    for (std::size_t i = 0; i < a.size(); ++i) {
      sum = each(Op::add, {{sum}, each(Op::multiply, {{a[i]}, {b[i]}})})[0];
    }
    return {sum};
  }

  Lanes sample(int texture, const Lanes& at) {
    Lanes channels;
    for (int channel = 0; channel < 4; ++channel) {
      channels.push_back(
          tape_.add({Op::sample, {at[0], at[1], at.back()}, 0.0, 4 * texture + channel}));
    }
    return channels;
  }

  TapeBuilder tape_;
  /// Of the operation that is being expanded.
  bool half_ = false;
};

}  // namespace

Tape lower(std::span<const Expr> inputs, std::span<const Expr> outputs) {
  Bindings bindings;
  int lanes = 0;
  int textures = 0;
  for (const Expr& parameter : inputs) {
    const Node& node = *parameter.node();
    Lanes& bound = bindings[&node];
    if (node.type.kind == Type::Kind::texture) {
      bound = {textures++};
    }
    for (int i = 0; i < lane_count(node.type); ++i) {
      bound.push_back(lanes++);
    }
  }
  std::vector<NodePtr> roots;
  for (const Expr& output : outputs) {
    roots.push_back(output.node());
  }
  return Lowering(lanes).run(roots, std::move(bindings));
}

Tape lower(const Function& function) {
  return lower(Exprs(function.parameters.begin(), function.parameters.end()),
               Exprs{Expr(function.result)});
}

}  // namespace shadefit::expr
