#include "paper/tables/build_grid.hpp"

#include <algorithm>
#include <ranges>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"
#include "paper/tables/logical_rows.hpp"
#include "paper/tables/table_phrases.hpp"

namespace referee::paper {
namespace {

// Every cell repeats its row's label and its column's headings, so their length is limited.
constexpr std::size_t kMaxLabelBytes = 300;
constexpr std::size_t kMaxHeadingLevels = 12;

std::vector<TextSpan> list_row_spans(const PrintedRow& row) {
  return row.cells | std::views::transform(&PrintedCell::lines) | std::views::join |
         std::ranges::to<std::vector>();
}

// Returns whether `cell` is a date that describes a sample, as opposed to a result that resembles a year.
bool is_period_cell(const PrintedCell& cell, std::string_view period_label, std::string_view heading) {
  static const auto period =
      Regex::compile_jit(R"((?i)^(?!.*\b(?:n|obs\w*|number|no)\b).*\b(?:years?|period|date)\b)");
  return is_year_text(cell.text) && (cell.parsed.numbers.size() == 2 || cell.is_bracketed() ||
                                     period.match(period_label) || period.match(heading));
}

class GridBuilder {
 public:
  GridBuilder(const Paper& paper, const TableLayout& layout)
      : paper_(paper), table_(parse_layout(paper, layout)), roles_(classify_rows(table_)) {
    grid_.name = layout.name;
    grid_.caption_spans = layout.caption;
    grid_.note_spans = layout.notes;
    if (layout.caption.size() > 1 && !paper.summary.pages && is_panel_title(paper[layout.caption.back()])) {
      panel_title_ = join_spans(paper, {&layout.caption.back(), 1});
      is_title_first_ = true;
    }
  }

  Grid build() && {
    for (std::size_t index = 0; index < roles_.size();) index = add_rows(index);
    if (grid_.panels.empty()) start_panel();
    grid_.headings = format_headings(table_headings_);
    grid_.caption = join_spans(paper_, grid_.caption_spans);
    grid_.notes = join_spans(paper_, grid_.note_spans);
    grid_.name = parse_table_name(grid_.caption).value_or(grid_.name);
    const TextSpan first_line = !grid_.caption_spans.empty() ? grid_.caption_spans[0]
                                : table_.rows.empty()        ? grid_.note_spans.at(0)
                                                             : list_row_spans(table_.rows[0]).at(0);
    grid_.location = paper_.make_location(first_line, first_line);
    return std::move(grid_);
  }

 private:
  using HeadingRows = std::vector<const PrintedRow*>;

  // Adds the row at `index`, or the run of body rows that starts there. Returns the index of the next row.
  std::size_t add_rows(std::size_t index) {
    const PrintedRow& row = table_.rows[index];
    const RowRole role = roles_[index];
    if (role == RowRole::body || role == RowRole::label) return add_body_rows(index);
    if (role == RowRole::caption || role == RowRole::note) {
      (role == RowRole::caption ? grid_.caption_spans : grid_.note_spans).append_range(list_row_spans(row));
      return index + 1;
    }
    grid_.heading_spans.append_range(list_row_spans(row));
    const std::string label = join_cell_texts(table_.get_label_cells(row));
    is_panel_pending_ = true;
    if (role == RowRole::panel_title || is_panel_title(label)) {
      is_title_first_ = table_headings_.empty();
      panel_title_.append(panel_title_.empty() ? "" : " ")
          .append(role == RowRole::panel_title ? join_cell_texts(row.cells) : label);
    } else if (grid_.panels.empty() && !label.empty()) {
      grid_.label_heading.append(grid_.label_heading.empty() ? "" : " ").append(label);
    }
    if (role == RowRole::panel_title) return index + 1;
    const bool is_table_heading = grid_.panels.empty() && (panel_title_.empty() || is_title_first_);
    HeadingRows& headings = is_table_heading ? table_headings_ : panel_headings_;
    if (headings.size() < kMaxHeadingLevels) headings.push_back(&row);
    return index + 1;
  }

  [[nodiscard]] ColumnHeadings format_headings(const HeadingRows& rows) const {
    ColumnHeadings headings(table_.column_count - table_.label_column_count);
    for (const PrintedRow* row : rows) {
      for (const auto& [cell, column] : std::views::zip(table_.get_data_cells(*row), std::views::iota(0UZ))) {
        if (cell.is_empty()) continue;
        for (auto& levels : headings | std::views::drop(column) | std::views::take(cell.column_count))
          levels.push_back(truncate_utf8(cell.text, kMaxLabelBytes));
      }
    }
    return headings;
  }

  // Returns whether two rows of headings are of the same kind, and have cells in the same columns.
  [[nodiscard]] bool have_same_structure(const PrintedRow& first, const PrintedRow& second) const {
    const auto first_cells = table_.get_data_cells(first);
    const auto second_cells = table_.get_data_cells(second);
    const auto is_single = [](std::span<const PrintedCell> cells) {
      return std::ranges::count_if(cells, &PrintedCell::is_empty) + 1 == std::ssize(cells);
    };
    return are_column_numbers(first_cells) == are_column_numbers(second_cells) &&
           (std::ranges::equal(first_cells, second_cells, {}, &PrintedCell::is_empty,
                               &PrintedCell::is_empty) ||
            (is_single(first_cells) && is_single(second_cells)));
  }

  // Each heading row of the panel replaces the table's lowest row of the same structure, or else is added.
  void start_panel() {
    HeadingRows rows = table_headings_;
    const bool replaces_rows = !grid_.panels.empty() && !has_first_panel_headings_;
    if (grid_.panels.empty()) has_first_panel_headings_ = !panel_headings_.empty();
    for (const PrintedRow* row : panel_headings_ | std::views::reverse) {
      const auto same = std::ranges::find_last_if(
          rows, [&](const PrintedRow* candidate) { return have_same_structure(*candidate, *row); });
      if (replaces_rows && !same.empty()) rows.erase(same.begin());
    }
    if (replaces_rows && panel_headings_.size() > 1 && panel_headings_.size() >= table_headings_.size())
      rows.clear();
    rows.append_range(panel_headings_);
    // A panel with only a title has the headings of the panel above it.
    ColumnHeadings headings = panel_headings_.empty() && !grid_.panels.empty() ? grid_.panels.back().headings
                                                                               : format_headings(rows);
    grid_.panels.push_back(
        {truncate_utf8(std::exchange(panel_title_, {}), kMaxLabelBytes), std::move(headings)});
    panel_headings_.clear();
    is_panel_pending_ = false;
  }

  std::size_t add_body_rows(std::size_t first) {
    std::size_t end = first;
    while (end < roles_.size() && (roles_[end] == RowRole::body || roles_[end] == RowRole::label)) ++end;
    if (is_panel_pending_) start_panel();
    const auto rows = std::span(table_.rows).subspan(first, end - first);
    for (const PrintedRow& row : rows) {
      for (const PrintedCell& cell : table_.get_label_cells(row))
        grid_.heading_spans.append_range(cell.lines);
    }
    for (LogicalRow& row :
         merge_body_rows(paper_, table_, rows, std::span(roles_).subspan(first, end - first)))
      add_row(std::move(row));
    return end;
  }

  void add_row(LogicalRow logical) {
    const auto spans = list_row_spans(*logical.first_printed_row);
    GridRow& row =
        grid_.rows.emplace_back(GridRow{.label = truncate_utf8(logical.label, kMaxLabelBytes),
                                        .group = truncate_utf8(logical.group, kMaxLabelBytes),
                                        .panel = grid_.panels.size() - 1,
                                        .start = std::ranges::min(spans, {}, &TextSpan::start).start,
                                        .end = std::ranges::max(spans, {}, &TextSpan::end).end});
    const bool has_only_years = std::ranges::all_of(
        logical.cells, [](const PrintedCell& cell) { return !cell.is_numeric() || is_year_text(cell.text); });
    for (auto [cell, headings] : std::views::zip(logical.cells, grid_.panels.back().headings)) {
      if (cell.is_numeric()) grid_.body_spans.append_range(cell.lines);
      if (is_period_cell(cell, has_only_years ? row.label : "", headings.empty() ? "" : headings.back()))
        cell.parsed.numbers.clear();
      // A dash with no number after it may be a trailing minus sign.
      if (cell.is_numeric() && cell.text.ends_with('-') && cell.parsed.is_incomplete) {
        cell.parsed.numbers.back().defect = NumberDefect::unknown_sign;
        cell.parsed.numbers.back().value.clear();
      }
      for (CellNumber& number : cell.parsed.numbers)
        number.is_ocr = paper_.find_source_entry(number.end - 1).is_ocr;
      row.cells.push_back({std::move(cell.text), std::move(cell.parsed.numbers), cell.column_count});
    }
  }

  const Paper& paper_;
  PrintedTable table_;
  std::vector<RowRole> roles_;
  Grid grid_;
  HeadingRows table_headings_;
  HeadingRows panel_headings_;  // these and `panel_title_` are for the next panel
  std::string panel_title_;
  bool is_panel_pending_ = true;
  bool is_title_first_ = false;  // the first title is above every heading
  bool has_first_panel_headings_ = false;
};

}  // namespace

Grid build_grid(const Paper& paper, const TableLayout& layout) { return GridBuilder(paper, layout).build(); }

}  // namespace referee::paper
