#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include <gpuarray/functors/sparse/arithmetic.hpp>
#include <gpuarray/ops/indexing/extract.hpp>
#include <gpuarray/ops/sparse/matrix.hpp>

// Every new matrix starts as a list of entries, which is then sorted, summed and compressed.
namespace GPUARRAY_NAMESPACE::detail::csr {

/// Both arrays have one axis.
template <class T>
struct entry_list {
  const char* name;
  device_array<std::int64_t> keys;
  device_array<T> values;

  static entry_list with_room(const char* name, std::int64_t count) {
    return {name, {uninitialized{name}, count}, {uninitialized{name}, count}};
  }

  /// Sorted, with the sum of each key's values.
  [[nodiscard]] entry_list merged() const {
    const device_array<std::int64_t> order = gpuarray::argsort(keys);
    device_array<bool> is_first(uninitialized{name}, keys.size());
    for_each_position(
        name, keys.size(),
        {writing(region_of(is_first)), reading(region_of(keys)), reading(region_of(order))},
        mark_first_of_equals{keys.data(), order.data(), is_first.data()});
    const device_array<std::int64_t> firsts = gpuarray::flatnonzero(is_first);
    entry_list sums = with_room(name, firsts.size());
    for_each_position(
        name, firsts.size(),
        {writing(region_of(sums.keys)), writing(region_of(sums.values)), reading(region_of(keys)),
         reading(region_of(values)), reading(region_of(order)), reading(region_of(firsts))},
        sum_equals<stored_t<T>>{keys.data(), first_element<const T>(region_of(values)),
                                order.data(), keys.size(), firsts.data(), sums.keys.data(),
                                first_element<T>(region_of(sums.values))});
    return sums;
  }

  [[nodiscard]] entry_list without_zeros() const {
    const device_array<std::int64_t> kept = gpuarray::flatnonzero(values);
    return {name, gathered<std::int64_t>(name, region_of(keys), region_of(kept)),
            gathered<T>(name, region_of(values), region_of(kept))};
  }

  /// The keys must rise.
  [[nodiscard]] sparse::csr_matrix<T> compressed(const dims& shape) && {
    return {std::make_shared<const pattern>(name, keys, shape), std::move(values)};
  }
};

/// Making a matrix waits to learn how many entries it has.
inline void check_new_matrix(const char* name, const dims& shape) {
  forbid_recording(name);
  if (shape.size() != 2) throw shape_error(message(name, ": shape ", shape, " is no matrix"));
  check_shape(name, shape, 2);
}

}  // namespace GPUARRAY_NAMESPACE::detail::csr
