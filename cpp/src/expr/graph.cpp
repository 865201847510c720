#include "shadefit/expr/graph.h"

#include <format>
#include <iterator>
#include <stdexcept>
#include <unordered_set>
#include <utility>

namespace shadefit::expr {

// Freeing a long chain by recursion would overflow the stack.
Node::~Node() {
  std::vector<NodePtr> pending = std::move(operands);
  while (!pending.empty()) {
    const NodePtr node = std::move(pending.back());
    pending.pop_back();
    if (node.use_count() == 1) {
      pending.insert(pending.end(), node->operands.begin(), node->operands.end());
    }
  }
}

std::vector<const Node*> evaluation_order(std::span<const NodePtr> roots) {
  std::vector<const Node*> order;
  std::unordered_set<const Node*> seen;
  std::vector<std::pair<const Node*, std::size_t>> path;
  const auto enter = [&](const NodePtr& node) {
    if (seen.insert(node.get()).second) {
      path.emplace_back(node.get(), 0);
    }
    if (seen.size() > kMaxNodes) {
      throw std::invalid_argument(std::format("the formula has more than {} nodes", kMaxNodes));
    }
  };
  for (const NodePtr& root : roots) {
    enter(root);
    while (!path.empty()) {
      auto& [node, next] = path.back();
      if (next < node->operands.size()) {
        enter(node->operands[next++]);
      } else {
        order.push_back(node);
        path.pop_back();
      }
    }
  }
  return order;
}

}  // namespace shadefit::expr
