#include "paper/tables/logical_rows.hpp"

#include <algorithm>
#include <ranges>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::paper {
namespace {

constexpr std::size_t kMaxStackedRows = 4;
constexpr double kMinGroupIndent = 0.3;

// Returns whether `label` names a number that belongs to the estimate above it, such as "p-value".
bool is_uncertainty_label(std::string_view label) {
  static const auto name = Regex::compile_jit(
      R"((?i)^[(\[]?(?:[\w.-]+ ){0,3}(?:s\.? ?e\.?|(?:std?\.?|standard) ?(?:err|dev)\w*\.?|s\.?d\.?|c\.?i\.?)"
      R"(|conf\w*\.? int\w*\.?|[pqtz](?:[- ]?(?:val|stat)\w*\.?)?|\d\d ?% ?CI)[)\]]?$)");
  return label.size() < 50 && name.match(label);
}

bool is_summary_label(std::string_view label) {
  static const auto name = Regex::compile_jit(R"((?i)^(?:n|obs\w*\.?|(?:adj\w*\.? )?r[- ^]?(?:2|sq\w*))$)");
  return static_cast<bool>(name.match(label));
}

// Returns whether `label` is a title that programs print above a section of a regression table.
bool is_section_label(std::string_view label) {
  static const auto name =
      Regex::compile_jit(R"((?i)^(?:variables|(?:fixed|random)[- ]effects|fit statistics)$|:$)");
  return static_cast<bool>(name.match(label));
}

bool ends_mid_phrase(std::string_view label) {
  static const auto ending =
      Regex::compile_jit(R"((?:[,×&/-]|\([^)]*|\b(?:of|and|or|in|to|for|with|the|per|x|by|at|on))$)");
  return static_cast<bool>(ending.match(label));
}

void append_words(std::string& text, std::string_view words) {
  if (!words.empty()) text.append(text.empty() ? "" : " ").append(words);
}

class RowMerger {
 public:
  RowMerger(const Paper& paper, const PrintedTable& table, std::span<const PrintedRow> rows,
            std::span<const RowRole> roles)
      : paper_(paper), table_(table), rows_(rows), roles_(roles) {
    std::size_t outer_blank_count = 0;
    std::ptrdiff_t uppercase_excess = 0;
    for (const auto& [row, role] : std::views::zip(rows, roles)) {
      const std::string& label = labels_.emplace_back(join_cell_texts(table.get_label_cells(row)));
      if (label.empty() || role != RowRole::body) continue;
      outer_blank_count += row.cells[0].is_empty() ? 1 : 0;
      if (is_letter(label[0])) uppercase_excess += label[0] <= 'Z' ? 2 : -1;
    }
    has_outer_labels_ = outer_blank_count > 0;
    has_capitalized_labels_ = uppercase_excess > 0;
  }

  std::vector<LogicalRow> merge() && {
    for (index_ = 0; index_ < rows_.size(); ++index_) {
      if (roles_[index_] == RowRole::label) {
        add_label_row();
      } else if (is_stacked_row()) {
        stack_row();
      } else {
        start_row();
      }
    }
    for (std::size_t i = 1; i < merged_.size(); ++i) {
      if (merged_[i].label.empty()) merged_[i].label = merged_[i - 1].label;
    }
    return std::move(merged_);
  }

 private:
  [[nodiscard]] bool starts_mid_phrase(std::string_view label) const {
    if (label.empty()) return false;
    // A variable's name, such as `log(income)`, starts a label even in lower case.
    const bool is_identifier =
        label.substr(0, label.find(' ')).find_first_of("(_0123456789") != std::string_view::npos;
    return (has_capitalized_labels_ && label[0] >= 'a' && label[0] <= 'z' && !is_identifier) ||
           label.starts_with("×") ||
           (label.starts_with('(') && label != "(Intercept)" && label.find(')') > 3);
  }

  void add_label_row() {
    const std::string& label = labels_[index_];
    const bool can_continue = is_row_open_ && pending_label_.empty();
    const bool has_next_body = index_ + 1 < rows_.size() && roles_[index_ + 1] == RowRole::body;
    const double indent = rows_[index_].indent;
    const bool is_hanging =
        can_continue && indent > merged_.back().first_printed_row->indent + kMinGroupIndent &&
        (index_ + 1 == rows_.size() || rows_[index_ + 1].indent < indent - kMinGroupIndent);
    if (can_continue && (is_hanging || merged_.back().label.empty() || starts_mid_phrase(label) ||
                         ends_mid_phrase(merged_.back().label))) {
      return append_words(merged_.back().label, label);
    }
    is_row_open_ = false;
    append_words(pending_label_, label);
    if (index_ + 1 == rows_.size()) return;
    // The levels of a group may all be in lower case, but a wrapped label continues on only one row of
    // results.
    const bool is_list = has_next_body && index_ + 2 < rows_.size() && roles_[index_ + 2] == RowRole::body &&
                         starts_mid_phrase(labels_[index_ + 2]) &&
                         !std::ranges::any_of(table_.get_data_cells(rows_[index_ + 2]) | std::views::take(1),
                                              &PrintedCell::is_bracketed);
    const std::string& next = labels_[index_ + 1];
    if (next.empty() || ends_mid_phrase(label) ||
        (starts_mid_phrase(next) && !is_list && !is_section_label(label)))
      return;
    // A reference level has no results, and is indented like the other levels of its group.
    if (!group_.empty() && is_group_indented_ && rows_[index_].indent > group_indent_ + kMinGroupIndent &&
        rows_[index_ + 1].indent < rows_[index_].indent + kMinGroupIndent)
      return pending_label_.clear();
    group_ = std::exchange(pending_label_, {});
    group_indent_ = rows_[index_].indent;
    is_group_indented_ = rows_[index_ + 1].indent > group_indent_ + kMinGroupIndent;
  }

  // Returns whether the current row is a further line of the last logical row.
  [[nodiscard]] bool is_stacked_row() const {
    if (!is_row_open_ || stacked_count_ >= kMaxStackedRows) return false;
    const LogicalRow& above = merged_.back();
    std::size_t bracket_count = 0;   // bracketed numbers below numbers
    std::size_t repeat_count = 0;    // those whose cell above already has the same kind of bracket
    std::size_t conflict_count = 0;  // other numbers below numbers
    std::size_t closed_count = 0;    // those whose cell above has a bracketed number
    std::size_t text_count = 0;
    for (const auto& [cell, upper] : std::views::zip(table_.get_data_cells(rows_[index_]), above.cells)) {
      if (!cell.is_empty() && upper.parsed.is_incomplete &&
          (labels_[index_].empty() || upper.text.find_first_of("([") != std::string::npos))
        return true;
      text_count += cell.is_text() ? 1 : 0;
      if (!cell.is_numeric() || !upper.is_numeric()) continue;
      const std::string& last_bracket = upper.parsed.numbers.back().bracket;
      ++(cell.is_bracketed() ? bracket_count : conflict_count);
      repeat_count += cell.is_bracketed() && cell.parsed.numbers[0].bracket == last_bracket ? 1 : 0;
      closed_count += !cell.is_bracketed() && !last_bracket.empty() ? 1 : 0;
    }
    const std::string& label = labels_[index_];
    if (label.empty() && table_.label_column_count > 0) {
      if (bracket_count > 0) return bracket_count >= conflict_count || closed_count == 0;
      if (text_count > 0) return conflict_count == 0;
      if (conflict_count == 0) return !is_above_bracket_row();
      return !is_above_bracket_row() &&
             count_unlabelled_rows() < kMaxStackedRows - (closed_count > 0 ? 0 : 1);
    }
    if (bracket_count == 0 || conflict_count > 0 || is_summary_label(above.label)) return false;
    return repeat_count == 0 || is_uncertainty_label(label);
  }

  // Returns whether the next row of the body starts with a bracketed number, which makes the current row an
  // estimate.
  [[nodiscard]] bool is_above_bracket_row() const {
    for (std::size_t next = index_ + 1; next < std::min(rows_.size(), index_ + 4); ++next) {
      const auto cells = table_.get_data_cells(rows_[next]);
      if (const auto cell = std::ranges::find_if(cells, &PrintedCell::is_numeric); cell != cells.end())
        return cell->is_bracketed() && stacked_count_ > 0;
    }
    return false;
  }

  // Returns the length of the run of rows without labels that includes the current row, up to the limit.
  [[nodiscard]] std::size_t count_unlabelled_rows() const {
    std::size_t first = index_;
    std::size_t end = index_;
    while (first > 0 && index_ - first < kMaxStackedRows && labels_[first - 1].empty()) --first;
    while (end < labels_.size() && end - index_ < kMaxStackedRows && labels_[end].empty()) ++end;
    return end - first;
  }

  void stack_row() {
    LogicalRow& row = merged_.back();
    const std::string& label = labels_[index_];
    const bool is_name = !row.label.empty() && is_uncertainty_label(label);
    if (!is_name) append_words(row.label, label);
    for (auto [target, source] : std::views::zip(row.cells, table_.get_data_cells(rows_[index_]))) {
      const std::size_t previous_count = target.parsed.numbers.size();
      append_cell(paper_, table_.comma_role, target, source);
      for (CellNumber& number : target.parsed.numbers | std::views::drop(previous_count)) {
        if (is_name) number.name = label;
      }
    }
    ++stacked_count_;
  }

  void start_row() {
    const PrintedRow& printed = rows_[index_];
    if (is_group_indented_ && !labels_[index_].empty() && printed.indent < group_indent_ + kMinGroupIndent &&
        pending_label_.empty())
      group_.clear();
    LogicalRow row{.label = std::exchange(pending_label_, {}),
                   .cells = table_.get_data_cells(printed) | std::ranges::to<std::vector>(),
                   .first_printed_row = &printed};
    const std::string inner_label =
        has_outer_labels_ ? join_cell_texts(table_.get_label_cells(printed).subspan(1)) : "";
    if (!inner_label.empty() && !printed.cells[0].is_empty()) {
      if (!starts_mid_phrase(printed.cells[0].text)) group_.clear();
      append_words(group_, printed.cells[0].text);
      is_group_indented_ = false;
    }
    append_words(row.label, inner_label.empty() ? labels_[index_] : inner_label);
    row.group = group_;
    merged_.push_back(std::move(row));
    is_row_open_ = true;
    stacked_count_ = 0;
  }

  const Paper& paper_;
  const PrintedTable& table_;
  std::span<const PrintedRow> rows_;
  std::span<const RowRole> roles_;
  std::vector<std::string> labels_;
  bool has_outer_labels_ = false;  // the first of several label columns names groups of rows
  bool has_capitalized_labels_ = false;
  std::vector<LogicalRow> merged_;
  std::size_t index_ = 0;
  std::size_t stacked_count_ = 0;
  bool is_row_open_ = false;   // further lines can be added to the last logical row
  std::string pending_label_;  // the start of the next row's label
  std::string group_;
  double group_indent_ = 0;
  bool is_group_indented_ = false;
};

}  // namespace

std::vector<LogicalRow> merge_body_rows(const Paper& paper, const PrintedTable& table,
                                        std::span<const PrintedRow> rows, std::span<const RowRole> roles) {
  return RowMerger(paper, table, rows, roles).merge();
}

}  // namespace referee::paper
