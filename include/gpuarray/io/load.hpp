#pragma once

#include <filesystem>
#include <string>

#include <gpuarray/array/misuse.hpp>
#include <gpuarray/io/formats.hpp>
#include <gpuarray/io/naming_file.hpp>
#include <gpuarray/io/read_array.hpp>

namespace GPUARRAY_NAMESPACE {

/// What a file holds.
struct file_description {
  dims shape;
  std::string dtype;  ///< NumPy's name, such as "float32".
};

namespace detail {

inline file_description describe_array(byte_source& source) {
  const array_header header = read_checked_header(source);
  return {header.shape, header.type.name()};
}

}  // namespace detail

/// Reads a .npy or IDX file, plain or gzip, and converts its elements to T.
///
/// Throws io_error if the file is missing, malformed or damaged, and rather than turn floats into
/// integers or change an integer's value.
template <element T>
[[nodiscard]] device_array<T> load(const std::filesystem::path& path) {
  return detail::naming_file("load", path.string(), [&] {
    return detail::read_array<T>(*detail::open_decompressed(path));
  });
}

template <int Unused = 0, class... Rest>
auto load(const std::filesystem::path& /*path*/, const Rest&... /*rest*/) {
  GPUARRAY_ADVISE(Unused, "name the element type, as in ga::load<float>(path)");
}

/// Reads only the header of a file that `load` accepts, and needs no device.
[[nodiscard]] inline file_description file_info(const std::filesystem::path& path) {
  return detail::naming_file("file_info", path.string(), [&] {
    return detail::describe_array(*detail::open_decompressed(path));
  });
}

}  // namespace GPUARRAY_NAMESPACE
