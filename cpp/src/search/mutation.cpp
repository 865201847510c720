#include "search/mutation.h"

#include <algorithm>
#include <span>

namespace shadefit::search {
namespace {

double scalar(Kind kind, double a) {
  return kind == Kind::reciprocal
             ? 1.0 / a
             : expr::apply(kFunctionOps[static_cast<int>(kind) - static_cast<int>(Kind::sqrt)], a,
                           0.0, 0.0);
}

class Mutator {
 public:
  Mutator(Program& program, const Spread* spreads, Random& random)
      : program_(program), random_(random) {
    std::copy_n(spreads, values(), spreads_);
  }

  void edit() {
    const double choice = random_.uniform();
    if (choice < 0.30) {
      rewire(any_line());
    } else if (choice < 0.38) {
      change_kind(any_line());
    } else if (choice < 0.46) {
      toggle_modifier(any_line());
    } else if (choice < 0.51) {
      shake(any_line());
    } else if (choice < 0.56) {
      remove(any_line());
    } else if (choice < 0.58) {
      program_.results[pick(program_.outputs)] = program_.inputs + any_line();
    } else if (program_.size + 4 <= kMaxLines) {
      grow();
    }
  }

  /// Hands a line's users one of its operands instead, or its mean.
  void remove(int index) {
    const Line line = program_.lines[index];
    const int value = program_.inputs + index;
    Source heir = line.operands[pick(operand_count(line.kind))];
    heir = heir.is_constant() ? line.operands[0] : heir;
    heir = heir.is_constant() || chance(0.15) ? number(spreads_[value].mean) : heir;
    for_each_use(value, [&](Source& source) {
      const bool negate = source.negate != heir.negate;
      source =
          heir.is_constant() ? number(mean(source)) : Source{heir.value, negate, source.absolute};
    });
    for (int& result : std::span(program_.results, program_.outputs)) {
      result = result == value && !heir.is_constant() ? heir.value : result;
    }
  }

  /// Puts a straight line through one of its operands in a line's place.
  void straighten(int index) {
    Line& line = program_.lines[index];
    const int value = program_.inputs + index;
    Source from = line.operands[pick(operand_count(line.kind))];
    while (from.value >= program_.inputs && chance(0.6)) {
      const Line& earlier = program_.lines[from.value - program_.inputs];
      from = earlier.operands[pick(operand_count(earlier.kind))];
    }
    from = from.is_constant() ? value_of(pick(program_.inputs)) : value_of(from.value);
    line = {Kind::fma,
            false,
            {from, number(any_sign() * width(value) / width(from.value)), number(0.0)}};
    recentre(line, spreads_[value].mean);
  }

  int any_line() { return pick(program_.size); }

 private:
  [[nodiscard]] int values() const { return program_.inputs + program_.size; }
  int pick(int count) { return static_cast<int>(random_.below(count)); }
  bool chance(double share) { return random_.uniform() < share; }
  double any_sign() { return chance(0.5) ? 1.0 : -1.0; }
  double any_size() { return exp2(random_.uniform(-2.5, 2.5)); }
  [[nodiscard]] double width(int value) const {
    return spreads_[value].high - spreads_[value].low + 1e-300;
  }
  double within(int value) { return random_.uniform(spreads_[value].low, spreads_[value].high); }

  [[nodiscard]] double mean(const Source& source) const {
    if (source.is_constant()) {
      return source.constant;
    }
    const double plain = spreads_[source.value].mean;
    return (source.negate ? -1.0 : 1.0) * (source.absolute ? abs(plain) : plain);
  }

  /// A value below `limit`, often an input.
  Source any_value(int limit) {
    Source source = value_of(pick(chance(0.3) ? program_.inputs : limit));
    source.negate = chance(0.3);
    return source;
  }

  Kind any_function() {
    constexpr Kind kChoices[] = {
        Kind::reciprocal,   Kind::reciprocal,   Kind::reciprocal, Kind::sqrt, Kind::sqrt,
        Kind::inverse_sqrt, Kind::inverse_sqrt, Kind::exp2,       Kind::exp2, Kind::exp2,
        Kind::log2,         Kind::sin,          Kind::cos};
    return kChoices[pick(std::size(kChoices))];
  }

  template <class Action>
  void for_each_use(int value, Action action) {
    for (Line& line : std::span(program_.lines, program_.size)) {
      for (Source& source : std::span(line.operands, operand_count(line.kind))) {
        if (source.value == value) {
          action(source);
        }
      }
    }
  }

  /// Moves a constant of a multiply-add so that its mean is `wanted` again.
  void recentre(Line& line, double wanted) {
    auto& [a, b, c] = line.operands;
    Source& factor = a.is_constant() ? a : b;
    const double rest = mean(a.is_constant() ? b : a);
    if (line.kind == Kind::fma && c.is_constant()) {
      c.constant = wanted - mean(a) * mean(b);
    } else if (line.kind == Kind::fma && factor.is_constant() && rest != 0.0 && chance(0.5)) {
      factor.constant = (wanted - mean(c)) / rest;
    }
  }

  void rewire(int index) {
    Line& line = program_.lines[index];
    const int value = program_.inputs + index;
    const double before = mean(line.operands[0]) * mean(line.operands[1]) + mean(line.operands[2]);
    const int count = operand_count(line.kind);
    if (line.kind == Kind::fma && chance(0.15)) {
      std::swap(line.operands[pick(2)], line.operands[2]);
    } else {
      Source& source = line.operands[pick(count)];
      source = count > 1 && !source.is_constant() && chance(0.35) ? number(mean(source))
                                                                  : any_value(value);
    }
    recentre(line, before);
  }

  void change_kind(int index) {
    Line& line = program_.lines[index];
    const int value = program_.inputs + index;
    const Source kept = line.operands[line.operands[0].is_constant() ? 1 : 0];
    if (chance(is_transcendental(line.kind) ? 0.7 : 0.5)) {
      line = {any_function(), false, {kept}};
      line.operands[0].negate = chance(0.25) != kept.negate;
    } else if (chance(0.8)) {
      line = {Kind::fma,
              line.saturate,
              {kept, chance(0.5) ? any_value(value) : number(any_sign()), number(0.0)}};
      recentre(line, spreads_[value].mean);
    } else {
      line = {chance(0.5) ? Kind::min : Kind::max, false, {kept, any_value(value)}};
    }
  }

  void toggle_modifier(int index) {
    Line& line = program_.lines[index];
    Source& source = line.operands[pick(operand_count(line.kind))];
    if (source.is_constant() || chance(0.4)) {
      line.saturate = !line.saturate;
    } else if (chance(0.6)) {
      source.negate = !source.negate;
    } else {
      source.absolute = !source.absolute;
    }
  }

  void shake(int index) {
    Line& line = program_.lines[index];
    for (Source& source : std::span(line.operands, operand_count(line.kind))) {
      source.constant *= any_size() * (chance(0.25) ? -1.0 : 1.0);
    }
  }

  /// Puts a line at the value `at`, moving the later ones up.
  Source insert(int at, const Line& line, const Spread& spread) {
    const int index = at - program_.inputs;
    for (Line& other : std::span(program_.lines, program_.size)) {
      for (Source& source : other.operands) {
        source.value += static_cast<int>(source.value >= at);
      }
    }
    for (int& result : program_.results) {
      result += static_cast<int>(result >= at);
    }
    std::copy_backward(spreads_ + at, spreads_ + values(), spreads_ + values() + 1);
    std::copy_backward(program_.lines + index, program_.lines + program_.size,
                       program_.lines + program_.size + 1);
    ++program_.size;
    program_.lines[index] = line;
    spreads_[at] = spread;
    return value_of(at);
  }

  /// A function of `source`, at the value `at`, which moves on. It may first be mapped to where the
  /// function bends.
  Source insert_function(int& at, Source source) {
    const Kind kind = any_function();
    Spread in = spreads_[source.value];
    in = source.negate ? Spread{-in.high, -in.low, -in.mean} : in;
    if (chance(0.5)) {
      const double span = any_size() * (kind == Kind::exp2 ? 2.0 : 1.0);
      const double low = kind == Kind::exp2 ? -span : 0.5 * any_size();
      const double slope = span / width(source.value);
      const Line shift{Kind::fma, false, {source, number(slope), number(low - slope * in.low)}};
      in = {low, low + span, low + slope * (in.mean - in.low)};
      source = insert(at++, shift, in);
    }
    const auto [low, high] = std::minmax({scalar(kind, in.low), scalar(kind, in.high)});
    return insert(at++, {kind, false, {source}}, {low, high, scalar(kind, in.mean)});
  }

  /// New lines, at `at`, that give about what `old` gave.
  Source elaborate(int at, const Source& old) {
    const double level = mean(old);
    const Spread same = old.is_constant() ? Spread{level, level, level} : spreads_[old.value];
    const double choice = random_.uniform();
    Source other = any_value(at);
    if (choice < 0.15) {
      other = insert_function(at, other);
    }
    if (old.is_constant() || choice < 0.45) {
      return insert(at, {Kind::fma, false, {other, number(0.0), old}}, same);
    }
    if (choice < 0.55) {
      return insert(at, {Kind::fma, chance(0.2), {old, number(1.0), number(0.0)}}, same);
    }
    if (choice < 0.70) {
      Line product{
          Kind::fma, false, {old, chance(0.3) ? old : other, chance(0.5) ? number(0.0) : old}};
      recentre(product, level);
      return insert(at, product, same);
    }
    if (choice < 0.74) {
      const Source limit = chance(0.5) ? other : number(within(old.value));
      return insert(at, {chance(0.5) ? Kind::min : Kind::max, false, {old, limit}}, same);
    }
    Source flipped = old;
    flipped.negate = chance(0.3) != old.negate;
    const Source bent = insert_function(at, flipped);
    if (chance(0.6)) {
      return bent;
    }
    const bool falls = (program_.lines[at - 1 - program_.inputs].kind == Kind::reciprocal ||
                        program_.lines[at - 1 - program_.inputs].kind == Kind::inverse_sqrt) !=
                       (flipped.negate != old.negate);
    Line back{
        Kind::fma,
        false,
        {bent, number((falls ? -1.0 : 1.0) * width(old.value) / width(bent.value)), number(0.0)}};
    recentre(back, level);
    return insert(at, back, same);
  }

  /// Elaborates one operand, or one output.
  void grow() {
    if (chance(0.2)) {
      const int output = pick(program_.outputs);
      const int grown = elaborate(values(), value_of(program_.results[output])).value;
      program_.results[output] = grown;
      return;
    }
    const int index = any_line();
    const int k = pick(operand_count(program_.lines[index].kind));
    const Source old = program_.lines[index].operands[k];
    const int size_before = program_.size;
    const Source grown = elaborate(program_.inputs + index, old);
    const int user = index + program_.size - size_before;
    program_.lines[user].operands[k] = grown;
    // Sometimes the later users of that value take the new one as well.
    for (int later = user; !old.is_constant() && later < program_.size && chance(0.4); ++later) {
      for (Source& source : program_.lines[later].operands) {
        source = source.value == old.value && source.negate == old.negate ? grown : source;
      }
    }
  }

  Program& program_;
  Random& random_;
  Spread spreads_[kMaxValues];
};

/// A line of constants alone is waste, and one constant factor says all that two would.
bool is_sensible_line(const Line& line) {
  const auto& [a, b, c] = line.operands;
  const bool finite = std::isfinite(a.constant + b.constant + c.constant);
  return finite && !(a.is_constant() && (is_transcendental(line.kind) || b.is_constant()));
}

}  // namespace

bool is_sensible(const Program& program) {
  return program.size > 0 &&
         std::all_of(program.lines, program.lines + program.size, is_sensible_line);
}

bool shorten(Program& program, const Spread* spreads, Random& random) {
  const int before = program.size;
  Mutator mutator(program, spreads, random);
  if (random.uniform() < 0.7) {
    mutator.remove(mutator.any_line());
  } else {
    mutator.straighten(mutator.any_line());
  }
  program.prune();
  return program.size < before && is_sensible(program);
}

bool mutate(Program& program, const Spread* spreads, int budget, int transcendental_price,
            Random& random) {
  Mutator mutator(program, spreads, random);
  do {
    mutator.edit();
  } while (random.uniform() < 0.3);
  // Lines keep their places until the end, so the spreads stay theirs.
  for (int attempt = 0; attempt < 8; ++attempt) {
    Program pruned = program;
    pruned.prune();
    if (pruned.price(transcendental_price) <= budget) {
      program = pruned;
      return is_sensible(program);
    }
    mutator.remove(mutator.any_line());
  }
  return false;
}

}  // namespace shadefit::search
