#pragma once

#include <type_traits>
#include <utility>

#include <gpuarray/functors/typed.hpp>

// The user's functor, as an operation.
namespace GPUARRAY_NAMESPACE::detail {

/// nvcc names this function when it refuses a functor that cannot run on the device.
template <class Functor, class... Values>
// NOLINTNEXTLINE(readability-identifier-naming)
GPUARRAY_DEVICE auto call_functor_marked_GPUARRAY_FN(const Functor& functor, Values... values) {
  return functor(values...);
}

template <class Functor>
struct user_function {
  static_assert(std::is_class_v<Functor>,
                "gpuarray: a function pointer cannot run on the device; pass a functor, or a "
                "lambda written [=] GPUARRAY_FN (float x) { ... }");

  static constexpr const char* name = "map";
  static constexpr bool pure = false;

  template <class... Ts>
  using signature = types<
      std::remove_cvref_t<decltype(std::declval<const Functor&>()(compute_t<strong_t<Ts>>{}...))>,
      strong_t<Ts>...>;

  Functor functor;

  template <class... Values>
  GPUARRAY_DEVICE auto operator()(Values... values) const {
    return call_functor_marked_GPUARRAY_FN(functor, values...);
  }
};

/// The function of a `map` whose functor returns `results`.
template <class Functor, class Results, class... Arguments>
struct with_results {
  using result = Results;
  static constexpr bool pure = false;

  user_function<Functor> operation;

  template <class... Values>
  GPUARRAY_DEVICE result operator()(Values... values) const {
    return operation(convert<compute_t<Arguments>>(values)...);
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
