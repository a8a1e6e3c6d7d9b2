#pragma once

#include <nlohmann/json.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <gpuarray/io/file_sink.hpp>
#include <gpuarray/io/file_source.hpp>
#include <gpuarray/io/naming_file.hpp>
#include <gpuarray/io/safetensors/format.hpp>
#include <gpuarray/io/utf8.hpp>
#include <gpuarray/io/write_array.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail::safetensors {

static_assert(std::endian::native == std::endian::little,
              "gpuarray: safetensors are written only on little-endian machines");

/// A member of a JSON object, after a comma.
inline std::string member_text(const std::string& key, const nlohmann::json& value) {
  return message(",", nlohmann::json(key).dump(), ":", value.dump());
}

inline std::string member_text(const tensor& entry) {
  return member_text(
      entry.name,
      {{"dtype", entry.dtype}, {"shape", entry.shape}, {"data_offsets", {entry.begin, entry.end}}});
}

/// The most that an entry can take in the header, wherever its data ends up.
inline std::int64_t most_bytes_for(tensor entry) {
  entry.begin = entry.end = INT64_MAX;
  return std::ssize(member_text(entry));
}

/// `members` start with a comma. Spaces bring the elements to a multiple of eight bytes.
inline void write_header(byte_sink& sink, const std::string& members) {
  std::string text = message("{", members.empty() ? "" : members.substr(1), "}");
  text.append(-text.size() % 8, ' ');
  sink.write(bytes_in(little_endian(text.size(), length_bytes)));
  sink.write(bytes_in(text));
}

/// Writes the file for `tensors`, whose offsets point into `elements`. The widest types come
/// first, so that a program that maps the file finds every tensor aligned.
inline void write_file(byte_sink& sink, std::string members, std::vector<tensor> tensors,
                       const file_source& elements) {
  std::vector<tensor*> in_order;
  in_order.reserve(tensors.size());
  for (tensor& entry : tensors) in_order.push_back(&entry);
  std::ranges::sort(in_order, {},
                    [](tensor* at) { return std::pair(-type_called(at->dtype)->size, at); });
  std::vector<std::pair<std::int64_t, std::int64_t>> stretches;
  std::int64_t covered = 0;
  for (tensor* entry : in_order) {
    const std::int64_t size = entry->end - entry->begin;
    stretches.emplace_back(entry->begin, size);
    entry->begin = covered;
    covered += size;
    entry->end = covered;
  }
  for (const tensor& entry : tensors) members += member_text(entry);
  write_header(sink, members);

  std::vector<std::byte> chunk(min_of<std::int64_t>(covered, tuning::staging_slot_bytes));
  for (auto [first, left] : stretches) {
    for (file_source source(elements, first, left); left > 0; left -= std::ssize(chunk)) {
      const auto part = std::span(chunk).first(min_of(left, std::ssize(chunk)));
      read_exactly(source, part, "the tensors that were added");
      sink.write(part);
    }
  }
  sink.finish();
}

}  // namespace detail::safetensors

/// Writes a safetensors file, which appears at its path on `close()`. Until then, and after a
/// failed write or a destruction without `close()`, the old file stays whole.
class safetensors_writer {
 public:
  explicit safetensors_writer(const std::filesystem::path& path,
                              const std::map<std::string, std::string>& metadata = {})
      : path_(path.string()) {
    constexpr const char* caller = "safetensors_writer";
    for (const auto& [key, value] : metadata) {
      if (!detail::is_utf8_name(key) || !detail::is_utf8_name(value)) {
        refuse(caller, "metadata must be UTF-8 with no zero byte");
      }
    }
    if (!metadata.empty()) {
      metadata_ = detail::safetensors::member_text(detail::safetensors::metadata_key, metadata);
    }
    header_bytes_ = with_room_for(caller, std::ssize(metadata_));
    detail::naming_file(caller, path_, [&] {
      if (std::error_code unused; std::filesystem::is_other(path, unused)) {
        throw io_error("a safetensors file must be a regular file");
      }
      drafts_ = std::make_unique<drafts>(path);
    });
  }

  /// Takes the values of `e` at once. A refused name or element type, or a lack of memory, leaves
  /// the writer usable.
  template <operand E>
  void add(const std::string& name, const E& e) {
    constexpr const char* caller = "safetensors_writer::add";
    constexpr std::string_view code = detail::safetensors::code_of<detail::value_t<E>>();
    check_open(caller);
    detail::naming_file(caller, detail::message(path_, ", tensor '", name, "'"), [&] {
      if (code.empty())
        throw io_error("the format has no complex128: save astype<ga::complex64>()");
      append(caller, name, std::string(code), detail::array_content(caller, e));
    });
  }

  void close() {
    constexpr const char* caller = "safetensors_writer::close";
    check_open(caller);
    detail::naming_file(caller, path_, [&] {
      const auto files = std::move(drafts_);
      detail::safetensors::write_file(files->result, metadata_, std::move(tensors_),
                                      detail::file_source(files->elements.draft()));
    });
  }

 private:
  /// The header comes first but is known last, so the elements wait in a file of their own.
  struct drafts {
    explicit drafts(const std::filesystem::path& path) : elements(path), result(path) {}

    detail::file_sink elements;
    detail::file_sink result;
  };

  template <class... Parts>
  [[noreturn]] void refuse(const char* caller, const Parts&... reason) const {
    throw value_error(detail::message(caller, ": ", path_, ": ", reason...));
  }

  void check_open(const char* caller) const {
    if (drafts_) return;
    throw io_error(detail::message(caller, ": ", path_,
                                   ": the file is closed, or was given up when a write failed"));
  }

  [[nodiscard]] std::int64_t with_room_for(const char* caller, std::int64_t bytes) const {
    constexpr std::int64_t limit = detail::safetensors::header_limit;
    if (header_bytes_ + bytes > limit) refuse(caller, "the header would pass ", limit, " bytes");
    return header_bytes_ + bytes;
  }

  void append(const char* caller, const std::string& name, std::string code,
              const detail::array_content& content) {
    if (!detail::is_utf8_name(name)) refuse(caller, "a name must be UTF-8 with no zero byte");
    if (name == detail::safetensors::metadata_key)
      refuse(caller, "the name ", name, " is reserved");
    if (names_.contains(name)) refuse(caller, "there is already a tensor '", name, "'");
    detail::safetensors::tensor entry{
        name, std::move(code), {content.shape().begin(), content.shape().end()}};
    header_bytes_ = with_room_for(caller, detail::safetensors::most_bytes_for(entry));

    auto files = std::move(drafts_);  // A failure takes the half-written files with it.
    entry.begin = files->elements.size();
    content.write_to(files->elements);
    entry.end = files->elements.size();
    names_.insert(name);
    tensors_.push_back(std::move(entry));
    drafts_ = std::move(files);
  }

  std::string path_;
  std::string metadata_;
  std::int64_t header_bytes_ = 8;  ///< at most, with its braces and padding
  std::unique_ptr<drafts> drafts_;
  std::vector<detail::safetensors::tensor> tensors_;
  std::set<std::string> names_;
};

}  // namespace GPUARRAY_NAMESPACE
