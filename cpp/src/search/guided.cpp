#include "search/guided.h"

#include <algorithm>
#include <ranges>
#include <span>

#include "search/mutation.h"

namespace shadefit::search {

namespace {

/// One growth screens about `kTermsTried` terms, at this many places in the program.
constexpr int kSitesTried = 16;
constexpr double kTermsTried = 256.0;
constexpr int kNewLinesTried = 12;
constexpr int kIterationsAfterGrowth = 8;
constexpr int kIterationsAfterTrim = 4;
constexpr std::size_t kWeakTermsTried = 2;

}  // namespace

namespace {

Source& source_at(Program& program, const Site& site, Source& output) {
  output = site.line < 0 ? value_of(program.results[site.operand]) : output;
  return site.line < 0 ? output : program.lines[site.line].operands[site.operand];
}

/// Hands the users of a multiply-add its addend instead. False if a modifier is in the way.
bool drop_product(Program& program, int index) {
  const int value = program.inputs + index;
  const Source heir = program.lines[index].operands[2];
  for (Line& line : std::span(program.lines, program.size)) {
    for (Source& source : std::span(line.operands, operand_count(line.kind))) {
      if (source.value == value && heir.is_constant()) {
        source = number((source.negate ? -1.0 : 1.0) *
                        (source.absolute ? abs(heir.constant) : heir.constant));
      } else if (source.value == value) {
        source = {heir.value, source.negate != (heir.negate && !source.absolute),
                  source.absolute || heir.absolute};
      }
    }
  }
  for (int& result : std::span(program.results, program.outputs)) {
    if (result == value && (heir.is_constant() || heir.negate || heir.absolute)) {
      return false;
    }
    result = result == value ? heir.value : result;
  }
  program.prune();
  return is_sensible(program);
}

}  // namespace

void Guide::add_extra(const Program& program, const Spread* spreads, Screening& screening) {
  const int values = program.inputs + program.size;
  const auto any_value = [&] {
    return static_cast<int>(random_.below(random_.uniform() < 0.4 ? program.inputs : values));
  };
  const auto add = [&](const Line& line) {
    screening.extras[screening.extra_count] = line;
    return value_of(values + screening.extra_count++);
  };
  Source source = value_of(any_value());
  const auto [low, high, mean] = spreads[source.value];
  // It maps the value's range onto one from `from` to `to`.
  const auto ramp = [&](double from, double to, bool saturates) {
    const double slope = (to - from) / (high - low + 1e-300);
    return Line{Kind::fma, saturates, {source, number(slope), number(from - slope * low)}};
  };
  const double choice = random_.uniform();
  if (choice < 0.3) {
    add({Kind::fma, false, {source, value_of(any_value()), number(0.0)}});
    return;
  }
  if (choice < 0.4) {
    const double reach = exp2(random_.uniform(0.0, 3.0));
    add(random_.below(2) == 0 ? ramp(1.0, 1.0 - reach, true) : ramp(1.0 - reach, 1.0, true));
    return;
  }
  constexpr Kind kKinds[] = {Kind::reciprocal,   Kind::reciprocal, Kind::sqrt, Kind::sqrt,
                             Kind::inverse_sqrt, Kind::exp2,       Kind::exp2, Kind::log2,
                             Kind::sin,          Kind::cos};
  const Kind kind = kKinds[random_.below(std::size(kKinds))];
  if (choice < 0.65) {
    const double reach = exp2(random_.uniform(0.5, 4.5));
    const double near = kind == Kind::exp2  ? 0.0
                        : kind >= Kind::sin ? random_.uniform(0.0, 3.0)
                                            : 1.0;
    const double far = kind == Kind::exp2  ? -reach
                       : kind >= Kind::sin ? near + sqrt(3.0 * reach)
                                           : reach;
    source = add(random_.below(2) == 0 ? ramp(near, far, false) : ramp(far, near, false));
  } else {
    source.negate = kind == Kind::exp2 ? random_.below(2) == 0 : high <= 0.0;
  }
  add({kind, false, {source}});
}

int Guide::price_of(const Program& program, const Screening& screening, int value) const {
  const int extra = value - program.inputs - program.size;
  if (extra < 0) {
    return 0;
  }
  const Line& line = screening.extras[extra];
  return (is_transcendental(line.kind) ? price_ : 1) +
         price_of(program, screening, line.operands[0].value);
}

void Guide::add_trials(const Program& program, int room, Screening& screening) {
  const int values = program.inputs + program.size;
  const int sites = std::min(kSitesTried, 2 * program.size + 1);
  const double share = min(1.0, kTermsTried / (sites * (1.3 * values + screening.extra_count)));
  for (int& i = screening.site_count; i < sites; ++i) {
    const auto line = static_cast<int>(random_.below(program.size + 1)) - 1;
    const int count = line < 0 ? program.outputs : operand_count(program.lines[line].kind);
    const Site site = screening.sites[i] = {line, static_cast<int>(random_.below(count))};
    // A term cannot feed a line that it depends on.
    std::bitset<kMaxValues> is_later = line < 0 ? 0 : program.dependents_of(program.inputs + line);
    const bool is_constant = line >= 0 && program.lines[line].operands[site.operand].is_constant();
    for (int value = 0; value < values + screening.extra_count; ++value) {
      if (value >= values) {
        const auto& [a, b, c] = screening.extras[value - values].operands;
        is_later[value] = is_later[a.value] || (!b.is_constant() && is_later[b.value]);
      }
      const int price = 1 + price_of(program, screening, value);
      for (const bool scales : {false, true}) {
        const bool is_possible = !is_later[value] && price + int{scales} <= room &&
                                 !(scales && (is_constant || value >= values));
        if (is_possible && screening.trial_count < kMaxTrials &&
            (share == 1.0 || random_.uniform() < (value < program.inputs ? 2.0 : 1.0) * share)) {
          screening.trials[screening.trial_count++] = {i, value, scales, 0.0};
        }
      }
    }
  }
}

void Guide::apply(const Screening& screening, const Trial& trial, int room, Program& program) {
  for (const Line& extra : std::span(screening.extras, screening.extra_count)) {
    program.append(extra);
  }
  const Site& site = screening.sites[trial.site];
  Source output;
  Source& source = source_at(program, site, output);
  const Source term = value_of(trial.value);
  if (trial.scales) {
    // To first order these factors are all alike, so chance picks one and tuning judges it.
    constexpr Kind kKinds[] = {Kind::fma,        Kind::fma,  Kind::reciprocal,
                               Kind::reciprocal, Kind::exp2, Kind::inverse_sqrt};
    const Kind kind = room >= 2 + price_ ? kKinds[random_.below(std::size(kKinds))] : Kind::fma;
    Source factor = program.append(
        {Kind::fma, false, {term, number(0.0), number(kind == Kind::exp2 ? 0.0 : 1.0)}});
    factor = kind == Kind::fma ? factor : program.append({kind, false, {factor}});
    source = program.append({Kind::fma, false, {source, factor, number(0.0)}});
  } else {
    source = program.append({Kind::fma, false, {term, number(0.0), source}});
  }
  if (site.line < 0) {
    program.results[site.operand] = source.value;
  }
  program.reorder();
}

double Guide::grow(Program& program, int room) {
  if (program.size + kMaxExtras + 3 > kMaxLines) {
    return kInfinity;
  }
  Spread spreads[kMaxValues];
  SHADEFIT_DISPATCH(survey)(program, points_, workspace_, spreads);
  Screening screening;
  while (room > 1 && screening.extra_count + 2 <= kNewLinesTried) {
    add_extra(program, spreads, screening);
  }
  add_trials(program, room, screening);
  SHADEFIT_DISPATCH(screen)(program, points_, fit::kLeastSquares, screening, workspace_);

  // Each choice values thrift differently, so that dear terms get their turn too.
  const double thrift = random_.uniform(0.3, 1.0);
  const Trial* best = nullptr;
  double highest = 0.0;
  for (const Trial& trial : std::span(screening.trials, screening.trial_count)) {
    if (trial.gain > 0.3 * highest / (1.0 + highest)) {
      const int price = 1 + int{trial.scales} + price_of(program, screening, trial.value);
      const double worth =
          -std::log1p(-min(trial.gain, 0.9999)) / pow(price, thrift) * random_.uniform(0.6, 1.0);
      best = worth > highest ? &trial : best;
      highest = max(highest, worth);
    }
  }
  if (best == nullptr) {
    return kInfinity;
  }
  apply(screening, *best, room, program);
  return SHADEFIT_DISPATCH(tune)(program, points_, {fit::kLeastSquares, kIterationsAfterGrowth},
                                 workspace_)
      .norm;
}

std::vector<Program> Guide::without_weak_terms(Program& program, std::size_t count) {
  const Column constants = program.constants();
  const std::size_t n = constants.size();
  Column matrix(n * n);
  if (!SHADEFIT_DISPATCH(covariance)(program, points_, fit::kLeastSquares, workspace_,
                                     matrix.data())) {
    return {};
  }
  // Setting the constant c to 0 costs c^2 over its variance (Hassibi and Stork 1993).
  std::vector<std::tuple<double, int, std::size_t>> factors;
  std::size_t index = 0;
  for (int i = 0; i < program.size; ++i) {
    const Line& line = program.lines[i];
    for (int k = 0; k < operand_count(line.kind);
         index += line.operands[k++].is_constant() ? 1 : 0) {
      if (line.operands[k].is_constant() && line.kind == Kind::fma && k < 2) {
        const double cost = square(constants[index]) / matrix[index * n + index];
        factors.emplace_back(std::isnan(cost) ? kInfinity : cost * exp2(random_.uniform(0.0, 2.0)),
                             i, index);
      }
    }
  }
  std::ranges::sort(factors);
  std::vector<Program> programs;
  for (const auto& [cost, line_index, dropped] : factors) {
    Program& shorter = programs.emplace_back(program);
    const double* change = &matrix[dropped * n];
    const double amount = -constants[dropped] / change[dropped];
    for (Line& line : std::span(shorter.lines, shorter.size)) {
      for (Source& source : std::span(line.operands, operand_count(line.kind))) {
        source.constant += source.is_constant() ? amount * *change++ : 0.0;
      }
    }
    if (!drop_product(shorter, line_index)) {
      programs.pop_back();
    } else if (programs.size() == count) {
      break;
    }
  }
  return programs;
}

double Guide::trim(Program& program, int tries, double hopeless) {
  std::vector<Program> candidates = without_weak_terms(program, kWeakTermsTried);
  Spread spreads[kMaxValues];
  SHADEFIT_DISPATCH(survey)(program, points_, workspace_, spreads);
  for (int i = 0; i < tries; ++i) {
    if (!shorten(candidates.emplace_back(program), spreads, random_)) {
      candidates.pop_back();
    }
  }
  const auto tuner = SHADEFIT_DISPATCH(tune);
  const int power = fit::kLeastSquares;
  const int size = program.size;
  double lowest = kInfinity;
  double error = kInfinity;
  for (Program& candidate : candidates) {
    const double found =
        tuner(candidate, points_, {power, kIterationsAfterTrim, min(hopeless, error)}, workspace_)
            .norm;
    // An edit that saves more lines may cost more.
    const double charged = found * pow(0.85, size - candidate.size);
    if (charged < lowest) {
      lowest = charged;
      error = found;
      program = candidate;
    }
  }
  return error < kInfinity ? tuner(program, points_, {power, 6, hopeless}, workspace_).norm : error;
}

}  // namespace shadefit::search
