#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include <gpuarray/array/eval/lowering.hpp>
#include <gpuarray/array/operand.hpp>

// The nodes of an expression, which hold their operands by value. Each has a `value_type`,
// `traits`, `name()`, `shape_of(node)`, and `lower<Inlined>(into)`, which gives its formula.
namespace GPUARRAY_NAMESPACE::detail {

/// What the type of a tree tells about the kernels that it may need.
struct tree_traits {
  bool has_view = false;
  int row_reductions = 0;      ///< those with `keepdims`, also inside each other
  int other_reductions = 0;    ///< the outermost of the rest
  bool reduces_twice = false;  ///< one of those has another inside

  constexpr tree_traits operator+(const tree_traits& other) const {
    return {has_view || other.has_view, row_reductions + other.row_reductions,
            other_reductions + other.other_reductions, reduces_twice || other.reduces_twice};
  }
};

/// Elements in memory, or a `position` input, which has none.
template <class T, bool IsView>
struct leaf {
  using value_type = std::conditional_t<std::is_same_v<T, position>, std::int64_t, T>;
  static constexpr tree_traits traits{IsView};

  region elements;

  static const char* name() { return "copy"; }
  friend const dims& shape_of(const leaf& of) { return of.elements.shape; }

  template <inlined>
  input<T> lower(lowering& into) const {
    into.inputs.push_back(&elements);
    return {};
  }
};

/// The row-major index of each element of `shape`.
inline leaf<position, false> positions(const dims& shape) {
  return {{{layout::row_major(shape), nullptr, 1}, nullptr}};
}

inline constexpr dims rank_zero;

template <class T>
struct scalar_node {
  using value_type = T;
  static constexpr tree_traits traits{};

  T value;

  static const char* name() { return "fill"; }
  friend const dims& shape_of(const scalar_node& /*of*/) { return rank_zero; }

  template <inlined>
  constant<compute_t<T>> lower(lowering& /*into*/) const {
    return {{}, convert<compute_t<T>>(value)};
  }
};

/// The base of the nodes that users hold. They cannot be assigned to.
template <class Derived, class Element>
class expression : public operand_base<Derived, Element> {
 public:
  explicit expression(const dims& shape) : shape_(shape) {}
  friend const dims& shape_of(const expression& of) { return of.shape_; }

  template <class E, class Hint = hint::cannot_write_to_an_expression_call_eval_first>
  void operator=(const E&) const = delete;

 private:
  const dims shape_;
};

/// A function of each element of its operands.
template <class Function, class... Operands>
class mapped : public expression<mapped<Function, Operands...>, typename Function::value_type> {
 public:
  static constexpr tree_traits traits = (Operands::traits + ...);

  mapped(const dims& shape, const Function& function, Operands... operands)
      : mapped::expression(shape), function_(function), operands_{{std::move(operands)}...} {}

  using mapped::expression::operator=;

  static const char* name() { return Function::name; }
  [[nodiscard]] const tuple<Operands...>& operands() const { return operands_; }

  template <inlined Inlined>
  auto lower(lowering& into) const {
    return lower<Inlined>(into, std::index_sequence_for<Operands...>{});
  }

 private:
  template <inlined Inlined, std::size_t... I>
  auto lower(lowering& into, std::index_sequence<I...> /*operands*/) const {
    return call<Function, decltype(detail::get<I>(operands_).template lower<Inlined>(into))...>{
        function_, {{detail::get<I>(operands_).template lower<Inlined>(into)}...}};
  }

  Function function_;
  tuple<Operands...> operands_;
};

/// The base of nodes that need a launch of their own. `Derived::store<T>(target, temporaries)` must
/// write the values into a region of the node's shape, which may overlap the operands.
template <class Derived, class Element>
class materialized : public expression<Derived, Element> {
 public:
  static constexpr tree_traits traits{};

  materialized(const char* name, const dims& shape)
      : materialized::expression(shape), name_(name) {}

  using materialized::expression::operator=;

  [[nodiscard]] const char* name() const { return name_; }
  [[nodiscard]] node_id id() const { return id_; }

  template <inlined>
  input<compute_t<Element>> lower(lowering& into) const {
    into.inputs.push_back(&into.temporaries.resolve(static_cast<const Derived&>(*this)));
    return {};
  }

 private:
  const char* name_;
  node_id id_ = new_node_id();
};

template <class E>
inline constexpr bool is_view = false;
template <class T>
inline constexpr bool is_view<device_view<T>> = true;

/// An array or view as a leaf, and any other node as it is.
template <class E>
decltype(auto) as_node(E&& e) {
  if constexpr (in_memory<E>) {
    return leaf<value_t<E>, is_view<std::remove_cvref_t<E>>>{region_of(e)};
  } else {
    return std::forward<E>(e);
  }
}

template <class E>
using node_t = std::remove_cvref_t<decltype(as_node(std::declval<E>()))>;

}  // namespace GPUARRAY_NAMESPACE::detail
