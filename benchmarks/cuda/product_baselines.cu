#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <cstddef>
#include <stdexcept>

#include "../product_baselines.hpp"

namespace baseline {
namespace {

constexpr float one = 1;
constexpr float zero = 0;
constexpr int layer_threads = 128;

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

/// With the workspace that NVIDIA recommends for Hopper.
cublasHandle_t handle() {
  static auto* const shared = [] {
    constexpr std::size_t bytes = 32 << 20;
    cublasHandle_t created = nullptr;
    void* workspace = nullptr;
    check(cublasCreate(&created));
    if (cudaMalloc(&workspace, bytes) != cudaSuccess) throw std::bad_alloc();
    check(cublasSetWorkspace(created, workspace, bytes));
    return created;
  }();
  return shared;
}

/// A warp for each output.
__global__ void layer_kernel(float* y, const float* x, const float* w, const float* bias,
                             int biases, product_size size) {
  const int output = static_cast<int>(blockIdx.x * layer_threads + threadIdx.x) / 32;
  const int lane = static_cast<int>(threadIdx.x) % 32;
  if (output >= size.rows * size.cols) return;
  const int row = output / size.cols;
  const int col = output % size.cols;
  float sum = 0;
  for (int k = lane; k < size.depth; k += 32)
    sum += x[row * size.depth + k] * w[k * size.cols + col];
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (lane == 0) y[output] = bias != nullptr ? fmaxf(sum + bias[output % biases], 0) : sum;
}

}  // namespace

void gemv(float* y, const float* a, const float* x, int rows, int cols) {
  check(cublasSgemv(handle(), CUBLAS_OP_T, cols, rows, &one, a, cols, x, 1, &zero, y, 1));
}

void gemm(float* c, const float* a, const float* b, product_size size) {
  check(cublasSgemm(handle(), CUBLAS_OP_N, CUBLAS_OP_N, size.cols, size.rows, size.depth, &one, b,
                    size.cols, a, size.depth, &zero, c, size.cols));
}

void gemm_bf16(std::uint16_t* c, const std::uint16_t* a, const std::uint16_t* b,
               product_size size) {
  check(cublasGemmEx(handle(), CUBLAS_OP_N, CUBLAS_OP_N, size.cols, size.rows, size.depth, &one, b,
                     CUDA_R_16BF, size.cols, a, CUDA_R_16BF, size.depth, &zero, c, CUDA_R_16BF,
                     size.cols, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}

void small_layer(float* y, const float* x, const float* w, const float* bias, int biases,
                 product_size size) {
  const int blocks = (32 * size.rows * size.cols + layer_threads - 1) / layer_threads;
  layer_kernel<<<blocks, layer_threads>>>(y, x, w, bias, biases, size);
}

}  // namespace baseline
