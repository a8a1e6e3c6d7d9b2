#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <gpuarray/array/eval/copy_batch.hpp>
#include <gpuarray/array/expr/math.hpp>
#include <gpuarray/formula/reducers.hpp>
#include <gpuarray/functors/epilogue.hpp>
#include <gpuarray/plan/long_product.hpp>
#include <gpuarray/plan/product_plan.hpp>
#include <gpuarray/runtime/library_call.hpp>

// The way from a product of regions to launches. Shapes have been checked by now.
namespace GPUARRAY_NAMESPACE::detail {

/// Empty if the library cannot run a row-major `plan` as it stands.
template <class T, class Output, class Call = backend::blas_call>
plan_loan<Call> find_blas_call(const char* name, const product_plan& plan) {
  const void* const bias =
      plan.bias != nullptr ? plan.bias : plan.matrix<Output>(product_plan::addend, 0);
  plan_loan<Call> call;
  const bool found = backend::offer_blas_problems<T, Output>(plan, [&](const auto& problem) {
    call = lend_plan<Call>(name, problem, bias);
    return call->is_possible();
  });
  return found ? std::move(call) : plan_loan<Call>();
}

/// Whether a product that BLAS can take may go to our own kernels, where those are faster.
enum class product_route : std::uint8_t { fastest, blas };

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

  template <product_route Route>
  void run() {
    if (target_.size() == 0) return;
    if (overlaps_target()) use_stand_in();
    product_plan plan = make_plan();
    // As in BLAS the factors go unread. cuBLASLt would return without copying the addend.
    if (rule_.alpha == 0) plan.depth = 0;
    const bool has_scratch = !is_in_callers_capture();
    bool done = false;
    if constexpr (Route == product_route::fastest) {
      done = has_scratch && plan.loops.size() < settings().piece_limit &&
             backend::suits_reduction(plan, backend::has_blas<T>);
      if (done) run_as_reduction(plan);
    }
    if constexpr (backend::has_blas<T>) {
      if (!done && plan.depth > 0 &&
          (Route == product_route::blas || !backend::is_too_small_for_blas(plan, has_scratch))) {
        forbid_callers_capture(name_, "needs a workspace");
        if (pack_for_blas(plan)) plan = make_plan();
        done = is_padded_ ? try_blas_in_parts(plan) : try_blas(plan);
      }
    }
    if (!done) run_own_kernel(std::move(plan));
    if (stand_in_) copy_by(&copy_batch::run<Output>, target_, *stand_in_);
  }

  /// Adds a bias beside the addend, or declines unless that is one call of BLAS.
  bool run_with_bias([[maybe_unused]] const region& bias) {
    if constexpr (backend::has_blas<T>) {
      if (axes_.new_in_c.contains(axes_.rank - 1) || is_in_callers_capture() || overlaps_target() ||
          may_overlap(target_, bias)) {
        return false;
      }
      product_plan plan = make_plan();
      plan.bias = bias.data();
      if (plan.depth == 0 || plan.rows() == 1 || backend::is_too_small_for_blas(plan, true) ||
          backend::suits_reduction(plan, true)) {
        return false;
      }
      const auto call = find_blas_call<T, Output>(name_, plan);
      if (!call) return false;
      use_list uses = operands();
      uses.push_back(reading(bias));
      run_blas(call, plan, uses, library_workspace(call->workspace_bytes()));
    }
    return backend::has_blas<T>;
  }

 private:
  [[nodiscard]] bool overlaps_target() const {
    return may_overlap(target_, *a_) || may_overlap(target_, *b_) ||
           (rule_.beta != 0 && conflicts_elementwise(target_, *addend_));
  }

  [[nodiscard]] const region& output() const { return stand_in_ ? *stand_in_ : target_; }
  [[nodiscard]] const region& addend() const { return rule_.beta != 0 ? *addend_ : output(); }

  [[nodiscard]] use_list operands() const {
    use_list uses{writing(output()), reading(*a_), reading(*b_)};
    if (rule_.beta != 0) uses.push_back(reading(*addend_));
    return uses;
  }

  void use_stand_in() { stand_in_ = allocate(name_, target_.shape, sizeof(Output)); }

  void use_padded_stand_in() {
    dims padded = target_.shape;
    padded[-1] = ceil_div(padded[-1], blas_row_alignment) * blas_row_alignment;
    stand_in_ = allocate(name_, padded, sizeof(Output));
    stand_in_->shape = target_.shape;
    is_padded_ = true;
  }

  [[nodiscard]] product_plan make_plan() const {
    return plan_product(axes_, rule_, output(), *a_, *b_, addend());
  }

  /// Gives dense memory to each matrix whose strides BLAS cannot take. Returns whether any has it.
  bool pack_for_blas(const product_plan& plan) {
    const auto pack = [&](const region*& factor, std::optional<region>& dense) {
      dense = allocate(name_, factor->shape, sizeof(T));
      copy_by(&copy_batch::run<T>, *dense, *factor);
      factor = &*dense;
    };
    if (!plan.for_blas(product_plan::a)) pack(a_, packed_a_);
    if (!plan.for_blas(product_plan::b)) pack(b_, packed_b_);
    if (backend::wants_aligned_rows(plan)) {
      use_padded_stand_in();
    } else if (!plan.for_blas(product_plan::c)) {
      use_stand_in();
    }
    return packed_a_ || packed_b_ || stand_in_;
  }

  /// Divides the depth among blocks or threads. Unless the sums are the result, our own kernel then
  /// takes them through the epilogue.
  void run_as_reduction(product_plan plan) const {
    using sum = product_sum_t<T>;
    using products = call<typed<op::multiply, sum, sum, sum>, input<T>, input<T>>;
    const auto reduce = [&](const region& sums, const strided_operand& strided) {
      launch_reduction<sum>(name_, target_.shape, products{}, fold<sum, summing>{0},
                            plan_long_product(plan, strided),
                            {writing(sums), reading(*a_), reading(*b_)});
    };
    if (sizeof(Output) == sizeof(sum) && rule_.keeps_sums()) {
      return reduce(output(), plan.loops.operands[product_plan::c]);
    }
    const region sums = allocate(name_, target_.shape, sizeof(sum));
    reduce(sums, dense_in(plan.loops, sums));
    plan.depth = 0;
    plan.sums = sums.data();
    use_list uses = operands();
    uses.push_back(reading(sums));
    launch_own_kernel(plan, uses);
  }

  void run_own_kernel(product_plan plan) const {
    plan.make_row_major();
    launch_own_kernel(plan, operands());
  }

  void launch_own_kernel(const product_plan& plan, const use_list& uses) const {
    operation work(name_, target_.shape, uses);
    const epilogue<T, Output> finish(plan.rule);
    const auto launch = [&](const product_plan& part) {
      backend::run_product<T, Output>(work.launch(), part, finish);
    };
    if (plan.loops.size() < settings().piece_limit) return launch(plan);
    for_each_piece(plan.loops, narrow::indices, [&](const loop_nest& piece) {
      launch({piece, plan.depth, plan.a_step, plan.b_step, plan.rule});
    });
  }

  template <class Call>
  void run_blas(const Call& call, const product_plan& plan, const use_list& uses,
                const region& workspace) const {
    run_library(name_, target_.shape, uses, workspace, [&](operation& work, std::byte* room) {
      call->template run<T, Output>(work, plan, room, epilogue<T, Output>(plan.rule));
    });
  }

  /// What the library cannot fuse becomes a launch of its own: a copy of the addend into the output
  /// before the product, or the activation after it.
  [[nodiscard]] bool try_blas(product_plan plan) const {
    plan.make_row_major();
    const auto find_call = [&] {
      plan.rule.activate = rule_.activate;
      auto found = find_blas_call<T, Output>(name_, plan);
      if (found || rule_.activate == activation::none) return found;
      plan.rule.activate = activation::none;
      return find_blas_call<T, Output>(name_, plan);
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

    const region workspace = library_workspace(call->workspace_bytes());
    if (copies_addend) copy_by(&copy_batch::run<Output>, output(), addend());
    run_blas(call, plan, operands(), workspace);
    if (plan.rule.activate != rule_.activate) {
      plan.depth = 0;
      plan.rule = {0, 1, rule_.activate};
      plan.loops.operands[product_plan::addend] = plan.loops.operands[product_plan::c];
      run_own_kernel(std::move(plan));
    }
    return true;
  }

  /// The library's fast kernels also want whole groups of columns, so ours takes the last few.
  [[nodiscard]] bool try_blas_in_parts(product_plan plan) const {
    const std::int64_t odd =
        plan.cols() > blas_row_alignment ? plan.cols() % blas_row_alignment : 0;
    std::int64_t& cols = plan.loops.extents[product_plan::col_axis];
    cols -= odd;
    if (!try_blas(plan)) return false;
    for (strided_operand& each : plan.loops.operands) {
      each.origin += cols * each.strides[product_plan::col_axis] * each.itemsize;
    }
    cols = odd;
    if (odd > 0) run_own_kernel(std::move(plan));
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
  bool is_padded_ = false;
};

}  // namespace GPUARRAY_NAMESPACE::detail
