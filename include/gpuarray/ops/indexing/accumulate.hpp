#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/backend/bin_entry.hpp>
#include <gpuarray/functors/indexing/scatter.hpp>
#include <gpuarray/ops/counting/binning.hpp>
#include <gpuarray/ops/indexing/index_check.hpp>

// Adding by indices is a histogram, whose bins are the elements of the target.
namespace GPUARRAY_NAMESPACE::detail {

/// Adds `values` to the elements of `target` that `how` picks. `T` is unsigned for integers, so
/// that they wrap. An index that is out of range adds nothing, and goes to `fault` if there is one.
template <class T, class Values, class... Indices>
void accumulate(evaluation& temporaries, const region& target, const picking& how,
                index_fault* fault, const Values& values, const Indices&... indices) {
  using partial = partial_sum_t<T>;
  const auto statement_for = [&](const region& totals, std::int64_t first) {
    layout starts = how.starts(totals);
    starts.offset = first;
    const entry_by_index<partial, Indices::rule...> entry{
        {how.route<Indices::rule...>(totals), how.name, fault}};
    return detail::combine(make_node(how.name, how.shape), entry, positions(starts), Values(values),
                           how.aligned(indices)...);
  };
  const binning<T> direct{target, &copy_batch::run<T>};
  const bool suits = std::is_same_v<T, partial> && direct.span() == target.size();
  if (suits || how.shape.product() <= target.size() || target.size() == 0) {
    return direct.add(temporaries, statement_for(target, direct.first()));
  }
  // Indices repeat, so it pays to sum in bins that are dense and wide, and round once.
  const region sums =
      region_of(filled<partial>(how.name, target.shape, backend::empty_sum<partial>));
  binning<partial>{sums}.add(temporaries, statement_for(sums, 0));
  launch_elementwise<false, T>(how.name, call<add_partial_sum<T>, input<T>, input<partial>>{},
                               {writing(target), reading(target), reading(sums)});
}

}  // namespace GPUARRAY_NAMESPACE::detail
