// Finding a number in what the author's run printed or wrote.
#pragma once

#include "audit/schema/output_match.hpp"

namespace referee::audit {

struct NumberQuery {
  double value = 0;
  double uncertainty = 0;
  int last_digit = 0;  // a match must be this precise, or have four significant digits
  std::string label;   // the term; a match on a line that contains it is no coincidence
};

// Every number in one text, indexed so that looking for many values costs little more than one.
class NumberIndex {
 public:
  // The text must outlive the index.
  NumberIndex(std::string name, std::string_view text);

  // Returns a number that equals `query.value` at the number's precision. If it has few digits, or so many
  // adjacent values occur that it could match by chance, its line must show that it is the result.
  [[nodiscard]] std::optional<OutputMatch> find_number(const NumberQuery& query) const;

 private:
  struct Number {
    double digits;  // the value, in units of its last digit
    std::size_t offset;
  };

  void index_numbers();
  [[nodiscard]] bool is_likely_result(const Number& number, std::string_view label) const;
  void add_number(std::string_view number_text, bool is_negative, std::size_t offset);
  [[nodiscard]] std::string_view get_context(std::size_t offset, std::size_t radius) const;

  std::string name_;
  std::string_view text_;
  std::map<int, std::vector<Number>> by_last_digit_;
};

}  // namespace referee::audit
