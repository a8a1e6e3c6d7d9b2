#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <gpuarray/plan/interior.hpp>

// A stencil of rolls or pads differs from one of slices only near its edges. So a launch peels that
// border off, and runs the interior by a formula that loads where the original fetches.
namespace GPUARRAY_NAMESPACE::detail {

inline constexpr int peeled_rank = 4;

struct peeled_nest {
  loop_nest whole;  ///< with a loop for each axis, since the interior may cut any of them
  dims first;       ///< of the interior, along those loops
  dims extents;
  loop_nest interior;  ///< with the operands of the formula that loads

  /// The border has a slab for each axis. It lies beyond the interior along that axis, and beside
  /// it along the outer ones.
  [[nodiscard]] dims slab(int axis) const {
    dims result = extents;
    for (int k = 0; k <= axis; ++k) result[k] = whole.extents[k];
    result[axis] -= extents[axis];
    return result;
  }
};

/// The work of a route, in rolls along one axis, or 0 if an `interior` cannot follow it.
template <class Route>
inline constexpr int work_in_rolls = 0;
template <>
inline constexpr int work_in_rolls<along_axes<bounds::rotated>> = 1;
template <>
inline constexpr int work_in_rolls<unravelling> = 3;

/// What a binding loads if it is peeled, and the work that this spares.
template <class Body>
struct loaded_by {
  using type = position;
  static constexpr int spared_work = 0;
};
template <class T, class Route, class Indices, class... Arguments>
struct loaded_by<indexed_call<fetch<T, Route>, Indices, Arguments...>> {
  using type = T;
  static constexpr int spared_work = work_in_rolls<Route>;
};

/// What a binding does with positions.
enum class routing : std::uint8_t { none, gives_positions, gives_elements };

template <class Body>
constexpr routing routing_of() {
  if (!std::is_same_v<Body, input<position>> && loaded_by<Body>::spared_work == 0) {
    return routing::none;
  }
  return element<typename loaded_by<Body>::type> ? routing::gives_elements
                                                 : routing::gives_positions;
}

/// Which bindings of a `let` become loads, and where all the inputs that are left come from.
template <int Count, int Inputs>
struct peeling_facts {
  routing routings[Count] = {};
  bool is_loaded[Count] = {};
  int first_input[Count] = {};
  /// For each input that is left, a source as in `binding`.
  int sources[Count + Inputs] = {};
  int input_count = 0;
  int element_fetches = 0;
  int routing_work = 0;  ///< in rolls
  bool has_other_fetch = false;

  template <class Body, int... Sources>
  constexpr void note(int k, binding<Body, Sources...> /*binding*/) {
    const bool reads_only_positions =
        ((Sources < 0 || routings[max_of(Sources, 0)] == routing::gives_positions) && ...);
    routings[k] = reads_only_positions ? routing_of<Body>() : routing::none;
    element_fetches += routings[k] == routing::gives_elements ? 1 : 0;
    routing_work += loaded_by<Body>::spared_work;
    if (routings[k] != routing::none) return;
    has_other_fetch = has_other_fetch || is_fetch<Body>;
    for (const int source : {Sources..., -1}) {
      if (source >= 0) is_loaded[source] = routings[source] != routing::none;
    }
  }

  template <class Body, int... Sources>
  constexpr void number_inputs(int k, binding<Body, Sources...> /*binding*/) {
    first_input[k] = input_count;
    if (is_loaded[k]) sources[input_count++] = k;
    for (const int source : {Sources..., 0}) {
      if (source < 0 && routings[k] == routing::none) sources[input_count++] = source;
    }
  }

  /// The new number of a source of binding `k`, which stays.
  [[nodiscard]] constexpr int renumbered(int k, int source) const {
    if (source >= 0) return source;
    int input = first_input[k];
    while (sources[input] != source) ++input;
    return ~input;
  }
};

template <class Let>
struct peeling;

template <class... Inputs, std::size_t... K, class... Bindings>
struct peeling<let<type_list<Inputs...>, std::index_sequence<K...>, Bindings...>> {
  using whole = let<type_list<Inputs...>, std::index_sequence<K...>, Bindings...>;

  static constexpr auto facts = [] {
    peeling_facts<sizeof...(K), sizeof...(Inputs)> found;
    (found.note(K, Bindings{}), ...);
    (found.number_inputs(K, Bindings{}), ...);
    return found;
  }();

  /// The formula of the interior. A binding that only led to a fetch is left as a constant.
  static auto loading(const whole& formula) {
    return loading(formula, std::make_index_sequence<facts.input_count>{});
  }

  /// The operands of `loading`, from those of the formula. Both start with the outputs.
  static std::vector<strided_operand> follow(const whole& formula, interior& box,
                                             const std::vector<strided_operand>& given) {
    const std::size_t outputs = given.size() - sizeof...(Inputs);
    strided_operand places[sizeof...(K)];
    const auto value_of = [&](int source) -> const strided_operand& {
      return source >= 0 ? places[source] : given[outputs + ~source];
    };
    (follow_one<K>(Bindings{}, detail::get<K>(formula.bodies), box, value_of, places[K]), ...);
    std::vector<strided_operand> result(given.data(), given.data() + outputs);
    for (int k = 0; k < facts.input_count; ++k) result.push_back(value_of(facts.sources[k]));
    return result;
  }

 private:
  template <int Number, class Body, int... Sources>
  static auto rebound(binding<Body, Sources...> /*binding*/) {
    if constexpr (facts.is_loaded[Number]) {
      return binding<input<typename loaded_by<Body>::type>, ~facts.first_input[Number]>{};
    } else if constexpr (facts.routings[Number] != routing::none) {
      return binding<constant<bool>>{};
    } else {
      return binding<Body, facts.renumbered(Number, Sources)...>{};
    }
  }

  template <int Number, class Binding>
  static typename Binding::body body_for(const whole& formula) {
    if constexpr (facts.routings[Number] == routing::none) {
      return detail::get<Number>(formula.bodies);
    } else {
      return {};
    }
  }

  template <int Source>
  using type_of = type_at<(Source >= 0 ? Source : int{sizeof...(K)} + ~Source),
                          typename loaded_by<typename Bindings::body>::type..., Inputs...>;

  template <std::size_t... I>
  static auto loading(const whole& formula, std::index_sequence<I...> /*inputs*/) {
    return let<type_list<type_of<facts.sources[I]>...>, std::index_sequence<K...>,
               decltype(rebound<K>(Bindings{}))...>{
        {{body_for<K, decltype(rebound<K>(Bindings{}))>(formula)}...}};
  }

  template <class Body, class... Positions>
  static strided_operand places_of(const Body& body, interior& box, const strided_operand& source,
                                   const Positions&... positions) {
    if constexpr (is_fetch<Body>) {
      using T = typename loaded_by<Body>::type;
      strided_operand places{source.origin, sizeof(T), source.strides, false, !element<T>};
      box.follow(body.function.route, places, positions...);
      return places;
    } else {
      return source;
    }
  }

  template <int Number, class Body, int... Sources, class ValueOf>
  static void follow_one(binding<Body, Sources...> /*binding*/, [[maybe_unused]] const Body& body,
                         [[maybe_unused]] interior& box, [[maybe_unused]] const ValueOf& value_of,
                         [[maybe_unused]] strided_operand& places) {
    if constexpr (facts.routings[Number] != routing::none) {
      places = places_of(body, box, value_of(Sources)...);
    }
  }
};

/// One fetch runs at the speed of memory as it is, and is not worth a second formula.
template <class Formula>
concept peelable = has_fetch<Formula> && peeling<Formula>::facts.element_fetches > 1 &&
                   !peeling<Formula>::facts.has_other_fetch;

/// It is empty unless the border is thin, and one launch can index all.
GPUARRAY_PREBUILT std::optional<peeled_nest> plan_peeled(
    const dims& shape, const std::vector<strided_operand>& operands,
    callback<std::vector<strided_operand>(interior& box, const std::vector<strided_operand>& given)>
        follow) {
  dims loops;
  for (const std::int64_t axis : axes_by_stride(operands.front().strides)) {
    if (shape[axis] != 1) loops.push_back(axis);
  }
  loop_nest whole{entries_at(shape, loops), operands};
  for (strided_operand& each : whole.operands) each.strides = entries_at(each.strides, loops);
  if (whole.rank() == 0 || whole.rank() > peeled_rank) return std::nullopt;

  interior box(whole.extents);
  std::vector<strided_operand> loaded = whole.operands;
  for (strided_operand& each : loaded) each = box.from_middle(each);
  loaded = follow(box, loaded);
  const dims extents = box.extents();
  if (extents.product() <= whole.size() - whole.size() / settings().peeled_share)
    return std::nullopt;

  for (strided_operand& each : loaded) each = box.from_first(each);
  peeled_nest plan{whole, box.first(), extents,
                   make_nest(extents, std::move(loaded), every_axis(whole.rank()))};
  for (const loop_nest* nest : {&plan.whole, &plan.interior}) {
    if (axis_to_split(*nest, narrow::indices_and_offsets, settings().piece_limit) >= 0) return {};
  }
  return plan;
}

}  // namespace GPUARRAY_NAMESPACE::detail
