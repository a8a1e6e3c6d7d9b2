#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

#include <gpuarray/array/regions.hpp>
#include <gpuarray/io/byte_sink.hpp>
#include <gpuarray/io/npy.hpp>

// From an operand to the bytes of a file.
namespace GPUARRAY_NAMESPACE::detail {

/// Version 1.0, padded so that the elements start at a multiple of 64 bytes.
inline std::string npy_header(const stored_type& type, const dims& shape) {
  const char order = type.byte_order == std::endian::little ? '<' : '>';
  const std::string code{type.size == 1 ? '|' : order, type.kind};
  std::string text =
      message("{'descr': '", code, type.size, "', 'fortran_order': False, 'shape': ", shape, ", }");
  const std::string start = message(npy_magic, little_endian(1, 2));
  text.append(63 - (start.size() + 2 + text.size()) % 64, ' ') += '\n';
  return message(start, little_endian(text.size(), 2), text);
}

/// An operand's elements in row-major order, ready so that only the output can still fail.
class array_content {
 public:
  template <operand E>
  array_content(const char* name, const E& e) : name_(name) {
    forbid_recording(name);
    elements_ = contiguous(name, e);
  }

  [[nodiscard]] const dims& shape() const { return elements_.shape; }

  void write_to(byte_sink& sink) const {
    const std::int64_t chunk = tuning::staging_slot_bytes / elements_.itemsize;
    for (std::int64_t first = 0, size = elements_.size(); first < size; first += chunk) {
      const region part = flat_part(elements_, first, chunk);
      download_pinned(name_, slot_, part);
      sink.write({slot_.data(), static_cast<std::size_t>(part.nbytes())});
    }
  }

 private:
  const char* name_;
  region elements_;
  pinned_slot slot_{tuning::staging_slot_bytes};
};

/// The same as a whole .npy file.
class npy_content {
 public:
  template <operand E>
  npy_content(const char* name, const E& e) : type_(type_of<value_t<E>>()), elements_(name, e) {}

  void write_to(byte_sink& sink) const {
    sink.write(bytes_in(npy_header(type_, elements_.shape())));
    elements_.write_to(sink);
    sink.finish();
  }

 private:
  template <class T>
  static stored_type type_of() {
    if (std::is_same_v<T, bfloat16>) {
      throw io_error("NumPy has no bfloat16: save astype<float>(), which is exact");
    }
    return stored_type::of<T>();
  }

  stored_type type_;
  array_content elements_;
};

}  // namespace GPUARRAY_NAMESPACE::detail
