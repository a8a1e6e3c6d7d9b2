#pragma once

#include <type_traits>
#include <utility>

#include <gpuarray/array/expr/combine.hpp>
#include <gpuarray/functors/typed.hpp>
#include <gpuarray/support/errors.hpp>
#include <gpuarray/types/promotion.hpp>

// Builds the elementwise node of an operation.
namespace GPUARRAY_NAMESPACE::detail {

/// Converts a scalar argument, and throws rather than change an integer's value.
template <class To, class From>
To convert_scalar(const char* name, From value) {
  const To result = convert<To>(value);
  if constexpr (std::is_integral_v<To> && std::is_integral_v<From>) {
    if (convert<From>(result) != value || (result > To{0}) != (value > From{0})) {
      throw value_error(message(name, ": ", value, " does not fit in ", dtype_name<To>()));
    }
  }
  return result;
}

template <class E>
struct argument_type : std::type_identity<value_t<E>> {};
template <scalar E>
struct argument_type<E> : std::type_identity<weak<std::remove_cvref_t<E>>> {};

/// A scalar as a constant of `T`, and anything else as it is.
template <class T, class E>
decltype(auto) as_argument(const char* name, E&& e) {
  if constexpr (scalar<E>) {
    return constant<compute_t<T>>{{}, convert<compute_t<T>>(convert_scalar<T>(name, e))};
  } else {
    return std::forward<E>(e);
  }
}

/// A node with the shape that operands broadcast to.
template <class... Es>
std::shared_ptr<node> node_over(const char* name, const Es&... es) {
  dims shape;
  const auto include = [&](const auto& e) {
    if constexpr (!scalar<decltype(e)>) {
      shape = shape.empty() ? shape_of(e) : broadcast_shapes(name, shape, shape_of(e));
    }
  };
  (include(es), ...);
  return make_node(name, shape);
}

template <element Result, class... Arguments, class Operation, class... Es>
auto apply_as(types<Result, Arguments...> /*signature*/, const Operation& operation, Es&&... es) {
  auto made = detail::node_over(Operation::name, es...);
  return detail::as_expression<Result, (marked<Es> || ...)>(detail::combine(
      std::move(made), typed<Operation, stored_t<Result>, stored_t<Arguments>...>{operation},
      as_argument<Arguments>(Operation::name, std::forward<Es>(es))...));
}

template <class Operation, class... Es>
auto apply(const Operation& operation, Es&&... es) {
  using signature = typename Operation::template signature<typename argument_type<Es>::type...>;
  return apply_as(signature{}, operation, std::forward<Es>(es)...);
}

template <class Operation, class... Es>
  requires(is_complex<strong_t<typename argument_type<Es>::type>> || ...)
auto apply(const Operation& operation, Es&&... es) {
  auto form = complex_form<Operation>::of(operation);
  using signature =
      typename decltype(form)::template signature<typename argument_type<Es>::type...>;
  return apply_as(signature{}, form, std::forward<Es>(es)...);
}

/// Operands and scalars, with at least one operand among them.
template <class... Es>
concept arguments = (operand<Es> || ...) && (operand_or_scalar<Es> && ...);

template <class U, class E>
auto make_cast(E&& e) {
  return detail::apply(cast<stored_t<U>>{}, std::forward<E>(e));
}

/// `e` as an operand of `U`. Unlike `astype`, it does not round what already has that type.
template <class U, class E>
decltype(auto) as_type(const E& e) {
  if constexpr (std::is_same_v<value_t<E>, host_t<U>>) {
    return e;
  } else {
    static_assert(!is_complex<value_t<E>> || is_complex<U> || std::is_same_v<U, bool>,
                  "gpuarray: this call needs real numbers; pass ga::real(z) or ga::abs(z)");
    return make_cast<U>(e);
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail
