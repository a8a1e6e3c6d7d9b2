#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <gpuarray/support/numbers.hpp>
#include <gpuarray/types/half.hpp>

// One entry for each element type. There is no default, so a new type is never taken for an old
// one.
namespace GPUARRAY_NAMESPACE::detail {

/// In the order in which assignment may convert.
enum class number_kind : std::uint8_t { boolean, integer, floating, complex };

/// What the bits mean. With the size, it is how files and other libraries name a type.
enum class encoding : std::uint8_t {
  boolean,
  signed_integer,
  unsigned_integer,
  ieee,
  bfloat,
  complex
};

template <class T>
struct element_traits {};

template <number_kind Kind, encoding Encoding, class Compute>
struct described_as {
  static constexpr number_kind kind = Kind;
  static constexpr encoding encoded_as = Encoding;
  /// The type in which expressions are computed.
  using compute_type = Compute;
};

template <>
struct element_traits<bool> : described_as<number_kind::boolean, encoding::boolean, bool> {
  static constexpr const char* name = "bool";
};

inline constexpr const char* integer_names[2][4] = {{"uint8", "uint16", "uint32", "uint64"},
                                                    {"int8", "int16", "int32", "int64"}};

/// C++ has several integer types of each size, such as `long` and `long long`.
template <class T>
  requires(std::is_integral_v<T> && std::is_same_v<T, std::remove_cv_t<T>> && sizeof(T) <= 8)
struct element_traits<T>
    : described_as<number_kind::integer,
                   std::is_signed_v<T> ? encoding::signed_integer : encoding::unsigned_integer, T> {
  static constexpr const char* name =
      integer_names[std::is_signed_v<T> ? 1 : 0][shift_to_cover(sizeof(T))];
};

template <>
struct element_traits<half> : described_as<number_kind::floating, encoding::ieee, float> {
  static constexpr const char* name = "float16";
};

template <>
struct element_traits<bfloat16> : described_as<number_kind::floating, encoding::bfloat, float> {
  static constexpr const char* name = "bfloat16";
};

template <>
struct element_traits<float> : described_as<number_kind::floating, encoding::ieee, float> {
  static constexpr const char* name = "float32";
};

template <>
struct element_traits<double> : described_as<number_kind::floating, encoding::ieee, double> {
  static constexpr const char* name = "float64";
};

/// A type in arrays, in formulas, and as one part of a number. They differ only for complex ones.
template <class T>
struct forms_of {
  using host = T;
  using stored = T;
  using part = T;
};

// clang-format off
template <std::size_t Bytes> struct unsigned_of_size;
template <> struct unsigned_of_size<1> : std::type_identity<std::uint8_t> {};
template <> struct unsigned_of_size<2> : std::type_identity<std::uint16_t> {};
template <> struct unsigned_of_size<4> : std::type_identity<std::uint32_t> {};
template <> struct unsigned_of_size<8> : std::type_identity<std::uint64_t> {};
// clang-format on

template <std::size_t Bytes>
using unsigned_of = typename unsigned_of_size<Bytes>::type;

}  // namespace GPUARRAY_NAMESPACE::detail
