#pragma once

#include <type_traits>

#include <gpuarray/backend/cuda/kernels/evaluate.hpp>
#include <gpuarray/backend/cuda/kernels/grid.hpp>
#include <gpuarray/backend/cuda/kernels/indexer.hpp>
#include <gpuarray/backend/cuda/kernels/read_ahead.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

template <class Formula, class... Outputs>
inline constexpr int operand_count = sizeof...(Outputs) + Formula::inputs::size;

/// An effect takes its elements in turn, so more of them would only make a thread wait longer.
template <class Formula>
inline constexpr int elementwise_packs =
    Formula::inputs::size > tuning::few_inputs || has_fetch<Formula> ||
            std::is_same_v<typename Formula::result, tuple<>>
        ? 1
        : tuning::elementwise_packs;

template <class Formula>
inline constexpr int elementwise_threads =
    has_fetch<Formula> ? tuning::fetch_threads : tuning::elementwise_threads;

template <int N>
struct elementwise_arguments {
  operand_access operands[N];
  /// A formula that fetches does nothing if this word is set. It may be null.
  const int* alarm;
  /// A block takes several runs of a warp's worth of packs. With one block across they follow each
  /// other. With as many as a row has runs, they lie one above another.
  divider blocks_across;
  /// Short rows are not cut into packs. Neighbouring threads take their columns, and `nest` holds
  /// the other loops, so that packs run down the columns. The divisor is 1 for other rows.
  divider short_row;
  std::uint32_t short_row_strides[N];
  indexer<N> nest;

  GPUARRAY_DEVICE auto locate(std::uint32_t pack) const {
    place<N, std::uint32_t> at{};
    if (short_row.divisor > 1) at.move(short_row.divide(pack), short_row_strides);
    return nest.template locate<true>(pack, at);
  }
};

/// Where pack `p` of this thread lies, if its block is number `band`.
template <class Formula, class Arguments>
GPUARRAY_DEVICE auto locate_in_block(const Arguments& arguments, std::uint32_t band, int p) {
  constexpr int warps = elementwise_threads<Formula> / warp_size;
  const std::uint32_t across =
      arguments.blocks_across.divide(band) * warp_size + threadIdx.x % warp_size;
  const std::uint32_t run =
      (band * warps + threadIdx.x / warp_size) * elementwise_packs<Formula> + p;
  return arguments.locate(run * arguments.blocks_across.divisor * warp_size + across);
}

/// What block number `band` does. A thread issues all loads before any use.
template <class... Outputs, class Formula, class Arguments>
GPUARRAY_DEVICE void run_block(const Arguments& arguments, const Formula& formula,
                               std::uint32_t band) {
  constexpr int width = pack_width<Formula, Outputs...>;
  constexpr int packs = elementwise_packs<Formula>;
  // A fetch must wait for its index anyway, which is often the same for a whole pack.
  constexpr source from = has_fetch<Formula> ? source::maybe_repeated : source::unknown;
  const auto load = [&](const auto& at) {
    return load_packs<Formula, width, sizeof...(Outputs), from>(arguments.operands, at);
  };

  decltype(arguments.locate(0)) at[packs];
#pragma unroll
  for (int p = 0; p < packs; ++p) at[p] = locate_in_block<Formula>(arguments, band, p);
  wait_for_previous_kernel();

  decltype(load(at[0])) inputs[packs];
#pragma unroll
  for (int p = 0; p < packs; ++p) inputs[p] = load(at[p]);
  if (has_fetch<Formula> && arguments.alarm != nullptr && *arguments.alarm != 0) return;
#pragma unroll
  for (int p = 0; p < packs; ++p) {
    store_results<width, Outputs...>(formula, inputs[p], arguments.operands, at[p]);
  }
}

template <class Formula, class... Outputs>
__global__ void __launch_bounds__(elementwise_threads<Formula>) elementwise_kernel(
    GPUARRAY_GRID_CONSTANT elementwise_arguments<operand_count<Formula, Outputs...>> arguments,
    GPUARRAY_GRID_CONSTANT Formula formula, GPUARRAY_GRID_CONSTANT read_ahead ahead) {
  if constexpr (Formula::inputs::size > 1) ahead.start();
  run_block<Outputs...>(arguments, formula, blockIdx.x);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
