#pragma once

#include <cstdint>
#include <utility>

#include <gpuarray/array/expr/combine.hpp>
#include <gpuarray/array/expr/moved_nodes.hpp>
#include <gpuarray/array/expr/rewiring.hpp>

// Marked expressions, on which calls that move data stay formulas.
namespace GPUARRAY_NAMESPACE {
namespace detail {

/// Whether a term only reads memory.
template <class Term>
inline constexpr bool is_bare = false;
template <element T, int Link>
inline constexpr bool is_bare<term<input<T>, direct_wiring<Link>>> = true;

/// A term with one input, for which `whole` is a step.
template <int Mark, class Formula, class Wiring>
auto as_step(const term<Formula, Wiring>& whole) {
  auto made = make_node(whole.at->name, whole.at->shape);
  made->add_node(whole.at, erased(whole.formula));
  using wiring = typename with_step<Wiring, Formula, Mark>::type;
  return term<input<typename Formula::result>, wiring>{std::move(made), {}};
}

template <class Formula, class Wiring>
auto as_elementwise(const term<Formula, Wiring>& any) {
  if constexpr (work_of<Formula> == work::elementwise) {
    return any;
  } else {
    return detail::as_step<unnamed>(any);
  }
}

/// `formula` on moved nodes.
template <class Rewiring, bool Merged, class Formula>
auto rewired(node_pointer at, const Formula& formula) {
  using moved = typename planned_wiring<Rewiring, Merged>::type;
  term<Formula, moved> made{std::move(at), formula};
  if constexpr (Rewiring::is_copied) {
    return made;
  } else {
    return detail::as_step<0>(made);
  }
}

/// The elements of an elementwise term that `arrange` picks, given a layout of its shape.
template <bool MayRepeat = true, class Formula, class Steps, class Links, bool Merged>
auto arranged(const term<Formula, wiring<Steps, Links, Merged>>& from, arrangement arrange) {
  return detail::rewired<rewiring<Formula, Links, Steps, links<>, by_strides<MayRepeat>>, Merged>(
      arranged_nodes(from.at, arrange), from.formula);
}

template <class E, class Arrange>
auto make_arranged(const E& e, const Arrange& arrange) {
  return detail::as_expression<value_t<E>, true>(
      detail::arranged(detail::as_elementwise(term_of(e)), arrange));
}

/// Whether a fetch can index in 32 bits, with room for a coordinate to pass its end once.
inline bool fits_32_bits(const layout& source, const dims& result) {
  const byte_range reach = footprint{source}.range();
  const std::int64_t limit = settings().piece_limit / 2;
  bool fits = reach.end - reach.begin < 2 * limit && result.product() < limit;
  for (const std::int64_t extent : source.shape) fits = fits && extent < limit / 2;
  return fits;
}

template <int First, class Links, std::size_t... I>
links<Links::values[First + I]...> some_links(std::index_sequence<I...>);

/// Fetches each leaf of an elementwise term, by nodes like `model`. `describe(leaf, plan)` fills in
/// the plan of one, and gives the first input of its route. The others are `indices`, each from
/// `as_step`.
template <class Route, class Formula, class Wiring, class Describe, class... Indices,
          class... IndexWirings>
auto fetched(node& model, const term<Formula, Wiring>& from, const Describe& describe,
             const term<input<Indices>, IndexWirings>&... indices) {
  (model.add(indices.at->edges[0]), ...);
  const auto describe_leaf = [&](const layout& leaf) {
    call<fetch<position, Route>, input<position>, input<position>, input<Indices>...> body{};
    body.function.is_empty = leaf.size() == 0;
    body.function.fits_32_bits = fits_32_bits(leaf, model.shape);
    const layout starts = describe(leaf, body.function);
    return leaf_fetch{starts, bytes_of(body)};
  };
  using both = typename joined_wirings<Wiring, IndexWirings...>::type;
  using all = typename both::links_type;
  constexpr int own = Wiring::links_type::size;
  using own_links = decltype(some_links<0, all>(std::make_index_sequence<own>{}));
  using index_links = decltype(some_links<own, all>(std::index_sequence_for<Indices...>{}));
  using moved = rewiring<Formula, own_links, typename both::steps, index_links, Route, Indices...>;
  return detail::rewired<moved, both::merged>(fetched_nodes(from.at, model, describe_leaf),
                                              from.formula);
}

}  // namespace detail

namespace since_0_2 {

/// An expression with the values of `e` and a mark, which every expression made from it carries.
/// Subscripts, `roll`, `pad` and the other calls that move data then fuse, and store nothing.
template <operand E>
[[nodiscard]] auto lazy(const E& e) {
  return detail::as_expression<detail::value_t<E>, true>(term_of(e));
}

/// The marked integers from 0 up to `count`, as `std::int64_t`. They take no memory.
template <detail::integer Count>
[[nodiscard]] auto iota(Count count) {
  return lazy(detail::positions(detail::max_of<std::int64_t>(detail::to_index(count), 0)));
}

}  // namespace since_0_2
}  // namespace GPUARRAY_NAMESPACE
