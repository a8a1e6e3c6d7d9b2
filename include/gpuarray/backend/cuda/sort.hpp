#pragma once

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdint>
#include <type_traits>

#include <gpuarray/backend/cuda/geometry.hpp>
#include <gpuarray/backend/cuda/kernels/move_nans.hpp>
#include <gpuarray/backend/cuda/kernels/sort.hpp>
#include <gpuarray/backend/cuda/with_scratch.hpp>
#include <gpuarray/shape/lines.hpp>
#include <gpuarray/support/numbers.hpp>
#include <gpuarray/support/settings.hpp>

// Sorts contiguous lines: short ones in shared memory, and the others with CUB's radix sorts.
// A line is shorter than 2^32, so counts and indices travel in 32 bits, for which CUB is tuned.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// The type under which CUB knows T.
template <class T>
auto radix_key() {
  if constexpr (std::is_same_v<T, half>) {
    return __half{};
  } else if constexpr (std::is_same_v<T, bfloat16>) {
    return __nv_bfloat16{};
  } else if constexpr (std::is_floating_point_v<T>) {
    return T{};
  } else {
    static_assert(std::is_integral_v<T>);
    return std::conditional_t<std::is_signed_v<T>, std::make_signed_t<bits_t<T>>, bits_t<T>>{};
  }
}

/// What CUB is to sort.
template <class Key, bool HasPayload = false>
struct radix_job {
  const Key* keys;
  Key* sorted_keys;
  const std::uint32_t* payload = nullptr;
  std::uint32_t* sorted_payload = nullptr;

  cudaError_t sort_line(void* scratch, std::size_t& bytes, cudaStream_t stream, std::int64_t at,
                        std::uint32_t size) const {
    using radix = cub::DeviceRadixSort;
    if constexpr (!HasPayload) {
      return radix::SortKeys(scratch, bytes, keys + at, sorted_keys + at, size, 0, bits, stream);
    } else {
      return radix::SortPairs(scratch, bytes, keys + at, sorted_keys + at, payload + at,
                              sorted_payload + at, size, 0, bits, stream);
    }
  }

  cudaError_t sort_lines(void* scratch, std::size_t& bytes, cudaStream_t stream, std::int64_t at,
                         int size, int count, const int* starts) const {
    using radix = cub::DeviceSegmentedRadixSort;
    if constexpr (!HasPayload) {
      return radix::SortKeys(scratch, bytes, keys + at, sorted_keys + at, size, count, starts,
                             starts + 1, 0, bits, stream);
    } else {
      return radix::SortPairs(scratch, bytes, keys + at, sorted_keys + at, payload + at,
                              sorted_payload + at, size, count, starts, starts + 1, 0, bits,
                              stream);
    }
  }

  static constexpr int bits = 8 * sizeof(Key);
};

struct write_starts {
  int* starts;
  std::int64_t length;

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    starts[i] = static_cast<int>(i * length);
  }
};

template <class Job>
void radix_sort(workspace space, const Job& job, lines shape) {
  const std::int64_t length = shape.length;
  // The segmented sort counts in int.
  const std::int64_t batch = min_of(shape.outer, (settings().piece_limit - 1) / length);
  if (batch <= 1 || (batch <= tuning::sort_most_lines_in_turn &&
                     batch <= length / tuning::sort_elements_per_turn)) {
    for (std::int64_t at = 0; at < shape.size(); at += length) {
      call_cub(space, "sorting", [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
        return job.sort_line(scratch, bytes, stream, at, static_cast<std::uint32_t>(length));
      });
    }
    return;
  }
  int* const starts = space.take<int>(batch + 1);
  each_index_in(space, batch + 1, write_starts{starts, length});
  for (std::int64_t line = 0; line < shape.outer; line += batch) {
    const auto count = static_cast<int>(min_of(batch, shape.outer - line));
    call_cub(space, "sorting", [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
      return job.sort_lines(scratch, bytes, stream, line * length, static_cast<int>(count * length),
                            count, starts);
    });
  }
}

template <class Bits>
void sort_tiles(const workspace& space, const Bits* from, Bits* values, std::int64_t* indices,
                lines shape, key_order<Bits> order) {
  const auto line_threads = static_cast<int>(ceil_div(shape.length, tuning::sort_thread_elements));
  const int tile_lines = max_of(tuning::sort_usual_threads / line_threads, 1);
  const auto blocks = static_cast<unsigned>(ceil_div(shape.outer, tile_lines));
  launch_in(space, GPUARRAY_KERNEL(sort_tiles_kernel, Bits), blocks, tile_lines * line_threads,
            from, values, indices,
            sort_shape{shape.outer, static_cast<int>(shape.length), make_divider(line_threads)},
            order);
}

/// Without negative NaNs both launches return at once, while mending the keys first would always
/// cost a pass. The spare memory is what the sort has just given back.
template <class Bits>
void move_nans_last(workspace space, Bits* sorted, lines shape, key_order<Bits> order) {
  constexpr int threads = 256;
  constexpr std::int64_t blocks = 1024;
  const dim3 grid(shape.outer, ceil_div(blocks, shape.outer));
  Bits* const spare = space.take<Bits>(shape.size());
  launch_in(space, GPUARRAY_KERNEL(move_nans_kernel, Bits), grid, threads, sorted, spare,
            shape.length, order, false);
  launch_in(space, GPUARRAY_KERNEL(move_nans_kernel, Bits), grid, threads, spare, sorted,
            shape.length, order, true);
}

template <class T>
void run_sort(workspace space, const T* from, T* to, lines shape) {
  using key = decltype(radix_key<T>());
  auto* const sorted = reinterpret_cast<bits_t<T>*>(to);
  if (shape.length <= sort_tile) {
    return sort_tiles(space, reinterpret_cast<const bits_t<T>*>(from), sorted, nullptr, shape,
                      ascending<T>());
  }
  radix_sort(space, radix_job<key>{reinterpret_cast<const key*>(from), reinterpret_cast<key*>(to)},
             shape);
  if constexpr (is_floating<T>) move_nans_last(space, sorted, shape, ascending<T>());
}

template <class Bits>
struct write_pairs {
  const Bits* from;
  Bits* keys;
  std::uint32_t* indices;
  std::int64_t length;
  key_order<Bits> key_of;

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    keys[i] = key_of(from[i]);
    indices[i] = static_cast<std::uint32_t>(i % length);
  }
};

struct widen_indices {
  const std::uint32_t* from;
  std::int64_t* to;

  GPUARRAY_DEVICE void operator()(std::int64_t i) const { to[i] = from[i]; }
};

template <class Bits>
void run_argsort(workspace space, const Bits* from, std::int64_t* to, lines shape,
                 key_order<Bits> order) {
  if (shape.length <= sort_tile) return sort_tiles<Bits>(space, from, nullptr, to, shape, order);
  const std::int64_t size = shape.size();
  auto* const keys = space.take<Bits>(size);
  auto* const indices = space.take<std::uint32_t>(size);
  auto* const sorted_indices = space.take<std::uint32_t>(size);
  auto* const sorted_keys = reinterpret_cast<Bits*>(to);  // nobody reads them
  each_index_in(space, size, write_pairs<Bits>{from, keys, indices, shape.length, order});
  radix_sort(space, radix_job<Bits, true>{keys, sorted_keys, indices, sorted_indices}, shape);
  each_index_in(space, size, widen_indices{sorted_indices, to});
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
