#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/kernels/elementwise.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

template <class Bits>
using copy_formula = call<to_outputs<Bits>, input<Bits>>;

template <int Most>
struct copies_arguments {
  int count;
  std::uint32_t first_blocks[Most];
  elementwise_arguments<2> copies[Most];
};

/// The elementwise kernels of several copies, one after another in the grid.
template <class Bits, int Most>
__global__ void __launch_bounds__(tuning::elementwise_threads)
    copies_kernel(GPUARRAY_GRID_CONSTANT copies_arguments<Most> arguments) {
  int own = 0;
  for (int end = arguments.count; own + 1 < end;) {
    const int middle = (own + end) / 2;
    (arguments.first_blocks[middle] <= blockIdx.x ? own : end) = middle;
  }
  run_block<Bits>(arguments.copies[own], copy_formula<Bits>{},
                  blockIdx.x - arguments.first_blocks[own]);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
