#pragma once

#include <gpuarray/backend/cuda/kernels/rows.hpp>
#include <gpuarray/backend/cuda/kernels/team.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

template <class T>
using if_reduced = std::conditional_t<std::is_same_v<T, loaded_t<T>>, bool, loaded_t<T>>;
template <class... Ts>
type_list<if_reduced<Ts>...> reduced_inputs(type_list<Ts...>);

/// The type of the row that a team keeps in registers.
template <class Formula>
using held_t = decltype(widest(reduced_inputs(typename Formula::inputs{})));

/// After the formula's own operands comes one more: the one whose row stays in registers.
template <int N>
struct fused_rows_arguments {
  port<> ports[N + 1];
  bool is_held[N];
  team_layout teams;
  packing row;
  int output_cols;
  std::uint32_t col_strides[N + 1];
  indexer<N + 1> rows;
};

/// A team loads a row once, runs each of the formula's reductions over it, and stores the result.
template <class Formula, class... Outputs>
__global__ void __launch_bounds__(tuning::fused_max_threads) fused_rows_kernel(
    GPUARRAY_GRID_CONSTANT fused_rows_arguments<operand_count<Formula, Outputs...>> arguments,
    GPUARRAY_GRID_CONSTANT Formula unfilled) {
  using held_type = held_t<Formula>;
  constexpr int held_operand = operand_count<Formula, Outputs...>;
  constexpr int width = pack_width<Formula, Outputs...>;
  constexpr int packs = tuning::fused_thread_elements / width;

  const team_layout teams{arguments.teams.size_shift, 0};
  const auto home = arguments.rows.locate(teams.team());
  const auto locate = [&](int p, int cols) {
    auto at = home;
    at.index = arguments.row.first_col((p << teams.size_shift) + teams.member());
    at.count = home.count > 0 ? arguments.row.count_from(at.index, cols) : 0;
    at.move(at.index, arguments.col_strides);
    return at;
  };
  wait_for_previous_kernel();

  pack<held_type, width> held[packs];
#pragma unroll
  for (int p = 0; p < packs; ++p) {
    const auto at = locate(p, arguments.row.cols);
    held[p] = arguments.ports[held_operand].template load<held_type, width>(
        at.offsets[held_operand], at.count);
  }
  const auto fetch = [&](auto inputs, auto first, int p, const auto& at) {
    return make_each<decltype(inputs)>([&](auto type, auto number) {
      using input_type = typename decltype(type)::type;
      constexpr int k = sizeof...(Outputs) + decltype(first)::value + decltype(number)::value;
      if constexpr (std::is_same_v<input_type, held_type>) {
        if (arguments.is_held[k]) return held[p];
      }
      return arguments.ports[k].template load<input_type, width>(at.offsets[k], at.count);
    });
  };

  Formula formula = unfilled;
  compute_reductions(formula, [&](const auto& reduction, auto first) {
    using operand_inputs = typename std::decay_t<decltype(reduction.operand)>::inputs;
    auto state = reduction.reducer.start();
    __shared__ decltype(state) shared[tuning::fused_max_threads / warp_size];
#pragma unroll
    for (int p = 0; p < packs; ++p) {
      const auto at = locate(p, arguments.row.cols);
      const auto inputs = fetch(operand_inputs{}, first, p, at);
#pragma unroll
      for (int j = 0; j < width; ++j) {
        if (j < at.count) {
          state = reduction.reducer.add(state, evaluate(reduction.operand, inputs, j),
                                        at.index + j * arguments.row.gap());
        }
      }
    }
    return teams.size() > 1 ? teams.merge(reduction.reducer, state, shared) : state;
  });

#pragma unroll
  for (int p = 0; p < packs; ++p) {
    const auto at = locate(p, arguments.output_cols);
    if (at.count <= 0) break;
    store_results<width, Outputs...>(
        formula, fetch(typename Formula::inputs{}, input_number<0>{}, p, at), arguments.ports, at);
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
