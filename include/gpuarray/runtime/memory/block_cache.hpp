#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>

#include <gpuarray/runtime/streams/device_gate.hpp>
#include <gpuarray/runtime/streams/use_log.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Pinned and managed memory, which CUDA cannot free in stream order. A released block waits here
/// for its last use. Pinned ones then stay for reuse, since freeing one waits for the device.
class block_cache {
 public:
  /// Null if memory has run out.
  GPUARRAY_PREBUILT std::byte* acquire(memory_kind kind, std::int64_t bytes) {
    const std::int64_t capacity = capacity_for(kind, bytes);
    if (kind == memory_kind::pinned) {
      const std::lock_guard lock(mutex_);
      for (block* at = idle_.end(); at != idle_.begin();) {
        --at;
        if (at->kind != kind || at->capacity != capacity || !all_finished(at->pending)) continue;
        std::byte* data = at->data;
        idle_.erase(at);
        return data;
      }
    }
    shrink();
    return backend::allocate_host_visible(kind, capacity);
  }

  GPUARRAY_PREBUILT void release(memory_kind kind, std::byte* data, std::int64_t bytes,
                                 epoch_list pending = {}) {
    {
      const std::lock_guard lock(mutex_);
      idle_.push_back({kind, data, capacity_for(kind, bytes), std::move(pending)});
    }
    shrink();
  }

  /// Frees the finished blocks, but for the latest pinned ones that fit in `bytes_to_keep`.
  GPUARRAY_PREBUILT void shrink(std::int64_t bytes_to_keep = usual_bytes) {
    if (device_gate::is_anyone_recording()) return;
    small_vector<block, 1> surplus;
    {
      const std::lock_guard lock(mutex_);
      for (block* at = idle_.end(); at != idle_.begin();) {
        --at;
        const bool pinned = at->kind == memory_kind::pinned;
        const std::int64_t weight = at->capacity > least_weight ? at->capacity : least_weight;
        if (pinned && weight <= bytes_to_keep) {
          bytes_to_keep -= weight;
        } else if (all_finished(at->pending)) {
          surplus.push_back(std::move(*at));
          idle_.erase(at);
        }
      }
    }
    if (surplus.empty()) return;
    const device_gate turn(device_gate::waiting);
    for (const block& old : surplus) backend::free_host_visible(old.kind, old.data);
  }

 private:
  struct block {
    memory_kind kind;
    std::byte* data;
    std::int64_t capacity;
    epoch_list pending;
  };

  static constexpr std::int64_t usual_bytes = 256 << 20;
  static constexpr std::int64_t least_weight = 1 << 20;  // keeps the list short

  /// Pinned sizes round up to an eighth of a power of two, so that blocks fit again.
  static std::int64_t capacity_for(memory_kind kind, std::int64_t bytes) {
    if (kind != memory_kind::pinned || bytes > usual_bytes) return bytes;
    std::int64_t step = 4096;
    while (step * 16 <= bytes) step *= 2;
    return ceil_div(bytes, step) * step;
  }

  std::mutex mutex_;
  small_vector<block, 1> idle_;  // oldest first
};

}  // namespace GPUARRAY_NAMESPACE::detail
