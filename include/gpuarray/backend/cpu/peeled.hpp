#pragma once

#include <utility>
#include <vector>

#include <gpuarray/backend/cpu/elementwise.hpp>
#include <gpuarray/plan/peeling.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// A program copies each fetch straight into an output of its own.
template <class Let, class... Outputs>
inline constexpr bool gains_by_peeling =
    peeling<Let>::facts.element_fetches > int{sizeof...(Outputs)};

template <class... Outputs, class Whole, class Loading>
void run_peeled(const queue& on, const Whole& whole, const Loading& loading,
                const peeled_nest& plan) {
  run_elementwise<Outputs...>(on, loading, plan.interior);
  const auto run_box = [&](const dims& first, const dims& extents) {
    if (extents.product() == 0) return;
    std::vector<strided_operand> operands = plan.whole.operands;
    for (strided_operand& each : operands) each = advanced(each, first);
    run_elementwise<Outputs...>(on, whole,
                                make_nest(extents, std::move(operands), every_axis(first.size())));
  };
  dims first = plan.first;
  for (int axis = 0; axis < first.size(); ++axis) {
    dims before = plan.slab(axis);
    dims after = before;
    before[axis] = plan.first[axis];
    after[axis] -= plan.first[axis];
    first[axis] += plan.extents[axis];
    run_box(first, after);
    first[axis] = 0;
    run_box(first, before);
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
