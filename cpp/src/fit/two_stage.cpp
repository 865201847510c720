#include "shadefit/fit/two_stage.h"

#include <format>
#include <memory>
#include <numeric>
#include <stdexcept>

#include "fit/fitter.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::fit {
namespace {

class FirstStage {
 public:
  explicit FirstStage(Family family)
      : family_(std::move(family)), fitter_(family_.problem, family_.options) {
    const auto& inputs = family_.problem.inputs;
    checked("the number of material inputs", static_cast<double>(family_.materials),
            closed(1, static_cast<double>(inputs.size()) - 1));
    if (!family_.problem.target) {
      throw std::invalid_argument("a two-stage fit needs a function as its target, not a table");
    }
    Column middle;
    for (const Variable& material : std::span(inputs).last(family_.materials)) {
      middle.push_back(0.5 * (material.range.low + material.range.high));
    }
    const auto found =
        fitter_.explore(fitter_.sampler().evaluate(fitter_.sampler().grid_points(middle)));
    if (found.empty()) {
      throw std::invalid_argument("the model has a pole or a NaN in the domain from every start");
    }
    start_ = found.front();
  }

  Columns operator()(const Columns& materials) const {
    // The target is called for many materials at once, since it may be slow to call.
    constexpr std::size_t kBatch = 256;
    Columns constants(start_.size(), Column(row_count(materials)));
    for (std::size_t first = 0; first < row_count(materials); first += kBatch) {
      const std::size_t count = std::min(kBatch, row_count(materials) - first);
      Dataset all;
      for (std::size_t i = 0; i < count; ++i) {
        all.append(fitter_.sampler().grid_points(row_of(materials, first + i)));
      }
      all = fitter_.sampler().evaluate(std::move(all));
      parallel::for_each(count, [&](std::size_t i) {
        std::vector<std::size_t> rows(all.mass.size() / count);
        std::iota(rows.begin(), rows.end(), i * rows.size());
        Column fitted = start_;
        fitter_.climb(all.rows(rows), kLeastSquares, family_.options.power, fitted);
        for (std::size_t k = 0; k < fitted.size(); ++k) {
          constants[k][first + i] = fitted[k];
        }
      });
    }
    return constants;
  }

 private:
  Family family_;
  Fitter fitter_;
  Column start_;
};

}  // namespace

Target first_stage(const Family& family) {
  return [stage = std::make_shared<const FirstStage>(family)](const Columns& materials) {
    return (*stage)(materials);
  };
}

Fit solve_two_stage(const Family& family, const std::function<SecondStage(std::size_t)>& form,
                    const Options& options) {
  const Target constants_of = first_stage(family);
  const std::vector<Variable>& inputs = family.problem.inputs;
  const auto materials = static_cast<std::ptrdiff_t>(family.materials);
  const std::vector<Variable> material_inputs(inputs.end() - materials, inputs.end());
  Columns axes;
  for (const Variable& material : material_inputs) {
    axes.push_back(
        linspace(material.range.low, material.range.high, materials == 1 ? 65 : 66 / materials));
  }
  const Columns grid = tensor_grid(axes);
  const Columns first = constants_of(grid);

  Problem joint = family.problem;
  joint.parameters.clear();
  std::vector<SecondStage> forms;
  for (std::size_t k = 0; k < first.size(); ++k) {
    const SecondStage& stage = forms.emplace_back(form(k));
    const std::string& name = family.problem.parameters[k].name;
    const Fit fitted =
        solve({.name = name,
               .inputs = material_inputs,
               .parameters = stage.parameters,
               .model = stage.model,
               .table = Table{grid, {first[k]}}},
              {.power = kLeastSquares, .starts = options.starts, .seed = options.seed});
    for (std::size_t i = 0; i < stage.parameters.size(); ++i) {
      joint.parameters.push_back({std::format("{}_{}", name, stage.parameters[i].name),
                                  stage.parameters[i].range, fitted.constants[i]});
    }
  }

  const auto through_forms = [&](const Model& model) {
    return [&, model](const Exprs& x, const Exprs& c) {
      Exprs constants;
      auto next = c.begin();
      for (std::size_t k = 0; k < forms.size(); ++k) {
        const auto begin = std::exchange(next, next + std::ssize(forms[k].parameters));
        const Expr value = forms[k].model({x.end() - materials, x.end()}, {begin, next})[0];
        constants.push_back(expr::let(family.problem.parameters[k].name, value));
      }
      return model(x, constants);
    };
  };
  joint.model = through_forms(family.problem.model);
  if (joint.guards) {
    joint.guards = through_forms(family.problem.guards);
  }
  Options from_here = options;
  from_here.starts = 1;
  from_here.thorough = false;
  return solve(joint, from_here);
}

}  // namespace shadefit::fit
