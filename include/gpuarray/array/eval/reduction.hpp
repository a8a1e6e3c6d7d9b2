#pragma once

#include <gpuarray/array/eval/nested_reduction.hpp>
#include <gpuarray/array/eval/store.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Writes a reduction into a region of its shape, which may overlap the operands.
template <class T, class Reducer, bool KeepsDims, class Term>
void store_whole(const reducing<Reducer, KeepsDims>& function, const Term& whole,
                 const region& target, evaluation& temporaries) {
  if (target.size() == 0) return;
  const node& at = *whole.at;
  const dims& shape = at.operand_shape();
  const layout& given = target;
  const region kept = target.with(KeepsDims ? given : with_new_axes(given, at.axes, shape.size()));
  const region* const targets = &kept;
  auto values = detail::values_of(whole);
  using values_term = decltype(values);

  if constexpr (facts_of<values_term>.other_reductions == 1) {
    if (store_nested<T, false>(at, function.reducer, values, kept, temporaries)) return;
    if constexpr (values_term::wiring_type::merged) {
      if (store_nested<T, true>(at, function.reducer, values, kept, temporaries)) return;
    }
  }
  if (kept.shape == shape) {
    // With one element for each output, the reduction kernel would be all overhead.
    auto statement = detail::wrapped(to_outputs<T>{}, detail::wrapped(function, values));
    return store_elementwise<false, T>(temporaries, at.name, &targets, statement);
  }
  const auto launch = [&](const auto& formula, const region_list& inputs) {
    const safe_targets<T> written(&targets, inputs, may_overlap);
    const launch_operands operands = written.operands();
    launch_reduction<T>(
        at.name, shape, formula, function.reducer,
        plan_reduction(shape, operands.over(shape), at.axes, {}, Reducer::reports_index), operands);
    written.commit();
  };
  lowering<values_term, inlined::nothing>(temporaries, values)
      .template run<job::reduction>(0, launch);
}

/// Takes from an expression of `keepdims` reductions the axes that they kept.
template <class Result>
struct squeezing {
  using result = Result;
  static constexpr bool pure = true;
  static constexpr work needs = work::own_launch;
};

template <class T, class Result, class Term>
void store_whole(squeezing<Result> /*function*/, const Term& whole, const region& target,
                 evaluation& temporaries) {
  const layout kept = with_new_axes(target, whole.at->axes, whole.at->operand_shape().size());
  detail::store<T, false>(temporaries, target.with(kept), linked<0>(whole));
}

}  // namespace GPUARRAY_NAMESPACE::detail
