#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include <gpuarray/array/expr/complex_parts.hpp>
#include <gpuarray/functors/indexing/scatter.hpp>
#include <gpuarray/ops/algorithm.hpp>
#include <gpuarray/ops/indexing/accumulate.hpp>
#include <gpuarray/ops/indexing/index_check.hpp>

// Writing by indices: a statement whose outermost function stores at a computed place.
namespace GPUARRAY_NAMESPACE {
namespace detail {

/// Allocates `table`, into which the result points.
inline last_writers make_last_writers(const char* name, std::int64_t indices, std::int64_t places,
                                      region& table) {
  if (places / 8 <= indices) {
    table = allocate(name, places, sizeof(std::int64_t));
    return {first_element<std::int64_t>(table)};
  }
  std::int64_t slots = 2;
  while (slots < 2 * indices) slots *= 2;
  table = allocate(name, 2 * slots, sizeof(std::int64_t));
  zero_fresh(table);
  return {first_element<std::int64_t>(table), first_element<unsigned long long>(table) + slots,
          static_cast<std::uint64_t>(slots - 1)};
}

/// Whether copying what `values` fetches from `target` would move more than storing them does.
inline bool is_cheaper_stored(const node& values, const region& target) {
  bool cheaper = false;
  walk(values, [&](const node& /*at*/, const edge& next) {
    const region& source = next.elements;
    cheaper = cheaper || (source.is_fetched && source.base != nullptr &&
                          may_overlap(source, target) && source.size() > values.shape.product());
    return true;
  });
  return cheaper;
}

/// The same memory as words of 8 bytes, if the last axis is contiguous and every row has whole
/// ones.
inline std::optional<region> as_words(region elements) {
  const int per_word = 8 / elements.itemsize;
  std::int64_t remainders = elements.shape[-1] | elements.offset;
  for (int axis = 0; axis + 1 < elements.rank(); ++axis) {
    remainders |= elements.strides[axis];
    elements.strides[axis] /= per_word;
  }
  if (remainders % per_word != 0 || elements.strides[-1] != 1 || elements.address() % 8 != 0) {
    return std::nullopt;
  }
  elements.shape[-1] /= per_word;
  elements.offset /= per_word;
  elements.itemsize = 8;
  return elements;
}

/// A write into the elements of `target` that `how` picks.
struct scattering {
  region target;
  picking how;
  bool is_distinct = false;  ///< no place is named twice

  template <class T, class Change, class Values, class... Indices>
  void write(const Values& given, const Indices&... indices) const {
    if constexpr (operand<Values>) check_broadcasts_to(how.name, given.shape(), how.shape);
    check_target(how.name, target);
    how.check_not_empty<Indices::rule...>(target.shape);
    if constexpr (in_memory<Values> && std::is_same_v<Change, overwriting<T>> && sizeof(T) < 8) {
      if constexpr (std::is_same_v<value_t<Values>, T>) {
        if (write_words(region_of(given), indices...)) return;
      }
    }
    auto values = term_of(as_argument<typename Change::value>(how.name, given));
    if constexpr (facts_of<decltype(values)>.has_fetch) {
      if (is_cheaper_stored(*values.at, target)) return write<T, Change>(given.eval(), indices...);
    }
    node all(how.name, how.shape);
    all.add_node(values.at);
    (all.add_node(term_of(indices.values).at), ...);
    evaluation temporaries(all);

    // A graph cannot wait for a check, so there the write itself reports bad indices.
    constexpr bool is_checked = ((Indices::rule == bounds::checked) || ...);
    const bool defers = is_checked && this_thread().recorder != nullptr && how.shape.product() > 0;
    // Copies of one scalar may land in any order.
    const bool collides = Change::last_wins && !is_distinct && how.index_shape.product() > 1 &&
                          how.shape.product() > 0 &&
                          !(scalar<Values> && std::is_same_v<Change, overwriting<T>>);
    region table;
    [[maybe_unused]] const auto writers =
        prepare(temporaries, is_checked && !defers, collides, table, indices...);

    index_fault* const fault = defers ? deferred_index_fault() : nullptr;
    if constexpr (Change::last_wins) {
      const write_by_index<T, Change, Indices::rule...> store{
          {how.route<Indices::rule...>(target), how.name, fault},
          first_element<T>(target),
          writers};
      const effect writes{
          {{&target, true, how.shape.product() * target.itemsize}, {&table, false, 0}},
          &copy_batch::run<T>};
      writes.run(temporaries, how.name, how.shape, store, positions(how.starts(target)),
                 positions(how.aligned_layout(layout::row_major(how.index_shape))), values,
                 how.aligned(indices)...);
    } else {
      detail::accumulate<typename Change::added>(temporaries, target, how, fault, values,
                                                 indices...);
    }
  }

 private:
  /// Each element follows its indices by itself, so long rows of narrow ones go as wider ones.
  template <class... Indices>
  [[nodiscard]] bool write_words(const region& values, const Indices&... indices) const {
    using word = std::uint64_t;
    if (how.shape.product() < tuning::scatter_words_from || how.kept[-1] != target.rank() - 1 ||
        extent_from_right(values.shape, 0) != target.shape[-1] || values.rank() == 0) {
      return false;
    }
    const auto to = as_words(target);
    const auto from = as_words(values);
    if (!to || !from) return false;
    scattering wide{*to, how, is_distinct};
    wide.how.shape[-1] = to->shape[-1];
    wide.write<word, overwriting<word>>(device_view<const word>(*from), indices...);
    return true;
  }

  /// With `checks` it checks the indices. With `collides` it finds the last one for each place.
  template <class... Indices>
  auto prepare(evaluation& temporaries, bool checks, bool collides, region& table,
               const Indices&... indices) const {
    dims lengths = interleave({}, axis_set::all(target.rank()), target.rank(), 1);
    for (const std::int64_t axis : how.indexed) lengths[axis] = target.shape[axis];
    find_last_writers<Indices::rule...> find{
        {how.route<Indices::rule...>(layout::row_major(lengths)), how.name, nullptr}, {}};
    if (collides)
      find.table = make_last_writers(how.name, how.index_shape.product(), lengths.product(), table);
    const auto run = [&](index_fault* fault) {
      auto reporting = find;
      reporting.to_place.fault = fault;
      effect{{as_scratch(table)}}.run(temporaries, how.name, how.index_shape, reporting,
                                      positions(how.index_shape), indices.values...);
    };
    if (checks) checking_indices(run);
    if (collides && !checks) run(nullptr);
    find.claims = true;
    if (collides) run(nullptr);
    return find;
  }
};

template <template <class> class Change, class Target, class Index, class Values>
void write_rows(const char* name, Target& destination, const Index& index, const Values& values) {
  using T = value_t<Target>;
  if constexpr (check_writable<writable<Target>>() && check_assignable<source_t<Values>, T>()) {
    if (destination.ndim() == 0) throw shape_error(message(name, ": shape () has no first axis"));
    scattering{region_of(destination),
               picking::at(name, destination.shape(), 0, index.values.shape(), 0)}
        .template write<T, Change<T>>(values, index);
  }
}

}  // namespace detail

/// `destination[indices] = values` along axis 0. Where an index repeats, the last value stays.
/// Indices are checked as by `take`, before anything is written.
template <operand Destination, detail::index_operand Indices, detail::operand_or_scalar Values>
void put(Destination&& destination, const Indices& indices, const Values& values) {
  detail::write_rows<detail::overwriting>("put", destination, detail::as_index(indices), values);
}

/// As `put`, but it adds, and repeats accumulate, in no fixed order.
template <operand Destination, detail::index_operand Indices, detail::operand_or_scalar Values>
void add_at(Destination&& destination, const Indices& indices, const Values& values) {
  using namespace detail;
  using T = value_t<Destination>;
  if constexpr (!is_complex<T>) {
    write_rows<accumulating>("add_at", destination, as_index(indices), values);
  } else if constexpr (check_writable<writable<Destination>>()) {
    // Atomic additions are real, so the two parts become one more axis.
    if (destination.ndim() == 0) throw shape_error("add_at: shape () has no first axis");
    device_view<real_t<T>> parts(both_parts(region_of(destination)));
    write_rows<accumulating>(
        "add_at", parts, as_index(indices),
        device_view<const real_t<T>>(both_parts(stored_as<T>("add_at", values))));
  }
}

}  // namespace GPUARRAY_NAMESPACE
