#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <gpuarray/io/naming_file.hpp>
#include <gpuarray/io/read_array.hpp>
#include <gpuarray/io/text/delimiter.hpp>
#include <gpuarray/io/text/writer.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail::text {

template <class T>
device_array<T> read_table(line_reader& lines, const text_options& options) {
  const table_layout table = find_table(lines, options, reading_for::values);
  const std::size_t width = options.columns.empty() ? table.width : options.columns.size();
  std::vector<T> values;
  std::int64_t count = 0;
  row_reader rows(lines, options, table);
  while (rows.next()) {
    for (const std::size_t column : rows.wanted()) values.push_back(rows.value<T>(column));
    do {
      ++count;
      check_memory_limit(std::ssize(values) * std::int64_t{sizeof(T)});
    } while (rows.append_plain_row(values));
  }
  rows.settle();
  return gpuarray::to_device(values, {count, width});
}

}  // namespace detail::text

namespace since_0_2 {

/// Reads a table of numbers, plain or gzip, as `(rows, columns)`. An empty cell is NaN.
///
/// Throws io_error with the line and the column, rather than drop a row or guess at a number.
template <element T>
[[nodiscard]] device_array<T> load_text(const std::filesystem::path& path,
                                        const text_options& options = {}) {
  constexpr const char* name = "load_text";
  detail::forbid_recording(name);
  detail::text::check_options(name, options);
  return detail::naming_file(name, path.string(), [&] {
    const auto source = detail::open_decompressed(path);
    detail::text::line_reader lines(*source);
    return detail::text::read_table<T>(lines, options);
  });
}

template <int Unused = 0>
auto load_text(const std::filesystem::path& /*path*/, const text_options& /*options*/ = {}) {
  GPUARRAY_ADVISE(Unused, "name the element type, as in ga::load_text<double>(path)");
}

/// The names in the header of such a table, or none if it has no header. It needs no device.
[[nodiscard]] inline std::vector<std::string> text_columns(const std::filesystem::path& path,
                                                           const text_options& options = {}) {
  namespace text = detail::text;
  text::check_options("text_columns", options);
  return detail::naming_file("text_columns", path.string(), [&] {
    const auto source = detail::open_decompressed(path);
    text::line_reader lines(*source);
    const text::table_layout table = text::find_table(lines, options, text::reading_for::names);
    std::vector<std::string> names;
    if (table.header.empty()) return names;
    if (table.header.size() != table.width) {
      throw text::malformed(table.header_line, " has ", table.header.size(), " names, but line ",
                            table.first_line, " has ", table.width,
                            " cells; if it is a title, set .skip_rows");
    }
    text::check_columns(options, table.header_line, table.width);
    for (const std::size_t column : text::wanted_columns(options, table.width)) {
      names.push_back(table.header[column]);
    }
    return names;
  });
}

/// Writes a matrix, or a vector as one column, with commas and enough digits to read back the same
/// values. A failure throws io_error and leaves the old file whole.
template <operand E>
void save_text(const std::filesystem::path& path, const E& e) {
  using T = detail::value_t<E>;
  detail::forbid_recording("save_text");
  if (e.ndim() != 1 && e.ndim() != 2) {
    throw shape_error(detail::message("save_text: shape ", e.shape(), " is no vector or matrix"));
  }
  const std::int64_t width = e.ndim() == 2 ? e.shape(1) : 1;
  detail::naming_file("save_text", path.string(), [&] {
    const std::vector<T> values = e.to_host();
    detail::text::writer file(path);
    std::int64_t count = 0;
    for (const T value : values) file.number(value, ++count % width == 0 ? '\n' : ',');
    file.finish();
  });
}

}  // namespace since_0_2
}  // namespace GPUARRAY_NAMESPACE
