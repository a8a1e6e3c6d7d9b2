#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gpuarray/io/text/rows.hpp>

// Where the titles and the header of a table end, and its rows begin.
namespace GPUARRAY_NAMESPACE::detail::text {

inline constexpr std::size_t most_leading_lines = 1000;

/// The mark of an exponent does not count.
inline bool has_letter(std::string_view cell) {
  for (std::size_t at = 0; at < cell.size(); ++at) {
    const bool is_mark = lower_case(cell[at]) == 'e' || lower_case(cell[at]) == 'd';
    const bool is_exponent = is_mark && at > 0 && at + 1 < cell.size() && is_digit(cell[at - 1]);
    if (is_letter(cell[at]) && !is_exponent) return true;
  }
  return false;
}

/// Forms such as `1.234,5` and `12%` count, so that they are refused and not passed over.
inline bool has_number(const record_reader& record, const text_options& options) {
  bool has_digit = false;
  bool has_word = false;
  for (const std::size_t column : wanted_columns(options, record.size())) {
    const std::string_view cell = record[column];
    has_digit = has_digit || std::any_of(cell.begin(), cell.end(), is_digit);
    has_word = has_word || has_letter(cell);
  }
  for (std::size_t column = 0; column < record.size(); ++column) {
    if (is_number(record[column]) || has_decimal_comma(record[column])) return true;
  }
  return has_digit && !has_word;
}

struct leading_line {
  std::int64_t number = 0;
  std::vector<std::string> cells = {};

  static leading_line of(const record_reader& record) {
    leading_line line{record.line()};
    for (std::size_t column = 0; column < record.size(); ++column) {
      std::string& name = line.cells.emplace_back();
      const std::string_view cell = record[column];
      for (std::size_t at = 0; at < cell.size(); at += cell.substr(at, 2) == "\"\"" ? 2 : 1) {
        name += cell[at];
      }
    }
    return line;
  }
};

/// Whether a cell looks less like the name of a column than like a missing or spoiled number.
inline bool is_gap(std::string_view cell) {
  const auto words = {"-",   "–",    "—",   ".",  "..",   ":",   "?",
                      "n/a", "<na>", "\\n", "nd", "null", "none"};
  const auto is_spelled = [&](std::string_view word) { return spells(cell, word); };
  const std::size_t first = cell.find_first_not_of("+-.");
  const bool starts_like_one = first < cell.size() && (is_digit(cell[first]) || cell[first] == '#');
  const bool is_blank = cell.find_first_not_of('*') == std::string_view::npos;
  return starts_like_one || is_blank || std::any_of(words.begin(), words.end(), is_spelled);
}

/// Whether the last of these lines is a row like `first` whose numbers are all missing. Unless a
/// full header comes before it, a word above any number makes it the header.
inline bool ends_in_empty_row(const std::vector<leading_line>& lines, const record_reader& first,
                              const text_options& options) {
  if (lines.empty() || lines.back().cells.size() != first.size()) return false;
  const auto is_full = [&](const leading_line& line) {
    return line.cells.size() == first.size() &&
           std::all_of(line.cells.begin(), line.cells.end(), is_word);
  };
  const bool has_header = std::any_of(lines.begin(), lines.end() - 1, is_full);
  bool lacks_a_number = false;
  for (const std::size_t column :
       wanted_columns(has_header ? options : text_options{}, first.size())) {
    if (!is_number(with_point(first[column]))) continue;
    if (!is_gap(lines.back().cells[column])) return false;
    lacks_a_number = true;
  }
  return lacks_a_number;
}

/// Reads up to the first row of numbers. A file with none may hold only a header.
inline table_layout read_heading(line_reader& lines, const text_options& options, char delimiter) {
  record_reader record(lines, delimiter, options.comment.value_or('#'));
  table_layout table{delimiter};
  std::vector<leading_line> leading;
  leading_line comment;
  while (table.first_line == 0 && leading.size() <= most_leading_lines &&
         record.next_or_comment()) {
    if (record.is_comment()) {
      comment = leading_line::of(record);
    } else if (has_number(record, options)) {
      table = {delimiter, record.line(), record.size()};
    } else {
      leading.push_back(leading_line::of(record));
    }
  }
  if (table.first_line == 0 && leading.size() > 1) {
    throw malformed(leading[0].number, " to line ", leading.back().number,
                    " hold no number; set .delimiter, or .skip_rows if the table comes later");
  }
  while (table.first_line > 0 && ends_in_empty_row(leading, record, options)) {
    table.first_line = leading.back().number;
    leading.pop_back();
  }
  // NumPy writes the header as a comment.
  const bool names_columns = table.width > 0 && comment.cells.size() == table.width &&
                             std::all_of(comment.cells.begin(), comment.cells.end(), is_word);
  if (leading.empty() && names_columns) leading.push_back(std::move(comment));
  if (leading.empty()) return table;
  table.header = std::move(leading.back().cells);
  table.header_line = leading.back().number;
  if (table.first_line == 0) table.width = table.header.size();
  return table;
}

}  // namespace GPUARRAY_NAMESPACE::detail::text
