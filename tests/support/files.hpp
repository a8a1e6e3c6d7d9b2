// Files for the tests of loading and saving.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <system_error>

#include <gpuarray/io/zlib.hpp>

namespace support {

namespace fs = std::filesystem;

#ifdef GPUARRAY_NO_ZLIB
inline constexpr bool no_zlib = true;
#else
inline constexpr bool no_zlib = false;
#endif

inline bool no_data() { return std::getenv("GPUARRAY_DATA") == nullptr; }

inline fs::path public_file(const char* name) {
  return fs::path(std::getenv("GPUARRAY_DATA")) / name;
}

inline std::string content_of(const fs::path& path) {
  std::ostringstream content;
  content << std::ifstream(path).rdbuf();
  return content.str();
}

// A file in a folder of its own. The name says nothing about the format.
struct scratch_file {
  fs::path folder = new_folder();
  fs::path path = folder / "file";

  explicit scratch_file(const std::string& bytes) { std::ofstream(path) << bytes; }
  scratch_file(const scratch_file&) = delete;
  scratch_file& operator=(const scratch_file&) = delete;
  ~scratch_file() {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }

  static fs::path new_folder() {
    std::string name = fs::temp_directory_path() / "gpuarray-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
    return name;
  }
};

}  // namespace support
