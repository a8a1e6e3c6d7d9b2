#pragma once

#include <gpuarray/backend/cuda/kernels/elementwise.hpp>
#include <gpuarray/backend/cuda/kernels/team.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// Types must tell the row itself from the masks, indices and weights beside it. It most likely has
/// the output's floating type, or else the widest floating one.
template <class Input, class Output>
constexpr int claim_to_row() {
  if constexpr (element<Input>) {
    if (is_inexact<Input>) return 8 + sizeof(Input) + (std::is_same_v<Input, Output> ? 8 : 0);
  }
  return sizeof(Input);
}

/// A kernel makes a pass along the row for each reduction of a `let`, and one for its last binding.
template <class Let, class Output>
struct passes;

template <class... Inputs, std::size_t... K, class... Bindings, class Output>
struct passes<let<type_list<Inputs...>, std::index_sequence<K...>, Bindings...>, Output> {
  static constexpr int last = sizeof...(K) - 1;

  /// For each binding, the one that ends the first pass to need it.
  struct table {
    int of[last + 1] = {(work_of<typename Bindings::body> == work::elementwise ? last : int{K})...};
    int held_input = 0;

    constexpr table() {
      for (int k = last; k >= 0; --k) of[k] = of[k] == k ? k : first_to_read(k);
      constexpr int claims[] = {claim_to_row<Inputs, Output>()...};
      for (int input = 0, best = 0; input < int{sizeof...(Inputs)}; ++input) {
        if (first_to_read(~input) == last || claims[input] <= best) continue;
        best = claims[input];
        held_input = input;
      }
    }

    [[nodiscard]] constexpr int first_to_read(int source) const {
      int first = last;
      ((first = Bindings::reads(source) ? min_of(first, of[K]) : first), ...);
      return first;
    }
  };

  template <int Binding>
  static constexpr int of = table{}.of[Binding];

  /// The type of the row that a team keeps in registers, of those that a reduction reads.
  /// Beside a fetch that may be an index, and a row of `complex128` would not fit. Then none is
  /// kept, which `position` stands for.
  using row_type = type_at<table{}.held_input, Inputs...>;
  using held =
      std::conditional_t<(is_fetch<typename Bindings::body> || ...) || (sizeof(row_type) > 8),
                         position, row_type>;
};

template <class Let, class... Outputs>
using held_t = typename passes<Let, type_at<0, Outputs...>>::held;

/// A pack of the row fills a load. One of a wider input, which mostly comes from the cache, takes
/// several.
template <class Let, class... Outputs>
inline constexpr int row_pack_width =
    !element<held_t<Let, Outputs...>>
        ? pack_width<Let, Outputs...>
        : min_of(tuning::pack_bytes / widest_size(type_list<held_t<Let, Outputs...>, Outputs...>{}),
                 tuning::fused_widest_pack_bytes / widest_size(typename Let::inputs{}));

/// The compiler would spend many registers on packs of inputs wider than the row. A bound that is
/// larger than any block caps them. A row of `double` needs them all.
template <class Let, class Held>
inline constexpr int row_thread_bound =
    element<Held> && sizeof(Held) <= 4 && widest_size(typename Let::inputs{}) > int{sizeof(Held)}
        ? tuning::fused_mixed_bound
        : tuning::fused_max_threads;

/// After the formula's own operands comes one more: the one whose row stays in registers.
template <int N>
struct fused_rows_arguments {
  operand_access operands[N + 1];
  bool is_held[N];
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

/// One thread's part of a row: a few packs of V elements, a whole team's packs apart. With `IsWide`
/// every pack is known to be whole, and to move in one instruction.
template <class Held, int V, int N, bool IsWide>
class row_part {
 public:
  static constexpr int packs = tuning::fused_thread_elements / V;

  GPUARRAY_DEVICE row_part(const fused_rows_arguments<N>& arguments, std::uint32_t block)
      : arguments_(arguments), first_(arguments.rows.locate(arguments.teams.team(block))) {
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
      if (IsWide) at.count = V;
      at.index += p * arguments_.cols_between_packs;
      at.move(p, arguments_.pack_strides);
      use(p, at);
    }
  }

  GPUARRAY_DEVICE void hold() {
    if constexpr (element<Held>) {
      for_each_pack([&](int p, const auto& at) {
        held_[p] = operand(N).template load<Held, V>(at.offsets[N], at.count);
      });
    }
  }

  /// Pack p of operand k.
  template <class T, class Place>
  GPUARRAY_DEVICE pack<T, V> load(int k, int p, const Place& at) const {
    if constexpr (element<T> && std::is_same_v<T, Held>) {
      if (arguments_.is_held[k]) return held_[p];
    }
    constexpr source from = std::is_same_v<T, Held> ? source::unknown : source::maybe_repeated;
    return operand(k).template load<T, V, from>(at.offsets[k], at.count);
  }

 private:
  [[nodiscard]] GPUARRAY_DEVICE operand_access operand(int k) const {
    return IsWide ? operand_access::wide(arguments_.operands[k].data) : arguments_.operands[k];
  }

  const fused_rows_arguments<N>& arguments_;
  place<N + 1, std::uint32_t> first_;
  pack<Held, V> held_[packs] = {};
};

/// What a binding gives for a thread's part of a row. Only what a later pass reads takes registers.
template <class Binding, int Packs, int V, bool = is_per_row<typename Binding::body>>
struct row_values {
  values_of_binding<Binding, V> packs[Packs];

  GPUARRAY_DEVICE auto at(int p) const { return packs[p]; }
};

template <class Binding, int Packs, int V>
struct row_values<Binding, Packs, V, true> {
  typename Binding::body::result value;

  [[nodiscard]] GPUARRAY_DEVICE row_values at(int /*p*/) const { return *this; }
  GPUARRAY_DEVICE auto get(int /*j*/) const { return value; }
};

/// Runs the bindings of a `let` in order, over one thread's part of a row.
template <bool IsWide, class Let, class... Outputs>
class row_runner;

template <bool IsWide, class Inputs, std::size_t... K, class... Bindings, class... Outputs>
class row_runner<IsWide, let<Inputs, std::index_sequence<K...>, Bindings...>, Outputs...> {
  using formula_type = let<Inputs, std::index_sequence<K...>, Bindings...>;
  using pass = passes<formula_type, type_at<0, Outputs...>>;
  static constexpr int width = row_pack_width<formula_type, Outputs...>;
  static constexpr int operands = operand_count<formula_type, Outputs...>;
  using part_type = row_part<typename pass::held, width, operands, IsWide>;

 public:
  GPUARRAY_DEVICE row_runner(const fused_rows_arguments<operands>& arguments,
                             const formula_type& formula, const operand_access* outputs,
                             std::uint32_t block)
      : arguments_(arguments), formula_(formula), outputs_(outputs), part_(arguments, block) {}

  GPUARRAY_DEVICE void run() {
    part_.hold();
    (run<K>(detail::get<K>(formula_.bodies)), ...);
  }

 private:
  template <int Number, class Body>
  GPUARRAY_DEVICE void run([[maybe_unused]] const Body& body) {
    if constexpr (Number == pass::last) {
      part_.cut_to(arguments_.output_cols);
      part_.for_each_pack([&](int p, const auto& at) {
        store_results<width, Outputs...>(body, prepare<Number>(p, at), outputs_, at);
      });
    } else if constexpr (work_of<Body> != work::elementwise) {
      detail::get<Number>(values_).value = reduce<Number>(body);
    } else if constexpr (is_per_row<Body>) {
      const place<operands + 1, std::uint32_t> nowhere{};
      detail::get<Number>(values_).value = evaluate(body, sources<Number>(0, nowhere), 0);
    }
  }

  template <int Number, class Place>
  GPUARRAY_DEVICE auto sources(int p, const Place& at) const {
    return packs_for<type_at<Number, Bindings...>>(
        [&](auto number) { return detail::get<decltype(number)::value>(values_).at(p); },
        [&](auto type, int number) {
          return part_.template load<typename decltype(type)::type>(sizeof...(Outputs) + number, p,
                                                                    at);
        });
  }

  template <int Number, int Pass, class Place>
  GPUARRAY_DEVICE void compute([[maybe_unused]] int p, [[maybe_unused]] const Place& at) {
    using body = typename type_at<Number, Bindings...>::body;
    if constexpr (Number < Pass && pass::template of<Number> == Pass && !is_per_row<body>) {
      detail::get<Number>(values_).packs[p] = evaluate_pack<width>(
          detail::get<Number>(formula_.bodies), sources<Number>(p, at), at.count);
    }
  }

  /// Computes pack p of all that a pass is the first to need, and gives the sources of its end.
  template <int Pass, class Place>
  GPUARRAY_DEVICE auto prepare(int p, const Place& at) {
    (compute<K, Pass>(p, at), ...);
    return sources<Pass>(p, at);
  }

  template <int Number, class Body>
  GPUARRAY_DEVICE auto reduce(const Body& body) {
    extern __shared__ __align__(16) std::uint64_t row_memory[];
    const auto& reducer = body.function.reducer;
    auto state = reducer.start();
    static_assert(sizeof state <= largest_state_bytes);
    part_.for_each_pack([&](int p, const auto& at) {
      const auto packs = prepare<Number>(p, at);
#pragma unroll
      for (int j = 0; j < width; ++j) {
        const auto value = [&] { return evaluate(detail::get<0>(body.arguments), packs, j); };
        add_if<true>(j == 0 || j < at.count, reducer, state, value,
                     at.index + j * arguments_.row.gap());
      }
    });
    // Taking turns between two buffers saves a barrier.
    buffer_ = arguments_.shared_words - buffer_;
    auto* const states = reinterpret_cast<decltype(state)*>(row_memory + buffer_);
    return reducer.finish(arguments_.teams.merge(reducer, state, states));
  }

  const fused_rows_arguments<operands>& arguments_;
  const formula_type& formula_;
  const operand_access* outputs_;
  part_type part_;
  tuple<row_values<Bindings, part_type::packs, width>...> values_;
  int buffer_ = 0;
};

/// A team loads a row once, runs each of the formula's reductions over it, and stores the result.
template <class Let, class... Outputs>
__global__ void __launch_bounds__((row_thread_bound<Let, held_t<Let, Outputs...>>))
    fused_rows_kernel(
        GPUARRAY_GRID_CONSTANT fused_rows_arguments<operand_count<Let, Outputs...>> arguments,
        GPUARRAY_GRID_CONSTANT Let formula) {
  row_runner<false, Let, Outputs...> runner(arguments, formula, arguments.operands, blockIdx.x);
  wait_for_previous_kernel();
  runner.run();
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
