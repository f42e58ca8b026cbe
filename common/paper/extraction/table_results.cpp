#include "paper/extraction/table_results.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "paper/document/number_text.hpp"

namespace referee::paper {
namespace {

// A longer row is not copied into the location of each of its cells.
constexpr std::size_t kMaxRowContextBytes = 2000;

SourceLocation locate_in_row(const Paper& paper, TextSpan span, TextSpan row) {
  const bool is_in_row =
      row.start <= span.start && span.end <= row.end && row.end - row.start <= kMaxRowContextBytes;
  return paper.make_location(span, is_in_row ? row : span);
}

class ResultAssembler {
 public:
  ResultAssembler(const Paper& paper, const ColumnContext& context, const ResultRow& row,
                  const CellNumber& primary)
      : paper_(paper),
        context_(context),
        table_(*context.table),
        column_(*context.column),
        row_(row),
        primary_(primary),
        parts_(split_cell(paper, row.row->cells[column_.index])),
        span_{primary.start, find_suffix_end(paper, primary)} {
    parts_.erase(parts_.begin());
    for (const CompanionColumn& companion : column_.companions) {
      const GridCell& cell = row.row->cells[companion.index];
      if (companion.quantity == Quantity::unknown && !cell.text.empty() && !is_letter(cell.text[0]))
        std::ranges::copy(split_cell(paper, cell), std::back_inserter(parts_));
    }
  }

  std::optional<Statistic> assemble(const CellNumber* error_df) && {
    if (has_stray_number(paper_, parts_)) return std::nullopt;
    format_ = select_format();
    result_.test = get_result_test(format_.primary);
    if (format_.primary == Quantity::unknown || !store_part(result_, format_.primary, {&primary_}))
      return std::nullopt;
    if (!is_test_statistic(row_.format.primary)) store_companion_columns();
    for (const auto& [quantity, row] : row_.companions) {
      if (const auto parts = split_cell(paper_, row->cells[column_.index]); !parts.empty())
        store(quantity, parts[0]);
    }
    for (const CellPart& part : parts_) store_cell_part(part);
    if (!result_.df && !format_.df.empty()) result_.df = format_.df;
    if (error_df != nullptr && result_.df && result_.df->size() == 1)
      store_part(result_, Quantity::df2, {error_df});
    resolve_test();
    if (!is_complete()) return std::nullopt;
    if (result_.ci_low) result_.ci_level = table_.ci_level;
    result_.table = std::move(cell_);
    result_.location = locate_in_row(paper_, span_, {row_.row->start, row_.row->end});
    return std::move(result_);
  }

 private:
  [[nodiscard]] CellFormat select_format() const {
    using enum Quantity;
    CellFormat format{context_.quantity, column_.format.secondary, column_.format.df};
    // A row label such as "Age, mean (SD)" describes the groups' columns, and not their difference or its
    // test.
    const bool is_named_column = column_.format.primary != unknown && !is_descriptive(column_.format.primary);
    const bool is_model_test = is_test_statistic(row_.format.primary) && !is_test_statistic(format.primary);
    if (row_.format.primary != unknown && (!is_named_column || is_model_test)) format = row_.format;
    if (format.primary == count && !parse_count_value(primary_.value)) format = {descriptive};
    const bool has_counts =
        format.primary == mean && format.secondary == unknown && table_.kind == TableKind::descriptive;
    if (format.primary != descriptive && !has_counts) return format;
    const CellFormat inferred = infer_descriptive_format();
    return has_counts && inferred.primary != count ? format : inferred;
  }

  // Selects between a count, a mean and a median from the form of the cell and the formats in the notes.
  [[nodiscard]] CellFormat infer_descriptive_format() const {
    using enum Quantity;
    if (parts_.empty()) return {column_.companions.empty() ? unknown : difference};
    const CellPart& part = parts_.back();
    const bool may_be_count = parse_count_value(primary_.value) && !primary_.value.contains('.') &&
                              part.second == nullptr && !part.first->bracket.empty() &&
                              parse_normalized_number(part.first->value) <= 100;
    if (may_be_count &&
        (part.first->is_percent || row_.row->label.contains('%') || row_.row->group.contains('%') ||
         column_.format.secondary == percent ||
         table_.find_bracket_quantity(part.first->bracket) == percent ||
         (context_.heading_n && is_percentage_of(part.first->value, primary_.value, *context_.heading_n))))
      return {count, percent};
    std::vector<CellFormat> candidates = table_.notes.descriptive_formats;
    std::erase_if(candidates, [&](const CellFormat& format) {
      const bool has_bounds = format.secondary == range || format.secondary == interval;
      return has_bounds != (part.second != nullptr) || (format.primary == count && !may_be_count);
    });
    if (candidates.size() == 1) return candidates[0];
    if (table_.kind != TableKind::descriptive) return {};
    const bool is_mean = part.second == nullptr && candidates.empty() &&
                         (!may_be_count || table_.find_bracket_quantity(part.first->bracket) != unknown);
    return {is_mean ? mean : difference,
            part.second != nullptr && column_.format.secondary == unknown ? range : column_.format.secondary};
  }

  bool store(Quantity quantity, const CellPart& part) {
    // The F or chi-square of a Wald test is not the ratio of the estimate to its standard error.
    if (quantity != format_.primary && (quantity == Quantity::f || quantity == Quantity::chi2)) return false;
    // The p-value beside a descriptive number compares it with another.
    const bool is_tested = result_.is_model_result() && result_.test != Statistic::Test::mean;
    if ((quantity == Quantity::p && !is_tested) || !store_part(result_, quantity, part)) return false;
    extend_span(part.get_last());
    has_companion_ = has_companion_ || quantity != Quantity::n;
    return true;
  }

  void extend_span(const CellNumber& number) {
    if (number.end <= row_.row->end)
      span_.end = std::max(span_.end, std::min(find_suffix_end(paper_, number), row_.row->end));
  }

  void store_companion_columns() {
    for (const auto& [quantity, index, name] : column_.companions) {
      const auto parts = split_cell(paper_, row_.row->cells[index]);
      if (parts.empty() || quantity == Quantity::unknown ||
          (is_fit_statistic(quantity) && quantity != Quantity::n))
        continue;
      const CellNumber& number = *parts[0].first;
      if (quantity != Quantity::effect_size && quantity != Quantity::standardized_coefficient) {
        store(quantity, parts[0]);
      } else if (!number.defect) {
        result_.effect_sizes.push_back(
            {.name = name,
             .value = number.value,
             .relation = number.relation.empty() ? std::nullopt : std::optional(number.relation)});
        result_.roles_by_offset[number.start] = "effect_size";
        if (!number.stars.empty() && !result_.stars && quantity != Quantity::effect_size)
          result_.stars = number.stars;
      }
    }
  }

  // Returns the quantity of `part` according to its name, its form, the labels or the notes.
  [[nodiscard]] Quantity find_stated_quantity(const CellPart& part) const {
    using enum Quantity;
    const CellNumber& number = *part.first;
    if (!number.name.empty()) {
      const Quantity named = parse_label(number.name).primary;
      return named == unknown || (is_primary(named) && named != t && named != z) ? other : named;
    }
    const Quantity labelled = cell_.bracket ? unknown : format_.secondary;
    const Quantity noted = table_.find_bracket_quantity(number.bracket);
    if (number.link == NumberLink::slash) return format_.primary == count ? n : other;
    if (labelled == df) return df;
    if (part.second != nullptr) {
      if (format_.primary == f) return df;
      if (labelled == range || labelled == interval) return labelled;
      // In a column of standard errors, `(41,9)` is a misprint of one number.
      if (column_.profile.secondary_count > 2 * column_.profile.interval_count) return other;
      return is_descriptive(format_.primary) && noted != interval ? range : interval;
    }
    if (!part.is_secondary()) return other;
    if (format_.primary == count) return percent;
    // In "Share (%)", the percent sign is a unit.
    if (labelled != unknown && labelled != percent)
      return labelled == n && format_.primary == percent ? count : labelled;
    if (is_test_statistic(format_.primary))
      return parse_count_value(number.value) && !number.value.contains('.') ? df : noted == p ? p : other;
    return noted;
  }

  void store_cell_part(const CellPart& part) {
    using enum Quantity;
    Quantity quantity = find_stated_quantity(part);
    if (quantity == p && parts_.size() > 1 && table_.notes.has_qualified_p) return;
    const bool is_stated = quantity != unknown;
    if (!is_stated && !cell_.bracket) {
      const bool is_estimate =
          result_.test == Statistic::Test::coefficient || result_.test == Statistic::Test::ratio;
      if (is_estimate) quantity = part.first->bracket.empty() ? std_error : context_.assumed_bracket_quantity;
      if (format_.primary == mean) quantity = sd;
    }
    if (quantity == unknown || !store(quantity, part) || cell_.bracket || !part.is_secondary()) return;
    cell_.bracket = format_part(paper_, part);
    cell_.bracket_field = get_bracket_field_name(quantity);
    cell_.is_bracket_field_stated = is_stated;
  }

  // Sets the final `test`, and retains the degrees of freedom only if their count suits it.
  void resolve_test() {
    using Test = Statistic::Test;
    if (result_.sd && !result_.std_error && result_.test == Test::coefficient) result_.test = Test::mean;
    // The rows of a table of differences between groups are separate tests, and not the terms of one model.
    if (column_.format.primary == Quantity::difference && result_.test == Test::coefficient &&
        !result_.std_error && column_.find_companion(Quantity::t) != nullptr &&
        table_.kind != TableKind::regression)
      result_.test = Test::t;
    if (!result_.df) return;
    const auto& df = *result_.df;
    const bool is_valid =
        df.size() == (result_.test == Test::f ? 2 : 1) &&
        std::ranges::all_of(df, [](const std::string& value) { return parse_normalized_number(value) > 0; });
    // For a coefficient, a df of 1 is that of a Wald test, and not of a t distribution.
    const bool is_wald_df =
        !result_.is_hypothesis_test() && (df[0] == "1" || column_.find_companion(Quantity::chi2) != nullptr ||
                                          column_.find_companion(Quantity::f) != nullptr);
    if (is_valid && !is_wald_df) return;
    result_.df.reset();
    std::erase_if(result_.roles_by_offset, [](const auto& entry) { return entry.second == "df"; });
  }

  // Returns whether the cell is a result. A number without a companion may be a reference level or a summary.
  [[nodiscard]] bool is_complete() const {
    using Test = Statistic::Test;
    const bool has_decimals = get_number_value(primary_).find_first_of(".e") != std::string::npos;
    const bool is_labelled =
        column_.format.primary > Quantity::difference || row_.format.primary != Quantity::unknown;
    if (result_.test == Test::coefficient && !has_decimals && !is_labelled && !result_.stars &&
        cell_.bracket && !cell_.bracket->contains('.') && parts_[0].first->line == 0 &&
        column_.profile.starred_count == 0)
      return false;
    if (has_companion_ || (result_.test == Test::mean && result_.n)) return true;
    if (!result_.is_model_result() || result_.test == Test::mean) return false;
    if (result_.stars) return true;
    if (!has_decimals || !column_.companions.empty() || !parts_.empty()) return false;
    if (result_.test == Test::r || result_.test == Test::rho)
      return parse_normalized_number(primary_.value) < 1;
    if (result_.is_hypothesis_test())
      return row_.format.primary != Quantity::unknown && (result_.df || result_.test == Test::f);
    if (is_labelled) return column_.profile.secondary_count + column_.profile.interval_count == 0;
    return !table_.has_brackets && table_.kind == TableKind::regression &&
           (table_.has_stars || table_.has_constant);
  }

  const Paper& paper_;
  const ColumnContext& context_;
  const TableContext& table_;
  const ResultColumn& column_;
  const ResultRow& row_;
  const CellNumber& primary_;
  std::vector<CellPart> parts_;  // those after `primary_`, in its cell and in columns without a heading
  TextSpan span_;
  CellFormat format_;
  Statistic result_;
  TableCell cell_;
  bool has_companion_ = false;
};

}  // namespace

std::optional<Statistic> assemble_result(const Paper& paper, const ColumnContext& context,
                                         const ResultRow& row, const CellNumber* error_df) {
  const CellNumber* primary = find_primary_number(row.row->cells[context.column->index]);
  if (primary == nullptr || !is_primary(row.format.primary)) return std::nullopt;
  return ResultAssembler(paper, context, row, *primary).assemble(error_df);
}

std::optional<Statistic> assemble_fit_statistic(const Paper& paper, Quantity quantity,
                                                const CellNumber& number, TextSpan line) {
  Statistic result{.test = get_result_test(quantity), .table = TableCell{}};
  if (!number.bracket.empty() || number.is_percent || !store_part(result, quantity, {&number}))
    return std::nullopt;
  result.stars.reset();
  result.location = locate_in_row(paper, {number.start, number.end}, line);
  return result;
}

bool is_percentage_of(const std::string& percent, const std::string& count, const std::string& total) {
  const double total_value = parse_normalized_number(total);
  if (percent.empty() || total_value <= 0) return false;
  const double exact_percent = 100 * parse_normalized_number(count) / total_value;
  return get_rounding_interval(percent).intersects({exact_percent, exact_percent});
}

}  // namespace referee::paper
