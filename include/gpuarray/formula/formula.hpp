#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include <gpuarray/support/tuple.hpp>
#include <gpuarray/types/element.hpp>

// A formula is what a kernel gets of an expression: a function of one value from each input.
//
//   inputs                      the types to load, from left to right
//   pure                        whether it may run on padding, which a user's functor may not
//   at<First>(values)           the result, if its inputs start at `values.get<First>()`
//   visit_reductions<First>(f)  calls `f(reduction, input_number<its First>)`, innermost first
//
// If `values` has a `precomputed<First>(call)` for some call in the formula, that gives its result.
namespace GPUARRAY_NAMESPACE::detail {

/// An input with no memory behind it: its value is the offset at which it would be read.
struct position {};

/// An input that only a reduction inside the formula reads.
template <class T>
struct skipped {};

template <class T>
struct loaded : std::type_identity<T> {};
template <class T>
struct loaded<skipped<T>> : std::type_identity<T> {};
template <class T>
using loaded_t = typename loaded<T>::type;

template <int I>
using input_number = std::integral_constant<int, I>;

struct terminal {
  static constexpr bool pure = true;
  static constexpr int reductions = 0;

  template <int First, class Visit>
  GPUARRAY_DEVICE void visit_reductions(const Visit& /*visit*/) {}
};

template <class T>
struct input : terminal {
  using inputs = type_list<T>;

  template <int First, class Values>
  GPUARRAY_DEVICE auto at(const Values& values) const {
    const auto value = values.template get<First>();
    return convert<compute_t<std::remove_const_t<decltype(value)>>>(value);
  }
};

template <class T>
struct constant : terminal {
  using inputs = type_list<>;

  T value;

  template <int First, class Values>
  [[nodiscard]] GPUARRAY_DEVICE T at(const Values& /*values*/) const {
    return value;
  }
};

template <class Function, class Indices, class... Arguments>
struct indexed_call;

template <class Function, std::size_t... I, class... Arguments>
struct indexed_call<Function, std::index_sequence<I...>, Arguments...> {
  using inputs = concat_t<typename Arguments::inputs...>;
  static constexpr bool pure = Function::pure && (Arguments::pure && ...);
  static constexpr int reductions = (Arguments::reductions + ...);

  Function function;
  tuple<Arguments...> arguments;

  template <int First, class Values>
  GPUARRAY_DEVICE auto at(const Values& values) const {
    if constexpr (requires { values.template precomputed<First>(*this); }) {
      return values.template precomputed<First>(*this);
    } else {
      return function(detail::get<I>(arguments).template at<First + inputs_before<I>>(values)...);
    }
  }

  template <int First, class Visit>
  GPUARRAY_DEVICE void visit_reductions(const Visit& visit) {
    (detail::get<I>(arguments).template visit_reductions<First + inputs_before<I>>(visit), ...);
  }

  template <std::size_t Argument>
  static constexpr int inputs_before = ((I < Argument ? Arguments::inputs::size : 0) + ...);
};

template <class Function, class... Arguments>
using call = indexed_call<Function, std::index_sequence_for<Arguments...>, Arguments...>;

/// Whether a formula is made of constants and reductions alone.
template <class Formula>
inline constexpr bool is_uniform = true;
template <class T>
inline constexpr bool is_uniform<input<T>> = false;
template <class Function, class Indices, class... Arguments>
inline constexpr bool is_uniform<indexed_call<Function, Indices, Arguments...>> =
    (is_uniform<Arguments> && ...);

enum class root : std::uint8_t { none, plain, reciprocal };

// These let a back end recognise `/`, `sqrt` and `rsqrt` among the functions of a formula.
template <class Function>
inline constexpr bool is_float_division = false;
template <class Function>
inline constexpr root root_in = root::none;

/// The function at the root of an assignment: one value for each output.
template <class... Outputs>
struct to_outputs {
  static constexpr bool pure = true;

  template <class... Values>
  GPUARRAY_DEVICE tuple<Outputs...> operator()(Values... values) const {
    return {{convert<Outputs>(values)}...};
  }
};

template <class... Ts>
type_list<skipped<loaded_t<Ts>>...> skip_all(type_list<Ts...>);
template <class... Ts>
type_list<loaded_t<Ts>...> load_all(type_list<Ts...>);

/// A reduction inside a kernel, which works on its own copy of the formula and fills in `value`.
///
/// A reducer has the types `state` and `result`, and the functions `start()`,
/// `add(state, value, index)` for rising indices, `merge(state, state)` and `finish(state)`.
template <class Reducer, class Operand>
struct reduced {
  using reducer_type = Reducer;
  using operand_type = Operand;
  using inputs = decltype(skip_all(typename Operand::inputs{}));
  static constexpr bool pure = Reducer::pure && Operand::pure;
  static constexpr int reductions = Operand::reductions + 1;

  Reducer reducer;
  Operand operand;
  int number;    // equal for copies of one reduction
  bool repeats;  // a copy comes earlier in the formula
  typename Reducer::result value;

  template <int First, class Values>
  GPUARRAY_DEVICE auto at(const Values& /*values*/) const {
    return value;
  }

  template <int First, class Visit>
  GPUARRAY_DEVICE void visit_reductions(const Visit& visit) {
    operand.template visit_reductions<First>(visit);
    visit(*this, input_number<First>{});
  }
};

/// Fills in every reduction of `formula` by `reduce(reduction, first_input)`, each just once.
template <class Formula, class Reduce>
GPUARRAY_DEVICE void compute_reductions(Formula& formula, const Reduce& reduce) {
  formula.template visit_reductions<0>([&](auto& reduction, auto first) {
    if (reduction.repeats) return;
    reduction.value = reduction.reducer.finish(reduce(reduction, first));
    formula.template visit_reductions<0>([&](auto& other, auto /*first*/) {
      if constexpr (std::is_same_v<std::decay_t<decltype(other)>,
                                   std::decay_t<decltype(reduction)>>) {
        if (other.number == reduction.number) other.value = reduction.value;
      }
    });
  });
}

/// A formula whose reductions each cover one element, which makes it elementwise.
template <class Formula>
struct over_lone_elements {
  using inputs = decltype(load_all(typename Formula::inputs{}));
  static constexpr bool pure = Formula::pure;

  Formula formula;

  template <int First, class Values>
  GPUARRAY_DEVICE auto at(const Values& values) const {
    static_assert(First == 0);
    Formula filled = formula;
    compute_reductions(filled, [&](const auto& inner, auto first) {
      const auto value = inner.operand.template at<decltype(first)::value>(values);
      return inner.reducer.add(inner.reducer.start(), value, 0);
    });
    return filled.template at<0>(values);
  }
};

template <class Formula>
over_lone_elements(Formula) -> over_lone_elements<Formula>;

}  // namespace GPUARRAY_NAMESPACE::detail
