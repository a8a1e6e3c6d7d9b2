#pragma once

#include <type_traits>
#include <utility>

#include <gpuarray/array/expr/expression.hpp>
#include <gpuarray/plan/tuning.hpp>

// Builds the term of a function and its arguments. An argument is spelled out in the new formula,
// or becomes a step, for which the formula has one input.
namespace GPUARRAY_NAMESPACE::detail {

template <class Function>
inline constexpr bool is_cheap = requires { requires Function::cheap; };

/// Whether computing a formula again costs no more than keeping its value.
template <class Formula>
inline constexpr bool is_trivial = true;
template <class Function, class Indices, class... Arguments>
inline constexpr bool is_trivial<indexed_call<Function, Indices, Arguments...>> =
    is_cheap<Function> && ((Arguments::operations == 0) && ...);

/// Which arguments become steps, beside those that must and those with a name.
enum class cutting : std::uint8_t { nothing, large, all };

/// `E` is as a forwarding reference deduces it. Only an lvalue can be used twice, and so is named.
template <class E, cutting Cuts, class Plain = std::remove_cvref_t<E>>
struct argument {
  using whole = typename Plain::term_type::formula_type;
  using given = typename Plain::term_type::wiring_type;

  static constexpr bool is_named = std::is_lvalue_reference_v<E>;
  static constexpr bool is_shared = is_named && !is_trivial<whole>;
  static constexpr bool is_large = whole::inputs::size >= tuning::step_least_inputs ||
                                   whole::operations >= tuning::step_least_operations;
  // A step has one value, so several results are always spelled out.
  static constexpr bool is_step = element<typename whole::result> &&
                                  (is_shared || work_of<whole> != work::elementwise ||
                                   Cuts == cutting::all || (Cuts == cutting::large && is_large));

  static auto wiring_of() {
    using own =
        typename std::conditional_t<is_named, named<given>, std::type_identity<given>>::type;
    if constexpr (is_step) {
      return typename with_step<own, whole, (is_shared ? 0 : unnamed)>::type{};
    } else {
      return own{};
    }
  }

  static auto attach(node& to, const Plain& e) {
    if constexpr (is_step) {
      to.add_node(term_of(e).at, erased(term_of(e).formula));
      return input<typename whole::result, is_per_row<whole>>{};
    } else {
      to.add_node(term_of(e).at);
      return term_of(e).formula;
    }
  }
};

template <class E, cutting Cuts, in_memory Plain>
struct argument<E, Cuts, Plain> {
  static array_wiring<Plain> wiring_of() { return {}; }

  static input<value_t<Plain>> attach(node& to, const Plain& e) {
    to.add_array(region_of(e));
    return {};
  }
};

template <class E, cutting Cuts, class T>
struct argument<E, Cuts, constant<T>> {
  static direct_wiring<> wiring_of() { return {}; }
  static constant<T> attach(node& /*to*/, constant<T> value) { return value; }
};

template <class E, cutting Cuts>
using attached_t = decltype(argument<E, Cuts>::attach(std::declval<node&>(), std::declval<E>()));

/// Compilers walk a type as a tree, so no one formula may grow large.
template <class Function, class... Es>
constexpr cutting cuts_for() {
  using uncut = call<Function, attached_t<Es, cutting::nothing>...>;
  if (work_of<uncut> != work::elementwise) return cutting::all;
  const bool fits = uncut::inputs::size <= tuning::formula_inputs &&
                    uncut::operations <= tuning::formula_operations;
  return fits ? cutting::nothing : cutting::large;
}

/// The term of `function` of operands, terms and constants, for which `made` is a new node.
template <class Function, class... Es>
auto combine(std::shared_ptr<node> made, const Function& function, Es&&... es) {
  constexpr cutting cuts = cuts_for<Function, Es...>();
  using formula = call<Function, attached_t<Es, cuts>...>;
  using wiring = decltype((... + argument<Es, cuts>::wiring_of()));
  static_assert(wiring::steps::size <= tuning::most_steps,
                "gpuarray: this statement has more than 256 parts; eval() some of them");
  node& to = *made;
  return term<formula, wiring>{std::move(made),
                               {function, {{argument<Es, cuts>::attach(to, es)}...}}};
}

template <class Element, class Formula, class Wiring>
expression<Element, Formula, Wiring> as_expression(term<Formula, Wiring> made) {
  return expression<Element, Formula, Wiring>(std::move(made));
}

/// `result`, which a function of the library has made from `e` through names of its own. Those are
/// known to be one node each, and nothing else can use them.
template <class Element, class Formula, class Wiring, class E>
auto sealed(const expression<Element, Formula, Wiring>& result, const E& /*e*/) {
  using before = decltype(argument<const E&, cutting::nothing>::wiring_of());
  using wiring = typename unnamed_from<Wiring, before::steps::size, before::merged>::type;
  return expression<Element, Formula, wiring>({term_of(result).at, term_of(result).formula});
}

}  // namespace GPUARRAY_NAMESPACE::detail
