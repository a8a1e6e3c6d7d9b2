#pragma once

#include <atomic>
#include <concepts>
#include <cstdint>
#include <memory>
#include <utility>

#include <gpuarray/runtime/operation.hpp>
#include <gpuarray/runtime/streams/stream.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

GPUARRAY_SHARED inline std::uint64_t next_recording_number() {
  static std::atomic<std::uint64_t> last{0};
  return ++last;
}

/// Diverts this thread's operations into `into`, and abandons the capture unless it is finished.
class recording_scope {
 public:
  explicit recording_scope(recording& into) : stream_(into.capturing.stream()) {
    backend::begin_capture(stream_);
    this_thread().recorder = &into;
  }
  recording_scope(const recording_scope&) = delete;
  recording_scope& operator=(const recording_scope&) = delete;

  ~recording_scope() {
    if (!finished_) backend::abandon_capture(stream_);
    this_thread().recorder = nullptr;
  }

  backend::graph_handle finish() {
    finished_ = true;
    return backend::end_capture(stream_);
  }

 private:
  device_gate turn_{device_gate::recording_graph};
  backend::stream_handle stream_;
  bool finished_ = false;
};

}  // namespace detail

/// A sequence of operations, recorded once and replayed at the cost of one launch.
/// It keeps alive every array and temporary that it uses.
class graph {
 public:
  /// Calls `work`, whose operations are recorded instead of run. Memory and host scalars are fixed
  /// now. Waiting, drawing random numbers and giving an older array new memory throw `value_error`.
  template <std::invocable Work>
  explicit graph(Work&& work) {
    detail::forbid_recording("graph", "records another graph");
    const stream capturing;
    detail::recording recorder{
        detail::thread_stream({capturing.native_, capturing.device_, true}, capturing.owner_),
        detail::next_recording_number()};
    detail::recording_scope scope(recorder);
    try {
      std::forward<Work>(work)();
    } catch (const error&) {
      // The earlier fault is the likely cause.
      if (recorder.fault == nullptr) throw;
    }
    if (recorder.fault != nullptr) throw value_error(recorder.fault);
    handle_ = scope.finish();
    memory_ = std::move(recorder.memory);
    resources_ = std::move(recorder.resources);
    device_ = capturing.device_;
  }

  /// Replays on the current stream, in order with other operations. It does not wait.
  void launch() const {
    detail::forbid_recording("launch", "launches another graph");
    if (!handle_) throw value_error("launch: the graph has been moved from");
    detail::use_list uses;
    for (const auto& [elements, writes] : memory_) uses.push_back({&elements, writes});
    detail::operation work("graph", {}, uses);
    if (work.queue().device != device_) {
      throw value_error(detail::message("launch: the graph was recorded on device ", device_,
                                        " but device ", work.queue().device, " is current"));
    }
    detail::backend::launch_graph(work.launch(), handle_);
  }

 private:
  detail::small_vector<detail::recording::held> memory_;
  detail::small_vector<std::shared_ptr<const void>> resources_;
  detail::backend::graph_handle handle_;
  int device_ = 0;
};

}  // namespace GPUARRAY_NAMESPACE
