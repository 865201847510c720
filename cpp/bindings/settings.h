// Settings cross as dicts, and their enums as names. A missing key keeps its default.
#pragma once

#include <format>

#include "common.h"
#include "shadefit/products/settings.h"

namespace shadefit::bindings {

template <class T>
concept NamedEnum = requires(T value) { names_of(value); };

template <class T>
inline constexpr bool kIsList = false;
template <class T>
inline constexpr bool kIsList<std::vector<T>> = true;

/// The place of a name among an enum's. Throws std::invalid_argument, listing them.
std::size_t choice_of(std::string_view setting, py::handle name,
                      std::span<const char* const> names);

template <class Value>
void load_setting(Value& value, py::handle given, std::string_view name, const Range& range) {
  if constexpr (HasSettings<Value>) {
    value.each_setting([&](const char* key, auto& field, const SettingRule& rule = {}) {
      if (given.contains(key)) {
        load_setting(field, py::object(given[key]), key, rule.range);
      }
    });
  } else if constexpr (NamedEnum<Value>) {
    value = static_cast<Value>(choice_of(name, given, names_of(value)));
  } else if constexpr (kIsList<Value>) {
    value.clear();
    for (const py::handle item : given) {
      load_setting(value.emplace_back(), item, name, range);
    }
  } else if constexpr (std::is_floating_point_v<Value>) {
    value = checked(name, py::float_(py::reinterpret_borrow<py::object>(given)), range);
  } else {
    if constexpr (std::is_integral_v<Value>) {
      // A negative count would otherwise fail as a wrong type.
      checked(name, py::float_(py::reinterpret_borrow<py::object>(given)), range);
    }
    value = given.cast<Value>();
  }
}

template <class Value>
py::object setting_value(const Value& value) {
  if constexpr (HasSettings<Value>) {
    py::dict fields;
    value.each_setting([&](const char* key, const auto& field, const SettingRule& = {}) {
      fields[key] = setting_value(field);
    });
    return fields;
  } else if constexpr (NamedEnum<Value>) {
    return py::str(names_of(value).at(static_cast<std::size_t>(value)));
  } else if constexpr (kIsList<Value>) {
    py::list items;
    for (const auto& item : value) {
      items.append(setting_value(item));
    }
    return items;
  } else {
    return py::cast(value);
  }
}

/// For shadefit/_settings.py. A struct gives a dict of (kind, default, rule), an enum the tuple of
/// its names, a vector a list of its item's kind, and anything else its default.
template <class Value>
py::object declaration_of(const Value& value = {}) {
  if constexpr (HasSettings<Value>) {
    py::dict fields;
    value.each_setting([&](const char* key, const auto& field, const SettingRule& rule = {}) {
      fields[key] = py::make_tuple(declaration_of(field), setting_value(field), rule);
    });
    return fields;
  } else if constexpr (NamedEnum<Value>) {
    return py::tuple(py::cast(names_of(value)));
  } else if constexpr (kIsList<Value>) {
    return py::list(py::make_tuple(declaration_of<typename Value::value_type>()));
  } else {
    return py::cast(value);
  }
}

/// Publishes the declaration of a struct of settings as the function `name` of the module.
template <HasSettings Value>
void declare(py::module_& m, const char* name) {
  m.def(name, []() -> py::dict { return declaration_of<Value>(); });
}

}  // namespace shadefit::bindings

template <shadefit::HasSettings Value>
struct pybind11::detail::type_caster<Value> {
  PYBIND11_TYPE_CASTER(Value, const_name("collections.abc.Mapping[str, typing.Any]"));

  bool load(handle source, bool /*convert*/) {
    shadefit::bindings::load_setting(value, source, {}, {});
    return true;
  }
};
