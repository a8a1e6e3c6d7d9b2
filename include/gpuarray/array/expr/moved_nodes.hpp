#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <utility>

#include <gpuarray/array/expr/node.hpp>

// The nodes of an expression whose elements have moved. `rewiring.hpp` changes its type to match.
namespace GPUARRAY_NAMESPACE::detail {

using arrangement = callback<layout(const layout&)>;

/// Copies the elementwise nodes of an expression into a new shape, and replaces its leaves.
class node_mover {
 public:
  /// `replace` gets a leaf that has the shape of the root. `arrange` is null unless strides can
  /// express the move.
  node_mover(const node& root, const dims& shape, callback<void(edge& leaf)> replace,
             const arrangement* arrange)
      : from_(root.shape), to_(shape), replace_(replace), arrange_(arrange) {}

  GPUARRAY_PREBUILT std::shared_ptr<node> moved(const node_pointer& at) {
    auto made = make_node(at->name, to_);
    if (arrange_ != nullptr) {
      made->origin = at->origin ? at->origin : at;
      made->picked = (*arrange_)(over_root(at->origin ? at->picked : layout::row_major(at->shape)));
      made->picked.strides = made->picked.strides_over(to_);
    }
    for (const auto& [old, known] : done_) {
      if (old == at.get() || known->has_values_of(*made)) return known;
    }
    made->check = at->check;
    made->check_all = at->check_all;
    for (edge next : at->edges) {
      if (next.from && next.from->is_elementwise) {
        next.from = moved(next.from);
      } else if (!next.elements.is_fetched) {
        layout& leaf = next.elements;
        leaf = over_root(next.from && !next.is_view ? layout::row_major(next.from->shape) : leaf);
        next.is_view = next.from != nullptr;
        replace_(next);
      }
      made->add(std::move(next));
    }
    done_.push_back({at.get(), made});
    return made;
  }

 private:
  struct moved_node {
    const node* old;
    std::shared_ptr<node> made;
  };

  [[nodiscard]] layout over_root(const layout& part) const {
    return {from_, part.strides_over(from_), part.offset};
  }

  const dims& from_;
  const dims& to_;
  callback<void(edge&)> replace_;
  const arrangement* arrange_;
  small_vector<moved_node> done_;
};

/// The elements that `arrange` picks, given a layout of the root's shape.
GPUARRAY_PREBUILT std::shared_ptr<node> arranged_nodes(const node_pointer& root,
                                                       arrangement arrange) {
  const dims shape = arrange(layout::row_major(root->shape)).shape;
  const auto replace = [&](edge& leaf) {
    leaf.elements = leaf.elements.with(arrange(leaf.elements));
  };
  return node_mover(*root, shape, replace, &arrange).moved(root);
}

/// How one leaf is fetched: the first input of its route, and the bytes of its formula.
struct leaf_fetch {
  layout starts;
  std::shared_ptr<const void> body;
};

/// The formulas of all fetches by one route are laid out alike, so these bytes serve for any type.
template <class Formula>
std::shared_ptr<const void> bytes_of(const Formula& formula) {
  void (*const destroy)(const void*) = [](const void* copy) {
    ::operator delete(const_cast<void*>(copy));
  };
  return {static_cast<const void*>(
              std::memcpy(::operator new(sizeof formula), &formula, sizeof formula)),
          destroy};
}

/// Puts each leaf behind a fetch that is like `model`, whose edges lead to the indices.
GPUARRAY_PREBUILT std::shared_ptr<node> fetched_nodes(
    const node_pointer& root, const node& model,
    callback<leaf_fetch(const layout& leaf)> describe) {
  const auto replace = [&](edge& leaf) {
    leaf_fetch how = describe(leaf.elements);
    auto made = make_node(model.name, model.shape);
    made->check = model.check;
    made->check_all = model.check_all;
    leaf.elements.is_fetched = true;
    made->add(std::move(leaf));
    made->add_array({{how.starts, nullptr, 1}, nullptr});
    for (const edge& index : model.edges) made->add(index);
    leaf = {{}, nullptr, std::move(made), std::move(how.body)};
  };
  auto made = node_mover(*root, model.shape, replace, nullptr).moved(root);
  made->name = model.name;
  return made;
}

}  // namespace GPUARRAY_NAMESPACE::detail
