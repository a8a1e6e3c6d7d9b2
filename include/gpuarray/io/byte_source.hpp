#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include <gpuarray/support/errors.hpp>

// Code under io/ throws the bare reason; the public call adds its own name and the path.
namespace GPUARRAY_NAMESPACE::detail {

/// Bytes that can be read once, in order. Sources and sinks are made without std::make_unique,
/// which would have every program compile a std::unique_ptr for each kind.
class byte_source {
 public:
  byte_source() = default;
  byte_source(const byte_source&) = delete;
  byte_source& operator=(const byte_source&) = delete;
  virtual ~byte_source() = default;

  /// Returns how much of `buffer` it filled, which is less than all only at the end.
  virtual std::size_t read(std::span<std::byte> buffer) = 0;

  /// How many bytes are left, if that is certain without reading them.
  [[nodiscard]] virtual std::optional<std::int64_t> remaining() const { return std::nullopt; }

  /// A source that starts `skip` bytes further on and that another thread may read, or null.
  [[nodiscard]] virtual std::unique_ptr<byte_source> fork(std::int64_t /*skip*/) const {
    return nullptr;
  }

  /// Throws if what has been read turns out to be damaged.
  virtual void verify() {}
};

/// `part` names what was being read.
[[noreturn]] inline void throw_truncated(const char* part) {
  throw io_error(message("the file is truncated: it ends inside ", part));
}

inline void read_exactly(byte_source& source, std::span<std::byte> buffer, const char* part) {
  if (source.read(buffer) < buffer.size()) throw_truncated(part);
}

/// Allocates before it reads, so the caller must limit `size`.
inline std::string read_text(byte_source& source, std::size_t size, const char* part) {
  std::string text(size, '\0');
  read_exactly(source, std::as_writable_bytes(std::span(text)), part);
  return text;
}

inline void read_to_end(byte_source& source) {
  std::byte ignored[1 << 14];
  while (source.read(ignored) == sizeof ignored) continue;
}

/// An unsigned number of up to four bytes.
inline std::uint32_t read_unsigned(byte_source& source, std::size_t size, std::endian byte_order,
                                   const char* part) {
  std::byte bytes[4];
  read_exactly(source, {bytes, size}, part);
  std::uint32_t value = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t at = byte_order == std::endian::big ? i : size - 1 - i;
    value = value << 8 | std::to_integer<std::uint32_t>(bytes[at]);
  }
  return value;
}

}  // namespace GPUARRAY_NAMESPACE::detail
