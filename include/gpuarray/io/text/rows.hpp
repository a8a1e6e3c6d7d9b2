#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gpuarray/io/text/decimal_mark.hpp>

// From the records of a table to its numbers.
namespace GPUARRAY_NAMESPACE::detail::text {

/// The places of the wanted columns in a row of `width` cells, less those that it lacks.
inline std::vector<std::size_t> wanted_columns(const text_options& options, std::size_t width) {
  const auto count = static_cast<std::int64_t>(width);
  std::vector<std::size_t> places;
  for (std::size_t all = 0; options.columns.empty() && all < width; ++all) places.push_back(all);
  for (const std::int64_t column : options.columns) {
    if (column >= -count && column < count) places.push_back(column < 0 ? column + count : column);
  }
  return places;
}

inline void check_columns(const text_options& options, std::int64_t line, std::size_t width) {
  if (wanted_columns(options, width).size() >= options.columns.size()) return;
  throw malformed(line, " has ", width, " cells, so .columns must lie from -", width, " to ",
                  width - 1, "; or else set .skip_rows or .delimiter");
}

/// How a file is read.
struct table_layout {
  char delimiter = ',';
  std::int64_t first_line = 0;  ///< of the rows, or 0 if there are none
  std::size_t width = 0;
  std::vector<std::string> header = {};
  std::int64_t header_line = 0;
};

/// The rows of a table, which all have the width of the first.
class row_reader {
 public:
  /// `lines` has not passed the first row.
  row_reader(line_reader& lines, const text_options& options, const table_layout& table)
      : lines_(lines),
        records_(lines, table.delimiter, options.comment.value_or('#')),
        decimal_(options, table.delimiter, table.width),
        wanted_(wanted_columns(options, table.width)),
        options_(options),
        table_(table) {
    if (table.first_line > 0) check_columns(options, table.first_line, table.width);
  }

  bool next() {
    while (records_.next_or_comment()) {
      if (records_.is_comment()) {
        if (!doubt_) doubt_ = doubt_about_comment();
      } else if (table_.first_line > 0 && records_.line() >= table_.first_line) {
        check_width();
        return true;
      }
    }
    return false;
  }

  /// Throws for what only the user can decide. It comes last, so that it rules out no delimiter.
  void settle() const {
    if (doubt_) throw malformed(*doubt_);
    decimal_.settle();
  }

  [[nodiscard]] const record_reader& record() const { return records_; }
  [[nodiscard]] const std::vector<std::size_t>& wanted() const { return wanted_; }

  /// A number or nothing, as text that is valid until the next call.
  std::string_view checked_cell(std::size_t column) {
    const std::string_view cell = decimal_.read(records_, column);
    if (!cell.empty() && !is_number(cell)) {
      records_.refuse(column, shown(records_[column]), " is not a number", hint(column));
    }
    return cell;
  }

  template <class T>
  T value(std::size_t column) {
    const std::string_view cell = decimal_.read(records_, column);
    if (const auto number = number_in<T>(cell.empty() ? "nan" : cell)) return *number;
    if (cell.empty()) {
      records_.refuse(column, "the cell is empty, and ", dtype_name<T>(),
                      " has no NaN; load a floating type");
    }
    return records_.value<T>(column, cell, hint(column));
  }

  /// Takes the next line if it is a row of bare numbers, in one pass with no tokenizer.
  template <class T>
  bool append_plain_row(std::vector<T>& values) {
    if (!options_.columns.empty()) return false;
    const auto line = lines_.next();
    if (!line) return false;
    const std::size_t known = values.size();
    const auto text = decimal_.with_points(*line);
    if (text && append_plain(*text, table_.delimiter, values) &&
        values.size() == known + table_.width) {
      return true;
    }
    values.resize(known);
    lines_.put_back();
    return false;
  }

 private:
  [[nodiscard]] const char* hint(std::size_t column) const {
    if (has_decimal_comma(records_[column])) {
      return "; if its comma marks decimals, set .delimiter and .decimal = ','";
    }
    return "; pass over lines with .skip_rows, choose .columns, or set .delimiter";
  }

  void check_width() const {
    if (records_.size() != table_.width) {
      records_.refuse(std::min(records_.size(), table_.width), "the row has ", records_.size(),
                      " cells, but line ", table_.first_line, " has ", table_.width,
                      "; unless it is cut short, set .skip_rows, .delimiter or .decimal");
    }
  }

  /// A row may start with a spreadsheet's `#N/A`, or with text such as `#ff0000`.
  [[nodiscard]] std::optional<malformed> doubt_about_comment() const {
    const std::string_view text = records_.whole();
    const bool fits_table = table_.width > 0 && records_.size() == table_.width;
    const bool is_remark = text.empty() || text[0] == ' ' || text[0] == '\t';
    if (options_.comment || is_remark || !fits_table) return std::nullopt;
    const std::string_view first = records_[0];
    // In any language: `#N/A`, `#NV`, `#DIV/0!`, `#WERT!`, `#NAME?`.
    const std::string_view word = first.substr(0, first.find(' '));
    const bool is_error = word.find_first_of("abcdefghijklmnopqrstuvwxyz") == word.npos &&
                          (word == "NV" || word.find_first_of("/!?") != word.npos);
    const auto holds_value = [&](std::size_t column) {
      if (column == 0) return table_.width > 1 && is_word(first);
      return !is_word(records_[column]) || records_[column].starts_with('#');
    };
    const bool is_label =
        !wanted_.empty() && std::all_of(wanted_.begin(), wanted_.end(), holds_value);
    if (!is_error && !is_label) return std::nullopt;
    return malformed(records_.line(), ", column 1: ", shown(message("#", first)),
                     " may start a comment or a row; set .comment = '#', or '\\0' for none");
  }

  line_reader& lines_;
  record_reader records_;
  decimal_mark decimal_;
  std::optional<malformed> doubt_;
  std::vector<std::size_t> wanted_;
  const text_options& options_;
  const table_layout& table_;
};

}  // namespace GPUARRAY_NAMESPACE::detail::text
