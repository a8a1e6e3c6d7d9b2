#include <algorithm>
#include <bit>
#include <cstddef>
#include <vector>

#include "../product_baselines.hpp"

#ifdef GPUARRAY_HAS_CBLAS
#include <cblas.h>
#endif

namespace baseline {

#ifdef GPUARRAY_HAS_CBLAS

void gemv(float* y, const float* a, const float* x, int rows, int cols) {
  cblas_sgemv(CblasRowMajor, CblasNoTrans, rows, cols, 1, a, cols, x, 1, 0, y, 1);
}

void gemm(float* c, const float* a, const float* b, product_size size) {
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, size.rows, size.cols, size.depth, 1, a,
              size.depth, b, size.cols, 0, c, size.cols);
}

#else

void gemv(float* y, const float* a, const float* x, int rows, int cols) {
#ifdef _OPENMP
#pragma omp parallel for if (rows > 128)
#endif
  for (std::ptrdiff_t row = 0; row < rows; ++row) {
    float sum = 0;
#ifdef _OPENMP
#pragma omp simd reduction(+ : sum)
#endif
    for (int k = 0; k < cols; ++k) sum += a[row * cols + k] * x[k];
    y[row] = sum;
  }
}

void gemm(float* c, const float* a, const float* b, product_size size) {
#ifdef _OPENMP
#pragma omp parallel for if (size.rows > 128)
#endif
  for (std::ptrdiff_t row = 0; row < size.rows; ++row) {
    float* const line = c + row * size.cols;
    std::fill_n(line, size.cols, 0.F);
    for (std::ptrdiff_t k = 0; k < size.depth; ++k) {
      const float factor = a[row * size.depth + k];
      for (int col = 0; col < size.cols; ++col) line[col] += factor * b[k * size.cols + col];
    }
  }
}

#endif

void gemm_bf16(std::uint16_t* c, const std::uint16_t* a, const std::uint16_t* b,
               product_size size) {
  const auto widened = [](const std::uint16_t* bits, std::size_t rows, std::size_t cols) {
    std::vector<float> values(rows * cols);
    std::transform(bits, bits + values.size(), values.begin(),
                   [](std::uint32_t upper) { return std::bit_cast<float>(upper << 16); });
    return values;
  };
  std::vector<float> sums(static_cast<std::size_t>(size.rows) * size.cols);
  gemm(sums.data(), widened(a, size.rows, size.depth).data(),
       widened(b, size.depth, size.cols).data(), size);
  std::transform(sums.begin(), sums.end(), c,
                 [](float sum) { return (std::bit_cast<std::uint32_t>(sum) + 0x8000U) >> 16; });
}

void small_layer(float* y, const float* x, const float* w, const float* bias, int biases,
                 product_size size) {
  if (size.cols == 1) {
    gemv(y, x, w, size.rows, size.depth);
  } else {
    gemm(y, x, w, size);
  }
  for (int first = 0; bias != nullptr && first < size.rows * size.cols; first += biases) {
    for (int i = 0; i < biases; ++i) y[first + i] = std::max(y[first + i] + bias[i], 0.F);
  }
}

}  // namespace baseline
