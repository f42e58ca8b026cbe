#include "paper/tables/row_roles.hpp"

#include <algorithm>
#include <ranges>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "paper/tables/table_phrases.hpp"

namespace referee::paper {
namespace {

constexpr std::size_t kMaxHeadingRows = 10;

auto select_filled_cells(std::span<const PrintedCell> cells) {
  return cells | std::views::filter([](const PrintedCell& cell) { return !cell.is_empty(); });
}

// Returns whether `cell` is a sample size in a heading, such as `(n = 120)`.
bool is_sample_size_cell(const PrintedCell& cell) {
  return cell.parsed.numbers.size() == 1 && to_lower(cell.parsed.numbers[0].name) == "n";
}

// Returns whether the numeric `cells` are at least two integers that increase by one, as above a correlation
// matrix.
bool are_consecutive_integers(std::span<const PrintedCell> cells) {
  std::vector<double> values;
  for (const PrintedCell& cell : cells) {
    if (!cell.is_numeric()) continue;
    if (cell.parsed.numbers.size() > 1 || cell.parsed.numbers[0].value.contains('.')) return false;
    values.push_back(parse_normalized_number(cell.parsed.numbers[0].value));
  }
  return values.size() >= 2 &&
         std::ranges::adjacent_find(values, [](double a, double b) { return b != a + 1; }) == values.end();
}

class RowClassifier {
 public:
  explicit RowClassifier(const PrintedTable& table)
      : table_(table), roles_(table.rows.size(), RowRole::body) {}

  std::vector<RowRole> classify() && {
    const std::size_t end_row = classify_notes();
    std::size_t row_index = classify_caption(end_row);
    const std::size_t body_start = find_body_start(row_index, end_row);
    classify_headings(row_index, body_start, true);
    for (row_index = body_start; row_index < end_row; ++row_index) {
      std::size_t run_end = row_index;
      while (run_end < end_row && !has_results(run_end)) ++run_end;
      classify_rows_between_results(row_index, run_end, run_end < end_row);
      row_index = run_end;
    }
    return std::move(roles_);
  }

 private:
  [[nodiscard]] std::span<const PrintedCell> get_data(std::size_t row_index) const {
    return table_.get_data_cells(table_.rows[row_index]);
  }
  [[nodiscard]] std::string get_label(std::size_t row_index) const {
    return join_cell_texts(table_.get_label_cells(table_.rows[row_index]));
  }
  [[nodiscard]] std::string get_text(std::size_t row_index) const {
    return join_cell_texts(table_.rows[row_index].cells);
  }
  [[nodiscard]] std::ptrdiff_t count_filled(std::size_t row_index) const {
    return std::ranges::distance(select_filled_cells(table_.rows[row_index].cells));
  }
  [[nodiscard]] bool has_data_text(std::size_t row_index) const {
    return !std::ranges::all_of(get_data(row_index), &PrintedCell::is_empty);
  }

  // Returns whether the row has a label, and cells such as dashes or "Ref." in place of results.
  [[nodiscard]] bool has_only_placeholders(std::size_t row_index) const {
    return has_data_text(row_index) && !get_label(row_index).empty() &&
           !table_.rows[row_index].is_marked_heading &&
           std::ranges::all_of(get_data(row_index), [](const PrintedCell& cell) {
             return !cell.is_numeric() && !cell.is_text() &&
                    cell.text.find_first_of("%#") == std::string::npos;
           });
  }

  // Returns whether the row has numbers other than column numbers and the years or sample sizes of headings.
  [[nodiscard]] bool has_results(std::size_t row_index) const {
    const auto cells = get_data(row_index);
    if (std::ranges::none_of(cells, &PrintedCell::is_numeric) || are_column_numbers(cells)) return false;
    const std::string label = get_label(row_index);
    if (!label.empty() && !is_panel_title(label) && !table_.rows[row_index].is_marked_heading) return true;
    const auto text_count = std::ranges::count_if(cells, &PrintedCell::is_text);
    const auto number_count = std::ranges::count_if(cells, [](const PrintedCell& cell) {
      return cell.is_numeric() && !is_year_text(cell.text) && !is_sample_size_cell(cell) &&
             (cell.parsed.word_count == 0 || cell.parsed.numbers[0].value.contains('.'));
    });
    return number_count > 0 && number_count >= text_count;
  }

  // Returns the index of the first of the rows of notes at the end.
  std::size_t classify_notes() {
    std::size_t first_note = roles_.size();
    for (std::size_t index = roles_.size(); index > 1; --index) {
      const std::string text = get_text(index - 1);
      const bool has_numbers = std::ranges::any_of(get_data(index - 1), &PrintedCell::is_numeric);
      const bool is_note = is_note_start(text) && (!has_numbers || count_filled(index - 1) <= 2);
      if (!is_note && (has_numbers || count_filled(index - 1) > 1)) break;
      if (is_note || text.size() > 40 || is_continuation_notice(text)) first_note = index - 1;
    }
    std::ranges::fill(roles_ | std::views::drop(first_note), RowRole::note);
    return first_note;
  }

  // Returns the number of rows at the start that are a caption or a title.
  std::size_t classify_caption(std::size_t end_row) {
    std::size_t index = 0;
    for (; index + 1 < end_row && count_filled(index) == 1 && !has_results(index); ++index) {
      const std::string text = get_text(index);
      const bool is_title = !table_.rows[index].cells[0].is_empty() && !is_panel_title(text) &&
                            text.size() > 20 && !has_results(index + 1);
      if (!is_title && !parse_table_name(text) && !is_continuation_notice(text)) break;
      roles_[index] = RowRole::caption;
    }
    return index;
  }

  // Returns whether a row that has numbers, and is above every row of results, is a heading.
  [[nodiscard]] bool is_numeric_heading(std::size_t row_index) const {
    const auto cells = get_data(row_index);
    const auto has_stars = [](const PrintedCell& cell) {
      return cell.is_numeric() && !cell.parsed.numbers.back().stars.empty();
    };
    const auto is_decimal = [](const PrintedCell& cell) {
      return cell.is_numeric() && cell.parsed.numbers[0].value.contains('.');
    };
    if (std::ranges::any_of(cells, [&](const auto& cell) { return has_stars(cell) && is_decimal(cell); }))
      return false;
    if (table_.rows[row_index].is_marked_heading || are_consecutive_integers(cells)) return true;
    // A count may resemble a year.
    static const auto count_label = Regex::compile_jit(
        R"((?i)^(?:n|obs\w*\.?|num(?:ber|\.) .*|no\. .*|#.*|clusters|groups|sample size)$)");
    if (count_label.match(get_label(row_index)) && std::ranges::none_of(cells, &PrintedCell::is_text))
      return false;
    const auto is_heading_cell = [](const PrintedCell& cell) {
      return !cell.is_numeric() || is_year_text(cell.text) || is_sample_size_cell(cell) ||
             cell.is_bracketed();
    };
    if (std::ranges::all_of(cells, is_heading_cell)) return true;
    const auto text_count = std::ranges::count_if(cells, &PrintedCell::is_text);
    const auto number_count = std::ranges::count_if(cells, &PrintedCell::is_numeric);
    if (row_index == 0 && text_count > 0 && !get_label(0).ends_with(':') && 2 * text_count >= number_count)
      return true;
    if (table_.label_column_count == 0 || !get_label(row_index).empty()) return false;
    // Estimates without a label have their standard errors below them.
    return std::ranges::none_of(cells, is_decimal) ||
           (row_index + 1 < roles_.size() && !get_label(row_index + 1).empty() &&
            has_data_text(row_index + 1) &&
            std::ranges::none_of(select_filled_cells(get_data(row_index + 1)) | std::views::take(1),
                                 &PrintedCell::is_bracketed));
  }

  [[nodiscard]] std::size_t find_body_start(std::size_t first_row, std::size_t end_row) const {
    const std::size_t limit = std::min(end_row, first_row + kMaxHeadingRows);
    std::size_t index = first_row;
    std::size_t last_heading_end = first_row;
    for (; index < limit; ++index) {
      // A row of integers directly above the column numbers is a heading too.
      const bool is_above_numbers =
          index + 1 < limit && index < first_row + 3 && are_column_numbers(get_data(index + 1));
      if (has_results(index) && !is_above_numbers && !is_numeric_heading(index)) break;
      if (index > first_row && has_only_placeholders(index)) break;
      // Below the column numbers or the marked headings, rows of labelled text belong to the body.
      if (are_column_numbers(get_data(index)) || table_.rows[index].is_marked_heading)
        last_heading_end = index + 1;
    }
    if (index == limit) return std::max(last_heading_end, std::min(first_row + 1, end_row));
    return index;
  }

  // Assigns roles to the rows from `first_row` to `end_row`, which are directly above results.
  void classify_headings(std::size_t first_row, std::size_t end_row, bool is_table_start) {
    bool has_heading_below = false;
    for (std::size_t index = end_row; index > first_row; --index) {
      const std::size_t row_index = index - 1;
      const bool is_single = count_filled(row_index) == 1;
      const auto data = get_data(row_index);
      const bool is_wide = std::ranges::any_of(table_.rows[row_index].cells, [&](const PrintedCell& cell) {
        return cell.column_count >= std::max(data.size(), 2UZ);
      });
      RowRole& role = roles_[row_index];
      const bool spans_body = has_data_text(row_index) && !has_heading_below &&
                              (!is_table_start || (is_wide && row_index > first_row));
      if (is_single && (spans_body || is_panel_title(get_text(row_index)))) {
        role = RowRole::panel_title;
      } else if (!has_data_text(row_index)) {
        const bool is_wrapped_heading = is_table_start && table_.rows[row_index].cells[0].is_empty();
        role = !has_heading_below && !is_wrapped_heading ? RowRole::label
               : is_table_start                          ? RowRole::heading
                                                         : RowRole::panel_title;
      } else {
        role = RowRole::heading;
        has_heading_below = true;
      }
    }
  }

  // Returns whether the row, which has no results, can start the headings of a panel.
  [[nodiscard]] bool starts_panel(std::size_t row_index) const {
    const auto cells = get_data(row_index);
    const std::string label = get_label(row_index);
    if (table_.rows[row_index].is_marked_heading || are_column_numbers(cells) || is_panel_title(label))
      return true;
    if (std::ranges::none_of(cells, [](const auto& cell) { return cell.is_text() || cell.is_numeric(); }))
      return false;
    const std::string text = join_cell_texts(cells);
    for (std::size_t index = 0; index < std::min(row_index, kMaxHeadingRows); ++index) {
      if (roles_[index] == RowRole::heading && count_filled(index) > 1 &&
          join_cell_texts(get_data(index)) == text)
        return true;
    }
    // Text without a label continues the text cells above it, if there are any.
    const auto is_below_text = [](const auto& pair) {
      return std::get<0>(pair).is_empty() || std::get<1>(pair).is_text();
    };
    return label.empty() &&
           !std::ranges::all_of(std::views::zip(cells, get_data(row_index - 1)), is_below_text);
  }

  void classify_rows_between_results(std::size_t first_row, std::size_t end_row, bool has_results_below) {
    for (std::size_t index = first_row; index < end_row; ++index) {
      if (has_results_below && starts_panel(index)) return classify_headings(index, end_row, false);
      if (!has_data_text(index)) roles_[index] = RowRole::label;
      if (are_column_numbers(get_data(index))) roles_[index] = RowRole::heading;
    }
  }

  const PrintedTable& table_;
  std::vector<RowRole> roles_;
};

}  // namespace

bool are_column_numbers(std::span<const PrintedCell> cells) {
  std::size_t count = 0;
  double previous = 0;
  for (const PrintedCell& cell : select_filled_cells(cells)) {
    if (!is_column_number_text(cell.text)) return false;
    const double value = cell.is_numeric() ? parse_normalized_number(cell.parsed.numbers[0].value) : 0;
    if (count > 0 && value != 0 && value != previous + 1 && (value != 1 || previous == 1) &&
        cell.text.size() == 3)
      return false;
    if (count > 0 && previous >= 9 && value != previous + 1) return false;
    previous = value;
    ++count;
  }
  return count > 1 || (count == 1 && previous == 1 && cells.size() <= 2);
}

std::vector<RowRole> classify_rows(const PrintedTable& table) { return RowClassifier(table).classify(); }

}  // namespace referee::paper
