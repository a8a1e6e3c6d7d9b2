#pragma once

#include <memory>
#include <utility>

#include <gpuarray/backend/cpu/stream.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

using graph_handle = std::shared_ptr<const task_list>;

inline void begin_capture(stream_handle stream) { stream->recorded.clear(); }
inline void abandon_capture(stream_handle stream) noexcept { stream->recorded.clear(); }

inline graph_handle end_capture(stream_handle stream) {
  return std::make_shared<const task_list>(std::move(stream->recorded));
}

inline void launch_graph(const queue& /*on*/, const graph_handle& graph) {
  for (const recorded_task& task : *graph) task.run(task.state.get());
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
