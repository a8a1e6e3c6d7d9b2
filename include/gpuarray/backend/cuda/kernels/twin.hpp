#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <gpuarray/backend/cuda/kernels/evaluate.hpp>

// What a softmax adds up appears again in its result. A kernel that keeps those values need not
// compute this twin. Types show where a twin may be; the host checks that it is one.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// How often `Part` appears in `Formula`, outside its reductions.
template <class Part, class Formula>
inline constexpr int uses_of = std::is_same_v<Part, Formula> ? 1 : 0;
template <class Part, class Function, class Indices, class... Arguments>
inline constexpr int uses_of<Part, indexed_call<Function, Indices, Arguments...>> =
    ((std::is_same_v<Part, indexed_call<Function, Indices, Arguments...>> ? 1 : 0) + ... +
     uses_of<Part, Arguments>);

/// The first reduction among `Parts` whose operand may have a twin in `Formula`, or void. An
/// operand with no reduction inside is not worth the registers, and a user's functor cannot be
/// compared.
template <class Formula, class... Parts>
struct twinned : std::type_identity<void> {};
template <class Formula, class Part, class... Rest>
struct twinned<Formula, Part, Rest...> : twinned<Formula, Rest...> {};
template <class Formula, class Function, class Indices, class... Arguments, class... Rest>
struct twinned<Formula, indexed_call<Function, Indices, Arguments...>, Rest...>
    : twinned<Formula, Arguments..., Rest...> {};
template <class Formula, class Reducer, class Function, class Indices, class... Ts, class... Rest>
struct twinned<Formula, reduced<Reducer, indexed_call<Function, Indices, Ts...>>, Rest...> {
  using twin = indexed_call<Function, Indices, Ts...>;
  using type =
      std::conditional_t<(twin::reductions > 0 && twin::pure && uses_of<twin, Formula> == 1),
                         reduced<Reducer, twin>, typename twinned<Formula, Rest...>::type>;
};

template <class Formula>
using twinned_t = typename twinned<Formula, Formula>::type;

template <class Part, int First>
struct found_part {
  static constexpr int first_input = First;
  const Part& part;
};

/// The first `Part` in `formula`, looking from argument I on.
template <class Part, int First = 0, std::size_t I = 0, class Formula>
GPUARRAY_FN auto find_part(const Formula& formula) {
  if constexpr (std::is_same_v<Part, Formula>) {
    return found_part<Part, First>{formula};
  } else {
    using argument = std::remove_cvref_t<decltype(detail::get<I>(formula.arguments))>;
    if constexpr (uses_of<Part, argument> > 0) {
      return find_part<Part, First>(detail::get<I>(formula.arguments));
    } else {
      return find_part<Part, First + argument::inputs::size, I + 1>(formula);
    }
  }
}

/// A thread's values of the twin in `Formula`, in packs of V.
template <class Formula, int V, class Reduction = twinned_t<Formula>>
class twin_values {
  using twin = typename Reduction::operand_type;
  using source = decltype(find_part<Reduction>(std::declval<const Formula&>()));
  using value_type = compute_t<typename decltype(twin::function)::value_type>;

 public:
  /// Whether to keep the values of a reduction of type `Seen`, whose inputs start at `First`.
  template <class Seen, int First>
  static constexpr bool wants = std::is_same_v<Seen, Reduction> && First == source::first_input;

  GPUARRAY_DEVICE void keep(int p, int j, value_type value) { values_[p][j] = value; }

  /// For a twin that only looked like one. It reads memory, so that the held row need not stay.
  template <int FirstInput, class Place>
  GPUARRAY_DEVICE void compute(const Formula& formula, const operand_access* operands, int p,
                               const Place& at) {
    const auto found = find_part<twin>(formula);
    constexpr int first = FirstInput + decltype(found)::first_input;
    const auto inputs = load_packs<typename twin::inputs, V, first>(operands, at);
#pragma unroll
    for (int j = 0; j < V; ++j) keep(p, j, evaluate(found.part, inputs, j));
  }

  GPUARRAY_DEVICE known_part<twin, value_type> known(int p) const { return {values_[p]}; }

 private:
  value_type values_[tuning::fused_thread_elements / V][V];
};

template <class Formula, int V>
struct twin_values<Formula, V, void> {
  template <class Seen, int First>
  static constexpr bool wants = false;

  // nvcc 12.2 looks for it even where `wants` rules the call out.
  GPUARRAY_DEVICE void keep(int /*p*/, int /*j*/, auto /*value*/) {}
  GPUARRAY_DEVICE nothing_known known(int /*p*/) const { return {}; }
};

}  // namespace GPUARRAY_NAMESPACE::detail::backend
