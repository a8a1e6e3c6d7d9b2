#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include <gpuarray/io/text/heading.hpp>

// Chooses the delimiter, by reading the start of the file with each one that people use.
namespace GPUARRAY_NAMESPACE::detail::text {

/// Whether the wanted cells must be numbers.
enum class reading_for : std::uint8_t { names, values };

/// What one delimiter makes of the first rows.
class trial {
 public:
  trial(line_reader& lines, const text_options& options, char delimiter, reading_for purpose)
      : table_{delimiter} {
    attempt(lines, [&] { count_numbers(lines, options); });
    attempt(lines, [&] {
      table_ = read_heading(lines, options, delimiter);
      lines.rewind();
      if (table_.first_line > 0) read_rows(lines, options, purpose);
    });
  }

  [[nodiscard]] const table_layout& table() const { return table_; }
  [[nodiscard]] bool reads_columns() const { return !cells_.empty() && table_.width > 1; }

  /// The best one is used even if it failed, so that the user sees its error.
  [[nodiscard]] auto merit() const {
    return std::tuple(reads_columns(), reads_columns() && header_fits(), numbers_,
                      table_.width > 1);
  }

  /// One that failed still counts if only it fits the header, since the file may have a flaw.
  [[nodiscard]] bool is_rivalled_by(const trial& other) const {
    if (!reads_columns()) return false;
    // A title with a comma passes for a header too easily.
    const bool header_decides = header_fits() && !other.header_fits() && table_.delimiter != ',';
    if (other.reads_columns()) return !header_decides && cells_ != other.cells_;
    if (!other.header_fits() || other.table_.width < 2) return false;
    // Spaces may lie inside cells, so the numbers and names that they find prove little.
    return table_.delimiter == ' ' || (!header_fits() && other.numbers_ >= numbers_);
  }

  /// As in `price`, `1 000`, `2 500`, and in `Jan 1,$5`.
  [[nodiscard]] bool may_split_cells() const {
    const bool has_thousands = are_lines_grouped_ && !table_.header.empty() && !header_fits();
    return reads_columns() && table_.delimiter == ' ' && (has_thousands || are_lines_mixed_);
  }

  /// As in `price`, `1,5`, `2,25`.
  [[nodiscard]] bool may_be_one_column() const {
    return reads_columns() && table_.header.size() == 1 && are_lines_numbers_;
  }

 private:
  [[nodiscard]] bool header_fits() const { return table_.header.size() == table_.width; }

  static bool wants_more(const line_reader& lines, int records) {
    return records < 2 || (records < 100 && lines.bytes_held() < (std::size_t{1} << 20));
  }

  /// In `1, 2` the space is only padding.
  static bool is_padded(const record_reader& row) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (row[column].ends_with(',') || row[column].ends_with(';')) return true;
    }
    return false;
  }

  static bool has_group_of_three(const record_reader& row) {
    const auto digits_of = [](std::string_view cell) {
      return std::find_if_not(cell.begin(), cell.end(), is_digit) - cell.begin();
    };
    for (std::size_t column = 1; column < row.size(); ++column) {
      const std::string_view before = row[column - 1];
      const bool is_next = before.data() + before.size() + 1 == row[column].data();
      if (is_next && integer_in<short>(before) && digits_of(row[column]) == 3) return true;
    }
    return false;
  }

  /// Whether a word stands beside a tab, or holds a comma or a semicolon.
  static bool has_other_delimiter(const record_reader& row) {
    const bool has_tab = row.whole().find('\t') != std::string_view::npos;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const bool has_mark = row[column].find_first_of(",;") != std::string_view::npos;
      if ((has_tab || has_mark) && is_word(row[column])) return true;
    }
    return false;
  }

  template <class Read>
  void attempt(line_reader& lines, const Read& read) {
    try {
      read();
    } catch (const malformed&) {
      cells_.clear();
    }
    lines.rewind();
  }

  void count_numbers(line_reader& lines, const text_options& options) {
    record_reader record(lines, table_.delimiter, options.comment.value_or('#'));
    for (int count = 0; wants_more(lines, count) && record.next(); ++count) {
      for (std::size_t column = 0; column < record.size(); ++column) {
        if (is_number(record[column]) || has_decimal_comma(record[column])) ++numbers_;
      }
    }
  }

  void read_rows(line_reader& lines, const text_options& options, reading_for purpose) {
    row_reader rows(lines, options, table_);
    for (int count = 0; wants_more(lines, count) && rows.next(); ++count) {
      if (table_.delimiter == ' ' && is_padded(rows.record())) return cells_.clear();
      are_lines_numbers_ = are_lines_numbers_ && has_decimal_comma(rows.record().whole());
      are_lines_grouped_ = are_lines_grouped_ && has_group_of_three(rows.record());
      are_lines_mixed_ = are_lines_mixed_ && has_other_delimiter(rows.record());
      if (purpose == reading_for::names) continue;
      for (const std::size_t column : rows.wanted()) (cells_ += rows.checked_cell(column)) += '\n';
    }
    if (purpose == reading_for::values) return;
    cells_ = "\n";
    for (const std::string& name : table_.header) (cells_ += name) += '\n';
  }

  table_layout table_;
  std::string cells_;  // what the caller would get, or nothing after a failure
  std::int64_t numbers_ = 0;
  bool are_lines_numbers_ = true;
  bool are_lines_grouped_ = true;
  bool are_lines_mixed_ = true;
};

inline const char* plural_of(char delimiter) {
  if (delimiter == ',') return "commas";
  if (delimiter == ';') return "semicolons";
  return delimiter == '\t' ? "tabs" : "spaces";
}

inline char choose_delimiter(line_reader& lines, const text_options& options, reading_for purpose) {
  std::vector<trial> trials;
  for (const char delimiter : {'\t', ';', ',', ' '}) {
    const bool is_taken = delimiter == options.decimal || delimiter == options.comment;
    // Spaces take in tabs too, but would lose their empty cells.
    if (is_taken || (delimiter == ' ' && trials[0].reads_columns())) continue;
    trials.emplace_back(lines, options, delimiter, purpose);
  }
  const trial& best = *std::max_element(trials.begin(), trials.end(),
                                        [](auto& a, auto& b) { return a.merit() < b.merit(); });
  const table_layout& table = best.table();
  for (const trial& other : trials) {
    if (!best.is_rivalled_by(other)) continue;
    throw malformed(table.first_line, " reads one way by ", plural_of(table.delimiter),
                    " and another by ", plural_of(other.table().delimiter), "; set .delimiter");
  }
  if (best.may_be_one_column() && !options.decimal) {
    throw malformed(table.first_line, " may be two cells under a title or one number under a ",
                    "header; set .delimiter = ',' or .decimal = ','");
  }
  if (best.may_split_cells()) {
    throw malformed(table.first_line, " has spaces that may lie inside its cells, as in '1 000'; ",
                    "if they separate cells, set .delimiter = ' '");
  }
  return table.delimiter;
}

/// Leaves `lines` just after those that the caller skips.
inline table_layout find_table(line_reader& lines, const text_options& options,
                               reading_for purpose) {
  while (lines.number() < options.skip_rows) {
    if (lines.next()) continue;
    throw io_error(
        message("the file has ", lines.number(), " lines, but .skip_rows is ", options.skip_rows));
  }
  lines.hold();
  const char delimiter =
      options.delimiter ? *options.delimiter : choose_delimiter(lines, options, purpose);
  table_layout table = read_heading(lines, options, delimiter);
  lines.rewind();
  lines.release();
  return table;
}

}  // namespace GPUARRAY_NAMESPACE::detail::text
