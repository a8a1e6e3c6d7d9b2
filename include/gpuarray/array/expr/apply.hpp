#pragma once

#include <type_traits>
#include <utility>

#include <gpuarray/array/expr/nodes.hpp>
#include <gpuarray/types/promotion.hpp>

// Builds elementwise nodes. An operation is a functor with a `name`, whose `signature` says, for
// the types of its operands, what they are converted to and what comes out.
namespace GPUARRAY_NAMESPACE::detail {

template <class Result, class... Arguments>
struct types {};

template <class T, class Ignored>
using always = T;

/// Every argument takes the type `Rule` makes of their common type. So does the result, by default.
template <template <class> class Rule, template <class> class Result = Rule>
struct uniform {
  static constexpr bool pure = true;

  template <class... Ts>
  using signature = types<Result<promoted_t<Ts...>>, always<Rule<promoted_t<Ts...>>, Ts>...>;
};

/// An operation with its conversions: the function of a `mapped` node.
template <class Operation, class Result, class... Arguments>
struct typed {
  using value_type = Result;
  static constexpr const char* name = Operation::name;
  static constexpr bool pure = Operation::pure;

  Operation operation;

  template <class... Values>
  GPUARRAY_DEVICE compute_t<Result> operator()(Values... values) const {
    return convert<compute_t<Result>>(operation(convert<compute_t<Arguments>>(values)...));
  }
};

template <class E>
struct argument_type : std::type_identity<value_t<E>> {};
template <scalar E>
struct argument_type<E> : std::type_identity<weak<std::remove_cvref_t<E>>> {};

template <class T, class E>
decltype(auto) as_argument(const char* name, E&& e) {
  if constexpr (scalar<E>) {
    return scalar_node<T>{convert_scalar<T>(name, e)};
  } else {
    return as_node(std::forward<E>(e));
  }
}

template <class Result, class... Arguments, class Operation, class... Es>
auto apply_as(types<Result, Arguments...> /*signature*/, const Operation& operation, Es&&... es) {
  constexpr const char* name = Operation::name;
  dims shape;
  const auto include = [&](const auto& e) {
    if constexpr (!scalar<decltype(e)>) {
      shape = shape.empty() ? shape_of(e) : broadcast_shapes(name, shape, shape_of(e));
    }
  };
  (include(es), ...);
  return mapped<typed<Operation, Result, Arguments...>,
                std::remove_cvref_t<decltype(as_argument<Arguments>(name, es))>...>(
      shape, {operation}, as_argument<Arguments>(name, std::forward<Es>(es))...);
}

template <class Operation, class... Es>
auto apply(const Operation& operation, Es&&... es) {
  using signature = typename Operation::template signature<typename argument_type<Es>::type...>;
  return detail::apply_as(signature{}, operation, std::forward<Es>(es)...);
}

/// Operands and scalars, with at least one operand among them.
template <class... Es>
concept arguments = (operand<Es> || ...) && (operand_or_scalar<Es> && ...);

template <class To>
struct cast {
  static constexpr const char* name = "astype";
  static constexpr bool pure = true;

  template <class From>
  using signature = types<To, From>;

  template <class From>
  GPUARRAY_DEVICE To operator()(From value) const {
    return convert<To>(value);
  }
};

template <class U, class E>
auto make_cast(const E& e) {
  return detail::apply(cast<U>{}, e);
}

/// `e` as a node of `U`. Unlike `astype`, it does not round what already has that type.
template <class U, class E>
auto as_type(const E& e) {
  if constexpr (std::is_same_v<value_t<E>, U>) {
    return as_node(e);
  } else {
    return make_cast<U>(e);
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail
