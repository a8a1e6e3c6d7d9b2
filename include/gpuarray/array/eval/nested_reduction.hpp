#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <gpuarray/array/eval/growth.hpp>
#include <gpuarray/array/eval/lowering.hpp>
#include <gpuarray/array/eval/reduction_site.hpp>

// A reduction inside another, which each thread of the outer one's kernel runs by itself.
namespace GPUARRAY_NAMESPACE::detail {

/// Plans the reduction `outer`, whose formula has `inner` inside. The first `outer_count` operands
/// are its own.
inline reduction_plan plan_nested_reduction(const node& outer, const node& inner,
                                            const launch_operands& operands,
                                            std::size_t outer_count, bool in_order) {
  const dims& shape = outer.operand_shape();
  const dims& inner_shape = inner.operand_shape();
  const bool keeps_dims = inner.shape.size() == inner_shape.size();
  std::vector<strided_operand> strided = operands.over(shape, outer_count);
  std::vector<strided_operand> inside(outer_count, strided_over(inner_shape, footprint{}));
  for (std::size_t k = outer_count; k < operands.uses.size(); ++k) {
    inside.push_back(strided_over(inner_shape, *operands.uses[k].elements));
    strided.push_back(inside.back());
    dims& strides = strided.back().strides;
    strides = layout{inner.shape, keeps_dims ? strides : select(strides, ~inner.axes)}.strides_over(
        shape);
  }
  reduction_plan plan = plan_reduction(shape, strided, outer.axes, in_order);
  plan.first_inner = static_cast<int>(outer_count);
  plan.nested = as_inner(
      make_nest(inner_shape, std::move(inside), row_major_order(inner_shape.size()), inner.axes));
  return plan;
}

/// Whether `inner` should run inside the kernel of `outer`, rather than be stored.
inline bool is_worth_nesting(const node& outer, const node& inner) {
  const std::int64_t extent = select(inner.operand_shape(), inner.axes).product();
  return (inner.shape == outer.operand_shape() && extent <= tuning::nested_max_extent) ||
         (extent <= tuning::pairs_max_nested_extent && outgrows_operands(inner));
}

/// What a reduction reduces, as a term that is elementwise. An array has no node, and nor has the
/// reading of a stored step, so they borrow that of the reduction.
template <class Function, class Indices, class Input, class Wiring>
auto values_of(const term<indexed_call<Function, Indices, Input>, Wiring>& whole) {
  constexpr int link = Wiring::links_type::values[0];
  if constexpr (link < 0) {
    return term<Input, direct_wiring<link>>{whole.at, {}};
  } else if constexpr (work_of<typename step_in<Wiring, link>::body> == work::elementwise) {
    return linked<0>(whole);
  } else {
    return term<Input, Wiring>{whole.at, {}};
  }
}

template <bool Unshares, class Formula, class Wiring>
auto unshared_if(const term<Formula, Wiring>& values) {
  if constexpr (Unshares &&
                facts_of<term<Formula, Wiring>>.unshared_inputs <= tuning::nested_max_inputs) {
    return term<Formula, typename unshared<Wiring>::type>{values.at, values.formula};
  } else {
    return values;
  }
}

/// Runs one reduction in `given` inside the kernel that reduces those values, or declines.
///
/// No program runs nested. `Unshares` serves steps that are several nodes, by computing each use.
template <class T, bool Unshares, class Reducer, class Term>
bool store_nested(const reduction_site& site, const Reducer& reducer, const Term& given,
                  evaluation& temporaries) {
  auto values = detail::unshared_if<Unshares>(given);
  using outer_term = decltype(values);
  constexpr const auto& facts = facts_of<outer_term, inlined::one_reduction>;
  constexpr int step = facts.nestable;
  if constexpr (step >= 0) {
    using reduced_term = decltype(step_term<typename outer_term::wiring_type, step>({}));
    using inner_term =
        decltype(detail::unshared_if<Unshares>(detail::values_of(std::declval<reduced_term>())));
    if constexpr (facts_of<inner_term>.other_reductions == 0 &&
                  facts.inputs + facts_of<inner_term>.inputs <= tuning::nested_max_inputs) {
      lowering<outer_term, inlined::one_reduction> outer(temporaries, values);
      auto reduced =
          step_term<typename outer_term::wiring_type, step>(*outer.first_of(step).reached_by);
      if (temporaries.has(*reduced.at) || !is_worth_nesting(site.at, *reduced.at)) return false;
      inner_term inner_values = detail::unshared_if<Unshares>(detail::values_of(reduced));
      lowering<inner_term, inlined::nothing> inner(temporaries, inner_values);
      if (!outer.has_one_of_each() || !inner.has_one_of_each()) return false;

      nested_reduction<decltype(outer.as_let()), facts.binding_of[step],
                       decltype(reduced.formula.function.reducer), decltype(inner.as_let())>
          formula{outer.as_let(), reduced.formula.function.reducer, inner.as_let()};
      region_list inputs;
      outer.list_mentions(inputs);
      inner.list_mentions(inputs);
      return site.launch<T, facts.may_pair[step]>(
          formula, reducer, inputs, [&](const launch_operands& operands, reduction_plan& plan) {
            plan = plan_nested_reduction(site.at, *reduced.at, operands,
                                         first_inner_operand<decltype(formula)>,
                                         Reducer::reports_index);
            return plan.nested.rank() == 1;
          });
    }
  }
  return false;
}

/// A `keepdims` reduction inside is mostly a row's statistic, so that is compiled only for pairs.
template <class Term>
constexpr bool may_nest(bool keeps_dims) {
  using all = surveyed<Term, inlined::nothing>;
  constexpr int step = all::facts.nestable;
  if constexpr (step < 0) {
    return false;
  } else {
    return all::steps[step].needs == work::reduction || all::facts.expects_pairs(keeps_dims, step);
  }
}

template <class T, bool KeepsDims, class Reducer, class Term>
bool store_any_nested([[maybe_unused]] const reduction_site& site,
                      [[maybe_unused]] const Reducer& reducer, [[maybe_unused]] const Term& values,
                      [[maybe_unused]] evaluation& temporaries) {
  if constexpr (may_nest<Term>(KeepsDims)) {
    if (store_nested<T, false>(site, reducer, values, temporaries)) return true;
    if constexpr (Term::wiring_type::merged) {
      if (store_nested<T, true>(site, reducer, values, temporaries)) return true;
    }
  }
  return false;
}

}  // namespace GPUARRAY_NAMESPACE::detail
