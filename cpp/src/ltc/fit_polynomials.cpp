// Grows a polynomial for each channel, always by the term that lowers the loss most.
#include <Eigen/Cholesky>
#include <algorithm>
#include <set>

#include "ltc/training.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::lobes {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

struct Unknown {
  Index channel;
  Term term;

  auto operator<=>(const Unknown&) const = default;
};

class Grower {
 public:
  Grower(const Lobe& lobe, const Outline& outline)
      : channels_(channel_count(outline.traits())),
        losses_(1000 * outline.proportions().size()),
        training_(lobe, outline, losses_.size()),
        variables_(outline.at_each(training_.views(),
                                   [&](const Outlook& at) { return outline.variables(at); })) {
    // A factor of the first term makes a correction vanish where symmetry says that it must.
    const Traits& traits = outline.traits();
    for (std::size_t k = 0; k < channels_; ++k) {
      Term first(variables_.size(), '0');
      const bool is_correction = k + 2 < channels_;
      const bool is_odd = k == kShift || k == kSkew || k == kSideShift || k == kSideSkew;
      first.front() +=
          is_correction && (traits.isotropic ? k != kScale : traits.mirrors_x && is_odd) ? 1 : 0;
      first.back() += is_correction && k >= kShear && traits.mirrors_y ? 1 : 0;
      unknowns_.push_back({static_cast<Index>(k), first});
    }
    values_.resize(channels_);
  }

  [[nodiscard]] std::vector<Polynomial> polynomials() const {
    std::vector<Polynomial> all(channels_);
    for (std::size_t u = 0; u < unknowns_.size(); ++u) {
      all[unknowns_[u].channel].terms.push_back(unknowns_[u].term);
      all[unknowns_[u].channel].coefficients.push_back(values_[u]);
    }
    return all;
  }

  void descend(int steps) {
    const MatrixXd basis = basis_of(unknowns_);
    const auto field = [&](std::size_t view) {
      Channels sum = Channels::Zero();
      for (std::size_t u = 0; u < unknowns_.size(); ++u) {
        sum[unknowns_[u].channel] +=
            values_[u] * basis(static_cast<Index>(view), static_cast<Index>(u));
      }
      return sum;
    };
    training_.descend(values_, steps, field, losses_, [&] {
      const VectorXd step = -hessian_of(unknowns_).ldlt().solve(gradient_of(unknowns_, basis));
      return Column(step.begin(), step.end());
    });
  }

  /// Adds the neighbouring term that promises most, once the others have made room for it.
  void grow() {
    std::set<Unknown> neighbours;
    for (const Unknown& unknown : unknowns_) {
      for (std::size_t factor = 0; factor < variables_.size(); ++factor) {
        Unknown next = unknown;
        if (++next.term[factor] <= '9' && !std::ranges::contains(unknowns_, next)) {
          neighbours.insert(next);
        }
      }
    }
    const std::vector<Unknown> candidates(neighbours.begin(), neighbours.end());
    const Eigen::LDLT<MatrixXd> present(hessian_of(unknowns_));
    const MatrixXd coupling = coupling_of(unknowns_, candidates);
    const MatrixXd absorbed = present.solve(coupling);
    const MatrixXd basis = basis_of(candidates);
    const VectorXd gradient = gradient_of(candidates, basis) -
                              absorbed.transpose() * gradient_of(unknowns_, basis_of(unknowns_));
    Column gains;
    for (Index c = 0; c < basis.cols(); ++c) {
      const Index k = candidates[c].channel;
      const double own = basis.col(c).cwiseAbs2().dot(entries(k, k));
      gains.push_back(square(gradient[c]) /
                      (own * (1.0 + 1e-5) - coupling.col(c).dot(absorbed.col(c)) + 1e-30));
    }
    unknowns_.push_back(candidates[std::ranges::max_element(gains) - gains.begin()]);
    values_.push_back(0.0);
  }

  /// Drops the term that is missed least, of those that no other follows from.
  bool prune() {
    const MatrixXd covariance = hessian_of(unknowns_).ldlt().solve(
        MatrixXd::Identity(std::ssize(values_), std::ssize(values_)));
    std::vector<std::pair<double, Index>> costs;
    for (auto u = static_cast<Index>(channels_); u < covariance.cols(); ++u) {
      if (is_connected_without(u)) {
        costs.emplace_back(square(values_[u]) / covariance(u, u), u);
      }
    }
    if (costs.empty()) {
      return false;
    }
    const Index dropped = std::ranges::min(costs).second;
    Eigen::Map<VectorXd>(values_.data(), covariance.cols()) -=
        covariance.col(dropped) * (values_[dropped] / covariance(dropped, dropped));
    unknowns_.erase(unknowns_.begin() + dropped);
    values_.erase(values_.begin() + dropped);
    return true;
  }

 private:
  [[nodiscard]] bool is_connected_without(Index dropped) const {
    std::set<Unknown> reached(unknowns_.begin(), unknowns_.begin() + static_cast<Index>(channels_));
    for (auto u = static_cast<Index>(channels_); u < std::ssize(unknowns_); ++u) {
      bool has_parent = false;
      for (std::size_t factor = 0; factor < variables_.size(); ++factor) {
        Unknown lower = unknowns_[u];
        --lower.term[factor];
        has_parent = has_parent || reached.contains(lower);
      }
      if (!has_parent) {
        return false;
      }
      if (u != dropped) {
        reached.insert(unknowns_[u]);
      }
    }
    return true;
  }

  [[nodiscard]] MatrixXd basis_of(std::span<const Unknown> unknowns) const {
    MatrixXd basis = MatrixXd::Ones(std::ssize(losses_), std::ssize(unknowns));
    for (Index u = 0; u < basis.cols(); ++u) {
      for (std::size_t factor = 0; factor < variables_.size(); ++factor) {
        for (char power = '0'; power < unknowns[u].term[factor]; ++power) {
          basis.col(u).array() *=
              Eigen::Map<const Eigen::ArrayXd>(variables_[factor].data(), basis.rows());
        }
      }
    }
    return basis;
  }

  /// One entry of the Hessian at each view.
  [[nodiscard]] VectorXd entries(Index j, Index k) const {
    return VectorXd::NullaryExpr(std::ssize(losses_),
                                 [&](Index i) { return losses_[i].hessian(j, k); });
  }

  [[nodiscard]] VectorXd gradient_of(std::span<const Unknown> unknowns,
                                     const MatrixXd& basis) const {
    VectorXd gradient = VectorXd::Zero(basis.cols());
    for (Index u = 0; u < basis.cols(); ++u) {
      for (Index i = 0; i < basis.rows(); ++i) {
        gradient[u] += basis(i, u) * losses_[i].gradient[unknowns[u].channel];
      }
    }
    return gradient;
  }

  [[nodiscard]] MatrixXd coupling_of(std::span<const Unknown> rows,
                                     std::span<const Unknown> columns) const {
    const MatrixXd left = basis_of(rows);
    const MatrixXd right = basis_of(columns);
    MatrixXd coupling = MatrixXd::Zero(left.cols(), right.cols());
    parallel::for_each(channels_, [&](std::size_t channel) {
      const auto k = static_cast<Index>(channel);
      const Index corrections = static_cast<Index>(channels_) - 2;
      for (Index u = 0; u < left.cols(); ++u) {
        if (rows[u].channel != k && std::max(rows[u].channel, k) >= corrections) {
          continue;
        }
        const VectorXd weighted = left.col(u).cwiseProduct(entries(rows[u].channel, k));
        for (Index c = 0; c < right.cols(); ++c) {
          if (columns[c].channel == k) {
            coupling(u, c) = weighted.dot(right.col(c));
          }
        }
      }
    });
    return coupling;
  }

  [[nodiscard]] MatrixXd hessian_of(std::span<const Unknown> unknowns) const {
    MatrixXd hessian = coupling_of(unknowns, unknowns);
    // Some products of the variables are nearly equal, as sine^2 + cosine^2 is to 1.
    hessian.diagonal().array() += 1e-7 * hessian.diagonal().array() + 1e-12;
    return hessian;
  }

  std::size_t channels_;
  std::vector<LocalLoss> losses_;
  Training training_;
  Columns variables_;
  std::vector<Unknown> unknowns_;
  Column values_;
};

}  // namespace

std::vector<Polynomial> fit_polynomials(
    const Lobe& lobe, const Outline& outline,
    const std::function<int(const std::vector<Polynomial>&)>& spare_ops) {
  Grower grower(lobe, outline);
  grower.descend(30);
  // Growing past the budget and pruning back undoes the early choices that turned out poorly.
  for (const int excess : {16, 8}) {
    for (int spare = spare_ops(grower.polynomials()); spare > -excess; --spare) {
      grower.grow();
      grower.descend(2);
    }
    while (spare_ops(grower.polynomials()) < 0 && grower.prune()) {
      grower.descend(1);
    }
  }
  grower.descend(30);
  return grower.polynomials();
}

}  // namespace shadefit::lobes
