#pragma once

#include <type_traits>
#include <utility>

#include <gpuarray/ops/products/multiply.hpp>

// Sums over regions as one reduction, which takes all strides as they are.
namespace GPUARRAY_NAMESPACE::detail {

/// Sums `terms` of the operands after the first, which has length 1 along the axes that are summed.
/// They broadcast to `shape`, and the first overlaps no other.
template <class T, class Formula>
void launch_sum(const char* name, const dims& shape, const Formula& terms,
                launch_operands operands) {
  using sum = product_sum_t<T>;
  axis_set summed;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (operands.uses.front().elements->shape[axis] == 1) summed.insert(axis);
  }
  reduction_plan plan = plan_reduction(shape, operands.over(shape), summed, false);
  // Writing `sum` where the sizes agree lets this share the kernel of a long `matmul`.
  using output = std::conditional_t<sizeof(T) == sizeof(sum), sum, T>;
  launch_reduction<output>(name, shape, terms, fold<sum, summing>{0}, std::move(plan),
                           std::move(operands));
}

/// The three regions have one rank, and some elements.
template <class T>
void store_summed_products(const char* name, const region& target, const region& a,
                           const region& b) {
  using sum = product_sum_t<T>;
  using products = call<typed<op::multiply, sum, sum, sum>, input<T>, input<T>>;
  launch_sum<T>(name, broadcast_shapes(name, a.shape, b.shape), products{},
                {writing(target), reading(a), reading(b)});
}

}  // namespace GPUARRAY_NAMESPACE::detail
