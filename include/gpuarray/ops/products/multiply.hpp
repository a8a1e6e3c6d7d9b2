#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <gpuarray/array/eval/launch.hpp>
#include <gpuarray/formula/arithmetic.hpp>
#include <gpuarray/plan/product_plan.hpp>

// The way from a product of regions to launches. Shapes have been checked by now.
namespace GPUARRAY_NAMESPACE::detail {

/// Turns a sum of products of T into an element of the result, by a `product_rule`.
template <class T, class Output>
struct epilogue {
  using sum_type = product_sum_t<T>;

  sum_type alpha;
  sum_type beta;
  activation activate;

  explicit epilogue(const product_rule& rule)
      : alpha(static_cast<sum_type>(rule.alpha)),
        beta(static_cast<sum_type>(rule.beta)),
        activate(rule.activate) {}

  GPUARRAY_DEVICE Output operator()(sum_type sum, const Output* addend) const {
    sum *= alpha;
    if (beta != 0) sum += beta * convert<sum_type>(*addend);
    return convert<Output>(activated(convert<compute_t<T>>(sum)));
  }

  [[nodiscard]] GPUARRAY_DEVICE compute_t<T> activated(compute_t<T> x) const {
    if constexpr (is_floating<T>) {
      if (activate == activation::gelu) return arithmetic::gelu(x);
    }
    return activate == activation::relu ? arithmetic::maximum(x, compute_t<T>{0}) : x;
  }
};

/// Lets `trim_memory` release the library's handles, but not one that a graph has recorded.
GPUARRAY_SHARED inline void hold_library(const std::shared_ptr<const void>& call) {
  [[maybe_unused]] static const bool hooked = (pools().on_trim(backend::release_blas), true);
  if (recording* recorder = this_thread().recorder) recorder->contents.resources.push_back(call);
}

/// Whether a product too small to gain from BLAS may go to our own kernel.
enum class tiny_products : std::uint8_t { own_kernel, blas };

/// A product of T, written as Output, which is T or its compute type.
template <class T, class Output>
class multiplication {
 public:
  /// The addend holds Output and broadcasts to the target. Any region may overlap the target.
  multiplication(const char* name, const product_axes& axes, const product_rule& rule,
                 const region& target, const region& a, const region& b, const region& addend)
      : name_(name), axes_(axes), rule_(rule), target_(target), a_(&a), b_(&b), addend_(&addend) {}
  multiplication(const multiplication&) = delete;
  multiplication& operator=(const multiplication&) = delete;
  ~multiplication() = default;

  void run(tiny_products route) {
    if (target_.size() == 0) return;
    if (may_overlap(target_, *a_) || may_overlap(target_, *b_) ||
        (rule_.beta != 0 && conflicts_elementwise(target_, *addend_))) {
      use_stand_in();
    }
    product_plan plan = make_plan();
    // As in BLAS the factors go unread. cuBLASLt would return without copying the addend.
    if (rule_.alpha == 0) plan.depth = 0;
    bool done = false;
    if constexpr (backend::has_blas<T>) {
      if (plan.depth > 0 &&
          (route == tiny_products::blas || !backend::is_too_small_for_blas(plan))) {
        forbid_callers_capture(name_, "needs a workspace");
        if (pack_for_blas(plan)) plan = make_plan();
        done = try_blas(plan);
      }
    }
    if (!done) run_own_kernel(std::move(plan));
    if (stand_in_) copy_elements<Output>(target_, *stand_in_);
  }

 private:
  [[nodiscard]] const region& output() const { return stand_in_ ? *stand_in_ : target_; }
  [[nodiscard]] const region& addend() const { return rule_.beta != 0 ? *addend_ : output(); }

  [[nodiscard]] use_list operands() const {
    use_list uses{writing(output()), reading(*a_), reading(*b_)};
    if (rule_.beta != 0) uses.push_back(reading(*addend_));
    return uses;
  }

  void use_stand_in() { stand_in_ = allocate(name_, target_.shape, sizeof(Output)); }

  [[nodiscard]] product_plan make_plan() const {
    return plan_product(axes_, rule_, output(), *a_, *b_, addend());
  }

  /// Replaces what no leading dimension describes by dense memory, and says whether there was any.
  bool pack_for_blas(const product_plan& plan) {
    const auto pack = [&](const region*& factor, std::optional<region>& dense) {
      dense = allocate(name_, factor->shape, sizeof(T));
      copy_elements<T>(*dense, *factor);
      factor = &*dense;
    };
    if (!plan.for_blas(product_plan::a)) pack(a_, packed_a_);
    if (!plan.for_blas(product_plan::b)) pack(b_, packed_b_);
    if (!plan.for_blas(product_plan::c)) use_stand_in();
    return packed_a_ || packed_b_ || stand_in_;
  }

  void run_own_kernel(product_plan plan) const {
    plan.make_row_major();
    operation work(name_, target_.shape, operands());
    const epilogue<T, Output> finish(plan.rule);
    const auto launch = [&](const product_plan& part) {
      backend::run_product<T, Output>(work.launch(), part, finish);
    };
    if (plan.loops.size() < settings().piece_limit) return launch(plan);
    for_each_piece(plan.loops, narrow::indices, [&](const loop_nest& piece) {
      launch({piece, plan.depth, plan.a_step, plan.b_step, plan.rule});
    });
  }

  /// What the library cannot fuse becomes a launch of its own: a copy of the addend into the output
  /// before the product, or the activation after it.
  [[nodiscard]] bool try_blas(product_plan plan) const {
    plan.make_row_major();
    const auto find_call = [&] {
      plan.rule.activate = rule_.activate;
      auto found = backend::find_blas_call<T, Output>(plan);
      if (found || rule_.activate == activation::none) return found;
      plan.rule.activate = activation::none;
      return backend::find_blas_call<T, Output>(plan);
    };
    auto call = find_call();
    bool copies_addend = false;
    if (!call && rule_.beta != 0) {
      std::vector<strided_operand>& operands = plan.loops.operands;
      copies_addend = operands[product_plan::addend].origin != operands[product_plan::c].origin;
      operands[product_plan::addend] = operands[product_plan::c];
      call = find_call();
    }
    if (!call) return false;

    const region workspace = allocate(layout::row_major(call->workspace_bytes()), 1,
                                      memory_kind::device, accounting::internal);
    hold_library(call);
    if (copies_addend) copy_elements<Output>(output(), addend());
    {
      use_list uses = operands();
      uses.push_back(as_scratch(workspace));
      operation work(name_, target_.shape, uses);
      for (std::int64_t first = 0; first < plan.matrices(); first += plan.batch()) {
        call->template run<T, Output>(work.launch(), plan, first, workspace.data(),
                                      epilogue<T, Output>(plan.rule));
      }
    }
    if (plan.rule.activate != rule_.activate) {
      plan.depth = 0;
      plan.rule = {0, 1, rule_.activate};
      plan.loops.operands[product_plan::addend] = plan.loops.operands[product_plan::c];
      run_own_kernel(std::move(plan));
    }
    return true;
  }

  const char* name_;
  product_axes axes_;
  product_rule rule_;
  const region& target_;
  const region* a_;
  const region* b_;
  const region* addend_;
  std::optional<region> packed_a_;
  std::optional<region> packed_b_;
  std::optional<region> stand_in_;
};

}  // namespace GPUARRAY_NAMESPACE::detail
