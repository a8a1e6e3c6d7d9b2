#include <cuda_runtime.h>

#include <cstdint>

#include "../baselines.hpp"

namespace baseline {
namespace {

constexpr int threads = 256;

unsigned blocks_for(count items) { return static_cast<unsigned>((items + threads - 1) / threads); }

__device__ unsigned thread_number() { return blockIdx.x * threads + threadIdx.x; }

__device__ float4 load4(const float* data, unsigned i) {
  return reinterpret_cast<const float4*>(data)[i];
}

__device__ void store4(float* data, unsigned i, float4 values) {
  reinterpret_cast<float4*>(data)[i] = values;
}

template <class Function, class... Vectors>
__device__ float4 each(Function f, Vectors... v) {
  return {f(v.x...), f(v.y...), f(v.z...), f(v.w...)};
}

__device__ float4 plus(float4 a, float4 b) {
  return each([](float x, float y) { return x + y; }, a, b);
}

__global__ void add_kernel(float* out, const float* a, const float* b) {
  const unsigned i = thread_number();
  store4(out, i, plus(load4(a, i), load4(b, i)));
}

__global__ void doublify_kernel(float* a) {
  const unsigned i = thread_number();
  store4(a, i, each([](float x) { return 2 * x; }, load4(a, i)));
}

__global__ void chain_kernel(float* out, const float* a, const float* b, const float* c) {
  const unsigned i = thread_number();
  const auto f = [](float x, float y, float z) { return x * y + z * expf(-x * x); };
  store4(out, i, each(f, load4(a, i), load4(b, i), load4(c, i)));
}

/// Four loads in flight, since each brings only four bytes.
__global__ void normalize_kernel(float* out, const uchar4* pixels) {
  const unsigned first = blockIdx.x * 4 * threads + threadIdx.x;
  uchar4 loaded[4];
  for (int k = 0; k < 4; ++k) loaded[k] = pixels[first + k * threads];
  const auto f = [](float u) { return (u / 255.F - 0.1307F) / 0.3081F; };
  for (int k = 0; k < 4; ++k) store4(out, first + k * threads, each(f, loaded[k]));
}

__global__ void add_row_kernel(float* out, const float* a, const float* row) {
  const unsigned col = thread_number();
  const unsigned i = blockIdx.y * gridDim.x * threads + col;
  store4(out, i, plus(load4(a, i), load4(row, col)));
}

/// Vector i starts at coordinate 4i mod 3, which is i mod 3.
__global__ void center_kernel(float* out, const float* points, const float* center) {
  const unsigned i = thread_number();
  const float first = center[i % 3];
  store4(out, i,
         plus(load4(points, i), {-first, -center[(i + 1) % 3], -center[(i + 2) % 3], -first}));
}

/// A thread turns a 4 x 4 patch of `turned`, which has `cols` rows and `rows` columns, in
/// registers.
template <bool Adds>
__global__ void transposing_kernel(float* out, const float* a, const float* turned, unsigned rows,
                                   unsigned cols) {
  const unsigned plane = blockIdx.z * (rows * cols / 4);
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  const auto at = [&](unsigned k) { return plane + (4 * y + k) * (cols / 4) + x; };
  float4 t[4];
  float4 straight[4] = {};
  for (unsigned k = 0; k < 4; ++k) {
    t[k] = load4(turned, plane + (4 * x + k) * (rows / 4) + y);
    if (Adds) straight[k] = load4(a, at(k));
  }
  const float4 lines[4] = {{t[0].x, t[1].x, t[2].x, t[3].x},
                           {t[0].y, t[1].y, t[2].y, t[3].y},
                           {t[0].z, t[1].z, t[2].z, t[3].z},
                           {t[0].w, t[1].w, t[2].w, t[3].w}};
  for (unsigned k = 0; k < 4; ++k)
    store4(out, at(k), Adds ? plus(straight[k], lines[k]) : lines[k]);
}

template <bool Adds>
void run_patches(float* out, const float* a, const float* turned, count planes, count rows,
                 count cols) {
  const dim3 grid(cols / 64, rows / 64, planes);
  transposing_kernel<Adds><<<grid, dim3(16, 16)>>>(out, a, turned, rows, cols);
}

__global__ void adam_kernel(float* m, float* v, float* p, const float* g, adam_rates k) {
  const unsigned i = thread_number();
  const float4 gradient = load4(g, i);
  const float4 weight = load4(p, i);
  const float4 mean = each([&](float old, float x) { return k.beta1 * old + (1 - k.beta1) * x; },
                           load4(m, i), gradient);
  const float4 square =
      each([&](float old, float x) { return k.beta2 * old + (1 - k.beta2) * x * x; }, load4(v, i),
           gradient);
  const auto step = [&](float w, float a, float b) {
    return w - k.rate * a / (sqrtf(b) + k.epsilon);
  };
  store4(m, i, mean);
  store4(v, i, square);
  store4(p, i, each(step, weight, mean, square));
}

__global__ void small_add_kernel(int* out, const int* x, const int* y, unsigned n) {
  const unsigned i = thread_number();
  if (i < n) out[i] = x[i] + y[i];
}

}  // namespace

void copy(float* out, const float* a, count n) {
  cudaMemcpyAsync(out, a, n * sizeof(float), cudaMemcpyDeviceToDevice);
}

void add(float* out, const float* a, const float* b, count n) {
  add_kernel<<<blocks_for(n / 4), threads>>>(out, a, b);
}

void doublify(float* a, count n) { doublify_kernel<<<blocks_for(n / 4), threads>>>(a); }

void chain(float* out, const float* a, const float* b, const float* c, count n) {
  chain_kernel<<<blocks_for(n / 4), threads>>>(out, a, b, c);
}

void normalize(float* out, const std::uint8_t* pixels, count n) {
  normalize_kernel<<<blocks_for(n / 16), threads>>>(out, reinterpret_cast<const uchar4*>(pixels));
}

void add_row(float* out, const float* a, const float* row, count rows, count cols) {
  add_row_kernel<<<dim3(blocks_for(cols / 4), rows), threads>>>(out, a, row);
}

void center_xyz(float* out, const float* points, const float* center, count n) {
  center_kernel<<<blocks_for(3 * n / 4), threads>>>(out, points, center);
}

void add_transposed(float* out, const float* a, const float* b, count side) {
  run_patches<true>(out, a, b, 1, side, side);
}

void transpose_planes(float* out, const float* a, count planes, count rows, count cols) {
  run_patches<false>(out, nullptr, a, planes, rows, cols);
}

void adam(float* m, float* v, float* p, const float* g, adam_rates k, count n) {
  adam_kernel<<<blocks_for(n / 4), threads>>>(m, v, p, g, k);
}

void small_add(int* out, const int* x, const int* y, count n) {
  small_add_kernel<<<blocks_for(n), threads>>>(out, x, y, n);
}

void small_add_alloc(const int* x, const int* y, count n) {
  static auto* const pool = [] {
    cudaMemPool_t standard = nullptr;
    std::uint64_t keep = UINT64_MAX;
    cudaDeviceGetDefaultMemPool(&standard, 0);
    cudaMemPoolSetAttribute(standard, cudaMemPoolAttrReleaseThreshold, &keep);
    return standard;
  }();
  int* out = nullptr;
  cudaMallocFromPoolAsync(&out, n * sizeof(int), pool, nullptr);
  small_add(out, x, y, n);
  cudaFreeAsync(out, nullptr);
}

}  // namespace baseline
