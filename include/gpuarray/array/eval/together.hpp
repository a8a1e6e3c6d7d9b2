#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <gpuarray/array/eval/nested_reduction.hpp>
#include <gpuarray/formula/zipped.hpp>

// The reductions that one kernel reads are stored by one pass, if they cover the same axes of
// operands of one shape.
namespace GPUARRAY_NAMESPACE::detail {

/// The steps that may share a pass. One that looks alike may be another node at each mention, and
/// so has a seat for each.
struct company {
  int steps[tuning::together_most] = {};
  int size = 0;
  bool repeats = false;

  template <int Count>
  constexpr company(const step_outline (&all)[Count], const survey<Count>& facts) {
    bool feeds_one[Count] = {};
    for (int k = Count - 1; k >= 0; --k) {
      const bool reduces = is_reduction(all[k].needs) && facts.roles[k] == role::stored;
      for (int i = 0; (reduces || feeds_one[k]) && i < all[k].link_count; ++i) {
        if (all[k].links[i] >= 0) feeds_one[all[k].links[i]] = true;
      }
    }
    for (int k = 0; k < Count; ++k) {
      if (!is_reduction(all[k].needs) || feeds_one[k]) continue;
      repeats = repeats || facts.mentions[k] > 1;
      for (int seat = 0; seat < facts.mentions[k] && size < tuning::together_most; ++seat)
        steps[size++] = k;
    }
  }
};

/// The nodes in the seats of a company, and the memory for their results.
class seating {
 public:
  /// A seat that is left over repeats the one before it.
  [[gnu::noinline]] seating(const census& found, const company& seats) {
    std::size_t next = 0;
    for (int seat = 0; seat < seats.size; ++seat, ++next) {
      if (seat == 0 || seats.steps[seat] != seats.steps[seat - 1]) next = 0;
      while (next < found.parts().size() && found.parts()[next].step != seats.steps[seat]) ++next;
      const bool is_new = next < found.parts().size();
      members.push_back(is_new ? found.parts()[next].reached_by : members.back());
      distinct_ += is_new ? 1 : 0;
    }
  }

  [[nodiscard]] const node& first() const { return *members[0]->from; }

  [[nodiscard]] bool can_share(const evaluation& temporaries) const {
    bool all = distinct_ > 1 && first().shape.product() > 0 &&
               first().operand_shape().product() > first().shape.product();
    for (const edge* each : members) {
      all = all && each->from->operand_shape() == first().operand_shape() &&
            each->from->axes.bits == first().axes.bits && !temporaries.has(*each->from);
    }
    return all;
  }

  [[nodiscard]] bool have_one_operand() const {
    const edge& model = first().edges[0];
    bool all = true;
    for (const edge* each : members) {
      const edge& operand = each->from->edges[0];
      all = all && operand.from == model.from && operand.elements == model.elements &&
            operand.elements.memory == model.elements.memory;
    }
    return all;
  }

  /// A node whose edges lead to the operands.
  [[nodiscard]] node_pointer operands() const {
    auto made = make_node(first().name, first().operand_shape());
    for (const edge* each : members) made->add(each->from->edges[0]);
    return made;
  }

  /// Whether the outputs of a statement that only lists its members can take their results.
  [[nodiscard]] bool suit(const node& statement, const region* const* targets) const {
    bool all = distinct_ == members.size();
    for (std::size_t seat = 0; seat < members.size(); ++seat) {
      const region& target = *targets[seat];
      all = all && target.shape == members[seat]->from->shape && target.is_contiguous();
      walk(statement, [&](const node& /*at*/, const edge& next) {
        return all = all && (next.elements.base == nullptr || !may_overlap(target, next.elements));
      });
    }
    return all;
  }

  /// Gives the results to `targets`, if there are any, or else to new memory.
  [[gnu::noinline]] void place(const int* itemsizes, const region* const* targets) {
    for (std::size_t seat = 0; seat < members.size(); ++seat) {
      const node& member = *members[seat]->from;
      const bool repeats = seat > 0 && members[seat] == members[seat - 1];
      results.push_back(targets != nullptr ? *targets[seat]
                        : repeats          ? results.back()
                                           : allocate(member.name, member.shape, itemsizes[seat]));
    }
    const dims& shape = first().operand_shape();
    const dims kept = interleave(select(shape, ~first().axes), first().axes, shape.size(), 1);
    positions_ = {{layout::row_major(kept), nullptr, 1}, nullptr};
  }

  [[nodiscard]] reduction_site site() const {
    reduction_site made{first(), positions_};
    for (const region& each : results) made.results.push_back(writing(each));
    return made;
  }

  small_vector<const edge*, tuning::together_most> members;
  small_vector<region, 1> results;

 private:
  std::size_t distinct_ = 0;
  region positions_;
};

/// The one or two arrays that all `inputs` are, and which each is. Empty if there are more, or if
/// they are broadcast, and so may be pairs.
inline region_list two_arrays_in(const region_list& inputs, const dims& shape, bool* is_second) {
  region_list two{inputs[0], inputs[0]};
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    is_second[k] = !(*inputs[k] == *two[0]);
    if (is_second[k] && two[1] == two[0]) two[1] = inputs[k];
    if (!(*inputs[k] == *two[is_second[k] ? 1 : 0]) ||
        distinct_count(inputs[k]->shape, inputs[k]->strides) != shape.product()) {
      return {};
    }
  }
  return two;
}

/// Statistics of two arrays mention them many times, so this loads each only once.
template <class Reducer, class Formula, class T, class... Others>
bool launch_on_two_arrays([[maybe_unused]] const reduction_site& site,
                          [[maybe_unused]] const Reducer& reducer,
                          [[maybe_unused]] const Formula& formula,
                          [[maybe_unused]] const region_list& inputs,
                          type_list<T, Others...> /*inputs*/) {
  if constexpr (backend::avoids_repeated_loads && sizeof...(Others) > 1 && element<T> &&
                (std::is_same_v<T, Others> && ...)) {
    of_two_arrays<T, Formula> folded{formula, {}};
    const region_list two = two_arrays_in(inputs, site.at.operand_shape(), folded.is_second);
    if (!two.empty()) site.launch<position, false>(folded, reducer, two);
    return !two.empty();
  } else {
    return false;
  }
}

/// Runs a `zipped` reducer as a `let`, or returns false. It also declines if that would store a
/// large reduction which separate passes would nest.
template <bool KeepsDims, class Reducer, class Term>
bool store_zipped(const reduction_site& site, const Reducer& reducer, const Term& values,
                  evaluation& temporaries) {
  if (store_any_nested<position, KeepsDims>(site, reducer, values, temporaries)) return true;
  using lowered = lowering<Term, inlined::nothing>;
  if constexpr (lowered::template let_rank<job::reduction>() == max_rank) {
    const std::int64_t size = site.at.operand_shape().product();
    if (has_reduction_below(*values.at,
                            [&](const node& at) { return at.shape.product() == size; }) ||
        has_pairs_below(*values.at, site.target.size())) {
      return false;
    }
    const lowered found(temporaries, values);
    if (!found.has_one_of_each()) return false;
    region_list inputs;
    found.list_mentions(inputs);
    auto formula = found.as_let();
    if (!launch_on_two_arrays(site, reducer, formula, inputs, typename decltype(formula)::inputs{}))
      site.launch<position, facts_of<Term>.expects_pairs(KeepsDims)>(formula, reducer, inputs);
    return true;
  } else {
    return false;
  }
}

template <class Term, class Survey = surveyed<Term, inlined::nothing>>
inline constexpr company company_of{Survey::steps, Survey::facts};

template <class Term, class Seats = std::make_index_sequence<company_of<Term>.size>>
class shared_pass;

template <class Formula, class Steps, class Links, bool Merged, std::size_t... S>
class shared_pass<term<Formula, wiring<Steps, Links, Merged>>, std::index_sequence<S...>> {
  using own_wiring = wiring<Steps, Links, Merged>;
  using whole = term<Formula, own_wiring>;
  using all_steps = surveyed<whole, inlined::nothing>;
  static constexpr company seats = company_of<whole>;

  template <std::size_t Seat>
  using member = step_in<own_wiring, seats.steps[Seat]>;
  template <std::size_t Seat>
  using reducer_of = decltype(decltype(member<Seat>::body::function)::reducer);
  template <std::size_t Seat>
  using operand_of = std::remove_cvref_t<decltype(detail::get<0>(
      std::declval<typename member<Seat>::body>().arguments))>;
  template <std::size_t Seat>
  static constexpr int link_of = all_steps::steps[seats.steps[Seat]].links[0];

  using reducer_type = zipped<std::index_sequence<S...>, reducer_of<S>...>;
  static constexpr bool keeps_dims =
      ((work_of<typename member<S>::body> == work::row_reduction) && ...);
  static constexpr bool may_have_one_operand =
      ((std::is_same_v<operand_of<S>, operand_of<0>> &&
        (link_of<S> == link_of<0> || (link_of<S> < 0 && link_of<0> < 0))) &&
       ...);
  /// Whether the term is a statement that stores each member as it is, in order.
  static constexpr bool only_lists =
      std::is_same_v<Formula, call<to_outputs<typename reducer_of<S>::result...>,
                                   input<typename reducer_of<S>::result, keeps_dims>...>> &&
      std::is_same_v<Links, links<seats.steps[S]...>>;

 public:
  /// Stores the members by one pass if it can. Returns true if that completes the statement.
  static bool store(evaluation& temporaries, const whole& statement, const region* const* targets) {
    if constexpr (sizeof(typename reducer_type::state) > tuning::thread_state_bytes) {
      return false;
    } else {
      const census found(temporaries, *statement.at, all_steps::count, all_steps::steps,
                         all_steps::facts.roles, nullptr);
      seating seated(found, seats);
      if (!seated.can_share(temporaries)) return false;
      const bool is_direct =
          only_lists && targets != nullptr && seated.suit(*statement.at, targets);
      constexpr int itemsizes[] = {sizeof(typename reducer_of<S>::result)...};
      seated.place(itemsizes, is_direct ? targets : nullptr);
      if (!run(temporaries, seated)) return false;
      (temporaries.keep(*seated.members[S]->from, seated.results[S]), ...);
      return is_direct;
    }
  }

 private:
  template <std::size_t Seat>
  static auto term_in(const seating& seated) {
    return step_term<own_wiring, seats.steps[Seat]>(*seated.members[Seat]);
  }

  static bool run(evaluation& temporaries, const seating& seated) {
    const reducer_type reducer{{{term_in<S>(seated).formula.function.reducer}...},
                               {seated.results[S].data()...}};
    const reduction_site site = seated.site();
    if constexpr (may_have_one_operand) {
      if (seated.have_one_operand()) {
        return store_zipped<keeps_dims>(site, reducer, detail::values_of(term_in<0>(seated)),
                                        temporaries);
      }
    }
    using values = call<to_outputs<typename operand_of<S>::result...>, operand_of<S>...>;
    const term<values, wiring<Steps, links<link_of<S>...>, Merged>> all{seated.operands(), {}};
    return store_zipped<keeps_dims>(site, reducer, detail::unshared_if<seats.repeats>(all),
                                    temporaries);
  }
};

template <class Term>
bool store_together([[maybe_unused]] evaluation& temporaries, [[maybe_unused]] const Term& whole,
                    [[maybe_unused]] const region* const* targets) {
  if constexpr (company_of<Term>.size > 1) {
    return shared_pass<Term>::store(temporaries, whole, targets);
  } else {
    return false;
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail
