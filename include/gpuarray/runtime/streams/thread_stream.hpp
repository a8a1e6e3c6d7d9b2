#pragma once

#include <cstdint>
#include <forward_list>
#include <memory>
#include <utility>

#include <gpuarray/runtime/streams/stream_epoch.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// A stream as one thread uses it.
class thread_stream {
 public:
  /// `owner` keeps the stream alive, if it is one of ours.
  explicit thread_stream(const backend::queue& on, std::shared_ptr<void> owner = {})
      : queue_(on), owner_(std::move(owner)) {
    notice_capture();
    queue_.recording = queue_.recording || on.recording;
  }

  /// The caller may begin and end a capture of a stream at any time. Asking for the stream's id
  /// would ruin it.
  void notice_capture() {
    queue_.recording = backend::is_capturing(queue_.stream);
    if (!queue_.recording && stream_id_ == unknown) stream_id_ = backend::stream_id(queue_.stream);
  }

  [[nodiscard]] const backend::queue& queue() const { return queue_; }
  [[nodiscard]] backend::stream_handle stream() const { return queue_.stream; }
  [[nodiscard]] int device() const { return queue_.device; }
  [[nodiscard]] std::uint64_t stream_id() const { return stream_id_; }
  [[nodiscard]] const std::shared_ptr<void>& owner() const { return owner_; }

  /// An epoch that holds all the work queued so far.
  const std::shared_ptr<stream_epoch>& work_so_far() {
    if (!latest_ || !latest_->is_open()) open_epoch();
    // No other thread could record the event later.
    if (backend::is_thread_relative(queue_.stream)) latest_->close();
    return latest_;
  }

  /// Call this while the stream still exists.
  void close() {
    if (latest_.use_count() > 1) latest_->close();
  }

  thread_stream* outer = nullptr;

 private:
  [[gnu::cold]] void open_epoch() { latest_ = std::make_shared<stream_epoch>(queue_, stream_id_); }

  static constexpr std::uint64_t unknown = UINT64_MAX;

  backend::queue queue_;
  std::uint64_t stream_id_ = unknown;
  std::shared_ptr<void> owner_;
  std::shared_ptr<stream_epoch> latest_;
};

class recording;
struct trace;

/// What scopes have set up on one thread. It needs no destructor, since arrays may outlive one.
struct thread_state {
  thread_stream* scoped = nullptr;
  std::forward_list<thread_stream>* defaults = nullptr;
  recording* recorder = nullptr;
  trace* tracer = nullptr;
};

GPUARRAY_SHARED inline thread_state& this_thread() {
  thread_local thread_state state;
  return state;
}

[[gnu::cold]] GPUARRAY_PREBUILT thread_stream& add_default_stream(int device) {
  struct cleanup {
    ~cleanup() { delete std::exchange(this_thread().defaults, nullptr); }
  };
  thread_local const cleanup at_thread_exit;
  auto*& defaults = this_thread().defaults;
  if (defaults == nullptr) defaults = new std::forward_list<thread_stream>;
  return defaults->emplace_front(backend::queue{backend::default_stream(), device});
}

/// The innermost scope's stream on `device`, or else its default stream. It is never a graph's.
inline thread_stream& active_stream_on(int device) {
  const thread_state& state = this_thread();
  for (thread_stream* scoped = state.scoped; scoped != nullptr; scoped = scoped->outer) {
    if (scoped->device() != device) continue;
    scoped->notice_capture();
    return *scoped;
  }
  if (state.defaults != nullptr) {
    for (thread_stream& candidate : *state.defaults) {
      if (candidate.device() == device) return candidate;
    }
  }
  return add_default_stream(device);
}

/// Such a capture, unlike a `graph`, cannot take an allocation.
inline bool is_in_callers_capture() {
  return this_thread().scoped != nullptr &&
         active_stream_on(backend::current_device()).queue().recording;
}

/// Throws if the caller is capturing the current stream, which cannot hold what `name` does.
inline void forbid_callers_capture(const char* name, const char* reason) {
  if (is_in_callers_capture()) {
    throw value_error(
        message(name, ": a stream that is being captured cannot take a call that ", reason));
  }
}

/// The same if this thread is recording a graph, too.
inline void forbid_recording(const char* name, const char* reason = "waits for the device") {
  if (this_thread().recorder != nullptr) {
    throw value_error(message(name, ": a graph cannot record a call that ", reason));
  }
  forbid_callers_capture(name, reason);
}

}  // namespace GPUARRAY_NAMESPACE::detail
