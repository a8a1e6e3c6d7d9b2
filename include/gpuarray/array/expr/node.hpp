#pragma once

#include <memory>
#include <utility>

#include <gpuarray/runtime/memory/storage.hpp>
#include <gpuarray/runtime/stale.hpp>
#include <gpuarray/support/callback.hpp>

// What an expression holds at run time: a graph with a node for each operation that the user wrote.
// Copies of an expression share their node, and its address is how a named part is recognised.
namespace GPUARRAY_NAMESPACE::detail {

struct node;
using node_pointer = std::shared_ptr<const node>;

/// An operand of a node: an array, or another node. Scalars live in formulas, and have no edge.
struct edge {
  region elements = {};
  std::shared_ptr<const watch> watched = nullptr;
  node_pointer from = nullptr;
  /// The formula of `from` if that is a step. Otherwise it is spelled out in that of this node.
  std::shared_ptr<const void> body = nullptr;
  /// Whether `elements` is a layout in the stored values of `from`.
  bool is_view = false;
};

class evaluation;

struct node {
  const char* name;
  dims shape;
  axis_set axes = {};  ///< those that a reduction removes
  bool is_elementwise = true;
  bool stores_operands = false;
  small_vector<edge, 2> edges;
  node_pointer origin;  ///< if this node is a slice, the one that it was first cut from
  layout picked;        ///< its elements among those of `origin`, which count row-major
  std::shared_ptr<const void> check;  ///< an `index_check`
  /// Set if this node or one below it has a check. As a pointer, it costs other programs no code.
  void (*check_all)(evaluation&, const node& root, bool starts_early) = nullptr;

  node(const char* operation, const dims& result_shape) : name(operation), shape(result_shape) {}
  node(const node&) = delete;
  node& operator=(const node&) = delete;
  ~node() = default;

  GPUARRAY_PREBUILT void add(edge next) {
    if (check_all == nullptr && next.from) check_all = next.from->check_all;
    edges.push_back(std::move(next));
  }

  GPUARRAY_PREBUILT void add_array(const region& elements) {
    const bool watches_it = settings().check_stale && elements.memory;
    edges.push_back({elements, watches_it ? watches().add(elements) : nullptr});
  }

  GPUARRAY_PREBUILT void add_node(const node_pointer& from, std::shared_ptr<const void> body = {}) {
    add({{}, nullptr, from, std::move(body)});
  }

  /// Whether they are one node, or equal slices of one.
  [[nodiscard]] bool has_values_of(const node& other) const {
    return this == &other || (origin && origin == other.origin && picked == other.picked);
  }

  [[nodiscard]] const dims& operand_shape() const {
    return edges[0].from ? edges[0].from->shape : edges[0].elements.shape;
  }
};

GPUARRAY_PREBUILT std::shared_ptr<node> make_node(const char* name, const dims& shape) {
  return std::make_shared<node>(name, shape);
}

/// A copy of a formula with its type forgotten. All types share the code of its owner.
template <class Formula>
std::shared_ptr<const void> erased(Formula formula) {
  void (*const destroy)(const void*) = [](const void* copy) {
    delete static_cast<const Formula*>(copy);
  };
  return {static_cast<const void*>(new Formula(std::move(formula))), destroy};
}

/// Calls `follow` once for each edge of each node, and descends where it returns true.
inline void walk(const node& root, callback<bool(const node& at, const edge& next)> follow) {
  small_vector<const node*, 16> reached{&root};
  for (std::size_t done = 0; done < reached.size(); ++done) {
    for (const edge& next : reached[done]->edges) {
      bool is_new = follow(*reached[done], next) && next.from;
      for (const node* known : reached) is_new = is_new && known != next.from.get();
      if (is_new) reached.push_back(next.from.get());
    }
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail
