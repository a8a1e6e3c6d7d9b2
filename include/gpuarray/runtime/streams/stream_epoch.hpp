#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>

#include <gpuarray/runtime/streams/device_scope.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// A run of work on one stream. It ends, in an event, only when something has to wait for it or its
/// scope closes, so that a program on one stream records no events at all.
class stream_epoch {
 public:
  stream_epoch(const backend::queue& on, std::uint64_t stream_id)
      : queue_(on), stream_id_(stream_id) {}

  [[nodiscard]] std::uint64_t stream_id() const { return stream_id_; }

  /// If so, everything that the stream has been given until now is part of it.
  [[nodiscard]] bool is_open() const { return open_; }

  GPUARRAY_PREBUILT const backend::event& close() {
    const std::lock_guard lock(mutex_);
    if (!end_) {
      open_ = false;
      const device_scope on_its_device(queue_.device);
      end_.emplace(queue_.stream);
    }
    return *end_;
  }

  /// Never waits, and leaves an open epoch open.
  [[nodiscard]] bool is_finished() {
    if (finished_ || open_) return finished_;
    const std::lock_guard lock(mutex_);
    return finished_ = end_ && end_->reached();
  }

 private:
  backend::queue queue_;
  std::uint64_t stream_id_;
  std::atomic<bool> open_{true};
  std::atomic<bool> finished_{false};
  std::mutex mutex_;
  std::optional<backend::event> end_;
};

}  // namespace GPUARRAY_NAMESPACE::detail
