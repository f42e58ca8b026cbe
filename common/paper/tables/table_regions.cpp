#include "paper/tables/table_regions.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "paper/tables/number_clusters.hpp"
#include "paper/tables/side_captions.hpp"
#include "paper/tables/table_evidence.hpp"
#include "paper/tables/table_phrases.hpp"

namespace referee::paper {
namespace {

// Vertical distances, in ems.
constexpr double kSearchMargin = 50;
constexpr double kMaxCaptionGap = 5;
constexpr double kMaxTableRowGap = 2.9;
constexpr double kMaxWrapGap = 1.6;
constexpr std::size_t kMaxRowsAboveNumbers = 30;
constexpr std::size_t kMaxPairRows = 14;

bool has_wide_gaps(const RunRow& row) { return row.max_gap > 1.2; }

// Returns whether `text` has a fit statistic as programs print it, such as `R-squared: 0.41`.
bool has_labelled_number(std::string_view text) {
  static const auto pair = Regex::compile_jit(R"((?i)^[\w .()^>-]{1,40}[:=] +[-<.\d]|^\(\d+ observations)");
  return static_cast<bool>(pair.match(text));
}

class RegionFinder {
 public:
  RegionFinder(const Paper& paper, const RunPage& page)
      : paper_(paper), page_(page), is_claimed_(page.runs.size()) {
    for (const TextRun& run : page.runs) sorted_runs_.push_back(&run);
    std::ranges::stable_sort(sorted_runs_, {}, &TextRun::y);
  }

  std::vector<TableRegion> find_regions(std::span<const SideCaption> side_captions) && {
    side_captions_ = side_captions;
    for (const TableBounds& bounds : find_number_clusters(paper_, page_, sorted_runs_)) add_region(bounds);
    for (TableRegion& region : regions_) add_adjacent_text(region);
    add_continued_notes();
    add_separate_captions();
    return std::move(regions_);
  }

 private:
  [[nodiscard]] std::size_t get_index(const TextRun* run) const {
    return static_cast<std::size_t>(run - page_.runs.data());
  }
  [[nodiscard]] bool is_claimed(const RunRow& row) const {
    return std::ranges::any_of(row.runs, [&](const TextRun* run) { return is_claimed_[get_index(run)]; });
  }
  // Returns the distance between the rows at `index - 1` and `index`, in ems.
  [[nodiscard]] double get_gap_above(std::size_t index) const {
    return (rows_[index].y - rows_[index - 1].y) / bounds_.em;
  }
  [[nodiscard]] bool has_data_runs(const RunRow& row) const {
    return row.runs.back()->left >
               std::max(bounds_.data_left - (3 * bounds_.em), bounds_.left + bounds_.em) ||
           (row.runs.size() > 1 && row.get_right() > bounds_.data_left);
  }

  // Claims the rows from `first` to `end`, and appends their spans to `spans` in text order.
  void claim_rows(std::size_t first, std::size_t end, std::vector<TextSpan>& spans) {
    for (const RunRow& row : std::span(rows_).subspan(first, end - first)) {
      for (const TextRun* run : row.runs) {
        is_claimed_[get_index(run)] = true;
        spans.push_back(run->span);
      }
    }
    std::ranges::sort(spans, {}, &TextSpan::start);
  }

  [[nodiscard]] std::optional<std::size_t> find_caption_above(std::size_t first_row) const {
    for (std::size_t index = first_row; index > 0 && first_row - index < kMaxRowsAboveNumbers; --index) {
      const RunRow& row = rows_[index - 1];
      if (get_gap_above(index) > kMaxCaptionGap || is_claimed(row) || row.kind == RunRowKind::figure_caption)
        break;
      if (row.kind == RunRowKind::table_caption) return index - 1;
      if (row.kind == RunRowKind::other && row.text.size() < 30 && is_continuation_notice(row.text) &&
          (index == 1 || rows_[index - 2].kind != RunRowKind::table_caption))
        return index - 1;
    }
    return std::nullopt;
  }

  // Returns the first row after the caption that starts at `caption_row`.
  [[nodiscard]] std::size_t find_caption_end(std::size_t caption_row, std::size_t first_row) const {
    std::size_t end = caption_row + 1;
    for (std::size_t index = end; index < first_row; ++index) {
      const RunRow& row = rows_[index];
      const RunRow& above = rows_[index - 1];
      if (is_panel_title(row.text) && row.get_right() < bounds_.right - (3 * bounds_.em)) break;
      const bool is_prose = row.kind == RunRowKind::prose || row.kind == RunRowKind::note;
      if (!is_prose && has_wide_gaps(row)) break;
      const double offset = row.get_left() + row.get_right() - above.get_left() - above.get_right();
      const bool is_aligned =
          std::abs(offset) < bounds_.em || row.get_left() < bounds_.data_left - (3 * bounds_.em);
      const bool is_wrapped =
          row.y - above.y < kMaxWrapGap * row.height ||
          (index > caption_row + 1 && get_gap_above(index) < 1.1 * get_gap_above(index - 1)) ||
          get_gap_above(index + 1) > 1.2 * get_gap_above(index);
      if (is_prose || (index == end && (is_bare_table_name(above.text) || (is_aligned && is_wrapped))))
        end = index + 1;
    }
    return end;
  }

  // Returns the first row of headings of a table that has no caption above it.
  [[nodiscard]] std::size_t find_heading_start(std::size_t first_row) const {
    std::size_t start = first_row;
    for (std::size_t index = first_row; index > 0 && start - index < 3; --index) {
      const RunRow& row = rows_[index - 1];
      const bool is_paragraph_end =
          index > 1 && rows_[index - 2].kind == RunRowKind::prose && !has_data_runs(row);
      if (get_gap_above(index) > kMaxTableRowGap || row.kind != RunRowKind::other || is_claimed(row) ||
          is_paragraph_end || std::ranges::any_of(row.runs, &TextRun::is_pair))
        break;
      if (has_data_runs(row) || is_panel_title(row.text)) start = index - 1;
    }
    return start;
  }

  // Returns the end of the rows of text, such as "Yes", below the last row of numbers.
  [[nodiscard]] std::size_t find_body_end(std::size_t end_row) const {
    std::size_t end = end_row;
    for (std::size_t index = end_row; index < rows_.size() && index - end < 3; ++index) {
      const RunRow& row = rows_[index];
      const double gap = get_gap_above(index);
      if (gap > kMaxTableRowGap || row.kind != RunRowKind::other || is_continuation_notice(row.text) ||
          has_labelled_number(row.text) || row.runs.back()->is_prose || row.runs.back()->words.size() > 6 ||
          is_claimed(row))
        break;
      const bool is_wrapped = index == end && gap < kMaxWrapGap;
      const bool continues_label =
          (row.text[0] >= 'a' || row.get_left() > rows_[index - 1].get_left() + (0.3 * bounds_.em)) &&
          row.runs[0]->words.size() < 5 && !row.text.contains('=') && row.get_right() < bounds_.data_left &&
          !page_.is_aligned_text;
      if (has_data_runs(row) ? row.runs.size() > 1 || is_wrapped : is_wrapped && continues_label)
        end = index + 1;
    }
    return end;
  }

  // Returns the end of the paragraph that starts at `first_row`.
  [[nodiscard]] std::size_t find_paragraph_end(std::size_t first_row) const {
    std::size_t end = first_row + 1;
    for (double spacing = 0; end < rows_.size(); ++end) {
      const RunRow& row = rows_[end];
      const double gap = (row.y - rows_[end - 1].y) / rows_[first_row].height;
      if (spacing == 0 && rows_[end - 1].get_right() > bounds_.right - (4 * bounds_.em) &&
          !page_.is_aligned_text)
        spacing = std::min(gap, 2.5);
      if (gap > std::max(1.15 * spacing, kMaxWrapGap) || row.kind == RunRowKind::table_caption ||
          row.kind == RunRowKind::figure_caption || is_claimed(row) ||
          (row.number_count > 1 && has_wide_gaps(row)))
        break;
    }
    return end;
  }

  // Returns whether the tables that start at `first_row` end with a caption before the next paragraph. Each
  // of
  // their captions is then below its table.
  [[nodiscard]] bool ends_with_caption(std::size_t first_row) const {
    bool is_after_caption = false;
    for (std::size_t index = first_row; index < rows_.size();) {
      const RunRowKind kind = rows_[index].kind;
      if (kind == RunRowKind::prose) return is_after_caption && get_gap_above(index) > kMaxWrapGap;
      is_after_caption = kind == RunRowKind::table_caption;
      index = is_after_caption ? find_paragraph_end(index) : index + 1;
    }
    return false;
  }

  // Returns whether the caption at `caption_row`, below a table, is closer to another table below it.
  [[nodiscard]] bool is_above_other_table(std::size_t caption_row) const {
    const std::size_t end = find_paragraph_end(caption_row);
    for (std::size_t index = end; index < std::min(rows_.size(), end + 3); ++index) {
      if (rows_[index].kind != RunRowKind::other) break;
      if (has_wide_gaps(rows_[index]))
        return get_gap_above(end) < get_gap_above(caption_row) + 0.5 && !ends_with_caption(index);
    }
    return false;
  }

  void claim_text_below(std::size_t end_row, TableRegion& region) {
    for (std::size_t index = end_row; index < rows_.size() && !is_claimed(rows_[index]);) {
      const RunRow& row = rows_[index];
      const double gap = get_gap_above(index);
      const bool is_caption = row.kind == RunRowKind::table_caption && region.caption.empty();
      const bool is_adjacent = index == end_row && !page_.is_aligned_text && row.number_count < 2 &&
                               (row.kind == RunRowKind::prose || row.kind == RunRowKind::other) &&
                               (gap < 2.1 || (gap < 3 && row.height < 0.97 * bounds_.em));
      const bool is_note = row.kind == RunRowKind::note || is_continuation_notice(row.text) ||
                           has_labelled_number(row.text) || (gap < 3 && row.text.contains(" in parenthes"));
      if (gap > kMaxCaptionGap || (is_caption ? is_above_other_table(index) : !is_note && !is_adjacent) ||
          (!is_caption && row.kind == RunRowKind::table_caption))
        break;
      const std::size_t end = find_paragraph_end(index);
      claim_rows(index, end, is_caption ? region.caption : region.notes);
      index = end;
    }
  }

  // Programs print fit statistics above the coefficients, as pairs of a label and a number.
  void claim_pairs_above(std::size_t first_row, TableRegion& region) const {
    for (const RunRow& row :
         std::span(rows_).first(first_row) | std::views::reverse | std::views::take(kMaxPairRows)) {
      for (const TextRun* run : row.runs) {
        if (run->is_pair && !is_claimed_[get_index(run)]) region.notes.push_back(run->span);
      }
    }
    std::ranges::sort(region.notes, {}, &TextSpan::start);
  }

  void add_region(const TableBounds& bounds) {
    bounds_ = bounds;
    rows_ = list_run_rows(paper_, sorted_runs_, bounds, kSearchMargin * bounds.em);
    auto first = static_cast<std::size_t>(std::ranges::upper_bound(rows_, bounds.top, {}, &RunRow::y) -
                                          rows_.begin()) -
                 1;
    auto end = static_cast<std::size_t>(std::ranges::upper_bound(rows_, bounds.bottom, {}, &RunRow::y) -
                                        rows_.begin());
    // A page number or an equation number may be close to the table.
    const auto is_stray = [&](std::size_t index, std::size_t gap_index) {
      return rows_[index].runs.size() == 1 && !rows_[index].text.contains('.') &&
             get_gap_above(gap_index) > 2.2;
    };
    while (first < end && (is_claimed(rows_[first]) || (first + 1 < end && is_stray(first, first + 1))))
      ++first;
    if (first + 1 < end && is_stray(end - 1, end - 1)) {
      for (--end; end > first && rows_[end - 1].number_count == 0;) --end;
    }
    if (first + 2 < end && is_axis_row(paper_, rows_[end - 1])) --end;
    if (first == end) return;
    const auto side_caption = std::ranges::find_if(side_captions_, [&](const SideCaption& caption) {
      return std::abs(caption.y - rows_[first].y) < 2 * kMaxCaptionGap * bounds.em;
    });
    const bool has_side_caption = side_caption != side_captions_.end();
    const auto caption_row = has_side_caption ? std::nullopt : find_caption_above(first);
    const std::size_t start = caption_row ? find_caption_end(*caption_row, first) : find_heading_start(first);
    end = find_body_end(end);
    const bool has_caption = caption_row || has_side_caption ||
                             (end < rows_.size() && rows_[end].kind == RunRowKind::table_caption);
    const auto rows = std::span(rows_).subspan(start, end - start);
    if (!is_plausible_table(paper_, rows, has_caption)) return;

    TableRegion region{.bounds = bounds};
    if (caption_row) claim_rows(*caption_row, start, region.caption);
    if (has_side_caption) region.caption = side_caption->lines;
    if (!has_caption) claim_pairs_above(start, region);
    for (RunRow row : rows) {
      std::erase_if(row.runs,
                    [&](const TextRun* run) { return run->is_pair || is_claimed_[get_index(run)]; });
      for (const TextRun* run : row.runs) is_claimed_[get_index(run)] = true;
      if (!row.runs.empty()) region.rows.push_back(std::move(row));
    }
    if (region.rows.empty()) return;
    claim_text_below(end, region);
    regions_.push_back(std::move(region));
  }

  // Claims the paragraph that starts at `index` of the page's runs, following the order of the text.
  void claim_paragraph(std::size_t index, std::vector<TextSpan>& spans) {
    for (const TextRun* previous = &page_.runs[index]; index < page_.runs.size() && !is_claimed_[index];
         ++index) {
      const TextRun& run = page_.runs[index];
      if (run.y - previous->y > 1.8 * previous->height || run.y < previous->y - previous->height) break;
      is_claimed_[index] = true;
      spans.push_back(run.span);
      previous = &run;
    }
  }

  // Finds a caption or notes that are beside the table, or do not overlap it, from the order of the text.
  void add_adjacent_text(TableRegion& region) {
    constexpr std::size_t kMaxCaptionRuns = 25;
    std::size_t first = page_.runs.size();
    std::size_t end = 0;
    for (const TextRun* run : region.rows | std::views::transform(&RunRow::runs) | std::views::join) {
      first = std::min(first, get_index(run));
      end = std::max(end, get_index(run) + 1);
    }
    const auto is_free = [&](std::size_t index) { return index < page_.runs.size() && !is_claimed_[index]; };
    const auto try_caption = [&](std::size_t index) {
      const TextRun& run = page_.runs[index];
      if (region.caption.empty() && parse_table_name(paper_[run.span]) &&
          std::abs(run.y - region.rows[0].y) < 8 * run.height)
        claim_paragraph(index, region.caption);
    };
    for (std::size_t index = first - 1; is_free(index) && first - index < kMaxCaptionRuns; --index)
      try_caption(index);
    if (is_free(end)) try_caption(end);
    if (region.notes.empty() && is_free(end) && is_note_start(paper_[page_.runs[end].span]))
      claim_paragraph(end, region.notes);
  }

  // Adds a region for a page on which only the notes of a table continue.
  void add_continued_notes() {
    for (std::size_t index = 0; index + 1 < page_.runs.size(); ++index) {
      const TextSpan two_runs{page_.runs[index].span.start, page_.runs[index + 1].span.end};
      if (is_claimed_[index] || !parse_table_name(paper_[page_.runs[index].span])) continue;
      const std::string caption = replace_all(paper_[two_runs], "\n", " ");
      if (!is_continuation_notice(paper_[page_.runs[index].span]) && !is_continuation_notice(caption))
        continue;
      const auto following = std::span(page_.runs).subspan(index + 1) | std::views::take(100);
      const auto note = std::ranges::find_if(
          following, [&](const TextRun& run) { return is_note_start(paper_[run.span]); });
      if (note == following.end() || is_claimed_[get_index(&*note)]) continue;
      TableRegion& region = regions_.emplace_back(TableRegion{.caption = {page_.runs[index].span}});
      claim_paragraph(get_index(&*note), region.notes);
    }
  }

  // Adds a region for each unused caption, whose table may be on the next page or turned another way.
  void add_separate_captions() {
    for (std::size_t index = 0; index < page_.runs.size(); ++index) {
      if (!is_claimed_[index] && parse_table_name(paper_[page_.runs[index].span]))
        claim_paragraph(index, regions_.emplace_back().caption);
    }
  }

  const Paper& paper_;
  const RunPage& page_;
  RunList sorted_runs_;
  std::span<const SideCaption> side_captions_;
  std::vector<bool> is_claimed_;  // for each run, whether it is part of a table, a caption or notes
  std::vector<TableRegion> regions_;
  TableBounds bounds_;  // this and `rows_` describe the current cluster
  std::vector<RunRow> rows_;
};

}  // namespace

std::vector<TableRegion> find_table_regions(const Paper& paper, RunPage& page) {
  const std::vector<SideCaption> side_captions = extract_side_captions(paper, page);
  return RegionFinder(paper, page).find_regions(side_captions);
}

}  // namespace referee::paper
