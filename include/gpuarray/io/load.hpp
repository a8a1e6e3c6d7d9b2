#pragma once

#include <filesystem>
#include <new>
#include <string>

#include <gpuarray/io/formats.hpp>
#include <gpuarray/io/read_array.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

/// Runs `action`, and puts the call and the path in front of the reason for a failure.
template <class Action>
auto naming_file(const char* call, const std::filesystem::path& path, Action action) {
  try {
    return action();
  } catch (const io_error& reason) {
    throw io_error(message(call, ": ", path.string(), ": ", reason.what()));
  } catch (const std::bad_alloc&) {
    throw out_of_memory(message(call, ": ", path.string(), ": the host is out of memory"));
  }
}

}  // namespace detail

/// What a file holds.
struct file_description {
  dims shape;
  std::string dtype;  ///< NumPy's name, such as "float32".
};

/// Reads a .npy or IDX file, plain or gzip, and converts its elements to T.
///
/// Throws io_error if the file is missing, malformed or damaged, and rather than turn floats into
/// integers or change an integer's value.
template <element T>
[[nodiscard]] device_array<T> load(const std::filesystem::path& path) {
  return detail::naming_file("load", path, [&] {
    const auto source = detail::open_decompressed(path);
    return detail::read_array<T>(*source, detail::read_checked_header(*source));
  });
}

/// Reads only the header of a file that `load` accepts, and needs no device.
[[nodiscard]] inline file_description file_info(const std::filesystem::path& path) {
  return detail::naming_file("file_info", path, [&] {
    const auto header = detail::read_checked_header(*detail::open_decompressed(path));
    return file_description{header.shape, header.type.name()};
  });
}

}  // namespace GPUARRAY_NAMESPACE
