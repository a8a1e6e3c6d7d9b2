#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <new>
#include <type_traits>

#include <gpuarray/runtime/observers.hpp>

// Errors that kernels find. Inside a graph nobody waits for them, so the next wait throws.
namespace GPUARRAY_NAMESPACE::detail {

/// The first index that a kernel found out of range. It lives in pinned memory.
class index_fault {
 public:
  /// For any number of device threads. `call` is a string literal of the host's.
  template <class Index>
  GPUARRAY_DEVICE void report(const char* call, Index index, std::int64_t extent) {
    if (!backend::claim(&state_, clear, being_written)) return;
    call_ = call;
    index_ = static_cast<std::int64_t>(index);
    is_unsigned_ = std::is_unsigned_v<Index>;
    extent_ = extent;
    backend::publish(&state_, reported);
  }

  [[nodiscard]] bool is_reported() const {
    return __atomic_load_n(&state_, __ATOMIC_ACQUIRE) == reported;
  }

  /// Throws once for each report.
  void throw_if_reported(const char* circumstance = "") {
    if (is_reported()) clear_and_throw(circumstance);
  }

 private:
  static constexpr int clear = 0;
  static constexpr int being_written = 1;
  static constexpr int reported = 2;

  [[noreturn, gnu::cold]] void clear_and_throw(const char* circumstance) {
    const std::string index =
        is_unsigned_ ? message(static_cast<std::uint64_t>(index_)) : message(index_);
    const std::string text = message(
        call_, ": index ", index, " is out of range for an axis of length ", extent_, circumstance);
    __atomic_store_n(&state_, clear, __ATOMIC_RELEASE);
    throw index_error(text);
  }

  int state_ = clear;
  bool is_unsigned_ = false;
  const char* call_ = nullptr;
  std::int64_t index_ = 0;
  std::int64_t extent_ = 0;
};

/// The one record that all graphs report to.
class deferred_faults {
 public:
  /// The graph being recorded keeps the record alive.
  index_fault* lend_to(recording& recorder) {
    const std::lock_guard lock(mutex_);
    if (!memory_) {
      memory_ = std::make_shared<storage>(memory_kind::pinned, sizeof(index_fault),
                                          accounting::internal, lane_on(backend::current_device()));
      record_ = new (memory_->data) index_fault;
    }
    recorder.hold(memory_, false);
    return record_;
  }

  void throw_if_reported() {
    if (record_ == nullptr) return;
    const std::lock_guard lock(mutex_);
    if (memory_) record_.load()->throw_if_reported(", in a graph launched earlier");
  }

  /// Gives the record back, unless a graph or a report still needs it.
  void trim() {
    std::shared_ptr<storage> released;  // after the lock, since freeing may wait for a recording
    const std::lock_guard lock(mutex_);
    if (memory_.use_count() != 1) return;
    memory_->wait_on_host();
    if (record_.load()->is_reported()) return;
    record_ = nullptr;
    released.swap(memory_);
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<storage> memory_;
  std::atomic<index_fault*> record_{nullptr};
};

GPUARRAY_SHARED inline deferred_faults& deferred() {
  static auto* const instance = new deferred_faults;
  return *instance;
}

/// Where a kernel that this thread is recording into a graph reports a bad index.
inline index_fault* deferred_index_fault() { return deferred().lend_to(*this_thread().recorder); }

/// Every call that waits for the device ends here.
inline void after_waiting() { deferred().throw_if_reported(); }

inline void wait_for(backend::stream_handle stream) {
  backend::synchronize(stream);
  after_waiting();
}

}  // namespace GPUARRAY_NAMESPACE::detail
