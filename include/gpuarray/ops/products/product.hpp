#pragma once

#include <type_traits>
#include <utility>

#include <gpuarray/ops/products/epilogue_form.hpp>
#include <gpuarray/ops/products/few_rows.hpp>
#include <gpuarray/ops/products/multiply.hpp>
#include <gpuarray/ops/products/product_shapes.hpp>

// The node of a product, and the expressions around it that become its epilogue.
namespace GPUARRAY_NAMESPACE::detail {

template <class T, class A, class B>
auto product_term(const char* name, const product_shape& form, precision accuracy, const A& a,
                  const B& b) {
  auto made = make_node(name, form.shape);
  made->stores_operands = true;
  return detail::combine(std::move(made), multiplying<T>{form.axes, accuracy}, as_type<T>(a),
                         as_type<T>(b));
}

template <class A, class B>
auto make_product(const char* name, const product_shape& form, precision accuracy, const A& a,
                  const B& b) {
  using T = stored_t<promoted_t<value_t<A>, value_t<B>>>;
  return detail::as_expression < T,
         marked<A> || marked < B >> (product_term<T>(name, form, accuracy, a, b));
}

/// Writes a product by `rule`, which takes its precision from the product. It may decline a bias.
template <class Element, class T, class Term>
bool store_product(const Term& whole, const region& target, evaluation& temporaries,
                   product_rule rule, const region& addend, const region* bias = nullptr) {
  const multiplying<Element>& function = whole.formula.function;
  const region& a = unscaled_factor<Element, 0>(whole, temporaries, rule.alpha);
  const region& b = unscaled_factor<Element, 1>(whole, temporaries, rule.alpha);
  rule.accuracy = function.accuracy;
  multiplication<Element, T> product(whole.at->name, function.axes, rule, target, a, b, addend);
  if (bias != nullptr) return product.run_with_bias(*bias);
  product.template run<product_route::fastest>();
  return true;
}

/// Whether a product of `Element` can write `T` itself.
template <class Element, class T>
inline constexpr bool is_product_output =
    std::is_same_v<T, Element> || std::is_same_v<T, compute_t<Element>>;

template <class T, class Element, class Term>
void store_whole([[maybe_unused]] const multiplying<Element>& function, const Term& whole,
                 const region& target, evaluation& temporaries) {
  if constexpr (is_product_output<Element, T>) {
    if constexpr (backend::multiplies_few_rows && is_floating<Element>) {
      if (side_of_weights(function.axes, target.shape) >= 0 &&
          store_few_rows<T>(target, statement_of<T>(whole), temporaries)) {
        return;
      }
    }
    store_product<Element, T>(whole, target, temporaries, product_rule{}, target);
  } else {
    const region* const targets = &target;
    store_elementwise<false, T>(temporaries, whole.at->name, &targets, statement_of<T>(whole));
  }
}

/// A term whose only step is a product, and whose other inputs are at most two addends.
template <class Formula, class Wiring, class Inputs = typename Formula::inputs,
          class Links = typename Wiring::links_type>
struct layer_form;

template <class Formula, class Wiring, class... Inputs, int... Links>
struct layer_form<Formula, Wiring, type_list<Inputs...>, links<Links...>> {
  static constexpr int count = sizeof...(Inputs);
  static constexpr int step = last_launch_of<term<Formula, Wiring>>;
  using element_type = factor_type_at<term<Formula, Wiring>, step>;

  template <class T>
  static constexpr bool writes() {
    if constexpr (std::is_void_v<element_type> || count > 3 || ((Links >= 0) + ... + 0) != 1) {
      return false;
    } else {
      return epilogue_form<compute_t<element_type>, Formula>::value &&
             is_product_output<element_type, T> &&
             ((Links < 0 ? std::is_same_v<Inputs, T> || std::is_same_v<Inputs, element_type>
                         : Links == step) &&
              ...);
    }
  }

  /// Declines if the product is broadcast or wanted elsewhere too, or if a scalar is extreme.
  template <class T>
  static bool store(const region& target, const term<Formula, Wiring>& whole,
                    evaluation& temporaries) {
    using form = epilogue_form<compute_t<element_type>, Formula>;
    constexpr int own = index_of<links<step>, links<Links>...>();
    const auto edges = input_edges(*whole.at);
    auto product = step_term<Wiring, step>(*edges[own]);
    double weights[3] = {};
    if (!form::weigh(whole.formula, weights, result_scale_limit<element_type>) ||
        target.shape != product.at->shape || temporaries.has(*product.at) ||
        !temporaries.is_only_for(*product.at, *whole.at)) {
      return false;
    }
    int addend = (own + 1) % count;
    int bias = (own + 2) % count;
    if constexpr (count == 3) {
      const auto is_bias = [&](int k) {
        return weights[k] == 1 && is_bias_for(target, edges[k]->elements);
      };
      if (!is_bias(bias)) std::swap(addend, bias);
      if (!is_bias(bias)) return false;
    }
    const auto as_output = [&](int k) -> const region& {
      const region& given = edges[k]->elements;
      if constexpr (((Links < 0 && !std::is_same_v<Inputs, T>) || ...)) {
        if (given.itemsize != sizeof(T)) return widened<T>(given, *whole.at, temporaries);
      }
      return given;
    };
    return store_product<element_type, T>(
        product, target, temporaries,
        {weights[own], count > 1 ? weights[addend] : 0, form::activate},
        count > 1 ? as_output(addend) : target, count == 3 ? &as_output(bias) : nullptr);
  }

  /// BLAS takes only addends of the output's type.
  template <class T>
  static const region& widened(const region& narrow, const node& at, evaluation& temporaries) {
    const region wide = allocate(at.name, narrow.shape, sizeof(T));
    launch_elementwise<false, T>("astype", call<to_outputs<T>, input<element_type>>{},
                                 {writing(wide), reading(narrow)});
    return temporaries.view(wide, wide);
  }
};

template <class Formula, class Wiring>
  requires(Formula::operations > 0 && last_launch_of<term<Formula, Wiring>> >= 0)
struct store_rule<term<Formula, Wiring>> {
  template <class T>
  static bool store(const region& target, const term<Formula, Wiring>& whole,
                    evaluation& temporaries) {
    if (store_few_rows<T>(target, statement_of<T>(whole), temporaries)) return true;
    if constexpr (layer_form<Formula, Wiring>::template writes<T>()) {
      return layer_form<Formula, Wiring>::template store<T>(target, whole, temporaries);
    }
    return false;
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
