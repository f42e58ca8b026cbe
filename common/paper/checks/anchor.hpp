// Anchoring: finds a claim's quote and reported numbers in the paper's text. The same rules apply to an
// author's claims and to a language model's proposals.
#pragma once

#include "paper/document/paper.hpp"

namespace referee::paper {

// What a claim states that the paper prints.
struct Citation {
  std::optional<std::string> quote;
  std::optional<std::size_t> page;              // the page index or the printed page number; PDF only
  std::map<std::string, std::string> reported;  // printed numbers by field name
  // If false, the quote must contain only the first number, and the others may be within about a page of it.
  bool quotes_every_number = false;
};

class AnchorFinder {
 public:
  // `paper` and `results`, which must be sorted by offset, must outlive this object.
  AnchorFinder(const Paper& paper, std::span<const Statistic> results);

  // Returns the location of `citation`, or an unanchored status with an explanation and the fields that were
  // not found.
  [[nodiscard]] Anchor find_anchor(const Citation& citation) const;
  // Returns whether the paper prints a number with decimals, other than a section, table or version number.
  [[nodiscard]] bool has_decimal_numbers() const { return has_decimal_numbers_; }

 private:
  using NumberKey = std::pair<long double, int>;  // a value, and the position of its last printed digit
  struct Occurrence {
    TextSpan span;
    char relation;
  };

  void index_numbers();
  [[nodiscard]] bool is_on_page(std::optional<std::size_t> page, std::size_t offset) const;
  // Returns the occurrence of `value` inside `window` that is closest to `center_offset`.
  [[nodiscard]] std::optional<TextSpan> find_nearest(const ReportedValue& value, TextSpan window,
                                                     std::size_t center_offset) const;
  [[nodiscard]] TextSpan get_search_window(TextSpan span) const;
  [[nodiscard]] const Statistic* find_enclosing_result(TextSpan span) const;
  [[nodiscard]] Anchor anchor_quote(const Citation& citation, std::span<const ReportedValue> values) const;
  [[nodiscard]] Anchor anchor_numbers(const Citation& citation, std::span<const ReportedValue> values) const;

  const Paper& paper_;
  std::span<const Statistic> results_;
  std::map<NumberKey, std::vector<Occurrence>> occurrences_;
  bool has_decimal_numbers_ = false;
  std::string search_text_;                    // the paper's text, normalized for searching
  std::vector<std::uint32_t> source_offsets_;  // for each byte of `search_text_`, its offset in the paper
};

}  // namespace referee::paper
