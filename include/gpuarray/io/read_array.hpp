#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <gpuarray/base/layout.hpp>
#include <gpuarray/core.hpp>
#include <gpuarray/io/array_header.hpp>
#include <gpuarray/io/byte_source.hpp>
#include <gpuarray/io/decode.hpp>

// From a source to a device array. No kernel runs, so a .cpp file of a CUDA build may load.
namespace GPUARRAY_NAMESPACE::detail {

/// How many elements are decoded and uploaded at a time.
inline constexpr std::int64_t file_chunk = std::int64_t{1} << 20;

/// Makes an array from successive calls of `fill(std::span<T>)`, in row-major order.
template <class T, class Fill>
device_array<T> upload_in_chunks(const dims& shape, Fill fill) {
  auto result = empty<T>(shape);
  const std::int64_t size = result.size();
  const auto buffer = std::make_unique_for_overwrite<T[]>(std::min(size, file_chunk));
  for (std::int64_t first = 0; first < size; first += file_chunk) {
    const std::span<T> chunk(buffer.get(), std::min(size - first, file_chunk));
    fill(chunk);
    const layout part{.shape = chunk.size(), .strides = 1, .offset = first};
    upload("load", region_of(result).with(part), chunk.data());
  }
  return result;
}

/// Elements that wait on the host, which is asked for memory only as they really arrive.
template <class T>
class staged_elements {
 public:
  staged_elements(byte_source& source, const array_header& header)
      : layout_(stored_layout(header)), index_(layout_.shape) {
    std::fill(index_.begin(), index_.end(), 0);
    for (std::int64_t left = layout_.size(); left > 0; left -= file_chunk) {
      const std::int64_t count = std::min(left, file_chunk);
      chunks_.push_back(std::make_unique_for_overwrite<T[]>(count));
      read_elements(source, header.type, std::span<T>(chunks_.back().get(), count));
    }
  }

  /// Hands out the next elements in row-major order.
  void take(std::span<T> values) {
    for (T& value : values) {
      value = chunks_[offset_ / file_chunk][offset_ % file_chunk];
      for (int axis = layout_.rank() - 1; axis >= 0; --axis) {
        offset_ += layout_.strides[axis];
        if (++index_[axis] < layout_.shape[axis]) break;
        offset_ -= layout_.strides[axis] * layout_.shape[axis];
        index_[axis] = 0;
      }
    }
  }

 private:
  static layout stored_layout(const array_header& header) {
    if (!header.column_major) return layout::row_major(header.shape.product());
    dims reversed = header.shape;
    std::reverse(reversed.begin(), reversed.end());
    return reversed_axes(layout::row_major(reversed));
  }

  std::vector<std::unique_ptr<T[]>> chunks_;
  layout layout_;
  dims index_;
  std::int64_t offset_ = 0;
};

inline void check_ending(byte_source& source, const array_header& header) {
  std::byte next[1];
  if (header.ends_file && source.read(next) > 0) {
    throw io_error(message("the file goes on after the elements of shape ", header.shape));
  }
  source.verify();
}

/// Reads the elements after a header from read_checked_header.
template <class T>
device_array<T> read_array(byte_source& source, const array_header& header) {
  check_convertible<T>(header.type);
  if (source.remaining() && !header.column_major) {
    auto result = upload_in_chunks<T>(
        header.shape, [&](std::span<T> chunk) { read_elements(source, header.type, chunk); });
    check_ending(source, header);
    return result;
  }
  staged_elements<T> staged(source, header);
  check_ending(source, header);
  return upload_in_chunks<T>(header.shape, [&](std::span<T> chunk) { staged.take(chunk); });
}

}  // namespace GPUARRAY_NAMESPACE::detail
