#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <sstream>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <gpuarray/io/checksum.hpp>
#include <gpuarray/io/file_sink.hpp>

namespace GPUARRAY_NAMESPACE::detail::jit {

/// Values by key, in a folder that many processes share without locks. An entry appears whole, by a
/// rename, and carries its key and a checksum. So whatever goes wrong costs only a compilation.
class disk_cache {
 public:
  static constexpr std::uintmax_t default_mebibytes = 256;

  /// With a limit of 0 it touches nothing.
  disk_cache(std::filesystem::path folder, std::uintmax_t most_bytes)
      : folder_(std::move(folder)), most_bytes_(most_bytes) {}

  static disk_cache from_environment() {
    std::filesystem::path home = variable("GPUARRAY_CACHE_HOME");
    if (home.empty()) {
      home = variable("XDG_CACHE_HOME");
      if (!home.is_absolute()) home = std::filesystem::path(variable("HOME")) / ".cache";
      if (!home.is_absolute()) return {{}, 0};
    }
    std::uint32_t mebibytes = default_mebibytes;
    if (const std::string text = variable("GPUARRAY_CACHE_MIB"); !text.empty()) {
      const char* const end = text.data() + text.size();
      if (const auto read = std::from_chars(text.data(), end, mebibytes);
          read.ec != std::errc{} || read.ptr != end) {
        throw value_error(
            message("GPUARRAY_CACHE_MIB is \"", text, "\", not a whole number of MiB"));
      }
    }
    return {std::filesystem::absolute(home) / "gpuarray-kernels", std::uintmax_t{mebibytes} << 20};
  }

  [[nodiscard]] std::optional<std::string> find(const std::string& key) const {
    if (most_bytes_ == 0 || !is_private()) return std::nullopt;
    std::ostringstream contents;
    contents << std::ifstream(path_of(key), std::ios::binary).rdbuf();
    const std::string entry = std::move(contents).str();
    // The value's checksum comes last in the heading, and has a fixed width.
    std::string value = entry.substr(std::min(heading(key, "").size(), entry.size()));
    if (!entry.starts_with(heading(key, value))) return std::nullopt;
    std::error_code ignored;
    std::filesystem::last_write_time(path_of(key), std::filesystem::file_time_type::clock::now(),
                                     ignored);
    return value;
  }

  /// The first failure prints its cause, since every later run will be slow to start.
  void store(const std::string& key, const std::string& value) const {
    if (most_bytes_ == 0) return;
    try {
      std::filesystem::create_directories(folder_.parent_path());
      if (::mkdir(folder_.c_str(), S_IRWXU) != 0 && errno != EEXIST) throw_system_error();
      if (!is_private()) throw io_error("it is not a folder that only this user can open");
      const std::string entry = heading(key, value) + value;
      file_sink sink(path_of(key));
      sink.write(std::as_bytes(std::span(entry)));
      sink.finish();
      drop_oldest();
    } catch (const std::runtime_error& failure) {
      std::call_once(has_warned_, [&] {
        std::fprintf(stderr, "gpuarray: cannot cache kernels in %s: %s\n", folder_.c_str(),
                     failure.what());
      });
    }
  }

 private:
  static std::string variable(const char* name) {
    const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): read only once
    return value == nullptr ? "" : value;
  }

  static std::string heading(const std::string& key, const std::string& value) {
    checksum sum;
    sum.add(std::as_bytes(std::span(value)));
    return message(key, "\n", std::uint64_t{10'000'000'000} + sum.value(), "\n");
  }

  [[nodiscard]] std::filesystem::path path_of(const std::string& key) const {
    return folder_ / message(std::hash<std::string>{}(key), ".kernel");
  }

  /// Whoever may write here decides what runs on the GPU.
  [[nodiscard]] bool is_private() const {
    struct stat status{};
    return ::stat(folder_.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
           status.st_uid == ::geteuid() && (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
  }

  /// Old drafts count too, since a process that is killed leaves its own behind. Others may be
  /// removing the same files.
  void drop_oldest() const {
    struct file {
      std::filesystem::file_time_type used;
      std::uintmax_t bytes;
      std::filesystem::path path;
    };
    std::vector<file> files;
    std::error_code gone;
    const auto an_hour_ago = std::filesystem::file_time_type::clock::now() - std::chrono::hours(1);
    for (const auto& each : std::filesystem::directory_iterator(folder_)) {
      const auto used = each.last_write_time(gone);
      const std::uintmax_t bytes = each.file_size(gone);
      const bool is_old_draft = each.path().extension() == ".tmp" && used < an_hour_ago;
      if (!gone && (each.path().extension() == ".kernel" || is_old_draft))
        files.push_back({used, bytes, each.path()});
    }
    std::ranges::sort(files, std::greater{}, &file::used);
    std::uintmax_t total = 0;
    for (const file& each : files) {
      total += each.bytes;
      if (total > most_bytes_) std::filesystem::remove(each.path, gone);
    }
  }

  std::filesystem::path folder_;
  std::uintmax_t most_bytes_;
  mutable std::once_flag has_warned_;
};

}  // namespace GPUARRAY_NAMESPACE::detail::jit
