#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include <gpuarray/array/eval/assign.hpp>

namespace GPUARRAY_NAMESPACE::detail {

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
