#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <gpuarray/support/config.hpp>

// A tuple that device code can use. <cuda/std/tuple> would add four seconds to every compile.
namespace GPUARRAY_NAMESPACE::detail {

template <std::size_t I, class T>
struct field {
  T value;
};

template <class Indices, class... Ts>
struct fields;
template <std::size_t... I, class... Ts>
struct fields<std::index_sequence<I...>, Ts...> : field<I, Ts>... {
  /// The fields of both.
  template <std::size_t... J, class... Us>
  GPUARRAY_FN fields<std::make_index_sequence<sizeof...(Ts) + sizeof...(Us)>, Ts..., Us...>
  operator+(const fields<std::index_sequence<J...>, Us...>& other) const {
    return {{field<I, Ts>::value}..., {static_cast<const field<J, Us>&>(other).value}...};
  }
};

/// An aggregate: build it as `tuple<A, B>{{a}, {b}}`.
template <class... Ts>
using tuple = fields<std::index_sequence_for<Ts...>, Ts...>;

template <std::size_t I, class T>
GPUARRAY_FN constexpr const T& get(const field<I, T>& at) {
  return at.value;
}

template <std::size_t I, class T>
GPUARRAY_FN constexpr T& get(field<I, T>& at) {
  return at.value;
}

template <std::size_t I, class T>
T type_in(const field<I, std::type_identity<T>>& at);

template <std::size_t I, class... Ts>
using type_at = decltype(detail::type_in<I>(std::declval<tuple<std::type_identity<Ts>...>>()));

/// Where `T` first stands among `Ts`, or their count.
template <class T, class... Ts>
constexpr int index_of() {
  constexpr bool is_it[] = {std::is_same_v<T, Ts>..., true};
  int index = 0;
  while (!is_it[index]) ++index;
  return index;
}

// Lists are joined by folds, since nvcc lets templates recurse only 200 deep.
template <class... Ts>
struct type_list {
  static constexpr int size = sizeof...(Ts);
  using indices = std::index_sequence_for<Ts...>;

  template <class... Us>
  type_list<Ts..., Us...> operator+(type_list<Us...> more) const;

  template <class... Us>
  std::conditional_t<((index_of<Us, Ts...>() < size) && ...), type_list, type_list<Ts..., Us...>>
  operator|(type_list<Us...> one_or_none) const;
};

template <class... Lists>
struct concatenated {
  using type = decltype((type_list<>{} + ... + Lists{}));
};

template <class... Lists>
using concat_t = typename concatenated<Lists...>::type;

/// The different types in lists of at most one.
template <class... Lists>
using distinct_t = decltype((type_list<>{} | ... | Lists{}));

}  // namespace GPUARRAY_NAMESPACE::detail
