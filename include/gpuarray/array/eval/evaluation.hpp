#pragma once

#include <forward_list>
#include <memory>
#include <utility>

#include <gpuarray/array/expr/node.hpp>
#include <gpuarray/runtime/memory/allocate.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// A check of indices that has been launched, and sets the word at `alarm` if one is bad.
struct running_check {
  virtual ~running_check() = default;

  /// Waits, and throws for a bad index.
  virtual void await() = 0;

  const int* alarm = nullptr;
};

/// One statement, and its temporaries. It starts by checking the indices that the statement reads.
class evaluation {
 public:
  /// With `starts_early` the check may still be running. Until `await_check`, only a kernel that
  /// heeds `alarm()` may then write an output.
  explicit evaluation(const node& root, bool starts_early = false) : root_(root) {
    if (settings().check_stale) refuse_if_stale();
    if (root.check_all != nullptr) root.check_all(*this, root, starts_early);
  }

  void run_beside(std::shared_ptr<running_check> check) { check_ = std::move(check); }

  [[nodiscard]] const int* alarm() const { return check_ ? check_->alarm : nullptr; }

  void await_check() {
    if (check_) std::exchange(check_, {})->await();
  }

  [[nodiscard]] bool has(const node& of) const {
    bool found = false;
    for (const temporary& known : temporaries_) found = found || known.of == &of;
    return found;
  }

  /// The values of a node in memory. `fill` writes them when they are first asked for.
  GPUARRAY_PREBUILT const region& resolve(const node& of, int itemsize,
                                          callback<void(const region&)> fill) {
    for (const temporary& known : temporaries_) {
      if (known.of == &of && known.values.itemsize == itemsize) return known.values;
    }
    region values = allocate(of.name, of.shape, itemsize);
    fill(values);
    return keep(of, std::move(values));
  }

  /// For row-major values that have been written already.
  const region& keep(const node& of, region values) {
    temporaries_.push_front({&of, std::move(values)});
    return temporaries_.front().values;
  }

  /// Keeps a view of `values` for as long as the statement.
  const region& view(const region& values, const footprint& as) {
    temporaries_.push_front({nullptr, values.with(as)});
    temporaries_.front().values.is_fetched = as.is_fetched;
    return temporaries_.front().values;
  }

  /// Whether the statement uses `part` only to store `whole`.
  [[nodiscard]] bool is_only_for(const node& part, const node& whole) const {
    if (&whole == &root_) return true;
    bool only = true;
    walk(root_, [&](const node& at, const edge& next) {
      only = only && next.from.get() != &part;
      return next.from.get() != &whole || !at.stores_operands;
    });
    return only;
  }

 private:
  struct temporary {
    const node* of;
    region values;
  };

  [[gnu::cold]] GPUARRAY_PREBUILT void refuse_if_stale() const {
    walk(root_, [](const node& at, const edge& next) {
      const char* const writer = next.watched ? next.watched->written_by.load() : nullptr;
      if (writer == nullptr) return true;
      throw value_error(message(at.name, ": an operand of shape ", next.elements.shape,
                                " has been written by ", writer,
                                " since this expression was built; eval() keeps its old values"));
    });
  }

  const node& root_;
  std::forward_list<temporary> temporaries_;
  std::shared_ptr<running_check> check_;
};

using region_list = small_vector<const region*, 8>;

}  // namespace GPUARRAY_NAMESPACE::detail
