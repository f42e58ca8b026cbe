#include "audit/matching/match_model.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "stats/estimators/registry.hpp"

namespace referee::audit {
namespace {

using Test = paper::Statistic::Test;

// These amounts of evidence are in digits.
constexpr double kMinModelDigits = 3;
constexpr double kMinCellDigits = 1;
constexpr double kCountDigits = 1.5;
constexpr double kLabelDigits = 1.5;
constexpr double kMaxDigitsPerNumber = 4;
constexpr double kTruncationPenalty = 0.05;  // prefers a model that matches by rounding

std::string normalize_label(std::string_view text) {
  std::string normalized = to_lower(text);
  std::erase_if(normalized, [](char c) { return !is_letter(c) && !is_digit(c); });
  return std::ranges::contains(std::array{"const", "constant", "cons"}, normalized) ? "intercept"
                                                                                    : normalized;
}

bool is_test_of_method(Test test, const std::string& method) {
  switch (stats::get_test_kind(method)) {
    case stats::TestKind::f: return test == Test::f;
    case stats::TestKind::chi_square: return test == Test::chi2;
    case stats::TestKind::correlation: return test == Test::r || test == Test::rho;
    default:
      return !std::ranges::contains(std::array{Test::mean, Test::f, Test::chi2, Test::r, Test::rho}, test);
  }
}

struct CellAgreement {
  double digits = 0;
  int independent_count = 0;  // of matches that do not follow from one another
  bool has_numeric_match = false;
};

struct PrintedCell {
  explicit PrintedCell(const paper::Statistic& result)
      : test(result.test),
        values(paper::parse_reported_values(result.to_reported_fields())),
        label(normalize_label(result.table ? result.table->row : result.location.before)),
        is_cell(result.table) {}

  [[nodiscard]] bool is_labelled(const std::string& term) const {
    const std::string name = normalize_label(term);
    return name == label || (name.size() >= 3 && label.contains(name)) ||
           (is_cell && label.size() >= 3 && name.contains(label));
  }

  [[nodiscard]] CellAgreement compare(const CapturedModel& model, std::size_t term,
                                      const CapturedErrors& errors) const {
    const FieldValues captured = model.get_term_values(term, errors);
    CellAgreement agreement;
    for (const auto& [field, text, printed] : values) {
      auto value = captured[field];
      if (!value || printed.relation != paper::PrintedNumber::Relation::equal ||
          (is_cell && field == paper::Field::n))
        continue;
      if (test == Test::ratio && field == paper::Field::estimate) value = std::exp(*value);
      if (field == paper::Field::statistic ||
          stats::get_test_kind(model.method.value_or("")) == stats::TestKind::mean_difference)
        value = std::copysign(*value, static_cast<double>(printed.value));
      if (printed.compare(*value, 0, paper::Rounding::nearest) != paper::Agreement::match) {
        if (printed.compare(*value, 0, paper::Rounding::truncate) != paper::Agreement::match) continue;
        agreement.digits -= kTruncationPenalty;
      }
      const double digits =
          std::clamp(std::log10(std::abs(static_cast<double>(printed.value))) - printed.last_digit + 0.5, 0.3,
                     kMaxDigitsPerNumber);
      agreement.digits += field == paper::Field::p ? 0.5
                          : paper::is_count(field) ? std::max(kCountDigits, digits - 0.5)
                                                   : digits;
      agreement.independent_count += field == paper::Field::p                           ? 0
                                     : paper::is_count(field) && printed.last_digit < 0 ? 2
                                                                                        : 1;
      agreement.has_numeric_match =
          agreement.has_numeric_match ||
          ((!paper::is_count(field) || printed.last_digit < 0) && field != paper::Field::p);
    }
    // The single term of a test has a generic name, such as `cor`, which a row's label contains only by
    // chance.
    const bool has_term_name = !is_cell || stats::has_terms(stats::get_test_kind(model.method.value_or("")));
    if (has_term_name && is_labelled(model.terms[term]))
      agreement = {agreement.digits + kLabelDigits, agreement.independent_count + 1,
                   agreement.has_numeric_match};
    return agreement;
  }

  Test test;
  std::vector<paper::ReportedValue> values;
  std::string label;
  bool is_cell;
};

// Assigns each term to the cell that agrees with it most. Returns nullopt if too few cells agree.
std::optional<ModelMatch> assign_terms(std::span<const PrintedCell> cells, const CapturedModel& model,
                                       const CapturedErrors& errors, bool has_matching_n) {
  std::vector<std::tuple<CellAgreement, std::size_t, std::size_t>> pairs;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    for (std::size_t term = 0;
         term < model.terms.size() && is_test_of_method(cells[cell].test, model.method.value_or(""));
         ++term) {
      if (const CellAgreement agreement = cells[cell].compare(model, term, errors);
          agreement.has_numeric_match || (agreement.independent_count > 0 && cells.size() > 1))
        pairs.emplace_back(agreement, cell, term);
    }
  }
  std::ranges::stable_sort(pairs, std::greater{}, [](const auto& pair) { return std::get<0>(pair).digits; });
  ModelMatch match{.term_indices = std::vector<std::optional<std::size_t>>(cells.size()),
                   .evidence_digits = has_matching_n ? kCountDigits : 0};
  int independent_count = has_matching_n ? 1 : 0;
  std::size_t agreeing_count = 0;
  for (const auto& [agreement, cell, term] : pairs) {
    if (match.term_indices[cell] || std::ranges::contains(match.term_indices, term)) continue;
    match.term_indices[cell] = term;
    // With more terms, a chance match is more likely.
    const double excess_digits = agreement.digits - std::log10(static_cast<double>(model.terms.size()));
    if (!agreement.has_numeric_match || excess_digits < kMinCellDigits) continue;
    match.evidence_digits += excess_digits;
    independent_count += agreement.independent_count;
    ++agreeing_count;
  }
  return independent_count >= 2 && 2 * agreeing_count >= cells.size() && agreeing_count > 0
             ? std::optional(match)
             : std::nullopt;
}

// Returns `heading` without column numbers and the words that introduce an outcome, as a normalized label.
// One word of a longer heading is not a variable's name.
std::string get_heading_name(std::string_view heading) {
  constexpr std::array kGenericWords{"dependent", "dep", "variable", "var",   "outcome",
                                     "model",     "ols", "logit",    "probit"};
  std::string name;
  for (const std::string_view word : split(heading, ' ')) {
    const std::string normalized = normalize_label(word);
    if (!std::ranges::all_of(normalized, is_digit) && !std::ranges::contains(kGenericWords, normalized))
      name += normalized;
  }
  return name;
}

// Only an exact name is a conflict, because papers often relabel variables.
void add_label_conflicts(std::span<const PrintedCell> cells, const paper::TableCell& table,
                         std::span<const CapturedModel> models, ModelMatch& match) {
  const CapturedModel& model = models[match.model_index];
  const std::string heading_name = get_heading_name(table.heading);
  const auto is_outcome_in_heading = [&](const CapturedModel& candidate) {
    return !candidate.variables.empty() && heading_name.size() > 2 &&
           heading_name == normalize_label(candidate.variables[0]);
  };
  const auto headed_model = is_outcome_in_heading(model) || model.variables.empty()
                                ? models.end()
                                : std::ranges::find_if(models, is_outcome_in_heading);
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const std::string& term = model.terms.at(match.term_indices[cell].value_or(0));
    const auto labelled_term = std::ranges::find(model.terms, cells[cell].label, normalize_label);
    if (headed_model != models.end() &&
        !normalize_label(model.variables[0]).contains(normalize_label(headed_model->variables[0])))
      match.label_conflicts[cell] =
          fmt::format("But the column is headed `{}`, and that model's outcome is `{}`.",
                      headed_model->variables[0], model.variables[0]);
    if (labelled_term != model.terms.end() && normalize_label(term) != cells[cell].label)
      match.label_conflicts[cell] =
          fmt::format("But they belong to `{}`, and the row is labelled `{}`.", term, *labelled_term);
  }
}

}  // namespace

std::vector<PrintedModel> group_printed_models(std::span<const paper::Statistic> results) {
  std::vector<PrintedModel> models;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> columns;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!results[i].is_model_result()) continue;
    const auto& cell = results[i].table;
    // In a table of tests or of means, each row is a separate result.
    const bool is_in_model_column =
        cell && results[i].test >= Test::coefficient && results[i].test != Test::mean;
    const std::size_t index =
        is_in_model_column
            ? columns.emplace(std::pair(cell->block, cell->column), models.size()).first->second
            : models.size();
    if (index == models.size()) models.emplace_back();
    (results[i].test >= Test::n ? models[index].fit_statistic_indices : models[index].cell_indices)
        .push_back(i);
  }
  std::erase_if(models, [](const PrintedModel& model) { return model.cell_indices.empty(); });
  return models;
}

std::optional<ModelMatch> match_model(const PrintedModel& printed, std::span<const paper::Statistic> results,
                                      std::span<const CapturedModel> models) {
  std::vector<PrintedCell> cells;
  cells.reserve(printed.cell_indices.size());
  for (const std::size_t cell : printed.cell_indices) cells.emplace_back(results[cell]);
  const auto& n = results[printed.cell_indices[0]].n;
  const auto& table = results[printed.cell_indices[0]].table;
  const auto candidate_count = std::ranges::count_if(models, [&](const CapturedModel& model) {
    return is_test_of_method(cells[0].test, model.method.value_or(""));
  });
  // All the tests or correlations of a table share its N, so that does not identify one of them.
  const bool is_model_column = table && !results[printed.cell_indices[0]].is_hypothesis_test();
  std::optional<ModelMatch> best;
  for (std::size_t model = 0; model < models.size(); ++model) {
    const bool has_matching_n = is_model_column && n && std::strtod(n->c_str(), nullptr) == models[model].n;
    for (std::size_t errors = 0; errors < models[model].errors.size(); ++errors) {
      auto match = assign_terms(cells, models[model], models[model].errors[errors], has_matching_n);
      if (!match ||
          match->evidence_digits < kMinModelDigits + std::log10(static_cast<double>(candidate_count)))
        continue;
      // At few digits several sets of errors match. If the table states its error type, prefer a later set to
      // the fit's default.
      const bool is_preferred_at_equal_evidence = best && best->evidence_digits == match->evidence_digits &&
                                                  best->model_index == model && table &&
                                                  table->stated_error_type;
      if (best && best->evidence_digits >= match->evidence_digits && !is_preferred_at_equal_evidence)
        continue;
      match->model_index = model;
      match->errors_index = errors;
      best = match;
    }
  }
  if (best && table) add_label_conflicts(cells, *table, models, *best);
  return best;
}

}  // namespace referee::audit
