#pragma once

#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include <gpuarray/backend/cuda/tuning.hpp>
#include <gpuarray/formula/fetch.hpp>
#include <gpuarray/support/numbers.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

template <class... Ts>
constexpr int widest_size(type_list<Ts...> /*types*/) {
  int widest = 1;
  for (const int size : {1, int{sizeof(Ts)}...}) widest = max_of(widest, size);
  return widest;
}

/// How many elements of each operand a thread handles together.
template <class Formula, class... Outputs>
inline constexpr int pack_width =
    tuning::pack_bytes / widest_size(concat_t<typename Formula::inputs, type_list<Outputs...>>{});

template <class Formula>
inline constexpr int widest_fetch = 1;
template <class T, class Route, class Indices, class... Arguments>
inline constexpr int widest_fetch<indexed_call<fetch<T, Route>, Indices, Arguments...>> = sizeof(T);
template <class Inputs, class Indices, class... Bindings>
inline constexpr int widest_fetch<let<Inputs, Indices, Bindings...>> =
    widest_size(type_list<char[widest_fetch<typename Bindings::body>]...>{});

/// Fetches load single elements, so their packs need not fit one load, nor shrink for wide indices.
template <class Formula, class... Outputs>
  requires has_fetch<Formula>
inline constexpr int pack_width<Formula, Outputs...> =
    tuning::fetch_pack_bytes /
    widest_size(type_list<float, char[widest_fetch<Formula>], Outputs...>{});

/// Elements of one or two bytes leave a kernel so little time for each that instructions, not
/// memory, may set its speed.
template <int V>
inline constexpr bool is_narrow = V > tuning::pack_bytes / 4;

/// V elements in registers. Narrow ones stay packed in words until they are used, since unpacking
/// them would wait for one load before issuing the next.
template <class T, int V>
struct alignas(min_of<int>(sizeof(T) * V, tuning::pack_bytes)) pack {
  using bits = unsigned_of<sizeof(T)>;
  using word = unsigned_of<(sizeof(T) >= 4 ? sizeof(T) : (sizeof(T) * V < 4 ? sizeof(T) * V : 4))>;
  static constexpr int element_bits = 8 * sizeof(T);
  static constexpr int per_word = 8 * sizeof(word) / element_bits;

  word words[V / per_word];

  [[nodiscard]] GPUARRAY_DEVICE T get(int j) const {
    const auto value = static_cast<bits>(words[j / per_word] >> (j % per_word * element_bits));
    if constexpr (std::is_same_v<T, bool>) {
      return value != 0;
    } else {
      return bit_cast<T>(value);
    }
  }

  /// Element j must still be zero.
  GPUARRAY_DEVICE void set(int j, T value) {
    words[j / per_word] |=
        static_cast<word>(word{bit_cast<bits>(value)} << (j % per_word * element_bits));
  }
};

/// No integer is as wide as these elements.
template <class T, int V>
  requires(sizeof(T) > 8)
struct pack<T, V> : unpacked<T, V> {
  GPUARRAY_DEVICE void set(int j, T value) { this->values[j] = value; }
};

template <int V>
struct pack<position, V> : spaced {};

/// The pack of `value(0)`, `value(1)` and so on.
template <class T, int V, class Value>
GPUARRAY_DEVICE pack<T, V> make_pack(const Value& value) {
  if constexpr (element<T>) {
    pack<T, V> result{};
#pragma unroll
    for (int j = 0; j < V; ++j) result.set(j, value(j));
    return result;
  } else {
    return {{value(0), value(V > 1 ? 1 : 0) - value(0)}};
  }
}

template <class... Ts, std::size_t... K, class Make>
GPUARRAY_DEVICE auto make_each(type_list<Ts...> /*types*/, std::index_sequence<K...> /*numbers*/,
                               const Make& make) {
  return tuple<decltype(make(std::type_identity<Ts>{}, input_number<K>{}))...>{
      {make(std::type_identity<Ts>{}, input_number<K>{})}...};
}

/// The tuple of `make(type, number)` for each of `Inputs`.
template <class Inputs, class Make>
GPUARRAY_DEVICE auto make_each(const Make& make) {
  return make_each(Inputs{}, typename Inputs::indices{}, make);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
