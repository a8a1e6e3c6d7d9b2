#pragma once

#include <gpuarray/backend/cuda/kernels/elementwise.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

template <class Formula, class... Outputs>
inline constexpr int patch_side = min_of(pack_width<Formula, Outputs...>, tuning::patch_side);

/// With many inputs, a thread needs more registers than a large block would leave it.
template <class Formula>
inline constexpr int patch_threads =
    tuning::patch_threads / (Formula::inputs::size > tuning::few_inputs ? 2 : 1);

/// A patch's place in each operand, and how many of its rows and columns exist.
template <int N>
struct patch_place {
  place<N, std::uint32_t> corner;
  int rows;
  int cols;
  unsigned slot;  // in shared memory
};

template <int N>
struct transposing_arguments {
  operand_access operands[N];
  bool transposed[N];             // whether an operand's packs run down a patch, not across it
  std::uint32_t pack_strides[N];  // from one pack of a patch to the next
  std::uint32_t col_strides[N];
  std::uint32_t row_strides[N];
  packing across;
  packing down;
  int across_shift;  // a block is 2^across_shift patches across
  int down_shift;
  divider blocks_across;
  divider blocks_down;
  indexer<N> planes;

  /// The block's patch in column x and row y.
  [[nodiscard]] GPUARRAY_DEVICE patch_place<N> locate(unsigned x, unsigned y) const {
    std::uint32_t plane = blockIdx.x;
    const auto [col, cols] =
        across.start_of<true>((blocks_across.divide(plane) << across_shift) + x);
    const auto [row, rows] = down.start_of<false>((blocks_down.divide(plane) << down_shift) + y);
    auto corner = planes.locate(plane);
    corner.move(col, col_strides);
    corner.move(row, row_strides);
    // The skew spreads a column of patches over the banks.
    const unsigned slot = (y << across_shift) + low_bits(x + y, across_shift);
    return {corner, rows, cols, slot};
  }

  GPUARRAY_DEVICE static unsigned low_bits(unsigned value, int count) {
    return value & ((1U << count) - 1);
  }
};

/// A square of one input, as it was loaded.
template <class T, int Side>
struct patch {
  pack<T, Side> packs[Side];

  [[nodiscard]] GPUARRAY_DEVICE pack<T, Side> row(int r, bool transposed) const {
    return make_pack<T, Side>(
        [&](int c) { return transposed ? packs[c].get(r) : packs[r].get(c); });
  }

  /// Leaves this patch in one slot and takes that of another. The whole block calls it.
  GPUARRAY_DEVICE void exchange(unsigned given, unsigned taken) {
    extern __shared__ uint4 patch_slots[];
    auto* const slots = reinterpret_cast<pack<T, Side>*>(patch_slots);
#pragma unroll
    for (int p = 0; p < Side; ++p) slots[p * blockDim.x + given] = packs[p];
    __syncthreads();
#pragma unroll
    for (int p = 0; p < Side; ++p) packs[p] = slots[p * blockDim.x + taken];
    __syncthreads();
  }
};

/// The elementwise kernel for transposed inputs. A thread loads a small square of each input along
/// that input's own fastest axis, and turns it in registers. So that a warp reads neighbouring
/// addresses either way, threads load transposed squares for each other, counting down the block.
template <class Formula, class... Outputs>
__global__ void __launch_bounds__(patch_threads<Formula>) transposing_kernel(
    GPUARRAY_GRID_CONSTANT transposing_arguments<operand_count<Formula, Outputs...>> arguments,
    GPUARRAY_GRID_CONSTANT Formula formula) {
  using inputs = typename Formula::inputs;
  constexpr int side = patch_side<Formula, Outputs...>;
  constexpr int first_input = sizeof...(Outputs);

  const unsigned thread = threadIdx.x;
  const auto own = arguments.locate(arguments.low_bits(thread, arguments.across_shift),
                                    thread >> arguments.across_shift);
  const auto other = arguments.locate(thread >> arguments.down_shift,
                                      arguments.low_bits(thread, arguments.down_shift));
  wait_for_previous_kernel();

  const auto loaded = make_each<inputs>([&](auto type, auto number) {
    using input_type = typename decltype(type)::type;
    constexpr int k = first_input + decltype(number)::value;
    const bool transposed = arguments.transposed[k];
    const auto at = element<input_type> && transposed ? other : own;
    patch<input_type, side> square;
#pragma unroll
    for (int p = 0; p < side; ++p) {
      const int count = p < (transposed ? at.cols : at.rows) ? (transposed ? at.rows : at.cols) : 0;
      square.packs[p] = arguments.operands[k].template load<input_type, side>(
          at.corner.offsets[k] + p * arguments.pack_strides[k], count);
    }
    return square;
  });
  const auto patches = make_each<inputs>([&](auto type, auto number) {
    constexpr int k = decltype(number)::value;
    auto square = detail::get<k>(loaded);
    if constexpr (element<typename decltype(type)::type>) {
      if (arguments.transposed[first_input + k]) square.exchange(other.slot, own.slot);
    }
    return square;
  });

  auto at = own.corner;
#pragma unroll
  for (int r = 0; r < side; ++r) {
    const auto packs = make_each<inputs>([&](auto /*type*/, auto number) {
      constexpr int k = decltype(number)::value;
      return detail::get<k>(patches).row(r, arguments.transposed[first_input + k]);
    });
    at.count = r < own.rows ? own.cols : 0;
    store_results<side, Outputs...>(formula, packs, arguments.operands, at);
    at.move(1, arguments.pack_strides);
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
