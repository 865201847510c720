#include "shadefit/lobes/ltc.h"

#include "contest.h"
#include "shadefit/lights/products.h"
#include "shadefit/lobes/compensation.h"

SHADEFIT_TOPIC(ltc) {
  using namespace shadefit::lobes;
  using shadefit::Column;
  using shadefit::Columns;
  using shadefit::bindings::long_call;
  using Polynomials = std::vector<std::pair<std::vector<Term>, Column>>;
  using Score = std::array<double, 4>;

  py::class_<GridTexture>(m, "Texture")
      .def_readonly("name", &GridTexture::name)
      .def_property_readonly("texels", [](const GridTexture& t) {
        const std::vector<py::ssize_t> shape{t.depth, t.height, t.width, t.channels};
        return py::array_t<float>(std::vector(shape.begin() + (t.is_volume ? 0 : 1), shape.end()),
                                  t.texels.data());
      });
  py::class_<Ltc>(m, "Ltc")
      .def(py::init([](const Lobe& lobe, std::vector<std::size_t> sizes, std::size_t channels,
                       Column data, const Polynomials& polynomials, std::optional<Score> score) {
             LtcField field{{std::move(sizes), channels, std::move(data)}, {}};
             for (const auto& [terms, coefficients] : polynomials) {
               shadefit::checked("the number of coefficients", std::ssize(coefficients),
                                 shadefit::closed(std::ssize(terms), std::ssize(terms)));
               field.polynomials.push_back({terms, coefficients});
             }
             return ltc_of(lobe, std::move(field), score.transform(std::bit_cast<LtcScore, Score>));
           }),
           "lobe"_a, "sizes"_a, "channels"_a, "data"_a, "polynomials"_a, "score"_a)
      .def("field",
           [](const Ltc& ltc) {
             Polynomials polynomials;
             for (const auto& [terms, coefficients] : ltc.field.polynomials) {
               polynomials.emplace_back(terms, coefficients);
             }
             const Grid& grid = ltc.field.grid;
             return std::tuple(grid.sizes, grid.channels, grid.data, polynomials);
           })
      .def_readonly("lobe", &Ltc::lobe)
      .def_property_readonly("score",
                             [](const Ltc& ltc) { return std::bit_cast<Score>(ltc.score); })
      .def_readonly("textures", &Ltc::textures)
      .def_readonly("in_view_frame", &Ltc::in_view_frame)
      .def_readonly("oriented", &Ltc::oriented)
      .def("header", &Ltc::header)
      .def("published_layout", published_layout);
  py::class_<Compensation>(m, "Compensation")
      .def_readonly("textures", &Compensation::textures)
      .def_readonly("formula", &Compensation::formula)
      .def_readonly("furnace_error", &Compensation::furnace_error);
  m.def("fit_table", fit_ltc_table, "lobe"_a, "max_bytes"_a, long_call());
  m.def("fit_formula", fit_ltc_formula, "lobe"_a, "max_ops"_a, long_call());
  m.def("energy_compensation", energy_compensation, "lobe"_a, long_call());
  m.def(
      "lights_products",
      [](const std::vector<Ltc>& fitted) { return shadefit::lights::products(fitted); }, "fitted"_a,
      long_call());
  m.def("specular_occlusion", shadefit::lights::specular_occlusion, "columns"_a, long_call());
  m.def("fit_specular_occlusion", shadefit::lights::fit_specular_occlusion, long_call());
  m.def("fetch_products", shadefit::lights::fetch_products, long_call());
  m.def("fast_rectangle", fast_rectangle, long_call());
  m.def("area_light_formulas", area_light_formulas);
  m.def(
      "total_variation",
      [](const Lobe& lobe, const Columns& x) {
        shadefit::checked("the number of columns", std::ssize(x), shadefit::at_least(11));
        return Columns{total_variation(lobe, {x[9], {x.begin() + 11, x.end()}, x[10]},
                                       {x.begin(), x.begin() + 9})};
      },
      "lobe"_a, "columns"_a, long_call(),
      "The columns are the matrix, n_dot_v, azimuth and the parameters.");
}
