#pragma once

#include <cstdint>
#include <memory>
#include <mutex>

#include <gpuarray/array/expr/reductions.hpp>
#include <gpuarray/array/transfers.hpp>
#include <gpuarray/functors/sparse/pattern.hpp>
#include <gpuarray/ops/sorting/sort.hpp>
#include <gpuarray/ops/sparse/index_list.hpp>

// Where the entries of a sparse matrix lie. An entry's *key* is its row-major position, so that
// sorting keys sorts by row and then by column. `Key` is always int64_t: as a parameter, it keeps
// a file that makes no matrix from compiling these kernels.
namespace GPUARRAY_NAMESPACE::detail::csr {

template <class Key = std::int64_t>
device_array<Key> keys_of(const char* name, const region& starts, const region& columns,
                          std::int64_t row_step, std::int64_t column_step) {
  device_array<Key> keys(uninitialized{name}, columns.shape);
  for_each_position(name, columns.shape,
                    {writing(region_of(keys)), reading(starts), reading(columns)},
                    expand_keys{indices_in(starts), indices_in(columns), starts.size() - 1,
                                row_step, column_step, keys.data()});
  return keys;
}

/// It never changes, so matrices and expressions share it.
class pattern {
 public:
  using pointer = std::shared_ptr<const pattern>;

  struct transposition {
    pointer layout;
    region order;  ///< for each of its entries, the place among those of the original
  };

  /// `keys` rise. Outside a recording, it waits.
  template <class Key>
  pattern(const char* name, const device_array<Key>& keys, const dims& shape)
      : shape_(shape),
        starts_(allocate(name, shape[0] + 1, index_bytes(shape, keys.size()))),
        columns_(allocate(name, keys.size(), starts_.itemsize)),
        longest_row_(keys.size()) {
    for_each_position(name, max_of(rows() + 1, entries()),
                      {writing(starts_), writing(columns_), reading(region_of(keys))},
                      compress_keys{indices_in(region_of(keys)), entries(), rows(), cols(),
                                    indices_in(starts_), indices_in(columns_)});
    if (entries() > 0 && !is_recording())
      longest_row_ = gpuarray::max(row_lengths<Key>(name)).item();
  }

  [[nodiscard]] const dims& shape() const { return shape_; }
  [[nodiscard]] std::int64_t rows() const { return shape_[0]; }
  [[nodiscard]] std::int64_t cols() const { return shape_[1]; }
  [[nodiscard]] std::int64_t entries() const { return columns_.size(); }
  [[nodiscard]] const region& starts() const { return starts_; }
  [[nodiscard]] const region& columns() const { return columns_; }
  /// No row has more entries.
  [[nodiscard]] std::int64_t longest_row() const { return longest_row_; }

  template <class Key = std::int64_t>
  [[nodiscard]] device_array<Key> row_lengths(const char* name) const {
    device_array<Key> lengths(uninitialized{name}, rows());
    for_each_position(name, rows(), {writing(region_of(lengths)), reading(starts_)},
                      row_length{indices_in(starts_), lengths.data()});
    return lengths;
  }

  /// The entries' offsets in a dense matrix of these strides.
  template <class Key = std::int64_t>
  [[nodiscard]] device_array<Key> keys(const char* name, std::int64_t row_step,
                                       std::int64_t column_step = 1) const {
    return keys_of(name, starts_, columns_, row_step, column_step);
  }

  /// It is kept for later calls, unless a graph only records the work of making it.
  template <class Key = std::int64_t>
  [[nodiscard]] transposition transposed(const char* name) const {
    const std::lock_guard lock(mutex_);
    if (transposed_.layout) return transposed_;
    const device_array<Key> unsorted = keys<Key>(name, 1, rows());
    const device_array<Key> order = gpuarray::argsort(unsorted);
    const auto sorted = gathered<Key>(name, region_of(unsorted), region_of(order));
    transposition made{std::make_shared<const pattern>(name, sorted, dims{cols(), rows()}),
                       region_of(order)};
    if (starts_.itemsize == 4) made.order = region_of(indices_as<std::int32_t>(name, made.order));
    if (!is_recording()) transposed_ = made;
    return made;
  }

 private:
  static bool is_recording() { return active_stream().queue().recording; }

  /// cuSPARSE overflows on 32-bit indices that come near 2^31.
  static int index_bytes(const dims& shape, std::int64_t entries) {
    const std::int64_t most = settings().piece_limit / 16 * 15;
    return max_of(max_of(shape[0], shape[1]), entries) < most ? 4 : 8;
  }

  dims shape_;
  region starts_;
  region columns_;
  std::int64_t longest_row_;
  mutable std::mutex mutex_;
  mutable transposition transposed_;
};

}  // namespace GPUARRAY_NAMESPACE::detail::csr
