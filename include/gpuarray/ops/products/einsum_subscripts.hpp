#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <gpuarray/ops/products/labels.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Reads the subscripts of `einsum`, an operand at a time. Capitals are labels 0 to 25 and small
/// letters follow, which is the order of an implicit output. The axes of `...` end at the last
/// label.
class einsum_subscripts {
 public:
  einsum_subscripts(std::string_view text, std::size_t operands) : text_(text) {
    const std::size_t arrow = text.find("->");
    inputs_ = text.substr(0, arrow);
    is_explicit_ = arrow != std::string_view::npos;
    if (is_explicit_) output_ = text.substr(arrow + 2);
    std::size_t terms = 1;
    for (const char each : inputs_) terms += each == ',' ? 1 : 0;
    if (terms != operands) refuse(message("are for ", terms, " operands, not ", operands));
  }

  /// The label of each axis of the next operand.
  dims next_operand(const dims& shape) {
    const std::string_view term = inputs_.substr(0, inputs_.find(','));
    inputs_.remove_prefix(min_of(term.size() + 1, inputs_.size()));
    const int letters = count_letters(term);
    if (has_ellipsis(term) ? letters > shape.size() : letters != shape.size()) {
      throw shape_error(
          message("einsum: \"", term, "\" does not fit operand ", number_, ", of shape ", shape));
    }
    unnamed_axes_ = max_of(unnamed_axes_, shape.size() - letters);
    const dims labels = labels_of(term, shape.size() - letters);
    for (int axis = 0; axis < shape.size(); ++axis) {
      for (int before = 0; before < axis; ++before) {
        if (labels[before] == labels[axis] && shape[before] != shape[axis])
          refuse_length(labels[axis], shape, shape[axis], shape[before]);
      }
      note_length(labels[axis], shape, shape[axis]);
    }
    ++number_;
    return labels;
  }

  /// The labels of the output. Call it after the last operand.
  [[nodiscard]] dims output() const {
    std::string term(is_explicit_ ? output_ : "...");
    for (int label = 0; !is_explicit_ && label < 2 * alphabet; ++label) {
      if ((seen_ & ~repeated_ & label_bit(label)) != 0) term += spelling(label);
    }
    const int rank = count_letters(term) + unnamed_axes_;
    if (unnamed_axes_ > 0 && !has_ellipsis(term))
      refuse("need \"...\" in the output, since it stands for axes of the operands");
    if (rank > max_rank) {
      throw shape_error(message("einsum: the output of \"", text_, "\" has ", rank,
                                " axes, which is over the limit of ", max_rank));
    }
    const dims labels = labels_of(term, unnamed_axes_);
    label_set unused = seen_;
    for (const std::int64_t label : labels) {
      if ((unused & label_bit(label)) == 0) {
        refuse(message("have \"", spelling(label), "\" in the output ",
                       (seen_ & label_bit(label)) != 0 ? "twice" : "but in no operand"));
      }
      unused &= ~label_bit(label);
    }
    return labels;
  }

  [[nodiscard]] const label_extents& extents() const { return extents_; }

 private:
  static constexpr int alphabet = 26;

  /// -1 for anything but a letter.
  static int label_of(char letter) {
    if (letter >= 'A' && letter <= 'Z') return letter - 'A';
    return letter >= 'a' && letter <= 'z' ? alphabet + letter - 'a' : -1;
  }

  static std::string spelling(std::int64_t label) {
    if (label >= std::int64_t{2} * alphabet) return "...";
    return {static_cast<char>(label < alphabet ? 'A' + label : 'a' + label - alphabet)};
  }

  static bool has_ellipsis(std::string_view term) {
    return term.find("...") != std::string_view::npos;
  }

  /// Throws unless the rest is spaces and at most one ellipsis.
  [[nodiscard]] int count_letters(std::string_view term) const {
    const std::size_t ellipsis_at = term.find("...");
    int letters = 0;
    for (std::size_t at = 0; at < term.size(); at += at == ellipsis_at ? 3 : 1) {
      if (label_of(term[at]) >= 0) {
        ++letters;
      } else if (term[at] != ' ' && at != ellipsis_at) {
        refuse(message("have \"", term.substr(at, 1), "\" in \"", term,
                       R"(", which may hold only letters and one "...")"));
      }
    }
    return letters;
  }

  static dims labels_of(std::string_view term, int unnamed_axes) {
    dims labels;
    for (const char each : term) {
      if (label_of(each) >= 0) labels.push_back(label_of(each));
      while (each == '.' && unnamed_axes > 0) labels.push_back(label_count - unnamed_axes--);
    }
    return labels;
  }

  void note_length(std::int64_t label, const dims& shape, std::int64_t length) {
    std::int64_t& known = extents_.of[label];
    if ((seen_ & label_bit(label)) == 0 || known == 1) known = length;
    if (length != known && length != 1) refuse_length(label, shape, length, known);
    repeated_ |= seen_ & label_bit(label);
    seen_ |= label_bit(label);
  }

  [[noreturn]] void refuse(const std::string& fault) const {
    throw value_error(message("einsum: the subscripts \"", text_, "\" ", fault));
  }

  [[noreturn]] void refuse_length(std::int64_t label, const dims& shape, std::int64_t length,
                                  std::int64_t earlier) const {
    throw shape_error(message("einsum: in \"", text_, "\", \"", spelling(label), "\" has length ",
                              length, " in operand ", number_, ", of shape ", shape, ", but ",
                              earlier, " before"));
  }

  std::string_view text_;
  std::string_view inputs_;  // those that are still to be read
  std::string_view output_;
  bool is_explicit_ = false;
  int number_ = 0;
  int unnamed_axes_ = 0;
  label_set seen_ = 0;
  label_set repeated_ = 0;
  label_extents extents_;
};

}  // namespace GPUARRAY_NAMESPACE::detail
