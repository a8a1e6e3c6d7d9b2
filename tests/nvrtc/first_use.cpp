// A kernel's first use, wherever it falls. Each case has a formula that no other test has.
#include <cuda_runtime_api.h>
#include <doctest/doctest.h>

#include <cstdint>
#include <vector>

#include <gpuarray/core.hpp>

#include "support/checks.hpp"
#include "support/on_threads.hpp"

using namespace support;

TEST_CASE("threads may use a new kernel at once") {
  std::vector outputs(8, ga::zeros<std::int16_t>(100));
  ga::synchronize();
  on_threads(8, [&](int thread) { outputs[thread] = ~(~outputs[thread] - 3) * 2; });
  for (const auto& x : outputs) CHECK(holds_only(x, 100, 6));
}

TEST_CASE("a graph may record a new kernel") {
  auto x = ga::zeros<std::int16_t>(100);
  const ga::graph step([&] { x = -(-x - 1) | 0; });
  step.launch(5);
  CHECK(holds_only(x, 100, 5));
}

TEST_CASE("the caller's capture may take a new kernel") {
  auto x = ga::zeros<std::int16_t>(100);
  const ga::stream own;
  ga::synchronize();
  const ga::stream_scope on(own.native());
  REQUIRE(cudaStreamBeginCapture(own.native(), cudaStreamCaptureModeGlobal) == cudaSuccess);
  x = ~(-x) ^ 1;
  cudaGraph_t graph = nullptr;
  REQUIRE(cudaStreamEndCapture(own.native(), &graph) == cudaSuccess);
  cudaGraphExec_t executable = nullptr;
  REQUIRE(cudaGraphInstantiate(&executable, graph, 0) == cudaSuccess);
  CHECK(cudaGraphLaunch(executable, own.native()) == cudaSuccess);
  CHECK(holds_only(x, 100, -2));
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
}
