#include "audit/alignment/convert_document.hpp"

#include <algorithm>

#include "audit/alignment/grid_slots.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"
#include "paper/document/number_text.hpp"
#include "paper/tables/read_grids.hpp"

namespace referee::audit::alignment {
namespace {

// A larger table is data.
constexpr std::size_t kMaxOutputCells = 200'000;
constexpr std::size_t kMaxTextNumbers = 20'000;
constexpr std::size_t kTextContextBytes = 160;

class DocumentConverter {
 public:
  DocumentConverter(const paper::Paper& document, const DocumentOrigin& origin)
      : document_(document), origin_(origin) {}

  [[nodiscard]] std::optional<ComputedTable> convert_grid(const paper::Grid& grid) const {
    static const Regex numeric_label(R"(^-?\d*\.?\d+$)");
    const std::vector<GridSlot> slots = list_slots(grid);
    if (slots.size() * grid.rows.size() > kMaxOutputCells) return std::nullopt;
    // The paper's reader may take the same first column for values.
    const bool has_numeric_labels = std::ranges::all_of(
        grid.rows, [](const auto& row) { return numeric_label.search(row.label).has_value(); });
    const std::size_t first_column = has_numeric_labels ? 1 : 0;
    ComputedTable table{.name = grid.caption, .file = origin_.file, .line = find_line(grid.location.start)};
    if (has_numeric_labels) table.columns.push_back(grid.label_heading);
    for (const GridSlot& slot : slots)
      table.columns.push_back(format_slot_label(format_column_label(grid.headings, slot.column), slot));
    for (const paper::GridRow& grid_row : grid.rows) {
      ComputedRow row{format_row_label(grid_row),
                      {},
                      std::vector<std::string>(table.columns.size()),
                      find_line(grid_row.start)};
      row.values.resize(table.columns.size());
      if (has_numeric_labels) set_value(row, 0, grid_row.label, "", grid_row.start);
      for (std::size_t column = 0; column < grid_row.cells.size(); ++column) {
        const paper::GridCell& cell = grid_row.cells[column];
        for (std::size_t i = 0; i < cell.numbers.size(); ++i) {
          const paper::CellNumber& number = cell.numbers[i];
          if (!number.is_ocr)
            set_value(row, first_column + find_slot(slots, column, make_slot_key(cell, i)), number.value,
                      number.relation, number.start);
        }
      }
      if (has_value(row)) table.rows.push_back(std::move(row));
    }
    return table.rows.empty() ? std::nullopt : std::optional(std::move(table));
  }

  // `excluded` is sorted by start.
  [[nodiscard]] std::optional<ComputedTable> convert_text(std::span<const paper::TextSpan> excluded) const {
    static const auto pattern = Regex::compile_jit(
        R"((?:([<>])=?\s*)?((?:(?<![\w)\]-])-)?(?:\d+(?:,\d{3}(?!\d))*(?:\.\d+)?|(?<![\w.])\.\d+)(?:e[-+]\d+)?))");
    ComputedTable table{.kind = ComputedKind::text, .file = origin_.file, .columns = {"value"}};
    std::size_t previous_end = 0;
    for (auto match = pattern.match(document_.text); match && table.rows.size() < kMaxTextNumbers;
         match = pattern.match(document_.text, match.get_end())) {
      while (!excluded.empty() && excluded[0].end <= match.get_start(2)) excluded = excluded.subspan(1);
      if (!excluded.empty() && excluded[0].start <= match.get_start(2)) continue;
      ComputedRow& row = table.rows.emplace_back(extract_context(previous_end, match.get_start()),
                                                 std::vector<std::optional<double>>(1),
                                                 std::vector<std::string>(1), find_line(match.get_start(2)));
      if (!document_.find_source_entry(match.get_start(2)).is_ocr)
        set_value(row, 0, paper::normalize_number(match[2]), match[1], match.get_start(2));
      previous_end = match.get_end();
    }
    if (std::ranges::none_of(table.rows, has_value)) return std::nullopt;
    table.rows.push_back({.label = extract_context(previous_end, document_.text.size())});
    return table;
  }

 private:
  static bool has_value(const ComputedRow& row) {
    return std::ranges::any_of(row.values, [](const auto& value) { return value.has_value(); });
  }

  // Returns the text from `start` to `end`, without its middle if it is long.
  [[nodiscard]] std::string extract_context(std::size_t start, std::size_t end) const {
    const std::string_view text = document_[{start, end}];
    if (text.size() <= 2 * kTextContextBytes) return collapse_whitespace(to_utf8(text));
    return collapse_whitespace(to_utf8(fmt::format("{} … {}", text.substr(0, kTextContextBytes),
                                                   text.substr(text.size() - kTextContextBytes))));
  }

  [[nodiscard]] std::optional<std::size_t> find_line(std::size_t offset) const {
    if (!origin_.has_lines || document_.summary.pages) return std::nullopt;
    return origin_.line_offset + document_.find_source_entry(offset).page_or_line;
  }

  void set_value(ComputedRow& row, std::size_t column, const std::string& digits, std::string_view relation,
                 std::size_t offset) const {
    const auto line = find_line(offset);
    if (digits.empty() || !row.printed ||
        (line && origin_.echoed_lines != nullptr && origin_.echoed_lines->contains(*line)))
      return;
    row.values[column] = paper::parse_normalized_number(digits);
    (*row.printed)[column] = std::string(relation) + digits;
  }

  const paper::Paper& document_;
  const DocumentOrigin& origin_;
};

}  // namespace

std::vector<ComputedTable> convert_document(const paper::Paper& document, const DocumentOrigin& origin) {
  std::vector<ComputedTable> tables;
  if (document.source_map.empty()) return tables;
  const DocumentConverter converter(document, origin);
  std::vector<paper::TextSpan> cell_spans;
  for (const paper::Grid& grid : paper::read_grids(document)) {
    if (auto table = converter.convert_grid(grid)) tables.push_back(std::move(*table));
    cell_spans.append_range(grid.body_spans);
    cell_spans.append_range(grid.heading_spans);
  }
  std::ranges::sort(cell_spans, {}, &paper::TextSpan::start);
  if (auto text = converter.convert_text(cell_spans)) tables.push_back(std::move(*text));
  return tables;
}

}  // namespace referee::audit::alignment
