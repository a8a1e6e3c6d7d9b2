#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <utility>

#include <gpuarray/io/byte_source.hpp>
#include <gpuarray/io/zlib.hpp>
#include <gpuarray/support/numbers.hpp>

namespace GPUARRAY_NAMESPACE::detail {

inline constexpr int gzip_first_byte = 0x1f;

#ifdef GPUARRAY_NO_ZLIB

// NOLINTNEXTLINE(performance-unnecessary-value-param)
inline std::unique_ptr<byte_source> decompress(std::unique_ptr<byte_source> /*compressed*/,
                                               wrapper /*around*/) {
  throw io_error("the file is compressed, and this program was built without zlib");
}

#else

/// The decompressed bytes. Their number is unknown: a size that a file records proves nothing.
class inflate_source final : public byte_source {
 public:
  inflate_source(std::unique_ptr<byte_source> compressed, wrapper around)
      : compressed_(std::move(compressed)), is_gzip_(around == wrapper::gzip) {
    check(inflateInit2(&stream_, window_bits(around)));
  }

  ~inflate_source() override { inflateEnd(&stream_); }

  std::size_t read(std::span<std::byte> buffer) override {
    std::size_t count = 0;
    while (count < buffer.size() && !ended_) count += inflate_into(buffer.subspan(count));
    return count;
  }

  /// The checksum comes last.
  void verify() override { read_to_end(*this); }

 private:
  static constexpr std::size_t block_size = std::size_t{1} << 16;

  std::size_t inflate_into(std::span<std::byte> buffer) {
    has_input();  // Without any, zlib may still hold output.
    const std::size_t room = min_of(buffer.size(), 16 * block_size);
    stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_.avail_out = static_cast<uInt>(room);
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_STREAM_END) {
      // Another member may follow, as from bgzip or cat. Anything else is padding.
      ended_ = !is_gzip_ || !skip_zeros() || *stream_.next_in != gzip_first_byte;
      check(inflateReset(&stream_));
    } else {
      check(status);
    }
    return room - stream_.avail_out;
  }

  /// Tapes pad each member to a whole block. False if nothing follows.
  bool skip_zeros() {
    for (; has_input(); ++stream_.next_in, --stream_.avail_in) {
      if (*stream_.next_in != 0) return true;
    }
    return false;
  }

  bool has_input() {
    if (stream_.avail_in == 0) {
      stream_.next_in = reinterpret_cast<Bytef*>(input_);
      stream_.avail_in = static_cast<uInt>(compressed_->read(input_));
    }
    return stream_.avail_in > 0;
  }

  void check(int status) const {
    if (status == Z_OK) return;
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status == Z_BUF_ERROR) throw_truncated("the compressed data");
    const char* reason = stream_.msg != nullptr ? stream_.msg : zError(status);
    throw io_error(message("the compressed data is damaged: ", reason));
  }

  std::unique_ptr<byte_source> compressed_;
  bool is_gzip_;
  std::byte input_[block_size];
  z_stream stream_{};
  bool ended_ = false;
};

inline std::unique_ptr<byte_source> decompress(std::unique_ptr<byte_source> compressed,
                                               wrapper around) {
  return std::unique_ptr<byte_source>(new inflate_source(std::move(compressed), around));
}

#endif

}  // namespace GPUARRAY_NAMESPACE::detail
