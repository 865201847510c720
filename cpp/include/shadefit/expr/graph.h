// A formula as a shader author sees it: vectors, structs, named values and calls.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "shadefit/expr/op.h"

namespace shadefit::expr {

inline constexpr std::size_t kMaxNodes = 100'000;

struct Field {
  std::string name;
  int lanes = 1;
};

/// A shader struct of scalars and vectors.
struct Record {
  std::string name;
  std::vector<Field> fields;
};

struct Type {
  enum class Kind { number, condition, record, texture };
  Kind kind = Kind::number;
  /// Of a number; for a texture, its dimensions.
  int lanes = 1;
  std::shared_ptr<const Record> record = nullptr;
  /// Of an operation: it rounds its operands and its result to half precision.
  bool half = false;
};

enum class Provenance { published, reconstructed, ours };

/// What the comment above an emitted function, and its Python docstring, say.
struct About {
  std::string summary;
  Provenance provenance = Provenance::ours;
  std::string source = {};
  /// For a fit or a LUT: its measured error.
  std::string accuracy = {};
};

struct Function;
struct Node;
using NodePtr = std::shared_ptr<const Node>;

struct Node {
  Op op = Op::constant;
  Type type;
  std::vector<NodePtr> operands;
  /// Of a constant.
  double value = 0.0;
  /// Of a member: the lane or field. Of a named constant: which fit it belongs to.
  int index = 0;
  /// Of an input, a let, or a fitted constant.
  std::string name;
  std::shared_ptr<const Function> callee;

  Node() = default;
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();
};

/// A condition on several arguments together. It holds while `margin` is not negative.
struct Requirement {
  NodePtr margin;
  std::string message;
};

struct Function {
  std::string name;
  About about;
  std::vector<NodePtr> parameters;
  NodePtr result;
  std::vector<Requirement> requirements;
  /// The named values in source order, which printing keeps.
  std::vector<NodePtr> statements;
  /// Whether its parameters and its result are halves.
  bool half = false;
  /// How many of its ops only keep the inputs in their domain.
  int clamp_ops = 0;
};

using FunctionPtr = std::shared_ptr<const Function>;

/// Every node that the roots need, operands first. Throws std::invalid_argument past kMaxNodes.
std::vector<const Node*> evaluation_order(std::span<const NodePtr> roots);

}  // namespace shadefit::expr
