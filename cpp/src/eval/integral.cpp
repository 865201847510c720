#include "shadefit/eval/integral.h"

#include <algorithm>
#include <numeric>

#include "shadefit/parallel/parallel.h"

namespace shadefit::expr {
namespace {

constexpr std::size_t kBlock = Machine<double>::kBlock;

/// The sums for one set of uniforms. Lanes add up apart, so the order is the same at any width.
Column sum_over(const Columns& nodes, Machine<double>& machine, std::size_t outputs) {
  std::vector<std::array<double, kBlock>> lanes(outputs);
  for (std::size_t begin = 0; begin < row_count(nodes); begin += kBlock) {
    const std::size_t count = std::min(kBlock, row_count(nodes) - begin);
    machine.load(nodes, begin, count);
    machine.run(count);
    for (std::size_t i = 0; i < outputs; ++i) {
      std::transform(machine.output(i), machine.output(i) + count, lanes[i].begin(),
                     lanes[i].begin(), std::plus());
    }
  }
  Column sums;
  for (const auto& partial : lanes) {
    sums.push_back(std::accumulate(partial.begin(), partial.end(), 0.0));
  }
  return sums;
}

}  // namespace

Target integral(Columns nodes, std::size_t parameters, const Integrand& integrand,
                Arithmetic arithmetic) {
  Exprs inputs(nodes.size() + parameters);
  std::generate(inputs.begin(), inputs.end(), [] { return input("x"); });
  const auto split = inputs.begin() + std::ssize(nodes);
  const Tape tape = lower(inputs, integrand({inputs.begin(), split}, {split, inputs.end()}));
  std::vector<bool> uniform(nodes.size(), false);
  uniform.resize(inputs.size(), true);

  return [nodes = std::move(nodes),
          schedule = Schedule(tape, uniform, arithmetic)](const Columns& rows) {
    Columns sums(schedule.output_offsets.size(), Column(row_count(rows)));
    const std::size_t grain = 1 + 65536 / row_count(nodes);
    parallel::for_chunks(row_count(rows), grain, [&](std::size_t begin, std::size_t end) {
      Machine<double> machine(schedule);
      for (std::size_t row = begin; row < end; ++row) {
        Column uniforms = row_of(rows, row);
        uniforms.insert(uniforms.begin(), nodes.size(), 0.0);
        machine.set_uniforms(uniforms);
        const Column sum = sum_over(nodes, machine, sums.size());
        for (std::size_t i = 0; i < sums.size(); ++i) {
          sums[i][row] = sum[i];
        }
      }
    });
    return sums;
  };
}

}  // namespace shadefit::expr
