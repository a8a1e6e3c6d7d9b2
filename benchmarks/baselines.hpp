#pragma once

#include <cstdint>

#include <gpuarray/types/half.hpp>

// What an expert would write by hand for each job, for exactly its sizes and alignment: CUDA
// kernels and CUB on the default stream, or OpenMP loops.
namespace baseline {

using count = std::int64_t;

struct adam_rates {
  float beta1 = 0.9F;
  float beta2 = 0.999F;
  float rate = 1e-3F;
  float epsilon = 1e-8F;
};

void copy(float* out, const float* a, count n);
void add(float* out, const float* a, const float* b, count n);
void doublify(float* a, count n);
void chain(float* out, const float* a, const float* b, const float* c, count n);
void normalize(float* out, const std::uint8_t* pixels, count n);
void add_row(float* out, const float* a, const float* row, count rows, count cols);
void center_xyz(float* out, const float* points, const float* center, count n);
void add_transposed(float* out, const float* a, const float* b, count side);
void transpose_planes(float* out, const float* a, count planes, count rows, count cols);
void adam(float* m, float* v, float* p, const float* g, adam_rates k, count n);
void small_add(int* out, const int* x, const int* y, count n);
void small_add_alloc(const int* x, const int* y, count n);

void sum(float* out, const float* a, count n);
void sum_rows(float* out, const float* a, count rows, count cols);
void sum_columns(float* out, const float* a, count rows, count cols);
void argmax_10(std::int64_t* out, const float* a, count rows);
void softmax_4096(float* out, const float* a, count rows);
float small_sum_to_host(const float* a, count n);

// For the CPU alone. On a GPU these jobs are held against one that moves as many bytes.
void add(gpuarray::half* out, const gpuarray::half* a, const gpuarray::half* b, count n);
void stencil(float* out, const float* u, count side);
void layernorm(float* out, const float* x, const float* gain, const float* bias, count rows,
               count cols);
void nearest_center(std::int64_t* out, const float* points, const float* centers, count n, count k);

}  // namespace baseline
