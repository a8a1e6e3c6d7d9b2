#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <gpuarray/io/load.hpp>
#include <gpuarray/io/safetensors/header_parser.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail::safetensors {

/// Leaves `file` at the first element.
inline std::string read_header_text(file_source& file) {
  if (!file.remaining()) throw io_error("a safetensors file must be a regular file");
  if (file.remaining() == 0) throw io_error("the file is empty");
  const std::string start = read_text(file, length_bytes, "the length of its header");
  if (start == "version ") {
    throw io_error("the file is a pointer of Git LFS, not the weights: run git lfs pull");
  }
  std::uint64_t length = 0;
  for (int k = length_bytes - 1; k >= 0; --k) {
    length = length << 8 | static_cast<std::uint8_t>(start[k]);
  }
  if (length > header_limit) {
    if (start.starts_with("PK")) {
      throw io_error("the file is a ZIP archive, such as a .npz or a PyTorch checkpoint");
    }
    throw io_error(message("the file is not safetensors: it claims a header of ", length,
                           " bytes, and the limit is ", header_limit));
  }
  if (std::cmp_greater(length, file.remaining().value_or(0))) throw_truncated("its header");
  return read_text(file, length, "its header");
}

inline void check_size(const tensor& entry) {
  const stored_type* const type = type_called(entry.dtype);
  if (type == nullptr) return;
  std::int64_t bytes = std::ranges::count(entry.shape, 0) > 0 ? 0 : type->size;
  for (const std::int64_t extent : entry.shape) {
    if (__builtin_mul_overflow(bytes, extent, &bytes)) {
      throw io_error(message("the size of tensor '", entry.name, "' overflows 64 bits"));
    }
  }
  if (bytes == entry.end - entry.begin) return;
  throw io_error(message("the shape of tensor '", entry.name, "' takes ", bytes,
                         " bytes, but its offsets span ", entry.end - entry.begin));
}

/// The tensors must cover the `present` bytes, and none of them twice.
inline void check_offsets(const std::vector<tensor>& tensors, std::int64_t present) {
  std::vector<const tensor*> in_order;
  in_order.reserve(tensors.size());
  for (const tensor& entry : tensors) in_order.push_back(&entry);
  std::ranges::sort(in_order, {}, [](const tensor* at) { return std::pair(at->begin, at->end); });
  std::int64_t covered = 0;
  for (const tensor* entry : in_order) {
    check_size(*entry);
    if (entry->begin != covered) {
      throw io_error(message("tensor '", entry->name, "' starts at offset ", entry->begin, ", and ",
                             entry->begin < covered ? "overlaps" : "leaves a gap after",
                             " the data up to ", covered));
    }
    covered = entry->end;
  }
  if (covered == present) return;
  throw io_error(message(covered > present ? "the file is truncated" : "the file goes on too long",
                         ": its tensors take ", covered, " bytes, and ", present,
                         " follow the header"));
}

inline array_header array_header_of(const tensor& entry) {
  const stored_type* const type = type_called(entry.dtype);
  if (type == nullptr) {
    throw io_error(message("elements of type ", entry.dtype, " are not supported"));
  }
  array_header header{*type, {}};
  for (const std::int64_t extent : entry.shape) add_extent(header.shape, extent);
  return header;
}

}  // namespace detail::safetensors

/// An open safetensors file. A tensor that is refused does no harm to the others, and several
/// threads may load at once.
class safetensors_reader {
 public:
  /// Reads only the header, and needs no device.
  explicit safetensors_reader(const std::filesystem::path& path) : path_(path.string()) {
    namespace format = detail::safetensors;
    detail::naming_file("safetensors_reader", path_, [&] {
      auto file = std::make_shared<detail::file_source>(path);
      header_ = format::header_parser::parse(format::read_header_text(*file));
      format::check_offsets(header_.tensors, file->remaining().value_or(0));
      data_ = std::move(file);
    });
    for (std::size_t place = 0; place < header_.tensors.size(); ++place) {
      places_[header_.tensors[place].name] = place;
    }
  }

  /// In the order of the header.
  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all;
    all.reserve(header_.tensors.size());
    for (const auto& entry : header_.tensors) all.push_back(entry.name);
    return all;
  }

  [[nodiscard]] std::map<std::string, std::string> metadata() const { return header_.metadata; }

  /// Like `gpuarray::load`.
  template <element T>
  [[nodiscard]] device_array<T> load(const std::string& name) const {
    detail::forbid_recording("safetensors_reader::load");
    return with_tensor("safetensors_reader::load", name, detail::read_after_header<T>);
  }

  /// Like `file_info`.
  [[nodiscard]] file_description info(const std::string& name) const {
    return with_tensor("safetensors_reader::info", name, describe);
  }

 private:
  static file_description describe(detail::byte_source& /*source*/,
                                   const detail::array_header& header) {
    return {header.shape, header.type.name()};
  }

  template <class Result>
  Result with_tensor(const char* caller, const std::string& name,
                     Result (*read)(detail::byte_source&, const detail::array_header&)) const {
    return detail::naming_file(caller, detail::message(path_, ", tensor '", name, "'"), [&] {
      const auto found = places_.find(name);
      if (found == places_.end()) throw io_error("the file has no such tensor");
      const auto& entry = header_.tensors[found->second];
      detail::file_source source(*data_, entry.begin, entry.end - entry.begin);
      const detail::array_header header = detail::safetensors::array_header_of(entry);
      detail::check_header(source, header);
      return read(source, header);
    });
  }

  std::string path_;
  std::shared_ptr<const detail::file_source> data_;
  detail::safetensors::header header_;
  std::map<std::string, std::size_t> places_;
};

}  // namespace GPUARRAY_NAMESPACE
