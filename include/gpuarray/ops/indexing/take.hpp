#pragma once

#include <cstdint>

#include <gpuarray/array/creation.hpp>
#include <gpuarray/functors/indexing/checks.hpp>
#include <gpuarray/ops/indexing/index_check.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

/// The marked expression of the elements of `e` that indices pick.
template <class E, class... Indices>
auto gathered(const picking& how, const E& e, const Indices&... indices) {
  using route = along_axes<Indices::rule...>;
  how.check_not_empty<Indices::rule...>(e.shape());
  node model(how.name, how.shape);
  detail::add_check(model, how, e.shape(), indices...);
  const auto describe = [&](const layout& leaf, fetch_plan<route>& plan) {
    plan.route = how.route<Indices::rule...>(leaf);
    return how.starts(leaf);
  };
  return detail::as_expression<value_t<E>, true>(
      detail::fetched<route>(model, detail::as_elementwise(term_of(e)), describe,
                             detail::as_step<unnamed>(how.aligned(indices))...));
}

inline picking taking(const char* name, const dims& source, const dims& indices,
                      std::int64_t axis) {
  const int along = checked_axis(name, axis, source.size());
  return picking::at(name, source, along, indices, along);
}

template <class E, class Index>
auto taken(const char* name, const E& e, const Index& index, std::int64_t axis) {
  return detail::gathered(taking(name, e.shape(), index.values.shape(), axis), e, index);
}

/// What a call that moves data gives: its lazy form if one of `Operands` is marked, or else a
/// snapshot of that.
template <class... Operands, class E>
auto unless_marked(const char* name, const E& lazy_form) {
  if constexpr ((marked<Operands> || ...)) {
    return lazy_form;
  } else {
    return filled<value_t<E>>(name, lazy_form.shape(), lazy_form);
  }
}

/// Like `unless_marked`, for a read by one index. A bad index only spoils the new array, so the
/// kernel that fills it checks the indices too.
template <class... Operands, class E, class Index>
auto gathered_unless_marked(const picking& how, const E& e, const Index& index) {
  if constexpr ((marked<Operands> || ...) || Index::rule != bounds::checked) {
    return unless_marked<Operands...>(how.name, detail::gathered(how, e, index));
  } else {
    device_array<value_t<E>> result(uninitialized{how.name}, how.shape);
    if (how.index_shape.product() == 0) return result;
    checking_indices([&](index_fault* fault) {
      const reporting_index report{
          {}, {how.route<bounds::checked>({e.shape(), e.shape()}), how.name, fault}};
      auto reported = detail::index_by<bounds::reported>(detail::apply(report, index.values));
      if (result.size() == 0) return static_cast<void>(reported.values.eval());
      assign<value_t<E>, false>(how.name, region_of(result), detail::gathered(how, e, reported));
    });
    return result;
  }
}

}  // namespace detail

/// A new array whose shape is `e`'s, with `axis` replaced by the shape of `indices`. Negative
/// indices count from the end. It waits for the device, to throw `index_error` for one out of
/// range; inside a graph that index reads nothing and gives 0, and the next call that waits throws.
template <operand E, detail::index_operand Indices>
[[nodiscard]] auto take(const E& e, const Indices& indices, std::int64_t axis) {
  auto index = detail::as_index(indices);
  return detail::gathered_unless_marked<E, Indices>(
      detail::taking("take", e.shape(), index.values.shape(), axis), e, index);
}

/// Takes from the elements of `e` in row-major order.
template <operand E, detail::index_operand Indices>
[[nodiscard]] auto take(const E& e, const Indices& indices) {
  auto index = detail::as_index(indices);
  return detail::gathered_unless_marked<E, Indices>(
      detail::taking("take", e.size(), index.values.shape(), 0), gpuarray::ravel(gpuarray::lazy(e)),
      index);
}

}  // namespace GPUARRAY_NAMESPACE
