#pragma once

#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>

#include <cstdint>

#include <gpuarray/backend/cuda/with_scratch.hpp>

// `mask` has `count` elements, fewer than 2^31, of which `kept` are true.
namespace GPUARRAY_NAMESPACE::detail::backend {

template <class Iterator, class Bits>
void run_select(workspace space, const bool* mask, std::int64_t count, Iterator from, Bits* to,
                std::int64_t /*kept*/) {
  int* const selected = space.take<int>(1);
  call_cub(space, "selecting", [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceSelect::Flagged(scratch, bytes, from, mask, to, selected,
                                      static_cast<int>(count), stream);
  });
}

/// Selects from `first`, `first + 1` and so on.
template <class Index>
void run_select_positions(workspace space, const bool* mask, std::int64_t count, Index first,
                          Index* to, std::int64_t kept) {
  run_select(space, mask, count, thrust::counting_iterator<Index>(first), to, kept);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
