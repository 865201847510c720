#include "shadefit/expr/trace.h"

#include <format>
#include <stdexcept>

namespace shadefit::expr {
namespace {

thread_local Function* recording = nullptr;
thread_local bool body_turn = false;

class RecordingScope {
 public:
  explicit RecordingScope(Function& function) : outer_(std::exchange(recording, &function)) {}
  ~RecordingScope() { recording = outer_; }
  RecordingScope(const RecordingScope&) = delete;
  RecordingScope& operator=(const RecordingScope&) = delete;

 private:
  Function* outer_;
};

}  // namespace

FunctionPtr record_function(std::string name, About about, const std::vector<std::string>& names,
                            std::span<const Type> types,
                            const std::function<Expr(const Exprs&)>& body) {
  if (names.size() != types.size()) {
    throw std::invalid_argument(
        std::format("{} has {} parameters, but {} names", name, types.size(), names.size()));
  }
  auto function = std::make_shared<Function>();
  function->name = std::move(name);
  function->about = std::move(about);
  Exprs inputs;
  for (std::size_t i = 0; i < types.size(); ++i) {
    inputs.push_back(input(names[i], types[i]));
    function->parameters.push_back(inputs.back().node());
  }
  const RecordingScope scope(*function);
  function->result = body(inputs).node();
  return function;
}

Expr let(std::string name, const Expr& value) {
  auto node = std::make_shared<Node>();
  node->op = Op::let;
  node->type = value.node()->type;
  node->operands = {value.node()};
  node->name = std::move(name);
  if (recording != nullptr) {
    recording->statements.push_back(node);
  }
  return Expr(node);
}

namespace detail {

void describe(About about) { recording->about = std::move(about); }

void require(const Expr& margin, std::string message) {
  recording->requirements.push_back({margin.node(), std::move(message)});
}

bool take_body_turn() { return std::exchange(body_turn, false); }

void begin_body() { body_turn = true; }

}  // namespace detail
}  // namespace shadefit::expr
