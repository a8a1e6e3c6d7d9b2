#pragma once

#include <cstddef>
#include <utility>

#include <gpuarray/formula/formula.hpp>

// Formulas made of several parts, each of which is computed once.
namespace GPUARRAY_NAMESPACE::detail {

/// One part of a `let`. Input I of `Body` is the value of binding `source(I)`, or, if that is
/// negative, input `~source(I)` of the `let`.
template <class Body, int... Sources>
struct binding {
  using body = Body;

  GPUARRAY_FN static constexpr int source(int number) {
    constexpr int all[] = {Sources..., 0};
    return all[number];
  }

  GPUARRAY_FN static constexpr bool reads([[maybe_unused]] int other) {
    return ((Sources == other) || ...);
  }
};

/// The values that the body of a binding sees.
template <class Binding, int First, class Values, class Bound>
struct scope : Values {
  const Bound& bound;

  template <int I>
  GPUARRAY_DEVICE auto get() const {
    constexpr int source = Binding::source(I);
    if constexpr (source >= 0) {
      return detail::get<source>(bound);
    } else {
      return Values::template get<First + ~source>();
    }
  }
};

template <class Inputs, class Indices, class... Bindings>
struct let;

/// Computes its bindings in order, and gives the value of the last.
template <class Inputs, std::size_t... K, class... Bindings>
struct let<Inputs, std::index_sequence<K...>, Bindings...> {
  static constexpr int last = sizeof...(Bindings) - 1;
  template <int Number>
  using binding_at = type_at<Number, Bindings...>;

  using inputs = Inputs;
  using result = typename binding_at<last>::body::result;
  static constexpr bool pure = (Bindings::body::pure && ...);

  tuple<typename Bindings::body...> bodies;

  /// The last value is not bound, since g++ copies outputs of mixed sizes slowly, through memory.
  template <int First, class Values>
  GPUARRAY_DEVICE result at(const Values& values) const {
    tuple<typename Bindings::body::result...> bound{};
    ((K == last ? void() : void(detail::get<K>(bound) = value_of<K, First>(values, bound))), ...);
    return value_of<last, First>(values, bound);
  }

  template <int Number, int First, class Values, class Bound>
  GPUARRAY_DEVICE auto value_of(const Values& values, const Bound& bound) const {
    return detail::get<Number>(bodies).template at<0>(
        scope<binding_at<Number>, First, Values, Bound>{values, bound});
  }
};

/// The operand of a reduction, with a reduction of `Inner` inside that a thread runs by
/// itself. `Outer` is a `let`, whose binding `Slot` is a constant that takes the inner result.
template <class Outer, int Slot, class Reducer, class Inner>
struct nested_reduction {
  using inputs = concat_t<typename Outer::inputs, typename Inner::inputs>;
  using result = typename Outer::result;
  static constexpr bool pure = Outer::pure && Reducer::pure && Inner::pure;

  Outer outer;
  Reducer reducer;
  Inner inner;

  GPUARRAY_DEVICE void set_inner(typename Reducer::result value) {
    detail::get<Slot>(outer.bodies).value = value;
  }
};

/// A statement around a product. `Let` is a `let`, whose binding `Slot` is a constant that takes
/// the product's element.
template <class Let, int Slot>
struct around_product {
  using inputs = typename Let::inputs;

  Let statement;

  template <class Sum>
  [[nodiscard]] GPUARRAY_DEVICE Let with(Sum product) const {
    Let completed = statement;
    detail::get<Slot>(completed.bodies).value = product;
    return completed;
  }
};

template <class Formula>
inline constexpr bool is_nested = false;
template <class Outer, int Slot, class Reducer, class Inner>
inline constexpr bool is_nested<nested_reduction<Outer, Slot, Reducer, Inner>> = true;

/// Where the inputs of the innermost formula start among the operands of a reduction.
template <class Formula>
inline constexpr int first_inner_operand = 1;
template <class Outer, int Slot, class Reducer, class Inner>
inline constexpr int first_inner_operand<nested_reduction<Outer, Slot, Reducer, Inner>> =
    1 + Outer::inputs::size;

}  // namespace GPUARRAY_NAMESPACE::detail
