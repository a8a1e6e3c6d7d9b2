#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>

#include <gpuarray/runtime/streams/thread_stream.hpp>
#include <gpuarray/shape/overlap.hpp>
#include <gpuarray/support/small_vector.hpp>

namespace GPUARRAY_NAMESPACE::detail {

using epoch_list = small_vector<std::shared_ptr<stream_epoch>, 1>;

/// Never waits. It drops the epochs that have ended, so that none is asked again.
inline bool all_finished(epoch_list& pending) {
  pending.erase_if([](const auto& work) { return work->is_finished(); });
  return pending.empty();
}

/// Which streams may still be using which bytes of one allocation.
class use_log {
 public:
  /// Makes `on` wait for the uses on other streams that this one conflicts with.
  void order(const thread_stream& on, const byte_range& bytes, bool writes) {
    if (!is_only_on(on)) order_across_streams(on, bytes, writes);
  }

  /// Notes a use that `order` has allowed and `on` has been given.
  GPUARRAY_PREBUILT void note(thread_stream& on, const byte_range& bytes, bool writes) {
    const std::lock_guard lock(mutex_);
    // Taken under the lock, it also holds every use that other threads noted on this stream.
    const std::shared_ptr<stream_epoch>& work = on.work_so_far();
    for (const entry& old : entries_) {
      if (old.work == work && old.bytes.covers(bytes) && (old.writes || !writes)) return;
    }
    add({work, bytes, writes});
  }

  /// Whether `on` follows every use without waiting.
  [[nodiscard]] bool is_only_on(const thread_stream& on) const {
    const std::uint64_t only = only_stream_.load(std::memory_order_acquire);
    return only == on.stream_id() || only == no_stream;
  }

  /// The unfinished work, closed so that it can be waited for.
  GPUARRAY_PREBUILT epoch_list pending() {
    const std::lock_guard lock(mutex_);
    forget_finished();
    epoch_list list;
    for (const entry& old : entries_) {
      old.work->close();
      list.push_back(old.work);
    }
    return list;
  }

 private:
  struct entry {
    std::shared_ptr<stream_epoch> work;
    byte_range bytes;
    bool writes;
  };

  static constexpr std::size_t capacity = 16;
  static constexpr std::uint64_t no_stream = UINT64_MAX;
  static constexpr std::uint64_t several_streams = UINT64_MAX - 1;

  [[gnu::cold]] void order_across_streams(const thread_stream& on, const byte_range& bytes,
                                          bool writes) {
    const std::lock_guard lock(mutex_);
    forget_finished();
    for (const entry& old : entries_) {
      if (old.work->stream_id() != on.stream_id() && (writes || old.writes) &&
          old.bytes.meets(bytes)) {
        old.work->close().order_before(on.stream());
      }
    }
    summarise();
  }

  /// Drops the entries that `fresh` makes redundant.
  void add(entry fresh) {
    entries_.erase_if([&](const entry& old) {
      const bool same_stream = old.work->stream_id() == fresh.work->stream_id();
      return fresh.bytes.covers(old.bytes) && (fresh.writes || (same_stream && !old.writes));
    });
    entries_.push_back(std::move(fresh));
    if (entries_.size() > capacity) compact();
    summarise();
  }

  void forget_finished() {
    entries_.erase_if([](const entry& old) { return old.work->is_finished(); });
  }

  /// Merges the nearest two entries of one stream into the later, until the rest fit. Nearness
  /// keeps the slices of different streams apart for as long as it can.
  [[gnu::cold]] void compact() {
    forget_finished();
    while (entries_.size() > capacity) {
      entry* early = nullptr;
      entry* late = nullptr;
      std::intptr_t nearest = INTPTR_MAX;
      for (entry& b : entries_) {
        for (entry* a = entries_.begin(); a != &b; ++a) {
          const std::intptr_t distance = magnitude(b.bytes.begin - a->bytes.begin);
          if (a->work->stream_id() != b.work->stream_id() || distance >= nearest) continue;
          nearest = distance;
          early = a;
          late = &b;
        }
      }
      if (early == nullptr) return;
      if (early->bytes.begin < late->bytes.begin) late->bytes.begin = early->bytes.begin;
      if (early->bytes.end > late->bytes.end) late->bytes.end = early->bytes.end;
      late->writes = late->writes || early->writes;
      entries_.erase(early);
    }
  }

  void summarise() {
    std::uint64_t only = entries_.empty() ? no_stream : entries_[0].work->stream_id();
    for (const entry& old : entries_) {
      if (old.work->stream_id() != only) only = several_streams;
    }
    only_stream_.store(only, std::memory_order_release);
  }

  std::mutex mutex_;
  small_vector<entry> entries_;  // oldest first
  std::atomic<std::uint64_t> only_stream_{no_stream};
};

}  // namespace GPUARRAY_NAMESPACE::detail
