#pragma once

#include <gpuarray/backend/cuda/geometry.hpp>
#include <gpuarray/backend/cuda/kernels/pairs.hpp>
#include <gpuarray/backend/cuda/launch.hpp>
#include <gpuarray/plan/pairs.hpp>
#include <gpuarray/plan/program.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

template <class... Ts>
constexpr bool are_in_memory(type_list<Ts...> /*inputs*/) {
  return (element<Ts> && ...);
}

/// A position has no memory to fill a panel from. That also rules out fetches, which all read one.
template <class Formula>
inline constexpr bool tiles_pairs = [] {
  if constexpr (std::is_base_of_v<program_parts, Formula>) {
    return false;
  } else {
    return are_in_memory(typename Formula::inputs{}) &&
           Formula::inputs::size > first_inner_operand<Formula>;
  }
}();

/// How a plane of pairs is cut among blocks and threads. It depends on shapes and types alone, so
/// that results repeat.
class pairs_tiling {
 public:
  [[gnu::noinline]] pairs_tiling(const pairs_plan& plan, int side, int line_bytes)
      : plan_(plan), side_(side), line_bytes_(line_bytes) {
    // A larger team leaves a block fewer rows, and so room for more of the depth.
    for (std::int64_t team = wanted_team();; team *= 2) {
      shape_blocks(team);
      share_out();
      size_panels();
      const auto wanted = min_of<std::int64_t>(lengths_[loop::depth], tuning::pairs_least_depth);
      if (team >= square_team || (panel_depth_ >= wanted && !is_crowded())) break;
    }
  }

  /// Whether shared memory holds the panels, and the kernel's integers the counts.
  [[nodiscard]] bool fits() const {
    bool all = blocks() < settings().piece_limit && shared_bytes() <= tuning::shared_bytes_unasked;
    for (const std::int64_t each : plan_.plane.extents)
      all = all && each < settings().piece_limit / 2;
    return all;
  }

  /// The states that each output is left in.
  [[nodiscard]] std::int64_t shares() const { return plan_.shares * blocks_along(streamed()); }

  /// With several shares they go to `partials`, of which each has `outputs`.
  template <class Output, class Formula, class Reducer>
  void run(const queue& on, const Formula& formula, const Reducer& reducer, std::byte* partials,
           std::int64_t outputs) const {
    launch(on, GPUARRAY_KERNEL(pairs_kernel, Formula, Reducer, Output),
           static_cast<unsigned>(blocks()), {threads(), shared_bytes()},
           describe<operand_count<Formula, Output>>(partials, outputs), formula, reducer);
  }

 private:
  using loop = pairs_plan::loop;

  static constexpr std::int64_t square_team = 16;

  /// The longest of the fewest equal parts that are no longer than `most`.
  static std::int64_t evenly(std::int64_t length, std::int64_t most) {
    return ceil_div(length, ceil_div(length, most));
  }

  [[nodiscard]] std::int64_t extent(loop along) const { return plan_.plane.extents[along]; }
  [[nodiscard]] std::int64_t squares_along(loop along) const {
    return ceil_div(extent(along), side_);
  }
  [[nodiscard]] loop streamed() const { return plan_.reduces_cols ? loop::cols : loop::depth; }
  [[nodiscard]] int round_cols() const { return side_ << col_shift_; }
  [[nodiscard]] int threads() const {
    return static_cast<int>(lengths_[loop::rows] / side_) << col_shift_;
  }
  [[nodiscard]] std::int64_t blocks_along(loop along) const {
    return ceil_div(extent(along), lengths_[along]);
  }
  [[nodiscard]] std::int64_t blocks() const {
    return plan_.planes.size() * blocks_along(loop::cols) * blocks_along(loop::rows) *
           blocks_along(loop::depth) * blocks_along(loop::components);
  }

  /// Few members leave a block many rows to use each column that it copies, and merge quickly. More
  /// must fill the GPU where the columns are too few to share among blocks.
  [[nodiscard]] std::int64_t wanted_team() const {
    const std::int64_t row_squares = squares_along(loop::rows);
    if (!plan_.reduces_cols) return max_of(square_team, tuning::pairs_threads / row_squares);
    const std::int64_t work = extent(loop::cols) * extent(loop::depth);
    const int most = plan_.is_nested ? tuning::pairs_nested_team : tuning::pairs_team;
    const auto usual = min_of<std::int64_t>(work / tuning::pairs_member_work, most);
    const std::int64_t most_shares =
        ceil_div(work, std::int64_t{side_} * most * tuning::pairs_least_steps);
    const std::int64_t to_fill =
        tuning::pairs_enough_threads / row_squares / plan_.planes.size() / most_shares;
    const std::int64_t for_accuracy = extent(loop::cols) / side_ / (tuning::pairs_longest_run / 2);
    const std::int64_t for_block = tuning::pairs_threads / row_squares;
    return min_of<std::int64_t>(max_of(max_of(usual, to_fill), max_of(for_accuracy, for_block)),
                                warp_size);
  }

  /// A block has whole warps.
  void shape_blocks(std::int64_t team) {
    col_shift_ = shift_to_cover(team, squares_along(loop::cols));
    const int row_shift =
        shift_to_cover(squares_along(loop::rows), tuning::pairs_threads >> col_shift_);
    col_shift_ = max_of(col_shift_, shift_to_cover(warp_size) - row_shift);
    lengths_ = {round_cols(), side_ << row_shift, extent(loop::depth), 1};
    const int most_components = tuning::pairs_state_bytes / (threads() * line_bytes_);
    lengths_[loop::components] = evenly(extent(loop::components), max_of(most_components, 1));
  }

  /// Divides the reduced loop among blocks if they are few, or if one sum would grow too long.
  void share_out() {
    const std::int64_t unit = plan_.reduces_cols ? round_cols() : 1;
    const std::int64_t steps = ceil_div(extent(streamed()), unit);
    lengths_[streamed()] = steps * unit;
    const int wanted = plan_.reduces_cols ? tuning::pairs_blocks : tuning::pairs_square_blocks;
    const auto to_fill = max_of<std::int64_t>(wanted / blocks(), 1);
    const std::int64_t least =
        ceil_div(tuning::pairs_least_steps, plan_.reduces_cols ? extent(loop::depth) : 1);
    const std::int64_t most = tuning::pairs_longest_run;
    lengths_[streamed()] =
        unit * evenly(steps, min_of(max_of(ceil_div(steps, to_fill), least), most));
  }

  /// Panels take as much of the depth as they can, and then as many rounds.
  void size_panels() {
    panel_cols_ = round_cols();
    panel_depth_ =
        static_cast<int>(min_of<std::int64_t>(lengths_[loop::depth], tuning::pairs_panel_depth));
    while (panel_depth_ > 1 && is_crowded()) panel_depth_ /= 2;
    if (panel_depth_ < extent(loop::depth)) return;
    while (panel_cols_ < lengths_[loop::cols] && !is_crowded()) panel_cols_ *= 2;
    if (panel_cols_ > round_cols() && is_crowded()) panel_cols_ /= 2;
  }

  [[nodiscard]] bool is_crowded() const {
    return shared_bytes() >
           min_of(state_bytes() + tuning::pairs_panel_bytes, tuning::shared_bytes_unasked);
  }

  [[nodiscard]] int state_bytes() const {
    const auto components = static_cast<int>(lengths_[loop::components]);
    return components > 1 ? components * threads() * line_bytes_ : 0;
  }

  [[nodiscard]] loop steps_of(int k) const {
    return k < plan_.first_inner ? loop::components : loop::depth;
  }
  [[nodiscard]] int panel_steps(loop along) const {
    return along == loop::depth ? panel_depth_ : static_cast<int>(lengths_[along]);
  }

  /// Whether two inputs would fill their panels alike.
  [[nodiscard]] bool are_alike(int j, int k) const {
    const strided_operand& x = plan_.plane.operands[j];
    const strided_operand& y = plan_.plane.operands[k];
    const auto is_whole = [&](loop along) { return panel_steps(along) == extent(along); };
    return plan_.planes.operands[j] == plan_.planes.operands[k] &&
           x.strides[loop::cols] == y.strides[loop::cols] &&
           x.strides[loop::rows] == y.strides[loop::rows] &&
           x.strides[steps_of(j)] == y.strides[steps_of(k)] &&
           (steps_of(j) == steps_of(k) || (is_whole(loop::depth) && is_whole(loop::components) &&
                                           extent(loop::depth) == extent(loop::components)));
  }

  /// The panel of input `k`. It starts at `end`, which moves past it.
  [[nodiscard]] panel new_panel(int k, int& end) const {
    const strided_operand& input = plan_.plane.operands[k];
    panel made{};
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    made.data = reinterpret_cast<const char*>(plan_.planes.operands[k].origin);
    made.along_cols = input.strides[loop::cols] != 0;
    made.stride = input.strides[made.along_cols ? loop::cols : loop::rows];
    made.step_stride = input.strides[steps_of(k)];
    made.length = made.along_cols ? panel_cols_ : static_cast<int>(lengths_[loop::rows]);
    const int steps = made.step_stride == 0 ? 1 : panel_steps(steps_of(k));
    if (magnitude(made.step_stride) < magnitude(made.stride))
      made.neighbours_shift = shift_to_cover(steps, tuning::pairs_sector_elements);
    made.sweep_shift = shift_to_cover(made.length, threads() >> made.neighbours_shift);
    // The padding sends neighbouring steps to different banks.
    const int line = (made.length * input.itemsize / tuning::pack_bytes + 1) * tuning::pack_bytes;
    made.pitch = made.step_stride == 0 ? 0 : line;
    made.next_round = made.along_cols ? round_cols() * input.itemsize : 0;
    made.next_step = plan_.reduces_cols && !plan_.is_nested ? made.next_round : made.pitch;
    made.start = end;
    end += steps * line;
    return made;
  }

  [[nodiscard]] int operands() const { return static_cast<int>(plan_.plane.operands.size()) - 1; }

  /// Also fills in `panels`, if there are any.
  [[gnu::noinline]] int shared_bytes(panel* panels = nullptr) const {
    int end = state_bytes();
    for (int k = 1; k < operands(); ++k) {
      int lender = 1;
      while (!are_alike(lender, k)) ++lender;
      if (lender == k) {
        const panel made = new_panel(k, end);
        if (panels != nullptr) panels[k] = made;
      } else if (panels != nullptr) {
        panels[k] = panels[lender];
        panels[k].is_borrowed = true;
      }
    }
    return end;
  }

  [[nodiscard]] col_inputs inner_cols() const {
    const auto along_cols = [&](int k) { return plan_.plane.operands[k].strides[loop::cols] != 0; };
    for (int k = plan_.first_inner + 1; k < operands(); ++k) {
      if (along_cols(k) == along_cols(k - 1)) return col_inputs::any;
    }
    return along_cols(plan_.first_inner) ? col_inputs::even : col_inputs::odd;
  }

  template <int N>
  pairs_arguments<N> describe(std::byte* partials, std::int64_t outputs) const {
    pairs_arguments<N> made{};
    loop_nest planes = plan_.planes;
    made.leaves_states = partials != nullptr;
    if (made.leaves_states) {
      planes.operands[0] = planes.operands[N];
      planes.operands[0].origin = reinterpret_cast<std::intptr_t>(partials);
    }
    const strided_operand& output = plan_.plane.operands[made.leaves_states ? N : 0];
    made.output = make_access(output, 0, best_load(output, planes.operands[0], side_),
                              make_packing(extent(loop::cols), side_), planes.operands[0].origin);
    const auto divided = [&](loop along) {
      return divided_loop{static_cast<int>(extent(along)), static_cast<int>(lengths_[along]),
                          make_divider(blocks_along(along)), output.strides[along],
                          along == streamed() ? plan_.shares * outputs : 0};
    };
    made.cols = divided(loop::cols);
    made.rows = divided(loop::rows);
    made.depth = divided(loop::depth);
    made.components = divided(loop::components);
    shared_bytes(made.panels);
    made.reduces_cols = plan_.reduces_cols;
    made.inner_cols = inner_cols();
    made.teams = {col_shift_, 0};
    made.panel_cols = panel_cols_;
    made.panel_depth = panel_depth_;
    fill_indexer(made.planes, planes, make_packing(planes.extents[0], 1));
    return made;
  }

  const pairs_plan& plan_;
  int side_;
  int line_bytes_;
  int col_shift_ = 0;
  dims lengths_;  // that a block takes of each loop of the plane
  int panel_cols_ = 0;
  int panel_depth_ = 0;
};

template <class Formula, class Reducer>
pairs_tiling tile_pairs(const pairs_plan& plan) {
  constexpr int side = square_side<Formula, Reducer>;
  return {plan, side, sizeof(line_of_states<typename Reducer::state, side>)};
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
