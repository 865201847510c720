#include "shadefit/expr/op.h"

#include <format>
#include <iterator>
#include <stdexcept>

namespace shadefit::expr {
namespace {

constexpr OpInfo kOps[] = {
#define SHADEFIT_INFO(name, operands, ops, transcendentals, value) \
  {#name, operands, ops, transcendentals},
    SHADEFIT_SCALAR_OPS(SHADEFIT_INFO)
#undef SHADEFIT_INFO
        {"constant", 0, 0, 0},
    {"input", 0, 0, 0},
    {"sample", 3, 0, 0},
};

}  // namespace

const OpInfo& info(Op op) { return kOps[static_cast<int>(op)]; }

Op op_named(std::string_view name) {
  for (std::size_t i = 0; i < std::size(kOps); ++i) {
    if (kOps[i].name == name) {
      return static_cast<Op>(i);
    }
  }
  throw std::invalid_argument(std::format("'{}' is not an operation", name));
}

}  // namespace shadefit::expr
