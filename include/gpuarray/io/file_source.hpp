#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <span>
#include <system_error>

#include <gpuarray/io/byte_source.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// A file's bytes as they are. It never seeks, so a pipe will do.
class file_source final : public byte_source {
 public:
  explicit file_source(const std::filesystem::path& path) : file_(std::fopen(path.c_str(), "rb")) {
    if (file_ == nullptr) throw_system_error();
    std::error_code not_regular;
    const auto size = std::filesystem::file_size(path, not_regular);
    if (!not_regular) remaining_ = static_cast<std::int64_t>(size);
  }

  ~file_source() override { std::fclose(file_); }

  std::size_t read(std::span<std::byte> buffer) override {
    const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), file_);
    if (std::ferror(file_) != 0) throw_system_error();
    if (remaining_) *remaining_ -= static_cast<std::int64_t>(count);
    return count;
  }

  [[nodiscard]] std::optional<std::int64_t> remaining() const override { return remaining_; }

  /// The next byte, or EOF, without consuming it.
  int peek() { return std::ungetc(std::fgetc(file_), file_); }

 private:
  [[noreturn]] static void throw_system_error() {
    throw io_error(std::generic_category().message(errno));
  }

  std::FILE* file_;
  std::optional<std::int64_t> remaining_;
};

}  // namespace GPUARRAY_NAMESPACE::detail
