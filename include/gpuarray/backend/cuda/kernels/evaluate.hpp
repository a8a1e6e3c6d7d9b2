#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <gpuarray/backend/cuda/kernels/operand_access.hpp>

// Applies formulas to packs.
namespace GPUARRAY_NAMESPACE::detail::backend {

template <class Formula>
inline constexpr bool is_uniform_division = false;
template <class Function, class Indices, class Dividend, class Divisor>
inline constexpr bool is_uniform_division<indexed_call<Function, Indices, Dividend, Divisor>> =
    is_float_division<Function> && is_uniform<Divisor>;

template <class Formula>
inline constexpr bool has_uniform_division = false;
template <class Function, class Indices, class... Arguments>
inline constexpr bool has_uniform_division<indexed_call<Function, Indices, Arguments...>> =
    (is_uniform_division<indexed_call<Function, Indices, Arguments...>> || ... ||
     has_uniform_division<Arguments>);

/// `x / y` without a branch, and with a reciprocal that all of a pack can share. One correction
/// rounds the product as IEEE division would, unless some step leaves the range of normal floats.
/// That clears `exact`.
GPUARRAY_DEVICE float divide_quickly(float x, float y, bool& exact) {
  const float reciprocal = 1 / y;
  const float estimate = x * reciprocal;
  const float quotient = fmaf(fmaf(-y, estimate, x), reciprocal, estimate);  // NaN on overflow
  // NOLINTBEGIN(readability-implicit-bool-conversion): && and || could branch
  const bool divisor_suits = (fabsf(y) >= 0x1p-40F) & (fabsf(y) <= 0x1p100F);
  exact &= divisor_suits & ((fabsf(quotient) >= 0x1p-60F) | (x == 0));
  // NOLINTEND(readability-implicit-bool-conversion)
  return copysignf(quotient, estimate);
}

/// A part of a formula whose values, one for each element of a pack, need not be computed.
template <class Part, class T>
struct known_part {
  using part = Part;
  const T* values;
};

using nothing_known = known_part<terminal, void>;

/// Element j of every pack, as the values of a formula.
template <class Packs, class Known = nothing_known, bool DividesQuickly = false>
struct pack_element {
  const Packs& packs;
  int j;
  Known known = {};
  bool* exact = nullptr;

  template <int K>
  GPUARRAY_DEVICE auto get() const {
    return detail::get<K>(packs).get(j);
  }

  template <int First, class Call>
    requires(std::is_same_v<Call, typename Known::part> ||
             (DividesQuickly && is_uniform_division<Call>))
  GPUARRAY_DEVICE auto precomputed([[maybe_unused]] const Call& call) const {
    if constexpr (std::is_same_v<Call, typename Known::part>) {
      return known.values[j];
    } else {
      constexpr int second = First + Call::template inputs_before<1>;
      return divide_quickly(detail::get<0>(call.arguments).template at<First>(*this),
                            detail::get<1>(call.arguments).template at<second>(*this), *exact);
    }
  }
};

template <class Formula, class Packs>
GPUARRAY_DEVICE auto evaluate(const Formula& formula, const Packs& packs, int j) {
  return formula.template at<0>(pack_element<Packs>{packs, j});
}

/// One pack for each output of an assignment's formula.
template <int V, class... Outputs, class Formula, class Values, std::size_t... K>
GPUARRAY_DEVICE auto evaluate_outputs(const Formula& formula, Values values, int count,
                                      std::index_sequence<K...> /*outputs*/) {
  tuple<pack<Outputs, V>...> results{};
#pragma unroll
  for (int j = 0; j < V; ++j) {
    if (Formula::pure || j < count) {
      values.j = j;
      const auto outputs = formula.template at<0>(values);
      (detail::get<K>(results).set(j, detail::get<K>(outputs)), ...);
    }
  }
  return results;
}

/// Applies an assignment's formula to packs, and stores into the first operands.
template <int V, class... Outputs, class Formula, class Packs, class Place,
          class Known = nothing_known>
GPUARRAY_DEVICE void store_results(const Formula& formula, const Packs& packs,
                                   const operand_access* operands, const Place& at,
                                   Known known = {}) {
  if (at.count <= 0) return;
  constexpr bool quickly = is_narrow<V> && Formula::pure && has_uniform_division<Formula>;
  [&]<std::size_t... K>(std::index_sequence<K...> outputs) {
    bool exact = true;
    auto results = evaluate_outputs<V, Outputs...>(
        formula, pack_element<Packs, Known, quickly>{packs, 0, known, &exact}, at.count, outputs);
    if (quickly && !exact) {
      results = evaluate_outputs<V, Outputs...>(
          formula, pack_element<Packs, Known>{packs, 0, known}, at.count, outputs);
    }
    (operands[K].store(at.offsets[K], at.count, detail::get<K>(results)), ...);
  }(std::index_sequence_for<Outputs...>{});
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
