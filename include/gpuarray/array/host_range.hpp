#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>

#include <gpuarray/array/eval/assign.hpp>

// Moves values between host containers and regions, which by default must be contiguous.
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
void check_same_size(const char* name, const Range& range, const dims& shape) {
  if (static_cast<std::int64_t>(std::size(range)) != shape.product()) {
    throw shape_error(message(name, ": the host range has ", std::size(range),
                              " elements, but shape ", shape, " has ", shape.product()));
  }
}

template <class T, host_range Range>
void upload_range(const char* name, const region& to, const Range& range,
                  decltype(&upload) send = upload) {
  if constexpr (contiguous_of<const Range, T>) {
    send(name, to, std::data(range));
  } else if constexpr (check_assignable<range_value_t<const Range>, T>()) {
    const std::unique_ptr<T[]> buffer(new T[std::size(range)]);
    T* next = buffer.get();
    for (const range_value_t<const Range> value : range) *next++ = convert<T>(value);
    send(name, to, buffer.get());
  }
}

template <class T, host_range Range>
void download_range(const char* name, Range& range, const region& from,
                    decltype(&download) fetch = download) {
  if constexpr (contiguous_of<Range, T>) {
    fetch(name, std::data(range), from);
  } else if constexpr (check_assignable<T, range_value_t<Range>>()) {
    static_assert(!element<decltype(*std::begin(range))>,
                  "gpuarray: this range gives copies of its values, so it cannot be written to");
    const std::unique_ptr<T[]> buffer(new T[std::size(range)]);
    fetch(name, buffer.get(), from);
    const T* next = buffer.get();
    for (auto&& value : range) value = convert<range_value_t<Range>>(*next++);
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail
