#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <gpuarray/array/eval/store.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Runs `plan` in pieces that kernels can index, with a second stage if it has several shares.
template <class Output, class Formula, class Reducer>
void launch_reduction(const char* name, const dims& shape, const Formula& formula,
                      const Reducer& reducer, reduction_plan plan, launch_operands operands) {
  constexpr std::int64_t state_bytes = sizeof(typename Reducer::state);
  small_vector<loop_nest, 1> parts;
  for_each_piece(plan.reduced, narrow::indices,
                 [&](const loop_nest& part) { parts.push_back(part); });
  plan.shares = choose_shares(plan, parts.front().size(), state_bytes);
  const std::int64_t all_shares = plan.shares * static_cast<std::int64_t>(parts.size());
  const region scratch =
      allocate(layout::row_major(all_shares > 1 ? all_shares * plan.kept.size() : 0), state_bytes);
  operands.uses.push_back(writing(scratch));

  operation work(name, shape, operands.uses);
  const loop_nest kept = std::move(plan.kept);
  for_each_piece(kept, narrow::indices, [&](const loop_nest& outputs) {
    plan.kept = outputs;
    plan.partials = scratch.data();
    plan.first_index = 0;
    for (const loop_nest& part : parts) {
      plan.reduced = part;
      backend::run_reduction<Output>(work.launch(), formula, reducer, plan);
      if (all_shares == 1) return;
      plan.partials += plan.shares * outputs.size() * state_bytes;
      plan.first_index += part.size();
    }
    backend::run_second_stage<Output>(work.launch(), reducer, outputs, scratch.data(), all_shares);
  });
}

/// Plans a reduction whose formula has `inner` inside, over the shape of the operand of `inner`.
/// `strided` and `axes` come over the shape of its result.
inline reduction_plan plan_nested_reduction(const lowering& found,
                                            std::vector<strided_operand> strided, axis_set axes,
                                            bool in_order) {
  const lowering::reduction& inner = found.reductions.front();
  const dims& shape = *inner.operand_shape;
  for (strided_operand& each : strided)
    each.strides = interleave(each.strides, inner.axes, shape.size(), 0);
  for (std::size_t k = inner.first_input; k < inner.end_input; ++k) {
    strided[1 + k] = strided_over(shape, *found.inputs[k]);
  }
  axis_set outer_axes;
  for (int axis = 0, kept = 0; axis < shape.size(); ++axis) {
    if (!inner.axes.contains(axis) && axes.contains(kept++)) outer_axes.insert(axis);
  }
  return plan_reduction(shape, strided, outer_axes, inner.axes, in_order);
}

inline dims reduced_shape(const dims& shape, axis_set axes, bool keeps_dims) {
  const dims kept = select(shape, ~axes);
  return keeps_dims ? interleave(kept, axes, shape.size(), 1) : kept;
}

/// `Operand` reduced over some of its axes. Its values are never stored.
template <class Element, class Reducer, class Operand, bool KeepsDims>
class reduction : public materialized<reduction<Element, Reducer, Operand, KeepsDims>, Element> {
 public:
  static constexpr tree_traits traits =
      KeepsDims ? tree_traits{false, Operand::traits.row_reductions + 1}
                : tree_traits{false, 0, 1, Operand::traits.other_reductions > 0};

  reduction(const char* name, Operand operand, axis_set axes, const Reducer& reducer)
      : reduction::materialized(name, reduced_shape(shape_of(operand), axes, KeepsDims)),
        operand_(std::move(operand)),
        reducer_(reducer),
        axes_(axes) {}

  using reduction::materialized::operator=;

  template <inlined Inlined>
  auto lower(lowering& into) const {
    if constexpr (Inlined != (KeepsDims ? inlined::row_reductions : inlined::other_reductions)) {
      return reduction::materialized::template lower<Inlined>(into);
    } else {
      const std::size_t first_input = into.inputs.size();
      constexpr inlined inside = KeepsDims ? Inlined : inlined::nothing;
      const auto formula = operand_.template lower<inside>(into);
      into.reductions.push_back({this->id(), &shape_of(operand_), &shape_of(*this), axes_,
                                 first_input, into.inputs.size()});
      int number = 0;
      while (into.reductions[number].id != this->id()) ++number;
      const bool repeats = number + 1 < static_cast<int>(into.reductions.size());
      return reduced<Reducer, std::remove_const_t<decltype(formula)>>{
          reducer_, formula, number, repeats, {}};
    }
  }

  template <class T>
  void store(const region& target, evaluation& temporaries) const {
    if (target.size() == 0) return;
    const layout& given = target;
    const region kept =
        target.with(KeepsDims ? given : with_new_axes(given, axes_, shape_of(operand_).size()));
    if constexpr (Operand::traits.other_reductions == 1 && !Operand::traits.reduces_twice) {
      if (try_store<T, inlined::other_reductions>(kept, temporaries)) return;
    }
    try_store<T, inlined::nothing>(kept, temporaries);
  }

 private:
  /// `target` keeps the reduced axes. Declines only if an inlined reduction is broadcast, or too
  /// long for one thread.
  template <class T, inlined Inlined>
  bool try_store(const region& target, evaluation& temporaries) const {
    lowering found{temporaries};
    const auto formula = operand_.template lower<Inlined>(found);
    const dims& shape = shape_of(operand_);
    const region* const targets = &target;
    const safe_targets<T> written(&targets, found.inputs, may_overlap);
    const launch_operands operands = written.operands();
    const auto launch = [&](reduction_plan plan) {
      launch_reduction<T>(this->name(), shape, formula, reducer_, std::move(plan), operands);
    };
    if constexpr (Inlined == inlined::other_reductions) {
      const lowering::reduction& inner = found.reductions.front();
      if (*inner.shape != shape || temporaries.find(inner.id) != nullptr) return false;
      auto plan = plan_nested_reduction(found, operands.over(shape), axes_, Reducer::reports_index);
      if (plan.nested.rank() != 1 || plan.nested.size() > tuning::nested_max_extent) return false;
      launch(std::move(plan));
    } else if (target.shape != shape) {
      launch(plan_reduction(shape, operands.over(shape), axes_, {}, Reducer::reports_index));
    } else {
      // With one element for each output, the reduction kernel would be all overhead.
      using inner = reduced<Reducer, std::remove_const_t<decltype(formula)>>;
      const call<to_outputs<T>, inner> root{{}, {{inner{reducer_, formula, 0, false, {}}}}};
      launch_elementwise<false, T>(this->name(), over_lone_elements{root}, operands);
    }
    written.commit();
    return true;
  }

  Operand operand_;
  Reducer reducer_;
  axis_set axes_;
};

/// An expression of `keepdims` reductions, less the axes that they kept.
template <class Operand>
class squeezed : public materialized<squeezed<Operand>, value_t<Operand>> {
 public:
  squeezed(const char* name, Operand operand, axis_set axes)
      : squeezed::materialized(name, select(shape_of(operand), ~axes)),
        operand_(std::move(operand)),
        axes_(axes) {}

  using squeezed::materialized::operator=;

  template <class T>
  void store(const region& target, evaluation& temporaries) const {
    const layout kept = with_new_axes(target, axes_, shape_of(operand_).size());
    detail::store<T, false>(temporaries, target.with(kept), operand_);
  }

 private:
  Operand operand_;
  axis_set axes_;
};

}  // namespace GPUARRAY_NAMESPACE::detail
