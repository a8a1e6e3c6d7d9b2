#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <gpuarray/functors/sparse/pattern.hpp>
#include <gpuarray/ops/sparse/entries.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail::csr {

template <operand E>
device_array<std::int64_t> index_array(const char* name, const E& e) {
  static_assert(integer<value_t<E>>, "gpuarray: the indices of a sparse matrix must be integers");
  return filled<std::int64_t>(name, e.shape(), e);
}

inline void check_vector(const char* name, const char* what, const dims& shape,
                         std::int64_t length) {
  if (shape == dims{length}) return;
  throw shape_error(
      message(name, ": the shape of the ", what, " is ", shape, ", not ", dims{length}));
}

template <class Key>
void check_range(const char* name, const char* what, const device_array<Key>& indices,
                 const dims& shape, int axis) {
  const auto outside = gpuarray::flatnonzero(((indices < 0) | (indices >= shape[axis])).eval());
  if (outside.size() == 0) return;
  const std::int64_t entry = outside(0).item();
  throw index_error(message(name, ": ", what, " ", indices(entry).item(), " of entry ", entry,
                            " is out of range for shape ", shape));
}

template <class Key>
void check_starts(const char* name, const device_array<Key>& starts, std::int64_t entries) {
  const std::int64_t first = starts(0).item();
  const std::int64_t last = starts(-1).item();
  if (first != 0 || last != entries) {
    throw value_error(message(name, ": indptr runs from ", first, " to ", last,
                              ", not from 0 to the ", entries, " entries"));
  }
  const auto falls = gpuarray::flatnonzero((starts(slice(1, _)) < starts(slice(-1))).eval());
  if (falls.size() > 0) throw value_error(message(name, ": indptr falls at row ", falls(0).item()));
}

template <class T>
sparse::csr_matrix<T> banded(const char* name, const std::vector<T>& diagonals,
                             const std::vector<std::int64_t>& offsets, const dims& shape) {
  check_new_matrix(name, shape);
  if (diagonals.size() != offsets.size()) {
    throw value_error(message(name, ": there are ", diagonals.size(), " values for ",
                              offsets.size(), " offsets"));
  }
  std::int64_t count = 0;
  for (const std::int64_t offset : offsets) {
    const std::int64_t length = diagonal_run::at(offset, shape).length;
    if (length < 0) {
      throw index_error(message(name, ": offset ", offset, " is out of range for shape ", shape));
    }
    if (std::count(offsets.begin(), offsets.end(), offset) > 1) {
      throw value_error(message(name, ": offset ", offset, " is repeated"));
    }
    count += length;
  }
  auto all = entry_list<T>::with_room(name, count);
  for (std::size_t k = 0; k < offsets.size(); ++k) {
    const auto run = diagonal_run::at(offsets[k], shape);
    count -= run.length;
    for_each_position(
        name, run.length, {writing(region_of(all.keys)), writing(region_of(all.values))},
        fill_diagonal<stored_t<T>>{run.first_row * shape[1] + run.first_column, shape[1] + 1,
                                   T(diagonals[k]), all.keys.data() + count,
                                   first_element<T>(region_of(all.values)) + count});
  }
  return all.merged().without_zeros().compressed(shape);
}

}  // namespace detail::csr

namespace sparse {

/// Entries may come in any order, and duplicates add up.
template <operand Rows, operand Columns, operand Values>
[[nodiscard]] auto from_coo(const Rows& rows, const Columns& columns, const Values& values,
                            const dims& shape) {
  using namespace detail::csr;
  constexpr const char* name = "from_coo";
  check_new_matrix(name, shape);
  check_vector(name, "values", values.shape(), values.size());
  check_vector(name, "rows", rows.shape(), values.size());
  check_vector(name, "columns", columns.shape(), values.size());
  entry_list<detail::value_t<Values>> all{name, index_array(name, rows), values};
  check_range(name, "row", all.keys, shape, 0);
  {
    const device_array<std::int64_t> wide = index_array(name, columns);
    check_range(name, "column", wide, shape, 1);
    all.keys = all.keys * shape[1] + wide;
  }
  return all.merged().compressed(shape);
}

/// Row i has the entries from `indptr(i)` up to `indptr(i + 1)`, in any order. Duplicates add up.
template <operand Starts, operand Columns, operand Values>
[[nodiscard]] auto from_csr(const Starts& indptr, const Columns& indices, const Values& data,
                            const dims& shape) {
  using namespace detail;
  constexpr const char* name = "from_csr";
  csr::check_new_matrix(name, shape);
  csr::check_vector(name, "data", data.shape(), data.size());
  csr::check_vector(name, "indices", indices.shape(), data.size());
  csr::check_vector(name, "indptr", indptr.shape(), shape[0] + 1);
  const device_array<std::int64_t> starts = csr::index_array(name, indptr);
  csr::check_starts(name, starts, data.size());
  const device_array<std::int64_t> columns = csr::index_array(name, indices);
  csr::check_range(name, "column", columns, shape, 1);
  const csr::entry_list<value_t<Values>> all{
      name, csr::keys_of(name, region_of(starts), region_of(columns), shape[1], 1), data};
  return all.merged().compressed(shape);
}

/// Keeps the elements that are not zero.
template <operand E>
[[nodiscard]] auto from_dense(const E& e) {
  using namespace detail;
  using T = value_t<E>;
  constexpr const char* name = "from_dense";
  csr::check_new_matrix(name, e.shape());
  const region dense = contiguous(name, e);
  device_array<std::int64_t> keys = gpuarray::flatnonzero(device_view<const T>(dense));
  device_array<T> values = csr::gathered<T>(name, dense, region_of(keys));
  return csr::entry_list<T>{name, std::move(keys), std::move(values)}.compressed(e.shape());
}

/// One value along each diagonal. A positive offset lies above the main one.
template <element T>
[[nodiscard]] csr_matrix<T> diags(const std::vector<T>& diagonals,
                                  const std::vector<std::int64_t>& offsets, const dims& shape) {
  return detail::csr::banded<T>("diags", diagonals, offsets, shape);
}

template <element T>
[[nodiscard]] csr_matrix<T> eye(std::int64_t rows, std::optional<std::int64_t> columns = {},
                                std::int64_t offset = 0) {
  return detail::csr::banded<T>("eye", {detail::convert<T>(1)}, {offset},
                                {rows, columns.value_or(rows)});
}

}  // namespace sparse
}  // namespace GPUARRAY_NAMESPACE
