#include "audit/alignment/table_views.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "audit/alignment/grid_slots.hpp"

namespace referee::audit::alignment {
namespace {

struct SlotNumber {
  std::size_t row = 0;
  std::size_t slot = 0;
  MatrixEntry entry;  // without its position
};

class ViewBuilder {
 public:
  ViewBuilder(const PaperNumbers& paper, const paper::Grid& grid, std::span<const std::size_t> numbers,
              LabelCache& labels)
      : grid_(grid), labels_(labels), slots_(list_slots(grid)), hints_(slots_.size()) {
    TransformationSet table_transformations;
    table_transformations.add_stated(grid.caption + "\n" + grid.notes + "\n" + grid.label_heading);
    std::unordered_map<std::string, TransformationSet> transformations_by_text;
    for (const std::size_t index : numbers) {
      const paper::InventoryEntry& number = paper.numbers[index];
      const auto value = parse_value(number.value, number.relation);
      if (!value || number.defect || !number.cell) continue;
      const paper::GridRow& row = grid.rows[number.cell->row];
      const paper::GridCell& cell = row.cells[number.cell->column];
      const std::size_t slot =
          find_slot(slots_, number.cell->column, make_slot_key(cell, number.cell->number));
      MatrixEntry entry{
          .value = *value, .origin = index, .digits = count_digits(*value), .allowed = table_transformations};
      const std::array<std::string, 4> texts{
          row.group + " " + row.label, format_column_label(get_row_headings(grid, row), number.cell->column),
          row.panel < grid.panels.size() ? grid.panels[row.panel].title : "",
          std::string(cell.text.contains('%') ? "%" : "")};
      for (const std::string& text : texts) {
        const auto [stated, is_new] = transformations_by_text.try_emplace(text);
        if (is_new) stated->second.add_stated(text);
        entry.allowed.add_all(stated->second);
      }
      if (cell.numbers.size() > 1) entry.part = number.cell->number == 0 ? CellPart::first : CellPart::later;
      if (labels_.get_label(row.label).quantity == Quantity::n)
        entry.digits = std::min(entry.digits, kSampleSizeDigits);
      if (hints_[slot] == Quantity::unknown) hints_[slot] = get_role_quantity(number.role);
      numbers_.push_back({number.cell->row, slot, entry});
    }
  }

  TableViews build_views() {
    discount_progressions();
    TableViews views;
    std::vector<const SlotNumber*> all_numbers;
    all_numbers.reserve(numbers_.size());
    for (const SlotNumber& number : numbers_) all_numbers.push_back(&number);
    views.wide = build_wide(all_numbers);
    if (std::ranges::any_of(slots_, &GridSlot::is_secondary)) {
      views.stacked = build_stacked();
      views.cells = build_cells();
    }
    views.group_by_column = group_columns();
    std::vector<std::vector<const SlotNumber*>> groups(slots_.empty() ? 0 : views.group_by_column.back() + 1);
    for (const SlotNumber& number : numbers_)
      groups[views.group_by_column[slots_[number.slot].column]].push_back(&number);
    for (const auto& group : groups) views.groups.push_back(build_wide(group));
    return views;
  }

 private:
  // Ranks, years and percentile levels are the same in unrelated tables, so their agreement is little
  // evidence.
  void discount_progressions() {
    constexpr std::size_t kMinLength = 5;
    std::vector<std::vector<MatrixEntry*>> columns(slots_.size());
    for (SlotNumber& number : numbers_) columns[number.slot].push_back(&number.entry);
    for (const std::vector<MatrixEntry*>& column : columns) {
      const auto get_step = [&](std::size_t i) {
        return column[i]->value.center - column[i - 1]->value.center;
      };
      for (std::size_t i = 2, length = 2; i < column.size(); ++i) {
        length = get_step(i) > 0 && std::abs(get_step(i) - get_step(i - 1)) < 1e-9 ? length + 1 : 2;
        if (length < kMinLength) continue;
        for (MatrixEntry* entry : std::span(column).subspan(i + 1 - kMinLength, kMinLength))
          entry->digits = std::min(entry->digits, 0.25);
      }
    }
  }

  // Returns the lowest heading of `column` that names a quantity, or else all of its headings.
  const Label& get_column_label(std::size_t column) {
    // A heading that differs between panels describes no entire column.
    const paper::ColumnHeadings& headings = grid_.panels.empty() ? grid_.headings : grid_.panels[0].headings;
    const std::string text = format_column_label(headings, column);
    if (std::ranges::any_of(grid_.panels, [&](const auto& panel) {
          return format_column_label(panel.headings, column) != text;
        }))
      return labels_.get_label("");
    if (column < headings.size()) {
      for (std::size_t level = headings[column].size(); level-- > 0;) {
        const Label& label = labels_.get_label(headings[column][level]);
        if (label.quantity != Quantity::unknown) return label;
      }
    }
    return labels_.get_label(text);
  }

  std::vector<std::size_t> group_columns() {
    std::vector<std::size_t> groups(slots_.empty() ? 0 : slots_.back().column + 1);
    std::vector<std::string> group_keys;
    for (std::size_t column = 0, group = 0; column < groups.size(); ++column) {
      const Label& label = get_column_label(column);
      const bool is_interval = std::ranges::contains(label.words, "ci") || label.key.contains("interval");
      const std::string key = is_interval && label.quantity == Quantity::unknown ? "interval" : label.key;
      const bool is_continuation =
          is_interval || (label.quantity != Quantity::unknown && label.quantity != Quantity::estimate);
      if (column > 0 && (!is_continuation || std::ranges::contains(group_keys, key))) {
        ++group;
        group_keys.clear();
      }
      group_keys.push_back(key);
      groups[column] = group;
    }
    return groups;
  }

  MatrixLine make_slot_line(const std::string& text, std::size_t slot, std::size_t parent,
                            std::size_t section) {
    Quantity hint = hints_[slot];
    if (hint == Quantity::unknown && slots_[slot].key.empty()) hint = Quantity::estimate;
    if (hint == Quantity::unknown && slots_[slot].key == "1(") hint = Quantity::std_error;
    return {.label = &labels_.get_label(format_slot_label(text, slots_[slot])),
            .hint = hint,
            .section = section,
            .parent = parent,
            .is_secondary = slots_[slot].is_secondary};
  }

  MatrixLine make_row_line(std::size_t row) {
    return {.label = &labels_.get_label(format_row_label(grid_.rows[row])),
            .section = grid_.rows[row].panel,
            .parent = row};
  }

  // `get_keys` maps a number to its row's and its column's sort keys, and `make_line` makes a line from its
  // axis and first number.
  using LineKey = std::array<std::size_t, 2>;
  static Matrix build_matrix(std::span<const SlotNumber* const> numbers, const auto& get_keys,
                             const auto& make_line) {
    Matrix matrix;
    for (const SlotNumber* number : numbers) matrix.entries.push_back(number->entry);
    for (const std::size_t axis : {kRowAxis, kColumnAxis}) {
      std::map<LineKey, std::vector<std::size_t>> lines;
      for (std::size_t i = 0; i < numbers.size(); ++i) lines[get_keys(*numbers[i]).at(axis)].push_back(i);
      for (const auto& [key, indexes] : lines) {
        for (const std::size_t index : indexes)
          matrix.entries[index].position.at(axis) = matrix.lines.at(axis).size();
        matrix.lines.at(axis).push_back(make_line(axis, *numbers[indexes[0]]));
      }
    }
    matrix.build_index();
    return matrix;
  }

  Matrix build_wide(std::span<const SlotNumber* const> numbers) {
    return build_matrix(
        numbers,
        [](const SlotNumber& number) { return std::array{LineKey{number.row, 0}, LineKey{number.slot, 0}}; },
        [&](std::size_t axis, const SlotNumber& number) {
          const std::size_t column = slots_[number.slot].column;
          return axis == kRowAxis ? make_row_line(number.row)
                                  : make_slot_line(get_column_label(column).text, number.slot, column, 0);
        });
  }

  // Returns all numbers, and for each slot the first slot with the same key.
  [[nodiscard]] std::pair<std::vector<const SlotNumber*>, std::vector<std::size_t>> list_numbers_and_keys()
      const {
    std::pair<std::vector<const SlotNumber*>, std::vector<std::size_t>> result;
    for (const SlotNumber& number : numbers_) result.first.push_back(&number);
    std::unordered_map<std::string, std::size_t> first_slots;
    for (const GridSlot& slot : slots_)
      result.second.push_back(first_slots.try_emplace(slot.key, result.second.size()).first->second);
    return result;
  }

  Matrix build_stacked() {
    const auto [numbers, keys] = list_numbers_and_keys();
    return build_matrix(
        numbers,
        [&](const SlotNumber& number) {
          return std::array{LineKey{number.row, keys[number.slot]}, LineKey{slots_[number.slot].column, 0}};
        },
        [&](std::size_t axis, const SlotNumber& number) {
          const std::size_t column = slots_[number.slot].column;
          const paper::GridRow& row = grid_.rows[number.row];
          return axis == kRowAxis ? make_slot_line(format_row_label(row), number.slot, number.row, row.panel)
                                  : MatrixLine{.label = &get_column_label(column), .parent = column};
        });
  }

  Matrix build_cells() {
    const auto [numbers, keys] = list_numbers_and_keys();
    return build_matrix(
        numbers,
        [&](const SlotNumber& number) {
          return std::array{LineKey{slots_[number.slot].column, number.row}, LineKey{keys[number.slot], 0}};
        },
        [&](std::size_t axis, const SlotNumber& number) {
          if (axis == kColumnAxis) return make_slot_line("", number.slot, 0, 0);
          MatrixLine line = make_row_line(number.row);
          line.section = slots_[number.slot].column;
          line.parent = (line.section * grid_.rows.size()) + number.row;
          return line;
        });
  }

  const paper::Grid& grid_;
  LabelCache& labels_;
  std::vector<GridSlot> slots_;
  std::vector<Quantity> hints_;  // by slot
  std::vector<SlotNumber> numbers_;
};

}  // namespace

TableViews make_table_views(const PaperNumbers& paper, const paper::Grid& grid,
                            std::span<const std::size_t> numbers, LabelCache& labels) {
  return ViewBuilder(paper, grid, numbers, labels).build_views();
}

Quantity get_role_quantity(const std::optional<std::string>& role) {
  return role ? parse_label(*role).quantity : Quantity::unknown;
}

const paper::ColumnHeadings& get_row_headings(const paper::Grid& grid, const paper::GridRow& row) {
  return row.panel < grid.panels.size() ? grid.panels[row.panel].headings : grid.headings;
}

}  // namespace referee::audit::alignment
