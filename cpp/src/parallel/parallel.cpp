#include "shadefit/parallel/parallel.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "shadefit/math/range.h"

#if defined(__linux__)
#include <sched.h>
#endif

namespace shadefit::parallel {
namespace {

constexpr std::chrono::duration<double> kPollInterval{0.05};
constexpr Range kThreadCounts = closed(0, 4096);

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Unwinds a chunk whose result is no longer wanted.
struct Abandoned : std::exception {};

struct Loop {
  std::size_t chunks = 0;
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> finished = 0;
  /// Chunks from here on are abandoned.
  std::atomic<std::size_t> limit = 0;
  std::mutex mutex;
  std::exception_ptr error;

  void fail_from(std::size_t chunk) {
    const std::scoped_lock lock(mutex);
    if (chunk < limit) {
      limit = chunk;
      error = std::current_exception();
    }
  }
};

/// The threads that help with a loop. On a busy machine one may get its first turn only after the
/// loop is over. Nobody waits for that one: it finds the door closed, and ends.
class Crew {
 public:
  void help(const std::function<void()>& work) {
    std::unique_lock lock(mutex_);
    if (!closed_) {
      ++working_;
      lock.unlock();
      work();
      lock.lock();
      --working_;
      left_.notify_one();
    }
  }

  /// Whether everyone has left, within the time.
  bool close(std::chrono::duration<double> patience) {
    std::unique_lock lock(mutex_);
    closed_ = true;
    return left_.wait_for(lock, patience, [&] { return working_ == 0; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable left_;
  int working_ = 0;
  bool closed_ = false;
};

std::atomic<int> chosen_thread_count = 0;
thread_local Watcher* watcher = nullptr;
thread_local double staged_share = -1.0;
thread_local Loop* running_loop = nullptr;
thread_local std::size_t running_chunk = 0;

/// An interruption stops every chunk, where an error spares the earlier ones.
void poll_for(Loop& loop) {
  if (watcher == nullptr || loop.limit == 0) {
    return;
  }
  try {
    watcher->poll_if_due(static_cast<double>(loop.finished) / static_cast<double>(loop.chunks));
  } catch (...) {
    loop.fail_from(0);
  }
}

void work_through(Loop& loop, const std::function<void(std::size_t)>& run_chunk) {
  running_loop = &loop;
  while ((running_chunk = loop.next++) < loop.limit) {
    try {
      run_chunk(running_chunk);
    } catch (...) {
      loop.fail_from(running_chunk);
    }
    ++loop.finished;
  }
  running_loop = nullptr;
}

int default_thread_count() {
  if (const char* text = std::getenv("SHADEFIT_THREADS")) {
    return static_cast<int>(
        checked("SHADEFIT_THREADS", std::strtod(text, nullptr), closed(1, kThreadCounts.high)));
  }
#if defined(__linux__)
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) {
    return CPU_COUNT(&allowed);
  }
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

}  // namespace

int thread_count() {
  const int chosen = chosen_thread_count;
  return chosen > 0 ? chosen : default_thread_count();
}

void set_thread_count(int count) {
  chosen_thread_count = static_cast<int>(checked("count", count, kThreadCounts));
}

void checkpoint() {
  if (running_loop != nullptr) {
    poll_for(*running_loop);
    if (running_chunk >= running_loop->limit) {
      throw Abandoned();
    }
  } else if (watcher != nullptr) {
    watcher->poll_if_due(0.0);
  }
}

void for_chunks(std::size_t count, std::size_t grain,
                const std::function<void(std::size_t, std::size_t)>& body) {
  const std::size_t chunks = (count + grain - 1) / grain;
  const auto run_chunk = [&](std::size_t chunk) {
    checkpoint();
    body(chunk * grain, std::min(count, (chunk + 1) * grain));
  };
  if (chunks <= 1 || running_loop != nullptr) {
    for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
      run_chunk(chunk);
    }
    return;
  }

  Loop loop;
  loop.chunks = chunks;
  loop.limit = chunks;
  const auto work = [&] { work_through(loop, run_chunk); };
  const auto crew = std::make_shared<Crew>();
  try {
    for (std::size_t i = std::min(chunks, static_cast<std::size_t>(thread_count())); i > 1; --i) {
      std::thread([crew, work] { crew->help(work); }).detach();
    }
  } catch (...) {
    loop.fail_from(0);
  }
  work();
  while (!crew->close(kPollInterval)) {
    poll_for(loop);
  }
  if (loop.error) {
    std::rethrow_exception(loop.error);
  }
}

void for_each(std::size_t count, const std::function<void(std::size_t)>& body) {
  for_chunks(count, 1, [&](std::size_t begin, std::size_t) { body(begin); });
}

Watcher::Watcher(std::function<void(double)> poll)
    : poll_(std::move(poll)),
      outer_(std::exchange(watcher, this)),
      next_poll_(seconds_now() + kPollInterval.count()) {}

Watcher::~Watcher() { watcher = outer_; }

void Watcher::poll_if_due(double share) {
  if (const double now = seconds_now(); now >= next_poll_) {
    next_poll_ = now + kPollInterval.count();
    poll_(staged_share < 0.0 ? share : staged_share);
  }
}

Stage::Stage(double share) : outer_(std::exchange(staged_share, share)) {}

Stage::~Stage() { staged_share = outer_; }

}  // namespace shadefit::parallel
