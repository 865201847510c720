#include "fit/minimise.h"

#include <ceres/cost_function.h>
#include <ceres/problem.h>
#include <ceres/solver.h>

#include <Eigen/Cholesky>

namespace shadefit::fit {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Worse than any real cost. A failed evaluation would do, but Ceres logs those to stderr.
constexpr double kRejected = 1e100;

/// A triangular least-squares problem with a quadratic's gradient and Hessian.
struct Compressed {
  MatrixXd jacobian;
  VectorXd residuals;

  explicit Compressed(const Quadratic& quadratic) {
    const Index n = std::ssize(quadratic.gradient);
    const Eigen::Map<const MatrixXd> hessian(quadratic.hessian.data(), n, n);
    const VectorXd size = hessian.diagonal().cwiseSqrt().unaryExpr(
        [](double length) { return length > 0.0 ? length : 1.0; });
    MatrixXd balanced = hessian.array() / (size * size.transpose()).array();
    // Just above rounding, so that redundant parameters leave it positive definite.
    balanced.diagonal().array() += 1e-13;
    const Eigen::LLT<MatrixXd> cholesky(balanced);
    jacobian = MatrixXd(cholesky.matrixU()) * size.asDiagonal();
    residuals = cholesky.matrixL().solve(
        Eigen::Map<const VectorXd>(quadratic.gradient.data(), n).cwiseQuotient(size));
    if (cholesky.info() != Eigen::Success || !jacobian.allFinite() || !residuals.allFinite()) {
      jacobian = MatrixXd::Identity(n, n);
      residuals.setZero();
    }
  }
};

/// Ceres sees n + 1 residuals with the cost, gradient and Hessian of all the points, so the work
/// that grows with their number stays in our SIMD kernels.
class CompressedCost : public ceres::CostFunction {
 public:
  CompressedCost(const Objective& objective, std::span<const Parameter> parameters)
      : objective_(objective), parameters_(parameters) {
    set_num_residuals(static_cast<int>(parameters.size()) + 1);
    mutable_parameter_block_sizes()->push_back(static_cast<int>(parameters.size()));
  }

  bool Evaluate(double const* const* blocks, double* residuals, double** jacobians) const override {
    const Index n = std::ssize(parameters_);
    const Column constants(blocks[0], blocks[0] + n);
    Eigen::Map<VectorXd> r(residuals, n + 1);
    r.setZero();
    if (jacobians == nullptr || jacobians[0] == nullptr) {
      r[n] = std::sqrt(2.0 * std::min(objective_.cost(constants), kRejected));
      return true;
    }
    Quadratic quadratic = objective_.expand(constants);
    hold_at_bounds(constants, quadratic);
    const Compressed compressed(quadratic);
    Eigen::Map<Eigen::Matrix<double, -1, -1, Eigen::RowMajor>> jacobian(jacobians[0], n + 1, n);
    jacobian << compressed.jacobian, Eigen::RowVectorXd::Zero(n);
    r.head(n) = compressed.residuals;
    r[n] = safe_sqrt(2.0 * std::min(quadratic.cost, kRejected) - r.squaredNorm());
    return true;
  }

 private:
  /// Ceres only clips its steps, which crawls along a bound. This takes the parameter out instead.
  void hold_at_bounds(const Column& constants, Quadratic& quadratic) const {
    const std::size_t n = constants.size();
    for (std::size_t i = 0; i < n; ++i) {
      const Range& range = parameters_[i].range;
      if (quadratic.gradient[i] > 0.0 ? constants[i] <= range.low : constants[i] >= range.high) {
        quadratic.gradient[i] = 0.0;
        for (std::size_t j = 0; j < n; ++j) {
          if (j != i) {
            quadratic.hessian[i * n + j] = quadratic.hessian[j * n + i] = 0.0;
          }
        }
      }
    }
  }

  const Objective& objective_;
  std::span<const Parameter> parameters_;
};

}  // namespace

void minimise(const Objective& objective, std::span<const Parameter> parameters, double tolerance,
              int iterations, Column& constants) {
  ceres::Problem problem;
  problem.AddResidualBlock(new CompressedCost(objective, parameters), nullptr, constants.data());
  for (int i = 0; i < std::ssize(parameters); ++i) {
    if (std::isfinite(parameters[i].range.low)) {
      problem.SetParameterLowerBound(constants.data(), i, parameters[i].range.low);
    }
    if (std::isfinite(parameters[i].range.high)) {
      problem.SetParameterUpperBound(constants.data(), i, parameters[i].range.high);
    }
  }
  ceres::Solver::Options options;
  options.linear_solver_type = ceres::DENSE_QR;
  options.logging_type = ceres::SILENT;
  options.max_num_iterations = iterations;
  options.max_num_consecutive_invalid_steps = iterations + 1;
  options.max_num_line_search_step_size_iterations = 0;
  options.function_tolerance = tolerance;
  options.gradient_tolerance = 0.0;
  options.parameter_tolerance = 1e-14;
  options.min_lm_diagonal = 1e-30;
  ceres::Solver::Summary summary;
  ceres::Solve(options, &problem, &summary);
}

Column newton_step(const Quadratic& quadratic) {
  const Compressed compressed(quadratic);
  const VectorXd step =
      -compressed.jacobian.triangularView<Eigen::Upper>().solve(compressed.residuals);
  return {step.begin(), step.end()};
}

}  // namespace shadefit::fit
