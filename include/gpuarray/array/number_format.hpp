#pragma once

#include <charconv>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include <gpuarray/support/errors.hpp>
#include <gpuarray/support/small_vector.hpp>
#include <gpuarray/types/element.hpp>

// Numbers as NumPy prints them, whatever the locale.
namespace GPUARRAY_NAMESPACE::detail {

/// A finite number as `whole.fraction`, times ten to the `exponent`.
struct decimal {
  std::string whole;
  std::string fraction;
  int exponent = 0;
};

/// The fewest digits that read back as `value`, from `least` to `most` of them after the point.
template <class T>
decimal shortest_decimal(T value, bool scientific, int most, int least = 0) {
  const auto format = scientific ? std::chars_format::scientific : std::chars_format::fixed;
  char buffer[64];
  char* end = buffer;
  for (int digits = least; digits <= most; ++digits) {
    end = std::to_chars(buffer, buffer + sizeof buffer, convert<double>(value), format, digits).ptr;
    double back = 0;
    std::from_chars(buffer, end, back);
    if (convert<T>(back) == value) break;
  }
  std::string text(buffer, end);
  decimal result;
  if (const auto e = text.find('e'); e != std::string::npos) {
    result.exponent = std::stoi(text.substr(e + 1));
    text.resize(e);
  }
  const auto point = text.find('.');
  result.whole = text.substr(0, point);
  if (point != std::string::npos) result.fraction = text.substr(point + 1);
  result.fraction.resize(result.fraction.find_last_not_of('0') + 1);
  return result;
}

inline std::string pad_left(const std::string& text, std::size_t width, char filler = ' ') {
  return std::string(width > text.size() ? width - text.size() : 0, filler) + text;
}

inline std::string exponent_text(int exponent, std::size_t digits) {
  return (exponent < 0 ? "e-" : "e+") + pad_left(std::to_string(std::abs(exponent)), digits, '0');
}

inline std::string special_text(double value) {
  if (std::isnan(value)) return "nan";
  return value < 0 ? "-inf" : "inf";
}

/// From here on, positional notation would show digits that the type does not have.
template <class T>
inline constexpr double positional_limit = sizeof(T) == 2 ? 1e3 : (sizeof(T) == 4 ? 1e6 : 1e8);

// `complex_format.hpp` defines these.
template <class T>
std::string complex_text(T value);
template <class T>
small_vector<std::string> complex_texts(const std::vector<T>& values, int precision);

/// A number on its own.
template <class T>
std::string scalar_text(T value) {
  if constexpr (is_complex<T>) {
    return complex_text(value);
  } else if constexpr (std::is_same_v<T, bool>) {
    return value ? "True" : "False";
  } else if constexpr (std::is_integral_v<T>) {
    return std::to_string(value);
  } else {
    const double size = std::fabs(convert<double>(value));
    if (!std::isfinite(size)) return special_text(convert<double>(value));
    const bool scientific =
        size != 0 && (size < 1e-4 || size >= (sizeof(T) == 8 ? 1e16 : positional_limit<T>));
    const auto [whole, fraction, exponent] = shortest_decimal(value, scientific, 21);
    if (!scientific) return whole + "." + (fraction.empty() ? "0" : fraction);
    return whole + (fraction.empty() ? "" : "." + fraction) + exponent_text(exponent, 2);
  }
}

template <class T>
bool needs_scientific(const std::vector<T>& values) {
  double smallest = highest<double>;
  double largest = 0;
  for (const T value : values) {
    const double size = std::fabs(convert<double>(value));
    if (size == 0 || !std::isfinite(size)) continue;
    smallest = std::fmin(smallest, size);
    largest = std::fmax(largest, size);
  }
  return largest >= positional_limit<T> || convert<T>(smallest) < convert<T>(1e-4) ||
         convert<T>(largest / smallest) > 1000;
}

/// Floating numbers in one notation, with as many places after the point in each.
template <class T>
small_vector<std::string> floating_texts(const std::vector<T>& values, int precision) {
  const bool scientific = needs_scientific(values);
  small_vector<decimal> decimals;
  std::size_t places = 0;
  std::size_t exponent_digits = 2;
  for (const T value : values) {
    const bool finite = std::isfinite(convert<double>(value));
    decimals.push_back(finite ? shortest_decimal(value, scientific, precision) : decimal{});
    if (decimals.back().fraction.size() > places) places = decimals.back().fraction.size();
    if (std::abs(decimals.back().exponent) >= 100) exponent_digits = 3;
  }
  small_vector<std::string> texts;
  for (std::size_t i = 0; i < values.size(); ++i) {
    auto& [whole, fraction, exponent] = decimals[i];
    if (scientific && !whole.empty() && fraction.size() < places) {
      // The further places show the value's own digits.
      const auto all = static_cast<int>(places);
      decimals[i] = shortest_decimal(values[i], true, all, all);
    }
    fraction.resize(places, scientific ? '0' : ' ');
    texts.push_back(whole.empty() ? special_text(convert<double>(values[i]))
                                  : message(whole, ".", fraction));
    if (scientific && !whole.empty()) texts.back() += exponent_text(exponent, exponent_digits);
  }
  return texts;
}

inline void align_right(small_vector<std::string>& texts, std::size_t width) {
  for (const std::string& text : texts) width = text.size() > width ? text.size() : width;
  for (std::string& text : texts) text = pad_left(text, width);
}

/// The elements of an array, all of one width.
template <class T>
small_vector<std::string> aligned_texts(const std::vector<T>& values,
                                        [[maybe_unused]] int precision) {
  small_vector<std::string> texts;
  if constexpr (is_complex<T>) {
    texts = complex_texts(values, precision);
  } else if constexpr (is_floating<T>) {
    texts = floating_texts(values, precision);
  } else {
    for (const T value : values) texts.push_back(scalar_text(value));
  }
  align_right(texts, std::is_same_v<T, bool> ? scalar_text(false).size() : 0);
  return texts;
}

}  // namespace GPUARRAY_NAMESPACE::detail
