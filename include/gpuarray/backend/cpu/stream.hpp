#pragma once

#include <atomic>
#include <cstdint>
#include <ctime>
#include <memory>
#include <vector>

#include <gpuarray/support/config.hpp>

// Work runs at once on the calling thread, unless its stream is recording a graph.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// Work that a graph holds. Every expression compiles one, and std::function costs far more.
struct recorded_task {
  std::unique_ptr<const void, void (*)(const void*)> state;
  void (*run)(const void*);
};

using task_list = std::vector<recorded_task>;

struct stream_state {
  std::uint64_t id;
  task_list recorded;
};

using stream_handle = stream_state*;

/// Where work is sent.
struct queue {
  stream_handle stream = nullptr;
  int device = 0;
  bool recording = false;
};

/// `task` must hold its arguments by value.
template <class Task>
void submit(const queue& on, const Task& task) {
  if (!on.recording) return task();
  on.stream->recorded.push_back(
      {{new Task(task), +[](const void* copy) { delete static_cast<const Task*>(copy); }},
       [](const void* copy) { (*static_cast<const Task*>(copy))(); }});
}

inline stream_handle default_stream() { return nullptr; }
inline bool is_thread_relative(stream_handle /*stream*/) { return false; }

GPUARRAY_SHARED inline stream_handle create_stream() {
  static std::atomic<std::uint64_t> last_id{0};
  return new stream_state{++last_id, {}};
}

inline void destroy_stream(stream_handle stream) noexcept { delete stream; }
inline std::uint64_t stream_id(stream_handle stream) { return stream != nullptr ? stream->id : 0; }
inline bool is_capturing(stream_handle /*stream*/) { return false; }
inline void synchronize(stream_handle /*stream*/) {}

/// A point in a stream, which is reached as soon as it is made.
class event {
 public:
  explicit event(stream_handle /*stream*/, bool timed = false) {
    if (timed) clock_gettime(CLOCK_MONOTONIC, &time_);
  }

  [[nodiscard]] static bool reached() noexcept { return true; }
  void synchronize() const {}
  void order_before(stream_handle /*stream*/) const {}

  [[nodiscard]] double seconds_since(const event& start) const {
    return static_cast<double>(time_.tv_sec - start.time_.tv_sec) +
           static_cast<double>(time_.tv_nsec - start.time_.tv_nsec) * 1e-9;
  }

 private:
  timespec time_{};
};

inline void push_range(const char* /*label*/) noexcept {}
inline void pop_range() noexcept {}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
