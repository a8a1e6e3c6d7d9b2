#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <gpuarray/io/naming_file.hpp>
#include <gpuarray/io/utf8.hpp>
#include <gpuarray/io/write_array.hpp>
#include <gpuarray/io/zip_sink.hpp>

namespace GPUARRAY_NAMESPACE {

enum class compression : std::uint8_t {
  stored = detail::zip::stored,      ///< as by numpy.savez
  deflated = detail::zip::deflated,  ///< as by numpy.savez_compressed; needs zlib
};

/// Writes a .npz archive, which appears at its path on `close()`. Until then, and after a failed
/// write or a destruction without `close()`, the old file stays whole.
class npz_writer {
 public:
  explicit npz_writer(const std::filesystem::path& path, compression method = compression::stored)
      : path_(path.string()), method_(static_cast<int>(method)) {
    detail::naming_file("npz_writer", path_, [&] {
      if (method == compression::deflated) detail::require_compression();
      file_ = std::make_unique<detail::file_sink>(path);
    });
  }

  /// Writes `e` at once. A refused name or element type, or a lack of memory, leaves the writer
  /// usable.
  template <operand E>
  void add(const std::string& name, const E& e) {
    const char* caller = "npz_writer::add";
    check_open(caller);
    check_name(caller, name);
    detail::naming_file(caller, detail::message(path_, ", member '", name, "'"),
                        [&] { append(name, detail::npy_content(caller, e)); });
  }

  void close() {
    check_open("npz_writer::close");
    detail::naming_file("npz_writer::close", path_, [&] {
      const auto file = std::move(file_);
      detail::zip::write_directory(*file, members_);
      file->finish();
    });
  }

 private:
  void check_open(const char* caller) const {
    if (file_) return;
    throw io_error(detail::message(caller, ": ", path_,
                                   ": the archive is closed, or was given up when a write failed"));
  }

  void check_name(const char* caller, const std::string& name) const {
    const auto refuse = [&](const auto&... reason) {
      throw value_error(detail::message(caller, ": ", path_, ": ", reason...));
    };
    const auto limit = detail::zip::text_limit - std::ssize(detail::npy_suffix);
    if (std::ssize(name) > limit) refuse("a name of ", name.size(), " bytes is over ", limit);
    if (!detail::is_utf8_name(name)) refuse("a name must be UTF-8 with no zero byte");
    if (places_.contains(name)) refuse("there is already a member '", name, "'");
    if (std::ssize(members_) == detail::zip::member_limit) {
      refuse("an archive holds at most ", detail::zip::member_limit, " members");
    }
  }

  void append(const std::string& name, const detail::npy_content& content) {
    auto file = std::move(file_);  // A failure takes the half-written file with it.
    members_.push_back({.name = detail::message(name, detail::npy_suffix),
                        .flags = detail::zip::utf8_flag,
                        .method = method_});
    places_[name] = members_.size() - 1;
    detail::zip::member_sink member(*file, members_.back());
    content.write_to(member);
    file_ = std::move(file);
  }

  std::string path_;
  int method_;
  std::unique_ptr<detail::file_sink> file_;
  std::vector<detail::zip::member> members_;
  detail::zip::name_index places_;
};

}  // namespace GPUARRAY_NAMESPACE
