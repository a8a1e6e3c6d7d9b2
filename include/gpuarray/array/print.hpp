#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include <gpuarray/array/device_view.hpp>
#include <gpuarray/array/number_format.hpp>

namespace GPUARRAY_NAMESPACE {

/// NumPy's print options.
struct print_options {
  std::optional<int> precision = {};  ///< the most digits after the point: 8, or all for rank 0
  std::int64_t threshold = 1000;      ///< the most elements that are shown in full
};

namespace detail {

/// NumPy's layout of an array: nested brackets, wrapped lines, and only the edges of a long one.
class printer {
 public:
  printer(const region& elements, std::int64_t threshold)
      : elements_(elements), summarised_(elements.size() > threshold) {
    find_runs(0, 0);
  }

  /// Copies the elements that will be shown, and no others.
  template <class T>
  [[nodiscard]] std::vector<T> fetch() const {
    const pinned_slot slot(shown_ * elements_.itemsize);
    const operation work("print", elements_.shape, {reading(elements_)}, engine::copy);
    T* const values = reinterpret_cast<T*>(slot.data());
    T* next = values;
    for (const auto& [offset, count] : runs_) {
      backend::copy(work.queue(), next, reinterpret_cast<const T*>(elements_.data()) + offset,
                    count * elements_.itemsize);
      next += count;
    }
    wait_for(work.queue().stream);
    return std::vector<T>(values, next);
  }

  [[nodiscard]] std::string arrange(const small_vector<std::string>& texts) const {
    std::string out;
    const std::string* next = texts.begin();
    write(0, next, out);
    return out;
  }

 private:
  static constexpr std::int64_t edge = 3;
  static constexpr std::size_t line_width = 75;
  static constexpr std::int64_t gap = -1;

  struct run {
    std::int64_t offset;
    std::int64_t count;
  };

  [[nodiscard]] small_vector<std::int64_t> shown_indices(int axis) const {
    const std::int64_t extent = elements_.shape[axis];
    const bool cut = summarised_ && extent > 2 * edge;
    small_vector<std::int64_t> indices;
    for (std::int64_t i = 0; i < extent; ++i) {
      indices.push_back(cut && i == edge ? gap : i);
      if (indices.back() == gap) i = extent - edge - 1;
    }
    return indices;
  }

  void find_runs(int axis, std::int64_t offset) {
    if (axis < elements_.rank()) {
      for (const std::int64_t i : shown_indices(axis)) {
        if (i != gap) find_runs(axis + 1, offset + i * elements_.strides[axis]);
      }
      return;
    }
    if (runs_.empty() || runs_.back().offset + runs_.back().count != offset)
      runs_.push_back({offset, 0});
    ++runs_.back().count;
    ++shown_;
  }

  void write(int axis, const std::string*& next, std::string& out) const {
    const int deeper = elements_.rank() - 1 - axis;
    const std::string indent(axis + 1, ' ');
    out += '[';
    for (const std::int64_t i : shown_indices(axis)) {
      if (deeper > 0) {
        if (i != 0) out += std::string(deeper, '\n') + indent;
        if (i == gap) {
          out += "...";
        } else {
          write(axis + 1, next, out);
        }
        continue;
      }
      const std::string word = i == gap ? "..." : *next++;
      const std::size_t column = out.size() - (out.rfind('\n') + 1);
      // Each bracket that is still open needs a column to close in.
      if (i != 0 && column + 1 + word.size() + indent.size() > line_width) {
        out.resize(out.find_last_not_of(' ') + 1);
        out += '\n' + indent;
      } else if (i != 0) {
        out += ' ';
      }
      out += word;
    }
    out += ']';
  }

  const region& elements_;
  bool summarised_;
  small_vector<run> runs_;
  std::int64_t shown_ = 0;
};

template <class T>
std::string array_text(const region& elements, const print_options& options = {}) {
  if (elements.size() == 0) return "[]";
  const printer page(elements, options.threshold);
  const std::vector<T> values = page.fetch<T>();
  if (elements.rank() > 0)
    return page.arrange(aligned_texts(values, options.precision.value_or(8)));
  if (is_inexact<T> && options.precision) return aligned_texts(values, *options.precision)[0];
  return scalar_text<T>(values[0]);
}

}  // namespace detail

/// Prints as NumPy does. It waits for the device, and only the printed elements travel.
template <class Traits, operand E>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const E& e) {
  detail::forbid_recording("operator<<");
  return out << detail::array_text<detail::value_t<E>>(region_of(detail::view_of(e)));
}

}  // namespace GPUARRAY_NAMESPACE
