#pragma once

#include <cstdint>
#include <utility>

#include <gpuarray/array/eval/targets.hpp>
#include <gpuarray/plan/pairs.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Runs a reduction by the tiled kernel, if the back end has one and the plan has a plane of pairs.
template <class Output, class Formula, class Reducer>
bool launch_pairs([[maybe_unused]] const node& at, [[maybe_unused]] const Formula& formula,
                  [[maybe_unused]] const Reducer& reducer,
                  [[maybe_unused]] const reduction_plan& plan,
                  [[maybe_unused]] launch_operands& operands) {
  if constexpr (backend::tiles_pairs<Formula>) {
    pairs_plan pairs;
    if (plan.is_small() || !pairs_planner(plan).find(pairs, Reducer::reports_index)) return false;
    const auto tiling = backend::tile_pairs<Formula, Reducer>(pairs);
    const std::int64_t shares = tiling.shares();
    const std::int64_t outputs = plan.kept.size();
    const bool can_merge =
        max_of(shares, outputs) < settings().piece_limit && !is_in_callers_capture();
    if (!tiling.fits() || (shares > 1 && !can_merge)) return false;
    const region scratch = allocate(layout::row_major(shares > 1 ? shares * outputs : 0),
                                    sizeof(typename Reducer::state));
    operands.uses.push_back(as_scratch(scratch));
    operation work(at.name, at.operand_shape(), operands.uses);
    tiling.template run<Output>(work.launch(), formula, reducer, scratch.data(), outputs);
    if (shares > 1)
      backend::run_second_stage<Output>(work.launch(), reducer, plan.kept, scratch.data(), shares);
    return true;
  } else {
    return false;
  }
}

/// A reduction, and where it goes. The target keeps the reduced axes, and may overlap the operands.
/// For a `zipped` reducer it holds positions in `results`, and those must not overlap the operands.
struct reduction_site {
  const node& at;
  const region& target;
  use_list results = {};

  /// `make_plan(operands, plan)` may decline. Only `MayPair` compiles the tiled kernel.
  template <class T, bool MayPair, class Formula, class Reducer>
  bool launch(const Formula& formula, const Reducer& reducer, const region_list& inputs,
              callback<bool(const launch_operands&, reduction_plan&)> make_plan) const {
    const auto run = [&](launch_operands operands) {
      reduction_plan plan;
      if (!make_plan(operands, plan)) return false;
      for (const use& each : results) operands.uses.push_back(each);
      if constexpr (MayPair) {
        if (launch_pairs<T>(at, formula, reducer, plan, operands)) return true;
      }
      launch_reduction<T>(at.name, at.operand_shape(), formula, reducer, std::move(plan), operands);
      return true;
    };
    const region* const targets = &target;
    if constexpr (element<T>) {
      const safe_targets<T> written(&targets, inputs, may_overlap);
      const bool has_run = run(written.operands());
      if (has_run) written.commit();
      return has_run;
    } else {
      return run({&targets, 1, inputs});
    }
  }

  template <class T, bool MayPair, class Formula, class Reducer>
  void launch(const Formula& formula, const Reducer& reducer, const region_list& inputs) const {
    const dims& shape = at.operand_shape();
    launch<T, MayPair>(
        formula, reducer, inputs, [&](const launch_operands& operands, reduction_plan& plan) {
          plan = plan_reduction(shape, operands.over(shape), at.axes, Reducer::reports_index);
          return true;
        });
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
