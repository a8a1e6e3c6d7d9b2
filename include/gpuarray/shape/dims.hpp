#pragma once

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <string>

#include <gpuarray/support/errors.hpp>
#include <gpuarray/support/numbers.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

/// Saturates, so that a huge unsigned value never passes for a negative index.
template <integer I>
constexpr std::int64_t to_index(I value) {
  if constexpr (std::is_unsigned_v<I> && sizeof(I) == sizeof(std::int64_t)) {
    return value > I{INT64_MAX} ? INT64_MAX : static_cast<std::int64_t>(value);
  } else {
    return value;
  }
}

}  // namespace detail

/// A short list of integers: a shape, strides or axes.
class dims {
 public:
  using value_type = std::int64_t;

  constexpr dims() = default;

  template <detail::integer... Integers>
  constexpr dims(Integers... values) {
    (push_back(detail::to_index(values)), ...);
  }

  [[nodiscard]] constexpr int size() const { return size_; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
  /// A negative `i` counts from the end. As in std::array, it is not checked.
  constexpr value_type& operator[](std::int64_t i) { return values_[i < 0 ? i + size_ : i]; }
  constexpr value_type operator[](std::int64_t i) const { return values_[i < 0 ? i + size_ : i]; }
  constexpr value_type* begin() { return values_; }
  constexpr value_type* end() { return values_ + size_; }
  [[nodiscard]] constexpr const value_type* begin() const { return values_; }
  [[nodiscard]] constexpr const value_type* end() const { return values_ + size_; }

  constexpr void push_back(value_type value) {
    if (size_ == max_rank) refuse_growth();
    values_[size_++] = value;
  }

  [[nodiscard, gnu::noinline]] constexpr value_type product() const {
    value_type result = 1;
    for (const value_type value : *this) result *= value;
    return result;
  }

  [[gnu::noinline]] friend constexpr bool operator==(const dims& a, const dims& b) {
    bool same = a.size_ == b.size_;
    for (int i = 0; same && i < a.size_; ++i) same = a[i] == b[i];
    return same;
  }

  friend std::string to_string(const dims& list) {
    std::string text = "(";
    for (int i = 0; i < list.size_; ++i) {
      if (i > 0) detail::append(text, ", ");
      detail::append(text, list[i]);
    }
    detail::append(text, list.size_ == 1 ? ",)" : ")");
    return text;
  }

  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                                      const dims& list) {
    return out << to_string(list);
  }

 private:
  [[noreturn, gnu::cold]] void refuse_growth() const {
    throw shape_error(detail::message("rank ", max_rank + 1, " is over the limit of ", max_rank,
                                      " axes: ", *this, " cannot grow"));
  }

  value_type values_[max_rank] = {};
  int size_ = 0;
};

}  // namespace GPUARRAY_NAMESPACE
