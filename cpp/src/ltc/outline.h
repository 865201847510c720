// Where a lobe points and how wide it is, in closed form. Tables and polynomials then hold only
// corrections of order 1, which interpolate well however narrow the lobe is.
#pragma once

#include <array>

#include "shadefit/lobes/integrals.h"

namespace shadefit::lobes {

/// A view, with its azimuth folded by the lobe's symmetries and its parameters clamped.
struct Outlook {
  Expr cosine, sine;
  Vec2<Expr> heading;
  /// -1 if the folding mirrored it, else 1.
  Expr handedness;
  Exprs parameters;
  /// The lobe's slopes along the two tangents, and along the view.
  Vec2<Expr> widths;
  Expr width;
  /// 1 / sqrt(cosine^2 + width^2), and that root.
  Expr inverse_lift, lift;
};

class Outline {
 public:
  /// The lobe has one channel.
  explicit Outline(const Lobe& lobe);

  [[nodiscard]] const Traits& traits() const { return traits_; }
  /// `heading` is the cosine and sine of the view's azimuth.
  [[nodiscard]] Outlook outlook(const Expr& n_dot_v, const Exprs& parameters,
                                const Vec2<Expr>& heading) const;
  /// The rows of a matrix that roughly takes the lobe to a cosine. Its x axis follows the view.
  [[nodiscard]] std::array<Direction, 3> frame(const Outlook& at) const;

  /// A table's axes are the view, the parameters and, if it matters, the azimuth.
  [[nodiscard]] Column proportions() const;
  [[nodiscard]] Exprs coordinates(const Outlook& at) const;
  /// The views that have these coordinates.
  [[nodiscard]] Views views_at(const Columns& coordinates) const;

  /// A polynomial's variables. The first is the view's sine. The last of an anisotropic lobe
  /// changes its sign with the azimuth.
  [[nodiscard]] Exprs variables(const Outlook& at) const;

  /// Evaluates a function of the outlook at each view.
  [[nodiscard]] Columns at_each(const Views& views,
                                const std::function<Exprs(const Outlook&)>& function) const;

 private:
  /// scale * the product of each parameter's base to its power, within [least, 1].
  struct Width {
    double scale = 1.0;
    Column powers;
    double least = 0.0;
    bool passes_one = false;
  };

  [[nodiscard]] Expr width_of(const Width& width, const Exprs& parameters) const;
  void fit_widths(const Lobe& lobe, const Column& narrowest);

  std::vector<fit::Variable> parameters_;
  Traits traits_;
  /// 1 for a lobe about the mirror direction, -1 for one about the view, and 0 for a broad one.
  double side_ = 0.0;
  std::array<Width, 2> widths_;
  /// The parameters p whose base is 1 - p, as with smoothness.
  std::vector<bool> is_reversed_;
  /// Texels are evenly spaced in this power of each parameter.
  Column axis_powers_;
};

/// Views that are uniform in sqrt(1 - n_dot_v), the azimuth and each parameter.
Views random_views(const Lobe& lobe, std::size_t count, std::uint64_t seed);

}  // namespace shadefit::lobes
