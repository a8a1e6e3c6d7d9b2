#pragma once

#include <gpuarray/backend/cuda/kernels/elementwise.hpp>
#include <gpuarray/backend/cuda/kernels/team.hpp>
#include <gpuarray/backend/cuda/kernels/twin.hpp>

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
  operand_access operands[N + 1];
  bool is_held[N];
  bool twin_is_true;
  team_layout teams;
  packing row;
  int output_cols;
  int shared_words;  // in each of two buffers
  int cols_between_packs;
  int count_between_packs;  // the same distance in steps of the gap
  std::uint32_t col_strides[N + 1];
  std::uint32_t pack_strides[N + 1];
  indexer<N + 1> rows;
};

/// One thread's part of a row: a few packs of V elements, a whole team's packs apart.
template <class Held, int V, int N>
class row_part {
 public:
  GPUARRAY_DEVICE explicit row_part(const fused_rows_arguments<N>& arguments)
      : arguments_(arguments), first_(arguments.rows.locate(arguments.teams.team())) {
    first_.index = arguments.row.first_col(arguments.teams.member());
    first_.move(first_.index, arguments.col_strides);
    cut_to(arguments.row.cols);
  }

  /// Leaves out all but the first `cols` elements of the row.
  GPUARRAY_DEVICE void cut_to(int cols) {
    first_.count = first_.count > 0 ? arguments_.row.count_from(first_.index, cols) : 0;
  }

  /// Calls `use(p, place)` for each pack that has elements.
  template <class Use>
  GPUARRAY_DEVICE void for_each_pack(const Use& use) const {
#pragma unroll
    for (int p = 0; p < packs; ++p) {
      auto at = first_;
      at.count -= p * arguments_.count_between_packs;
      if (at.count <= 0) break;
      at.index += p * arguments_.cols_between_packs;
      at.move(p, arguments_.pack_strides);
      use(p, at);
    }
  }

  GPUARRAY_DEVICE void hold() {
    for_each_pack([&](int p, const auto& at) {
      held_[p] = arguments_.operands[N].template load<Held, V>(at.offsets[N], at.count);
    });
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
      return arguments_.operands[k].template load<input_type, V>(at.offsets[k], at.count);
    });
  }

  /// The state of a reduction over this part alone.
  template <int FirstInput, int First, class Reduction, class Twin>
  GPUARRAY_DEVICE auto reduce(const Reduction& reduction, Twin& twin) const {
    using operand = typename Reduction::operand_type;
    auto state = reduction.reducer.start();
    for_each_pack([&](int p, const auto& at) {
      const auto inputs = fetch<typename operand::inputs, FirstInput + First>(p, at);
#pragma unroll
      for (int j = 0; j < V; ++j) {
        const auto compute = [&] {
          const auto value = evaluate(reduction.operand, inputs, j);
          if constexpr (Twin::template wants<Reduction, First>) twin.keep(p, j, value);
          return value;
        };
        add_if<operand::pure>(j == 0 || j < at.count, reduction.reducer, state, compute,
                              at.index + j * arguments_.row.gap());
      }
    });
    return state;
  }

 private:
  static constexpr int packs = tuning::fused_thread_elements / V;

  const fused_rows_arguments<N>& arguments_;
  place<N + 1, std::uint32_t> first_;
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
  twin_values<Formula, width> twin;
  int buffer = 0;
  compute_reductions(formula, [&](const auto& reduction, auto first) {
    auto state = part.template reduce<first_input, decltype(first)::value>(reduction, twin);
    static_assert(sizeof(state) <= largest_state_bytes);
    // Taking turns between two buffers saves a barrier.
    buffer = arguments.shared_words - buffer;
    auto* const states = reinterpret_cast<decltype(state)*>(shared + buffer);
    return arguments.teams.merge(reduction.reducer, state, states);
  });

  part.cut_to(arguments.output_cols);
  if constexpr (!std::is_void_v<twinned_t<Formula>>) {
    if (!arguments.twin_is_true) {
      part.for_each_pack([&](int p, const auto& at) {
        twin.template compute<first_input>(formula, arguments.operands, p, at);
      });
    }
  }
  part.for_each_pack([&](int p, const auto& at) {
    const auto inputs = part.template fetch<typename Formula::inputs, first_input>(p, at);
    store_results<width, Outputs...>(formula, inputs, arguments.operands, at, twin.known(p));
  });
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
