#pragma once

#include <cstddef>
#include <cstdint>

#include <gpuarray/backend/cuda/device.hpp>
#include <gpuarray/backend/cuda/kernels/read_ahead.hpp>
#include <gpuarray/backend/cuda/tuning.hpp>
#include <gpuarray/plan/loop_nest.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// The bytes that an operand passes over, if it goes through them in order and skips few. Else 0.
inline std::int64_t streamed_bytes(const loop_nest& nest, const strided_operand& operand) {
  std::int64_t span = 1;
  for (int axis = 0; axis < nest.rank(); ++axis) {
    if (operand.is_position || operand.strides[axis] < span) return 0;
    span += (nest.extents[axis] - 1) * operand.strides[axis];
  }
  return span - nest.size() <= nest.size() / 8 ? span * operand.itemsize : 0;
}

/// It is empty unless the inputs stream one array, at several places, that the cache cannot hold.
GPUARRAY_PREBUILT read_ahead plan_read_ahead(const loop_nest& nest, std::size_t outputs,
                                             std::int64_t blocks, int device) {
  if (nest.size() < tuning::read_ahead_least_elements) return {};
  std::int64_t bytes = 0;
  std::intptr_t rearmost = INTPTR_MAX;
  std::intptr_t foremost = 0;
  bool fetches = false;
  for (std::size_t k = outputs; k < nest.operands.size(); ++k) {
    const strided_operand& input = nest.operands[k];
    const std::int64_t own = streamed_bytes(nest, input);
    if (own == 0 && !input.is_fetched) continue;
    bytes = max_of(bytes, own);
    fetches = fetches || input.is_fetched;
    rearmost = min_of(rearmost, input.origin);
    foremost = max_of(foremost, input.origin);
  }
  const std::int64_t cache_bytes = attribute(cudaDevAttrL2CacheSize, device);
  const bool is_stencil = (fetches || foremost > rearmost) && foremost - rearmost < bytes / 8;
  if (!is_stencil || bytes <= cache_bytes / 2) return {};

  constexpr int line = read_ahead::line_bytes;
  const std::intptr_t first =
      (foremost + cache_bytes / tuning::read_ahead_cache_share) / line * line;
  return {reinterpret_cast<const char*>(first),  // NOLINT(performance-no-int-to-ptr)
          static_cast<std::uint32_t>((rearmost + bytes - first) / line),
          static_cast<std::uint32_t>((bytes / line << read_ahead::fraction_bits) / blocks)};
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
