#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include <gpuarray/io/checksum.hpp>
#include <gpuarray/io/inflate_source.hpp>
#include <gpuarray/io/zip_directory.hpp>

namespace GPUARRAY_NAMESPACE::detail::zip {

/// The content of one member, held to the size and checksum that the directory records.
class member_source final : public byte_source {
 public:
  member_source(const file_source& archive, const member& entry)
      : entry_(entry), content_(open(archive, entry)) {}

  std::size_t read(std::span<std::byte> buffer) override {
    const std::size_t count = content_->read(buffer);
    sum_.add(buffer.first(count));
    size_ += static_cast<std::int64_t>(count);
    if (size_ > entry_.size || (count < buffer.size() && size_ < entry_.size)) {
      throw_damaged("the member does not have its recorded size of ", entry_.size, " bytes");
    }
    return count;
  }

  [[nodiscard]] std::optional<std::int64_t> remaining() const override {
    return content_->remaining();
  }

  void verify() override {
    read_to_end(*this);
    if (sum_.value() != entry_.checksum) throw_damaged("the member's checksum is wrong");
  }

 private:
  /// Sizes come from the directory: a writer that cannot seek leaves them out of the header.
  static std::unique_ptr<byte_source> open(const file_source& archive, const member& entry) {
    if ((entry.flags & encrypted_flag) != 0) throw io_error("the member is encrypted");
    if (entry.method != stored && entry.method != deflated) {
      throw io_error(message("compression method ", entry.method,
                             " is not supported, only stored (0) and deflated (8)"));
    }
    file_source rest(archive, entry.offset, INT64_MAX);
    const std::string header = read_record(rest, local_header);
    if (read_text(rest, field(header, 26, 2), local_header.name) != entry.name) {
      throw_damaged("the member's header has another name than the directory");
    }
    std::unique_ptr<byte_source> packed(
        new file_source(rest, field(header, 28, 2), entry.packed_size));
    if (entry.method == deflated) return decompress(std::move(packed), wrapper::none);
    return packed;
  }

  const member& entry_;
  std::unique_ptr<byte_source> content_;
  checksum sum_;
  std::int64_t size_ = 0;
};

}  // namespace GPUARRAY_NAMESPACE::detail::zip
