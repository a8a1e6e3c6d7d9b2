#pragma once

#include <thread>
#include <vector>

#include <gpuarray/core.hpp>

namespace support {

// Calls `work(thread)` on so many new threads, and waits for them.
template <class Work>
void on_threads_at_once(int count, const Work& work) {
  std::vector<std::jthread> running;
  running.reserve(count);
  for (int thread = 0; thread < count; ++thread) running.emplace_back(work, thread);
}

// The same for threads that never wait for each other, so that racecheck can have them take turns.
template <class Work>
void on_threads(int count, const Work& work) {
  if (gpuarray::detail::is_set_in_environment("GPUARRAY_THREADS_TAKE_TURNS")) {
    for (int thread = 0; thread < count; ++thread) std::thread(work, thread).join();
  } else {
    on_threads_at_once(count, work);
  }
}

}  // namespace support
