#pragma once

#include <bit>
#include <charconv>
#include <string>
#include <string_view>

#include <gpuarray/io/array_header.hpp>

// NumPy writes types like '<f8', but reads whatever numpy.dtype takes.
namespace GPUARRAY_NAMESPACE::detail {

/// The kind and size for one of NumPy's letters or names, as on 64-bit Linux, or else `code`.
inline std::string_view usual_spelling(std::string_view code) {
  constexpr std::string_view spellings[][2] = {
      {"b1", " ? bool bool_ "},
      {"i1", " b int8 byte "},
      {"i2", " h int16 short "},
      {"i4", " i int32 intc "},
      {"i8", " l q n p int64 int int_ intp long longlong "},
      {"u1", " B uint8 ubyte "},
      {"u2", " H uint16 ushort "},
      {"u4", " I uint32 uintc "},
      {"u8", " L Q N P uint64 uint uintp ulong ulonglong "},
      {"f2", " e float16 half "},
      {"f4", " f float32 single "},
      {"f8", " d float64 float double "},
      {"f16", " g float128 longdouble "},
      {"c8", " F complex64 csingle "},
      {"c16", " D complex128 complex cdouble "},
      {"O", " object "},
      {"S", " c bytes str "}};
  if (code.find(' ') != std::string_view::npos) return code;
  const std::string word = message(" ", code, " ");
  for (const auto& [usual, others] : spellings) {
    if (others.find(word) != std::string_view::npos) return usual;
  }
  return code;
}

/// What a header's `descr` names, supported or not.
inline stored_type npy_type(std::string_view code) {
  stored_type type{.kind = '?', .size = 0, .byte_order = std::endian::native};
  if (code.starts_with('<')) type.byte_order = std::endian::little;
  if (code.starts_with('>')) type.byte_order = std::endian::big;
  if (code.size() > 1 && code.find_first_of("<>=|") == 0) code.remove_prefix(1);
  code = usual_spelling(code);
  const char* end = code.data() + code.size();
  const bool has_size = std::from_chars(code.data() + 1, end, type.size).ptr == end;
  if (!has_size) type.size = 0;
  if (has_size || code.ends_with(']')) type.kind = code.front();  // as in M8[ns]
  return type;
}

}  // namespace GPUARRAY_NAMESPACE::detail
