#pragma once

#include <gpuarray/functors/user_function.hpp>

// The steps of `cumsum`, `cumprod` and `scan`.
namespace GPUARRAY_NAMESPACE::detail {

/// Adds or multiplies in `T`, which is unsigned for integers so that they wrap.
template <class T, bool IsSum>
struct running {
  using value_type = T;
  static constexpr bool is_sum = IsSum;

  /// Adding a positive zero would lose the sign of a negative one.
  GPUARRAY_FN static T identity() { return convert<T>(IsSum ? -0.0F : 1.0F); }

  template <class A, class B>
  GPUARRAY_FN T operator()(A a, B b) const {
    return IsSum ? convert<T>(a) + convert<T>(b) : convert<T>(a) * convert<T>(b);
  }
};

/// One step of a `scan`. The state is the last result, in the type in which that is computed.
template <class Functor, class Result, class... Inputs>
struct recurrence {
  using result = Result;
  using state = compute_t<Result>;
  using inputs = type_list<Inputs...>;

  user_function<Functor> function;
  state initial;

  template <class... Values>
  GPUARRAY_DEVICE state operator()(state previous, Values... values) const {
    return convert<state>(
        convert<Result>(function(previous, convert<compute_t<Inputs>>(values)...)));
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
