#include "shadefit/slab/slab.h"

#include <cstring>

#include "settings.h"

PYBIND11_MAKE_OPAQUE(std::vector<shadefit::slab::Shot>)

namespace shadefit::slab {
namespace {

using Rows = bindings::Packed<double>;

/// Appends one layer to each shot. `fields` has a row for each shot, or a name for an enum.
template <class Kind>
void add_layer_of(std::vector<Shot>& shots, const py::dict& fields) {
  Kind layer;
  std::vector<Rows> columns;
  layer.each_setting([&]<class Value>(const char* key, Value& field, const SettingRule& = {}) {
    if constexpr (std::is_enum_v<Value>) {
      bindings::load_setting(field, py::object(fields[key]), key, {});
    } else {
      columns.emplace_back(fields[key]);
    }
  });
  for (const auto [row, shot] : std::views::enumerate(shots)) {
    auto column = columns.begin();
    layer.each_setting([&]<class Value>(const char*, Value& field, const SettingRule& = {}) {
      if constexpr (!std::is_enum_v<Value>) {
        std::memcpy(&field, column++->data(row), sizeof(Value));
      }
    });
    shot.stack.emplace_back(layer);
  }
}

template <class Kind>
void bind_layer(py::module_& m, py::class_<std::vector<Shot>>& shots, const std::string& name) {
  bindings::declare<Kind>(m, (name + "_settings").c_str());
  shots.def(("add_" + name).c_str(), add_layer_of<Kind>, "fields"_a);
}

std::vector<Shot> shots_of(std::size_t count, const std::optional<Rows>& lights,
                           const std::optional<Rows>& views) {
  std::vector<Shot> shots(count);
  const auto row = [](const std::optional<Rows>& rows, std::size_t i) {
    return rows.transform([i](const Rows& all) {
      const double* xyz = all.data(i);
      return Vec3<double>{xyz[0], xyz[1], xyz[2]};
    });
  };
  for (std::size_t i = 0; i < count; ++i) {
    shots[i] = {{}, row(lights, i), row(views, i)};
  }
  return shots;
}

/// Shaped (shots, 6, 3): the mean and the error of the albedo, the BRDF and the transmittance.
Rows walk_shots(const std::vector<Shot>& shots, const Options& options) {
  std::vector<Walk> walks;
  {
    const bindings::LongCall guard;
    walks = walk(shots, options);
  }
  static_assert(sizeof(Walk) == 18 * sizeof(double));
  return Rows({std::ssize(walks), py::ssize_t{6}, py::ssize_t{3}},
              reinterpret_cast<const double*>(walks.data()));
}

}  // namespace
}  // namespace shadefit::slab

SHADEFIT_TOPIC(slab) {
  using namespace shadefit::slab;
  py::class_<std::vector<Shot>> shots(m, "Shots");
  shots.def(py::init(&shots_of), "count"_a, "lights"_a, "views"_a)
      .def("walk", walk_shots, "options"_a);
  bind_layer<Surface>(m, shots, "surface");
  bind_layer<Fibres>(m, shots, "fibres");
  bind_layer<Medium>(m, shots, "medium");
  bind_layer<Lambert>(m, shots, "lambert");
  bind_layer<Ggx>(m, shots, "ggx");
  shadefit::bindings::declare<Options>(m, "walk_settings");
}
