#pragma once

#include <gpuarray/backend/cuda/kernels/rows.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

template <class Formula, class... Outputs>
inline constexpr int patch_side =
    pack_width<Formula, Outputs...> < tuning::patch_side ? pack_width<Formula, Outputs...>
                                                         : tuning::patch_side;

template <int N>
struct patch_arguments {
  port ports[N];
  bool transposed[N];             // whether an operand's packs run down a patch, not across it
  std::uint32_t pack_strides[N];  // from one pack of a patch to the next
  std::uint32_t col_strides[N];
  std::uint32_t row_strides[N];
  packing across;
  packing down;
  int lanes_shift;  // a block is 2^lanes_shift patches across
  divider blocks_across;
  divider blocks_down;
  indexer<N> planes;
};

/// A square of one input, as it was loaded.
template <class T, int Side>
struct patch {
  pack<T, Side> packs[Side];

  [[nodiscard]] GPUARRAY_DEVICE pack<T, Side> row(int r, bool transposed) const {
    pack<T, Side> result{};
#pragma unroll
    for (int c = 0; c < Side; ++c) result.set(c, transposed ? packs[c].get(r) : packs[r].get(c));
    return result;
  }
};

/// The elementwise kernel for transposed inputs. A thread loads a small square of each input along
/// that input's own fastest axis and turns it in registers, so that no shared memory is needed.
template <class Formula, class... Outputs>
__global__ void __launch_bounds__(tuning::patch_threads) patch_kernel(
    GPUARRAY_GRID_CONSTANT patch_arguments<operand_count<Formula, Outputs...>> arguments,
    GPUARRAY_GRID_CONSTANT Formula formula) {
  using inputs = typename Formula::inputs;
  constexpr int side = patch_side<Formula, Outputs...>;
  constexpr int first_input = sizeof...(Outputs);

  const int shift = arguments.lanes_shift;
  std::uint32_t plane = blockIdx.x;
  const std::uint32_t block_x = arguments.blocks_across.divide(plane);
  const std::uint32_t block_y = arguments.blocks_down.divide(plane);
  const std::uint32_t col =
      arguments.across.first_col((block_x << shift) + (threadIdx.x & ((1 << shift) - 1)));
  const std::uint32_t row =
      arguments.down.first_col(block_y * (tuning::patch_threads >> shift) + (threadIdx.x >> shift));
  const int cols = arguments.across.count_from(col, arguments.across.cols);
  const int rows = arguments.down.count_from(row, arguments.down.cols);
  auto at = arguments.planes.locate(plane);
  at.move(col, arguments.col_strides);
  at.move(row, arguments.row_strides);
  wait_for_previous_kernel();

  const auto patches = make_each<inputs>([&](auto type, auto number) {
    using input_type = typename decltype(type)::type;
    constexpr int k = first_input + decltype(number)::value;
    const int packs = arguments.transposed[k] ? cols : rows;
    const int count = arguments.transposed[k] ? rows : cols;
    patch<input_type, side> square;
#pragma unroll
    for (int p = 0; p < side; ++p) {
      square.packs[p] = arguments.ports[k].template load<input_type, side>(
          at.offsets[k] + p * arguments.pack_strides[k], p < packs ? count : 0);
    }
    return square;
  });

#pragma unroll
  for (int r = 0; r < side; ++r) {
    const auto packs = make_each<inputs>([&](auto /*type*/, auto number) {
      constexpr int k = decltype(number)::value;
      return detail::get<k>(patches).row(r, arguments.transposed[first_input + k]);
    });
    at.count = r < rows ? cols : 0;
    store_results<side, Outputs...>(formula, packs, arguments.ports, at);
    at.move(1, arguments.pack_strides);
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
