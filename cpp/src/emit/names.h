// What things are called in emitted code.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "shadefit/expr/expr.h"

namespace shadefit::expr {

/// ASCII letters, digits and single underscores, starting with a letter.
bool is_identifier(std::string_view name);

/// A keyword, type, intrinsic or common macro in any of the languages.
bool is_reserved(std::string_view name);

/// The name itself, or with a suffix if it is reserved or among a language's own keywords.
std::string unreserved(const std::string& name, std::string_view keywords);

/// The local names of one function.
class Scope {
 public:
  explicit Scope(std::string_view keywords) : keywords_(keywords) {}

  /// A legal name close to `wish` that has not been handed out yet.
  std::string fresh(const std::string& wish);

 private:
  std::string_view keywords_;
  std::set<std::string> taken_;
  std::map<std::string, int> suffixes_;
};

/// A name for a value that had none in the source: from what it is, as in cos_tilt, or else from
/// what `user` does with it, as in denominator. `name_of` is empty for an operand with no name.
std::string suggested_name(const Node& node, const Node* user,
                           const std::function<std::string(const Node&)>& name_of);

}  // namespace shadefit::expr
