// Threads that live for one call, so that nothing hangs after a fork.
#pragma once

#include <cstddef>
#include <functional>

namespace shadefit::parallel {

/// The cores that this process may use, unless SHADEFIT_THREADS or set_thread_count says otherwise.
int thread_count();

/// 0 restores the default.
void set_thread_count(int count);

/// Calls body(begin, end) over [0, count) in chunks of `grain`. The chunks do not depend on the
/// number of threads, so neither need the results. A nested call runs on its caller's thread.
/// If chunks throw, the exception of the earliest is rethrown.
void for_chunks(std::size_t count, std::size_t grain,
                const std::function<void(std::size_t begin, std::size_t end)>& body);

void for_each(std::size_t count, const std::function<void(std::size_t index)>& body);

/// Throws if the work has been interrupted. for_chunks calls it between chunks; any other loop
/// that can run for long must call it too. It costs a clock read.
void checkpoint();

/// While it lives, work started from this thread calls `poll` on this thread about every 50 ms,
/// with the finished share of the current loop. An exception from `poll` stops the work.
class Watcher {
 public:
  explicit Watcher(std::function<void(double share)> poll);
  ~Watcher();
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;

  void poll_if_due(double share);

 private:
  std::function<void(double)> poll_;
  Watcher* outer_;
  double next_poll_;
};

/// For work that is many short loops: while it lives, a Watcher on this thread is told this share,
/// and not that of the current loop.
class Stage {
 public:
  explicit Stage(double share);
  ~Stage();
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

 private:
  double outer_;
};

}  // namespace shadefit::parallel
