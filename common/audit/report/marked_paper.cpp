#include "audit/report/marked_paper.hpp"

#include <algorithm>
#include <ranges>

#include "audit/report/number_list.hpp"
#include "audit/report/parts.hpp"
#include "audit/verdict/summary.hpp"
#include "paper/document/paper.hpp"
#include "paper/formats/pdf_page.hpp"

namespace referee::audit {
namespace {

// A mark is not a tab stop, since a paper may have thousands. The toolbar and the list of numbers reach each.
Html render_mark(const ReportContext& context, std::size_t index, const Html& style, std::string_view text) {
  const JudgedNumber& number = context.ledger.numbers[index];
  return Html(R"(<a id="m{0}" href="#n{0}" class="mark {1}" tabindex="-1" title="{2}: {3}"{4}>{5}</a>)",
              index, get_number_classes(context, index), number.text, get_status_label(number.status), style,
              text);
}

// Returns the box of each of `indexes` on `page`. A PDF gives only the boxes of words, so the numbers of one
// word, as in "F(1,23)=4.5", divide its box in proportion to their offsets.
std::vector<paper::BoundingBox> locate_marks(const Ledger& ledger, const PageImage& page,
                                             std::span<const std::size_t> indexes) {
  const auto get_source = [&](std::size_t index) -> const paper::SourceLocation& {
    return ledger.numbers[index].location.source;
  };
  const auto get_box = [&](std::size_t index) {
    return paper::rotate_to_upright(get_source(index).box.value_or(paper::BoundingBox()), page.quarter_turns);
  };
  const auto is_same_word = [&](std::size_t first, std::size_t second) {
    return get_box(first).left == get_box(second).left && get_box(first).top == get_box(second).top;
  };
  std::vector<paper::BoundingBox> boxes;
  for (const auto word : std::views::chunk_by(indexes, is_same_word)) {
    const auto word_start = static_cast<double>(get_source(word.front()).start);
    const double word_length = std::max(static_cast<double>(get_source(word.back()).end) - word_start, 1.0);
    for (const std::size_t index : word) {
      paper::BoundingBox box = get_box(index);
      const double byte_width = paper::get_width(box) / word_length;
      box.right = box.left + (byte_width * (static_cast<double>(get_source(index).end) - word_start));
      box.left += byte_width * (static_cast<double>(get_source(index).start) - word_start);
      boxes.push_back(box);
    }
  }
  return boxes;
}

Html render_page_marks(const ReportContext& context, const PageImage& page,
                       std::span<const std::size_t> indexes) {
  constexpr double kPaddingPoints = 1;
  const paper::BoundingBox& region = page.region;
  const auto to_percent = [](double length, double total) {
    return std::clamp(100 * length / total, 0.0, 100.0);
  };
  const auto boxes = locate_marks(context.ledger, page, indexes);
  Html marks;
  for (const auto& [index, box] : std::views::zip(indexes, boxes)) {
    const double left = to_percent(box.left - kPaddingPoints - region.left, paper::get_width(region));
    const double right = to_percent(box.right + kPaddingPoints - region.left, paper::get_width(region));
    const double top = to_percent(box.top - region.top, paper::get_height(region));
    const double bottom = to_percent(box.bottom - region.top, paper::get_height(region));
    marks += render_mark(
        context, index,
        Html(R"( style="inset:{:.2f}% {:.2f}% {:.2f}% {:.2f}%")", top, 100 - right, 100 - bottom, left), "");
  }
  return marks;
}

// Lists the differences among `indexes`, so that they are visible in print and without selecting a mark.
Html render_difference_notes(const ReportContext& context, std::span<const std::size_t> indexes) {
  constexpr std::size_t kMaxNoteCount = 20;
  Html notes;
  std::size_t count = 0;
  for (const std::size_t index : indexes) {
    const JudgedNumber& number = context.ledger.numbers[index];
    if (number.status != NumberStatus::contradicted || ++count > kMaxNoteCount) continue;
    notes += Html(
        R"(<li><span class="tag">✗</span> <a href="#n{}">{}</a>: printed <b>{}</b>, computed <b>{}</b></li>)",
        index, name_number(context, index), number.text, format_computed_value(number));
  }
  if (count > kMaxNoteCount) notes += Html("<li>and {} more</li>", count - kMaxNoteCount);
  return count == 0 ? Html() : Html(R"(<ul class="notes differs">{}</ul>)", notes);
}

Html render_page(const ReportContext& context, const PageImage& page, std::span<const std::size_t> indexes) {
  Coverage coverage;
  for (const std::size_t index : indexes) {
    if (const JudgedNumber& number = context.ledger.numbers[index]; number.is_result())
      coverage.add_number(number.status);
  }
  return Html(R"(<figure class="page" id="page-{0}"><figcaption><b>Page {0}</b>{1}{2}</figcaption>)"
              R"(<div class="sheet" style="--points:{3:.0f};--ratio:{4:.4f}">{5}{6}</div>{7}</figure>)"
              "\n",
              page.page, page.quarter_turns == 0 ? "" : ", rotated",
              coverage.total == 0 ? "" : ": " + describe_number_coverage(coverage),
              paper::get_width(page.region), paper::get_width(page.region) / paper::get_height(page.region),
              render_image(page.image, fmt::format("Page {} of the paper", page.page)),
              render_page_marks(context, page, indexes), render_difference_notes(context, indexes));
}

// Renders numbers in the text of their tables and sentences, in the paper's order.
class PassageRenderer {
 public:
  PassageRenderer(const ReportContext& context, std::span<const std::size_t> indexes)
      : context_(context), indexes_(indexes) {
    paper_.text = context.attachments.paper_text;
    for (const std::size_t index : indexes) {
      if (const auto cell = find_cell(index)) {
        cell_indexes_[cell->table].push_back(index);
        index_by_offset_[get_source(index).start] = index;
      }
    }
  }

  [[nodiscard]] Html render_passages() const {
    Html passages;
    for (auto remaining = indexes_; !remaining.empty();) {
      const auto cell = find_cell(remaining.front());
      if (!cell) {
        passages += take_sentence(remaining);
        continue;
      }
      if (cell_indexes_.at(cell->table).front() == remaining.front()) passages += render_table(cell->table);
      remaining = remaining.subspan(1);
    }
    return passages;
  }

 private:
  [[nodiscard]] const paper::SourceLocation& get_source(std::size_t index) const {
    return context_.ledger.numbers[index].location.source;
  }

  [[nodiscard]] std::optional<paper::GridPosition> find_cell(std::size_t index) const {
    const ReportAttachments& attachments = context_.attachments;
    const auto cell = index < attachments.inventory.size() ? attachments.inventory[index].cell : std::nullopt;
    return cell && cell->table < attachments.tables.size() ? cell : std::nullopt;
  }

  // Removes from `remaining` the numbers of its first number's sentence.
  [[nodiscard]] Html take_sentence(std::span<const std::size_t>& remaining) const {
    const paper::SourceLocation& first = get_source(remaining.front());
    const std::span<const std::size_t> all = remaining;
    Html text;
    if (first.start < first.end && first.end <= paper_.text.size()) {
      const paper::TextSpan sentence = paper_.expand_to_sentence({first.start, first.end});
      std::size_t offset = std::min(sentence.start, first.start);
      const std::size_t end = std::max(sentence.end, first.end);
      for (; !remaining.empty() && !find_cell(remaining.front()); remaining = remaining.subspan(1)) {
        const paper::SourceLocation& source = get_source(remaining.front());
        if (source.start < offset || source.end > end || source.end < source.start) break;
        text += Html("{}{}", paper_[{offset, source.start}],
                     render_mark(context_, remaining.front(), {}, paper_[{source.start, source.end}]));
        offset = source.end;
      }
      text += Html("{}", paper_[{offset, end}]);
    } else {
      text =
          Html("{}{}{}", first.before,
               render_mark(context_, remaining.front(), {}, context_.ledger.numbers[remaining.front()].text),
               first.after);
      remaining = remaining.subspan(1);
    }
    return Html(R"(<div class="passage"><p>{} <cite>{}</cite></p>{}</div>)"
                "\n",
                text, first.describe(),
                render_difference_notes(context_, all.first(all.size() - remaining.size())));
  }

  [[nodiscard]] Html render_cell_text(const paper::GridCell& cell) const {
    std::string_view remaining = cell.text;
    Html text;
    std::size_t line = 0;
    for (const paper::CellNumber& number : cell.numbers) {
      const std::size_t offset = std::min(remaining.find(number.text), remaining.size());
      std::string_view gap = remaining.substr(0, offset);
      if (const std::size_t space = gap.rfind(' '); number.line != line && space != std::string_view::npos) {
        text += Html("{}<br>", gap.substr(0, space));
        gap.remove_prefix(space + 1);
      }
      line = number.line;
      const auto index = index_by_offset_.find(number.start);
      text += Html("{}{}", gap,
                   index == index_by_offset_.end() ? Html("{}", number.text)
                                                   : render_mark(context_, index->second, {}, number.text));
      remaining.remove_prefix(std::min(offset + number.text.size(), remaining.size()));
    }
    return text += Html("{}", remaining);
  }

  [[nodiscard]] static Html render_panel_headings(const paper::Grid& grid, const paper::GridRow& row) {
    Html rows;
    if (row.panel < grid.panels.size() && !grid.panels[row.panel].title.empty())
      rows = Html(R"(<tr><th colspan="{}" class="title">{}</th></tr>)", row.cells.size() + 1,
                  grid.panels[row.panel].title);
    const auto render_heading = [](std::string_view text) {
      return text.empty() ? Html("<td></td>") : Html(R"(<th scope="col">{}</th>)", text);
    };
    Html headings = render_heading(grid.label_heading);
    for (std::size_t column = 0; column < row.cells.size(); ++column)
      headings += render_heading(grid.format_heading(row, column));
    return rows += Html(R"(<tr class="headings">{}</tr>)", headings);
  }

  [[nodiscard]] Html render_table(std::size_t table_index) const {
    const paper::Grid& grid = context_.attachments.tables[table_index];
    Html rows;
    const paper::GridRow* previous = nullptr;
    for (const paper::GridRow& row : grid.rows) {
      if (previous == nullptr || previous->panel != row.panel) rows += render_panel_headings(grid, row);
      if (!row.group.empty() && (previous == nullptr || previous->group != row.group))
        rows += Html(R"(<tr><th colspan="{}" class="title">{}</th></tr>)", row.cells.size() + 1, row.group);
      rows += row.label.empty() ? Html("<tr><td></td>") : Html(R"(<tr><th scope="row">{}</th>)", row.label);
      for (const paper::GridCell& cell : row.cells) rows += Html("<td>{}</td>", render_cell_text(cell));
      rows += Html("</tr>\n");
      previous = &row;
    }
    return Html(
        R"(<figure class="passage" id="table-{0}"><figcaption>{1} <cite>{2}</cite></figcaption>)"
        R"(<div class="wide" tabindex="0" role="group" aria-label="{3}"><table class="printed">{4}</table></div>)"
        R"(<p class="quiet">{5}</p>{6}</figure>)"
        "\n",
        table_index, grid.caption.empty() ? grid.name : grid.caption, grid.location.describe(), grid.name,
        rows, grid.notes, render_difference_notes(context_, cell_indexes_.at(table_index)));
  }

  const ReportContext& context_;
  std::span<const std::size_t> indexes_;
  paper::Paper paper_;
  std::map<std::size_t, std::vector<std::size_t>> cell_indexes_;  // by table
  std::map<std::size_t, std::size_t> index_by_offset_;            // of cells, in the paper's text
};

Html render_mark_legend() {
  return Html(
      R"(<ul class="legend"><li><span class="mark confirmed">0.12</span> confirmed</li>)"
      R"(<li><span class="mark differs">0.12</span> differs</li>)"
      R"(<li><span class="mark unchecked">0.12</span> not checked</li>)"
      R"(<li><span class="mark confirmed flagged">0.12</span> needs caution</li>)"
      R"(<li><span class="mark unchecked other">12</span> not checked, and neither a table cell nor a statistic</li></ul>)");
}

}  // namespace

std::string find_exhibit_element_id(const ReportContext& context, std::string_view name,
                                    std::optional<std::size_t> page) {
  if (context.ledger.numbers.empty()) return "";
  if (const PageImage* image = context.find_page(page)) return fmt::format("page-{}", image->page);
  const auto& tables = context.attachments.tables;
  const auto table = std::ranges::find(tables, name, &paper::Grid::name);
  if (table == tables.end() || context.find_page(table->location.page) != nullptr) return "";
  const auto has_numbers = [](const paper::GridRow& row) {
    return std::ranges::any_of(row.cells, [](const paper::GridCell& cell) { return !cell.numbers.empty(); });
  };
  return std::ranges::any_of(table->rows, has_numbers) ? fmt::format("table-{}", table - tables.begin()) : "";
}

Html render_marked_paper(const ReportContext& context) {
  const Ledger& ledger = context.ledger;
  if (ledger.numbers.empty()) return {};
  std::map<std::size_t, std::vector<std::size_t>> indexes_by_page;
  std::vector<std::size_t> unplaced_indexes;
  for (std::size_t index = 0; index < ledger.numbers.size(); ++index) {
    const paper::SourceLocation& source = ledger.numbers[index].location.source;
    const PageImage* page = source.box ? context.find_page(source.page) : nullptr;
    (page != nullptr ? indexes_by_page[page->page] : unplaced_indexes).push_back(index);
  }
  Html section(R"(<section id="paper"><h2>The paper, marked up</h2>{})", render_mark_legend());
  for (const PageImage& page : context.attachments.pages)
    section += render_page(context, page, indexes_by_page[page.page]);
  if (!unplaced_indexes.empty()) {
    const bool is_pdf = ledger.paper && ledger.paper->summary.pages;
    section += Html(R"(<p class="quiet">{}</p>)",
                    is_pdf ? "These tables and sentences are on pages that could not be included as images."
                           : "These are the paper's tables, and its sentences that have numbers.");
    section += PassageRenderer(context, unplaced_indexes).render_passages();
  }
  return section += Html("</section>\n");
}

}  // namespace referee::audit
