#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <gpuarray/io/load.hpp>
#include <gpuarray/io/zip_source.hpp>

namespace GPUARRAY_NAMESPACE {

/// An open .npz archive. A member that is damaged or refused does no harm to the others, and
/// several threads may load at once.
class npz_reader {
 public:
  /// Reads only the directory, and needs no device.
  explicit npz_reader(const std::filesystem::path& path) : path_(path.string()) {
    detail::naming_file("npz_reader", path_, [&] {
      file_ = std::make_shared<detail::file_source>(path);
      members_ = detail::zip::read_directory(*file_);
      for (std::size_t place = 0; place < members_.size(); ++place) {
        std::string name = members_[place].name;
        if (name.ends_with(detail::npy_suffix)) name.resize(name.rfind(detail::npy_suffix));
        if (!places_.contains(name)) names_.push_back(name);
        places_[name] = place;  // As in NumPy, the last member of a name counts.
      }
    });
  }

  /// In the order of the archive, and without ".npy".
  [[nodiscard]] std::vector<std::string> names() const { return names_; }

  /// Like `gpuarray::load`, and verifies the member's checksum.
  template <element T>
  [[nodiscard]] device_array<T> load(const std::string& name) const {
    return with_member("npz_reader::load", name, detail::read_array<T>);
  }

  /// Like `file_info`.
  [[nodiscard]] file_description info(const std::string& name) const {
    return with_member("npz_reader::info", name, detail::describe_array);
  }

 private:
  template <class Result>
  Result with_member(const char* caller, const std::string& name,
                     Result (*read)(detail::byte_source&)) const {
    return detail::naming_file(caller, detail::message(path_, ", member '", name, "'"), [&] {
      const auto found = places_.find(name);
      if (found == places_.end()) throw io_error("the archive has no such member");
      detail::zip::member_source source(*file_, members_[found->second]);
      return read(source);
    });
  }

  std::string path_;
  std::shared_ptr<const detail::file_source> file_;
  std::vector<detail::zip::member> members_;
  detail::zip::name_index places_;
  std::vector<std::string> names_;
};

}  // namespace GPUARRAY_NAMESPACE
