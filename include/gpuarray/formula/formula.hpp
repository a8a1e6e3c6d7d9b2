#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include <gpuarray/formula/rounding.hpp>
#include <gpuarray/support/tuple.hpp>
#include <gpuarray/types/element.hpp>

// A formula is what a kernel gets of an expression: a function of one value from each input.
//
//   inputs             the types to load, from left to right
//   result             the type that it gives
//   pure               whether it may run on padding, which a user's functor may not
//   at<First>(values)  the result, if its inputs start at `values.get<First>()`
//
// If `values` has a `precomputed<First>(call, values)` for some call, that gives the call's result.
namespace GPUARRAY_NAMESPACE::detail {

/// An input with no memory behind it: its value is the offset at which it would be read.
struct position {};

template <class T>
using value_of = std::conditional_t<std::is_same_v<T, position>, std::int64_t, T>;

/// Like std::integral_constant, whose conversion device code may not call.
template <int I>
struct input_number {
  static constexpr int value = I;
  GPUARRAY_FN constexpr operator int() const { return I; }
};

struct terminal {
  static constexpr bool pure = true;
  static constexpr int operations = 0;
};

/// `PerRow` marks what follows from `keepdims` reductions alone. Where those are fused, it has one
/// value for a whole row.
template <class T, bool PerRow = false>
struct input : terminal {
  using inputs = type_list<T>;
  using result = compute_t<value_of<T>>;

  template <int First, class Values>
  GPUARRAY_DEVICE result at(const Values& values) const {
    if constexpr (PerRow && requires { values.template of_row<First>(); }) {
      return values.template of_row<First>();
    } else {
      return convert<result>(values.template get<First>());
    }
  }
};

template <class T>
struct constant : terminal {
  using inputs = type_list<>;
  using result = T;

  T value;

  template <int First, class Values>
  [[nodiscard]] GPUARRAY_DEVICE T at(const Values& /*values*/) const {
    return value;
  }
};

template <class Function>
inline constexpr bool is_cheap = requires { requires Function::cheap; };

/// These let a sum recognise a product among its arguments.
template <class Function>
inline constexpr bool is_float_sum = false;
template <class Formula>
inline constexpr bool is_float_product = false;

/// The second argument where the first is negative, and else the third. It computes only that one.
template <class T>
struct choosing {
  using result = T;
  static constexpr bool pure = true;
  static constexpr bool cheap = true;
};

template <class Function>
inline constexpr bool is_choice = false;
template <class T>
inline constexpr bool is_choice<choosing<T>> = true;

/// The argument of a call that it takes in by a multiply-add, or -1.
template <class Function, class... Arguments>
inline constexpr int fused_argument = -1;
template <class Function, class Left, class Right>
  requires is_float_sum<Function>
inline constexpr int fused_argument<Function, Left, Right> =
    is_float_product<Right> && std::is_same_v<typename Right::result, typename Function::result> ? 1
    : is_float_product<Left> && std::is_same_v<typename Left::result, typename Function::result>
        ? 0
        : -1;

template <class Function, class Indices, class... Arguments>
struct indexed_call;

template <class Function, std::size_t... I, class... Arguments>
struct indexed_call<Function, std::index_sequence<I...>, Arguments...> {
  using inputs = concat_t<typename Arguments::inputs...>;
  using result = typename Function::result;
  static constexpr bool pure = Function::pure && (Arguments::pure && ...);
  static constexpr int operations = (1 + ... + Arguments::operations);

  Function function;
  tuple<Arguments...> arguments;

  template <int First, class Values>
  GPUARRAY_DEVICE result at(const Values& values) const {
    if constexpr (requires { values.template precomputed<First>(*this, values); }) {
      return values.template precomputed<First>(*this, values);
    } else if constexpr (constexpr int k = fused_argument<Function, Arguments...>; k >= 0) {
      return detail::get<k>(arguments).template added_to<First + inputs_before<k>>(
          detail::get<1 - k>(arguments).template at<First + inputs_before<1 - k>>(values), values);
    } else if constexpr (is_choice<Function>) {
      return detail::get<0>(arguments).template at<First>(values) < 0
                 ? convert<result>(
                       detail::get<1>(arguments).template at<First + inputs_before<1>>(values))
                 : convert<result>(
                       detail::get<2>(arguments).template at<First + inputs_before<2>>(values));
    } else {
      return function(detail::get<I>(arguments).template at<First + inputs_before<I>>(values)...);
    }
  }

  /// For a product or a square: its value plus `addend`, by one multiply-add.
  template <int First, class Addend, class Values>
  GPUARRAY_DEVICE result added_to(Addend addend, const Values& values) const {
    const result factors[] = {convert<result>(
        detail::get<I>(arguments).template at<First + inputs_before<I>>(values))...};
    return arithmetic::multiply_add(factors[0], factors[sizeof...(I) - 1], convert<result>(addend));
  }

  template <std::size_t Argument>
  static constexpr int inputs_before = ((I < Argument ? Arguments::inputs::size : 0) + ...);
};

template <class Function, class... Arguments>
using call = indexed_call<Function, std::index_sequence_for<Arguments...>, Arguments...>;

/// Wraps a named product, so that no sum fuses it into a multiply-add.
template <class T>
struct rounded {
  using result = T;
  static constexpr bool pure = true;
  static constexpr bool cheap = true;

  GPUARRAY_DEVICE T operator()(T value) const { return value; }
};

/// Whether a formula is made of constants and `PerRow` inputs alone.
template <class Formula>
inline constexpr bool is_uniform = true;
template <class T>
inline constexpr bool is_uniform<input<T>> = false;
template <class Function, class Indices, class... Arguments>
inline constexpr bool is_uniform<indexed_call<Function, Indices, Arguments...>> =
    (is_uniform<Arguments> && ...);

/// What it takes to compute the outermost function of a formula.
enum class work : std::uint8_t {
  elementwise,
  row_reduction,  ///< one with `keepdims`
  reduction,
  own_launch,  ///< the function has a `store` of its own, and reads its operands from memory
  view,        ///< other strides for a step that is stored
};

constexpr bool is_reduction(work needs) {
  return needs == work::reduction || needs == work::row_reduction;
}

template <class Formula>
inline constexpr work work_of = work::elementwise;
template <class Function, class Indices, class... Arguments>
  requires requires { Function::needs; }
inline constexpr work work_of<indexed_call<Function, Indices, Arguments...>> = Function::needs;

/// Whether row fusion computes a formula once for each row.
template <class Formula>
inline constexpr bool is_per_row =
    work_of<Formula> == work::row_reduction ||
    (work_of<Formula> == work::elementwise && Formula::pure && is_uniform<Formula>);

enum class root : std::uint8_t { none, plain, reciprocal };

// These let a back end recognise `-`, `/`, `sqrt` and `rsqrt` among the functions of a formula.
template <class Formula>
inline constexpr bool is_difference = false;
template <class Function>
inline constexpr bool is_division = false;
template <class Function>
inline constexpr bool is_float_division =
    is_division<Function> && std::is_same_v<typename Function::result, float>;
template <class Function>
inline constexpr root root_in = root::none;

/// The function of a reduction. Called on a value, it reduces that one alone.
///
/// A reducer has the types `state` and `result`, and the functions `start()`,
/// `add(state, value, index)` for rising indices, `merge(state, state)` and `finish(state)`.
template <class Reducer, bool KeepsDims>
struct reducing {
  using result = typename Reducer::result;
  static constexpr bool pure = Reducer::pure;
  static constexpr work needs = KeepsDims ? work::row_reduction : work::reduction;

  Reducer reducer;

  template <class Value>
  GPUARRAY_DEVICE result operator()(Value value) const {
    return reducer.finish(reducer.add(reducer.start(), value, 0));
  }
};

/// The function at the root of an assignment: one value for each output.
template <class... Outputs>
struct to_outputs {
  using result = tuple<Outputs...>;
  static constexpr bool pure = true;

  template <class... Values>
  GPUARRAY_DEVICE result operator()(Values... values) const {
    if constexpr ((element<Values> && ...)) {
      return {{convert<Outputs>(values)}...};
    } else {
      return spread((tuple<>{} + ... + as_tuple(values)));
    }
  }

 private:
  template <class Value>
  GPUARRAY_DEVICE static auto as_tuple(Value value) {
    if constexpr (element<Value>) {
      return tuple<Value>{{value}};
    } else {
      return value;
    }
  }

  template <std::size_t... I, class... Values>
  GPUARRAY_DEVICE static result spread(const fields<std::index_sequence<I...>, Values...>& values) {
    return {{convert<Outputs>(detail::get<I>(values))}...};
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
