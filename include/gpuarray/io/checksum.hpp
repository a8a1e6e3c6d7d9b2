#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <gpuarray/support/config.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// ZIP's CRC-32. It is not zlib's function, because stored archives must work without zlib.
class checksum {
 public:
  void add(std::span<const std::byte> bytes) {
    static const tables table;
    const auto* next = reinterpret_cast<const std::uint8_t*>(bytes.data());
    const auto* const end = next + bytes.size();
    std::uint32_t state = state_;
    for (const auto& t = table.after_zeros; end - next >= 8; next += 8) {
      state = t[7][next[0] ^ (state & 0xff)] ^ t[6][next[1] ^ (state >> 8 & 0xff)] ^
              t[5][next[2] ^ (state >> 16 & 0xff)] ^ t[4][next[3] ^ state >> 24] ^ t[3][next[4]] ^
              t[2][next[5]] ^ t[1][next[6]] ^ t[0][next[7]];
    }
    for (; next != end; ++next) state = table.after_zeros[0][*next ^ (state & 0xff)] ^ state >> 8;
    state_ = state;
  }

  [[nodiscard]] std::uint32_t value() const { return ~state_; }

 private:
  /// The remainder of each byte followed by 0 to 7 zero bytes, so that eight go in one step.
  struct tables {
    tables() {
      constexpr std::uint32_t polynomial = 0xedb88320;
      for (std::uint32_t byte = 0; byte < 256; ++byte) {
        std::uint32_t state = byte;
        for (auto& row : after_zeros) {
          for (int bit = 0; bit < 8; ++bit) state = state >> 1 ^ (state & 1) * polynomial;
          row[byte] = state;
        }
      }
    }

    std::uint32_t after_zeros[8][256];
  };

  std::uint32_t state_ = ~0U;
};

}  // namespace GPUARRAY_NAMESPACE::detail
