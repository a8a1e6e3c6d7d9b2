#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include <gpuarray/array/eval/store.hpp>
#include <gpuarray/array/expr/math.hpp>
#include <gpuarray/ops/products/multiply.hpp>
#include <gpuarray/ops/products/product_shapes.hpp>

// The node of a product, and the expressions around it that become its epilogue.
namespace GPUARRAY_NAMESPACE::detail {

/// The values of a factor, in memory.
template <class T, bool IsView>
const region& stored_factor(const leaf<T, IsView>& factor, evaluation& /*temporaries*/) {
  return factor.elements;
}

template <class Node>
region stored_factor(const Node& factor, evaluation& temporaries) {
  using T = value_t<Node>;
  if constexpr (requires { factor.id(); }) {
    [[maybe_unused]] const region& values = temporaries.resolve(factor);
    if constexpr (std::is_same_v<T, compute_t<T>>) return values;
  }
  region values = allocate(factor.name(), shape_of(factor), sizeof(T));
  store<T, false>(temporaries, values, factor);
  return values;
}

/// `A` and `B` are nodes of `Element`.
template <class Element, class A, class B>
class product : public materialized<product<Element, A, B>, Element> {
 public:
  product(const char* name, const product_shape& form, precision accuracy, A a, B b)
      : product::materialized(name, form.shape),
        a_(std::move(a)),
        b_(std::move(b)),
        axes_(form.axes),
        accuracy_(accuracy) {}
  using product::materialized::operator=;

  template <class T>
  void store(const region& target, evaluation& temporaries) const {
    if constexpr (std::is_same_v<T, Element> || std::is_same_v<T, compute_t<Element>>) {
      store_with<T>(target, temporaries, nullptr, activation::none);
    } else {
      const region* const targets = &target;
      store_elementwise<false, T>(temporaries, &targets, *this);
    }
  }

  /// Writes `activate(product + addend)`. The addend may be null.
  template <class T>
  void store_with(const region& target, evaluation& temporaries, const region* addend,
                  activation activate) const {
    const region& a = stored_factor(a_, temporaries);
    const region& b = stored_factor(b_, temporaries);
    const product_rule rule{1, addend != nullptr ? 1.0 : 0.0, activate, accuracy_};
    multiplication<Element, T>(this->name(), axes_, rule, target, a, b,
                               addend != nullptr ? *addend : target)
        .run(tiny_products::own_kernel);
  }

 private:
  A a_;
  B b_;
  product_axes axes_;
  precision accuracy_;
};

template <class A, class B>
auto make_product(const char* name, const product_shape& form, precision accuracy, const A& a,
                  const B& b) {
  using T = promoted_t<value_t<A>, value_t<B>>;
  return product<T, decltype(as_type<T>(a)), decltype(as_type<T>(b))>(name, form, accuracy,
                                                                      as_type<T>(a), as_type<T>(b));
}

/// A product, and an array or view that is added to it, or null.
template <class Product>
struct affine {
  const Product& multiplied;
  const region* addend;
};

template <class T, class Left, class Right>
using addition = mapped<typed<op::add, T, T, T>, Left, Right>;

template <class T, class A, class B>
affine<product<T, A, B>> as_affine(const product<T, A, B>& node) {
  return {node, nullptr};
}

template <class T, class A, class B, bool IsView>
affine<product<T, A, B>> as_affine(const addition<T, product<T, A, B>, leaf<T, IsView>>& node) {
  return {detail::get<0>(node.operands()), &detail::get<1>(node.operands()).elements};
}

template <class T, class A, class B, bool IsView>
affine<product<T, A, B>> as_affine(const addition<T, leaf<T, IsView>, product<T, A, B>>& node) {
  return {detail::get<1>(node.operands()), &detail::get<0>(node.operands()).elements};
}

template <class Node>
concept affine_node = requires(const Node& node) { detail::as_affine(node); };

template <affine_node Node>
struct store_rule<Node> {
  /// Declines if the product is broadcast, or has been computed already.
  template <std::same_as<value_t<Node>> T>
  static bool store(const region& target, const Node& node, evaluation& temporaries,
                    activation activate = activation::none) {
    const auto parts = detail::as_affine(node);
    const bool fuses = target.shape == shape_of(parts.multiplied) &&
                       temporaries.find(parts.multiplied.id()) == nullptr;
    if (fuses) parts.multiplied.template store_with<T>(target, temporaries, parts.addend, activate);
    return fuses;
  }
};

template <class Operation>
inline constexpr activation activation_of =
    std::is_same_v<Operation, op::relu_of>   ? activation::relu
    : std::is_same_v<Operation, op::gelu_of> ? activation::gelu
                                             : activation::none;

template <class Operation, class Element, affine_node Inner>
  requires(activation_of<Operation> != activation::none && std::same_as<Element, value_t<Inner>>)
struct store_rule<mapped<typed<Operation, Element, Element>, Inner>> {
  template <std::same_as<Element> T, class Node>
  static bool store(const region& target, const Node& node, evaluation& temporaries) {
    return store_rule<Inner>::template store<T>(target, detail::get<0>(node.operands()),
                                                temporaries, activation_of<Operation>);
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
