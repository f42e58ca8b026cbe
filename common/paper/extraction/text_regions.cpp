#include "paper/extraction/text_regions.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "paper/document/number_text.hpp"

namespace referee::paper {
namespace {

const TextRegion* find_containing_region(std::span<const TextRegion> regions, std::size_t offset) {
  const auto next = std::ranges::upper_bound(regions, offset, {},
                                             [](const TextRegion& region) { return region.span.start; });
  return next != regions.begin() && offset < next[-1].span.end ? &next[-1] : nullptr;
}

// A line that ends in numbers.
struct NumberLine {
  TextSpan span;
  std::vector<double> values;
  std::size_t decimal_count = 0;
  bool has_label = false;
  bool has_marks = false;  // brackets, stars or a relation
  bool has_wide_gap = false;
  bool has_only_round_values = true;

  // Returns whether most values continue an arithmetic progression. Adjacent charts each have their own.
  [[nodiscard]] bool is_progression() const {
    std::size_t equal_step_count = 0;
    for (std::size_t i = 2; i < values.size(); ++i) {
      const double step = values[i] - values[i - 1];
      if (std::abs(step - (values[i - 1] - values[i - 2])) < 1e-6 * std::abs(step)) ++equal_step_count;
    }
    return !has_marks && equal_step_count > 0 && 2 * equal_step_count + 2 >= values.size();
  }

  // Adds `word`. Returns false if it cannot be part of a table cell.
  bool add_word(std::string_view word) {
    static const auto cell_word = Regex::compile_jit(
        R"(^(?:(?:[pP](?=[<=]))?[-–+(\[<>=$\uFFFD]*+(\d[\d,]*+(?:\.++\d++)?+|\.\d++)(?:[eE][-+]\d++)?+[-–\d.,;%()\[\]*†‡+\uFFFD]*+(?:\^.{0,4})?)"
        R"(|[-–—*†±<>\[]{1,3}|to|Yes|No|NA|ns)$)");
    const RegexMatch match = cell_word.match(word);
    if (!match) return false;
    if (!match.has_group(1)) return true;
    has_marks = has_marks || word.find_first_of("([*<") != std::string_view::npos;
    const std::string digits = normalize_number(match[1]);
    const bool is_negative = word.starts_with('-') || word.starts_with("–") || word.starts_with("\uFFFD");
    values.push_back((is_negative ? -1 : 1) * parse_normalized_number(digits));
    if (!digits.contains('.')) return true;
    ++decimal_count;
    const std::size_t digit_count = digits.size() - std::min(digits.find_first_not_of("0."), digits.size());
    const bool is_round = digit_count <= 1 || digits[digits.size() - 2] == '.' ||
                          (digit_count <= 4 && (digits.back() == '0' || digits.back() == '5'));
    has_only_round_values = has_only_round_values && is_round;
    return true;
  }
};

std::optional<NumberLine> parse_number_line(const Paper& paper, std::string_view line) {
  std::string_view label = trim(line);
  if (label.empty() || label.back() == '.' || label.back() == ',' || label.back() == ';') return std::nullopt;
  NumberLine parsed{.span = paper.get_span(line)};
  while (!label.empty()) {
    const std::size_t word_start = label.find_last_of(" \t") + 1;
    if (!parsed.add_word(label.substr(word_start))) break;
    label = label.substr(0, word_start);
    parsed.has_wide_gap = parsed.has_wide_gap || label.ends_with("  ") || label.ends_with('\t');
    label = trim(label);
  }
  parsed.has_label = !label.empty();
  const bool is_equation = label.contains('=') && parsed.decimal_count < 2;
  const bool is_aligned = parsed.has_wide_gap || !parsed.has_label ||
                          (parsed.decimal_count >= 3 && !line.contains(", ") && !line.contains(" to "));
  if (parsed.values.empty() || is_equation || !is_aligned) return std::nullopt;
  return parsed;
}

// Returns whether the consecutive `lines` are rows of a table, as opposed to the labels of a chart.
bool are_table_rows(std::span<const NumberLine> lines) {
  std::size_t row_count = 0;
  std::size_t labelled_count = 0;
  std::size_t marked_count = 0;
  std::size_t wide_count = 0;
  for (const NumberLine& line : lines) {
    if (line.decimal_count == 0 || line.is_progression()) continue;
    if (line.has_label && line.decimal_count >= 2 && (line.has_marks || !line.has_only_round_values))
      return true;
    ++row_count;
    labelled_count += line.has_label && (line.values.size() > 1 || !line.has_only_round_values) ? 1 : 0;
    marked_count += line.has_marks ? 1 : 0;
    wide_count += line.decimal_count >= 3 && !line.has_only_round_values ? 1 : 0;
  }
  return labelled_count >= 3 || wide_count >= 2 || (marked_count > 0 && row_count >= 2);
}

void classify_number_lines(std::span<const NumberLine> lines, bool is_typeset,
                           std::vector<TextRegion>& regions) {
  constexpr std::ptrdiff_t kMinForestPlotRows = 3;
  const bool is_table = are_table_rows(lines);
  // A forest plot has a column of estimates with bracketed intervals, directly above its tick labels.
  const bool may_be_forest_plot =
      is_typeset && std::ranges::count_if(lines, [](const NumberLine& line) {
                      return line.has_marks && !line.has_label && line.values.size() >= 2;
                    }) >= kMinForestPlotRows;
  for (const NumberLine& line : lines) {
    const bool may_be_ticks = !line.has_marks && line.has_only_round_values;
    const bool is_axis = (line.is_progression() && (!is_table || !line.has_label)) ||
                         (is_typeset && may_be_ticks && !is_table && (!line.has_label || lines.size() > 1));
    const bool may_be_forest_axis = may_be_forest_plot && may_be_ticks && !line.has_label;
    if (is_axis || (is_table && !may_be_forest_axis))
      regions.push_back({line.span, is_axis ? RegionKind::axis : RegionKind::unparsed_row});
  }
}

std::vector<TextRegion> find_number_lines(const Paper& paper, std::span<const std::string_view> lines,
                                          std::span<const TextRegion> table_regions) {
  std::vector<TextRegion> regions;
  std::vector<NumberLine> consecutive;
  const auto flush_lines = [&] {
    classify_number_lines(consecutive, paper.summary.pages.has_value(), regions);
    consecutive.clear();
  };
  for (const std::string_view line : lines) {
    const std::string_view content = trim(line);
    if (content.empty()) continue;
    const bool is_in_table =
        find_containing_region(table_regions, paper.get_span(content).end - 1) != nullptr;
    if (auto parsed = is_in_table ? std::nullopt : parse_number_line(paper, line)) {
      consecutive.push_back(std::move(*parsed));
    } else {
      flush_lines();
    }
  }
  flush_lines();
  return regions;
}

bool is_code_line(std::string_view line, std::string_view previous_code_line) {
  constexpr std::size_t kMaxCodeLineBytes = 200;
  static const auto code = Regex::compile_jit(
      R"([\w\])] +(?:<-|:=|==|%>%|%in%|\|>)(?: |$)|\b[a-z][\w.]{2,}\((?:[^()]*[a-z] *= *["\w]|["'][^"']*["'][,)]|[\w.]+ +~ ))"
      R"(|^ *(?:[>+] +)?[a-z][\w.$]* += +[\w.]{2,}[(\[]|\bset\.seed\(|\bc\(\d|^Signif\. codes)");
  if (line.size() > kMaxCodeLineBytes) return false;
  const std::string_view previous = trim(previous_code_line);
  return (!previous.empty() && std::string_view(",+(=").contains(previous.back())) || code.match(line);
}

// Returns the number of lines of the bibliography whose heading is `lines[0]`. It ends at the next heading or
// caption, or where the publication years end.
std::size_t count_bibliography_lines(std::span<const std::string_view> lines) {
  constexpr std::size_t kMaxLinesWithoutYear = 14;
  constexpr std::size_t kMaxLinesAfterYear = 3;
  static const auto year = Regex::compile_jit(R"((?<![\d.])(?:1[89]|20)\d\d(?!\d))");
  static const auto next_part = Regex::compile_jit(
      R"((?i)^[# ]*(?:(?:online |web )?appendi|supplement|supporting inf|(?:table|figure|fig\.) +[A-Z]{0,2}\.?\d|tables$|(?:materials and )?methods$))");
  std::size_t last_year_index = 0;
  std::size_t count = 1;
  for (; count < lines.size() && count <= last_year_index + kMaxLinesWithoutYear; ++count) {
    if (next_part.match(lines[count])) break;
    if (year.match(lines[count])) last_year_index = count;
  }
  const std::size_t limit = std::min(count, last_year_index + kMaxLinesAfterYear);
  count = last_year_index + 1;
  while (count < limit && !trim(lines[count]).empty()) ++count;
  return count;
}

// Returns whether `lines` start with an author's name and initials, followed closely by a publication year.
bool starts_bibliography_entry(const Paper& paper, std::span<const std::string_view> lines) {
  constexpr std::size_t kMaxBytesBeforeYear = 300;
  static const auto author = Regex::compile_jit(
      R"(^(?:\[?\d{1,3}[.\]] +\p{Lu}[\p{L}'-]+ \p{Lu}{1,3}[,.]|(?:\[?\d{1,3}[.\]] +)?\p{Lu}[\p{L}'-]+, +\p{Lu}\.[ ,]))");
  static const auto year = Regex::compile_jit(R"(\((?:1[89]|20)\d\d[a-z]?\)|[ .](?:1[89]|20)\d\d[a-z]?[.;])");
  return author.match(lines[0]) &&
         year.match(std::string_view(paper.text).substr(paper.get_span(lines[0]).start, kMaxBytesBeforeYear));
}

// A bibliography starts at its heading. After a table or an appendix interrupts it, it resumes at an entry.
std::vector<TextRegion> find_bibliographies(const Paper& paper, std::span<const std::string_view> lines) {
  constexpr std::size_t kMaxHeadingBytes = 60;
  static const auto heading = Regex::compile_jit(
      R"((?i)^[#\d. ]*(?:r ?eferences(?: and notes| cited)?|bibliography|(?:literature|works) +cited):? *$)");
  std::vector<TextRegion> regions;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].empty()) continue;
    const bool is_heading = lines[i].size() < kMaxHeadingBytes && heading.match(lines[i]);
    if (!is_heading && (regions.empty() || !starts_bibliography_entry(paper, lines.subspan(i)))) continue;
    const std::size_t start = paper.get_span(lines[i]).start;
    i += count_bibliography_lines(lines.subspan(i)) - 1;
    regions.push_back({{start, paper.get_span(lines[i]).end}, RegionKind::bibliography});
  }
  return regions;
}

std::vector<TextRegion> find_code_lines(const Paper& paper, std::span<const std::string_view> lines) {
  std::vector<TextRegion> regions;
  std::string_view previous_code_line;
  for (const std::string_view line : lines) {
    if (line.empty()) continue;
    previous_code_line = is_code_line(line, previous_code_line) ? line : std::string_view();
    if (!previous_code_line.empty()) regions.push_back({paper.get_span(line), RegionKind::code});
  }
  return regions;
}

}  // namespace

void remove_bibliography_grids(const Paper& paper, std::vector<Grid>& tables) {
  static const auto citation =
      Regex::compile_jit(R"((?i:\bdoi\b)|PMID|\bpp\. \d|\d{4};\d+[:(]|\p{Lu}\. +\(\d{4}[a-z]?\)\.)");
  if (std::ranges::none_of(tables, [](const Grid& grid) { return grid.caption.empty(); })) return;
  const std::vector<TextRegion> bibliographies = find_bibliographies(paper, split(paper.text, '\n'));
  std::erase_if(tables, [&](const Grid& grid) {
    if (!grid.caption.empty() || grid.rows.empty()) return false;
    const TextSpan span{std::min(grid.location.start, grid.rows.front().start),
                        std::max(grid.rows.front().end, grid.rows.back().end)};
    return find_containing_region(bibliographies, grid.rows.front().start) != nullptr &&
           find_containing_region(bibliographies, grid.rows.back().start) != nullptr &&
           citation.match(paper[span]);
  });
}

TextRegions::TextRegions(const Paper& paper, std::span<const Grid> tables) {
  for (const auto& [grid, index] : std::views::zip(tables, std::views::iota(0UZ))) {
    for (const auto& [spans, kind] : {std::pair(&grid.caption_spans, RegionKind::table_text),
                                      {&grid.note_spans, RegionKind::table_text},
                                      {&grid.heading_spans, RegionKind::table_heading},
                                      {&grid.body_spans, RegionKind::table_body}}) {
      for (const TextSpan span : *spans) {
        if (span.start < span.end) table_regions_.push_back({span, kind, index});
      }
    }
  }
  std::ranges::stable_sort(table_regions_, {}, [](const TextRegion& region) { return region.span.start; });
  const std::vector<std::string_view> lines = split(paper.text, '\n');
  number_lines_ = find_number_lines(paper, lines, table_regions_);
  bibliographies_ = find_bibliographies(paper, lines);
  code_lines_ = find_code_lines(paper, lines);
}

TextRegion TextRegions::find_region(std::size_t offset) const {
  for (const auto* regions : {&table_regions_, &number_lines_, &bibliographies_, &code_lines_}) {
    if (const TextRegion* region = find_containing_region(*regions, offset)) return *region;
  }
  return {};
}

std::vector<TextSpan> split_into_chunks(std::string_view text) {
  constexpr std::size_t kMinChunkBytes = 100'000;
  static const auto paragraph_end = Regex::compile_jit(R"(\.\n\n(?=[A-Z]))");
  std::vector<TextSpan> chunks;
  for (std::size_t start = 0; start < text.size(); start = chunks.back().end) {
    const RegexMatch match = paragraph_end.match(text, std::min(start + kMinChunkBytes, text.size()));
    chunks.push_back({start, match ? match.get_end() : text.size()});
  }
  return chunks;
}

}  // namespace referee::paper
