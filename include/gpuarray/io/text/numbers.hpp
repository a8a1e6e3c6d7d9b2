#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>
#include <vector>

#include <gpuarray/types/element.hpp>

// Numbers as text, whatever the locale.
namespace GPUARRAY_NAMESPACE::detail::text {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char lower_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr bool is_letter(char c) { return lower_case(c) >= 'a' && lower_case(c) <= 'z'; }

/// `word` is in lower case.
inline bool spells(std::string_view text, std::string_view word) {
  return std::equal(text.begin(), text.end(), word.begin(), word.end(),
                    [](char a, char b) { return lower_case(a) == b; });
}

/// `from_chars` refuses a plus sign.
inline std::string_view without_plus(std::string_view text) {
  return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
}

/// Infinity or zero, since `from_chars` does not say at which end of the range a number lies.
[[gnu::cold]] inline double beyond_range(std::string_view number) {
  const std::string_view digits = number.substr(0, number.find_first_of("eE"));
  const auto point = static_cast<double>(std::min(digits.find('.'), digits.size()));
  double power = point - static_cast<double>(digits.find_first_of("123456789"));
  if (digits.size() < number.size()) {
    const std::string_view exponent = without_plus(number.substr(digits.size() + 1));
    double given = exponent.starts_with('-') ? -HUGE_VAL : HUGE_VAL;
    std::from_chars(exponent.data(), exponent.data() + exponent.size(), given);
    power += given;
  }
  return std::copysign(power > 0 ? HUGE_VAL : 0.0, number.starts_with('-') ? -1.0 : 1.0);
}

/// What follows `1.` where Microsoft's older C libraries print an infinity or a NaN.
[[gnu::cold]] inline std::optional<double> special_in(std::string_view rest) {
  const std::string_view word = rest.substr(0, rest.find_first_of("0e"));
  if (rest.find_first_not_of("0e+", word.size()) != std::string_view::npos) return std::nullopt;
  if (word == "#INF") return HUGE_VAL;
  if (word == "#IND" || word == "#QNAN" || word == "#SNAN") return std::nan("");
  return std::nullopt;
}

template <class Real>
std::optional<Real> real_in(std::string_view cell) {
  const std::string_view number = without_plus(cell);
  const char* const first = number.data();
  const char* const last = first + number.size();
  Real value{};
  const auto [end, failure] = std::from_chars(first, last, value);
  if (failure == std::errc::invalid_argument) {
    if (spells(cell, "na")) return std::numeric_limits<Real>::quiet_NaN();
  } else if (end == last) {
    return failure == std::errc{} ? value : static_cast<Real>(beyond_range(number));
  } else if (lower_case(*end) == 'd') {  // Fortran's exponent
    std::string usual(number);
    usual[end - first] = 'e';
    return real_in<Real>(usual);
  } else if (*end == '#' && std::fabs(value) == 1) {
    if (const auto special = special_in({end, last})) return static_cast<Real>(*special * value);
  }
  return std::nullopt;
}

template <class T>
std::optional<T> integer_in(std::string_view cell) {
  const std::string_view number = without_plus(cell);
  const char* const first = number.data();
  const char* const last = first + number.size();
  const auto read_as = [&](auto wide) -> std::optional<T> {
    const auto [end, failure] = std::from_chars(first, last, wide);
    // A long double holds any 64-bit integer.
    const bool fits = static_cast<long double>(static_cast<T>(wide)) == wide;
    if (failure != std::errc{} || end != last || !fits) return std::nullopt;
    return static_cast<T>(wide);
  };
  return number.starts_with('-') ? read_as(std::int64_t{}) : read_as(std::uint64_t{});
}

struct complex_parts {
  std::string_view real;
  std::string_view imaginary;
};

/// Takes `2`, `3j`, `2+3i` and `(2+3j)` apart. The brackets of `(2,3)` stay, so that it is no
/// number.
inline complex_parts parts_in(std::string_view cell) {
  const std::string_view whole = cell;
  if (cell.starts_with('(') && cell.ends_with(')')) cell = cell.substr(1, cell.size() - 2);
  if (!cell.ends_with('j') && !cell.ends_with('J') && !cell.ends_with('i')) return {whole, "0"};
  cell.remove_suffix(1);
  for (std::size_t sign = cell.size(); sign-- > 1;) {
    const char before = lower_case(cell[sign - 1]);
    if ((cell[sign] == '+' || cell[sign] == '-') && before != 'e' && before != 'd') {
      return {cell.substr(0, sign), cell.substr(sign)};
    }
  }
  return {"0", cell};
}

/// Whether the cell is an integer, a real or a complex number.
inline bool is_number(std::string_view cell) {
  const complex_parts parts = parts_in(cell);
  return real_in<double>(parts.real) && real_in<double>(parts.imaginary);
}

inline std::string with_point(std::string_view cell) {
  std::string number(cell);
  std::replace(number.begin(), number.end(), ',', '.');
  return number;
}

/// Whether a digit follows the cell's comma, and a point there would make it a number.
inline bool has_decimal_comma(std::string_view cell) {
  const std::size_t comma = cell.find(',');
  return comma != std::string_view::npos && comma + 1 < cell.size() && is_digit(cell[comma + 1]) &&
         is_number(with_point(cell));
}

inline bool is_word(std::string_view cell) { return !cell.empty() && !is_number(with_point(cell)); }

/// A floating type rounds. An integer type takes only an integer that it can hold.
template <class T>
std::optional<T> number_in(std::string_view cell) {
  if constexpr (is_complex<T>) {
    const complex_parts parts = parts_in(cell);
    const auto real = real_in<real_t<T>>(parts.real);
    const auto imaginary = real_in<real_t<T>>(parts.imaginary);
    return real && imaginary ? std::optional(T(*real, *imaginary)) : std::nullopt;
  } else if constexpr (is_short_float<T>) {
    const auto wide = real_in<double>(cell);
    return wide ? std::optional(convert<T>(*wide)) : std::nullopt;
  } else if constexpr (is_floating<T>) {
    return real_in<T>(cell);
  } else {
    return integer_in<T>(cell);
  }
}

/// Appends a line of numbers that `from_chars` takes as they are. After false, the caller must drop
/// what was appended.
template <class T>
bool append_plain([[maybe_unused]] std::string_view line, [[maybe_unused]] char delimiter,
                  [[maybe_unused]] std::vector<T>& values) {
  if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) {
    const char* const last = line.data() + line.size();
    for (const char* at = line.data();; ++at) {
      while (at != last && *at == ' ') ++at;
      const auto [end, failure] = std::from_chars(at, last, values.emplace_back());
      if (failure != std::errc{} || (end != last && *end != delimiter)) break;
      if (end == last) return true;
      at = end;
    }
  }
  return false;
}

/// The fewest digits that read back as the same value.
template <class T>
void append_number(std::string& text, T value) {
  if constexpr (is_complex<T>) {
    append_number(text, value.real());
    if (!std::signbit(value.imag())) text += '+';
    append_number(text, value.imag());
    text += 'j';
  } else {
    char digits[32];
    text.append(digits, std::to_chars(digits, std::end(digits), +convert<compute_t<T>>(value)).ptr);
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail::text
