#pragma once

#include <gpuarray/backend/cuda/kernels/panel.hpp>
#include <gpuarray/backend/cuda/kernels/reduce.hpp>

// Reductions over a plane of pairs, tiled as a product is. A thread takes a square of pairs, and
// reads one side of it from each input's panel.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// Which inputs of a formula lie along the columns: the even ones, the odd ones, or any. The last
/// costs a selection for most pairs and inputs.
enum class col_inputs : std::uint8_t { even, odd, any };

/// A thread keeps a state of the innermost reducer for each pair of its square.
template <class Formula, class Reducer>
inline constexpr int pair_bytes = sizeof(typename Reducer::state);
template <class Outer, int Slot, class Innermost, class Inner, class Reducer>
inline constexpr int pair_bytes<nested_reduction<Outer, Slot, Innermost, Inner>, Reducer> =
    max_of(sizeof(typename Innermost::state), sizeof(typename Reducer::state) / 4);

template <class Formula, class Reducer>
inline constexpr int square_side = pair_bytes<Formula, Reducer> <= 16 ? 4 : 2;

/// One loop of the plane, and the length that a block takes of it.
struct divided_loop {
  int extent;
  int length;
  divider blocks;
  std::int64_t output_stride;
  std::int64_t share_stride;  // from one block's states to the next

  /// Takes this loop's digit from the number of a block.
  GPUARRAY_DEVICE interval take(std::uint32_t& block, std::int64_t& output) const {
    const auto number = static_cast<int>(blocks.divide(block));
    output += number * (length * output_stride + share_stride);
    return interval{0, extent}.part(number * length, length);
  }
};

template <int N>
struct pairs_arguments {
  panel panels[N];        // the output has none
  operand_access output;  // or the partial states
  bool leaves_states;
  bool reduces_cols;
  col_inputs inner_cols;
  team_layout teams;  // of the threads that share rows, and take a round of columns together
  int panel_cols;
  int panel_depth;
  divided_loop cols, rows, depth, components;
  indexer<N, std::uint64_t> planes;
};

/// Pair (u, v) of a square, as the values of a formula.
template <class Packs, col_inputs Cols>
struct pair_element {
  const Packs& packs;
  const panel* panels;
  int u;
  int v;

  template <int K>
  GPUARRAY_DEVICE auto get() const {
    const bool along_cols =
        Cols == col_inputs::any ? panels[K].along_cols : K % 2 == static_cast<int>(Cols);
    return along_cols ? detail::get<K>(packs).get(v) : detail::get<K>(packs).get(u);
  }
};

template <class State, int Side>
struct alignas(16) line_of_states {
  State of[Side];
};

template <class Formula, class Reducer, class Output>
class pairs_runner {
  using state = typename Reducer::state;
  static constexpr int operands = operand_count<Formula, Output>;
  static constexpr bool takes_in_place = !element<state>;

 public:
  static constexpr int side = square_side<Formula, Reducer>;
  using line = line_of_states<state, side>;

  GPUARRAY_DEVICE pairs_runner(const pairs_arguments<operands>& arguments, const Reducer& reducer,
                               char* shared)
      : arguments_(arguments), reducer_(reducer), shared_(shared) {
    std::uint32_t block = blockIdx.x;
    cols_ = arguments.cols.take(block, output_);
    rows_ = arguments.rows.take(block, output_);
    depth_ = arguments.depth.take(block, output_);
    components_ = arguments.components.take(block, output_);
    home_ = arguments.planes.locate(block);
    output_ += static_cast<std::int64_t>(home_.offsets[0]) + row() * arguments.rows.output_stride;
  }

  /// States retire into the totals after each panel, which keeps sums accurate.
  GPUARRAY_DEVICE void run(const Formula& formula) const {
    line square[side];
    for (line& each : square) each = started(reducer_);
    line totals = started(reducer_);
    const bool by_rounds = arguments_.reduces_cols;
    int left = by_rounds ? side : cols_.size() - col();

    for_each_part(cols_, arguments_.panel_cols, [&](interval cols) {
      for_each_part(depth_, arguments_.panel_depth, [&](interval steps) {
        fill_panels(cols, steps);
        add_panels(formula, cols, steps, left, square, totals);
      });
      if (!by_rounds) return;
      retire(square, {0, left}, totals);
      for (line& each : square) each = started(reducer_);
    });
    if (by_rounds) return deliver_rows(totals, 0);
    deliver_square(square);
  }

  /// A square of inner reductions serves all components, whose states take turns in registers.
  GPUARRAY_DEVICE void run_nested(const Formula& formula) const {
    const int components = components_.size();
    line* const waiting = reinterpret_cast<line*>(shared_) + threadIdx.x;
    const auto seat = [&](unsigned number) -> line& {
      return waiting[std::size_t{number} * blockDim.x];
    };
    line totals = started(reducer_);
#pragma unroll 1
    for (int other = 1; other < components; ++other) seat(other) = totals;
    int component = 0;
    const auto turn = [&] {
      if (components == 1) return;
      seat(component) = totals;
      component = component + 1 == components ? 0 : component + 1;
      totals = seat(component);
    };

    for_each_part(cols_, arguments_.panel_cols, [&](interval cols) {
#pragma unroll 1
      for (int round = 0, rounds = rounds_in(cols); round < rounds; ++round) {
        const int first = cols.first + round * round_cols() + col();
        line_of_states<decltype(formula.reducer.start()), side> inner[side];
        reduce_inner(formula, cols, round, inner);
        walk<1, decltype(formula.outer), false>(round, components, [&](const auto& value) {
          // A sum of short sums is more accurate. Larger states are slow to merge.
          line added = takes_in_place ? totals : started(reducer_);
          for_each_pair([&](int u, int v) {
            const bool exists = v < cols.end - first;
            if (!may_compute(u, exists)) return;
            Formula filled = formula;
            filled.set_inner(formula.reducer.finish(inner[u].of[v]));
            add_if<true>(
                exists, reducer_, added.of[u], [&] { return value(filled.outer, u, v); },
                first + v);
          });
          for_each_of<side>([&](int u) {
            totals.of[u] = takes_in_place ? added.of[u] : reducer_.merge(totals.of[u], added.of[u]);
          });
          turn();
        });
      }
    });
#pragma unroll 1
    for (int done = 0; done < components; ++done, turn()) deliver_rows(totals, done);
  }

 private:
  [[nodiscard]] GPUARRAY_DEVICE int round_cols() const {
    return side << arguments_.teams.size_shift;
  }
  [[nodiscard]] GPUARRAY_DEVICE int rounds_in(interval cols) const {
    return ((cols.size() - 1) / side >> arguments_.teams.size_shift) + 1;
  }
  [[nodiscard]] GPUARRAY_DEVICE int col() const {
    return side * static_cast<int>(threadIdx.x & (arguments_.teams.size() - 1));
  }
  [[nodiscard]] GPUARRAY_DEVICE int row() const {
    return side * static_cast<int>(threadIdx.x >> arguments_.teams.size_shift);
  }

  /// Only a user's functor must be kept from the pairs past the ends.
  [[nodiscard]] GPUARRAY_DEVICE bool may_compute(int u, bool col_exists) const {
    return (Formula::pure && Reducer::pure) || (col_exists && u < rows_.size() - row());
  }

  template <class Any>
  GPUARRAY_DEVICE static auto started(const Any& reducer) {
    line_of_states<decltype(reducer.start()), side> states;
    for_each_of<side>([&](int j) { states.of[j] = reducer.start(); });
    return states;
  }

  template <class Act>
  GPUARRAY_DEVICE static void for_each_pair(const Act& act) {
    for_each_of<side>([&](int v) { for_each_of<side>([&](int u) { act(u, v); }); });
  }

  template <class Act>
  GPUARRAY_DEVICE static void for_each_part(interval all, int length, const Act& act) {
#pragma unroll 1
    do {
      act(all.part(all.first, length));
      all.first += length;
    } while (all.size() > 0);
  }

  /// The panels along the rows stay, unless the depth takes several.
  GPUARRAY_DEVICE void fill_panels(interval cols, interval steps) const {
    const bool rows_stay = cols.first > cols_.first && steps.size() == depth_.size();
    __syncthreads();
    make_each<typename Formula::inputs>([&](auto type, auto number) {
      constexpr int k = 1 + decltype(number)::value;
      const panel& each = arguments_.panels[k];
      if (!each.is_borrowed && (each.along_cols || !rows_stay)) {
        each.fill<bits_t<typename decltype(type)::type>>(
            shared_, home_.offsets[k], each.along_cols ? cols : rows_,
            k < first_inner_operand<Formula> ? components_ : steps);
      }
      return k;
    });
    wait_for_shared_copies();
  }

  /// Calls `use(value)` at `count` steps through the panels from `First` on, where `value(body, u,
  /// v)` applies a formula like `Body`. For a small innermost one, the loop has a version for each
  /// way in which its inputs usually lie.
  template <int First, class Body, bool IsInnermost, class Use>
  GPUARRAY_DEVICE void walk(int round, int count, const Use& use) const {
    constexpr int inputs = Body::inputs::size;
    if constexpr (IsInnermost && inputs <= tuning::pairs_few_inputs && inputs % 2 == 0) {
      if (arguments_.inner_cols == col_inputs::even)
        return walk_with<col_inputs::even, First, Body>(round, count, use);
      if (arguments_.inner_cols == col_inputs::odd)
        return walk_with<col_inputs::odd, First, Body>(round, count, use);
    }
    if constexpr (!IsInnermost || inputs > 2)
      walk_with<col_inputs::any, First, Body>(round, count, use);
  }

  template <col_inputs Cols, int First, class Body, class Use>
  GPUARRAY_DEVICE void walk_with(int round, int count, const Use& use) const {
    const panel* const panels = arguments_.panels + First;
    auto cursors = make_each<typename Body::inputs>([&](auto type, int k) {
      constexpr int size = sizeof(typename decltype(type)::type);
      return panels[k].start + round * panels[k].next_round +
             (panels[k].along_cols ? col() : row()) * size;
    });
#pragma unroll 1
    do {
      const auto packs = make_each<typename Body::inputs>([&](auto type, auto number) {
        int& cursor = detail::get<decltype(number)::value>(cursors);
        const char* const at = shared_ + cursor;
        cursor += panels[number].next_step;
        return *reinterpret_cast<const pack<typename decltype(type)::type, side>*>(at);
      });
      use([&](const Body& body, int u, int v) {
        return body.template at<0>(pair_element<decltype(packs), Cols>{packs, panels, u, v});
      });
    } while (--count > 0);
  }

  GPUARRAY_DEVICE void retire(const line (&square)[side], interval cols, line& totals) const {
    for_each_pair([&](int u, int v) {
      if (cols.first <= v && v < cols.end)
        totals.of[u] = reducer_.merge(totals.of[u], square[u].of[v]);
    });
  }

  /// The states that a last, partial round would spoil retire before it, so that the loop tests no
  /// column. Only the first `left` columns of the square go on.
  GPUARRAY_DEVICE void add_panels(const Formula& formula, interval cols, interval steps, int& left,
                                  line (&square)[side], line& totals) const {
    const bool by_rounds = arguments_.reduces_cols;
    const int whole = by_rounds ? cols.size() / side >> arguments_.teams.size_shift : 0;
#pragma unroll 1
    for (int round = 0, count = 0; round < rounds_in(cols); round += count) {
      const int first = round * round_cols() + col();
      if (by_rounds && round == whole) {
        left = cols.size() - first;
        retire(square, {left, side}, totals);
      }
      count = by_rounds ? built_in::max(whole - round, 1) : steps.size();
      add_steps(formula, round, count, by_rounds ? cols.first + first : steps.first, left, square);
    }
  }

  GPUARRAY_DEVICE void add_steps(const Formula& formula, int round, int count, int index, int left,
                                 line (&square)[side]) const {
    const bool by_rounds = arguments_.reduces_cols;
    walk<1, Formula, true>(round, count, [&](const auto& value) {
      for_each_pair([&](int u, int v) {
        if (!may_compute(u, v < left)) return;
        square[u].of[v] = reducer_.add(square[u].of[v], value(formula, u, v),
                                       static_cast<unsigned>(index + (by_rounds ? v : 0)));
      });
      index += by_rounds ? round_cols() : 1;
    });
  }

  /// Panels that hold only part of the depth hold a single round.
  template <class Line>
  GPUARRAY_DEVICE void reduce_inner(const Formula& formula, interval cols, int round,
                                    Line (&square)[side]) const {
    for_each_of<side>([&](int u) { square[u] = started(formula.reducer); });
    const int left = cols.size() - round * round_cols() - col();
    for_each_part(depth_, arguments_.panel_depth, [&](interval steps) {
      if (round == 0) fill_panels(cols, steps);
      int index = steps.first;
      const auto add = [&](const auto& value) {
        for_each_pair([&](int u, int v) {
          if (may_compute(u, v < left))
            square[u].of[v] =
                formula.reducer.add(square[u].of[v], value(formula.inner, u, v), index);
        });
        ++index;
      };
      walk<first_inner_operand<Formula>, decltype(formula.inner), true>(round, steps.size(), add);
    });
  }

  GPUARRAY_DEVICE void deliver(std::int64_t offset, const state& total) const {
    if (arguments_.leaves_states) {
      reinterpret_cast<state*>(arguments_.output.data)[offset] = total;
    } else {
      write_result<Output>(arguments_.output.template address<Output>(offset), reducer_, total);
    }
  }

  GPUARRAY_DEVICE void deliver_rows(line totals, int component) const {
    const team_layout teams{arguments_.teams.size_shift, 0};
    const std::int64_t first = output_ + component * arguments_.components.output_stride;
#pragma unroll 1
    for (int u = 0; u < side; ++u) {
      const state total = teams.merge_in_warp(reducer_, totals.of[0], teams.size());
      if (col() == 0 && row() + u < rows_.size())
        deliver(first + u * arguments_.rows.output_stride, total);
      for_each_of<side - 1>([&](int j) { totals.of[j] = totals.of[j + 1]; });
    }
  }

  GPUARRAY_DEVICE void deliver_square(line (&square)[side]) const {
    const std::int64_t col_stride = arguments_.cols.output_stride;
    const int count = cols_.size() - col();
    std::int64_t first = output_ + col() * col_stride;
#pragma unroll 1
    for (int u = row(); u < built_in::min(row() + side, rows_.size()); ++u) {
      if (!arguments_.leaves_states) {
        store_finished<Output>(arguments_.output, static_cast<std::uint64_t>(first), count,
                               reducer_, square[0].of);
      } else {
        for_each_of<side>([&](int v) {
          if (v < count) deliver(first + v * col_stride, square[0].of[v]);
        });
      }
      first += arguments_.rows.output_stride;
      for_each_of<side - 1>([&](int j) { square[j] = square[j + 1]; });
    }
  }

  const pairs_arguments<operands>& arguments_;
  const Reducer& reducer_;
  char* shared_;
  interval cols_, rows_, depth_, components_;
  place<operands, std::uint64_t> home_;
  std::int64_t output_ = 0;
};

/// Blocks fill their panels while others compute, so a small formula trades registers for one more.
template <class Formula, class Reducer>
inline constexpr int pairs_blocks_at_once =
    pair_bytes<Formula, Reducer> <= 4 && Formula::inputs::size <= tuning::pairs_few_inputs ? 3 : 2;

template <class Formula, class Reducer, class Output>
__global__ void __launch_bounds__(tuning::pairs_threads, pairs_blocks_at_once<Formula, Reducer>)
    pairs_kernel(GPUARRAY_GRID_CONSTANT pairs_arguments<operand_count<Formula, Output>> arguments,
                 GPUARRAY_GRID_CONSTANT Formula formula, GPUARRAY_GRID_CONSTANT Reducer reducer) {
  extern __shared__ uint4 panel_memory[];
  const pairs_runner<Formula, Reducer, Output> runner(arguments, reducer,
                                                      reinterpret_cast<char*>(panel_memory));
  wait_for_previous_kernel();
  if constexpr (is_nested<Formula>) {
    runner.run_nested(formula);
  } else {
    runner.run(formula);
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
