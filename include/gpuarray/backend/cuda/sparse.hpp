#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <gpuarray/backend/backend.hpp>
#include <gpuarray/backend/cuda/algorithm_tuning.hpp>
#include <gpuarray/backend/cuda/libraries/sparse.hpp>

#if GPUARRAY_HAS_KERNELS
#include <gpuarray/backend/cuda/kernels/sparse_rows.hpp>
#endif

namespace GPUARRAY_NAMESPACE::detail::backend {

/// How much of a row of a dense operand one task takes: the widest load.
inline constexpr int sparse_bundle_bytes = 16;

/// Products of any sparse matrix and a vector. cuSPARSE balances uneven rows, but its three
/// launches take longer than our one where they are even.
class sparse_plan {
 public:
  using key_type = int;
  static constexpr int most_cached = 4;
  static constexpr bool is_recordable = true;
  static constexpr bool holds_memory = true;

  explicit sparse_plan(key_type /*unused*/) {}

  template <class T, class Index>
  [[nodiscard]] std::int64_t workspace_bytes(const sparse_product<T, Index>& product) {
    return is_even(product) ? 0 : library().workspace_bytes(product);
  }

  template <class T, class Index>
  void run(const queue& on, const sparse_product<T, Index>& product, std::byte* workspace) {
    if (!is_even(product)) return library().run(on, product, workspace);
#if GPUARRAY_HAS_KERNELS
    const int shift = team_shift(product);
    launch(on, GPUARRAY_KERNEL(sparse_rows_kernel, T, Index),
           static_cast<unsigned>(ceil_div(product.rows << shift, tuning::sparse_threads)),
           tuning::sparse_threads, product, shift);
#else
    static_cast<void>(needs_cuda<(sizeof(T) > 0)>{});
#endif
  }

 private:
  /// The team that takes an average row in one round of loads.
  template <class Product>
  static int team_shift(const Product& product) {
    return shift_to_cover(ceil_div(product.entries, product.rows * tuning::sparse_loads),
                          tuning::sparse_most_team);
  }

  /// Whether the team of the longest row ends long before all the others have.
  template <class Product>
  static bool is_even(const Product& product) {
    return product.longest_row >> team_shift(product) <=
           max_of(tuning::sparse_long_share, product.entries / tuning::sparse_shares_at_once);
  }

  const sparse_library& library() { return library_ ? *library_ : library_.emplace(); }

  std::optional<sparse_library> library_;
};

}  // namespace GPUARRAY_NAMESPACE::detail::backend
