#pragma once

#include <memory>
#include <optional>
#include <utility>

#include <gpuarray/runtime/deferred.hpp>

namespace GPUARRAY_NAMESPACE {

/// A queue of work on one device. Copies name the same queue, which may die with work pending.
class stream {
 public:
  /// cudaStream_t on the CUDA back end.
  using native_type = detail::backend::stream_handle;

  /// A new stream on the current device. It does not synchronize with the default stream.
  stream()
      : device_(detail::backend::current_device()),
        native_(detail::backend::create_stream()),
        owner_(native_, detail::backend::destroy_stream) {}

  [[nodiscard]] native_type native() const { return native_; }
  [[nodiscard]] int device() const { return device_; }

  void synchronize() const {
    detail::forbid_recording("synchronize");
    const device_scope on_its_device(device_);
    detail::wait_for(native_);
  }

  friend bool operator==(const stream& a, const stream& b) {
    return a.native_ == b.native_ && a.device_ == b.device_;
  }

 private:
  friend class stream_scope;
  friend class graph;
  friend stream current_stream();

  explicit stream(const detail::thread_stream& of)
      : device_(of.device()), native_(of.stream()), owner_(of.owner()) {}

  int device_;
  native_type native_;
  std::shared_ptr<void> owner_;
};

/// This thread's stream: the innermost scope's, or else the legacy default stream.
inline stream current_stream() {
  detail::admit_unknown_writes();
  return stream(detail::active_stream());
}

/// Sends this thread's work to a stream until the scope ends. A graph being recorded ignores it.
class stream_scope {
 public:
  explicit stream_scope(const stream& on) : stream_scope(on.native_, on.device_, on.owner_) {}

  /// The stream must belong to the current device, and outlive the scope but not its work.
  explicit stream_scope(stream::native_type on)
      : stream_scope(on != nullptr ? on : detail::backend::default_stream(),
                     detail::backend::current_device(), nullptr) {}

  stream_scope(const stream_scope&) = delete;
  stream_scope& operator=(const stream_scope&) = delete;

  ~stream_scope() {
    if (!stream_) return;
    // Scopes that are not on the stack may end in any order.
    detail::thread_stream** link = &detail::this_thread().scoped;
    while (*link != nullptr && *link != &*stream_) link = &(*link)->outer;
    if (*link != nullptr) *link = stream_->outer;
    detail::ignoring_errors([&] { stream_->close(); });
  }

 private:
  stream_scope(stream::native_type on, int device, const std::shared_ptr<void>& owner) {
    const int current = detail::backend::current_device();
    if (device != current) {
      throw value_error(detail::message("stream_scope: the stream is on device ", device,
                                        " but device ", current, " is current"));
    }
    if (detail::this_thread().recorder != nullptr) return;
    stream_.emplace(detail::backend::queue{on, device}, owner);
    stream_->outer = std::exchange(detail::this_thread().scoped, &*stream_);
  }

  std::optional<detail::thread_stream> stream_;
};

/// Waits for all work on the current device, on every stream.
inline void synchronize() {
  detail::drain_device("synchronize");
  detail::after_waiting();
}

}  // namespace GPUARRAY_NAMESPACE
