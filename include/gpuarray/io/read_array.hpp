#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <gpuarray/core.hpp>
#include <gpuarray/io/array_header.hpp>
#include <gpuarray/io/byte_source.hpp>
#include <gpuarray/io/decode.hpp>
#include <gpuarray/io/formats.hpp>
#include <gpuarray/io/upload_chunks.hpp>
#include <gpuarray/shape/layout.hpp>
#include <gpuarray/support/numbers.hpp>

// From a source to a device array. No kernel runs, so a .cpp file of a CUDA build may load.
namespace GPUARRAY_NAMESPACE::detail {

/// Holds column-major elements on the host. It allocates as they arrive, since the header may lie.
template <class T>
class staged_elements {
 public:
  staged_elements(byte_source& source, const array_header& header)
      : layout_(stored_layout(header)), index_(layout_.shape) {
    for (std::int64_t& index : index_) index = 0;
    for (std::int64_t left = layout_.size(); left > 0; left -= file_chunk<T>) {
      const auto count = min_of(left, file_chunk<T>);
      chunks_.push_back(std::make_unique_for_overwrite<T[]>(count));
      read_elements(source, header.type, std::span<T>(chunks_.back().get(), count));
    }
  }

  /// Hands out the next elements in row-major order.
  void take(std::span<T> values) {
    for (T& value : values) {
      value = chunks_[offset_ / file_chunk<T>][offset_ % file_chunk<T>];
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
    const dims reversed = reversed_axes(layout::row_major(header.shape)).shape;
    return reversed_axes(layout::row_major(reversed));
  }

  std::vector<std::unique_ptr<T[]>> chunks_;
  layout layout_;
  dims index_;
  std::int64_t offset_ = 0;
};

/// Follows the last element.
inline void check_ending(byte_source& source, const array_header& header) {
  std::byte next[1];
  if (header.ends_file && source.read(next) > 0) {
    throw io_error(message("the file goes on after the elements of shape ", header.shape));
  }
  source.verify();
}

/// Applies the memory limit early, before the host holds all of a result that cannot fit.
inline void check_memory_limit(std::int64_t bytes) {
  const std::int64_t limit = ledger().limit;
  if (limit != memory_ledger::unlimited && bytes > limit - ledger().in_use) {
    ledger().refuse(memory_kind::device, bytes, message("; set_memory_limit allows ", limit));
  }
}

template <class T>
device_array<T> read_in_order(byte_source& source, const array_header& header) {
  if (header.shape.product() == 0) return device_array<T>(uninitialized{"load"}, header.shape);
  if (header.column_major) {
    check_memory_limit(header.shape.product() * std::int64_t{sizeof(T)});
    staged_elements<T> staged(source, header);
    return upload_in_order<T>(header.shape, true, [&](std::span<T> chunk) { staged.take(chunk); });
  }
  return upload_in_order<T>(header.shape, source.remaining().has_value(),
                            [&](std::span<T> chunk) { read_elements(source, header.type, chunk); });
}

/// `header` has passed `check_header`.
template <class T>
device_array<T> read_after_header(byte_source& source, const array_header& header) {
  check_convertible<T>(header.type);
  const std::int64_t size = header.shape.product();
  if (const auto ending = source.fork(size * header.type.size);
      ending && size > file_chunk<T> && !header.column_major) {
    check_ending(*ending, header);
    return upload_in_parallel<T>(header.shape, [&](std::int64_t first, std::span<T> chunk) {
      read_elements(*source.fork(first * header.type.size), header.type, chunk);
    });
  }
  auto result = read_in_order<T>(source, header);
  check_ending(source, header);
  return result;
}

/// Reads a header and its elements.
template <class T>
device_array<T> read_array(byte_source& source) {
  forbid_recording("load");
  return read_after_header<T>(source, read_checked_header(source));
}

}  // namespace GPUARRAY_NAMESPACE::detail
