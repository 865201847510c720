// The views that an LTC is fitted on, and its loss at each.
#pragma once

#include <Eigen/Core>

#include "ltc/outline.h"
#include "ltc/variation_kernel.h"
#include "shadefit/lobes/ltc.h"

namespace shadefit::lobes {

inline constexpr int kMostChannels = kCorrections + 2;

/// The values of a field at one view. Unused channels are 0.
using Channels = Eigen::Matrix<double, kMostChannels, 1>;

inline std::size_t channel_count(const Traits& traits) {
  return (traits.isotropic ? kShear : kCorrections) + 2;
}

/// The loss at one view, to second order.
struct LocalLoss {
  Channels gradient;
  Eigen::Matrix<double, kMostChannels, kMostChannels> hessian;
};

class Training {
 public:
  /// Any leading part of the views covers the domain evenly.
  Training(const Lobe& lobe, const Outline& outline, std::size_t count);

  [[nodiscard]] const Views& views() const { return views_; }
  /// Of the views, in a table.
  [[nodiscard]] const Columns& coordinates() const { return coordinates_; }

  /// The mean loss over the first losses.size() views.
  double evaluate(const std::function<Channels(std::size_t view)>& field,
                  std::span<LocalLoss> losses) const;

  /// Takes damped Newton steps on `unknowns`. `field` reads them, and `step` gives their change.
  /// It leaves `losses` as they are at the result.
  void descend(Column& unknowns, int steps, const std::function<Channels(std::size_t view)>& field,
               std::span<LocalLoss> losses, const std::function<Column()>& step) const;

 private:
  std::size_t corrections_;
  Columns coordinates_;
  Views views_;
  std::vector<Lights> lights_;
  /// The magnitude, and the root of the Fresnel term.
  std::vector<std::array<double, 2>> terms_;
  double term_weight_ = 0.0;
};

Grid fit_grid(const Lobe& lobe, const Outline& outline, std::size_t texels);

/// `spare_ops` says how far some polynomials are below the budget.
std::vector<Polynomial> fit_polynomials(
    const Lobe& lobe, const Outline& outline,
    const std::function<int(const std::vector<Polynomial>&)>& spare_ops);

}  // namespace shadefit::lobes
