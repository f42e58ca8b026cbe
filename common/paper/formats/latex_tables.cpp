#include "paper/formats/latex_tables.hpp"

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "paper/formats/readers.hpp"

namespace referee::paper {

void LatexTables::begin_table(int brace_depth, std::string_view specification) {
  static const Regex span(R"(cell\{(\d+)\}\{([\d, ]+)\} *= *\{([^{}]*)\}\s*\{)");
  builder_.begin_table();
  OpenTable& open = open_tables_.emplace_back(OpenTable{.brace_depth = brace_depth});
  if (specification.empty()) return;
  for (const RegexMatch& match : span.find_all(specification)) {
    for (const std::string_view column : split(match[2], ',')) {
      if (match[3].contains('='))
        open.span_options[{parse_count(match[1]), parse_count(column)}] = match[3].substr(0, 40);
    }
  }
}

void LatexTables::end_table() {
  end_row();
  std::ranges::move(open_tables_.back().footer_rows, std::back_inserter(builder_.get_table().rows));
  open_tables_.pop_back();
  builder_.end_table();
}

bool LatexTables::is_in_row(int brace_depth) const {
  return is_in_table() && !builder_.is_capturing() && brace_depth <= open_tables_.back().brace_depth;
}

void LatexTables::end_cell() {
  builder_.end_cell();
  const auto& span_options = open_tables_.back().span_options;
  const auto options =
      span_options.find({builder_.get_table().rows.size() + 1, builder_.get_row().cells.back().column + 1});
  if (options != span_options.end()) apply_span_options(options->second);
  if (const std::string pending = std::exchange(open_tables_.back().cell_options, ""); !pending.empty())
    apply_span_options(pending);
}

void LatexTables::end_row() {
  end_cell();
  builder_.end_row();
}

// In tabularray the cells that a span covers are present in the source, so the span of the last cell is set
// after it has ended, and does not move the next cell.
void LatexTables::apply_span_options(std::string_view options) {
  static const Regex option(R"(\b([cr]) *= *(\d{1,4}))");
  MarkupCell& cell = builder_.get_row().cells.back();
  for (const RegexMatch& match : option.find_all(options))
    (match[1] == "c" ? cell.column_count : cell.row_count) = std::max<std::size_t>(parse_count(match[2]), 1);
}

void LatexTables::set_row_span(std::string_view count_text) {
  if (!is_in_table()) return;
  count_text = trim(count_text);
  builder_.get_cell().spans_upward = count_text.starts_with('-');
  builder_.get_cell().row_count = parse_count(count_text.substr(count_text.starts_with('-') ? 1 : 0));
}

// booktabs encloses the headings between \toprule and the first \midrule. A table without headings may have
// those rules too, so rows with a decimal number are never marked.
void LatexTables::process_rule(std::string_view name) {
  constexpr std::size_t kMaxHeadingRows = 4;
  static const Regex decimal_number(R"(\.\d)");
  auto& rows = builder_.get_table().rows;
  if (name == "toprule") open_tables_.back().has_top_rule = rows.size() <= 1;
  if (name != "midrule" || rows.empty() || !std::exchange(open_tables_.back().has_top_rule, false)) return;
  if (rows.size() > kMaxHeadingRows ||
      std::ranges::any_of(rows, [](const MarkupRow& row) { return !!decimal_number.match(row.join_text()); }))
    return;
  for (MarkupRow& row : rows) row.kind = MarkupRowKind::heading;
}

void LatexTables::end_longtable_section(std::string_view name) {
  OpenTable& open = open_tables_.back();
  end_row();
  auto& rows = builder_.get_table().rows;
  const auto section = std::span(rows).subspan(open.section_start);
  if (name == "endfirsthead" || (name == "endhead" && !open.has_first_head)) {
    for (MarkupRow& row : section) row.kind = MarkupRowKind::heading;
    open.section_start = rows.size();
    open.has_first_head = true;
    return;
  }
  if (name == "endlastfoot") open.footer_rows.clear();
  for (MarkupRow& row : section) {
    row.kind = MarkupRowKind::footer;
    if (name == "endlastfoot" || (name == "endfoot" && !to_lower(row.join_text()).contains("continue")))
      open.footer_rows.push_back(std::move(row));
  }
  rows.resize(open.section_start);
}

bool LatexTables::process_span_command(LatexSource& source, std::string_view name) {
  if (name == "multicolumn" || name == "multispan") {
    const std::size_t column_count = parse_count(source.consume_argument().remaining);
    if (name == "multicolumn") source.consume_argument();
    if (is_in_table()) builder_.get_cell().column_count = column_count;
  } else if (name == "multirow" || name == "multirowcell" || name == "multirowthead") {
    source.consume_optional_argument();
    set_row_span(source.consume_argument().remaining);
    source.consume_optional_argument();
    if (name == "multirow") source.consume_argument();
    source.consume_optional_argument();
  } else if (name == "SetCell") {
    if (const auto options = source.consume_optional_argument(); options && is_in_table())
      open_tables_.back().cell_options = options->remaining;
    source.consume_argument();
  } else {
    return false;
  }
  return true;
}

bool LatexTables::process_command(LatexSource& source, std::string_view name) {
  if (process_span_command(source, name)) return true;
  if (!is_in_table() || builder_.is_capturing()) return false;
  if (name == "toprule" || name == "midrule") {
    process_rule(name);
    source.consume_optional_argument();
    return true;
  }
  if (std::ranges::contains(std::array{"endfirsthead", "endhead", "endfoot", "endlastfoot"}, name)) {
    end_longtable_section(name);
    return true;
  }
  // The caller still outputs a space for these, or drops their argument.
  static const std::map<std::string_view, double> widths{{"quad", 1},    {"qquad", 2},  {"enspace", 0.5},
                                                         {" ", 0.3},     {"indent", 1}, {"phantom", 1},
                                                         {"hphantom", 1}};
  if (const auto width = widths.find(name); width != widths.end()) builder_.add_indent(width->second);
  if (name == "hspace" || name == "hskip")
    builder_.add_indent(parse_length_in_ems(source.get_active_source().remaining.substr(0, 20)));
  return false;
}

bool is_bare_table_body(std::string_view source) {
  static const auto token = Regex::compile_jit(R"(%.*+|\\(?:[A-Za-z]++|.)|[{}&])");
  int brace_depth = 0;
  bool has_cell_separator = false;
  for (RegexMatch match = token.match(source); match; match = token.match(source, match.get_end())) {
    const std::string_view text = match[0];
    if (!has_cell_separator && (text == "\\begin" || text == "\\documentclass" || text == "\\section")) break;
    brace_depth += static_cast<int>(text == "{") - static_cast<int>(text == "}");
    has_cell_separator = has_cell_separator || (text == "&" && brace_depth <= 0);
    if (has_cell_separator && (text == "\\\\" || text == "\\tabularnewline" || text == "\\cr")) return true;
  }
  return false;
}

}  // namespace referee::paper
