#pragma once

#include <utility>

#include <gpuarray/array/expr/apply.hpp>
#include <gpuarray/backend/needs_cuda.hpp>
#include <gpuarray/functors/user_function.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

/// NVRTC has the library's headers and not the user's, so the library's own functors say so.
template <class Functor>
concept own_functor = std::is_same_v<typename Functor::own_functor, Functor>;

template <class Functor>
user_function<Functor> function_from(const Functor& functor) {
  static_cast<void>(backend::needs_cuda<(GPUARRAY_USES_NVRTC && !own_functor<Functor>)>{});
  return {functor};
}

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
  return detail::apply(detail::function_from(functor), std::forward<Es>(es)...);
}

}  // namespace GPUARRAY_NAMESPACE
