#include "shadefit/parallel/parallel.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

namespace shadefit::parallel {

TEST(Parallel, VisitsEveryIndexOnceAtAnyThreadCount) {
  for (const int threads : {1, 2, 7}) {
    set_thread_count(threads);
    std::vector<int> visits(1000);
    for_chunks(visits.size(), 13, [&](std::size_t begin, std::size_t end) {
      for_each(end - begin, [&](std::size_t i) { ++visits[begin + i]; });
    });
    EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), 1000);
  }
  set_thread_count(0);
}

TEST(Parallel, RethrowsTheEarliestError) {
  set_thread_count(4);
  try {
    for_each(500, [](std::size_t i) {
      if (i >= 100) {
        throw std::runtime_error(std::to_string(i));
      }
    });
    ADD_FAILURE() << "nothing was thrown";
  } catch (const std::runtime_error& error) {
    EXPECT_STREQ(error.what(), "100");
  }
  set_thread_count(0);
}

TEST(Parallel, AWatcherStopsEndlessWorkOnEveryThread) {
  set_thread_count(3);
  const Watcher watcher([](double) { throw std::domain_error("interrupted"); });
  const auto endless = [](std::size_t) {
    while (true) {
      checkpoint();
    }
  };
  EXPECT_THROW(for_each(3, endless), std::domain_error);
  set_thread_count(0);
}

}  // namespace shadefit::parallel
