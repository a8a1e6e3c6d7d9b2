#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>

#include "../baselines.hpp"
#include "omp.hpp"

namespace baseline {
namespace {

template <class Step>
void parallel(count n, Step step) {
  OMP(omp parallel for)
  for (count i = 0; i < n; ++i) step(i);
}

float serial_sum(const float* a, count n) {
  float total = 0;
  OMP(omp simd reduction(+ : total))
  for (count i = 0; i < n; ++i) total += a[i];
  return total;
}

}  // namespace

void copy(float* out, const float* a, count n) {
  parallel(n, [=](count i) { out[i] = a[i]; });
}

void add(float* out, const float* a, const float* b, count n) {
  parallel(n, [=](count i) { out[i] = a[i] + b[i]; });
}

void add(gpuarray::half* out, const gpuarray::half* a, const gpuarray::half* b, count n) {
  parallel(n, [=](count i) { out[i] = a[i] + b[i]; });
}

void doublify(float* a, count n) {
  parallel(n, [=](count i) { a[i] *= 2; });
}

void chain(float* out, const float* a, const float* b, const float* c, count n) {
  parallel(n, [=](count i) { out[i] = a[i] * b[i] + c[i] * std::exp(-a[i] * a[i]); });
}

void normalize(float* out, const std::uint8_t* pixels, count n) {
  parallel(n,
           [=](count i) { out[i] = (static_cast<float>(pixels[i]) / 255.F - 0.1307F) / 0.3081F; });
}

void add_row(float* out, const float* a, const float* row, count rows, count cols) {
  parallel(rows, [=](count r) {
    for (count c = 0; c < cols; ++c) out[r * cols + c] = a[r * cols + c] + row[c];
  });
}

void center_xyz(float* out, const float* points, const float* center, count n) {
  parallel(n, [=](count i) {
    for (count c = 0; c < 3; ++c) out[3 * i + c] = points[3 * i + c] - center[c];
  });
}

void add_transposed(float* out, const float* a, const float* b, count side) {
  parallel(side, [=](count r) {
    for (count c = 0; c < side; ++c) out[r * side + c] = a[r * side + c] + b[c * side + r];
  });
}

void transpose_planes(float* out, const float* a, count planes, count rows, count cols) {
  parallel(planes * rows, [=](count line) {
    const float* column = a + line / rows * rows * cols + line % rows;
    for (count c = 0; c < cols; ++c) out[line * cols + c] = column[c * rows];
  });
}

void stencil(float* out, const float* u, count side) {
  parallel(side - 2, [=](count r) {
    for (count i = (r + 1) * side + 1; i < (r + 2) * side - 1; ++i) {
      out[i] = 0.25F * (u[i - side] + u[i + side] + u[i - 1] + u[i + 1]);
    }
  });
}

void adam(float* m, float* v, float* p, const float* g, adam_rates k, count n) {
  parallel(n, [=](count i) {
    m[i] = k.beta1 * m[i] + (1 - k.beta1) * g[i];
    v[i] = k.beta2 * v[i] + (1 - k.beta2) * g[i] * g[i];
    p[i] -= k.rate * m[i] / (std::sqrt(v[i]) + k.epsilon);
  });
}

void small_add(int* out, const int* x, const int* y, count n) {
  for (count i = 0; i < n; ++i) out[i] = x[i] + y[i];
}

void small_add_alloc(const int* x, const int* y, count n) {
  static std::unique_ptr<int[]> out;  // outlives the call, so that the work cannot be left out
  out.reset(new int[n]);
  small_add(out.get(), x, y, n);
}

void sum(float* out, const float* a, count n) {
  constexpr count run = 4096;
  double total = 0;
  OMP(omp parallel for reduction(+ : total))
  for (count i = 0; i < n; i += run) total += serial_sum(a + i, run);
  *out = static_cast<float>(total);
}

void sum_rows(float* out, const float* a, count rows, count cols) {
  parallel(rows, [=](count r) { out[r] = serial_sum(a + r * cols, cols); });
}

void sum_columns(float* out, const float* a, count rows, count cols) {
  constexpr count band = 1024;
  parallel(cols / band, [=](count b) {
    std::fill_n(out + b * band, band, 0.F);
    for (count r = 0; r < rows; ++r) {
      for (count c = b * band; c < (b + 1) * band; ++c) out[c] += a[r * cols + c];
    }
  });
}

void argmax_10(std::int64_t* out, const float* a, count rows) {
  parallel(rows, [=](count r) {
    const float* row = a + 10 * r;
    out[r] = std::max_element(row, row + 10) - row;
  });
}

void softmax_4096(float* out, const float* a, count rows) {
  constexpr count cols = 4096;
  parallel(rows, [=](count r) {
    const float* x = a + r * cols;
    float* y = out + r * cols;
    const float top = *std::max_element(x, x + cols);
    for (count c = 0; c < cols; ++c) y[c] = std::exp(x[c] - top);
    const float total = serial_sum(y, cols);
    for (count c = 0; c < cols; ++c) y[c] /= total;
  });
}

void layernorm(float* out, const float* x, const float* gain, const float* bias, count rows,
               count cols) {
  parallel(rows, [=](count r) {
    const float* row = x + r * cols;
    const float mean = serial_sum(row, cols) / static_cast<float>(cols);
    float squares = 0;
    OMP(omp simd reduction(+ : squares))
    for (count c = 0; c < cols; ++c) squares += (row[c] - mean) * (row[c] - mean);
    const float deviation = std::sqrt(squares / static_cast<float>(cols) + 1e-5F);
    for (count c = 0; c < cols; ++c) {
      out[r * cols + c] = (row[c] - mean) / deviation * gain[c] + bias[c];
    }
  });
}

void nearest_center(std::int64_t* out, const float* points, const float* centers, count n,
                    count k) {
  parallel(n, [=](count i) {
    float least = std::numeric_limits<float>::infinity();
    count nearest = 0;
    for (count j = 0; j < k; ++j) {
      const float x = points[3 * i] - centers[3 * j];
      const float y = points[3 * i + 1] - centers[3 * j + 1];
      const float z = points[3 * i + 2] - centers[3 * j + 2];
      const float distance = x * x + y * y + z * z;
      if (distance < least) {
        least = distance;
        nearest = j;
      }
    }
    out[i] = nearest;
  });
}

float small_sum_to_host(const float* a, count n) { return serial_sum(a, n); }

}  // namespace baseline
