#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <new>

#include <gpuarray/runtime/index_fault.hpp>
#include <gpuarray/runtime/recording.hpp>

// Errors that kernels find. Inside a graph nobody waits for them, so the next wait throws.
namespace GPUARRAY_NAMESPACE::detail {

/// The one record that all graphs report to.
class deferred_faults {
 public:
  /// The graph being recorded keeps the record alive.
  index_fault* lend_to(recording& recorder) {
    const std::lock_guard lock(mutex_);
    if (!memory_) {
      memory_ =
          std::make_shared<storage>(memory_kind::pinned, sizeof(index_fault), accounting::internal,
                                    active_stream_on(backend::current_device()));
      record_ = new (memory_->data) index_fault;
    }
    recorder.hold(memory_, false);
    return record_;
  }

  [[nodiscard]] bool may_be_reported() const { return record_ != nullptr; }

  void throw_if_reported() {
    if (!may_be_reported()) return;
    const std::lock_guard lock(mutex_);
    if (memory_) detail::throw_if_reported(*record_.load(), ", in a graph launched earlier");
  }

  /// Gives the record back, unless a graph or a report still needs it.
  void trim() {
    std::shared_ptr<storage> released;  // after the lock, since freeing may wait for a recording
    const std::lock_guard lock(mutex_);
    if (memory_.use_count() != 1) return;
    memory_->wait_on_host();
    if (is_reported(*record_.load())) return;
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
