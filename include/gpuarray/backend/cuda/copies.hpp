#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <gpuarray/backend/cuda/elementwise.hpp>
#include <gpuarray/backend/cuda/kernels/copies.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// Copies the second operand of each nest to its first. There are at most `Most`.
template <class Bits, int Most>
void run_copies(const queue& on, const loop_nest* nests, std::size_t count,
                std::integral_constant<int, Most> /*most*/) {
  constexpr int most = min_of<int>(Most, parameter_bytes / (sizeof(copies_arguments<1>)));
  while (count > 0) {
    copies_arguments<most> arguments;
    std::uint32_t blocks = 0;
    for (arguments.count = 0; arguments.count < most && count > 0;
         ++arguments.count, ++nests, --count) {
      auto& copy = arguments.copies[arguments.count];
      copy = describe_elementwise<2>(*nests, pack_width<copy_formula<Bits>, Bits>);
      arguments.first_blocks[arguments.count] = blocks;
      blocks += blocks_for<copy_formula<Bits>>(copy);
    }
    launch(on, GPUARRAY_KERNEL(copies_kernel, Bits, most), blocks, tuning::elementwise_threads,
           arguments);
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
