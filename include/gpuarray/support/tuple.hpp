#pragma once

#include <cstddef>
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
struct fields<std::index_sequence<I...>, Ts...> : field<I, Ts>... {};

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

template <class... Ts>
struct type_list {
  static constexpr int size = sizeof...(Ts);
  using indices = std::index_sequence_for<Ts...>;
};

template <class... Lists>
struct concatenated {
  using type = type_list<>;
};
template <class... Ts>
struct concatenated<type_list<Ts...>> {
  using type = type_list<Ts...>;
};
template <class... As, class... Bs, class... Rest>
struct concatenated<type_list<As...>, type_list<Bs...>, Rest...>
    : concatenated<type_list<As..., Bs...>, Rest...> {};

template <class... Lists>
using concat_t = typename concatenated<Lists...>::type;

}  // namespace GPUARRAY_NAMESPACE::detail
