#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <gpuarray/support/config.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Takes bytes in order.
class byte_sink {
 public:
  byte_sink() = default;
  byte_sink(const byte_sink&) = delete;
  byte_sink& operator=(const byte_sink&) = delete;
  virtual ~byte_sink() = default;

  virtual void write(std::span<const std::byte> bytes) = 0;

  /// Follows the last write.
  virtual void finish() = 0;
};

inline std::span<const std::byte> bytes_in(std::string_view text) {
  return std::as_bytes(std::span(text));
}

/// The low `size` bytes of a number.
inline std::string little_endian(std::uint64_t value, int size) {
  std::string bytes;
  for (; size > 0; --size, value >>= 8) bytes += static_cast<char>(value & 0xff);
  return bytes;
}

}  // namespace GPUARRAY_NAMESPACE::detail
