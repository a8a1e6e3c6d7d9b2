#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <gpuarray/io/byte_source.hpp>

namespace GPUARRAY_NAMESPACE::detail::text {

inline constexpr std::size_t longest_line = std::size_t{64} << 20;

/// An error in the content of a line, as opposed to a failure to read it.
struct malformed : io_error {
  template <class... Parts>
  explicit malformed(std::int64_t line, const Parts&... parts)
      : io_error(message("line ", line, parts...)) {}
};

/// The lines of UTF-8 text, which end in LF, CR LF or CR.
class line_reader {
 public:
  explicit line_reader(byte_source& source) : source_(source) {
    read_more();
    if (bytes_.starts_with("\xff\xfe") || bytes_.starts_with("\xfe\xff")) {
      throw io_error("the file is UTF-16: save it as UTF-8");
    }
    if (bytes_.starts_with("\xef\xbb\xbf")) next_ = 3;
  }

  /// Without its end, and valid until the next call.
  std::optional<std::string_view> next() {
    std::size_t length = length_from(0);
    // The byte after a CR says whether it is the whole end.
    while (next_ + length + 1 >= bytes_.size() && length <= longest_line && read_more()) {
      length = length_from(length);
    }
    if (next_ == bytes_.size()) return std::nullopt;
    ++number_;
    last_ = next_;
    const std::string_view rest = std::string_view(bytes_).substr(next_);
    const std::string_view end = rest.substr(length, 2);
    if (end.starts_with('\0')) {
      throw io_error(message("line ", number_, " holds a zero byte, so the file is binary or ",
                             "UTF-16: save it as UTF-8 text"));
    }
    if (length > longest_line) throw io_error(message("line ", number_, " is over 64 MiB long"));
    next_ += length + (end == "\r\n" ? 2 : end.empty() ? 0 : 1);
    return rest.substr(0, length);
  }

  /// Undoes one `next` that gave a line.
  void put_back() {
    next_ = last_;
    --number_;
  }

  /// Of the last line, counting from 1.
  [[nodiscard]] std::int64_t number() const { return number_; }

  /// Keeps all that follows, since a pipe cannot be read twice.
  void hold() { held_ = {next_, number_}; }
  [[nodiscard]] std::size_t bytes_held() const { return next_ - held_.offset; }
  void rewind() {
    next_ = held_.offset;
    number_ = held_.number;
  }
  void release() { held_ = {}; }

 private:
  static constexpr std::size_t block_size = std::size_t{1} << 16;

  struct place {
    std::size_t offset = std::string::npos;
    std::int64_t number = 0;
  };

  /// It stops at a zero byte too, such as the one that ends the string.
  [[nodiscard]] std::size_t length_from(std::size_t known) const {
    return known + std::strcspn(bytes_.c_str() + next_ + known, "\r\n");
  }

  bool read_more() {
    if (has_ended_) return false;
    if (held_.offset == std::string::npos) {
      bytes_.erase(0, next_);
      next_ = 0;
    }
    const std::size_t known = bytes_.size();
    bytes_.resize(known + block_size);
    try {
      bytes_.resize(known + source_.read(std::as_writable_bytes(std::span(bytes_).subspan(known))));
    } catch (const io_error& reason) {
      if (number_ == 0) throw;
      throw io_error(message("after line ", number_, ": ", reason.what()));
    }
    has_ended_ = bytes_.size() < known + block_size;
    return true;
  }

  byte_source& source_;
  std::string bytes_;
  std::size_t last_ = 0;
  std::size_t next_ = 0;
  std::int64_t number_ = 0;
  place held_;
  bool has_ended_ = false;
};

}  // namespace GPUARRAY_NAMESPACE::detail::text
