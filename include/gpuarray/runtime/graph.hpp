#pragma once

#include <atomic>
#include <concepts>
#include <cstdint>
#include <memory>
#include <utility>

#include <gpuarray/runtime/executable_graph.hpp>
#include <gpuarray/runtime/memory/transfer.hpp>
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
  explicit recording_scope(recording& into) : into_(into), stream_(into.capturing.stream()) {
    backend::begin_capture(stream_);
    this_thread().recorder = &into;
  }
  recording_scope(const recording_scope&) = delete;
  recording_scope& operator=(const recording_scope&) = delete;

  ~recording_scope() {
    if (!finished_) backend::abandon_capture(stream_);
    this_thread().recorder = nullptr;
    if (!succeeded_) into_.moves.undo();
  }

  backend::graph_handle finish() {
    if (into_.fault != nullptr) throw value_error(into_.fault);
    into_.moves.settle(into_.number, copy_contiguous);
    if (settings().check_stale && into_.has_lost_an_array()) {
      throw value_error(
          "graph: an older array has died in the recording, so every launch would read its old "
          "values; to replace a container of arrays, assign to each array in it");
    }
    for (const auto& state : into_.contents.states) state->finish_recording();
    finished_ = true;
    backend::graph_handle made = backend::end_capture(stream_);
    succeeded_ = true;
    return made;
  }

 private:
  device_gate turn_{device_gate::recording_graph};
  recording& into_;
  backend::stream_handle stream_;
  bool finished_ = false;
  bool succeeded_ = false;
};

}  // namespace detail

/// A sequence of operations, recorded once and replayed at the cost of one launch.
/// It keeps alive every array and temporary that it uses.
class graph {
 public:
  /// Calls `work`, whose operations are recorded instead of run. Memory and host scalars are fixed
  /// now. Waiting, and leaving an older array with other memory, throw `value_error`.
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
    executable_ = std::make_shared<detail::executable_graph>(scope.finish());
    contents_ = std::make_shared<detail::graph_contents>(std::move(recorder.contents));
    device_ = capturing.device_;
  }

  /// Replays on the current stream, in order with other operations. It does not wait.
  void launch(std::int64_t times = 1) const {
    check_launch(times);
    if (times == 0) return;
    for (const auto& state : contents_->states) state->before_launch(times);
    detail::use_list uses;
    for (const auto& held : contents_->memory) uses.push_back({&held.elements(), held.writes});
    executable_->launch(uses, times);
  }

 private:
  void check_launch(std::int64_t times) const {
    using detail::message;
    detail::forbid_recording("launch", "launches another graph");
    if (!executable_) throw value_error("launch: the graph has been moved from");
    if (times < 0) throw value_error(message("launch: the count ", times, " is negative"));
    if (const int current = detail::backend::current_device(); current != device_) {
      throw value_error(message("launch: the graph was recorded on device ", device_,
                                " but device ", current, " is current"));
    }
    for (const auto& held : contents_->memory) {
      if (held.is_replaced()) {
        throw value_error(
            "launch: an array of this graph has taken new memory, since its shape changed or a "
            "view or expression shared it; write into it with assign(), or record again");
      }
      if (held.is_swapped()) {
        throw value_error(
            "launch: an array of this graph has been swapped, which the graph does not see; record "
            "two steps, the second back into the first array");
      }
    }
  }

  std::shared_ptr<const detail::graph_contents> contents_;
  std::shared_ptr<detail::executable_graph> executable_;
  int device_ = 0;
};

}  // namespace GPUARRAY_NAMESPACE
