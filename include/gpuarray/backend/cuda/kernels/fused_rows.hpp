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

/// One thread's part of a row: a few packs of V elements, a whole team's packs apart.
template <class Held, int V, int N>
class row_part {
 public:
  static constexpr int packs = tuning::fused_thread_elements / V;

  GPUARRAY_DEVICE explicit row_part(const fused_rows_arguments<N>& arguments)
      : arguments_(arguments), home_(arguments.rows.locate(arguments.teams.team())) {
    home_.index = arguments.row.first_col(arguments.teams.member());
    home_.move(home_.index, arguments.col_strides);
  }

  /// Pack p, in a row of `cols` elements.
  GPUARRAY_DEVICE auto locate(int p, int cols) const {
    const int count = home_.count > 0 ? arguments_.row.count_from(home_.index, cols) : 0;
    const std::uint32_t distance = p * V << arguments_.teams.size_shift;
    auto at = home_;
    at.move(distance, arguments_.col_strides);
    at.index += distance;
    at.count = count - static_cast<int>(distance >> arguments_.row.gap_shift);
    return at;
  }

  GPUARRAY_DEVICE void hold() {
#pragma unroll
    for (int p = 0; p < packs; ++p) {
      const auto at = locate(p, arguments_.row.cols);
      if (at.count <= 0) break;
      held_[p] = arguments_.ports[N].template load<Held, V>(at.offsets[N], at.count);
    }
  }

  /// Pack p of each of `Inputs`, which are the operands from `First` on.
  template <class Inputs, int First, class Place>
  GPUARRAY_DEVICE auto fetch(int p, const Place& at) const {
    return make_each<Inputs>([&](auto type, auto number) {
      using input_type = typename decltype(type)::type;
      constexpr int k = First + decltype(number)::value;
      if constexpr (std::is_same_v<input_type, Held>) {
        if (arguments_.is_held[k]) return held_[p];
      }
      return arguments_.ports[k].template load<input_type, V>(at.offsets[k], at.count);
    });
  }

  /// The state of a reduction over this part alone.
  template <int First, class Reducer, class Operand>
  GPUARRAY_DEVICE auto reduce(const Reducer& reducer, const Operand& operand) const {
    auto state = reducer.start();
#pragma unroll
    for (int p = 0; p < packs; ++p) {
      favouring_full_packs<V>(locate(p, arguments_.row.cols), [&](const auto& at) {
        const auto inputs = fetch<typename Operand::inputs, First>(p, at);
#pragma unroll
        for (int j = 0; j < V; ++j) {
          if (j >= at.count) break;
          state =
              reducer.add(state, evaluate(operand, inputs, j), at.index + j * arguments_.row.gap());
        }
      });
    }
    return state;
  }

 private:
  const fused_rows_arguments<N>& arguments_;
  place<N + 1, std::uint32_t> home_;
  pack<Held, V> held_[packs] = {};
};

/// A team loads a row once, runs each of the formula's reductions over it, and stores the result.
template <class Formula, class... Outputs>
__global__ void __launch_bounds__(tuning::fused_max_threads) fused_rows_kernel(
    GPUARRAY_GRID_CONSTANT fused_rows_arguments<operand_count<Formula, Outputs...>> arguments,
    GPUARRAY_GRID_CONSTANT Formula unfilled) {
  constexpr int width = pack_width<Formula, Outputs...>;
  constexpr int first_input = sizeof...(Outputs);
  extern __shared__ std::uint64_t shared[];

  row_part<held_t<Formula>, width, operand_count<Formula, Outputs...>> part(arguments);
  wait_for_previous_kernel();
  part.hold();

  Formula formula = unfilled;
  int buffer = 0;
  compute_reductions(formula, [&](const auto& reduction, auto first) {
    auto state = part.template reduce<first_input + decltype(first)::value>(reduction.reducer,
                                                                            reduction.operand);
    static_assert(sizeof(state) <= largest_state_bytes);
    // Taking turns between two buffers saves a barrier.
    buffer = arguments.shared_words - buffer;
    auto* const states = reinterpret_cast<decltype(state)*>(shared + buffer);
    return arguments.teams.merge(reduction.reducer, state, states);
  });

#pragma unroll
  for (int p = 0; p < part.packs; ++p) {
    favouring_full_packs<width>(part.locate(p, arguments.output_cols), [&](const auto& at) {
      const auto inputs = part.template fetch<typename Formula::inputs, first_input>(p, at);
      store_results<width, Outputs...>(formula, inputs, arguments.ports, at);
    });
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
