#pragma once

#include <bit>
#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>

#include <gpuarray/io/array_header.hpp>
#include <gpuarray/io/byte_source.hpp>
#include <gpuarray/support/numbers.hpp>
#include <gpuarray/types/element.hpp>

// From a file's elements to the caller's type, on the host.
namespace GPUARRAY_NAMESPACE::detail {

template <class Stored>
Stored decode_element(const std::byte* bytes, bool swapped) {
  if constexpr (std::is_same_v<Stored, bool>) {
    return *bytes != std::byte{0};
  } else if constexpr (is_complex<Stored>) {
    using part = real_t<Stored>;
    return {decode_element<part>(bytes, swapped),
            decode_element<part>(bytes + sizeof(part), swapped)};
  } else {
    std::byte native[sizeof(Stored)];
    std::memcpy(native, bytes, sizeof native);
    for (std::size_t i = 0; swapped && i < sizeof native; ++i) {
      native[i] = bytes[sizeof native - 1 - i];
    }
    // std::bit_cast of an array would crash nvcc under --expt-relaxed-constexpr.
    Stored value;
    std::memcpy(&value, native, sizeof value);
    return value;
  }
}

/// Whether every value of the integer type Stored is also one of T.
template <class Stored, class T>
inline constexpr bool always_fits =
    std::is_same_v<Stored, T> || std::is_same_v<Stored, bool> ||
    (sizeof(T) > sizeof(Stored) && (!std::is_unsigned_v<T> || std::is_unsigned_v<Stored>));

/// Floating values round, and integers must stay as they are.
template <class T, class Stored>
T convert_stored(Stored value) {
  const auto result = convert<std::conditional_t<is_complex<Stored>, T, real_t<T>>>(value);
  if constexpr (!is_inexact<Stored> && !always_fits<Stored, real_t<T>>) {
    // A long double holds any 64-bit integer.
    if (static_cast<long double>(result) != static_cast<long double>(value)) {
      throw io_error(message("the ", dtype_name<Stored>(), " value ", value, " would change in ",
                             dtype_name<T>()));
    }
  }
  return convert<T>(result);
}

template <class T>
void check_convertible(const stored_type& type) {
  if (type.kind == 'c' && !is_complex<T>) {
    throw io_error(message("the file holds ", type.name(), ", which does not convert to ",
                           dtype_name<T>(), ": load a complex type and use ga::real or ga::abs"));
  }
  if (type.kind == 'f' && !is_inexact<T>) {
    throw io_error(message("the file holds ", type.name(), ", which does not convert to ",
                           dtype_name<T>(), ": load a floating type and use astype"));
  }
}

/// Fills `values` with the next elements. The type has passed check_convertible.
template <class T>
void read_elements(byte_source& source, const stored_type& type, std::span<T> values) {
  const bool swapped = type.size > 1 && type.byte_order != std::endian::native;
  if (type.is<T>() && !swapped && !std::is_same_v<T, bool>) {
    return read_exactly(source, std::as_writable_bytes(values), "the elements");
  }
  type.visit([&]<class Stored>(Stored) {
    if constexpr (!is_inexact<Stored> || assignable<Stored, T>) {
      constexpr std::size_t block_size = 32768 / sizeof(Stored);
      std::byte block[block_size * sizeof(Stored)];
      for (std::span<T> rest = values; !rest.empty();) {
        const std::size_t count = min_of(rest.size(), block_size);
        read_exactly(source, {block, count * sizeof(Stored)}, "the elements");
        for (std::size_t i = 0; i < count; ++i) {
          rest[i] = convert_stored<T>(decode_element<Stored>(&block[i * sizeof(Stored)], swapped));
        }
        rest = rest.subspan(count);
      }
    }
  });
}

}  // namespace GPUARRAY_NAMESPACE::detail
