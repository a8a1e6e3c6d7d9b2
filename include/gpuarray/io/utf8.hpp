#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <gpuarray/support/config.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Python refuses a whole archive for one name that is not UTF-8, and cuts a name at a zero byte.
inline bool is_utf8_name(std::string_view text) {
  constexpr std::uint32_t least_of_length[] = {1, UINT32_MAX, 0x80, 0x800, 0x10000};
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<std::uint8_t>(text[at++]);
    const int length = std::countl_one(lead);
    if (length > 4) return false;
    std::uint32_t code = lead & 0x7fU >> length;
    for (int i = 1; i < length; ++i, ++at) {
      if (at == text.size() || (text[at] & 0xc0) != 0x80) return false;
      code = code << 6 | (text[at] & 0x3f);
    }
    const bool is_surrogate = code >= 0xd800 && code < 0xe000;
    if (code < least_of_length[length] || code > 0x10ffff || is_surrogate) return false;
  }
  return true;
}

}  // namespace GPUARRAY_NAMESPACE::detail
