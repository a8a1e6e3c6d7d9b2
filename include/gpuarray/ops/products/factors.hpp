#pragma once

#include <type_traits>

#include <gpuarray/array/eval/store.hpp>
#include <gpuarray/ops/products/linear_form.hpp>
#include <gpuarray/plan/product_plan.hpp>

// The function of a product, and its factors in memory.
namespace GPUARRAY_NAMESPACE::detail {

/// Both factors are of `Element`.
template <class Element>
struct multiplying {
  using result = compute_t<Element>;
  static constexpr bool pure = true;
  static constexpr work needs = work::own_launch;

  product_axes axes;
  precision accuracy;
};

/// The type of the factors if a formula is a product, and otherwise `void`.
template <class Formula>
struct factor_type : std::type_identity<void> {};
template <class T, class Indices, class A, class B>
struct factor_type<indexed_call<multiplying<T>, Indices, A, B>> : std::type_identity<T> {};

/// The last step of a term that has a launch of its own, or -1.
template <class Term>
inline constexpr int last_launch_of = -1;
template <class Term>
  requires(Term::wiring_type::steps::size > 0)
inline constexpr int last_launch_of<Term> = facts_of<Term>.last_launch;

template <class Term, int Step>
using factor_type_at =
    typename factor_type<typename step_in<typename Term::wiring_type, Step>::body>::type;

/// Factor I of a product of `T`, in memory.
template <class T, int I, class Term>
const region& stored_factor(const Term& whole, evaluation& temporaries) {
  if constexpr (Term::wiring_type::links_type::values[I] < 0) {
    return whole.at->edges[I].elements;
  } else {
    auto factor = linked<I>(whole);
    if constexpr (work_of<typename decltype(factor)::formula_type> != work::elementwise) {
      [[maybe_unused]] const region& values = detail::resolve(temporaries, factor);
      if constexpr (std::is_same_v<T, compute_t<T>>) return values;
    }
    return temporaries.resolve(*factor.at, sizeof(T), [&](const region& values) {
      store<T, false>(temporaries, values, factor);
    });
  }
}

/// The array that a factor is a multiple of, if its scale may go into `alpha`.
template <class T, class Formula, class Wiring>
const region* folded_factor([[maybe_unused]] const term<Formula, Wiring>& factor,
                            [[maybe_unused]] double& alpha) {
  if constexpr (linear_form<compute_t<T>, Formula>::value &&
                std::is_same_v<typename Formula::inputs, type_list<T>> &&
                Wiring::links_type::values[0] < 0) {
    const region& elements = input_edges(*factor.at)[0]->elements;
    double scale = 1;
    if (linear_form<compute_t<T>, Formula>::weigh(factor.formula, &scale, factor_scale_limit) &&
        elements.shape == factor.at->shape) {
      alpha *= scale;
      return &elements;
    }
  }
  return nullptr;
}

/// Like `stored_factor`, but a multiple of an array is not stored.
template <class T, int I, class Term>
const region& unscaled_factor(const Term& whole, evaluation& temporaries,
                              [[maybe_unused]] double& alpha) {
  if constexpr (Term::wiring_type::links_type::values[I] >= 0) {
    if (const region* array = detail::folded_factor<T>(linked<I>(whole), alpha)) return *array;
  }
  return stored_factor<T, I>(whole, temporaries);
}

}  // namespace GPUARRAY_NAMESPACE::detail
