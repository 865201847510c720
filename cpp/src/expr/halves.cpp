#include "shadefit/expr/halves.h"

#include <unordered_map>

namespace shadefit::expr {
namespace {

/// The others only name, move or fetch values.
bool computes(Op op) { return is_arithmetic(op) || (op >= Op::fract && op <= Op::normalize); }

}  // namespace

Function with_halves(const Function& function, const std::function<bool(const Node&)>& is_half,
                     const std::function<FunctionPtr(const FunctionPtr&)>& callee_of) {
  Function copy = function;
  std::vector<NodePtr*> roots{&copy.result};
  for (std::vector<NodePtr>* list : {&copy.parameters, &copy.statements}) {
    for (NodePtr& node : *list) {
      roots.push_back(&node);
    }
  }
  for (Requirement& requirement : copy.requirements) {
    roots.push_back(&requirement.margin);
  }
  std::vector<NodePtr> originals;
  for (const NodePtr* root : roots) {
    originals.push_back(*root);
  }

  std::unordered_map<const Node*, NodePtr> copies;
  for (const Node* node : evaluation_order(originals)) {
    const auto twin = std::make_shared<Node>();
    twin->op = node->op;
    twin->type = node->type;
    twin->type.half = computes(node->op) && is_half(*node);
    twin->value = node->value;
    twin->index = node->index;
    twin->name = node->name;
    twin->callee = node->callee ? callee_of(node->callee) : nullptr;
    for (const NodePtr& operand : node->operands) {
      twin->operands.push_back(copies.at(operand.get()));
    }
    copies[node] = twin;
  }
  for (NodePtr* root : roots) {
    *root = copies.at(root->get());
  }
  return copy;
}

}  // namespace shadefit::expr
