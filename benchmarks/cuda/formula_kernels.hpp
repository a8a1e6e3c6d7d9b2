#pragma once

#include <cuda_runtime.h>

#include "../baselines.hpp"
#include "../formula_steps.hpp"
#include "../formulas.hpp"

namespace baseline {

/// A `float4`, or as many bytes of another type.
template <class T>
struct alignas(16) vector {
  static constexpr int lanes = 16 / sizeof(T);
  T at[lanes];
};

template <class T, class Step>
__global__ void each_element_kernel(addresses<T, Step> at) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  vector<T> loaded[Step::inputs];
  vector<T> results[Step::outputs];
  UNROLLED
  for (int k = 0; k < Step::inputs; ++k) {
    loaded[k] = reinterpret_cast<const vector<T>*>(at.in[k])[i];
  }
  UNROLLED
  for (int lane = 0; lane < vector<T>::lanes; ++lane) {
    computed_t<T> in[Step::inputs];
    computed_t<T> out[Step::outputs];
    UNROLLED
    for (int k = 0; k < Step::inputs; ++k) in[k] = loaded[k].at[lane];
    Step::step(out, in);
    UNROLLED
    for (int k = 0; k < Step::outputs; ++k) results[k].at[lane] = out[k];
  }
  UNROLLED
  for (int k = 0; k < Step::outputs; ++k) reinterpret_cast<vector<T>*>(at.out[k])[i] = results[k];
}

/// `n` fills whole blocks.
template <class T, class Step>
void each_element(addresses<T, Step> at, count n) {
  constexpr int threads = 256;
  each_element_kernel<<<static_cast<unsigned>(n / vector<T>::lanes / threads), threads>>>(at);
}

inline constexpr int stencil_rows = 4;
inline constexpr int stencil_planes = 32;

/// Adds one plane's terms to `sums[k]`, the results that start `k` planes before it.
template <int Width>
__device__ void add_plane(float (&sums)[Width][stencil_rows], const float* corner, int side) {
  float values[stencil_rows + Width - 1][Width];
  UNROLLED
  for (int k = 0; k < (stencil_rows + Width - 1) * Width; ++k) {
    values[k / Width][k % Width] = __ldg(corner + k / Width * side + k % Width);
  }
  UNROLLED
  for (int k = 0; k < Width * Width * Width; ++k) {
    UNROLLED
    for (int row = 0; row < stencil_rows; ++row) {
      sums[k / Width / Width][row] +=
          formulas::stencil_weight(k) * values[row + k / Width % Width][k % Width];
    }
  }
}

/// A thread takes a few rows of one column through the planes, so each load serves many results.
template <int Width>
__global__ void cube_stencil_kernel(float* out, const float* u, int side) {
  const int inner = side - Width + 1;
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y) * stencil_rows;
  const int first = static_cast<int>(blockIdx.z) * stencil_planes;
  if (x >= inner || y >= inner) return;
  const int column = min(y, inner - stencil_rows) * side + x;  // The last rows overlap others.
  float sums[Width][stencil_rows] = {};
  for (int z = first; z < min(first + stencil_planes + Width - 1, side); ++z) {
    add_plane(sums, u + z * side * side + column, side);
    const int center = (z - Width / 2) * side * side + column + Width / 2 * (side + 1);
    UNROLLED
    for (int row = 0; row < stencil_rows; ++row) {
      if (z >= first + Width - 1) out[center + row * side] = sums[Width - 1][row];
      UNROLLED
      for (int k = Width - 1; k > 0; --k) sums[k][row] = sums[k - 1][row];
      sums[0][row] = 0;
    }
  }
}

template <int Width>
void cube_stencil(float* out, const float* u, count side) {
  const auto blocks = [&](count each) { return static_cast<unsigned>((side - Width) / each + 1); };
  const dim3 block(32, 4);
  const dim3 grid(blocks(block.x), blocks(count{block.y} * stencil_rows), blocks(stencil_planes));
  cube_stencil_kernel<Width><<<grid, block>>>(out, u, static_cast<int>(side));
}

}  // namespace baseline
