#pragma once

#include <cstddef>
#include <cstdint>

#include <gpuarray/backend/cuda/algorithm_tuning.hpp>
#include <gpuarray/backend/cuda/elementwise.hpp>
#include <gpuarray/backend/cuda/kernels/copies.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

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
    launch(on, GPUARRAY_KERNEL(copies_kernel, Bits, Most), blocks, tuning::elementwise_threads,
           arguments);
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
