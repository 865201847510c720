// Formulas called as a C++ program calls them, on the planar arrays that bench_cpp.py makes.
#include <algorithm>
#include <string_view>

#include "shadefit/aniso/shaders.h"
#include "shadefit/detail/compile.h"
#include "shadefit/effects/shaders.h"
#include "shadefit/fuzz/shaders.h"
#include "shadefit/optics/reference.h"
#include "shadefit/skin/shaders.h"
#include "shadefit/wet/reference.h"

namespace {

using shadefit::expr::Formula;
using shadefit::expr::Strided;

std::vector<Formula> unfitted_formulas() {
  using namespace shadefit;
  std::vector<Formula> all;
  for (const auto& topic :
       {aniso::shader_formulas(), detail_maps::shader_formulas(), fuzz::shader_formulas(),
        optics::shader_formulas(), skin::shader_formulas(), wet::shader_formulas()}) {
    all.insert(all.end(), topic.begin(), topic.end());
  }
  for (const auto& [subject, formulas] : effects::shader_formulas()) {
    all.insert(all.end(), formulas.begin(), formulas.end());
  }
  return all;
}

std::vector<Strided> planes(float* data, std::size_t lanes, std::size_t count) {
  std::vector<Strided> views(lanes, {nullptr, shadefit::expr::Element::float32, {sizeof(float)}});
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    views[lane].data = reinterpret_cast<std::byte*>(data + lane * count);
  }
  return views;
}

}  // namespace

extern "C" {

/// Null for a formula that only a fit makes. Topics may share a name.
const Formula* formula_named(const char* name, int inputs) {
  static const std::vector<Formula> formulas = unfitted_formulas();
  const auto found = std::find_if(formulas.begin(), formulas.end(), [&](const Formula& f) {
    return f.function()->name == name && f.tape().inputs == inputs;
  });
  return found == formulas.end() ? nullptr : &*found;
}

void on_arrays(const Formula* formula, std::size_t count, float* source, float* results) {
  formula->evaluate(std::span(&count, 1), planes(source, formula->tape().inputs, count),
                    planes(results, formula->tape().outputs.size(), count), {});
}

void point_by_point(const Formula* formula, std::size_t count, const float* source,
                    float* results) {
  shadefit::Column point(formula->tape().inputs);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t lane = 0; lane < point.size(); ++lane) {
      point[lane] = source[lane * count + i];
    }
    std::size_t lane = 0;
    for (const double value : (*formula)(point)) {
      results[lane++ * count + i] = static_cast<float>(value);
    }
  }
}
}
