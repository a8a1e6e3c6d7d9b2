#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <gpuarray/array/eval/census.hpp>
#include <gpuarray/array/expr/expression.hpp>
#include <gpuarray/formula/let.hpp>

// From a term to what a back end runs: a plain formula, a `let` or a program.
namespace GPUARRAY_NAMESPACE::detail {

/// The values of a term that needs a launch of its own, computed when first asked for. Each such
/// function has an overload of `store_whole`.
template <class Term>
const region& resolve(evaluation& temporaries, const Term& whole) {
  using T = typename Term::formula_type::result;
  return temporaries.resolve(*whole.at, sizeof(T), [&](const region& values) {
    store_whole<T>(whole.formula.function, whole, values, temporaries);
  });
}

template <class Wiring, int Step, role Role>
inline constexpr step_resolver resolver_of = nullptr;

template <class Wiring, int Step>
const region& resolve_step(evaluation& temporaries, const edge& to) {
  using found = step_in<Wiring, Step>;
  if constexpr (work_of<typename found::body> == work::view) {
    constexpr int stored = found::wiring_type::links_type::values[0];
    return temporaries.view(resolve_step<Wiring, stored>(temporaries, to), to.elements);
  } else {
    return detail::resolve(temporaries, step_term<Wiring, Step>(to));
  }
}

template <class Wiring, int Step>
inline constexpr step_resolver resolver_of<Wiring, Step, role::stored> = resolve_step<Wiring, Step>;

/// The wiring in which each use of an elementwise step is a step of its own.
template <class Wiring, class Links = typename Wiring::links_type>
struct unshared;

template <class Wiring, int Link>
auto unshared_link() {
  if constexpr (Link < 0) {
    return direct_wiring<Link>{};
  } else {
    using found = step_in<Wiring, Link>;
    using body = typename found::body;
    if constexpr (work_of<body> == work::elementwise) {
      using own = typename unshared<typename found::wiring_type>::type;
      return typename with_step<own, body, unnamed>::type{};
    } else {
      return typename with_step<typename found::wiring_type, body, found::mark>::type{};
    }
  }
}

template <class Wiring, int... Links>
struct unshared<Wiring, links<Links...>> {
  using type = decltype((direct_wiring<>{} + ... + unshared_link<Wiring, Links>()));
};

/// Step K of a survey as a binding, and the inputs that it adds to its `let`.
template <class Survey, int K, class Body = typename Survey::template body_at<K>,
          bool IsNested = Survey::facts.roles[K] == role::nested,
          class Inputs = typename Body::inputs, class Numbers = typename Inputs::indices>
struct bound_step {
  using type = binding<constant<typename Body::result>>;
  using inputs = type_list<>;
};

template <class Survey, int K, class Body, class... Ts, std::size_t... I>
struct bound_step<Survey, K, Body, false, type_list<Ts...>, std::index_sequence<I...>> {
  using type = binding<Body, Survey::facts.source(K, Survey::steps[K], I)...>;
  using inputs = concat_t<std::conditional_t<Survey::facts.is_bound(Survey::steps[K].links[I]),
                                             type_list<>, type_list<Ts>>...>;
};

template <class Term, inlined Inlined, class Survey = surveyed<Term, Inlined>,
          class Steps = std::make_index_sequence<Survey::count>,
          class Bindings = std::make_index_sequence<Survey::facts.bindings>>
class lowering;

template <class Term, inlined Inlined, class Survey, std::size_t... K, std::size_t... B>
class lowering<Term, Inlined, Survey, std::index_sequence<K...>, std::index_sequence<B...>>
    : public census {
  static constexpr int root = Survey::count - 1;
  static constexpr bool is_plain = sizeof...(B) == 1;

 public:
  lowering(evaluation& temporaries, const Term& whole)
      : census(temporaries, *whole.at, Survey::count, Survey::steps, Survey::facts.roles,
               resolvers),
        temporaries_(temporaries),
        whole_(whole) {}

  /// Whether the steps are one node each, as a `let` needs.
  [[nodiscard]] bool has_one_of_each() const { return parts().size() == sizeof...(B); }

  /// The term's own formula will do if it is all that the kernel computes.
  [[nodiscard]] auto as_let() const {
    if constexpr (is_plain) {
      return whole_.formula;
    } else {
      return let<concat_t<typename bound_step<Survey, Survey::facts.bound[B]>::inputs...>,
                 std::index_sequence<B...>,
                 typename bound_step<Survey, Survey::facts.bound[B]>::type...>{
          {{body<Survey::facts.bound[B]>()}...}};
    }
  }

  /// The highest rank at which the back end prefers the `let` to a program.
  template <job Job>
  static constexpr int let_rank() {
    return is_plain ? max_rank
                    : backend::most_rank<Job, decltype(std::declval<lowering>().as_let())>;
  }

  /// Calls `use(formula, inputs)` with the fastest form that the back end has for `Job` over `rank`
  /// axes. A form that types rule out is not compiled. A formula that fetches is first offered to
  /// `peel(lowering)`, which may decline.
  template <job Job, class Use, class... Peel>
  void run(int rank, const Use& use, const Peel&... peel) const {
    constexpr bool may_differ = Term::wiring_type::merged && Survey::facts.repeats;
    // Programs fetch slowly, so a small formula stays a `let` and fetches again at each use.
    constexpr bool unshares = may_differ && Inlined == inlined::nothing &&
                              Survey::facts.has_fetch && Survey::facts.is_light &&
                              Survey::facts.unshared_inputs <= tuning::refetched_inputs;
    if constexpr (unshares) {
      using spelled_out =
          term<typename Term::formula_type, typename unshared<typename Term::wiring_type>::type>;
      if (!has_one_of_each()) {
        spelled_out all{whole_.at, whole_.formula};
        return lowering<spelled_out, Inlined>(temporaries_, all)
            .template run<Job>(rank, use, peel...);
      }
    }
    if constexpr (Survey::facts.has_fetch) {
      if ((peel(*this) || ...)) return;
    }
    region_list inputs;
    if constexpr (let_rank<Job>() >= 0) {
      if (rank <= let_rank<Job>() && has_one_of_each()) {
        list_mentions(inputs);
        return use(as_let(), inputs);
      }
    }
    if constexpr (let_rank<Job>() < max_rank || (may_differ && !unshares)) {
      using parts = distinct_t<std::conditional_t<
          Survey::facts.bound[B] == root, type_list<>,
          type_list<typename Survey::template body_at<Survey::facts.bound[B]>>>...>;
      use(as_program(parts{}, inputs), inputs);
    }
  }

 private:
  static constexpr step_resolver resolvers[Survey::count] = {
      resolver_of<typename Term::wiring_type, K, Survey::facts.roles[K]>...};

  template <int Step>
  [[nodiscard]] auto body() const {
    using type = typename bound_step<Survey, Step>::type::body;
    if constexpr (Step == root) {
      return whole_.formula;
    } else if constexpr (Survey::facts.roles[Step] == role::nested) {
      return type{};
    } else {
      return *static_cast<const type*>(first_of(Step).reached_by->body.get());
    }
  }

  template <class... Kinds>
  auto as_program(type_list<Kinds...> /*parts*/, region_list& inputs) const {
    static constexpr int kinds[] = {
        K == root ? int{sizeof...(Kinds)}
                  : index_of<typename Survey::template body_at<K>, Kinds...>()...};
    program<Kinds..., typename Term::formula_type> made;
    write(made, inputs, kinds, erased(whole_.formula), Inlined == inlined::row_reductions);
    return made;
  }

  evaluation& temporaries_;
  const Term& whole_;
};

}  // namespace GPUARRAY_NAMESPACE::detail
