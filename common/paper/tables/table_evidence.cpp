#include "paper/tables/table_evidence.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/base/text.hpp"
#include "paper/tables/parse_cell.hpp"
#include "paper/tables/table_phrases.hpp"

namespace referee::paper {
namespace {

// Returns whether `text` is a single number with at most two significant digits, or three that end in 5, as
// an axis tick is.
bool is_round_number(std::string_view text) {
  if (text.find_first_of("(*[") != std::string_view::npos) return false;
  std::string digits;
  std::ranges::copy_if(text, std::back_inserter(digits), is_digit);
  const std::size_t first = digits.find_first_not_of('0');
  if (first == std::string::npos) return true;
  const std::size_t last = digits.find_last_not_of('0');
  return last == first || (last - first < 3 && digits[last] == '5') ||
         (last - first == 1 && (digits[first] == '1' || !text.contains('.')));
}

bool is_row_label(const Paper& paper, const TextRun& run) {
  return !run.is_numeric && std::ranges::any_of(paper[run.span], is_letter);
}

struct RegionCounts {
  std::size_t number_count = 0;
  std::size_t round_count = 0;
  std::size_t decimal_count = 0;
  std::size_t numeric_row_count = 0;
  std::size_t labelled_row_count = 0;
  std::size_t word_count = 0;  // on the rows that have numbers
  bool has_headings = false;
};

RegionCounts count_region_contents(const Paper& paper, std::span<const RunRow> rows, bool has_caption) {
  RegionCounts counts;
  for (const RunRow& row : rows) {
    if (row.number_count == 0) {
      counts.has_headings = counts.has_headings || (counts.number_count == 0 && row.runs.size() > 1);
      continue;
    }
    ++counts.numeric_row_count;
    counts.labelled_row_count += is_row_label(paper, *row.runs[0]) ? 1 : 0;
    for (const TextRun* run : row.runs) {
      const std::string_view text = paper[run->span];
      if (!run->is_numeric) counts.word_count += run->words.size();
      if (!run->is_numeric || (!has_caption && text.contains('='))) continue;
      ++counts.number_count;
      counts.round_count += is_round_number(text) || is_year_text(text) ? 1 : 0;
      const std::size_t point = text.find('.');
      counts.decimal_count +=
          point < text.size() - 1 && is_digit(text[point + 1]) && !text.contains('/') ? 1 : 0;
    }
  }
  return counts;
}

}  // namespace

bool is_axis_row(const Paper& paper, const RunRow& row) {
  if (row.number_count < 4 || row.number_count < row.runs.size()) return false;
  const auto get_step = [&](std::size_t index) {
    return parse_normalized_number(normalize_number(paper[row.runs[index]->span])) -
           parse_normalized_number(normalize_number(paper[row.runs[index - 1]->span]));
  };
  return get_step(1) > 0 &&
         std::ranges::all_of(std::views::iota(2UZ, row.runs.size()), [&](std::size_t index) {
           return std::abs(get_step(index) - get_step(1)) < 1e-6 * get_step(1);
         });
}

bool is_plausible_table(const Paper& paper, std::span<const RunRow> rows, bool has_caption) {
  const auto [number_count, round_count, decimal_count, numeric_row_count, labelled_row_count, word_count,
              has_headings] = count_region_contents(paper, rows, has_caption);
  if (number_count < 2) return false;
  if (has_caption)
    return rows.size() > 1 && (decimal_count > 0 || has_headings || word_count < 2 * number_count);
  if (word_count > 5 * number_count || (decimal_count < 2 && labelled_row_count < 3)) return false;
  const bool is_rectangular = 2 * number_count >= 3 * numeric_row_count;
  const bool has_labels = 3 * labelled_row_count >= numeric_row_count;
  if (5 * round_count > 4 * number_count)
    return has_headings && labelled_row_count == numeric_row_count && decimal_count > 1 && is_rectangular;
  if (has_headings && is_rectangular) return has_labels || decimal_count > 1;
  return numeric_row_count > 1 && decimal_count > 1 && has_labels;
}

}  // namespace referee::paper
