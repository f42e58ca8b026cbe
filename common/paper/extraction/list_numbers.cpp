#include "paper/extraction/list_numbers.hpp"

#include <algorithm>
#include <ranges>

#include "core/base/parallel.hpp"
#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::paper {
namespace {

// A number to be listed. It is much smaller than its `InventoryEntry`, so it is cheaper to sort.
struct ListedNumber {
  ProseNumber number;
  NumberKind kind = NumberKind::prose;
  std::optional<GridPosition> cell;
  std::optional<std::size_t> result_index;
  const std::string* role = nullptr;
  bool is_omitted = false;  // it only prevents other readings of the same digits

  [[nodiscard]] std::size_t get_start() const { return number.span.start; }
};

std::vector<ListedNumber> list_cell_numbers(std::span<const Grid> tables) {
  std::vector<ListedNumber> listed;
  for (const auto& [grid, table] : std::views::zip(tables, std::views::iota(0UZ))) {
    for (const auto& [cells, row] :
         std::views::zip(grid.rows | std::views::transform(&GridRow::cells), std::views::iota(0UZ))) {
      for (std::size_t column = 0; column < cells.size(); ++column) {
        for (const auto& [number, index] : std::views::zip(cells[column].numbers, std::views::iota(0UZ)))
          listed.push_back(
              {{{number.start, number.end}}, NumberKind::cell, GridPosition{table, row, column, index}});
      }
    }
  }
  std::ranges::stable_sort(listed, {}, &ListedNumber::get_start);
  return listed;
}

// Returns the kind of a number that has no statistical name, or `nullopt` if it is not a result in its
// region.
std::optional<NumberKind> classify_unnamed_number(RegionKind region, std::string_view printed) {
  const bool is_decimal = printed.contains('.');
  switch (region) {
    case RegionKind::prose:
    case RegionKind::table_text: return NumberKind::prose;
    case RegionKind::table_body: return is_decimal ? std::optional(NumberKind::cell) : std::nullopt;
    case RegionKind::unparsed_row: return is_decimal ? NumberKind::cell : NumberKind::prose;
    case RegionKind::table_heading: return is_decimal ? std::optional(NumberKind::prose) : std::nullopt;
    default: return std::nullopt;
  }
}

// Returns whether `number` is a decimal after the name of a statistic, as in "the R-squared is 0.95".
bool is_named_in_words(const Paper& paper, TextSpan number) {
  constexpr std::size_t kMaxPhraseBytes = 90;
  if (!paper[number].contains('.')) return false;
  static const auto phrase = Regex::compile_jit(
      R"((?i)\b(?:R[- ^]?(?:2|squared?)|[Ftz][- ](?:statistic|value|ratio)|chi[- ]squared?|correlation|coefficient)"
      R"(|standard\s(?:error|deviation)|mean|median)(?:\s(?:[a-z-]+\s){0,6}?(?:is|was|equals)|\sof)\s(?:about\s|only\s)?$)");
  return static_cast<bool>(
      phrase.match(paper[{number.start - std::min(number.start, kMaxPhraseBytes), number.start}]));
}

std::vector<ListedNumber> list_unnamed_numbers(const Paper& paper, const TextRegions& regions,
                                               TextSpan chunk) {
  std::vector<ListedNumber> listed;
  for (ProseNumber& number : find_prose_numbers(paper.text, chunk)) {
    auto kind = classify_unnamed_number(regions.find_region(number.span.end - 1).kind, paper[number.span]);
    if (kind == NumberKind::prose && is_named_in_words(paper, number.span)) kind = NumberKind::statistic;
    if (kind) listed.push_back({std::move(number), *kind});
  }
  return listed;
}

// Returns `preferred` with those of `others` that overlap none of them. All are in text order.
std::vector<ListedNumber> merge_numbers(std::span<const ListedNumber> preferred,
                                        std::span<const ListedNumber> others) {
  std::vector<ListedNumber> merged;
  merged.reserve(preferred.size() + others.size());
  for (const ListedNumber& other : others) {
    for (; !preferred.empty() && preferred[0].get_start() < other.number.span.end;
         preferred = preferred.subspan(1))
      merged.push_back(preferred[0]);
    if (merged.empty() || merged.back().number.span.end <= other.get_start()) merged.push_back(other);
  }
  merged.append_range(preferred);
  return merged;
}

std::vector<ListedNumber> collect_numbers(const Paper& paper, const PaperScan& scan) {
  std::vector<ListedNumber> named;
  named.reserve(scan.statistic_numbers.size());
  for (const auto& [number, is_threshold] : scan.statistic_numbers)
    named.push_back({.number = number, .kind = NumberKind::statistic, .is_omitted = is_threshold});
  const std::vector<TextSpan> chunks = split_into_chunks(paper.text);
  std::vector<std::vector<ListedNumber>> unnamed(chunks.size());
  parallel_for(chunks.size(),
               [&](std::size_t i) { unnamed[i] = list_unnamed_numbers(paper, scan.regions, chunks[i]); });
  std::vector<ListedNumber> listed =
      merge_numbers(merge_numbers(list_cell_numbers(scan.tables), named),
                    unnamed | std::views::join | std::ranges::to<std::vector>());
  std::erase_if(listed, [](const ListedNumber& entry) { return entry.is_omitted; });
  for (const auto& [result, index] : std::views::zip(scan.results, std::views::iota(0UZ))) {
    for (const auto& [offset, role] : result.roles_by_offset) {
      const auto entry = std::ranges::lower_bound(listed, offset, {}, &ListedNumber::get_start);
      if (entry == listed.end() || entry->get_start() != offset || entry->result_index) continue;
      entry->result_index = index;
      entry->role = &role;
      if (entry->kind == NumberKind::prose) entry->kind = NumberKind::statistic;
    }
  }
  return listed;
}

// Returns `span` with a few entire words on each side.
TextSpan expand_to_nearby_words(std::string_view text, TextSpan span) {
  constexpr std::size_t kMaxContextBytes = 40;
  TextSpan context{span.start - std::min(span.start, kMaxContextBytes),
                   std::min(span.end + kMaxContextBytes, text.size())};
  while (context.start > 0 && context.start < span.start && !is_space(text[context.start - 1]))
    ++context.start;
  while (context.end < text.size() && context.end > span.end && !is_space(text[context.end])) --context.end;
  return context;
}

void fill_cell_entry(const Paper& paper, const Grid& grid, const GridPosition& position,
                     InventoryEntry& entry) {
  const GridRow& row = grid.rows[position.row];
  const CellNumber& number = row.cells[position.column].numbers[position.number];
  entry.text = number.text;
  entry.value = number.value;
  entry.relation = number.relation;
  entry.defect = number.defect;
  entry.is_ocr = number.is_ocr;
  const TextSpan span{number.start, number.end};
  entry.location = {.source = paper.make_location(span, span),
                    .table = grid.name,
                    .row = row.label,
                    .column = position.column + 1,
                    .heading = grid.format_heading(row, position.column)};
}

void fill_prose_entry(const Paper& paper, const PaperScan& scan, const ListedNumber& listed,
                      InventoryEntry& entry) {
  const auto& [span, relation, defect, comma_role] = listed.number;
  // The location of a result already has its sentence.
  entry.location.source =
      paper.make_location(span, listed.result_index ? span : expand_to_nearby_words(paper.text, span));
  entry.text = relation + entry.location.source.excerpt;
  if (!defect) entry.value = normalize_prose_number(paper[span], comma_role);
  entry.relation = relation;
  entry.defect = defect;
  entry.is_ocr = paper.find_source_entry(span.start).is_ocr;
  if (const auto table_index = scan.regions.find_region(span.end - 1).table_index)
    entry.location.table = scan.tables[*table_index].name;
}

}  // namespace

std::vector<InventoryEntry> list_numbers(const Paper& paper, const PaperScan& scan) {
  constexpr std::size_t kNumbersPerBatch = 2000;
  const std::vector<ListedNumber> listed = collect_numbers(paper, scan);
  std::vector<InventoryEntry> entries(listed.size());
  parallel_for((listed.size() + kNumbersPerBatch - 1) / kNumbersPerBatch, [&](std::size_t batch) {
    for (std::size_t i = batch * kNumbersPerBatch;
         i < std::min((batch + 1) * kNumbersPerBatch, listed.size()); ++i) {
      const ListedNumber& number = listed[i];
      InventoryEntry& entry = entries[i];
      entry.kind = number.kind;
      entry.cell = number.cell;
      entry.result = number.result_index;
      if (number.role != nullptr) entry.role = *number.role;
      if (number.cell) {
        fill_cell_entry(paper, scan.tables[number.cell->table], *number.cell, entry);
      } else {
        fill_prose_entry(paper, scan, number, entry);
      }
    }
  });
  return entries;
}

}  // namespace referee::paper
