#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <type_traits>

#include <gpuarray/backend/attention.hpp>
#include <gpuarray/ops/algorithm.hpp>
#include <gpuarray/plan/attention.hpp>

namespace GPUARRAY_NAMESPACE {
namespace nn {

struct attention_options {
  bool causal = false;
  std::optional<double> scale = {};  ///< one over the root of the size of a head by default
};

}  // namespace nn

namespace detail {

/// The checked shapes of `q`, and of `k` and `v`. Missing axes count as 1.
struct attention_shape {
  static constexpr const char* name = "attention";

  attention_shape(const dims& q, const dims& k, const dims& v) {
    const auto refuse = [&](const auto&... cause) {
      throw shape_error(message(name, ": shapes ", q, ", ", k, " and ", v, ": ", cause...));
    };
    if (q.size() < 2 || k.size() < 2) refuse("each needs an axis of rows and one of elements");
    if (k != v) refuse("the keys and the values must have one shape");
    batch = batch_of(q);
    heads = q.size() > 2 ? q[-3] : 1;
    key_heads = k.size() > 2 ? k[-3] : 1;
    queries = q[-2];
    keys = k[-2];
    size = q[-1];
    if (k[-1] != size) refuse("the queries and the keys must have one size");
    if (size > most_head_size) refuse("a head has at most ", most_head_size, " elements");
    if (heads != key_heads && (key_heads == 0 || heads % key_heads != 0)) {
      refuse("the heads of the queries must be a multiple of those of the keys");
    }
    check_broadcasts_to(name, batch_of(k), batch);
    // Kernels count in `int` and step past the last key and query, so leave them room.
    constexpr std::int64_t limit = std::int64_t{1} << 30;
    if (keys > limit || batch.product() * heads * queries > limit) {
      refuse("it takes at most 2^30 keys, and as many queries in all");
    }
  }

  static dims batch_of(const dims& shape) {
    return select(shape, axis_set::all(max_of(shape.size() - 3, 0)));
  }

  [[nodiscard]] dims of(std::int64_t head_count, std::int64_t rows) const {
    dims shape = batch;
    for (const std::int64_t extent : {head_count, rows, size}) shape.push_back(extent);
    return shape;
  }

  dims batch;
  std::int64_t heads;
  std::int64_t key_heads;
  std::int64_t queries;
  std::int64_t keys;
  std::int64_t size;
};

/// Rows as a back end takes them, of shape (batches, heads, rows, elements).
template <class T>
class regular_rows {
 public:
  /// `given` broadcasts to `shape`. Where it does not suit, it gets a stand-in.
  regular_rows(const region& given, const dims& shape)
      : given_(given.with({shape, given.strides_over(shape), given.offset})) {
    dims flat{attention_shape::batch_of(shape).product(), shape[-3], shape[-2], shape[-1]};
    if (const auto in_place = reshaped(given_, flat)) {
      rows_ = given.with(*in_place);
      if (is_regular(rows_)) return;
    }
    dims padded = shape;
    flat[-1] = padded[-1] = ceil_div(shape[-1], head_pack) * head_pack;
    rows_ = allocate(attention_shape::name, flat, sizeof(T));
    if (padded != shape) zero_fresh(rows_);
    stand_in_ = slice_along(as_shape(rows_, padded), shape.size() - 1, 0, shape[-1]);
  }

  [[nodiscard]] const region& rows() const { return rows_; }

  /// The rows of an input, copied into the stand-in if there is one.
  [[nodiscard]] head_rows<const T> filled() const {
    if (stand_in_) copy_strided<T>(*stand_in_, given_);
    return pointing<const T>();
  }

  /// The rows of the result. Call `deliver` once they are written.
  [[nodiscard]] head_rows<T> blank() const { return pointing<T>(); }
  void deliver() const {
    if (stand_in_) copy_strided<T>(given_, *stand_in_);
  }

 private:
  static bool is_regular(const region& rows) {
    std::int64_t misaligned = rows.address();
    for (int axis = 0; axis < 3; ++axis) {
      if (rows.shape[axis] > 1) misaligned |= rows.strides[axis] * rows.itemsize;
    }
    return misaligned % head_alignment == 0 && rows.strides[3] == 1 &&
           rows.shape[3] % head_pack == 0;
  }

  template <class Element>
  [[nodiscard]] head_rows<Element> pointing() const {
    return {first_element<Element>(rows_), rows_.strides[0], rows_.strides[1], rows_.strides[2]};
  }

  region given_;
  region rows_;
  std::optional<region> stand_in_;
};

/// Without memory in `lengths`, all of `form.keys` count.
template <class T>
void attend(const attention_shape& form, const region& result, const region& q, const region& k,
            const region& v, const region& lengths, const nn::attention_options& options) {
  const dims query_shape = form.of(form.heads, form.queries);
  const dims key_shape = form.of(form.key_heads, form.keys);
  const regular_rows<T> queries(q, query_shape);
  const regular_rows<T> keys(slice_along(k, k.rank() - 2, 0, form.keys), key_shape);
  const regular_rows<T> values(slice_along(v, v.rank() - 2, 0, form.keys), key_shape);
  const regular_rows<T> results(result, query_shape);
  const attention_problem<T> problem{
      queries.filled(),
      keys.filled(),
      values.filled(),
      results.blank(),
      lengths.memory ? first_element<const std::int64_t>(lengths) : nullptr,
      lengths.size() > 1 ? 1 : 0,
      static_cast<int>(form.batch.product()),
      static_cast<int>(form.key_heads),
      static_cast<int>(form.heads / form.key_heads),
      static_cast<int>(form.queries),
      static_cast<int>(form.keys),
      static_cast<int>(results.rows().shape[3]),
      options.causal,
      static_cast<compute_t<T>>(options.scale.value_or(1 / std::sqrt(form.size)))};
  run_algorithm(attention_shape::name, result.shape,
                {writing(results.rows()), reading(queries.rows()), reading(keys.rows()),
                 reading(values.rows()), reading(lengths)},
                [&](backend::workspace space) { backend::run_attention(space, problem); });
  results.deliver();
}

/// One length, or contiguous ones for the whole batch. A scalar only shortens `form`.
template <class Length>
region lengths_for(attention_shape& form, const Length& length) {
  constexpr const char* name = attention_shape::name;
  if constexpr (scalar<Length>) {
    static_assert(integer<Length>, "gpuarray: the length of attention must be an integer");
    if (std::cmp_less(length, form.keys)) form.keys = length > 0 ? to_index(length) : 0;
    return {};
  } else if constexpr (std::is_same_v<value_t<Length>, std::uint64_t>) {
    const auto keys = static_cast<std::uint64_t>(form.keys);
    return lengths_for(form, gpuarray::astype<std::int64_t>(gpuarray::minimum(length, keys)));
  } else {
    static_assert(integer<value_t<Length>>, "gpuarray: the length of attention must be an integer");
    if (length.size() == 1) return stored_as<std::int64_t>(name, length);
    check_broadcasts_to(name, length.shape(), form.batch);
    const region given = stored_as<std::int64_t>(name, length);
    return packed<std::int64_t>(
        name, given.with({form.batch, given.strides_over(form.batch), given.offset}));
  }
}

}  // namespace detail

namespace nn {

/// `softmax(scale q kᵀ) v` for each head, over the first `length` keys. It never stores the scores.
template <operand Q, operand K, operand V, detail::operand_or_scalar Length>
[[nodiscard]] auto attention(const Q& q, const K& k, const V& v, const Length& length,
                             const attention_options& options = {}) {
  using namespace detail;
  using T = promoted_t<value_t<Q>, value_t<K>, value_t<V>>;
  static_assert(is_floating<T>, "gpuarray: attention needs floating elements; use astype");
  constexpr const char* name = attention_shape::name;
  attention_shape form(q.shape(), k.shape(), v.shape());
  const region lengths = lengths_for(form, length);
  device_array<T> result(uninitialized{name}, q.shape());
  if (form.keys == 0) {
    zero_fresh(region_of(result));
  } else if (result.size() > 0) {
    attend<T>(form, region_of(result), stored_as<T>(name, q), stored_as<T>(name, k),
              stored_as<T>(name, v), lengths, options);
  }
  return result;
}

template <operand Q, operand K, operand V>
[[nodiscard]] auto attention(const Q& q, const K& k, const V& v,
                             const attention_options& options = {}) {
  return nn::attention(q, k, v, INT64_MAX, options);
}

}  // namespace nn
}  // namespace GPUARRAY_NAMESPACE
