#pragma once

#include <nlohmann/json.hpp>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <gpuarray/io/safetensors/format.hpp>

namespace GPUARRAY_NAMESPACE::detail::safetensors {

struct header {
  std::vector<tensor> tensors;
  safetensors::metadata metadata;
};

/// Takes the events of nlohmann-json's parser. Its tree would hide repeated keys, and take many
/// times the header's size.
class header_parser {
 public:
  static header parse(const std::string& text) {
    header_parser parser;
    nlohmann::json::sax_parse(text, &parser);
    return std::move(parser.found_);
  }

  bool null() { return skip(place() == in::metadata_map ? in::metadata_map : in::unknown_field); }
  bool boolean(bool /*value*/) { return skip(); }
  bool number_integer(std::int64_t /*negative*/) { return skip(); }
  bool number_float(double /*value*/, const std::string& /*text*/) { return skip(); }
  bool binary(nlohmann::json::binary_t& /*value*/) { return skip(); }

  bool number_unsigned(std::uint64_t value) {
    if (place() != in::list || value > INT64_MAX) return skip();
    (field_ == "shape" ? entry().shape : offsets_).push_back(static_cast<std::int64_t>(value));
    return true;
  }

  bool string(std::string& value) {
    if (place() == in::metadata_value) {
      found_.metadata[field_] = std::move(value);
    } else if (place() == in::dtype) {
      entry().dtype = std::move(value);
    } else {
      skip();
    }
    return true;
  }

  bool key(std::string& name) {
    if (depth_ > 2) return true;
    if (!(depth_ == 1 ? names_ : fields_).insert(name).second) {
      throw io_error(message("the header has the key '", name, "' twice"));
    }
    (depth_ == 1 ? name_ : field_) = std::move(name);
    return true;
  }

  bool start_object(std::size_t /*size*/) {
    if (place() == in::tensor) {
      found_.tensors.push_back({name_, {}, {}});
    } else if (place() != in::file && place() != in::metadata_map) {
      skip();
    }
    ++depth_;
    return true;
  }

  bool end_object() {
    if (--depth_ != 1) return true;
    if (place() == in::tensor) finish_tensor();
    fields_.clear();
    return true;
  }

  bool start_array(std::size_t /*size*/) {
    skip(place() == in::list_field ? in::list_field : in::unknown_field);
    ++depth_;
    return true;
  }

  bool end_array() {
    --depth_;
    return true;
  }

  static bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                          const std::exception& cause) {
    const std::string text = cause.what();
    // It starts with a code in brackets, and may end with all of a long token.
    throw io_error("the header is not JSON: " + text.substr(text.find(' ') + 1, 200));
  }

 private:
  /// What the next value is.
  enum class in : std::uint8_t {
    file,
    metadata_map,
    metadata_value,
    tensor,
    dtype,
    list_field,
    list,
    unknown_field
  };

  [[nodiscard]] in place() const {
    if (depth_ == 0) return in::file;
    if (name_ == metadata_key) return depth_ == 1 ? in::metadata_map : in::metadata_value;
    if (depth_ == 1) return in::tensor;
    if (field_ == "dtype") return in::dtype;
    if (field_ != "shape" && field_ != "data_offsets") return in::unknown_field;
    return depth_ == 2 ? in::list_field : in::list;
  }

  /// Passes over a value, which is an error unless it is `allowed` there.
  bool skip(in allowed = in::unknown_field) {
    switch (place() == allowed ? in::unknown_field : place()) {
      case in::unknown_field:
        return true;
      case in::file:
        throw io_error("the header is not a JSON object");
      case in::metadata_map:
      case in::metadata_value:
        throw io_error("the metadata must map strings to strings");
      case in::tensor:
        refuse("is not a JSON object");
      case in::dtype:
        refuse("has a dtype that is not a string");
      default:
        refuse("must have whole numbers from 0 to 2^63 - 1 in a list for its ", field_);
    }
  }

  void finish_tensor() {
    for (const char* field : {"dtype", "shape", "data_offsets"}) {
      if (!fields_.contains(field)) refuse("has no ", field);
    }
    if (offsets_.size() != 2 || offsets_[0] > offsets_[1]) {
      refuse("must have a start and then an end for its data_offsets");
    }
    entry().begin = offsets_[0];
    entry().end = offsets_[1];
    offsets_.clear();
  }

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... cause) const {
    throw io_error(message("tensor '", name_, "' ", cause...));
  }

  tensor& entry() { return found_.tensors.back(); }

  header found_;
  std::int64_t depth_ = 0;
  std::string name_;
  std::string field_;
  std::set<std::string> names_;
  std::set<std::string> fields_;
  std::vector<std::int64_t> offsets_;
};

}  // namespace GPUARRAY_NAMESPACE::detail::safetensors
