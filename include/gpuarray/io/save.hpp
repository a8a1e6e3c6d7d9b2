#pragma once

#include <filesystem>

#include <gpuarray/io/file_sink.hpp>
#include <gpuarray/io/naming_file.hpp>
#include <gpuarray/io/write_array.hpp>

namespace GPUARRAY_NAMESPACE {

/// Writes a .npy file at exactly `path`. A failure throws io_error and leaves the old file whole.
template <operand E>
void save(const std::filesystem::path& path, const E& e) {
  detail::naming_file("save", path.string(), [&] {
    const detail::npy_content content("save", e);
    detail::file_sink file(path);
    content.write_to(file);
  });
}

}  // namespace GPUARRAY_NAMESPACE
