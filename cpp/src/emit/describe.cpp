#include "emit/describe.h"

#include <algorithm>
#include <format>

#include "emit/layout.h"
#include "shadefit/eval/precision.h"

namespace shadefit::expr {
namespace {

/// Says a thing once of all the arguments that share it, as in "a, b in [0, 1]".
class Conditions {
 public:
  void add(const std::string& text, const std::string& name) {
    const auto group = std::find_if(groups_.begin(), groups_.end(),
                                    [&](const auto& known) { return known.first == text; });
    (group == groups_.end() ? groups_.emplace_back(text, 0) : *group).second.push_back(name);
  }

  [[nodiscard]] std::vector<std::string> phrases() const {
    std::vector<std::string> phrases;
    phrases.reserve(groups_.size());
    for (const auto& [text, names] : groups_) {
      phrases.push_back(std::format("{} {}", join(names), text));
    }
    return phrases;
  }

 private:
  std::vector<std::pair<std::string, std::vector<std::string>>> groups_;
};

std::string describe_domain(const Formula& formula) {
  Conditions conditions;
  for (const Argument& argument : formula.arguments()) {
    const Range& range = argument.domain.range;
    const bool any = std::isinf(range.low) && std::isinf(range.high);
    const std::string values = any ? "finite" : "in " + range.text();
    conditions.add(argument.domain.unit_length ? "of unit length" : values, argument.name);
  }
  for (const Argument& texture : formula.textures()) {
    conditions.add(
        texture.domain.wrap == Wrap::repeat ? "filtered linearly, repeating" : "filtered linearly",
        texture.name);
  }
  std::vector<std::string> parts = conditions.phrases();
  for (const Requirement& requirement : formula.function()->requirements) {
    parts.push_back(requirement.message);
  }
  return std::format("Domain: {}.", join(parts, "; "));
}

std::string describe_cost(const Cost& cost) {
  std::string text =
      std::format("Cost: about {} ops, {} transcendental", cost.ops, cost.transcendentals);
  if (cost.texture_reads > 0) {
    text += std::format(", and {} texture read{}", cost.texture_reads,
                        cost.texture_reads > 1 ? "s" : "");
  }
  if (cost.clamp_ops > 0) {
    text += std::format(", and {} more to clamp the inputs", cost.clamp_ops);
  }
  return text + ".";
}

/// Only typical values are tried: a time that grows without bound is not safe for long.
std::string describe_tried(const Formula& formula) {
  Conditions tried;
  for (const Argument& argument : formula.arguments()) {
    const Domain& domain = argument.domain;
    if (!domain.unit_length &&
        (domain.typical.low > domain.range.low || domain.typical.high < domain.range.high)) {
      tried.add("in " + domain.typical.text(), argument.name);
    }
  }
  const std::string limits = join(tried.phrases(), "; ");
  return limits.empty() ? "" : " for " + limits;
}

}  // namespace

std::string at_most(double value, int digits) {
  if (value > 0.0 && std::isfinite(value)) {
    const double unit = pow(10.0, floor(std::log10(value)) + 1 - digits);
    value = std::ceil(value / unit - 1e-9) * unit;
  }
  return std::format("{:.{}g}", value, digits);
}

bool uses_halves(const Formula& formula) {
  return formula.function()->half || std::ranges::any_of(formula.tape().steps, &Step::half);
}

std::string describe_half(const Formula& formula) {
  if (formula.function()->half) {
    return "";
  }
  if (uses_halves(formula)) {
    return std::format("Mixed precision: off by up to {} more than the float form{}.",
                       at_most(worst_rounding(formula, Precision::float32).error, 1),
                       describe_tried(formula));
  }
  const double error = formula.half_error();
  if (std::isinf(error)) {
    return "Half precision: not safe (overflow or NaN).";
  }
  const bool is_safe = error <= kSafeInHalf;
  return std::format("Half precision: {} (off by up to {}){}.", is_safe ? "safe" : "not safe",
                     at_most(error, 1), is_safe ? describe_tried(formula) : "");
}

std::vector<std::string> describe(const About& about) {
  constexpr std::string_view kProvenances[] = {"Published", "Reconstructed", "Ours"};
  const std::string_view provenance = kProvenances[static_cast<int>(about.provenance)];
  std::vector<std::string> lines(about.summary.empty() ? 0 : 1, about.summary);
  if (!about.source.empty()) {
    lines.push_back(std::format("{}: {}.", provenance, about.source));
  }
  if (!about.accuracy.empty()) {
    lines.push_back(std::format("Error: {}.", about.accuracy));
  }
  return lines;
}

std::vector<std::string> describe(const Formula& formula) {
  std::vector<std::string> lines = describe(formula.function()->about);
  lines.push_back(describe_domain(formula));
  lines.push_back(describe_cost(formula.cost()));
  return lines;
}

}  // namespace shadefit::expr
