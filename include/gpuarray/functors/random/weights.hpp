#pragma once

#include <cstdint>

#include <gpuarray/functors/indexing/index_fault.hpp>
#include <gpuarray/functors/typed.hpp>

// The probabilities of `choice`.
namespace GPUARRAY_NAMESPACE::detail {

/// A probability in fixed point. Sums of those are exact, so they are the same on every device, and
/// an entry of 0 is never drawn.
struct as_weight {
  static constexpr const char* name = "choice";
  static constexpr bool pure = true;
  static constexpr double one = 0x1p62;
  template <class Probability>
  using signature = types<std::uint64_t, double>;

  /// A bad probability counts as 2, which no running total may reach.
  GPUARRAY_DEVICE std::uint64_t operator()(double probability) const {
    return static_cast<std::uint64_t>((probability >= 0 && probability < 2 ? probability : 2) *
                                      one);
  }
};

/// Looks at every running total, since a later one may have wrapped around.
template <class Total>
struct check_totals {
  const Total* totals;
  std::int64_t size;
  Total least;
  Total most;
  index_fault* fault;
  const char* complaint = "choice: the probabilities must add up to 1, with none negative or NaN";

  GPUARRAY_DEVICE void operator()(std::int64_t i) const {
    if (totals[i] > most || (i == size - 1 && totals[i] < least)) fault->refuse(complaint);
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
