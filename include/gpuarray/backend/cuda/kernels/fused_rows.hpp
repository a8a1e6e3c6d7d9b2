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

inline constexpr int largest_state_bytes = 32;

/// After the formula's own operands comes one more: the one whose row stays in registers.
template <int N>
struct fused_rows_arguments {
  port ports[N + 1];
  bool is_held[N];
  team_layout teams;
  packing row;
  int output_cols;
  int shared_words;  // in each of two buffers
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

  extern __shared__ std::uint64_t shared[];

  const team_layout teams = arguments.teams;
  const std::uint32_t first_col = arguments.row.first_col(teams.member());
  auto home = arguments.rows.locate(teams.team());
  home.move(first_col, arguments.col_strides);
  const auto count_before = [&](int end) {
    return home.count > 0 ? arguments.row.count_from(first_col, end) : 0;
  };
  // A thread's packs lie a whole team's packs apart.
  const auto locate = [&](int p, int count) {
    const std::uint32_t distance = p * width << teams.size_shift;
    auto at = home;
    at.move(distance, arguments.col_strides);
    at.index = first_col + distance;
    at.count = count - static_cast<int>(distance >> arguments.row.gap_shift);
    return at;
  };
  const int input_count = count_before(arguments.row.cols);
  wait_for_previous_kernel();

  pack<held_type, width> held[packs] = {};
#pragma unroll
  for (int p = 0; p < packs; ++p) {
    const auto at = locate(p, input_count);
    if (at.count <= 0) break;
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
  int buffer = 0;
  compute_reductions(formula, [&](const auto& reduction, auto first) {
    using operand_inputs = typename std::decay_t<decltype(reduction.operand)>::inputs;
    auto state = reduction.reducer.start();
    static_assert(sizeof(state) <= largest_state_bytes);
#pragma unroll
    for (int p = 0; p < packs; ++p) {
      favouring_full_packs<width>(locate(p, input_count), [&](const auto& at) {
        const auto inputs = fetch(operand_inputs{}, first, p, at);
#pragma unroll
        for (int j = 0; j < width; ++j) {
          if (j >= at.count) break;
          state = reduction.reducer.add(state, evaluate(reduction.operand, inputs, j),
                                        at.index + j * arguments.row.gap());
        }
      });
    }
    // Taking turns between two buffers saves a barrier.
    buffer = arguments.shared_words - buffer;
    auto* const states = reinterpret_cast<decltype(state)*>(shared + buffer);
    return teams.size() > 1 ? teams.merge(reduction.reducer, state, states) : state;
  });

  const int output_count = count_before(arguments.output_cols);
#pragma unroll
  for (int p = 0; p < packs; ++p) {
    favouring_full_packs<width>(locate(p, output_count), [&](const auto& at) {
      const auto inputs = fetch(typename Formula::inputs{}, input_number<0>{}, p, at);
      store_results<width, Outputs...>(formula, inputs, arguments.ports, at);
    });
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
