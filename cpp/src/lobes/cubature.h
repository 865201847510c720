// Adaptive cubature over the half vector.
//
// A chart has the coordinates (azimuth, s). Along each azimuth, s runs from the chart's centre to
// where the light sets, so the horizon is no discontinuity. The half vector's angle grows as s^4,
// which spreads the nodes over every scale from 1e-7 up. Retro-reflective lobes get a second chart,
// centred on l = v, and a smooth weight shares the hemisphere between the two.
#pragma once

#include <array>

#include "shadefit/lobes/integrals.h"

namespace shadefit::lobes {

/// A direction of light, with f cos there and the part of the integral that it stands for.
struct Node {
  float x, y, z, density, mass;
};

/// The part that all threads share.
struct Integrand {
  /// With `keeps_nodes`, the lobe must have one channel.
  Integrand(const Lobe& lobe, const Weights& weights, std::size_t extras, const Effort& effort,
            bool keeps_nodes = false);

  const Lobe* lobe;
  double tolerance;
  /// Only the side y >= 0 of the plane of incidence is integrated.
  bool is_folded;
  bool keeps_nodes;
  std::size_t outputs = 0;
  std::optional<expr::Schedule> schedule;
};

/// Throws std::invalid_argument, naming what is out of its range.
void validate(const Lobe& lobe, const Views& views);

/// One thread's integrator.
class Cubature {
 public:
  explicit Cubature(const Integrand& integrand);

  /// Integrates one row, and returns the estimated error. `shift`, in [-1, 1], moves the first
  /// cells' edges, so that the nodes of different rows do not line up.
  double run(const Views& views, std::size_t row, double shift = 0.0);
  [[nodiscard]] std::span<const double> totals() const { return totals_; }
  /// Of the last run. Their x axis follows the view's azimuth.
  [[nodiscard]] std::vector<Node> nodes() const;

 private:
  struct Cell {
    int chart;
    /// The ends of the azimuth, and of s.
    std::array<double, 2> low, high;
    double error = 0.0;
    int worse_axis = 0;
    /// Which of the stored results are its own.
    std::size_t slot = 0;
  };

  void add_first_cells(double azimuth, double shift);
  void add(Cell cell);
  void load(const Cell& cell);
  [[noreturn]] void fail() const;

  const Integrand* integrand_;
  expr::Machine<double> machine_;
  /// The tape's inputs.
  Column inputs_;
  Vec3<double> view_{};
  /// The cosine of the edge of the cone of visibility.
  double floor_ = 0.0;
  double azimuth_ = 0.0;
  /// A heap, with the worst cell first.
  std::vector<Cell> cells_;
  Column values_;
  std::vector<Node> nodes_;
  Column totals_;
  double error_ = 0.0;
};

}  // namespace shadefit::lobes
