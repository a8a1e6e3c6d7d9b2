#pragma once

#include <bit>
#include <cstddef>
#include <string_view>

#include <gpuarray/io/array_header.hpp>
#include <gpuarray/io/byte_source.hpp>

// MNIST's format: two zero bytes, type, rank, 32-bit extents and elements, all big-endian.
namespace GPUARRAY_NAMESPACE::detail {

inline constexpr std::string_view idx_magic{"\0\0", 2};

inline stored_type idx_type(int code) {
  switch (code) {
    case 0x08:
      return {'u', 1, std::endian::big};
    case 0x09:
      return {'i', 1, std::endian::big};
    case 0x0b:
      return {'i', 2, std::endian::big};
    case 0x0c:
      return {'i', 4, std::endian::big};
    case 0x0d:
      return {'f', 4, std::endian::big};
    case 0x0e:
      return {'f', 8, std::endian::big};
    default:
      throw io_error(message("the file starts like IDX, but has the unknown type code ", code));
  }
}

/// Reads what follows idx_magic.
inline array_header read_idx_header(byte_source& source) {
  const auto read_number = [&](std::size_t size) {
    return read_unsigned(source, size, std::endian::big, "the IDX header");
  };
  array_header header;
  header.type = idx_type(static_cast<int>(read_number(1)));
  header.ends_file = true;
  for (auto rank = read_number(1); rank > 0; --rank) add_extent(header.shape, read_number(4));
  return header;
}

}  // namespace GPUARRAY_NAMESPACE::detail
