#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gpuarray/io/text/lines.hpp>
#include <gpuarray/io/text/numbers.hpp>

namespace GPUARRAY_NAMESPACE::detail::text {

/// In quotes for a message, and cut short between two characters.
inline std::string shown(std::string_view cell) {
  std::size_t size = std::min({cell.size(), cell.find('\n'), std::size_t{40}});
  while (size > 0 && size < cell.size() && (cell[size] & 0xc0) == 0x80) --size;
  return message("'", cell.substr(0, size), size < cell.size() ? "...'" : "'");
}

/// The tokenizer. A record is the cells of a line that is not blank, or of several lines if a
/// quoted cell spans them. Cells come without their quotes and the spaces around them.
class record_reader {
 public:
  /// A space as `delimiter` stands for any run of spaces and tabs.
  record_reader(line_reader& lines, char delimiter, char comment)
      : lines_(lines), delimiter_(delimiter), comment_(comment) {}

  /// A line of comment is a record too, of the cells after its mark.
  bool next_or_comment() {
    while (const auto line = lines_.next()) {
      const std::size_t first = line->find_first_not_of(" \t");
      // Tabs alone are a row of empty cells.
      if (first == npos && (delimiter_ != '\t' || line->find('\t') == npos)) continue;
      line_ = lines_.number();
      is_comment_ = first != npos && (*line)[first] == comment_;
      text_ = is_comment_ ? line->substr(first + 1) : *line;
      split();
      return true;
    }
    return false;
  }

  bool next() {
    while (next_or_comment()) {
      if (!is_comment_) return true;
    }
    return false;
  }

  [[nodiscard]] std::size_t size() const { return cells_.size(); }
  [[nodiscard]] std::string_view operator[](std::size_t column) const {
    return {text_.data() + cells_[column].begin, cells_[column].end - cells_[column].begin};
  }
  [[nodiscard]] std::string_view whole() const { return text_; }
  [[nodiscard]] bool is_comment() const { return is_comment_; }
  [[nodiscard]] std::int64_t line() const { return line_; }

  template <class... Parts>
  [[noreturn, gnu::cold]] void refuse(std::size_t column, const Parts&... parts) const {
    throw malformed(line_, ", column ", column + 1, ": ", parts...);
  }

  /// `cell` is the text of that column as it should be read.
  template <class T>
  [[nodiscard]] T value(std::size_t column, std::string_view cell, const char* hint = "") const {
    if (const std::optional<T> number = number_in<T>(cell)) return *number;
    if (!is_number(cell)) refuse(column, shown((*this)[column]), " is not a number", hint);
    refuse(column, shown((*this)[column]), " is no value of ", dtype_name<T>(),
           "; load a type that holds it");
  }

 private:
  static constexpr std::size_t npos = std::string_view::npos;

  /// Offsets, since the text moves when a cell goes on in the next line.
  struct stretch {
    std::size_t begin;
    std::size_t end;
  };

  [[nodiscard]] bool is_padding(char c) const { return c == ' ' || (c == '\t' && c != delimiter_); }
  [[nodiscard]] bool separates(char c) const {
    return c == delimiter_ || (delimiter_ == ' ' && c == '\t');
  }

  [[nodiscard]] std::size_t after_padding(std::size_t at) const {
    while (at < text_.size() && is_padding(text_[at])) ++at;
    return at;
  }

  void add_cell(std::size_t begin, std::size_t end) {
    while (begin < end && is_padding(text_[begin])) ++begin;
    while (begin < end && is_padding(text_[end - 1])) --end;
    cells_.push_back({begin, end});
  }

  void split() {
    cells_.clear();
    const bool is_plain = text_.find('"') == npos && text_.find(comment_) == npos;
    if (is_plain && delimiter_ != ' ') return split_plain();
    for (std::size_t at = 0;; ++at) {
      at = after_padding(at);
      const bool has_ended = at == text_.size();
      if (delimiter_ == ' ' && (has_ended || (text_[at] == comment_ && starts_comment(at, at))))
        return;
      at = !has_ended && text_[at] == '"' ? add_quoted(at) : add_plain(at, at);
      if (at == text_.size() || text_[at] == comment_) return;
    }
  }

  void split_plain() {
    std::size_t begin = 0;
    for (std::size_t end = 0; (end = text_.find(delimiter_, begin)) != npos; begin = end + 1) {
      add_cell(begin, end);
    }
    add_cell(begin, text_.size());
  }

  /// Inside a word, as in `flat #5`, `#N/A` and `1.#INF`, the mark is text.
  [[nodiscard]] bool starts_comment(std::size_t cell, std::size_t at) const {
    if (at == cell) return at + 1 == text_.size() || is_padding(text_[at + 1]) || is_free(at);
    const bool follows_point = text_[at - 1] == '.' || text_[at - 1] == ',';
    if (follows_point && at + 1 < text_.size() && is_letter(text_[at + 1])) return false;
    while (is_padding(text_[at - 1])) --at;
    return at - cell < 64 && is_number(with_point(text_.substr(cell, at - cell)));
  }

  /// Whether a space comes before a mark, and no further cell after it.
  [[nodiscard]] bool is_free(std::size_t mark) const {
    return mark > 0 && is_padding(text_[mark - 1]) &&
           (delimiter_ == ' ' || text_.find(delimiter_, mark) == npos);
  }

  /// Both return where the cell ends.
  std::size_t add_plain(std::size_t begin, std::size_t at) {
    for (; at < text_.size() && !separates(text_[at]); ++at) {
      if (text_[at] == comment_ && starts_comment(begin, at)) break;
    }
    add_cell(begin, at);
    return at;
  }

  std::size_t add_quoted(std::size_t begin) {
    const std::size_t line_end = text_.size();
    const std::size_t quote = closing_quote(begin + 1);
    if (quote == npos) return add_plain(begin, begin);
    const std::size_t next = delimiter_ == ' ' ? quote + 1 : after_padding(quote + 1);
    if (next == text_.size() || separates(text_[next]) || text_[next] == comment_) {
      add_cell(begin + 1, quote);
      return next;
    }
    // Such a quote may have swallowed rows.
    if (quote >= line_end) refuse_open_quote();
    return add_plain(begin, next);
  }

  /// It takes in further lines until it finds one. Only a comment may lack it.
  std::size_t closing_quote(std::size_t from) {
    while (true) {
      const std::size_t quote = text_.find('"', from);
      if (quote != npos && text_.substr(quote, 2) != "\"\"") return quote;
      if (quote == npos && is_comment_) return npos;
      from = quote != npos ? quote + 2 : text_.size();
      if (quote == npos) join_next_line();
    }
  }

  void join_next_line() {
    if (text_.data() != joined_.data()) joined_ = text_;
    const auto line = lines_.next();
    if (!line || joined_.size() + line->size() > longest_line) refuse_open_quote();
    text_ = joined_.append(1, '\n').append(*line);
  }

  [[noreturn]] void refuse_open_quote() const { refuse(size(), "its quote is not closed"); }

  line_reader& lines_;
  char delimiter_;
  char comment_;
  std::string_view text_;
  std::string joined_;
  std::vector<stretch> cells_;
  std::int64_t line_ = 0;
  bool is_comment_ = false;
};

}  // namespace GPUARRAY_NAMESPACE::detail::text
