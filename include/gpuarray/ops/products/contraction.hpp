#pragma once

#include <cstddef>
#include <tuple>
#include <utility>

#include <gpuarray/array/regions.hpp>
#include <gpuarray/ops/products/contraction_matrices.hpp>
#include <gpuarray/ops/products/product_shapes.hpp>
#include <gpuarray/ops/products/summed_products.hpp>

// The way from labelled factors to launches, for `einsum` and `tensordot`.
namespace GPUARRAY_NAMESPACE::detail {

/// Multiplies factors of T, and sums over each label that the output lacks.
template <class T>
class contraction {
 public:
  contraction(const char* name, const label_extents& extents) : name_(name), extents_(extents) {}

  /// Each axis has its label's length, or 1.
  void add_factor(const region& elements, const dims& labels) {
    factors_.push_back({elements, labels});
  }

  device_array<T> run(const dims& output) {
    device_array<T> result(uninitialized{name_}, extents_.shape_of(output));
    for (const labelled_region& factor : factors_) {
      if (factor.elements.size() > 0) continue;
      zero_fresh(region_of(result));
      return result;
    }
    const labelled_region target(region_of(result), output);
    output_ = target.set();
    if (factors_.size() == 1) {
      store_sum(target, factors_[0]);
      return result;
    }
    for (std::size_t k = 0; k < factors_.size(); ++k) sum_unshared_labels(k);
    while (factors_.size() > 2) contract_cheapest_pair();
    store_pair(target, factors_[0], factors_[1]);
    return result;
  }

 private:
  [[nodiscard]] labelled_region temporary(const dims& labels) const {
    return {allocate(name_, extents_.shape_of(labels), sizeof(T)), labels};
  }

  /// The labels of the output, and of every factor but these.
  [[nodiscard]] label_set needed_beyond(std::size_t i, std::size_t j) const {
    label_set needed = output_;
    for (std::size_t k = 0; k < factors_.size(); ++k) {
      if (k != i && k != j) needed |= factors_[k].set();
    }
    return needed;
  }

  void sum_unshared_labels(std::size_t k) {
    const dims kept = factors_[k].outermost_first(needed_beyond(k, k));
    if (kept.size() == factors_[k].labels.size()) return;
    labelled_region sums = temporary(kept);
    store_sum(sums, factors_[k]);
    factors_[k] = std::move(sums);
  }

  /// Whether `x` has all the labels of the `other` factor, and loses its innermost one.
  static bool sums_rows(const labelled_region& x, label_set other, label_set kept) {
    const dims order = x.outermost_first(x.set());
    return (other & ~x.set()) == 0 && !order.empty() && (kept & label_bit(order[-1])) == 0;
  }

  /// Pairs that share a label of a sum go first, since the others only make a larger factor. Of
  /// equal ones, a sum along contiguous rows is the fastest.
  [[nodiscard]] std::pair<std::size_t, std::size_t> cheapest_pair() const {
    using cost = std::tuple<bool, double, double, bool>;
    std::pair<std::size_t, std::size_t> best{0, 0};
    cost least;
    for (std::size_t j = 1; j < factors_.size(); ++j) {
      for (std::size_t i = 0; i < j; ++i) {
        const label_set a = factors_[i].set();
        const label_set b = factors_[j].set();
        const label_set kept = (a | b) & needed_beyond(i, j);
        const cost own{(a & b & ~output_) == 0, extents_.size_of(a | b), extents_.size_of(kept),
                       !sums_rows(factors_[i], b, kept) && !sums_rows(factors_[j], a, kept)};
        if (__builtin_popcountll(kept) > max_rank || (best.second > 0 && own >= least)) continue;
        best = {i, j};
        least = own;
      }
    }
    if (best.second > 0) return best;
    throw shape_error(message(name_, ": the product of any two of the remaining operands has more ",
                              "than ", max_rank, " axes"));
  }

  void contract_cheapest_pair() {
    const auto [i, j] = cheapest_pair();
    if (factors_[i].elements.size() < factors_[j].elements.size())
      std::swap(factors_[i], factors_[j]);
    const labelled_region& a = factors_[i];
    const labelled_region& b = factors_[j];
    const label_set needed = needed_beyond(i, j);
    // A product of matrices has its batch first. Anything else keeps the order of the larger.
    const dims cols = b.outermost_first(needed & ~a.set());
    const label_set batch = cols.empty() ? 0 : needed & b.set();
    labelled_region product = temporary(joined_labels(
        joined_labels(a.outermost_first(batch), a.outermost_first(needed & ~batch)), cols));
    store_pair(product, a, b);
    factors_[i] = std::move(product);
    factors_.erase(&factors_[j]);
  }

  void store_sum(const labelled_region& target, const labelled_region& from) const {
    const region sums = target.over(from.labels);
    if (target.set() == from.set()) return copy_strided<T>(sums, from.elements);
    launch_sum<stored_t<T>>(name_, from.elements.shape, input<stored_t<T>>{},
                            {writing(sums), reading(from.elements)});
  }

  void store_pair(const labelled_region& c, const labelled_region& a,
                  const labelled_region& b) const {
    const label_set summed = a.set() & ~c.set();
    if (summed == 0) {
      return assign<T, false>(
          name_, c.elements,
          device_view<const T>(a.over(c.labels)) * device_view<const T>(b.over(c.labels)));
    }
    const bool a_is_larger = a.elements.size() >= b.elements.size();
    const dims depth = depth_order(a_is_larger ? a : b, a_is_larger ? b : a, summed);
    if (!suits_reduction(c, a, b, depth)) return store_matrix_product(c, a, b, depth);
    const dims all = joined_labels(c.labels, depth);
    store_summed_products<stored_t<T>>(name_, c.over(all), a.over(all), b.over(all));
  }

  [[nodiscard]] dims side_of(const labelled_region& x, const labelled_region& other,
                             const dims& depth) const {
    return side_in_place(extents_, x, ~other.set(), depth, extents_.size_of(other.set() & ~x.set()),
                         backend::has_blas<stored_t<T>>);
  }

  /// Whether memory bounds the product: one side is a vector, or tiny matrices would need a copy.
  [[nodiscard]] bool suits_reduction(const labelled_region& c, const labelled_region& a,
                                     const labelled_region& b, const dims& depth) const {
    const double rows = extents_.size_of(a.set() & ~b.set());
    const double cols = extents_.size_of(b.set() & ~a.set());
    return rows == 1 || cols == 1 ||
           (max_of(rows, cols) <= tuning::contraction_tiny_side &&
            c.labels.size() + depth.size() <= max_rank &&
            (side_of(a, b, depth).empty() || side_of(b, a, depth).empty()));
  }

  /// The labels that make a side of the matrices of `x`. If `x` needs a copy, they follow the order
  /// in `c`.
  dims side_after_packing(labelled_region& x, const labelled_region& other, const dims& depth,
                          const labelled_region& c) const {
    if (const dims side = side_of(x, other, depth); !side.empty()) return side;
    const dims side = c.outermost_first(x.set() & ~other.set());
    labelled_region dense = temporary(packed_order(x, side, depth));
    store_sum(dense, x);
    x = std::move(dense);
    return side;
  }

  void store_matrix_product(const labelled_region& c, labelled_region a, labelled_region b,
                            const dims& depth) const {
    const dims rows = side_after_packing(a, b, depth, c);
    const dims cols = side_after_packing(b, a, depth, c);
    const dims direct_rows = merging_labels(c, rows);
    const dims direct_cols = merging_labels(c, cols);
    const double uses = extents_.size_of(set_of_labels(depth));
    if (is_enough_of_side(extents_, direct_rows, rows, uses) &&
        is_enough_of_side(extents_, direct_cols, cols, uses) &&
        (!backend::has_blas<stored_t<T>> || suits_blas(c, direct_rows, direct_cols))) {
      return multiply(c, a, b, direct_rows, depth, direct_cols);
    }
    const labelled_region stand_in = temporary(packed_order(c, rows, cols));
    multiply(stand_in, a, b, rows, depth, cols);
    store_sum(c, stand_in);
  }

  void multiply(const labelled_region& c, const labelled_region& a, const labelled_region& b,
                const dims& rows, const dims& depth, const dims& cols) const {
    const dims batch = c.outermost_first(~set_of_labels(joined_labels(rows, cols)));
    const region target = as_matrices(c, batch, rows, cols);
    const region left = as_matrices(a, batch, rows, depth);
    const region right = as_matrices(b, batch, depth, cols);
    multiplication<stored_t<T>, stored_t<T>>(name_,
                                             matmul_shape(name_, left.shape, right.shape).axes,
                                             product_rule{}, target, left, right, target)
        .template run<product_route::fastest>();
  }

  const char* name_;
  label_extents extents_;
  label_set output_ = 0;
  small_vector<labelled_region> factors_;
};

}  // namespace GPUARRAY_NAMESPACE::detail
