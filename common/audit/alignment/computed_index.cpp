#include "audit/alignment/computed_index.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "audit/alignment/derived_values.hpp"
#include "audit/alignment/grid_slots.hpp"

namespace referee::audit::alignment {
namespace {

constexpr double kUnlimitedDigits = 10;
constexpr std::size_t kMaxValueMatches = 4000;
constexpr std::size_t kMaxRecordScalars = 16;

double get_max_digits(Quantity quantity) {
  return quantity == Quantity::n || quantity == Quantity::df || quantity == Quantity::df2 ? kSampleSizeDigits
                                                                                          : kUnlimitedDigits;
}

// Appends entries to a matrix, and adds a column for each new name.
class NamedColumnWriter {
 public:
  NamedColumnWriter(Matrix& matrix, LabelCache& labels) : matrix_(matrix), labels_(labels) {}

  void add_entry(std::size_t row, const std::string& name, Quantity hint, MatrixEntry entry) {
    auto& columns = matrix_.lines[kColumnAxis];
    const Label& label = labels_.get_label(name);
    const auto [found, is_new] = columns_.try_emplace(&label, columns.size());
    if (is_new) columns.push_back({.label = &label, .hint = hint, .section = columns.size()});
    entry.position = {row, found->second};
    // Fractional degrees of freedom are specific to one test.
    if (entry.value.center == std::round(entry.value.center))
      entry.digits = std::min(entry.digits, get_max_digits(get_line_quantity(columns[found->second])));
    matrix_.entries.push_back(entry);
  }

 private:
  Matrix& matrix_;
  LabelCache& labels_;
  std::unordered_map<const Label*, std::size_t> columns_;
};

Matrix make_output_matrix(const ComputedTable& table, std::size_t index, LabelCache& labels) {
  Matrix matrix;
  std::vector<CellPart> parts;
  for (const std::string& column : table.columns) {
    matrix.lines[kColumnAxis].push_back({.label = &labels.get_label(column)});
    parts.push_back(is_secondary_slot_label(column) ? CellPart::later : CellPart::unknown);
  }

  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    matrix.lines[kRowAxis].push_back({.label = &labels.get_label(table.rows[row].label)});
    for (std::size_t column = 0; column < std::min(table.columns.size(), table.rows[row].values.size());
         ++column) {
      if (const auto value = get_computed_value(table.rows[row], column))
        matrix.entries.push_back(
            {{row, column}, *value, index, row, kUnlimitedDigits, {}, false, parts[column]});
    }
  }
  return matrix;
}

// Consecutive terms with a common prefix are the levels of a factor, which papers seldom print if they are
// many.
void set_level_counts(std::span<MatrixLine> terms) {
  constexpr std::size_t kPrefixLength = 4;
  constexpr std::ptrdiff_t kMinLevelCount = 12;
  const auto has_same_prefix = [](const MatrixLine& first, const MatrixLine& second) {
    return first.label->text.compare(0, kPrefixLength, second.label->text, 0, kPrefixLength) == 0;
  };
  for (const auto levels : terms | std::views::chunk_by(has_same_prefix)) {
    if (std::ssize(levels) < kMinLevelCount) continue;
    for (MatrixLine& level : levels) level.level_count = levels.size();
  }
}

// Returns the matrix of a fit's rows, with derived columns but no scalars.
Matrix make_fit_matrix(const ComputedTable& table, std::size_t index, LabelCache& labels,
                       ValueDeriver& deriver) {
  Matrix matrix;
  NamedColumnWriter writer(matrix, labels);
  std::vector<Quantity> quantities;
  quantities.reserve(table.columns.size());
  for (const std::string& column : table.columns) quantities.push_back(labels.get_label(column).quantity);
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    matrix.lines[kRowAxis].push_back({.label = &labels.get_label(table.rows[row].label)});
    for (std::size_t column = 0; column < std::min(table.columns.size(), table.rows[row].values.size());
         ++column) {
      const auto value = get_computed_value(table.rows[row], column);
      if (value && quantities[column] != Quantity::term_sd)
        writer.add_entry(row, table.columns[column], Quantity::unknown,
                         {{}, *value, index, row, kUnlimitedDigits});
    }
    for (const DerivedValue& derived : deriver.derive_values(table, quantities, row))
      writer.add_entry(row, derived.name, derived.quantity,
                       {{}, {derived.value}, index, row, kUnlimitedDigits, {}, true});
  }
  set_level_counts(matrix.lines[kRowAxis]);

  return matrix;
}

struct Scalar {
  const Label* label;
  MatrixEntry entry;
};

std::vector<Scalar> list_scalars(const ComputedTable& table, std::size_t index, LabelCache& labels) {
  std::vector<Scalar> scalars;
  if (!table.model || !table.model->statistics) return scalars;
  for (const auto& [name, value] : *table.model->statistics) {
    if (!value || !std::isfinite(*value)) continue;
    const Label& label = labels.get_label(name);
    const Quantity quantity = name.contains("df") ? Quantity::df : label.quantity;
    scalars.push_back({&label, {{}, {*value}, index, kNoIndex, get_max_digits(quantity)}});
  }
  return scalars;
}

void add_scalar_rows(Matrix& matrix, std::span<const Scalar> scalars) {
  const auto& columns = matrix.lines[kColumnAxis];
  if (columns.empty()) return;
  const auto estimates = std::ranges::find(columns, Quantity::estimate, get_line_quantity);
  const auto column = static_cast<std::size_t>(estimates == columns.end() ? 0 : estimates - columns.begin());
  for (const Scalar& scalar : scalars) {
    const std::size_t row = matrix.lines[kRowAxis].size();
    matrix.lines[kRowAxis].push_back({.label = scalar.label, .section = row + 1});
    matrix.entries.push_back(scalar.entry);
    matrix.entries.back().position = {row, column};
  }
}

class RecordsBuilder {
 public:
  RecordsBuilder(Matrix& records, LabelCache& labels)
      : records_(records), labels_(labels), writer_(records, labels) {}

  void add_fit(const ComputedTable& table, std::size_t index, const Matrix& fit,
               std::span<const Scalar> scalars) {
    auto& rows = records_.lines[kRowAxis];
    const std::size_t first_row = rows.size();
    const Label& outcome = labels_.get_label(table.model ? table.model->outcome.value_or("") : "");
    for (const MatrixLine& term : fit.lines[kRowAxis]) {
      rows.push_back(
          {.label = term.label, .outcome = &outcome, .section = 2 * index, .level_count = term.level_count});
      const auto [previous, is_new] = last_rows_.try_emplace(term.label, rows.size() - 1);
      if (!is_new) {
        rows.back().peers[0] = std::exchange(previous->second, rows.size() - 1);
        rows[rows.back().peers[0]].peers[1] = rows.size() - 1;
      }
    }
    for (const MatrixEntry& entry : fit.entries) {
      const MatrixLine& column = fit.lines[kColumnAxis][entry.position[kColumnAxis]];
      writer_.add_entry(first_row + entry.position[kRowAxis], column.label->text, column.hint, entry);
    }
    if (table.kind == ComputedKind::model) {
      rows.push_back({.label = &labels_.get_label("model"), .outcome = &outcome, .section = (2 * index) + 1});
      for (const DerivedValue& derived : derive_overall_test(table))
        writer_.add_entry(rows.size() - 1, derived.name, derived.quantity,
                          {{}, {derived.value}, index, kNoIndex, kUnlimitedDigits});
    }
    for (std::size_t row = first_row; row < rows.size(); ++row) add_scalars(row, scalars);
  }

 private:
  void add_scalars(std::size_t row, std::span<const Scalar> scalars) {
    std::size_t other_count = 0;
    for (const Scalar& scalar : scalars) {
      const bool is_fit_statistic = scalar.label->quantity >= Quantity::n;
      if (is_fit_statistic || (scalar.label->text.starts_with("n_") && ++other_count <= kMaxRecordScalars))
        writer_.add_entry(row, scalar.label->text, Quantity::unknown, scalar.entry);
    }
  }

  Matrix& records_;
  LabelCache& labels_;
  NamedColumnWriter writer_;
  std::unordered_map<const Label*, std::size_t> last_rows_;  // by term
};

}  // namespace

ComputedIndex::ComputedIndex(std::span<const ComputedTable> tables, std::string_view paper_text,
                             LabelCache& labels)
    : tables_(tables),
      matrices_(tables.size()),
      selection_cost_(std::log10(static_cast<double>(std::max(tables.size(), 1UZ)))) {
  ValueDeriver deriver(paper_text);
  RecordsBuilder records_builder(records_, labels);
  for (std::size_t index = 0; index < tables.size(); ++index) {
    Matrix& matrix = matrices_[index];
    if (tables[index].kind == ComputedKind::table) matrix = make_output_matrix(tables[index], index, labels);
    if (is_fit(index)) {
      matrix = make_fit_matrix(tables[index], index, labels, deriver);
      const std::vector<Scalar> scalars = list_scalars(tables[index], index, labels);
      records_builder.add_fit(tables[index], index, matrix, scalars);
      add_scalar_rows(matrix, scalars);
    }
    matrix.build_index();
    for (const std::size_t entry : matrix.entries_by_value) {
      const std::pair value(matrix.entries[entry].value.center, index);
      if (tables_by_value_.empty() || tables_by_value_.back() != value) tables_by_value_.push_back(value);
    }
  }
  std::ranges::sort(tables_by_value_);
  records_.build_index();
  for (std::size_t row = 0; row < records_.lines[kRowAxis].size(); ++row) {
    for (const std::size_t index : records_.lines[kRowAxis][row].entries) {
      const MatrixEntry& entry = records_.entries[index];
      if (entry.origin_row == kNoIndex) continue;
      records_by_row_.emplace(std::pair(entry.origin, entry.origin_row), row);
      break;
    }
  }
}

bool ComputedIndex::is_fit(std::size_t table) const {
  return tables_[table].kind == ComputedKind::model || tables_[table].kind == ComputedKind::test;
}

std::size_t ComputedIndex::find_record(std::size_t table, std::size_t row) const {
  const auto found = records_by_row_.find({table, row});
  return found == records_by_row_.end() ? kNoIndex : found->second;
}

std::vector<std::size_t> ComputedIndex::find_tables(const MatrixEntry& printed) const {
  std::vector<std::size_t> tables;
  if (printed.value.bound != Value::Bound::none) return tables;
  for (const Transformation transformation : kTransformations) {
    if (!printed.allowed.contains(transformation)) continue;
    const auto [low, high] = get_search_interval(printed.value, transformation);
    const auto first = std::ranges::lower_bound(tables_by_value_, std::pair(low, 0UZ));
    const auto last = std::ranges::upper_bound(first, tables_by_value_.end(), std::pair(high, kNoIndex));
    if (std::cmp_greater(last - first, kMaxValueMatches)) continue;
    for (const auto& value : std::span(first, last)) tables.push_back(value.second);
  }
  std::ranges::sort(tables);
  tables.erase(std::ranges::unique(tables).begin(), tables.end());
  return tables;
}

ComputedSource ComputedIndex::make_source(const Matrix& matrix, const MatrixEntry& entry,
                                          Transformation transformation) const {
  const ComputedTable& table = tables_[entry.origin];
  const bool has_row_line = entry.origin_row != kNoIndex && table.rows[entry.origin_row].line;
  const bool is_scalar_row = entry.origin_row == kNoIndex && &matrix != &records_;
  ComputedSource source{
      .table = entry.origin,
      .file = table.file,
      .line = has_row_line ? table.rows[entry.origin_row].line : table.line,
      .row = matrix.lines[kRowAxis][entry.position[kRowAxis]].label->text,
      .column = is_scalar_row ? "" : matrix.lines[kColumnAxis][entry.position[kColumnAxis]].label->text,
      .value = apply_transformation(transformation, entry.value).center};
  if (transformation != Transformation::none) source.transformation = get_transformation_name(transformation);
  return source;
}

std::optional<Value> get_computed_value(const ComputedRow& row, std::size_t column) {
  if (column >= row.values.size()) return std::nullopt;
  const std::optional<double>& value = row.values[column];
  if (!value || !(std::abs(*value) < 1e290)) return std::nullopt;
  if (!row.printed || column >= row.printed->size() || (*row.printed)[column].empty()) return Value{*value};
  const std::string& text = (*row.printed)[column];
  return parse_value(text.substr(std::min(text.find_first_not_of("<>="), text.size())), text);
}

}  // namespace referee::audit::alignment
