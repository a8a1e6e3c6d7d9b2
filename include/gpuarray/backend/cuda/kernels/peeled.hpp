#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/backend/cuda/kernels/stepwise.hpp>

// The first blocks run the interior of a stencil by the formula that loads. The others run its
// border by the whole formula, which fetches, with one element to a thread.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// Where the border lies, as `peeled_nest::slab` describes it.
struct border_slabs {
  struct axis {
    std::uint32_t whole;
    std::uint32_t first;  // of the interior
    std::uint32_t inside;
    std::uint32_t slab_end;  // counting through this slab and those before it
  };

  axis axes[stepwise_rank];
  std::uint32_t first_block;

  [[nodiscard]] GPUARRAY_DEVICE column<1> locate(std::uint32_t number) const {
    int slab = 0;
    std::uint32_t rest = number;
#pragma unroll
    for (const axis& along : axes) {
      if (number < along.slab_end) continue;
      ++slab;
      rest = number - along.slab_end;
    }
    column<1> at{{}, slab < stepwise_rank ? 1 : 0};
#pragma unroll
    for (int k = 0; k < stepwise_rank; ++k) {
      const axis& along = axes[k];
      const std::uint32_t extent =
          (k <= slab ? along.whole : along.inside) - (k == slab ? along.inside : 0);
      std::uint32_t x = rest % extent;
      rest /= extent;
      if (k == slab && x >= along.first) x += along.inside;
      if (k > slab) x += along.first;
      at.coordinates[k] = static_cast<int>(x);
    }
    return at;
  }
};

template <class Whole, int N>
struct border_arguments {
  border_slabs slabs;
  stepwise_operand operands[N];
  Whole formula;
};

template <class Let>
inline constexpr int interior_threads =
    has_many_inputs<Let> ? stepwise_threads<Let> : tuning::fetch_threads;

template <class Let, class... Outputs>
using interior_arguments =
    std::conditional_t<has_many_inputs<Let>, stepwise_arguments<operand_count<Let, Outputs...>>,
                       elementwise_arguments<operand_count<Let, Outputs...>>>;

/// Nearly all packs of a stencil are full and interleaved. Loading those as each binding needs
/// them, with no test and no joining of narrow elements, saves a fifth of the time.
template <int V, class... Outputs, class Let, class Place>
GPUARRAY_DEVICE void run_interior_pack(const Let& formula, const operand_access* operands,
                                       const Place& at) {
  constexpr int first = sizeof...(Outputs);
  if (!are_interleaved<operand_count<Let, Outputs...>>(operands, at.count)) {
    return store_results<V, Outputs...>(formula, load_packs<Let, V, first>(operands, at), operands,
                                        at);
  }
  const auto load = [&](auto type, int number) {
    using T = typename decltype(type)::type;
    const int k = first + number;
    const auto* const start = reinterpret_cast<const T*>(operands[k].address<T>(at.offsets[k]));
    if constexpr (element<T>) {
      unpacked<T, V> loaded;
      for_each_of<V>([&](int j) { loaded.values[j] = interleaved(start, j); });
      return loaded;
    } else {
      return pack<T, V>{{reinterpret_cast<std::int64_t>(start), warp_size}};
    }
  };
  const auto store = [&](int k, const auto& values) {
    using T = decltype(values.get(0));
    auto* const start = reinterpret_cast<T*>(operands[k].address<T>(at.offsets[k]));
    for_each_of<V>([&](int j) { interleaved(start, j) = values.get(j); });
  };
  run_bindings<V>(formula, load, evaluating<V>{V}, [&](const auto& body, const auto& packs) {
    deliver_results<V, Outputs...>(body, packs, V, store);
  });
}

/// A bound of one block lets the stepwise code take more registers, and keep more loads in flight.
template <class Whole, class Loading, class... Outputs>
__global__ void __launch_bounds__(interior_threads<Loading>, has_many_inputs<Loading> ? 1 : 0)
    peeled_kernel(
        GPUARRAY_GRID_CONSTANT interior_arguments<Loading, Outputs...> arguments,
        GPUARRAY_GRID_CONSTANT Loading formula, GPUARRAY_GRID_CONSTANT read_ahead ahead,
        GPUARRAY_GRID_CONSTANT border_arguments<Whole, operand_count<Whole, Outputs...>> border) {
  if (blockIdx.x >= border.slabs.first_block) {
    const column<1> at = border.slabs.locate(
        (blockIdx.x - border.slabs.first_block) * interior_threads<Loading> + threadIdx.x);
    wait_for_previous_kernel();
    if (at.count > 0) run_column<Outputs...>(border.formula, border.operands, at);
  } else if constexpr (has_many_inputs<Loading>) {
    run_stepwise_block<Outputs...>(arguments, formula);
  } else {
    ahead.start();
    const auto at = locate_in_block<Whole>(arguments, blockIdx.x, 0);
    wait_for_previous_kernel();
    run_interior_pack<pack_width<Whole, Outputs...>, Outputs...>(formula, arguments.operands, at);
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
