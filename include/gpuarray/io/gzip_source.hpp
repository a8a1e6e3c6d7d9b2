#pragma once

#if !defined(GPUARRAY_NO_ZLIB) && !__has_include(<zlib.h>)
#define GPUARRAY_NO_ZLIB
#endif

#ifndef GPUARRAY_NO_ZLIB
#include <zlib.h>
#endif

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <utility>
#include <vector>

#include <gpuarray/io/byte_source.hpp>

namespace GPUARRAY_NAMESPACE::detail {

inline constexpr int gzip_first_byte = 0x1f;

#ifdef GPUARRAY_NO_ZLIB

inline std::unique_ptr<byte_source> gunzip(std::unique_ptr<byte_source> /*compressed*/) {
  throw io_error("the file is compressed, and this program was built without zlib");
}

#else

/// The decompressed bytes. Their number is unknown: the size that gzip records proves nothing.
class gzip_source final : public byte_source {
 public:
  explicit gzip_source(std::unique_ptr<byte_source> compressed)
      : compressed_(std::move(compressed)) {
    constexpr int gzip_wrapper = 16;
    check(inflateInit2(&stream_, MAX_WBITS + gzip_wrapper));
  }

  ~gzip_source() override { inflateEnd(&stream_); }

  std::size_t read(std::span<std::byte> buffer) override {
    std::size_t count = 0;
    while (count < buffer.size() && !ended_) count += inflate_into(buffer.subspan(count));
    return count;
  }

  /// The checksum comes last.
  void verify() override {
    std::vector<std::byte> ignored(block_size);
    while (!ended_) inflate_into(ignored);
  }

 private:
  static constexpr std::size_t block_size = std::size_t{1} << 16;

  std::size_t inflate_into(std::span<std::byte> buffer) {
    if (!has_input()) throw io_error("the file is truncated: it ends inside the gzip stream");
    const std::size_t room = std::min(buffer.size(), 16 * block_size);
    stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_.avail_out = static_cast<uInt>(room);
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_STREAM_END) {
      // Another member may follow, as from bgzip or cat. Anything else is padding.
      ended_ = !has_input() || *stream_.next_in != gzip_first_byte;
      check(inflateReset(&stream_));
    } else {
      check(status);
    }
    return room - stream_.avail_out;
  }

  bool has_input() {
    if (stream_.avail_in == 0) {
      stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
      stream_.avail_in = static_cast<uInt>(compressed_->read(input_));
    }
    return stream_.avail_in > 0;
  }

  void check(int status) const {
    if (status == Z_OK) return;
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    const char* reason = stream_.msg != nullptr ? stream_.msg : zError(status);
    throw io_error(message("the gzip stream is damaged: ", reason));
  }

  std::unique_ptr<byte_source> compressed_;
  std::vector<std::byte> input_ = std::vector<std::byte>(block_size);
  z_stream stream_{};
  bool ended_ = false;
};

inline std::unique_ptr<byte_source> gunzip(std::unique_ptr<byte_source> compressed) {
  return std::make_unique<gzip_source>(std::move(compressed));
}

#endif

}  // namespace GPUARRAY_NAMESPACE::detail
