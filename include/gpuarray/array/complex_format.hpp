#pragma once

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include <gpuarray/array/number_format.hpp>
#include <gpuarray/types/complex.hpp>

// Complex numbers as NumPy prints them.
namespace GPUARRAY_NAMESPACE::detail {

inline std::string with_sign(const std::string& text) { return text[0] == '-' ? text : "+" + text; }

/// A number on its own, such as `(1.5-2j)` or `3j`.
template <class T>
std::string complex_text(T value) {
  const auto part_text = [](auto part) {
    std::string text = scalar_text(part);
    if (text.ends_with(".0")) text.resize(text.size() - 2);
    return text;
  };
  if (value.real() == 0 && !std::signbit(value.real())) return part_text(value.imag()) + "j";
  return message("(", part_text(value.real()), with_sign(part_text(value.imag())), "j)");
}

/// Each part has a notation and a width of its own.
template <class T>
small_vector<std::string> complex_texts(const std::vector<T>& values, int precision) {
  std::vector<real_t<T>> parts[2];
  for (const T value : values) {
    parts[0].push_back(value.real());
    parts[1].push_back(value.imag());
  }
  small_vector<std::string> texts = aligned_texts(parts[0], precision);
  small_vector<std::string> imaginary = floating_texts(parts[1], precision);
  for (std::string& text : imaginary) text = with_sign(text);
  align_right(imaginary, 0);
  for (std::size_t i = 0; i < texts.size(); ++i)
    texts[i] += imaginary[i].insert(imaginary[i].find_last_not_of(' ') + 1, 1, 'j');
  return texts;
}

}  // namespace GPUARRAY_NAMESPACE::detail
