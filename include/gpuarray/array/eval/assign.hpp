#pragma once

#include <type_traits>
#include <utility>

#include <gpuarray/array/eval/store.hpp>
#include <gpuarray/array/expr/math.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

/// True, or else a compile error that says what to do.
template <bool Writable>
constexpr bool check_writable() {
  static_assert(Writable,
                "gpuarray: cannot write to a const array, a read-only view or an expression; "
                "eval() gives a writable copy");
  return Writable;
}

/// The type that a right side counts as. An integer scalar may go anywhere that its value fits.
template <class E>
using source_t = std::conditional_t<scalar<E> && std::is_integral_v<std::remove_cvref_t<E>>, bool,
                                    strong_t<typename argument_type<E>::type>>;

template <class T, scalar E>
T checked_scalar(const char* name, const E& value) {
  check_assignable<source_t<E>, T>();
  return convert_scalar<T>(name, value);
}

inline void check_target(const char* name, const region& target) {
  if (may_overlap_itself(target)) {
    throw value_error(message(name, ": the output overlaps itself, with shape ", target.shape,
                              " and strides ", target.strides));
  }
}

template <class T>
term<constant<T>, direct_wiring<>> term_of(constant<T> value) {
  return {make_node("fill", {}), value};
}

/// What a profile calls the storing of `e`.
template <class E>
const char* name_of([[maybe_unused]] const E& e) {
  if constexpr (scalar<E> || in_memory<E>) {
    return scalar<E> ? "fill" : "copy";
  } else {
    return term_of(e).at->name;
  }
}

/// Broadcasts `e` into `target`, which holds `T`.
template <class T, bool ToView, operand_or_scalar E>
void assign(const char* name, const region& target, const E& e) {
  if constexpr (check_assignable<source_t<E>, T>()) {
    auto&& value = term_of(as_argument<T>(name, e));
    check_broadcasts_to(name, shape_of(value), target.shape);
    if constexpr (ToView) check_target(name, target);
    using statement = decltype(statement_of<stored_t<T>>(value));
    evaluation temporaries(*value.at, starts_early<statement> && target.size() > 0);
    store<stored_t<T>, ToView>(temporaries, target, value);
  }
}

template <class Operation, class Target, class E>
void update(const char* name, Target&& target, const E& e) {
  if constexpr (requires { target.template update<Operation>(e); }) {
    std::forward<Target>(target).template update<Operation>(e);
  } else if constexpr (check_writable<writable<Target>>()) {
    if constexpr (operand<E>) check_broadcasts_to(name, e.shape(), target.shape());
    // The statement uses `e` just once, so it need not count as named.
    assign<value_t<Target>, is_view<std::remove_cvref_t<Target>>>(
        name, region_of(target), detail::apply(Operation{}, target, static_cast<const E&&>(e)));
  }
}

/// The types that one right side of `tie` gives.
template <class E, class Plain = std::remove_cvref_t<E>>
struct sources_of : std::type_identity<type_list<source_t<E>>> {};
template <class E, class Formula, class Wiring>
struct sources_of<E, term<Formula, Wiring>> {
  template <class Indices, class... Ts>
  static type_list<Ts...> listed(fields<Indices, Ts...> results);
  using type = decltype(listed(typename Formula::result{}));
};

/// An operand, a scalar, or a `map` with several results.
template <class E>
concept right_side = operand_or_scalar<E> || requires(const E& e) { term_of(e).at; };

inline void check_tied(const region* outputs, std::size_t count) {
  for (std::size_t k = 0; k < count; ++k) {
    if (outputs[k].shape != outputs[0].shape) {
      throw shape_error(message("tie: outputs of shapes ", outputs[0].shape, " and ",
                                outputs[k].shape, " differ"));
    }
    check_target("tie", outputs[k]);
    for (std::size_t earlier = 0; earlier < k; ++earlier) {
      if (may_overlap(outputs[earlier], outputs[k])) {
        throw value_error(message("tie: outputs ", earlier, " and ", k, " overlap"));
      }
    }
  }
}

/// The outputs of `tie`.
template <bool ToView, class... Outputs>
class tied {
 public:
  explicit tied(const auto&... outputs) : outputs_{region_of(outputs)...} {}

  /// Writes every output from one kernel. Every right side sees the old values.
  template <right_side... Es>
  void assign(Es&&... es) const {
    using sources = concat_t<typename sources_of<Es>::type...>;
    static_assert(sources::size == count,
                  "gpuarray: tie(...).assign needs one right side for each output");
    if constexpr (sources::size == count) {
      if constexpr (accepts(sources{})) {
        store_sides(std::index_sequence_for<Es...>{}, std::forward<Es>(es)...);
      }
    }
  }

 private:
  static constexpr std::size_t count = sizeof...(Outputs);

  template <class... Sources>
  static constexpr bool accepts(type_list<Sources...> /*sources*/) {
    return (check_assignable<Sources, Outputs>() && ...);
  }

  /// The first output of right side `Side`.
  template <std::size_t Side, class... Es, std::size_t... I>
  static constexpr int first_output(std::index_sequence<I...> /*sides*/) {
    return ((I < Side ? sources_of<Es>::type::size : 0) + ...);
  }

  template <std::size_t... I, class... Es>
  void store_sides(std::index_sequence<I...> /*sides*/, Es&&... es) const {
    using sides = std::index_sequence<I...>;
    const dims& shape = outputs_[0].shape;
    check_tied(outputs_, count);
    const char* name = nullptr;
    const auto check = [&]<class E>(const E& e) {
      if constexpr (!scalar<E>) check_broadcasts_to("tie", shape_of(e), shape);
      if (name == nullptr) name = detail::name_of(e);
    };
    (check(es), ...);
    auto statement =
        detail::combine(make_node(name, shape), to_outputs<Outputs...>{},
                        as_argument<type_at<first_output<I, Es...>(sides{}), Outputs...>>(
                            "tie", std::forward<Es>(es))...);
    const region* targets[count];
    for (std::size_t k = 0; k < count; ++k) targets[k] = &outputs_[k];
    evaluation temporaries(*statement.at,
                           starts_early<decltype(statement)> && outputs_[0].size() > 0);
    store_all<ToView, Outputs...>(temporaries, targets, statement);
  }

  region outputs_[count];
};

}  // namespace detail

/// Several arrays or views of one shape, to be written together by `.assign(e1, e2, ...)`.
template <operand... Targets>
  requires(sizeof...(Targets) > 0)
[[nodiscard]] auto tie(Targets&&... targets) {
  detail::check_writable<(detail::writable<Targets> && ...)>();
  return detail::tied<(detail::is_view<std::remove_cvref_t<Targets>> || ...),
                      detail::stored_t<detail::value_t<Targets>>...>(targets...);
}

// The target keeps its shape, and the right side broadcasts to it.
#define GPUARRAY_COMPOUND_ASSIGNMENT(function, tag)                               \
  template <operand Target, detail::operand_or_scalar E>                          \
  Target function(Target&& target, const E& e) {                                  \
    detail::update<detail::op::tag>(#function, static_cast<Target&&>(target), e); \
    return std::forward<Target>(target);                                          \
  }

GPUARRAY_COMPOUND_ASSIGNMENT(operator+=, add)
GPUARRAY_COMPOUND_ASSIGNMENT(operator-=, subtract)
GPUARRAY_COMPOUND_ASSIGNMENT(operator*=, multiply)
GPUARRAY_COMPOUND_ASSIGNMENT(operator/=, divide)
GPUARRAY_COMPOUND_ASSIGNMENT(operator%=, remainder)
GPUARRAY_COMPOUND_ASSIGNMENT(operator&=, bitwise_and)
GPUARRAY_COMPOUND_ASSIGNMENT(operator|=, bitwise_or)
GPUARRAY_COMPOUND_ASSIGNMENT(operator^=, bitwise_xor)
GPUARRAY_COMPOUND_ASSIGNMENT(operator<<=, left_shift)
GPUARRAY_COMPOUND_ASSIGNMENT(operator>>=, right_shift)

#undef GPUARRAY_COMPOUND_ASSIGNMENT

}  // namespace GPUARRAY_NAMESPACE
