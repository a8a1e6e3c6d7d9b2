#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <gpuarray/io/checksum.hpp>
#include <gpuarray/io/deflate_sink.hpp>
#include <gpuarray/io/file_sink.hpp>
#include <gpuarray/io/zip_format.hpp>

// Every archive is written as ZIP64, so that a large one takes the same path as a small one.
namespace GPUARRAY_NAMESPACE::detail::zip {

struct sized_number {
  std::int64_t value;
  int size;
};

inline std::string fields(std::initializer_list<sized_number> numbers) {
  std::string bytes;
  for (const auto& [value, size] : numbers) bytes += little_endian(value, size);
  return bytes;
}

inline constexpr sized_number version_64{45, 2};

/// What a local header and a directory entry have in common. The date is fixed, as NumPy's is, so
/// that equal arrays give equal files.
inline std::string description(const member& entry, const std::string& extras) {
  constexpr sized_number start_of_1980{0x21 << 16, 4};
  return fields({version_64, {entry.flags, 2}, {entry.method, 2}, start_of_1980}) +
         fields({{entry.checksum, 4}, {see_extra_field, 4}, {see_extra_field, 4}}) +
         fields({{std::ssize(entry.name), 2}, {std::ssize(extras), 2}});
}

inline std::string field_64(const std::string& content) {
  return fields({{extra_field_64, 2}, {std::ssize(content), 2}}) + content;
}

inline std::string local_header_of(const member& entry) {
  const auto extras = field_64(fields({{entry.size, 8}, {entry.packed_size, 8}}));
  return message(local_header.signature, description(entry, extras), entry.name, extras);
}

inline std::string directory_entry_of(const member& entry) {
  const auto extras =
      field_64(fields({{entry.size, 8}, {entry.packed_size, 8}, {entry.offset, 8}}));
  constexpr sized_number no_comment_or_disk{0, 4};
  constexpr sized_number no_attributes{0, 6};
  return message(directory_entry.signature, fields({version_64}), description(entry, extras),
                 fields({no_comment_or_disk, no_attributes, {see_extra_field, 4}}), entry.name,
                 extras);
}

inline void write_directory(file_sink& file, const std::vector<member>& members) {
  const std::int64_t start = file.size();
  for (const member& entry : members) file.write(bytes_in(directory_entry_of(entry)));
  const std::int64_t end = file.size();
  const std::int64_t count = std::ssize(members);
  constexpr sized_number first_disk{0, 4};
  constexpr sized_number see_end_record_64{-1, 4};
  // NumPy knows an empty archive by the end record at its very start.
  if (count == 0) return file.write(bytes_in(message(end_record.signature, fields({{0, 18}}))));
  file.write(bytes_in(message(
      end_record_64.signature, fields({{end_record_64.size - 12, 8}, version_64, version_64}),
      fields({first_disk, first_disk, {count, 8}, {count, 8}, {end - start, 8}, {start, 8}}),
      locator_64.signature, fields({first_disk, {end, 8}, {1, 4}}), end_record.signature,
      fields({first_disk, see_end_record_64, see_end_record_64, see_end_record_64, {0, 2}}))));
}

/// Appends one member to a file, and fills in the offset, sizes and checksum of its entry.
class member_sink final : public byte_sink {
 public:
  member_sink(file_sink& file, member& entry)
      : file_(file),
        entry_(entry),
        compressor_(entry.method == deflated ? compress_into(file, wrapper::none) : nullptr) {
    entry_.offset = file_.size();
    file_.write(bytes_in(local_header_of(entry_)));
  }

  void write(std::span<const std::byte> bytes) override {
    sum_.add(bytes);
    entry_.size += std::ssize(bytes);
    (compressor_ ? *compressor_ : file_).write(bytes);
  }

  void finish() override {
    if (compressor_) compressor_->finish();
    entry_.checksum = sum_.value();
    entry_.packed_size = file_.size() - entry_.offset - std::ssize(local_header_of(entry_));
    file_.overwrite(entry_.offset, bytes_in(local_header_of(entry_)));
  }

 private:
  file_sink& file_;
  member& entry_;
  std::unique_ptr<byte_sink> compressor_;
  checksum sum_;
};

}  // namespace GPUARRAY_NAMESPACE::detail::zip
