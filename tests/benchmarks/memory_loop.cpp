// About the least that an array call could cost: a loop on every core that only moves its bytes.
#include <cstddef>
#include <thread>
#include <vector>

/// Reads `inputs` floats and writes `outputs` for each of `count` points.
extern "C" void move_floats(const float* source, std::size_t inputs, float* results,
                            std::size_t outputs, std::size_t count) {
  constexpr std::size_t kLanes = 16;
  const std::size_t cores = std::thread::hardware_concurrency();
  const auto work = [=](std::size_t core) {
    for (std::size_t i = count / kLanes * core / cores; i < count / kLanes * (core + 1) / cores;
         ++i) {
      float sums[kLanes] = {};
      for (std::size_t input = 0; input < inputs; ++input) {
        for (std::size_t k = 0; k < kLanes; ++k) {
          sums[k] += source[input * count + i * kLanes + k];
        }
      }
      for (std::size_t output = 0; output < outputs; ++output) {
        for (std::size_t k = 0; k < kLanes; ++k) {
          results[(i * outputs + output) * kLanes + k] = sums[k];
        }
      }
    }
  };
  std::vector<std::jthread> helpers;
  for (std::size_t core = 1; core < cores; ++core) {
    helpers.emplace_back(work, core);
  }
  work(0);
}
