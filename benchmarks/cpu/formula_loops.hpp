#pragma once

#include "../baselines.hpp"
#include "../formula_steps.hpp"
#include "../formulas.hpp"
#include "omp.hpp"

namespace baseline {

template <class T, class Step>
GPUARRAY_DEVICE void one_element(const addresses<T, Step>& at, count i) {
  computed_t<T> in[Step::inputs];
  computed_t<T> out[Step::outputs];
  UNROLLED
  for (int k = 0; k < Step::inputs; ++k) in[k] = at.in[k][i];
  Step::step(out, in);
  UNROLLED
  for (int k = 0; k < Step::outputs; ++k) at.out[k][i] = out[k];
}

/// Without `simd`, GCC gives up on a loop over more than a few arrays that might overlap.
template <class T, class Step>
void each_element(addresses<T, Step> at, count n) {
  OMP(omp parallel for simd firstprivate(at))
  for (count i = 0; i < n; ++i) one_element(at, i);
}

template <int Width>
void cube_stencil(float* out, const float* u, count side) {
  const count inner = side - Width + 1;
  const count to_center = Width / 2 * (side * side + side + 1);
  OMP(omp parallel for)
  for (count row = 0; row < inner * inner; ++row) {
    const count first = (row / inner * side + row % inner) * side;
    OMP(omp simd)
    for (count i = first; i < first + inner; ++i) {
      float total = 0;
      UNROLLED
      for (int k = 0; k < Width * Width * Width; ++k) {
        total += formulas::stencil_weight(k) *
                 u[i + (k / Width / Width * side + k / Width % Width) * side + k % Width];
      }
      out[i + to_center] = total;
    }
  }
}

}  // namespace baseline
