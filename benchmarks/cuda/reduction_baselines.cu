#include <cub/block/block_reduce.cuh>
#include <cub/device/device_reduce.cuh>
#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

#include "../baselines.hpp"

namespace baseline {
namespace {

constexpr int block_size = 256;
constexpr std::size_t scratch_bytes = 8 << 20;

float* scratch() {
  static float* const memory = [] {
    float* allocated = nullptr;
    cudaMalloc(&allocated, scratch_bytes);
    return allocated;
  }();
  return memory;
}

__device__ float plus(float a, float b) { return a + b; }

/// Every thread gets the result.
template <class Combine>
__device__ float across_block(float value, Combine combine) {
  using reducer = cub::BlockReduce<float, block_size>;
  __shared__ typename reducer::TempStorage storage;
  __shared__ float result;
  const float total = reducer(storage).Reduce(value, combine);
  if (threadIdx.x == 0) result = total;
  __syncthreads();
  return result;
}

__global__ void sum_rows_kernel(float* out, const float4* a, unsigned vectors) {
  float total = 0;
#pragma unroll 4
  for (unsigned i = threadIdx.x; i < vectors; i += block_size) {
    const float4 v = a[blockIdx.x * vectors + i];
    total += (v.x + v.y) + (v.z + v.w);
  }
  total = across_block(total, [](float x, float y) { return plus(x, y); });
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}

/// Block row y sums `rows` rows into row y of `out`.
__global__ void sum_columns_kernel(float4* out, const float4* a, unsigned rows, unsigned vectors) {
  const unsigned col = blockIdx.x * block_size + threadIdx.x;
  float4 total{};
#pragma unroll 8
  for (unsigned row = 0; row < rows; ++row) {
    const float4 v = a[(blockIdx.y * rows + row) * vectors + col];
    total = {total.x + v.x, total.y + v.y, total.z + v.z, total.w + v.w};
  }
  out[blockIdx.y * vectors + col] = total;
}

__global__ void argmax_10_kernel(std::int64_t* out, const float* a) {
  const std::size_t row = blockIdx.x * block_size + threadIdx.x;
  float best = a[10 * row];
  int best_col = 0;
  for (int col = 1; col < 10; ++col) {
    const float value = a[10 * row + col];
    best_col = value > best ? col : best_col;
    best = fmaxf(value, best);
  }
  out[row] = best_col;
}

/// A block holds a row in registers.
__global__ void softmax_4096_kernel(float4* out, const float4* a) {
  const unsigned first = blockIdx.x * 4 * block_size + threadIdx.x;
  float4 v[4];
  for (int k = 0; k < 4; ++k) v[k] = a[first + k * block_size];
  float top = -INFINITY;
  for (const float4& x : v) top = fmaxf(fmaxf(top, fmaxf(x.x, x.y)), fmaxf(x.z, x.w));
  top = across_block(top, [](float x, float y) { return fmaxf(x, y); });
  float total = 0;
  for (float4& x : v) {
    x = {expf(x.x - top), expf(x.y - top), expf(x.z - top), expf(x.w - top)};
    total += (x.x + x.y) + (x.z + x.w);
  }
  const float scale = 1 / across_block(total, [](float x, float y) { return plus(x, y); });
  for (int k = 0; k < 4; ++k) {
    out[first + k * block_size] = {v[k].x * scale, v[k].y * scale, v[k].z * scale, v[k].w * scale};
  }
}

}  // namespace

void sum(float* out, const float* a, count n) {
  std::size_t bytes = scratch_bytes;
  cub::DeviceReduce::Sum(scratch(), bytes, a, out, static_cast<int>(n));
}

void sum_rows(float* out, const float* a, count rows, count cols) {
  sum_rows_kernel<<<rows, block_size>>>(out, reinterpret_cast<const float4*>(a), cols / 4);
}

void sum_columns(float* out, const float* a, count rows, count cols) {
  constexpr int shares = 64;
  const auto vectors = static_cast<unsigned>(cols / 4);
  auto* partial = reinterpret_cast<float4*>(scratch());
  sum_columns_kernel<<<dim3(vectors / block_size, shares), block_size>>>(
      partial, reinterpret_cast<const float4*>(a), rows / shares, vectors);
  sum_columns_kernel<<<vectors / block_size, block_size>>>(reinterpret_cast<float4*>(out), partial,
                                                           shares, vectors);
}

void argmax_10(std::int64_t* out, const float* a, count rows) {
  argmax_10_kernel<<<rows / block_size, block_size>>>(out, a);
}

void softmax_4096(float* out, const float* a, count rows) {
  softmax_4096_kernel<<<rows, block_size>>>(reinterpret_cast<float4*>(out),
                                            reinterpret_cast<const float4*>(a));
}

float small_sum_to_host(const float* a, count n) {
  static float* const slot = [] {
    float* pinned = nullptr;
    cudaMallocHost(&pinned, sizeof(float));
    return pinned;
  }();
  sum_rows(slot, a, 1, n);
  cudaStreamSynchronize(nullptr);
  return *slot;
}

}  // namespace baseline
