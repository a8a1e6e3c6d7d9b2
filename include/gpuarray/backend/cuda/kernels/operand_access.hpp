#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <gpuarray/backend/cuda/kernels/grid.hpp>
#include <gpuarray/backend/cuda/kernels/pack.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// What the caller of `operand_access::load` knows.
enum class source : std::uint8_t {
  unknown,
  interleaved,  // the pack is full, and its elements lie a warp apart
  cache,  // it comes so quickly that loading a broadcast element once, and waiting for it, pays
  maybe_repeated,  // the same, and its packs may be interleaved
};

/// Element `j` of a pack whose elements lie a warp apart.
template <class T>
GPUARRAY_DEVICE T& interleaved(T* first, int j) {
  return first[j * std::ptrdiff_t{warp_size}];
}

/// How a kernel reaches the packs of one operand. The whole grid takes the same branch, except for
/// packs that the end of a row cuts short.
struct operand_access {
  char* data;
  std::int64_t step;     // bytes between the elements of a pack
  int wide_from;         // a pack with this many elements moves in one instruction
  int interleaved_from;  // one with this many has them a warp apart, and so needs only one address

  /// For packs that all move in one instruction. No code for other ways is then compiled.
  GPUARRAY_DEVICE static operand_access wide(char* first) { return {first, 0, 0, 0}; }

  template <class T, class Offset>
  [[nodiscard]] GPUARRAY_DEVICE char* address(Offset offset) const {
    return data + static_cast<std::make_signed_t<Offset>>(offset) * std::int64_t{sizeof(T)};
  }

  template <class T, int V, source From = source::unknown, class Offset>
  [[nodiscard]] GPUARRAY_DEVICE pack<T, V> load(Offset offset, int count) const {
    const char* at = address<T>(offset);
    if constexpr (std::is_same_v<T, position>) {
      return {{reinterpret_cast<std::int64_t>(at), step}};
    } else {
      const auto* const first = reinterpret_cast<const T*>(at);
      if (From != source::interleaved && count >= wide_from) {
        return *reinterpret_cast<const pack<T, V>*>(at);
      }
      if (From == source::interleaved || (From != source::cache && count >= interleaved_from)) {
        return make_pack<T, V>([&](int j) { return interleaved(first, j); });
      }
      if (count <= 0) return {};
      if (From != source::unknown && step == 0) {
        return make_pack<T, V>([value = *first](int /*j*/) { return value; });
      }
      const auto padding = static_cast<T>(1.0F);  // zero would send division down its slow path
      return make_pack<T, V>([&](int j) {
        const T value = j < count ? *reinterpret_cast<const T*>(at) : padding;
        at += step;
        return value;
      });
    }
  }

  template <class T, int V, class Offset>
  GPUARRAY_DEVICE void store(Offset offset, int count, const pack<T, V>& values) const {
    char* at = address<T>(offset);
    if (count >= wide_from) {
      *reinterpret_cast<pack<T, V>*>(at) = values;
    } else if (count >= interleaved_from) {
#pragma unroll
      for (int j = 0; j < V; ++j) interleaved(reinterpret_cast<T*>(at), j) = values.get(j);
    } else {
#pragma unroll
      for (int j = 0; j < V; ++j, at += step) {
        if (j < count) *reinterpret_cast<T*>(at) = values.get(j);
      }
    }
  }
};

/// Whether packs of `count` elements are interleaved in each of the first `N` operands.
template <int N>
GPUARRAY_DEVICE bool are_interleaved(const operand_access* operands, int count) {
  bool all = true;
#pragma unroll
  for (int k = 0; k < N; ++k) all &= count >= operands[k].interleaved_from;
  return all;
}

template <class... Ts>
GPUARRAY_FN constexpr int narrow_count(type_list<Ts...> /*inputs*/) {
  return (0 + ... + (element<Ts> && sizeof(Ts) < 4 ? 1 : 0));
}

/// The position that may choose against input `number` of a formula, as that of `tril` does, or -1.
template <class Formula>
GPUARRAY_FN constexpr int chooser_of(const Formula* /*formula*/, int /*number*/) {
  return -1;
}

template <class Function, std::size_t... I, class... Arguments>
GPUARRAY_FN constexpr int chooser_of(
    const indexed_call<Function, std::index_sequence<I...>, Arguments...>* /*formula*/,
    int number) {
  using whole = call<Function, Arguments...>;
  if constexpr (is_choice<Function> && std::is_same_v<type_at<0, Arguments...>, input<position>>) {
    if (number > 0 && number < whole::template inputs_before<2>) return 0;
  }
  const int firsts[] = {whole::template inputs_before<I>...};
  const int found[] = {chooser_of(static_cast<const Arguments*>(nullptr), number - firsts[I])...};
  for (std::size_t k = 0; k < sizeof...(I); ++k) {
    if (found[k] >= 0) return firsts[k] + found[k];
  }
  return -1;
}

template <class Inputs>
inline constexpr bool has_position = false;
template <class... Ts>
inline constexpr bool has_position<type_list<Ts...>> = (std::is_same_v<Ts, position> || ...);

/// One pack of each input of a formula, which are the operands from `First` on. A pack that a
/// choice leaves unread is not loaded.
template <class Formula, int V, int First, source From = source::unknown, class Place>
GPUARRAY_DEVICE auto load_packs(const operand_access* operands, const Place& at) {
  using inputs = typename Formula::inputs;
  if constexpr (From == source::unknown && narrow_count(inputs{}) > 1 && is_narrow<V>) {
    // Joining narrow elements into words waits for them. Under one branch, the waits overlap.
    if (are_interleaved<inputs::size>(operands + First, at.count)) {
      return load_packs<Formula, V, First, source::interleaved>(operands, at);
    }
  }
  return make_each<inputs>([&](auto type, auto number) {
    constexpr int k = First + decltype(number)::value;
    int count = at.count;
    if constexpr (has_position<inputs>) {
      constexpr int chooser = First + chooser_of(static_cast<const Formula*>(nullptr), k - First);
      if constexpr (chooser >= First) {
        const auto chosen = operands[chooser].template load<position, V>(at.offsets[chooser], V);
        if (chosen.get(0) >= 0 && chosen.get(V - 1) >= 0) count = 0;
      }
    }
    return operands[k].template load<typename decltype(type)::type, V, From>(at.offsets[k], count);
  });
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
