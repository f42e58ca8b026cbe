#include "editable_table.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"
#include "data/formats/text_column.hpp"
#include "data/formats/whitespace.hpp"
#include "data/parsing/csv_scanner.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxSampledRows = 20'000;

std::optional<double> parse_cell_number(std::string_view text) {
  return text.contains(',') ? data::parse_plain_number(replace_all(text, ",", "."))
                            : data::parse_plain_number(text);
}

// A low-discrepancy sequence: it selects about a third of any group, and the same rows in every file.
bool is_row_selected(std::size_t row) {
  return std::fmod(static_cast<double>(row + 2) * 0.6180339887, 1.0) < 0.36;
}

// Whether a script could read these whitespace-separated rows by column position: they are padded, or all
// have one length.
bool is_aligned(std::string_view body) {
  std::set<std::size_t> line_lengths;
  const char line_separator = body.contains('\n') ? '\n' : '\r';
  for (const auto line : split(body, line_separator)) {
    if (!trim(line).empty()) line_lengths.insert(trim(line).size());
  }
  return line_lengths.size() == 1 || body.contains("  ") || body.contains("\n ");
}

}  // namespace

EditableTable::EditableTable(std::string name, std::string bytes, const data::ColumnSelection& selection)
    : name_(std::move(name)), size_(bytes.size()), text_(std::move(bytes)) {
  if (get_lowercase_extension(name_) == ".dta") {
    layout_.header = data::Header(stata_.emplace(text_).names);
    layout_.column_count = layout_.header.get_names().size();
    return;
  }
  // Cells cannot be located by single bytes in UTF-16, or in a binary file under a text file's name.
  if (text_.contains('\0'))
    throw make_input_error("data.not_text", fmt::format("{} contains NUL bytes", name_),
                           "save it as UTF-8 text");
  text_.append(data::kTextPadding + 1, '\n');
  const auto start = std::string_view(text_).substr(0, std::min(size_ + 1, std::size_t{1} << 20));
  if (auto whitespace = data::find_whitespace_layout(start, selection)) {
    layout_.column_count = whitespace->header.get_names().size();
    layout_.header = std::move(whitespace->header);
    layout_.body_offset = std::min(whitespace->body_offset, size_);
    is_whitespace_separated_ = true;
    may_be_fixed_width_ =
        is_aligned(std::string_view(text_).substr(layout_.body_offset, size_ - layout_.body_offset));
    return;
  }
  layout_ = data::detect_csv_layout(start, selection);
}

template <class Visit>
void EditableTable::scan_rows(std::size_t max_rows, const Visit& visit) const {
  const std::size_t body_offset = std::min(layout_.body_offset, size_);
  if (is_whitespace_separated_) {
    auto body = std::string_view(text_).substr(body_offset, size_ - body_offset);
    for (std::size_t row = 0; !body.empty() && row < max_rows; ++row) {
      auto fields = data::consume_whitespace_fields(body);
      if (fields.size() != layout_.column_count) fields.clear();
      visit(row, std::span<const std::string_view>(fields));
    }
    return;
  }
  const auto body = std::string_view(text_).substr(body_offset, size_ + 1 - body_offset);
  data::Indexes starts(body.size() + 2);
  data::CsvScanner scanner(body, layout_.delimiter);
  std::vector<std::string_view> fields;
  for (std::size_t row = 0; !scanner.is_at_end() && row < max_rows; ++row) {
    fields.resize(scanner.scan_record(starts.data()));
    for (std::size_t column = 0; column < fields.size(); ++column) {
      fields[column] = body.substr(starts[column], starts[column + 1] - starts[column] - 1);
      if (fields[column].ends_with('\r')) fields[column].remove_suffix(1);
    }
    visit(row, std::span<const std::string_view>(fields));
  }
}

void EditableTable::index_cells(std::size_t max_rows) const {
  if (stata_ || max_rows <= max_indexed_rows_) return;
  max_indexed_rows_ = max_rows;
  cells_by_column_.assign(layout_.header.get_names().size(), {});
  scan_rows(max_rows, [&](std::size_t row, std::span<const std::string_view> fields) {
    for (auto&& [cells, field] : std::views::zip(cells_by_column_, fields)) {
      if (field.empty()) continue;
      cells.push_back({static_cast<std::uint32_t>(row),
                       static_cast<std::uint32_t>(field.data() - text_.data()),
                       static_cast<std::uint32_t>(field.size())});
    }
  });
}

template <class Visit>
void EditableTable::visit_cells(std::size_t column, std::size_t max_rows, const Visit& visit) const {
  for (std::size_t row = 0; stata_ && row < std::min(stata_->row_count, max_rows); ++row) {
    const auto& variable = stata_->variables[column];
    const auto raw = std::string_view(text_).substr(
        stata_->data_offset + (row * stata_->row_bytes) + variable.offset, variable.bytes);
    if (const auto number = StataLayout::parse_value(variable, raw)) visit(row, raw, number);
  }
  if (stata_) return;
  std::string buffer;
  const auto visit_field = [&](std::size_t row, std::string_view raw) {
    if (const auto text = data::unquote_field(raw, buffer); !data::is_missing_value_text(text))
      visit(row, raw, parse_cell_number(text));
  };
  if (max_rows > max_indexed_rows_ || column >= cells_by_column_.size())
    return scan_rows(max_rows, [&](std::size_t row, std::span<const std::string_view> fields) {
      if (column < fields.size()) visit_field(row, fields[column]);
    });
  for (const CellLocation& cell : cells_by_column_[column]) {
    if (cell.row >= max_rows) break;
    visit_field(cell.row, std::string_view(text_).substr(cell.offset, cell.size));
  }
}

std::optional<std::size_t> EditableTable::find_column_by_name(const std::string& name) const {
  const auto indices = layout_.header.find_indexes(name);
  return indices.size() == 1 ? std::optional(indices[0]) : std::nullopt;
}

std::optional<std::size_t> EditableTable::find_column_by_values(std::span<const double> values) const {
  std::set<float> targets;
  for (std::size_t i = 0; i < values.size() && targets.size() < 50; ++i) {
    if (std::isfinite(values[i])) targets.insert(static_cast<float>(values[i]));
  }
  index_cells(kMaxSampledRows);
  std::optional<std::size_t> best;
  std::size_t min_distinct_count = SIZE_MAX;
  for (std::size_t column = 0;
       column < std::min<std::size_t>(layout_.column_count, 300) && targets.size() > 3; ++column) {
    std::set<float> column_values;
    visit_cells(column, kMaxSampledRows,
                [&](std::size_t /*row*/, std::string_view /*raw*/, std::optional<double> number) {
                  if (number) column_values.insert(static_cast<float>(*number));
                });
    // Prefer the column with the fewest distinct values, since a column of row numbers contains every small
    // count.
    if (!is_key_column(column) &&
        10 * std::ranges::count_if(targets, [&](float value) { return column_values.contains(value); }) >=
            9 * std::ssize(targets) &&
        column_values.size() < min_distinct_count) {
      best = column;
      min_distinct_count = column_values.size();
    }
  }
  return best;
}

bool EditableTable::may_hold_stored_results() const {
  static const Regex result_name(kResultColumnPattern);
  std::size_t row_count = 0;
  const auto& names = layout_.header.get_names();
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (result_name.search(to_utf8(names[column]))) return true;
    if (row_count >= kMinDataRowCount) continue;
    visit_cells(column, kMaxSampledRows,
                [&](std::size_t row, std::string_view /*raw*/, std::optional<double> /*number*/) {
                  row_count = std::max(row_count, row + 1);
                });
  }
  return row_count < kMinDataRowCount;
}

std::optional<DataChange> EditableTable::change_column(std::size_t column) {
  return change_cells(column, false, [](double /*value*/) { return false; });
}

std::optional<DataChange> EditableTable::change_cells(std::size_t column, bool changes_extremes,
                                                      const CellPredicate& is_protected) {
  if (!changed_.insert(column).second) return std::nullopt;
  std::vector<std::pair<double, std::string_view>> sample;
  visit_cells(column, kMaxSampledRows,
              [&](std::size_t /*row*/, std::string_view raw, std::optional<double> number) {
                sample.emplace_back(number.value_or(0), raw);
              });
  if (sample.empty()) return std::nullopt;
  std::ranges::sort(sample);
  const auto& high = sample[(sample.size() - 1) * 9 / 10];
  const auto& upper_quartile = sample[(sample.size() - 1) * 3 / 4];
  const auto replacement = changes_extremes && upper_quartile.first > sample[sample.size() / 2].first
                               ? upper_quartile
                           : high == sample[sample.size() / 2] ? sample.back()
                                                               : high;
  const std::string_view value = replacement.second;
  DataChange change{name_, to_utf8(layout_.header.get_names()[column])};
  visit_cells(column, SIZE_MAX, [&](std::size_t row, std::string_view raw, std::optional<double> number) {
    // An extreme value that many rows share, as in a dummy, is not changed, or the column could become
    // constant.
    const std::size_t tail = (sample.size() / 10) + 1;
    const bool is_extreme =
        changes_extremes && number && sample.size() > 2 * tail &&
        (*number < sample[tail].first || *number > sample[sample.size() - 1 - tail].first);
    if ((!is_row_selected(row) && !is_extreme) || (number && is_protected(*number)) || raw == value ||
        (may_be_fixed_width_ && raw.size() != value.size()))
      return;
    edits_.push_back({static_cast<std::uint32_t>(raw.data() - text_.data()),
                      static_cast<std::uint32_t>(raw.size()), value});
    ++change.row_count;
  });
  return change.row_count > 0 ? std::optional(change) : std::nullopt;
}

// Keys are not changed, because a join or an assertion in the code would fail on a duplicate.
bool EditableTable::is_key_column(std::size_t column) const {
  static const Regex key_name(R"((?i)^(?:|\.\.\.1|index|key|name)$|(?:^|[_. ])id$|(?-i:[a-z](?:Id|ID))$)");
  if (!key_name.search(layout_.header.get_names()[column])) return false;
  std::set<std::string_view> values;
  std::size_t count = 0;
  visit_cells(column, kMaxSampledRows,
              [&](std::size_t /*row*/, std::string_view raw, std::optional<double> /*number*/) {
                values.insert(raw);
                ++count;
              });
  return values.size() == count;
}

bool EditableTable::change_all_columns(const CellPredicate& is_protected) {
  index_cells(SIZE_MAX);
  for (std::size_t column = 0; column < layout_.header.get_names().size(); ++column) {
    if (!is_key_column(column)) change_cells(column, true, is_protected);
  }
  return !edits_.empty();
}

std::string EditableTable::serialize_with_changes() {
  std::ranges::sort(edits_, {}, &Edit::offset);
  std::string bytes;
  std::size_t copied_bytes = 0;
  for (const Edit& edit : edits_) {
    bytes.append(text_, copied_bytes, edit.offset - copied_bytes).append(edit.replacement);
    copied_bytes = edit.offset + edit.size;
  }
  return bytes.append(text_, copied_bytes, size_ - copied_bytes);
}

}  // namespace referee::audit
