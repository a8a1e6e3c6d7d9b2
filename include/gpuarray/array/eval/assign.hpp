#pragma once

#include <type_traits>
#include <utility>

#include <gpuarray/array/eval/store.hpp>
#include <gpuarray/array/expr/operators.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

/// True, or else a compile error that says what to do.
template <class From, class To>
constexpr bool check_assignable() {
  static_assert(assignable<From, To>,
                "gpuarray: this would drop values (floating to integer, or a number to bool); "
                "write e.astype<T>(), or cast the scalar, if that is meant");
  return assignable<From, To>;
}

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

/// Broadcasts `e` into `target`, which holds `T`.
template <class T, bool ToView, operand_or_scalar E>
void assign(const char* name, const region& target, const E& e) {
  if constexpr (check_assignable<source_t<E>, T>()) {
    const auto& node = as_argument<T>(name, e);
    check_broadcasts_to(name, shape_of(node), target.shape);
    if constexpr (ToView) check_target(name, target);
    evaluation temporaries;
    store<T, ToView>(temporaries, target, node);
  }
}

template <class Operation, class Target, class E>
void update(const char* name, Target& target, const E& e) {
  if constexpr (check_writable<writable<Target>>()) {
    if constexpr (operand<E>) check_broadcasts_to(name, e.shape(), target.shape());
    assign<value_t<Target>, is_view<std::remove_const_t<Target>>>(
        name, region_of(target), detail::apply(Operation{}, target, e));
  }
}

/// The outputs of `tie`.
template <bool ToView, class... Outputs>
class tied {
 public:
  explicit tied(const handle<Outputs>&... outputs) : outputs_{region_of(outputs)...} {}

  /// Writes every output from one kernel. Every right side sees the old values.
  template <operand_or_scalar... Es>
  void assign(const Es&... es) const {
    static_assert(sizeof...(Es) == sizeof...(Outputs),
                  "gpuarray: tie(...).assign needs one right side for each output");
    if constexpr (sizeof...(Es) == sizeof...(Outputs)) {
      if constexpr ((check_assignable<source_t<Es>, Outputs>() && ...)) {
        store_nodes(as_argument<Outputs>("tie", es)...);
      }
    }
  }

 private:
  template <class... Nodes>
  void store_nodes(const Nodes&... nodes) const {
    const dims& shape = outputs_[0].shape;
    const region* targets[sizeof...(Outputs)];
    for (std::size_t k = 0; k < sizeof...(Outputs); ++k) {
      targets[k] = &outputs_[k];
      if (outputs_[k].shape != shape) {
        throw shape_error(
            message("tie: outputs of shapes ", shape, " and ", outputs_[k].shape, " differ"));
      }
      check_target("tie", outputs_[k]);
      for (std::size_t earlier = 0; earlier < k; ++earlier) {
        if (may_overlap(outputs_[earlier], outputs_[k])) {
          throw value_error(message("tie: outputs ", earlier, " and ", k, " overlap"));
        }
      }
    }
    (check_broadcasts_to("tie", shape_of(nodes), shape), ...);
    evaluation temporaries;
    store_all<ToView, Outputs...>(temporaries, targets, nodes...);
  }

  region outputs_[sizeof...(Outputs)];
};

}  // namespace detail

/// Several arrays or views of one shape, to be written together by `.assign(e1, e2, ...)`.
template <operand... Targets>
  requires(sizeof...(Targets) > 0)
[[nodiscard]] auto tie(Targets&&... targets) {
  detail::check_writable<(detail::writable<Targets> && ...)>();
  return detail::tied<(detail::is_view<std::remove_cvref_t<Targets>> || ...),
                      detail::value_t<Targets>...>(targets...);
}

// The target keeps its shape, and the right side broadcasts to it.
#define GPUARRAY_COMPOUND_ASSIGNMENT(function, tag)        \
  template <operand Target, detail::operand_or_scalar E>   \
  Target function(Target&& target, const E& e) {           \
    detail::update<detail::op::tag>(#function, target, e); \
    return std::forward<Target>(target);                   \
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
