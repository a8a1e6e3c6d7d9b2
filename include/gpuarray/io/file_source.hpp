#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include <gpuarray/io/byte_source.hpp>
#include <gpuarray/io/descriptor.hpp>
#include <gpuarray/support/numbers.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// The bytes of a pipe, or of a stretch of a file. Stretches of one file are read independently.
class file_source final : public byte_source {
 public:
  explicit file_source(const std::filesystem::path& path)
      : file_(std::make_shared<descriptor>(path, O_RDONLY)) {
    struct stat facts{};
    system_call([&] { return ::fstat(file_->number(), &facts); });
    if (S_ISREG(facts.st_mode)) end_ = facts.st_size;
  }

  /// At most `size` bytes, from `skip` bytes further on in `whole`, which is no pipe.
  file_source(const file_source& whole, std::int64_t skip, std::int64_t size)
      : file_(whole.file_),
        position_(whole.position_ + min_of(skip, whole.left())),
        end_(position_ + min_of(size, whole.left() - min_of(skip, whole.left()))) {}

  std::size_t read(std::span<std::byte> buffer) override {
    if (std::cmp_greater(buffer.size(), left())) buffer = buffer.first(left());
    std::size_t count = 0;
    while (count < buffer.size()) {
      const std::size_t more = read_some(buffer.subspan(count));
      if (more == 0) break;
      count += more;
      position_ += static_cast<std::int64_t>(more);
    }
    return count;
  }

  [[nodiscard]] std::optional<std::int64_t> remaining() const override {
    return end_ ? std::optional(left()) : std::nullopt;
  }

  [[nodiscard]] std::unique_ptr<byte_source> fork(std::int64_t skip) const override {
    return std::unique_ptr<byte_source>(end_ ? new file_source(*this, skip, left()) : nullptr);
  }

  /// The next byte, or EOF, without consuming it.
  int peek() {
    std::byte next[1];
    if (read_some(next) == 0) return EOF;
    if (!end_) peeked_ = next[0];
    return std::to_integer<int>(next[0]);
  }

 private:
  [[nodiscard]] std::int64_t left() const { return end_.value_or(INT64_MAX) - position_; }

  std::size_t read_some(std::span<std::byte> buffer) {
    if (peeked_) {
      buffer[0] = *peeked_;
      peeked_.reset();
      return 1;
    }
    return system_call([&] {
      return end_ ? ::pread(file_->number(), buffer.data(), buffer.size(), position_)
                  : ::read(file_->number(), buffer.data(), buffer.size());
    });
  }

  std::shared_ptr<const descriptor> file_;
  std::int64_t position_ = 0;
  std::optional<std::int64_t> end_;  // unknown for a pipe
  std::optional<std::byte> peeked_;
};

}  // namespace GPUARRAY_NAMESPACE::detail
