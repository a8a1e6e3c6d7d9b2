#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <gpuarray/io/array_header.hpp>

// A safetensors file is the length of its header in eight bytes, that header as JSON, and then the
// elements of all tensors, with no gap.
namespace GPUARRAY_NAMESPACE::detail::safetensors {

inline constexpr int length_bytes = 8;
inline constexpr std::int64_t header_limit = 100'000'000;
inline constexpr const char* metadata_key = "__metadata__";

using metadata = std::map<std::string, std::string>;

struct tensor {
  std::string name;
  std::string dtype;
  std::vector<std::int64_t> shape;
  std::int64_t begin = 0;  ///< from the end of the header
  std::int64_t end = 0;
};

struct named_type {
  std::string_view code;
  stored_type type;
};

template <element T>
constexpr named_type named(std::string_view code) {
  stored_type type = stored_type::of<T>();
  type.byte_order = std::endian::little;
  return {code, type};
}

/// Those that an array can hold. The format also has floats of 4, 6 and 8 bits.
inline constexpr named_type types[] = {
    named<bool>("BOOL"),         named<std::uint8_t>("U8"),   named<std::int8_t>("I8"),
    named<std::uint16_t>("U16"), named<std::int16_t>("I16"),  named<std::uint32_t>("U32"),
    named<std::int32_t>("I32"),  named<std::uint64_t>("U64"), named<std::int64_t>("I64"),
    named<half>("F16"),          named<bfloat16>("BF16"),     named<float>("F32"),
    named<double>("F64"),        named<complex64>("C64")};

/// Null if no array can hold it.
inline const stored_type* type_called(std::string_view code) {
  for (const named_type& each : types) {
    if (each.code == code) return &each.type;
  }
  return nullptr;
}

/// Empty if the format has no such type.
template <element T>
constexpr std::string_view code_of() {
  for (const named_type& each : types) {
    if (each.type.is<T>()) return each.code;
  }
  return {};
}

}  // namespace GPUARRAY_NAMESPACE::detail::safetensors
