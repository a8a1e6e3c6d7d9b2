#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/base/formula.hpp>
#include <gpuarray/base/tuning.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

template <class... Ts>
struct widest_of : std::type_identity<bool> {};
template <class T, class... Rest>
struct widest_of<T, Rest...>
    : std::conditional<(sizeof(T) >= sizeof(typename widest_of<Rest...>::type)), T,
                       typename widest_of<Rest...>::type> {};

template <class... Ts>
typename widest_of<loaded_t<Ts>...>::type widest(type_list<Ts...>);

/// How many elements of each operand a thread handles together.
template <class Formula, class... Outputs>
inline constexpr int pack_width =
    tuning::pack_bytes /
    sizeof(decltype(widest(concat_t<typename Formula::inputs, type_list<Outputs...>>{})));

/// V elements in registers. Narrow ones stay packed in words until they are used, since unpacking
/// them would wait for one load before issuing the next.
template <class T, int V>
struct alignas(sizeof(T) * V) pack {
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

template <int V>
struct pack<position, V> {
  std::int64_t values[V];

  [[nodiscard]] GPUARRAY_DEVICE std::int64_t get(int j) const { return values[j]; }
  GPUARRAY_DEVICE void set(int j, std::int64_t value) { values[j] = value; }
};

template <class T, int V>
struct pack<skipped<T>, V> {};

/// How a kernel reaches the packs of one operand. But for packs cut short by the end of a row, the
/// whole grid takes the same branch.
struct port {
  char* data;
  std::int64_t step;  // bytes between the elements of a pack
  int wide_from;      // a pack with this many elements moves in one instruction

  template <class T, class Offset>
  [[nodiscard]] GPUARRAY_DEVICE char* address(Offset offset) const {
    return data + static_cast<std::make_signed_t<Offset>>(offset) * std::int64_t{sizeof(T)};
  }

  /// `Cached` loads a broadcast element just once. That saves instructions, but waits for it before
  /// issuing other loads, so it suits only inputs that come from the cache.
  template <class T, int V, bool Cached = false, class Offset>
  [[nodiscard]] GPUARRAY_DEVICE pack<T, V> load(Offset offset, int count) const {
    pack<T, V> result{};
    const char* at = address<T>(offset);
    if constexpr (std::is_same_v<T, position>) {
#pragma unroll
      for (int j = 0; j < V; ++j) result.set(j, reinterpret_cast<std::int64_t>(at) + j * step);
    } else if constexpr (element<T>) {
      if (count >= wide_from) {
        result = *reinterpret_cast<const pack<T, V>*>(at);
      } else if (Cached && step == 0) {
        const T value = count > 0 ? *reinterpret_cast<const T*>(at) : T{};
#pragma unroll
        for (int j = 0; j < V; ++j) result.set(j, value);
      } else {
#pragma unroll
        for (int j = 0; j < V; ++j, at += step) {
          if (j < count) result.set(j, *reinterpret_cast<const T*>(at));
        }
      }
    }
    return result;
  }

  template <class T, int V, class Offset>
  GPUARRAY_DEVICE void store(Offset offset, int count, const pack<T, V>& values) const {
    char* at = address<T>(offset);
    if (count >= wide_from) {
      *reinterpret_cast<pack<T, V>*>(at) = values;
    } else {
#pragma unroll
      for (int j = 0; j < V; ++j, at += step) {
        if (j < count) *reinterpret_cast<T*>(at) = values.get(j);
      }
    }
  }
};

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

/// One pack of each of `Inputs`, which are the operands from `First` on.
template <class Inputs, int V, int First, bool Cached = false, class Place>
GPUARRAY_DEVICE auto load_packs(const port* ports, const Place& at) {
  return make_each<Inputs>([&](auto type, auto number) {
    constexpr int k = First + decltype(number)::value;
    return ports[k].template load<typename decltype(type)::type, V, Cached>(at.offsets[k],
                                                                            at.count);
  });
}

/// Element j of every pack, as the values of a formula.
template <class Packs>
struct lane {
  const Packs& packs;
  int j;

  template <int K>
  GPUARRAY_DEVICE auto get() const {
    return detail::get<K>(packs).get(j);
  }
};

template <class Formula, class Packs>
GPUARRAY_DEVICE auto evaluate(const Formula& formula, const Packs& packs, int j) {
  return formula.template at<0>(lane<Packs>{packs, j});
}

/// Applies an assignment's formula to packs, and stores into the first operands.
template <int V, class... Outputs, class Formula, class Packs, class Place>
GPUARRAY_DEVICE void store_results(const Formula& formula, const Packs& packs, const port* ports,
                                   const Place& at) {
  [&]<std::size_t... K>(std::index_sequence<K...>) {
    tuple<pack<Outputs, V>...> results{};
#pragma unroll
    for (int j = 0; j < V; ++j) {
      if (j < at.count) {  // padding would also send division down its slow path
        const auto values = evaluate(formula, packs, j);
        (detail::get<K>(results).set(j, detail::get<K>(values)), ...);
      }
    }
    (ports[K].store(at.offsets[K], at.count, detail::get<K>(results)), ...);
  }(std::index_sequence_for<Outputs...>{});
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
