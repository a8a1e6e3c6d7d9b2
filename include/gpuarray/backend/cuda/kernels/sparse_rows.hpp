#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/algorithm_tuning.hpp>
#include <gpuarray/backend/cuda/kernels/team.hpp>
#include <gpuarray/plan/sparse_product.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// What member `member` of a team of `members` adds to the sum of a row.
template <class T, class Index>
GPUARRAY_DEVICE T share_of_row(const sparse_product<T, Index>& product, std::int64_t row,
                               int member, int members) {
  constexpr int loads = tuning::sparse_loads;
  const Index end = product.starts[row + 1];
  T sum{};
#pragma unroll 1
  for (Index first = product.starts[row] + member; first < end; first += loads * members) {
    Index columns[loads] = {};
    T values[loads] = {};
    T factors[loads] = {};
    const auto for_each_entry = [&](const auto& use) {
#pragma unroll
      for (int j = 0; j < loads; ++j) {
        if (first + j * members < end) use(j, first + j * members);
      }
    };
    for_each_entry([&](int j, Index entry) {
      columns[j] = product.columns[entry];
      values[j] = product.values[entry];
    });
    for_each_entry([&](int j, Index /*entry*/) { factors[j] = product.x[columns[j]]; });
#pragma unroll
    for (int j = 0; j < loads; ++j) sum = sum + values[j] * factors[j];
  }
  return sum;
}

/// A team of 2^`team_shift` neighbouring threads, at most a warp, sums each row.
template <class T, class Index>
__global__ void __launch_bounds__(tuning::sparse_threads)
    sparse_rows_kernel(GPUARRAY_GRID_CONSTANT sparse_product<T, Index> product, int team_shift) {
  const std::int64_t thread = std::int64_t{blockIdx.x} * tuning::sparse_threads + threadIdx.x;
  const std::int64_t row = thread >> team_shift;
  const int members = 1 << team_shift;
  const int member = static_cast<int>(threadIdx.x) & (members - 1);
  wait_for_previous_kernel();
  T sum = row < product.rows ? share_of_row(product, row, member, members) : T{};
#pragma unroll 1
  for (int distance = 1; distance < members; distance *= 2) sum = sum + of_partner(sum, distance);
  if (row < product.rows && member == 0) product.y[row] = sum;
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
