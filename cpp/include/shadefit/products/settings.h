// A topic's settings. Each is declared once, with its default and its range:
//
//   struct Liquid {
//     double n_liquid = 4.0 / 3.0;
//     void each_setting(this auto& self, auto visit) {
//       visit("n_liquid", self.n_liquid, closed(1, 2));
//     }
//   };
//
// Python's defaults and the keys of a recipe are made from that declaration. A setting is a number,
// a bool, a string, an enum, another such struct, or a list of these. An enum has a function
// `names_of(Enum)` beside it, which returns the names of its values in order.
#pragma once

#include <ranges>
#include <string_view>
#include <type_traits>

#include "shadefit/math/range.h"

namespace shadefit {

struct SettingRule {
  constexpr SettingRule(Range accepted = {}) : range(accepted) {}

  /// Of a number, or of each number in a list.
  Range range;
  /// A recipe must give it, whatever its default is.
  bool is_required = false;
  /// It is in radians, and a recipe gives it in degrees, as NAME_degrees.
  bool is_angle = false;
};

constexpr SettingRule required(SettingRule rule = {}) {
  rule.is_required = true;
  return rule;
}

constexpr SettingRule angle_within(SettingRule rule) {
  rule.is_angle = true;
  return rule;
}

struct IgnoreSetting {
  void operator()(std::string_view /*name*/, const auto& /*value*/,
                  const SettingRule& /*rule*/ = {}) const {}
};

template <class T>
concept HasSettings = requires(T settings) { settings.each_setting(IgnoreSetting{}); };

/// Throws std::invalid_argument, naming the first setting that is out of its range.
template <class Value>
const Value& validated(const Value& value, std::string_view name = {}, const Range& range = {}) {
  if constexpr (HasSettings<Value>) {
    value.each_setting([](std::string_view key, const auto& field, const SettingRule& rule = {}) {
      validated(field, key, rule.range);
    });
  } else if constexpr (std::is_arithmetic_v<Value>) {
    checked(name, static_cast<double>(value), range);
  } else if constexpr (std::ranges::range<Value> &&
                       !std::is_convertible_v<Value, std::string_view>) {
    for (const auto& item : value) {
      validated(item, name, range);
    }
  }
  return value;  // NOLINT(bugprone-return-const-ref-from-parameter): it is used at once.
}

}  // namespace shadefit
