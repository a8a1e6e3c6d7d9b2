#pragma once

#include <type_traits>

#include <gpuarray/formula/formula.hpp>
#include <gpuarray/types/promotion.hpp>

// An operation is a functor with a `name`, whose `signature` says, for the types of its operands,
// what they are converted to and what comes out.
namespace GPUARRAY_NAMESPACE::detail {

template <class Result, class... Arguments>
struct types {};

template <class T, class Ignored>
using always = T;

/// Every argument takes the type `Rule` makes of their common type. So does the result, by default.
/// A `cheap` operation takes an instruction or two.
template <bool Cheap, template <class> class Rule, template <class> class Result = Rule>
struct uniform {
  static constexpr bool pure = true;
  static constexpr bool cheap = Cheap;
  static constexpr bool is_for_reals = true;

  template <class... Ts>
  using signature = types<Result<promoted_t<Ts...>>, always<Rule<promoted_t<Ts...>>, Ts>...>;
};

/// An operation with its conversions: the function of a call.
template <class Operation, class Result, class... Arguments>
struct typed {
  using result = compute_t<Result>;
  static constexpr bool pure = Operation::pure;
  static constexpr bool cheap = is_cheap<Operation>;

  Operation operation;

  template <class... Values>
  GPUARRAY_DEVICE result operator()(Values... values) const {
    return convert<result>(operation(convert<compute_t<Arguments>>(values)...));
  }
};

/// `of(operation)` gives what to apply where an operand is complex.
template <class Operation>
struct complex_form;

template <class To>
struct cast {
  static constexpr const char* name = "astype";
  static constexpr bool pure = true;
  static constexpr bool cheap = true;

  template <class From>
  using signature = types<To, From>;

  template <class From>
  GPUARRAY_DEVICE To operator()(From value) const {
    if constexpr (is_complex<From> && !is_complex<To> && !std::is_same_v<To, bool>) {
      return convert<To>(value.real());
    } else {
      return convert<To>(value);
    }
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
