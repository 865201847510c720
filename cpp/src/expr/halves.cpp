#include "shadefit/expr/halves.h"

#include <ranges>
#include <unordered_map>

namespace shadefit::expr {
namespace {

using Copies = std::unordered_map<const Node*, NodePtr>;
/// From an original node and its fresh twin to the node that takes its place.
using Rewrite = std::function<NodePtr(const Node&, std::shared_ptr<Node>)>;

/// `copies` holds the nodes that are already replaced.
Function rewritten(Function function, Copies copies, const Rewrite& rewrite) {
  std::vector<NodePtr*> roots;
  for (std::vector<NodePtr>* list : {&function.parameters, &function.statements}) {
    for (NodePtr& node : *list) {
      roots.push_back(&node);
    }
  }
  roots.push_back(&function.result);
  for (Requirement& requirement : function.requirements) {
    roots.push_back(&requirement.margin);
  }
  std::vector<NodePtr> originals;
  originals.reserve(roots.size());
  for (const NodePtr* root : roots) {
    originals.push_back(*root);
  }
  for (const Node* node : evaluation_order(originals)) {
    if (copies.contains(node)) {
      continue;
    }
    const auto twin = std::make_shared<Node>();
    twin->op = node->op;
    twin->type = node->type;
    twin->value = node->value;
    twin->index = node->index;
    twin->name = node->name;
    twin->callee = node->callee;
    for (const NodePtr& operand : node->operands) {
      twin->operands.push_back(copies.at(operand.get()));
    }
    copies[node] = rewrite(*node, twin);
  }
  for (NodePtr* root : roots) {
    *root = copies.at(root->get());
  }
  return function;
}

/// Adds the named values of each callee to `statements`, where it is called.
Function expanded(const Function& function, Copies arguments, std::vector<NodePtr>& statements) {
  return rewritten(function, std::move(arguments), [&](const Node&, const auto& twin) -> NodePtr {
    if (twin->op == Op::let) {
      statements.push_back(twin);
    }
    if (twin->op != Op::call) {
      return twin;
    }
    Copies bound;
    for (const auto& [parameter, value] :
         std::views::zip(twin->callee->parameters, twin->operands)) {
      bound[parameter.get()] = value;
    }
    return expanded(*twin->callee, std::move(bound), statements).result;
  });
}

}  // namespace

Function with_halves(const Function& function, const std::function<bool(const Node&)>& is_half) {
  return rewritten(function, {}, [&](const Node& node, const auto& twin) {
    twin->type.half = computes(node.op) && is_half(node);
    return twin;
  });
}

Function inlined(const Function& function) {
  std::vector<NodePtr> statements;
  Function whole = expanded(function, {}, statements);
  whole.statements = std::move(statements);
  return whole;
}

}  // namespace shadefit::expr
