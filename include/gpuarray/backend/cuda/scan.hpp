#pragma once

#include <cub/device/device_scan.cuh>

#include <cstdint>
#include <type_traits>

#include <gpuarray/backend/cuda/kernels/scan.hpp>
#include <gpuarray/backend/cuda/with_scratch.hpp>
#include <gpuarray/support/numbers.hpp>
#include <gpuarray/support/settings.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// Lines too few to fill the GPU are cut into segments, whose totals are scanned first.
template <class From, class To, class Combine>
void scan_lines(workspace space, const From* from, To* to, lines shape, Combine combine) {
  using pass_type = scan_pass<From, To, Combine>;
  const bool by_warps = shape.inner == 1;
  const std::int64_t team = by_warps ? warp_size : 1;
  const std::int64_t threads = shape.count() * team;
  const std::int64_t shortest = team * tuning::scan_thread_elements;
  const std::int64_t wanted =
      threads < tuning::scan_enough_threads ? tuning::scan_wanted_threads / threads : 1;
  constexpr std::int64_t longest = 1 << 30;  // a warp counts in int
  const std::int64_t length =
      min_of(max_of(ceil_div(ceil_div(shape.length, wanted), team) * team, shortest), longest);
  const std::int64_t segments = ceil_div(shape.length, length);
  const std::int64_t lines_per_team = by_warps ? ceil_div(shortest, shape.length) : 1;
  const std::int64_t teams = ceil_div(shape.count(), lines_per_team) * segments;

  const auto run = [&](To* results, typename pass_type::total* totals) {
    launch_in(space,
              by_warps ? GPUARRAY_KERNEL(scan_rows_kernel, pass_type)
                       : GPUARRAY_KERNEL(scan_columns_kernel, pass_type),
              static_cast<unsigned>(ceil_div(teams * team, tuning::scan_threads)),
              tuning::scan_threads,
              pass_type{from, results, totals, shape, segments, length, lines_per_team, combine});
  };
  if (segments == 1) return run(to, nullptr);
  auto* const totals = space.take<typename pass_type::total>(teams);
  run(nullptr, totals);
  scan_lines(space, totals, totals, {shape.outer, segments, shape.inner}, combine);
  run(to, totals);
}

/// Writes the running totals of each line. CUB accumulates in the type that `combine` returns.
template <class From, class To, class Combine>
void run_scan(workspace space, const From* from, To* to, lines shape, Combine combine) {
  if (shape.count() > 1 || shape.length >= settings().piece_limit) {
    return scan_lines(space, from, to, shape, combine);
  }
  call_cub(space, "scanning", [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
    const auto size = static_cast<int>(shape.length);
    // Only its own addition gets CUB's tuning.
    if constexpr (Combine::is_sum && std::is_same_v<From, typename Combine::value_type>) {
      return cub::DeviceScan::InclusiveSum(scratch, bytes, from, to, size, stream);
    } else {
      return cub::DeviceScan::InclusiveScan(scratch, bytes, from, to, combine, size, stream);
    }
  });
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
