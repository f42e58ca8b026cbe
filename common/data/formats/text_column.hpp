// Type inference for a column of text: numeric in some locale's format, logical or categorical.
#pragma once

#include <deque>
#include <unordered_map>
#include "data/table.hpp"

namespace referee::data {

// Parses a finite number with a decimal point and no thousands separators. A leading `+`, `-` or U+2212 is
// allowed.
std::optional<double> parse_plain_number(std::string_view cell);
// Returns whether `cell` denotes a missing number: blank, `NA`, `#N/A`, `.` and the like. In a categorical
// column only a blank and `NA` are missing.
bool is_missing_value_text(std::string_view cell);

// Dictionary encoding: assigns consecutive codes to distinct strings, in order of first insertion.
class StringDictionary {
 public:
  // Returns the code of `text`, which is its index in `strings`, and appends it there if it is new.
  std::uint32_t intern_string(std::string_view text) {
    const auto found = codes_.find(text);
    if (found != codes_.end()) return found->second;
    const auto code = static_cast<std::uint32_t>(strings.size());
    codes_.emplace(strings.emplace_back(text), code);
    return code;
  }

  std::deque<std::string> strings;

 private:
  std::unordered_map<std::string_view, std::uint32_t> codes_;
};

// A dictionary-encoded column of text, before type inference.
struct TextColumn {
  std::string name;
  const Table* table = nullptr;        // for error messages; its `locate_row` must be set
  bool prefers_decimal_comma = false;  // true for semicolon-delimited files
  bool is_spreadsheet = false;

  Numbers codes;  // for each row, an index into `dictionary.strings`
  StringDictionary dictionary;
  bool is_declared_text = false;  // the file declares a string type, so the column is categorical

  // Adds `block_strings` to `dictionary`, and translates the `row_count` codes from `first_row` on, which are
  // indexes into `block_strings`, to indexes into `dictionary`.
  void merge_dictionary(std::size_t first_row, std::size_t row_count,
                        const std::deque<std::string>& block_strings);
};

// Converts `text_column` to a logical, numeric or factor column. If its type or its decimal separator is
// ambiguous, returns a factor with `deferred_error` set.
Column infer_column(const TextColumn& text_column);

}  // namespace referee::data
