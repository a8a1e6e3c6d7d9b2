#pragma once

#include <gpuarray/backend/cuda/kernels/grid.hpp>
#include <gpuarray/backend/cuda/kernels/indexer.hpp>
#include <gpuarray/backend/cuda/kernels/pack.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

template <class Formula, class... Outputs>
inline constexpr int operand_count = sizeof...(Outputs) + Formula::inputs::size;

template <class Formula>
inline constexpr int row_packs =
    Formula::inputs::size > tuning::row_inputs_for_one_pack ? 1 : tuning::row_packs;

template <int N>
struct row_arguments {
  port ports[N];
  /// Short rows are not cut into packs. Neighbouring threads take their columns, and `nest` holds
  /// the other loops, so that packs run down the columns. The divisor is 1 for other rows.
  divider short_row;
  std::uint32_t short_row_strides[N];
  indexer<N> nest;

  GPUARRAY_DEVICE auto locate(std::uint32_t pack) const {
    place<N, std::uint32_t> at{};
    if (short_row.divisor > 1) at.move(short_row.divide(pack), short_row_strides);
    return nest.locate(pack, at);
  }
};

/// The elementwise kernel. A thread takes packs a block apart, and issues all loads before any use.
template <class Formula, class... Outputs>
__global__ void __launch_bounds__(tuning::row_threads)
    row_kernel(GPUARRAY_GRID_CONSTANT row_arguments<operand_count<Formula, Outputs...>> arguments,
               GPUARRAY_GRID_CONSTANT Formula formula) {
  constexpr int width = pack_width<Formula, Outputs...>;
  constexpr int packs = row_packs<Formula>;
  const auto load = [&](const auto& at) {
    return load_packs<typename Formula::inputs, width, sizeof...(Outputs)>(arguments.ports, at);
  };

  decltype(arguments.locate(0)) at[packs];
#pragma unroll
  for (int p = 0; p < packs; ++p) {
    at[p] = arguments.locate((blockIdx.x * packs + p) * tuning::row_threads + threadIdx.x);
  }
  wait_for_previous_kernel();

  decltype(load(at[0])) inputs[packs];
#pragma unroll
  for (int p = 0; p < packs; ++p) inputs[p] = load(at[p]);
#pragma unroll
  for (int p = 0; p < packs; ++p) {
    store_results<width, Outputs...>(formula, inputs[p], arguments.ports, at[p]);
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
