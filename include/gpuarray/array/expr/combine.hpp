#pragma once

#include <memory>
#include <utility>

#include <gpuarray/array/expr/argument.hpp>

// Builds the term of a function and its arguments.
namespace GPUARRAY_NAMESPACE::detail {

template <class Function, class... Formulas>
call<Function, Formulas...> call_of(const Function& function, const Formulas&... arguments);

/// Compilers walk a type as a tree, so no one formula may grow large.
template <class Uncut>
inline constexpr cutting cuts_for = work_of<Uncut> != work::elementwise ? cutting::all
                                    : Uncut::inputs::size <= tuning::formula_inputs &&
                                            Uncut::operations <= tuning::formula_operations
                                        ? cutting::nothing
                                        : cutting::large;

template <class Function, class... Arguments>
auto combine_arguments(std::shared_ptr<node> made, const Function& function, Arguments... each) {
  node& to = *made;
  using uncut = decltype(detail::call_of(function, each.template attach<cutting::nothing>(to)...));
  constexpr cutting cuts = cuts_for<uncut>;
  using formula = decltype(detail::call_of(function, each.template attach<cuts>(to)...));
  using wiring = decltype((... + Arguments::template wiring_of<cuts>()));
  static_assert(wiring::steps::size <= tuning::most_steps,
                "gpuarray: this statement has more than 256 parts; eval() some of them");
  to.is_elementwise = work_of<formula> == work::elementwise;
  return term<formula, wiring>{std::move(made), {function, {{each.template attach<cuts>(to)}...}}};
}

/// The term of `function` of operands, terms and constants, for which `made` is a new node.
template <class Function, class... Es>
auto combine(std::shared_ptr<node> made, const Function& function, Es&&... es) {
  return detail::combine_arguments(std::move(made), function, detail::argument_for<Es>(es)...);
}

template <class Element, bool Marked, class Formula, class Wiring>
expression<host_t<Element>, Formula, Wiring, Marked> as_expression(term<Formula, Wiring> made) {
  return expression<host_t<Element>, Formula, Wiring, Marked>(std::move(made));
}

template <class Wiring, class Before>
using unnamed_after = typename unnamed_from<Wiring, Before::steps::size, Before::merged>::type;

/// Drops the names that a function of the library gave to steps of `result` while making it from
/// `e`. Each is known to be one node, and nothing else can use it.
template <class Element, class Formula, class Wiring, bool Marked, class E>
auto sealed(const expression<Element, Formula, Wiring, Marked>& result, const E& e) {
  using before = decltype(detail::argument_for<const E&>(e).template wiring_of<cutting::nothing>());
  using wiring = unnamed_after<Wiring, before>;
  return expression<Element, Formula, wiring, Marked>(
      {term_of(result).at, term_of(result).formula});
}

}  // namespace GPUARRAY_NAMESPACE::detail
