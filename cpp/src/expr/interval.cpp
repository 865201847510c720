#include "shadefit/expr/interval.h"

#include "expr/branching.h"
#include "expr/enclosure.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::expr {
namespace {

/// Calls `visitor` with the number of inputs that Taylor models follow, as a constant.
template <class Visitor>
auto with_followed_inputs(const Tape& tape, const Visitor& visitor) {
  if (tape.inputs <= 2) {
    return tape.inputs < 2 ? visitor(std::integral_constant<int, 1>())
                           : visitor(std::integral_constant<int, 2>());
  }
  return visitor(std::integral_constant<int, 4>());
}

Tape as_computed(const Tape& tape, std::optional<Precision> precision) {
  return precision ? with_rounded_constants(tape, *precision) : tape;
}

/// The exact and the computed maximum of a tape's outputs over a box.
template <int N>
auto output_bounder(const Tape& tape, std::optional<Precision> precision) {
  return [outputs = tape.outputs.size(),
          code = Enclosure<N>(tape, precision)](const Box& box) mutable {
    code.run(box);
    std::pair highest{-kInfinity, -kInfinity};
    for (std::size_t i = 0; i < outputs; ++i) {
      highest = {max(highest.first, code.drift(i).exact.high),
                 max(highest.second, code.drift(i).computed.high)};
    }
    return highest;
  };
}

/// The same of its error.
template <int N>
auto error_bounder(const Tape& tape, Precision precision, const Tape& target, bool relative) {
  return [relative, outputs = tape.outputs.size(), code = Enclosure<N>(tape, precision),
          truth = Enclosure<N>(target, std::nullopt)](const Box& box) mutable {
    std::pair highest{0.0, code.run(box) ? 0.0 : kInfinity};
    truth.run(box);
    for (std::size_t i = 0; i < outputs; ++i) {
      const Span& value = truth.model(i).span;
      const double exact = Taylor<N>::difference(code.model(i), truth.model(i)).span.magnitude();
      // The last term covers the rounding of the doubles that hold the target's bounds.
      const double computed = exact + code.drift(i).error + 1e-14 * value.least();
      const double scale = relative ? value.least() : 1.0;
      highest = {max(highest.first, exact / scale),
                 computed / scale < kInfinity ? max(highest.second, computed / scale) : kInfinity};
    }
    return highest;
  };
}

/// `at_point` gives the exact and the computed maximum at a point, and `over_box` over a box.
template <class OverBox, class AtPoint>
Bounder bounder_from(OverBox over_box, AtPoint at_point) {
  return {[over_box](const Box& box) mutable { return over_box(box).second; },
          [at_point](const Box& box) mutable {
            const auto [exact, computed] = at_point(box);
            return std::isfinite(computed) ? std::pair(exact, computed)
                                           : std::pair(-kInfinity, -kInfinity);
          }};
}

}  // namespace

bool is_finite_on(const Tape& tape, std::span<const Range> box, std::optional<Precision> precision,
                  int max_boxes) {
  // A box this small that still fails holds a pole, or as good as one.
  constexpr double kSmallest = 0x1p-30;
  const Tape code = as_computed(tape, precision);
  return with_followed_inputs(tape, [&](auto followed) {
    Enclosure<followed> enclosure(code, precision);
    std::vector<Box> pending{box_of(box)};
    while (!pending.empty() && max_boxes-- > 0) {
      const Box part = std::move(pending.back());
      pending.pop_back();
      if (!enclosure.run(part)) {
        parallel::checkpoint();
        const auto [side, share] = widest_side(part, box);
        if (share < kSmallest) {
          return false;
        }
        pending.append_range(halves_of(part, side));
      }
    }
    return pending.empty();
  });
}

Maximum largest_output(const Tape& tape, std::span<const Range> box,
                       std::optional<Precision> precision, const Effort& effort) {
  const Tape code = as_computed(tape, precision);
  const auto make_bounder = [&] {
    return with_followed_inputs(tape, [&](auto followed) {
      return bounder_from(output_bounder<followed>(code, precision),
                          output_bounder<1>(code, precision));
    });
  };
  return branch_and_bound(box, make_bounder, effort, tape.steps.size()).maximum;
}

Maximum largest_error(const Tape& code, Precision precision, const Tape& target, bool relative,
                      std::span<const Range> box, const Effort& effort) {
  const Tape tape = with_rounded_constants(code, precision);
  const auto make_bounder = [&] {
    return with_followed_inputs(tape, [&](auto followed) {
      return bounder_from(error_bounder<followed>(tape, precision, target, relative),
                          error_bounder<1>(tape, precision, target, relative));
    });
  };
  return branch_and_bound(box, make_bounder, effort, tape.steps.size() + target.steps.size())
      .maximum;
}

Columns resolving_points(const Tape& tape, std::span<const Range> box, double tolerance,
                         const Effort& effort) {
  const auto make_bounder = [&] {
    return with_followed_inputs(tape, [&](auto followed) {
      return Bounder{
          [&tape, code = Enclosure<followed>(tape, std::nullopt)](const Box& part) mutable {
            code.run(part);
            double slack = 0.0;
            for (std::size_t i = 0; i < tape.outputs.size(); ++i) {
              slack = max(slack, code.model(i).slack);
            }
            return slack;
          }};
    });
  };
  return branch_and_bound(box, make_bounder, {tolerance, effort.steps}, tape.steps.size(), true)
      .centres;
}

}  // namespace shadefit::expr
