#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <gpuarray/io/text/options.hpp>
#include <gpuarray/io/text/records.hpp>

namespace GPUARRAY_NAMESPACE::detail::text {

/// Holds a file to one decimal mark, since the other one would separate thousands.
class decimal_mark {
 public:
  decimal_mark(const text_options& options, char delimiter, std::size_t width)
      : mark_(options.decimal), trusts_commas_(delimiter == ';') {
    if (!mark_ && (delimiter == ',' || (width == 1 && !options.delimiter))) mark_ = '.';
  }

  /// The text with decimal points, or nothing if its mark is in doubt. It is valid until the next
  /// call.
  std::optional<std::string_view> with_points(std::string_view text) {
    if (mark_ == '.') return text;
    if (text.find('.') != std::string_view::npos) return std::nullopt;
    if (!mark_)
      return text.find(',') == std::string_view::npos ? std::optional(text) : std::nullopt;
    rewritten_.resize(text.size());
    std::replace_copy(text.begin(), text.end(), rewritten_.begin(), ',', '.');
    return rewritten_;
  }

  /// The same for any cell, from which it may learn the mark.
  std::string_view read(const record_reader& row, std::size_t column) {
    const std::string_view cell = row[column];
    if (const auto settled = with_points(cell)) return *settled;
    if (is_number(cell)) {
      if (mark_ || doubt_) {
        row.refuse(column, shown(cell), " has a point, but the numbers have decimal commas; ",
                   "save the file without marks for thousands");
      }
      mark_ = '.';
    }
    if (!has_decimal_comma(cell)) return cell;
    if (trusts_commas_ || !may_be_thousands(cell)) mark_ = ',';
    if (!mark_ && !doubt_) {
      doubt_.emplace(row.line(), ", column ", column + 1, ": the comma in ", shown(cell),
                     " may mark thousands; if it marks decimals, set .decimal = ','");
    }
    return rewritten_ = with_point(cell);
  }

  /// Follows the last row.
  void settle() const {
    if (!mark_ && doubt_) throw malformed(*doubt_);
  }

 private:
  static bool may_be_thousands(std::string_view cell) {
    if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
    const std::size_t comma = cell.find(',');
    return comma >= 1 && comma <= 3 && cell.size() == comma + 4 && cell[0] != '0';
  }

  std::optional<char> mark_;
  bool trusts_commas_;
  std::optional<malformed> doubt_;
  std::string rewritten_;
};

}  // namespace GPUARRAY_NAMESPACE::detail::text
