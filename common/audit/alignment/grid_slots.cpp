#include "audit/alignment/grid_slots.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::audit::alignment {
namespace {

// Further numbers of a cell share one slot, which bounds the number of slots.
constexpr std::size_t kMaxCellNumbers = 16;

}  // namespace

std::string make_slot_key(const paper::GridCell& cell, std::size_t index) {
  if (index >= kMaxCellNumbers) return "+";
  const paper::CellNumber& number = cell.numbers[index];
  if (index == 0) return "";
  const auto ordinal = std::ranges::count_if(
      std::span(cell.numbers).subspan(1, index),
      [&](const auto& other) { return other.bracket == number.bracket && other.name == number.name; });
  return fmt::format("{}{}{}", ordinal, number.bracket, number.name);
}

std::vector<GridSlot> list_slots(const paper::Grid& grid) {
  std::vector<std::vector<std::string>> keys;
  for (const paper::GridRow& row : grid.rows) {
    keys.resize(std::max(keys.size(), row.cells.size()));
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      for (std::size_t index = 0; index < row.cells[column].numbers.size(); ++index) {
        std::string key = make_slot_key(row.cells[column], index);
        if (!std::ranges::contains(keys[column], key)) keys[column].push_back(std::move(key));
      }
    }
  }
  std::vector<GridSlot> slots;
  for (std::size_t column = 0; column < keys.size(); ++column) {
    for (const std::string& key : keys[column]) slots.push_back({column, key, !key.empty()});
  }
  return slots;
}

std::size_t find_slot(std::span<const GridSlot> slots, std::size_t column, const std::string& key) {
  const auto first = std::ranges::lower_bound(slots, column, {}, &GridSlot::column);
  return static_cast<std::size_t>(std::ranges::find(first, slots.end(), key, &GridSlot::key) - slots.begin());
}

std::string format_slot_label(const std::string& label, const GridSlot& slot) {
  if (!slot.is_secondary) return label;
  return std::string(trim(fmt::format("{} sub{}", label, slot.key)));
}

bool is_secondary_slot_label(std::string_view label) {
  static const Regex suffix(R"((?:^| )sub\d+[(\[]?\S*$)");
  return suffix.search(label).has_value();
}

std::string format_column_label(const paper::ColumnHeadings& headings, std::size_t column) {
  if (column >= headings.size()) return "";
  std::vector<std::string> parts = headings[column];
  std::erase_if(parts, [](const std::string& part) {
    return part.empty() ||
           (part.starts_with('(') && part.find_first_not_of("()0123456789") == std::string::npos);
  });
  return join(parts.empty() ? headings[column] : parts, " ");
}

std::string format_row_label(const paper::GridRow& row) {
  std::string label = row.label.empty() ? row.group : row.label;
  for (const paper::GridCell& cell : row.cells) {
    if (cell.numbers.empty() && std::ranges::any_of(cell.text, is_letter) && cell.text != "NA")
      label += (label.empty() ? "" : " ") + cell.text;
  }
  return label;
}

}  // namespace referee::audit::alignment
