// Graphs, transfers, managed memory and overlap, each beside the plain CUDA that it replaces.
#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <stdexcept>
#include <vector>

#include "harness.hpp"

namespace {

using ga::slice;

void require(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(what);
}

void check(cudaError_t status) { require(status == cudaSuccess, cudaGetErrorString(status)); }

__global__ void add_kernel(int* z, const int* x, const int* y, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) z[i] = x[i] + y[i];
}

void plain_add(int* z, const int* x, const int* y, unsigned n, cudaStream_t stream = nullptr) {
  add_kernel<<<(n + 127) / 128, 128, 0, stream>>>(z, x, y, n);
}

constexpr int adds_per_graph = 100;

auto plain_graph(int* z, const int* x, const int* y, unsigned n) {
  const ga::stream stream;
  cudaGraph_t graph = nullptr;
  check(cudaStreamBeginCapture(stream.native(), cudaStreamCaptureModeGlobal));
  for (int k = 0; k < adds_per_graph; ++k) plain_add(z, x, y, n, stream.native());
  check(cudaStreamEndCapture(stream.native(), &graph));
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, graph, 0));
  check(cudaGraphDestroy(graph));
  return std::shared_ptr<CUgraphExec_st>(executable, cudaGraphExecDestroy);
}

JOB(small_add_x100) {
  constexpr int n = 4096;
  const auto x = ga::arange<int>(n);
  const auto y = ga::ones<int>(n);
  auto z = ga::zeros<int>(n);
  auto expected = ga::zeros<int>(n);
  const ga::graph ours([&] {
    for (int k = 0; k < adds_per_graph; ++k) z = x + y;
  });
  const auto plain = plain_graph(expected.data(), x.data(), y.data(), n);
  bench::compare(
      state, 0.85, [&] { ours.launch(); }, [&] { check(cudaGraphLaunch(plain.get(), nullptr)); });
  require(z.to_host() == expected.to_host() && z(-1).item() == n, "the sums differ");
}

JOB(upload) {
  const auto expected = bench::random(bench::large);
  std::vector<float> host(bench::large);
  check(cudaMemcpy(host.data(), expected.data(), expected.nbytes(), cudaMemcpyDeviceToHost));
  auto a = ga::zeros<float>(bench::large);
  a.copy_from(host);
  bench::expect_close(a, expected, 0);
  bench::compare(
      state, 0.35, [&] { a.copy_from(host); },
      [&] { check(cudaMemcpy(a.data(), host.data(), a.nbytes(), cudaMemcpyHostToDevice)); });
}

JOB(download) {
  const auto a = bench::random(bench::large);
  std::vector<float> host(bench::large);
  std::vector<float> expected(bench::large);
  bench::compare(
      state, 0.60, [&] { a.copy_to(host); },
      [&] { check(cudaMemcpy(expected.data(), a.data(), a.nbytes(), cudaMemcpyDeviceToHost)); });
  require(host == expected, "the downloads differ");
}

auto plain_managed(int n) {
  int* data = nullptr;
  check(cudaMallocManaged(&data, n * sizeof(int)));
  return std::shared_ptr<int>(data, cudaFree);
}

JOB(managed_round_trip) {
  constexpr int n = 100000;
  int first = 0;  // so that stale results show
  const auto fill = [&](std::span<int> x, std::span<int> y) {
    std::iota(x.begin(), x.end(), ++first);
    std::fill(y.begin(), y.end(), 1);
  };
  const auto read = [&](std::span<const int> z) {
    const std::int64_t total = std::accumulate(z.begin(), z.end(), std::int64_t{0});
    require(total == (2 * first + n + 1LL) * n / 2, "the sum is wrong");
  };
  ga::managed_array<int> x(n);
  ga::managed_array<int> y(n);
  ga::managed_array<int> z(n);
  const auto plain_x = plain_managed(n);
  const auto plain_y = plain_managed(n);
  const auto plain_z = plain_managed(n);
  bench::compare(
      state, 0.60,
      [&] {
        fill(x.host(), y.host());
        z = x + y;
        read(z.host());
      },
      [&] {
        fill({plain_x.get(), n}, {plain_y.get(), n});
        plain_add(plain_z.get(), plain_x.get(), plain_y.get(), n);
        check(cudaDeviceSynchronize());
        read({plain_z.get(), n});
      });
}

__global__ void double_kernel(float4* a) {
  float4& v = a[blockIdx.x * blockDim.x + threadIdx.x];
  v = {2 * v.x, 2 * v.y, 2 * v.z, 2 * v.w};
}

/// Uploads 256 MiB, doubles it and downloads it.
struct pipeline {
  static constexpr std::int64_t n = bench::large / 4;

  void run(std::int64_t chunks) {
    const std::int64_t size = n / chunks;
    for (std::int64_t k = 0; k < chunks; ++k) {
      const ga::stream_scope on(streams[k % streams.size()]);
      const slice part(k * size, (k + 1) * size);
      work(part) = input(part);
      work(part) *= 2;
      output(part) = work(part);
    }
    ga::synchronize();
  }

  void run_by_hand(std::int64_t chunks) {
    const std::int64_t size = n / chunks;
    const std::size_t bytes = size * sizeof(float);
    for (std::int64_t k = 0; k < chunks; ++k) {
      cudaStream_t on = streams[k % streams.size()].native();
      float* const part = work.data() + k * size;
      check(cudaMemcpyAsync(part, input.data() + k * size, bytes, cudaMemcpyHostToDevice, on));
      double_kernel<<<size / 1024, 256, 0, on>>>(reinterpret_cast<float4*>(part));
      check(cudaMemcpyAsync(expected.data() + k * size, part, bytes, cudaMemcpyDeviceToHost, on));
    }
    check(cudaDeviceSynchronize());
  }

  const std::vector<ga::stream> streams = std::vector<ga::stream>(4);
  const ga::pinned_array<float> input = bench::random(n);
  ga::pinned_array<float> output = ga::pinned_array<float>(n);
  ga::pinned_array<float> expected = ga::pinned_array<float>(n);
  ga::device_array<float> work = ga::empty<float>(n);
};

void compare_pipelines(benchmark::State& state, double target, std::int64_t baseline_chunks) {
  pipeline job;
  bench::compare(state, target, [&] { job.run(16); }, [&] { job.run_by_hand(baseline_chunks); });
  bench::expect_close(job.output, job.expected, 0);
}

// Any ratio below one is overlap. How far below depends on what the bus carries both ways at once.
JOB(pipeline_against_serial) { compare_pipelines(state, 1, 1); }

JOB(pipeline_against_chunks_by_hand) { compare_pipelines(state, 1.05, 16); }

}  // namespace
