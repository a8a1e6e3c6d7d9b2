#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <gpuarray/io/file_source.hpp>
#include <gpuarray/io/zip_format.hpp>
#include <gpuarray/support/numbers.hpp>

namespace GPUARRAY_NAMESPACE::detail::zip {

template <class... Parts>
[[noreturn]] void throw_damaged(const Parts&... cause) {
  throw io_error(message("the archive is damaged: ", cause...));
}

/// The little-endian number in `size` bytes at `offset`.
inline std::int64_t field(std::string_view record, std::size_t offset, std::size_t size) {
  if (offset + size > record.size()) throw_damaged("a record lacks a field");
  std::uint64_t value = 0;
  while (size-- > 0) value = value << 8 | static_cast<std::uint8_t>(record[offset + size]);
  if (value > INT64_MAX) throw_damaged("a size or offset is over 2^63 - 1");
  return static_cast<std::int64_t>(value);
}

inline std::string read_record(byte_source& source, const record_kind& kind) {
  std::string record = read_text(source, kind.size, kind.name);
  if (!record.starts_with(kind.signature)) throw_damaged(kind.name, " has the wrong signature");
  return record;
}

struct directory_place {
  std::int64_t members;
  std::int64_t size;
  std::int64_t offset;
};

inline directory_place find_directory(const file_source& file) {
  const auto file_size = file.remaining();
  if (!file_size) throw io_error("an archive must be a regular file");
  const auto tail_size = min_of(*file_size, locator_64.size + end_record.size + text_limit);
  file_source ending(file, *file_size - tail_size, tail_size);
  const std::string tail = read_text(ending, tail_size, end_record.name);

  // Only a comment follows the end record.
  const std::size_t at = tail.rfind(end_record.signature, tail_size - end_record.size);
  if (at == std::string::npos || tail_size < end_record.size) {
    throw io_error("the file is no ZIP archive, or is truncated: it has no end record");
  }
  const auto require_one_disk = [](std::int64_t disk) {
    if (disk != 0) throw io_error("archives of several parts are not supported");
  };
  const std::string_view locator =
      std::string_view(tail).substr(at - min_of<std::size_t>(at, locator_64.size));
  if (!locator.starts_with(locator_64.signature)) {
    require_one_disk(field(tail, at + 4, 2));
    return {field(tail, at + 10, 2), field(tail, at + 12, 4), field(tail, at + 16, 4)};
  }
  file_source located(file, field(locator, 8, 8), end_record_64.size);
  const std::string record = read_record(located, end_record_64);
  require_one_disk(field(record, 16, 4));
  return {field(record, 32, 8), field(record, 40, 8), field(record, 48, 8)};
}

/// The content of the ZIP64 field among a member's extra fields, or nothing.
inline std::string_view find_field_64(std::string_view extras) {
  while (extras.size() >= 4) {
    const std::string_view content = extras.substr(4, field(extras, 2, 2));
    if (field(extras, 0, 2) == extra_field_64) return content;
    extras.remove_prefix(4 + content.size());
  }
  return {};
}

inline member read_entry(byte_source& directory) {
  const std::string record = read_record(directory, directory_entry);
  member entry{.name = read_text(directory, field(record, 28, 2), directory_entry.name),
               .flags = field(record, 8, 2),
               .method = field(record, 10, 2),
               .checksum = field(record, 16, 4),
               .packed_size = field(record, 20, 4),
               .size = field(record, 24, 4),
               .offset = field(record, 42, 4)};
  const std::string extras = read_text(directory, field(record, 30, 2), directory_entry.name);
  read_text(directory, field(record, 32, 2), "a comment");

  std::string_view wide = find_field_64(extras);
  for (std::int64_t* number : {&entry.size, &entry.packed_size, &entry.offset}) {
    if (*number != see_extra_field) continue;
    *number = field(wide, 0, 8);
    wide.remove_prefix(8);
  }
  return entry;
}

inline std::vector<member> read_directory(const file_source& file) {
  const directory_place place = find_directory(file);
  if (place.members > member_limit) {
    throw io_error(
        message("the archive claims ", place.members, " members; the limit is ", member_limit));
  }
  file_source directory(file, place.offset, place.size);
  std::vector<member> members;
  for (auto left = place.members; left > 0; --left) members.push_back(read_entry(directory));
  if (directory.remaining() != 0) {
    throw_damaged("the directory goes on after ", place.members, " members");
  }
  return members;
}

}  // namespace GPUARRAY_NAMESPACE::detail::zip
