#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <span>
#include <utility>

#include <gpuarray/core.hpp>

// Ways to make a device array from chunks that the host decodes straight into pinned memory.
namespace GPUARRAY_NAMESPACE::detail {

/// How many elements pass through the host at a time.
template <class T>
inline constexpr std::int64_t file_chunk = tuning::staging_slot_bytes / sizeof(T);

/// Of a contiguous region.
inline region flat_part(const region& elements, std::int64_t first, std::int64_t count) {
  return elements.with({.shape = count, .strides = 1, .offset = elements.offset + first});
}

/// Calls `fill(first, std::span<T>)` for each chunk, from several threads and in any order.
template <class T, class Fill>
device_array<T> upload_in_parallel(const dims& shape, Fill fill) {
  device_array<T> result(uninitialized{"load"}, shape);
  const operation work("load", shape, {writing(region_of(result))}, engine::copy);
  const backend::queue& on = work.queue();
  // The other threads would take this handle for streams of their own.
  if (backend::is_thread_relative(on.stream)) backend::synchronize(on.stream);

  const std::int64_t size = result.size();
  const std::int64_t chunk = file_chunk<T>;
  const auto threads = std::clamp<std::int64_t>(size / chunk, 1, tuning::staging_threads);
  const pinned_slot slots(threads * tuning::staging_slot_bytes);
  T* const target = reinterpret_cast<T*>(region_of(result).data());
  std::atomic<std::int64_t> next_slot{0};
  std::atomic<std::int64_t> next_chunk{0};
  run_on_threads(threads, [&] {
    backend::set_device(on.device);
    T* const slot = reinterpret_cast<T*>(slots.data()) + next_slot.fetch_add(chunk);
    for (std::int64_t first = 0; (first = next_chunk.fetch_add(chunk)) < size;) {
      const std::span<T> values(slot, std::min(size - first, chunk));
      fill(first, values);
      backend::copy(on, target + first, slot, values.size_bytes());
      backend::event(on.stream).synchronize();
    }
  });
  after_waiting();
  return result;
}

/// Calls `fill(std::span<T>)` for each chunk in turn. Unless the elements are `certain` to exist,
/// the array grows as they arrive: eightfold, so that the last step holds only an eighth more.
template <class T, class Fill>
device_array<T> upload_in_order(const dims& shape, bool certain, Fill fill) {
  constexpr std::int64_t growth = 8;
  const std::int64_t size = shape.product();
  const pinned_slot slot(std::min(size, file_chunk<T>) * sizeof(T));
  device_array<T> result;
  for (std::int64_t first = 0, end = 0; first < size; first = end) {
    end = std::min(size, first + file_chunk<T>);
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
