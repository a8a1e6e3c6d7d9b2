#pragma once

#include <gpuarray/support/tuple.hpp>
#include <gpuarray/types/element.hpp>

// The formula of a histogram gives an entry for each element: a tuple of a bin and a weight, or of
// a bin alone, which counts as 1. A negative bin adds nothing, and alone it must be -1.
namespace GPUARRAY_NAMESPACE::detail::backend {

template <class Entry>
struct entry_traits;

template <class Indices, class Bin, class Weight>
struct entry_traits<fields<Indices, Bin, Weight>> {
  using bin = Bin;
  using weight = Weight;
  static constexpr bool counts = false;

  GPUARRAY_DEVICE static Weight weight_of(const fields<Indices, Bin, Weight>& entry) {
    return detail::get<1>(entry);
  }
};

/// One launch has too few elements to overflow a count of 32 bits.
template <class Indices, class Bin>
struct entry_traits<fields<Indices, Bin>> {
  using bin = Bin;
  using weight = unsigned;
  static constexpr bool counts = true;

  GPUARRAY_DEVICE static unsigned weight_of(const fields<Indices, Bin>& /*entry*/) { return 1; }
};

/// Where partial sums start. Adding a positive zero would lose the sign of a negative one.
template <class Weight>
inline constexpr Weight empty_sum = is_floating<Weight> ? -Weight{0} : Weight{0};

/// A bin with such a sum is left alone. It may be a gap between the elements of a view.
template <class Weight>
GPUARRAY_DEVICE bool is_empty_sum(Weight sum) {
  using bits = unsigned_of<sizeof(Weight)>;
  return bit_cast<bits>(sum) == bit_cast<bits>(Weight{empty_sum<Weight>});
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
