#include "paper/extraction/table_statistics.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"
#include "paper/document/number_text.hpp"
#include "paper/extraction/table_checks.hpp"
#include "paper/extraction/table_results.hpp"

namespace referee::paper {
namespace {

constexpr std::size_t kMaxLabelCodePoints = 200;

std::optional<std::string> parse_heading_n(std::string_view heading) {
  static const auto group_size = Regex::compile_jit(R"(\b[Nn] ?= ?(\d{1,3}(?:[, ]\d{3})++|\d++)(?![.,]\d))");
  const auto matches = group_size.find_all(heading);
  if (matches.empty()) return std::nullopt;
  return normalize_number(matches.back()[1]);
}

bool is_term_result(const Statistic& result) {
  return result.test == Statistic::Test::coefficient || result.test == Statistic::Test::ratio;
}

bool is_fit_result(const Statistic& result) {
  return result.test >= Statistic::Test::n && result.is_model_result();
}

// Divides a table's rows into blocks. Within a block, each column has the terms and fit statistics of one
// model.
class BlockCounter {
 public:
  BlockCounter(std::size_t previous_block, bool has_model_per_row)
      : block_(previous_block + 1), has_model_per_row_(has_model_per_row) {}

  // Is not called for a panel that has only fit statistics, since they belong to the block above it.
  void start_panel() {
    if (first_term_ != nullptr) start_block();
  }
  void add_fit_row() { has_footer_ = first_term_ != nullptr; }
  void add_term_row(const GridRow& row) {
    // "Yes" and "No" may be levels of several factors of one model.
    const bool repeats_first_term = first_term_ != nullptr && row.label == first_term_->label &&
                                    to_lower(row.label) != "yes" && to_lower(row.label) != "no";
    if (first_term_ != nullptr && (has_footer_ || has_model_per_row_ || repeats_first_term)) start_block();
    if (first_term_ == nullptr) first_term_ = &row;
  }
  [[nodiscard]] std::size_t get_block() const { return block_; }
  [[nodiscard]] bool has_footer() const { return has_footer_; }

 private:
  void start_block() {
    ++block_;
    first_term_ = nullptr;
    has_footer_ = false;
  }

  std::size_t block_;
  bool has_model_per_row_;
  const GridRow* first_term_ = nullptr;
  bool has_footer_ = false;
};

// Reads the results of one table, under one assumption about its unexplained brackets. Until `number_columns`
// runs, `TableCell::column` is an index into `GridRow::cells`.
class TableReader {
 public:
  TableReader(const Paper& paper, const Grid& grid, const TableContext& context, std::size_t previous_block)
      : paper_(paper), grid_(grid), context_(context), blocks_(previous_block, context.has_model_per_row) {}

  std::vector<TableResult> read_results(std::span<const TablePanel> panels, Quantity assumed_quantity) && {
    for (const TablePanel& panel : panels) read_panel(panel, assumed_quantity);
    std::erase_if(results_, [&](const TableResult& result) {
      return !column_numbers_.contains(get_cell(result).column);
    });
    add_labelled_fit_statistics();
    remove_percent_r_squared();
    assign_sample_sizes();
    assign_denominators();
    mark_unstarred_results();
    number_columns();
    return std::move(results_);
  }

 private:
  struct ColumnReader {
    ColumnContext context;
    std::string heading;
    std::vector<const CellNumber*>
        error_dfs;  // see `find_error_dfs`; empty unless the column has F statistics

    [[nodiscard]] const CellNumber* find_error_df(std::size_t row_index) const {
      return error_dfs.empty() ? nullptr : error_dfs[row_index];
    }
  };
  using ModelKey = std::pair<std::size_t, std::size_t>;  // the block and the column

  // Every element of `results_` has a `table`.
  // NOLINTBEGIN(bugprone-unchecked-optional-access)
  static TableCell& get_cell(TableResult& result) { return *result.statistic.table; }
  static const TableCell& get_cell(const TableResult& result) { return *result.statistic.table; }
  // NOLINTEND(bugprone-unchecked-optional-access)
  static ModelKey get_model_key(const TableResult& result) {
    return {get_cell(result).block, get_cell(result).column};
  }

  void read_panel(const TablePanel& panel, Quantity assumed_quantity) {
    const std::string& title = grid_.panels.at(panel.grid_rows[0].panel).title;
    std::vector<ColumnReader> readers;
    for (const ResultColumn& column : panel.columns) {
      const std::string heading = grid_.format_heading(panel.grid_rows[0], column.index);
      const Quantity quantity = resolve_column_quantity(context_, column, heading);
      readers.push_back({{&context_, &column, quantity, assumed_quantity, parse_heading_n(heading)},
                         truncate_utf8(trim(fmt::format("{} {}", title, heading)), kMaxLabelCodePoints)});
      if (quantity == Quantity::f) readers.back().error_dfs = find_error_dfs(panel, column);
      if (const auto number = parse_column_number(heading))
        printed_column_numbers_.emplace(column.index, *number);
    }
    const bool shares_row_n = has_shared_n_column(panel);
    bool has_started = false;
    const std::size_t first_result = results_.size();
    for (const ResultRow& row : panel.rows) {
      if (is_fit_statistic(row.format.primary)) {
        blocks_.add_fit_row();
        for (const ColumnReader& reader : readers) read_fit_row(row, reader);
        continue;
      }
      const auto row_index = static_cast<std::size_t>(&row - panel.rows.data());
      auto cells = read_row(row, readers, row_index, has_started);
      if (cells.empty()) continue;
      if (shares_row_n) copy_row_n(cells);
      // The test of an entire model is in the footer of its block.
      if (!is_test_statistic(row.format.primary)) {
        if (!std::exchange(has_started, true)) start_panel(first_result);
        blocks_.add_term_row(*row.row);
      }
      for (auto& [result, reader] : cells) add_cell_result(std::move(result), *row.row, row_index, *reader);
    }
  }

  // Returns whether `panel` has one column of sample sizes, which is outside its columns of results and under
  // no spanning heading.
  [[nodiscard]] bool has_shared_n_column(const TablePanel& panel) const {
    std::vector<std::size_t> indexes;
    for (const ResultColumn& column : panel.columns) {
      if (const CompanionColumn* companion = column.find_companion(Quantity::n))
        indexes.push_back(companion->index);
    }
    return indexes.size() == 1 &&
           grid_.panels.at(panel.grid_rows[0].panel).headings.at(indexes[0]).size() == 1 &&
           (indexes[0] < panel.columns.front().index || indexes[0] > panel.columns.back().index);
  }

  // Gives each estimate in `cells` the `n` that one of them has.
  static void copy_row_n(std::span<std::pair<Statistic, const ColumnReader*>> cells) {
    const auto source = std::ranges::find_if(
        cells, [](const auto& cell) { return is_term_result(cell.first) && cell.first.n; });
    if (source == cells.end()) return;
    for (auto& [result, reader] : cells) {
      if (is_term_result(result) && !result.n) result.n = source->first.n;
    }
  }

  // Starts the block of a panel. Its fit statistics from `first_result` on are printed above its terms.
  void start_panel(std::size_t first_result) {
    blocks_.start_panel();
    for (TableResult& result : std::span(results_).subspan(first_result))
      get_cell(result).block = blocks_.get_block();
  }

  [[nodiscard]] std::vector<std::pair<Statistic, const ColumnReader*>> read_row(
      const ResultRow& row, std::span<const ColumnReader> readers, std::size_t row_index,
      bool has_started) const {
    std::vector<std::pair<Statistic, const ColumnReader*>> cells;
    for (const ColumnReader& reader : readers) {
      auto result = assemble_result(paper_, reader.context, row, reader.find_error_df(row_index));
      // Below the fit statistics, a number without stars or a companion is another summary of the model.
      if (!result || (has_started && blocks_.has_footer() && is_term_result(*result) && !result->stars &&
                      result->roles_by_offset.size() == 1))
        continue;
      cells.emplace_back(std::move(*result), &reader);
    }
    return cells;
  }

  void add_result(Statistic result, std::string_view label, const ColumnReader& reader) {
    const bool has_row_n = result.n.has_value();
    TableCell& cell =
        get_cell(results_.emplace_back(TableResult{std::move(result), reader.context.column, has_row_n}));
    cell.name = grid_.name;
    cell.row = truncate_utf8(label, kMaxLabelCodePoints);
    cell.column = reader.context.column->index;
    cell.heading = reader.heading;
    cell.block = blocks_.get_block();
  }

  void add_cell_result(Statistic result, const GridRow& row, std::size_t row_index,
                       const ColumnReader& reader) {
    const ResultColumn& column = *reader.context.column;
    const bool has_row_model = context_.has_model_per_row && is_term_result(result);
    if (has_row_model)
      std::erase_if(result.roles_by_offset, [](const auto& entry) { return entry.second == "n"; });
    add_result(std::move(result), get_row_label(row, column), reader);
    for (const Quantity quantity : {Quantity::f, Quantity::chi2}) {
      if (const CompanionColumn* companion = column.find_companion(quantity))
        results_.back().wald_statistic = find_primary_number(row.cells[companion->index]);
    }
    results_.back().has_error_row_df = reader.find_error_df(row_index) != nullptr;
    TableCell& cell = get_cell(results_.back());
    cell.legend = context_.notes.legend;
    cell.stated_error_type = context_.notes.standard_error_type;
    if (reader.context.heading_n)
      sample_sizes_.emplace(get_model_key(results_.back()), *reader.context.heading_n);
    column_numbers_.emplace(column.index, 0);
    if (!has_row_model) return;
    for (const CompanionColumn& companion : column.companions) {
      const CellNumber* number = find_primary_number(row.cells[companion.index]);
      if (!is_fit_statistic(companion.quantity) || number == nullptr) continue;
      if (auto fit = assemble_fit_statistic(paper_, companion.quantity, *number, {row.start, row.end}))
        add_result(std::move(*fit), fmt::format("{} {}", row.label, companion.name), reader);
    }
  }

  // Reads the N or R² of one model, which may be printed under any of the model's columns.
  void read_fit_row(const ResultRow& row, const ColumnReader& reader) {
    const ResultColumn& column = *reader.context.column;
    const GridCell* cell = &row.row->cells[column.index];
    for (const CompanionColumn& companion : column.companions) {
      if (cell->numbers.empty()) cell = &row.row->cells[companion.index];
    }
    const std::array quantities{row.format.primary, row.format.secondary};
    for (std::size_t index = 0; index < std::min(cell->numbers.size(), quantities.size()); ++index) {
      if (!is_fit_statistic(quantities.at(index))) continue;
      if (auto fit = assemble_fit_statistic(paper_, quantities.at(index), cell->numbers[index],
                                            {row.row->start, row.row->end}))
        add_result(std::move(*fit), row.row->label, reader);
    }
  }

  // Adds the fit statistics outside the grid, if the table has only one model that they can describe.
  void add_labelled_fit_statistics() {
    if (results_.empty() || !is_term_result(results_[0].statistic)) return;
    const auto is_first_model = [&](const TableResult& result) {
      return get_model_key(result) == get_model_key(results_[0]);
    };
    if (!std::ranges::all_of(results_, is_first_model)) return;
    const ColumnReader reader{{.column = results_[0].column}, get_cell(results_[0]).heading};
    for (const auto& [quantity, label, number, line] : context_.fit_statistics) {
      auto fit = assemble_fit_statistic(paper_, quantity, number, line);
      // A caption's N may count participants where the model has several observations of each.
      const bool is_observation_count = quantity != Quantity::n || label.size() > 1;
      if (fit && is_observation_count && std::ranges::none_of(results_, [&](const TableResult& result) {
            return result.statistic.test == fit->test;
          }))
        add_result(std::move(*fit), label, reader);
    }
  }

  // If one R² is above 1, then all are percentages, which cannot be compared with those of a model.
  void remove_percent_r_squared() {
    const auto is_above_one = [](const TableResult& result) {
      return parse_normalized_number(result.statistic.r_squared.value_or("0")) > 1;
    };
    if (std::ranges::any_of(results_, is_above_one))
      std::erase_if(results_,
                    [](const TableResult& result) { return result.statistic.r_squared.has_value(); });
  }

  // Sets `n` from the N row of each block, or else from the heading, the caption or the notes. Removes fit
  // statistics that repeat an earlier one of the same model.
  void assign_sample_sizes() {
    std::set<std::pair<ModelKey, Statistic::Test>> fit_statistics;
    std::erase_if(results_, [&](const TableResult& result) {
      return is_fit_result(result.statistic) &&
             !fit_statistics.emplace(get_model_key(result), result.statistic.test).second;
    });
    for (const TableResult& result : results_) {
      if (result.statistic.test == Statistic::Test::n)
        sample_sizes_[get_model_key(result)] = result.statistic.n.value_or("");
    }
    const LabelledNumber* table_n = context_.find_sample_size();
    for (TableResult& result : results_) {
      Statistic& statistic = result.statistic;
      const bool is_correlation =
          statistic.test == Statistic::Test::r || statistic.test == Statistic::Test::rho;
      // A correlation's p-value cannot be checked against an N that missing values may have reduced.
      if (statistic.n || is_fit_result(statistic) || (is_correlation && statistic.p)) continue;
      if (const auto size = sample_sizes_.find(get_model_key(result)); size != sample_sizes_.end()) {
        statistic.n = size->second;
      } else if (table_n != nullptr &&
                 (is_term_result(statistic) || statistic.test == Statistic::Test::count ||
                  (is_correlation && !context_.text.contains("the diagonal")))) {
        statistic.n = parse_count_value(table_n->number.value);
      }
    }
  }

  // Retains a column's N as the denominator of its percentages only if two thirds of them agree with it.
  void assign_denominators() {
    std::map<std::size_t, std::ptrdiff_t> agreement_scores;
    const auto has_column_denominator = [](const TableResult& result) {
      return result.statistic.test == Statistic::Test::count && !result.has_row_n;
    };
    for (const TableResult& result : results_) {
      const Statistic& statistic = result.statistic;
      if (has_column_denominator(result) && statistic.percent && statistic.count && statistic.n)
        agreement_scores[get_cell(result).column] +=
            is_percentage_of(*statistic.percent, *statistic.count, *statistic.n) ? 1 : -2;
    }
    for (TableResult& result : results_) {
      if (has_column_denominator(result) && agreement_scores[get_cell(result).column] < 0)
        result.statistic.n.reset();
    }
  }

  // Sets `stars` to an empty string where other results of the same kind have stars.
  void mark_unstarred_results() {
    // Many tables do not star the constant or the ancillary parameters.
    static const auto ancillary =
        Regex::compile_jit(R"((?i)^[(/]?(?:cut|threshold|sigma|log\(scale|var\(|sd\())");
    const auto get_kind = [](const Statistic& result) {
      return is_term_result(result) ? Statistic::Test::coefficient : result.test;
    };
    std::set<Statistic::Test> starred_kinds;
    for (const TableResult& result : results_) {
      if (result.statistic.stars) starred_kinds.insert(get_kind(result.statistic));
    }
    for (TableResult& result : results_) {
      Statistic& statistic = result.statistic;
      const std::string& label = get_cell(result).row;
      // A row such as "Total counties (treated)" has two counts, and not an estimate with its error.
      static const auto count_label = Regex::compile_jit(R"((?i)^(?:total|number|no\.|#|n\b|sample))");
      if (!statistic.estimate.value_or(".").contains('.') && count_label.match(label)) continue;
      if (!statistic.stars && (is_term_result(statistic) || statistic.is_hypothesis_test()) &&
          starred_kinds.contains(get_kind(statistic)) && !is_constant_label(label) && !ancillary.match(label))
        statistic.stars = "";
    }
  }

  // Numbers the columns that have results. Their printed numbers are used if those are distinct.
  void number_columns() {
    std::set<std::size_t> distinct_numbers;
    std::size_t ordinal = 0;
    for (auto& [index, number] : column_numbers_) {
      number = ++ordinal;
      distinct_numbers.insert(printed_column_numbers_.emplace(index, number).first->second);
    }
    const auto& numbers =
        distinct_numbers.size() == column_numbers_.size() ? printed_column_numbers_ : column_numbers_;
    for (TableResult& result : results_) get_cell(result).column = numbers.at(get_cell(result).column);
  }

  const Paper& paper_;
  const Grid& grid_;
  const TableContext& context_;
  BlockCounter blocks_;
  std::vector<TableResult> results_;
  std::map<ModelKey, std::string> sample_sizes_;
  // Both are keyed by the index into `GridRow::cells`. The first has only the columns with results.
  std::map<std::size_t, std::size_t> column_numbers_, printed_column_numbers_;
};

void append_table_results(const Paper& paper, const Grid& grid, const Caveats& global_caveats,
                          std::vector<Statistic>& statistics) {
  const std::vector<TablePanel> panels = find_table_panels(paper, grid);
  if (std::ranges::all_of(panels, [](const TablePanel& panel) { return panel.columns.empty(); })) return;
  const TableContext context = read_table_context(paper, grid, panels);
  const std::size_t previous_block =
      statistics.empty() ? 0 : statistics.back().table.value_or(TableCell{}).block;
  const auto read_checked_results = [&](Quantity assumed_quantity) {
    auto results = TableReader(paper, grid, context, previous_block).read_results(panels, assumed_quantity);
    check_table_results(results, context, global_caveats);
    return results;
  };
  std::vector<TableResult> results = read_checked_results(Quantity::std_error);
  // If the table does not state what its brackets contain, select the quantity that agrees with the stars.
  for (const Quantity quantity : {Quantity::statistic, Quantity::p}) {
    if (!is_bracket_assumption_refuted(results)) break;
    if (auto reinterpreted = read_checked_results(quantity); is_mostly_consistent(reinterpreted))
      results = std::move(reinterpreted);
  }
  withdraw_systematic_flags(results);
  for (TableResult& result : results) statistics.push_back(std::move(result.statistic));
}

}  // namespace

std::vector<Statistic> extract_table_statistics(const Paper& paper, std::span<const Grid> grids,
                                                const Caveats& global_caveats) {
  std::vector<Statistic> statistics;
  for (const Grid& grid : grids) append_table_results(paper, grid, global_caveats, statistics);
  return statistics;
}

}  // namespace referee::paper
