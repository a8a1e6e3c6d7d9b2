#pragma once

#include <cstddef>
#include <cstdint>

#include <gpuarray/backend/cuda/algorithm_tuning.hpp>
#include <gpuarray/backend/cuda/elementwise.hpp>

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

template <class Bits, int Most>
void launch_copies(const queue& on, const loop_nest* nests, std::size_t count) {
  while (count > 0) {
    copies_arguments<Most> arguments;
    std::uint32_t blocks = 0;
    for (arguments.count = 0; arguments.count < Most && count > 0;
         ++arguments.count, ++nests, --count) {
      auto& copy = arguments.copies[arguments.count];
      copy = describe_elementwise<2>(*nests, pack_width<copy_formula<Bits>, Bits>);
      arguments.first_blocks[arguments.count] = blocks;
      blocks += blocks_for<copy_formula<Bits>>(copy);
    }
    launch(on, copies_kernel<Bits, Most>, blocks, tuning::elementwise_threads, arguments);
  }
}

/// Copies the second operand of each nest to its first. There are at most `copies_in_launch`.
template <class Bits>
void run_copies(const queue& on, const loop_nest* nests, std::size_t count) {
  constexpr int most =
      min_of<int>(tuning::copies_in_launch, parameter_bytes / (sizeof(copies_arguments<1>)));
  if (count <= tuning::few_copies) return launch_copies<Bits, tuning::few_copies>(on, nests, count);
  launch_copies<Bits, most>(on, nests, count);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
