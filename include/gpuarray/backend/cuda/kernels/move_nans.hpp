#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/kernels/grid.hpp>
#include <gpuarray/types/key_order.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// A radix sort leaves negative NaNs at the front. This copies each line that has any, with them
/// moved to the back if `rotate`, and of the other lines only the first element, which says so.
template <class Bits>
__global__ void move_nans_kernel(const Bits* from, Bits* to, std::int64_t length,
                                 key_order<Bits> order, bool rotate) {
  from += blockIdx.x * length;
  to += blockIdx.x * length;
  const std::int64_t thread = std::int64_t{blockIdx.y} * blockDim.x + threadIdx.x;
  wait_for_previous_kernel();
  if (!order.is_negative_nan(from[0])) {
    if (thread == 0) to[0] = from[0];
    return;
  }
  std::int64_t nans = 0;
  for (std::int64_t end = rotate ? length : 0; nans < end;) {
    const std::int64_t middle = (nans + end) / 2;
    if (order.is_negative_nan(from[middle])) {
      nans = middle + 1;
    } else {
      end = middle;
    }
  }
  for (std::int64_t i = thread; i < length; i += std::int64_t{gridDim.y} * blockDim.x) {
    to[i < nans ? i - nans + length : i - nans] = from[i];
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
