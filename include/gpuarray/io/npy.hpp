#pragma once

#include <bit>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include <gpuarray/io/array_header.hpp>
#include <gpuarray/io/byte_source.hpp>
#include <gpuarray/io/npy_type.hpp>
#include <gpuarray/support/numbers.hpp>

// NumPy's format: "\x93NUMPY", a version, the length of a Python dictionary, that, and elements.
namespace GPUARRAY_NAMESPACE::detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";
inline constexpr std::string_view npy_suffix = ".npy";

/// Real headers of the types that we read take about a hundred bytes.
inline constexpr std::uint32_t npy_header_limit = 1U << 20;

/// Parses {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), } with its keys in any order.
class npy_parser {
 public:
  explicit npy_parser(std::string_view text) : text_(text), rest_(text) {}

  array_header parse() {
    std::optional<stored_type> type;
    std::optional<bool> column_major;
    std::optional<dims> shape;
    expect("{");
    while (!accept("}")) {
      const std::string_view key = parse_string();
      expect(":");
      if (key == "descr") {
        type = parse_type();
      } else if (key == "fortran_order") {
        column_major = parse_bool();
      } else if (key == "shape") {
        shape = parse_shape();
      } else {
        fail("a key of descr, fortran_order or shape");
      }
      if (!next_is("}")) expect(",");
    }
    skip_spaces();
    if (!rest_.empty()) fail("its end");
    if (!type || !column_major || !shape) fail("all of descr, fortran_order and shape");
    return {.type = *type, .shape = *shape, .column_major = *column_major};
  }

 private:
  stored_type parse_type() {
    if (next_is("[")) throw io_error("structured element types are not supported");
    const std::string_view code = parse_string();
    if (code.empty()) fail("a type");
    return npy_type(code);
  }

  bool parse_bool() {
    if (accept("True")) return true;
    if (!accept("False")) fail("True or False");
    return false;
  }

  dims parse_shape() {
    dims shape;
    expect("(");
    while (!accept(")")) {
      add_extent(shape, parse_extent());
      if (shape.size() == 1 || !next_is(")")) expect(",");
    }
    return shape;
  }

  std::int64_t parse_extent() {
    std::int64_t extent = 0;
    const auto [end, status] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
    if (status != std::errc{} || extent < 0) fail("an extent from 0 to 2^63 - 1");
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    accept("L");  // Python 2's long
    return extent;
  }

  std::string_view parse_string() {
    if (!next_is("'") && !next_is("\"")) fail("a string");
    const std::size_t close = rest_.find(rest_.front(), 1);
    if (close == std::string_view::npos) fail("a string that ends");
    const std::string_view content = rest_.substr(1, close - 1);
    rest_.remove_prefix(close + 1);
    return content;
  }

  void skip_spaces() {
    rest_.remove_prefix(min_of(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool next_is(std::string_view token) {
    skip_spaces();
    return rest_.starts_with(token);
  }

  bool accept(std::string_view token) {
    const bool found = next_is(token);
    if (found) rest_.remove_prefix(token.size());
    return found;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(message("'", token, "'"));
  }

  [[noreturn]] void fail(std::string_view expected) const {
    throw io_error(message("the .npy header is malformed: expected ", expected, " by character ",
                           text_.size() - rest_.size()));
  }

  std::string_view text_;
  std::string_view rest_;
};

/// Reads what follows npy_magic.
inline array_header read_npy_header(byte_source& source) {
  const char* part = "the .npy header";
  const auto major = read_unsigned(source, 1, std::endian::little, part);
  const auto minor = read_unsigned(source, 1, std::endian::little, part);
  if (major < 1 || major > 3 || minor != 0) {
    throw io_error(message(".npy version ", major, ".", minor, " is not supported"));
  }
  const auto length = read_unsigned(source, major == 1 ? 2 : 4, std::endian::little, part);
  if (length > npy_header_limit) {
    throw io_error(message(part, " claims ", length, " bytes; the limit is ", npy_header_limit));
  }
  return npy_parser(read_text(source, length, part)).parse();
}

}  // namespace GPUARRAY_NAMESPACE::detail
