#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>

#include <gpuarray/runtime/streams/thread_stream.hpp>
#include <gpuarray/support/settings.hpp>
#include <gpuarray/support/small_vector.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// The small blocks that a device's default stream let go last, and may take again at once. A turn
/// through CUDA's pool costs the host half as much as a launch. On the CPU, `free` may give the
/// pages back, and faulting them in again takes longer than most statements. Other streams keep
/// none, since they may end or be captured at any time.
class spare_blocks {
 public:
  static bool suit(std::int64_t bytes, const thread_stream& on) {
    return bytes <= most_bytes && on.stream() == backend::default_stream() &&
           settings().keeps_spare_blocks;
  }

  /// Null if there is none of this size.
  std::byte* take(std::int64_t bytes) {
    const std::lock_guard lock(mutex_);
    for (block* at = kept_.end(); at != kept_.begin();) {
      if ((--at)->bytes == bytes) return remove(at);
    }
    return nullptr;
  }

  /// Gives the block that has to make room, or null.
  std::byte* keep(std::byte* data, std::int64_t bytes) {
    const std::lock_guard lock(mutex_);
    kept_.push_back({data, bytes});
    return kept_.size() > most_blocks ? remove(kept_.begin()) : nullptr;
  }

  std::byte* take_any() {
    const std::lock_guard lock(mutex_);
    return kept_.empty() ? nullptr : remove(kept_.begin());
  }

 private:
  struct block {
    std::byte* data;
    std::int64_t bytes;
  };

  /// A kernel over more takes longer than the host does.
  static constexpr std::int64_t most_bytes = 4 << 20;
  static constexpr std::size_t most_blocks = 16;

  std::byte* remove(block* at) {
    std::byte* const data = at->data;
    kept_.erase(at);
    return data;
  }

  std::mutex mutex_;
  small_vector<block, 1> kept_;  // oldest first
};

}  // namespace GPUARRAY_NAMESPACE::detail
