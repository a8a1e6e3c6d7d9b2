#pragma once

#include <type_traits>
#include <utility>

#include <gpuarray/array/expr/apply.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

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

/// It gives a bare term, which `tie` alone takes.
template <class Indices, class... Ts, class... Arguments, class Functor, class... Es>
auto apply_as(types<fields<Indices, Ts...>, Arguments...> /*signature*/,
              const user_function<Functor>& operation, Es&&... es) {
  auto made = detail::node_over("map", es...);
  return detail::combine(std::move(made),
                         with_results<Functor, fields<Indices, Ts...>, Arguments...>{operation},
                         as_argument<Arguments>("map", std::forward<Es>(es))...);
}

}  // namespace detail

// A namespace of its own lets a program that says `using namespace gpuarray` keep a global name.
namespace several_results {

/// What a functor for `map` returns to give several outputs of `tie` from one call.
template <element... Ts>
GPUARRAY_FN constexpr detail::tuple<Ts...> results(Ts... values) {
  return {{values}...};
}

}  // namespace several_results

using namespace several_results;

/// Applies a functor, or a lambda written `[=] GPUARRAY_FN (float x) { ... }`, to each element of
/// the broadcast arguments. It is lazy and fuses. `half` and `bfloat16` arrive as `float`.
template <class Functor, class... Es>
  requires detail::arguments<Es...>
auto map(Functor functor, Es&&... es) {
  return detail::apply(detail::user_function<Functor>{functor}, std::forward<Es>(es)...);
}

}  // namespace GPUARRAY_NAMESPACE
