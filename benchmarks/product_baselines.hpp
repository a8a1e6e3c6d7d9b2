#pragma once

#include <cstdint>

// What an expert would call or write for each product, on raw row-major memory and without
// gpuarray. bfloat16 values travel as their bits.
namespace baseline {

struct product_size {
  int rows;
  int depth;
  int cols;
};

void gemv(float* y, const float* a, const float* x, int rows, int cols);
void gemm(float* c, const float* a, const float* b, product_size size);
void gemm_bf16(std::uint16_t* c, const std::uint16_t* a, const std::uint16_t* b, product_size size);

/// One launch, for small sizes: x @ w if `bias` is null, and otherwise relu(x @ w + bias), where
/// the bias is spread over the flattened result.
void small_layer(float* y, const float* x, const float* w, const float* bias, int biases,
                 product_size size);

}  // namespace baseline
