#pragma once

#include <memory>

#include <gpuarray/backend/cuda/stream.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

using graph_handle = std::shared_ptr<CUgraphExec_st>;

/// Relaxed, so that this thread and others may still allocate and use other streams.
inline void begin_capture(stream_handle stream) {
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "recording a graph");
}

inline void abandon_capture(stream_handle stream) noexcept {
  cudaGraph_t graph = nullptr;
  if (succeeded(cudaStreamEndCapture(stream, &graph))) cudaGraphDestroy(graph);
}

inline graph_handle end_capture(stream_handle stream) {
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(stream, &graph), "recording a graph");
  cudaGraphExec_t executable = nullptr;
  const cudaError_t status = cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphDestroy(graph);
  check(status, "instantiating a graph");
  return {executable, [](cudaGraphExec_t old) { succeeded(cudaGraphExecDestroy(old)); }};
}

inline void launch_graph(const queue& on, const graph_handle& graph) {
  check(cudaGraphLaunch(graph.get(), on.stream), "launching a graph");
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
