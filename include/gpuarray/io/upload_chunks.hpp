#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include <gpuarray/core.hpp>
#include <gpuarray/support/numbers.hpp>

// Ways to make a device array from chunks that the host decodes straight into pinned memory.
namespace GPUARRAY_NAMESPACE::detail {

/// How many elements pass through the host at a time.
template <class T>
inline constexpr std::int64_t file_chunk = tuning::staging_slot_bytes / sizeof(T);

/// Calls `fill(first, std::span<T>)` for each chunk, from several threads and in any order.
template <class T, class Fill>
device_array<T> upload_in_parallel(const dims& shape, Fill fill) {
  device_array<T> result(uninitialized{"load"}, shape);
  const operation work("load", shape, {writing(region_of(result))}, engine::copy);
  constexpr std::int64_t itemsize = sizeof(T);
  const auto step = [&](std::byte* slot, std::int64_t at, std::int64_t bytes) {
    fill(at / itemsize, std::span<T>(reinterpret_cast<T*>(slot), bytes / itemsize));
    copy_and_wait(work.queue(), region_of(result).data() + at, slot, bytes);
  };
  for_each_staged_chunk(work.queue(), result.nbytes(), step);
  after_waiting();
  return result;
}

/// Calls `fill(std::span<T>)` for each chunk in turn. Unless the elements are `certain` to exist,
/// the array grows as they arrive: eightfold, so that the last step holds only an eighth more.
template <class T, class Fill>
device_array<T> upload_in_order(const dims& shape, bool certain, Fill fill) {
  constexpr std::int64_t growth = 8;
  const std::int64_t size = shape.product();
  const pinned_slot slot(min_of(size, file_chunk<T>) * sizeof(T));
  device_array<T> result;
  for (std::int64_t first = 0, end = 0; first < size; first = end) {
    end = min_of(size, first + file_chunk<T>);
    fill(std::span<T>(reinterpret_cast<T*>(slot.data()), end - first));
    if (end > result.size()) {
      std::int64_t capacity = size;
      while (!certain && capacity / growth >= end) capacity /= growth;
      device_array<T> larger(uninitialized{"load"}, capacity == size ? shape : dims(capacity));
      copy_contiguous(flat_part(region_of(larger), 0, first),
                      flat_part(region_of(result), 0, first));
      result = std::move(larger);
    }
    upload("load", flat_part(region_of(result), first, end - first), slot.data());
  }
  return result;
}

}  // namespace GPUARRAY_NAMESPACE::detail
