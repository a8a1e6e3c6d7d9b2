#pragma once

#include <gpuarray/backend/cuda/geometry.hpp>
#include <gpuarray/backend/cuda/kernels/fused_rows.hpp>
#include <gpuarray/backend/cuda/program.hpp>
#include <gpuarray/plan/fused_rows.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

inline bool same_elements(const fused_rows_plan& plan, int a, int b) {
  const auto alike = [&](const loop_nest& nest) {
    const strided_operand& x = nest.operands[a];
    const strided_operand& y = nest.operands[b];
    return x.origin == y.origin && x.itemsize == y.itemsize && x.strides == y.strides;
  };
  return alike(plan.rows) && alike(plan.row);
}

/// Among the inputs that `can_hold` allows, the one that saves the most loads by being held.
template <int N>
int choose_held(const fused_rows_plan& plan, const bool (&can_hold)[N]) {
  int best = 0;
  int best_score = 0;
  for (int k = 0; k < N; ++k) {
    if (!can_hold[k]) continue;
    // A broadcast input stays in the cache anyway.
    const bool broadcast = plan.rows.operands[k].strides[0] * plan.row.operands[k].strides[0] == 0;
    int score = broadcast ? 0 : N;
    for (int other = 0; other < N; ++other) {
      score += can_hold[other] && same_elements(plan, k, other) ? 1 : 0;
    }
    if (score > best_score) {
      best = k;
      best_score = score;
    }
  }
  return best;
}

/// The smallest team that holds a row, but enough neighbours for their loads to coalesce.
inline int team_shift_for(std::int64_t cols, bool along_row) {
  const int to_hold = shift_to_cover(ceil_div(cols, tuning::fused_thread_elements));
  const int to_coalesce = shift_to_cover(ceil_div(cols, tuning::fused_least_thread_elements),
                                         along_row ? tuning::fused_neighbours : 1);
  return max_of(to_hold, to_coalesce);
}

/// A block holds whole teams, and a warp's worth side by side if they interleave.
inline int threads_for(int members, bool along_row) {
  const int least = along_row ? members : members * warp_size;
  return max_of(least, tuning::fused_min_threads);
}

template <int N>
fused_rows_arguments<N> describe_rows(fused_rows_plan plan, const bool (&can_hold)[N], int width,
                                      int size_shift, int threads) {
  fused_rows_arguments<N> arguments{};
  const int held = choose_held(plan, can_hold);
  for (int k = 0; k < N; ++k) arguments.is_held[k] = can_hold[k] && same_elements(plan, k, held);
  plan.rows.operands.push_back(plan.rows.operands[held]);
  plan.row.operands.push_back(plan.row.operands[held]);

  pack_load best[N + 1];
  bool interleaved = false;
  for (int k = 0; k <= N; ++k) {
    best[k] = best_load(plan.row.operands[k], plan.rows.operands[k], width);
    interleaved = interleaved || best[k] == pack_load::elements;
  }
  const std::int64_t cols = plan.row.size();
  const int members = 1 << size_shift;
  arguments.teams = {size_shift, plan.along_row ? 0 : shift_to_cover(threads) - size_shift};
  arguments.row =
      make_packing(cols, width, interleaved && plan.along_row, min_of(members, warp_size));
  const int states = members == 1 ? 0 : (plan.along_row ? threads / warp_size : threads);
  arguments.shared_words = states * largest_state_bytes / 8;
  for (int k = 0; k <= N; ++k) {
    arguments.operands[k] =
        make_access(plan.row.operands[k], 0, best[k], arguments.row, plan.rows.operands[k].origin);
  }
  arguments.output_cols = static_cast<int>(plan.output_cols);
  arguments.cols_between_packs = width * members;
  arguments.count_between_packs = arguments.cols_between_packs / arguments.row.gap();
  copy_strides(arguments.col_strides, plan.row, 0);
  copy_strides(arguments.pack_strides, plan.row, 0, arguments.cols_between_packs);
  fill_indexer(arguments.rows, plan.rows, make_packing(plan.rows.extents[0], 1));
  return arguments;
}

template <class Formula, class... Outputs>
auto describe_fused_rows(const fused_rows_plan& plan, int size_shift, int threads) {
  return [&]<class... Inputs>(type_list<Inputs...>) {
    // No output is held: `is_void_v` only gives a `false` for each.
    const bool can_hold[] = {std::is_void_v<Outputs>...,
                             std::is_same_v<Inputs, held_t<Formula, Outputs...>>...};
    return describe_rows(plan, can_hold, row_pack_width<Formula, Outputs...>, size_shift, threads);
  }(typename Formula::inputs{});
}

template <class... Outputs, class Formula>
void run_fused_rows(const queue& on, const Formula& formula, const fused_rows_plan& plan) {
  const int size_shift = team_shift_for(plan.row.size(), plan.along_row);
  const int members = 1 << size_shift;
  const int threads = threads_for(members, plan.along_row);
  const auto arguments = describe_fused_rows<Formula, Outputs...>(plan, size_shift, threads);
  const auto blocks = static_cast<unsigned>(ceil_div(plan.rows.size(), threads / members));
  launch(on, GPUARRAY_KERNEL(fused_rows_kernel, Formula, Outputs...), blocks,
         {threads, 2 * 8 * arguments.shared_words}, arguments, formula);
}

template <class... Outputs, class... Kinds>
void run_fused_rows(const queue& on, const program<Kinds...>& parts, const fused_rows_plan& plan) {
  program_loops loops{plan.rows, plan.row, plan.output_cols, plan.along_row};
  loops.most_members = tuning::fused_max_threads / (plan.along_row ? 1 : warp_size);
  loops.holds_row = true;
  loops.shares = 1;
  program_launch(parts, code_of<Outputs...>(parts), loops).run(on);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
