#pragma once

#include <utility>

#include <gpuarray/array/expr/apply.hpp>
#include <gpuarray/backend/needs_cuda.hpp>
#include <gpuarray/functors/user_function.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

template <class Functor>
user_function<Functor> function_from(const Functor& functor) {
  if constexpr (GPUARRAY_USES_NVRTC) {
    static_cast<void>(backend::needs_cuda<!backend::is_own_functor<Functor>()>{});
  }
  return {functor};
}

/// For several results. It gives a bare term, which only `tie` takes.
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
