#pragma once

#include <string>
#include <vector>

#include "emit/dialect.h"
#include "emit/layout.h"

namespace shadefit::expr {

struct PrintedFunction {
  /// With the brace that opens the body.
  Phrase signature;
  std::vector<Phrase> statements;

  [[nodiscard]] std::string text() const;
};

PrintedFunction print_function(const Function& function, const Syntax& syntax);

std::string print_record(const Record& record, const Syntax& syntax);

}  // namespace shadefit::expr
