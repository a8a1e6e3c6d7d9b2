#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/formula/formula.hpp>

// The part of a program's plan that its kernel sees.
namespace GPUARRAY_NAMESPACE::detail {

template <class... Kinds>
struct program;

/// What a back end must know to load an input whose type it cannot see, beside its size.
enum class input_format : std::uint8_t { bits, half, position };

template <class T>
inline constexpr input_format format_of = std::is_same_v<T, half>       ? input_format::half
                                          : std::is_same_v<T, position> ? input_format::position
                                                                        : input_format::bits;

}  // namespace GPUARRAY_NAMESPACE::detail
