#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include <gpuarray/support/config.hpp>

// A ZIP archive is each member's local header and data, then a directory of the members, then an
// end record that says where the directory is. ZIP64 moves numbers that overflow to an extra
// field of the member, and to a second end record, which a locator points to.
namespace GPUARRAY_NAMESPACE::detail::zip {

/// The start of a record, and the size of its fixed part.
struct record_kind {
  std::string_view signature;
  std::int64_t size;
  const char* name;
};

inline constexpr record_kind local_header{"PK\3\4", 30, "a member's header"};
inline constexpr record_kind directory_entry{"PK\1\2", 46, "the directory"};
inline constexpr record_kind end_record_64{"PK\6\6", 56, "the ZIP64 end record"};
inline constexpr record_kind locator_64{"PK\6\7", 20, "the ZIP64 locator"};
inline constexpr record_kind end_record{"PK\5\6", 22, "the end record"};

inline constexpr int stored = 0;
inline constexpr int deflated = 8;

inline constexpr int extra_field_64 = 1;
inline constexpr std::int64_t see_extra_field = 0xffffffff;

inline constexpr int encrypted_flag = 1;
inline constexpr int utf8_flag = 1 << 11;

inline constexpr std::int64_t text_limit = 0xffff;  // of a name or comment
inline constexpr std::int64_t member_limit = 1 << 20;

struct member {
  std::string name;
  std::int64_t flags = 0;
  std::int64_t method = stored;
  std::int64_t checksum = 0;
  std::int64_t packed_size = 0;
  std::int64_t size = 0;
  std::int64_t offset = 0;  // of the local header
};

/// Where in a list of members each name stands.
using name_index = std::map<std::string, std::size_t>;

}  // namespace GPUARRAY_NAMESPACE::detail::zip
