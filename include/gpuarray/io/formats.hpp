#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include <gpuarray/io/array_header.hpp>
#include <gpuarray/io/byte_source.hpp>
#include <gpuarray/io/file_source.hpp>
#include <gpuarray/io/idx.hpp>
#include <gpuarray/io/inflate_source.hpp>
#include <gpuarray/io/npy.hpp>
#include <gpuarray/support/numbers.hpp>

// Tells files apart by their content.
namespace GPUARRAY_NAMESPACE::detail {

inline std::unique_ptr<byte_source> open_decompressed(const std::filesystem::path& path) {
  auto* const file = new file_source(path);
  std::unique_ptr<byte_source> bytes(file);
  if (file->peek() == gzip_first_byte) return decompress(std::move(bytes), wrapper::gzip);
  return bytes;
}

inline array_header read_any_header(byte_source& source) {
  std::string start;
  const auto read_up_to = [&](std::size_t size) {
    const std::size_t known = start.size();
    start.resize(size);
    start.resize(known + source.read(std::as_writable_bytes(std::span(start).subspan(known))));
  };
  read_up_to(idx_magic.size());
  if (start == idx_magic) return read_idx_header(source);
  read_up_to(npy_magic.size());
  if (start == npy_magic) return read_npy_header(source);

  if (start.empty()) throw io_error("the file is empty");
  if (start.starts_with("PK")) {
    throw io_error("the file is a ZIP archive, not one array: open a .npz with npz_reader");
  }
  throw io_error("the file is neither .npy nor IDX");
}

/// The array must be one that can exist, and be all there if the source can tell.
inline void check_header(const byte_source& source, const array_header& header) {
  if (!header.type.visit([](auto /*supported*/) {})) {
    throw io_error(message("elements of type ", header.type.name(), " are not supported"));
  }

  std::int64_t bound = sizeof(complex128);  // The caller may ask for the widest type.
  for (const std::int64_t extent : header.shape) {
    if (__builtin_mul_overflow(bound, max_of<std::int64_t>(extent, 1), &bound)) {
      throw io_error(message("the size of shape ", header.shape, " overflows 64 bits"));
    }
  }

  const std::int64_t needed = header.shape.product() * header.type.size;
  if (const auto present = source.remaining(); present && *present < needed) {
    throw io_error(message("the file is truncated: ", header.type.name(), " of shape ",
                           header.shape, " takes ", needed, " bytes, but only ", *present,
                           " follow the header"));
  }
}

inline array_header read_checked_header(byte_source& source) {
  const array_header header = read_any_header(source);
  check_header(source, header);
  return header;
}

}  // namespace GPUARRAY_NAMESPACE::detail
