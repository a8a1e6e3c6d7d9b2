#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <type_traits>
#include <utility>

#include <gpuarray/array/expr/math.hpp>
#include <gpuarray/ops/indexing/subscripting.hpp>

// What `a(rows)` and `a(mask)` give: an operand that a temporary can also write through.
namespace GPUARRAY_NAMESPACE::detail {

/// A read by a mask. It is taken when its shape or values are first needed, since a write needs
/// neither. Copies share it.
template <class Source, class Subscripting>
class snapshot : public operand_base<snapshot<Source, Subscripting>, value_t<Source>> {
 public:
  using term_type = term<input<stored_t<value_t<Source>>>, direct_wiring<from_array>>;
  static constexpr bool is_marked = marked<Source>;

  snapshot(const Source& source, const Subscripting& subscripts)
      : state_(std::make_shared<state>(source, subscripts)) {}

  friend const dims& shape_of(const snapshot& of) { return of.taken().at->shape; }
  friend const term_type& term_of(const snapshot& of) { return of.taken(); }

 private:
  struct state {
    // NOLINTNEXTLINE(modernize-pass-by-value): an expression cannot be moved from
    state(const Source& from, const Subscripting& by) : source(from), subscripts(by) {}

    Source source;
    Subscripting subscripts;
    std::mutex mutex;
    std::optional<term_type> values;
  };

  [[nodiscard]] const term_type& taken() const {
    const std::scoped_lock lock(state_->mutex);
    std::optional<term_type>& values = state_->values;
    if (values) return *values;
    forbid_recording("a read by a mask");
    const region whole = stored("index", state_->source);
    return values.emplace(term_of(state_->subscripts.template snapshot<value_t<Source>>(whole)));
  }

  std::shared_ptr<state> state_;
};

/// `Reader` is the operand of the picked elements.
template <class Reader, class Subscripting, bool Writable>
class picked : public Reader {
  using element_type = value_t<Reader>;

 public:
  picked(Reader reader, region target, Subscripting subscripts)
      : Reader(std::move(reader)), target_(std::move(target)), subscripts_(std::move(subscripts)) {}
  picked(const picked&) = default;
  ~picked() = default;

  // NOLINTBEGIN(misc-unconventional-assign-operator, bugprone-unhandled-self-assignment)
  template <operand_or_scalar E>
  void operator=(const E& e) const&& {
    assign_from(e);
  }
  void operator=(const picked& e) const&& { assign_from(e); }

  template <operand_or_scalar E>
  void operator=(const E& /*e*/) const& {
    refuse_name<E>();
  }
  // NOLINTEND(misc-unconventional-assign-operator, bugprone-unhandled-self-assignment)

  template <class Operation, class E>
  void update(const E& e) const&& {
    using signature =
        typename Operation::template signature<element_type, typename argument_type<E>::type>;
    if constexpr (check_writable<Writable>()) {
      write<updating<element_type, Operation, signature>>(
          e, [](const auto& old, auto value) { return detail::apply(Operation{}, old, value); });
    }
  }

  template <class Operation, class E>
  void update(const E& /*e*/) const& {
    refuse_name<E>();
  }

 private:
  template <class E>
  static void refuse_name() {
    static_assert(is_valid_call<sizeof(E)>,
                  "gpuarray: a name for a(rows) or a(mask) cannot be written to; write "
                  "a(rows) = ... in one statement, or eval() it for an array of its own");
  }

  template <class E>
  void assign_from(const E& e) const {
    if constexpr (check_writable<Writable>() && check_assignable<source_t<E>, element_type>()) {
      write<overwriting<element_type>>(e, [](const auto& /*old*/, auto value) {
        return convert_scalar<element_type>("index", value);
      });
    }
  }

  /// A scalar under one mask is elementwise work, with `changed(old, e)` for the new values.
  template <class Change, class E, class Changed>
  void write(const E& e, [[maybe_unused]] const Changed& changed) const {
    if constexpr (scalar<E> && Subscripting::is_one_mask) {
      auto [all, chosen] = subscripts_.template under_mask<element_type>(target_);
      detail::assign<element_type, true>("index", region_of(all),
                                         gpuarray::where(std::move(chosen), changed(all, e), all));
    } else {
      subscripts_.template write<element_type, Change>(target_, e);
    }
  }

  region target_;
  Subscripting subscripts_;
};

template <operand E>
struct array_subscripts<E> {
  template <class... Subscripts>
  static auto pick(E& from, const Subscripts&... items) {
    mixed_subscripts plain;
    auto arrays = detail::arrays_among(plain, items...);
    const subscripting subscripts(from.shape(), std::move(plain), std::move(arrays));
    using subscripting_type = std::remove_const_t<decltype(subscripts)>;
    auto reader = read(from, subscripts);
    region target;
    if constexpr (writable<E>) target = region_of(from);
    return picked<decltype(reader), subscripting_type, writable<E>>(std::move(reader),
                                                                    std::move(target), subscripts);
  }

 private:
  template <class Subscripting>
  static auto read(E& from, const Subscripting& subscripts) {
    if constexpr (Subscripting::has_mask) {
      return snapshot<held<std::remove_const_t<E>>, Subscripting>(from, subscripts);
    } else {
      return detail::as_expression < value_t<E>,
             marked<E> || Subscripting::is_marked > (term_of(subscripts.read(from)));
    }
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
