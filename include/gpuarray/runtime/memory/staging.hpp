#pragma once

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <exception>
#include <mutex>

#include <gpuarray/runtime/memory/allocate.hpp>

// Large transfers, in chunks that several threads pass through pinned memory.
namespace GPUARRAY_NAMESPACE::detail {

namespace tuning {
inline constexpr int staging_threads = 8;
inline constexpr int staging_slot_bytes = 2 << 20;
inline constexpr int staging_min_bytes = 8 << 20;
}  // namespace tuning

/// Runs `work` on this thread and up to `threads - 1` others, and rethrows a failure of any.
/// It uses POSIX threads because <thread> is slow to compile.
template <class Work>
void run_on_threads(std::int64_t threads, const Work& work) {
  std::mutex mutex;
  std::exception_ptr failure;
  auto guarded = [&] {
    try {
      work();
    } catch (...) {
      const std::lock_guard lock(mutex);
      failure = std::current_exception();
    }
  };
  const auto entry = [](void* task) -> void* {
    (*static_cast<decltype(guarded)*>(task))();
    return nullptr;
  };
  small_vector<pthread_t, tuning::staging_threads> started;  // so that adding one cannot throw
  for (pthread_t thread; --threads > 0 && pthread_create(&thread, nullptr, entry, &guarded) == 0;) {
    started.push_back(thread);
  }
  guarded();
  for (const pthread_t thread : started) pthread_join(thread, nullptr);
  if (failure) std::rethrow_exception(failure);
}

/// Calls `step(slot, at, size)` for each chunk of `bytes`, in any order, from several threads that
/// each have a pinned slot. `step` must have finished with the slot when it returns.
template <class Step>
void for_each_staged_chunk(const backend::queue& on, std::int64_t bytes, const Step& step) {
  const std::int64_t slot_bytes = tuning::staging_slot_bytes;
  std::int64_t threads = sysconf(_SC_NPROCESSORS_ONLN);
  if (threads < 1 || threads > tuning::staging_threads) threads = tuning::staging_threads;
  // The other threads would take this handle for streams of their own.
  if (backend::is_thread_relative(on.stream)) backend::synchronize(on.stream);
  const pinned_slot slots(threads * slot_bytes);
  std::atomic<std::int64_t> next_slot{0};
  std::atomic<std::int64_t> next_chunk{0};
  const std::int64_t chunks = ceil_div(bytes, slot_bytes);
  run_on_threads(min_of(chunks, threads), [&] {
    backend::set_device(on.device);
    std::byte* slot = slots.data() + next_slot.fetch_add(slot_bytes);
    for (std::int64_t at = 0; (at = next_chunk.fetch_add(slot_bytes)) < bytes;) {
      step(slot, at, min_of(bytes - at, slot_bytes));
    }
  });
}

/// Waits for this copy alone, not for those that other threads queue behind it.
inline void copy_and_wait(const backend::queue& on, void* to, const void* from,
                          std::int64_t bytes) {
  backend::copy(on, to, from, bytes);
  backend::event(on.stream).synchronize();
}

/// CUDA stages ordinary host memory on one thread, at a fraction of what the bus can carry.
[[gnu::cold]] inline void copy_staged(const backend::queue& on, std::byte* to,
                                      const std::byte* from, std::int64_t bytes, bool to_device) {
  for_each_staged_chunk(on, bytes, [&](std::byte* slot, std::int64_t at, std::int64_t size) {
    if (to_device) std::memcpy(slot, from + at, size);
    copy_and_wait(on, to_device ? to + at : slot, to_device ? slot : from + at, size);
    if (!to_device) std::memcpy(to + at, slot, size);
  });
}

}  // namespace GPUARRAY_NAMESPACE::detail
