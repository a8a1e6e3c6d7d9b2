#pragma once

#include <cstdint>

#include <gpuarray/types/element.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Rows hold a multiple of so many elements, and start on a multiple of 16 bytes.
inline constexpr int head_pack = 8;
inline constexpr int head_alignment = 16;
inline constexpr int most_head_size = 256;

/// Contiguous rows, for each head of each batch.
template <class T>
struct head_rows {
  T* first;
  std::int64_t batch_step;
  std::int64_t head_step;
  std::int64_t row_step;

  GPUARRAY_DEVICE T* operator()(std::int64_t batch, std::int64_t head, std::int64_t row) const {
    return first + (batch * batch_step + head * head_step + row * row_step);
  }
};

/// It has at least one query and one key, and fewer than 2^31 of either.
template <class T>
struct attention_problem {
  head_rows<const T> q;
  head_rows<const T> k;
  head_rows<const T> v;
  head_rows<T> result;
  const std::int64_t* lengths;  ///< may be null
  std::int64_t length_step;
  int batches;
  int key_heads;
  int group;  ///< the query heads that share a key head
  int queries;
  int keys;
  int size;
  bool is_causal;
  compute_t<T> scale;

  [[nodiscard]] GPUARRAY_FN int heads() const { return key_heads * group; }

  /// How many keys count.
  [[nodiscard]] GPUARRAY_DEVICE int length(int batch) const {
    const std::int64_t given = lengths == nullptr ? keys : lengths[batch * length_step];
    return given < 0 ? 0 : given < keys ? static_cast<int>(given) : keys;
  }

  /// How many of them a query sees.
  [[nodiscard]] GPUARRAY_DEVICE int seen(int length, int query) const {
    const int hidden = is_causal ? queries - 1 - query : 0;
    return hidden < length ? length - hidden : 0;
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
