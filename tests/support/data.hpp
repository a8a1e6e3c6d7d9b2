// Test inputs. They are made on the host, so they owe nothing to the kernels under test and cost
// no kernel to compile.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

#include <gpuarray/core.hpp>

namespace ga = gpuarray;

namespace support {

using ga::_, ga::ellipsis, ga::newaxis, ga::slice;
using std::int64_t;

inline constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
inline constexpr float infinity = std::numeric_limits<float>::infinity();

// The standard type that holds every value of element type T.
template <class T>
struct host_form : std::type_identity<T> {};
template <class T>
  requires(std::is_class_v<T> && sizeof(T) == 2)
struct host_form<T> : std::type_identity<float> {};

// nvcc may respell any `std::vector<double>` through this alias, and would garble a condition in
// it.
template <class T>
using host_type = typename host_form<T>::type;

template <class T, class Number>
T element_from(Number value) {
  return static_cast<T>(static_cast<host_type<T>>(value));
}

// The array whose element at row-major position i is formula(i).
template <class T, class Formula>
ga::device_array<T> tabulate(const ga::dims& shape, const Formula& formula) {
  std::vector<T> values(static_cast<std::size_t>(shape.product()));
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = element_from<T>(formula(static_cast<int64_t>(i)));
  }
  return ga::to_device(values, shape);
}

// 0, 1, 2, ... in row-major order.
template <class T = int>
ga::device_array<T> counting(const ga::dims& shape) {
  return tabulate<T>(shape, [](int64_t i) { return i; });
}

template <class T = float>
ga::device_array<T> constant(const ga::dims& shape, double value) {
  return tabulate<T>(shape, [value](int64_t) { return value; });
}

// SplitMix64. Unlike the standard distributions, it gives the same values with every compiler.
inline std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

// Element i of a fixed pseudo-random sequence in [-1, 1). Every value is exact in float.
inline double noise(int64_t i) {
  return (static_cast<double>(scramble(static_cast<std::uint64_t>(i)) >> 40U) * 0x1p-23) - 1;
}

}  // namespace support
