// The library beside the caller's own use of the CUDA runtime.
#include <cuda_runtime_api.h>
#include <doctest/doctest.h>

#include <optional>

#include <gpuarray.hpp>

#include "support/checks.hpp"

using namespace support;

TEST_CASE("the caller's capture takes calls that neither wait nor allocate") {
  auto x = constant(1000, 1);
  const auto square = constant({256, 256}, 1);
  auto product = ga::empty_like(square);
  const ga::stream own;
  ga::synchronize();

  std::optional<ga::stream_scope> on;
  SUBCASE("in a scope that was open before") { on.emplace(own.native()); }
  SUBCASE("in a scope of its own") {}
  REQUIRE(cudaStreamBeginCapture(own.native(), cudaStreamCaptureModeGlobal) == cudaSuccess);
  {
    const ga::stream_scope inner(own.native());
    x += x;
    CHECK(throws<ga::value_error>([&] { return x.to_host(); }, {"captured", "waits"}));
    CHECK(throws<ga::value_error>([&] { return x.eval(); }, {"captured", "memory"}));
    CHECK(throws<ga::value_error>([&] { product = ga::matmul(square, square); }, {"captured"}));
    if (!on) x += 1;
  }
  if (on) x += 1;
  cudaGraph_t graph = nullptr;
  REQUIRE(cudaStreamEndCapture(own.native(), &graph) == cudaSuccess);
  CHECK(holds_only(x, 1000, 1));

  cudaGraphExec_t executable = nullptr;
  REQUIRE(cudaGraphInstantiate(&executable, graph, 0) == cudaSuccess);
  for (int k = 0; k < 2; ++k) CHECK(cudaGraphLaunch(executable, own.native()) == cudaSuccess);
  own.synchronize();
  CHECK(holds_only(x + 1, 1000, 8));
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
}

TEST_CASE("an error that the caller left uncleared is not the library's" *
          doctest::test_suite("CUDA errors")) {
  const ga::device_array<int> x = 100000 - ga::arange<int>(100000);
  const auto spoil = [] { REQUIRE(cudaSetDevice(-1) != cudaSuccess); };
  spoil();
  CHECK(follows(ga::sort(x), 100000, [](int64_t i) { return i + 1; }));
  spoil();
  CHECK(ga::cumsum(x)(1).item() == 199999);
  spoil();
  CHECK(ga::extract(x > 99998, x).size() == 2);
  cudaGetLastError();
}
