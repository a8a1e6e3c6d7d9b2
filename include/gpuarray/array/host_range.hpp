#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <type_traits>
#include <vector>

#include <gpuarray/expr/assign.hpp>

// Moves values between host containers and contiguous regions.
namespace GPUARRAY_NAMESPACE::detail {

template <class Range>
using range_value_t = typename std::iterator_traits<decltype(std::begin(
    std::declval<std::remove_reference_t<Range>&>()))>::value_type;

/// A sized range of numbers on the host.
template <class Range>
concept host_range = !operand<Range> && !std::is_same_v<std::remove_cvref_t<Range>, dims> &&
                     requires(std::remove_reference_t<Range>& range) {
                       std::size(range);
                       requires element<range_value_t<Range>>;
                     };

/// Any other range, std::vector<bool> among them, passes through a buffer.
template <class Range, class T>
concept contiguous_of = std::is_same_v<range_value_t<Range>, T> && requires(Range& range) {
  { std::data(range) } -> std::convertible_to<const T*>;
};

template <class Range>
void check_same_size(const char* call, const Range& range, const dims& shape) {
  if (static_cast<std::int64_t>(std::size(range)) != shape.product()) {
    throw shape_error(message(call, ": the host range has ", std::size(range),
                              " elements, but shape ", shape, " has ", shape.product()));
  }
}

template <class T, host_range Range>
void upload_range(const char* call, const region& to, const Range& range) {
  if constexpr (contiguous_of<const Range, T>) {
    upload(call, to, std::data(range));
  } else if constexpr (check_assignable<range_value_t<const Range>, T>()) {
    const std::unique_ptr<T[]> buffer(new T[std::size(range)]);
    T* next = buffer.get();
    for (const range_value_t<const Range> value : range) *next++ = convert<T>(value);
    upload(call, to, buffer.get());
  }
}

template <class T, host_range Range>
void download_range(const char* call, Range& range, const region& from) {
  if constexpr (contiguous_of<Range, T>) {
    download(call, std::data(range), from);
  } else if constexpr (check_assignable<T, range_value_t<Range>>()) {
    const std::unique_ptr<T[]> buffer(new T[std::size(range)]);
    download(call, buffer.get(), from);
    const T* next = buffer.get();
    for (auto&& value : range) value = convert<range_value_t<Range>>(*next++);
  }
}

/// A number, or braces around more of these. It must not outlive the expression that made it.
template <class T>
class nested {
 public:
  template <scalar Number>
  nested(Number value) : value_(checked_scalar<T>("device_array", value)), is_list_(false) {}
  nested(std::initializer_list<nested> items) : items_(items) {}

  [[nodiscard]] dims shape() const {
    dims result;
    for (const nested* at = this; at->is_list_; at = at->items_.begin()) {
      result.push_back(static_cast<std::int64_t>(at->items_.size()));
      if (at->items_.size() == 0) break;
    }
    return result;
  }

  void flatten(const dims& shape, std::vector<T>& into, int depth = 0) const {
    if (is_list_ != (depth < shape.size()) ||
        (is_list_ && static_cast<std::int64_t>(items_.size()) != shape[depth])) {
      throw shape_error(message("device_array: ragged braces: the first values give shape ", shape,
                                ", but axis ", depth, " also has ",
                                is_list_ ? message(items_.size(), " entries") : "a bare number"));
    }
    if (!is_list_) into.push_back(value_);
    for (const nested& item : items_) item.flatten(shape, into, depth + 1);
  }

 private:
  std::initializer_list<nested> items_;
  T value_{};
  bool is_list_ = true;
};

}  // namespace GPUARRAY_NAMESPACE::detail
