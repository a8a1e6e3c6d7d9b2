#pragma once

#include <cstddef>
#include <type_traits>

#include <gpuarray/backend/cpu/elementwise.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// Copies the second operand of each nest to its first. There are at most `Most`.
template <class Bits, int Most>
void run_copies(const queue& on, const loop_nest* nests, std::size_t count,
                std::integral_constant<int, Most> /*most*/) {
  for (std::size_t k = 0; k < count; ++k) {
    run_elementwise<Bits>(on, call<to_outputs<Bits>, input<Bits>>{}, nests[k]);
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
