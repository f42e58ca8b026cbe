#include "audit/matching/infer.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "audit/matching/conventions.hpp"
#include "audit/matching/match_model.hpp"
#include "audit/schema/claim_ids.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "paper/checks/record_check.hpp"
#include "stats/estimators/registry.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxTermsPerModel = 12;

std::string describe_position(const paper::Statistic& result) {
  if (const auto& cell = result.table) {
    const std::string table =
        cell->name.starts_with("Table at") ? fmt::format("block {}", cell->block) : cell->name;
    return fmt::format("{} {} {}", table, cell->column, cell->row);
  }
  const auto& location = result.location;
  return fmt::format("{} {} {}", location.page ? "page" : "line",
                     location.page.value_or(location.line.value_or(0)), get_enum_name(result.test));
}

Claim make_claim(const paper::Statistic& result) {
  const auto& cell = result.table;
  Claim claim{.id = describe_position(result),
              .location = cell ? cell->describe() : result.location.describe(),
              .model = {.data = RelativePath("-")},
              .reported = result.to_reported_fields()};
  if (cell) claim.reported.erase("n");
  // Some tables print the absolute value of each t statistic.
  if (cell && cell->bracket && result.estimate.value_or("").starts_with('-') &&
      !result.statistic.value_or("-").starts_with('-'))
    claim.reported.erase("statistic");
  if (result.test == paper::Statistic::Test::ratio) claim.conventions.transform = Conventions::Transform::exp;
  if (cell) {
    for (const auto& [mark, threshold] : cell->legend) {
      if (mark.starts_with('*')) claim.conventions.legend.push_back(threshold);
    }
  }
  if (result.stars && !claim.conventions.legend.empty())
    claim.reported["stars"] = result.stars->starts_with('*') ? *result.stars : "";
  return claim;
}

std::optional<std::string> find_refit_obstacle(const CapturedModel& model) {
  if (!model.method)
    return fmt::format("It comes from `{}`, an estimator that referee cannot fit.", model.call);
  return model.rows ? std::nullopt
                    : std::optional(
                          fmt::format("It comes from `{}`, whose rows were too many to keep.", model.call));
}

// Sets the model and term of `claim` from `models[index]`, and returns the inference.
Inference bind_to_model(Claim& claim, std::span<const CapturedModel> models, std::size_t index,
                        std::size_t term) {
  const CapturedModel& model = models[index];
  Inference inference{.model_index = index, .call = model.call, .problem = find_refit_obstacle(model)};
  for (const auto& errors : model.errors)
    inference.captured_values.push_back(model.get_term_values(term, errors));
  const stats::TestKind test_kind = stats::get_test_kind(model.method.value_or(""));
  if (stats::has_terms(test_kind)) claim.term = model.terms[term];
  if (inference.problem) return inference;
  claim.model = {.data = model.rows.value_or(claim.model.data),
                 .method = model.method.value_or(""),
                 .formula = model.formula,
                 .variant = model.variant,
                 .weights = model.weights};
  const auto printed = claim.reported.find(claim.reported.contains("statistic") ? "statistic" : "estimate");
  inference.is_reversed =
      test_kind == stats::TestKind::mean_difference && printed != claim.reported.end() &&
      printed->second.starts_with('-') != (inference.captured_values[0][paper::Field::statistic] < 0);
  if (inference.is_reversed) {
    claim.model.formula = model.formula.contains("group") ? "I(-value) ~ group" : "~ I(-value)";
    inference.note = "The paper takes the groups in the other order.";
  }
  return inference;
}

// Whether the run's last standard error for `term` differs from the one that matches the paper.
bool has_other_errors(const CapturedErrors& last_errors, std::size_t term, const StatisticValues& recomputed,
                      const Claim& claim) {
  const auto captured_error =
      term < last_errors.std_error.size() ? last_errors.std_error[term] : std::nullopt;
  return captured_error && claim.reported.contains("std_error") &&
         claim.conventions.transform == Conventions::Transform::none &&
         std::abs((recomputed.values[paper::Field::std_error].value_or(*captured_error) / *captured_error) -
                  1) > 1e-3;
}

// Returns sentences on the standard errors of one cell, each after a space.
std::string describe_selected_convention(const ConventionMatch& convention, std::size_t cell,
                                         std::size_t term, const CapturedModel& model,
                                         const CapturedErrors& errors) {
  const Claim& claim = convention.claims.at(cell);
  std::string text;
  if (const std::string words = describe_convention(claim); !words.empty())
    text = fmt::format(" referee adopted {}, {}.", words,
                       convention.matches_captured_errors ? fmt::format("as in the run's `{}`", errors.source)
                       : convention.claims.size() > 1     ? "which fits the whole column"
                                                          : "which fits");
  if (has_other_errors(model.errors.back(), term, convention.results.at(cell), claim))
    text += fmt::format(" These are not the errors of the run's `{}`.", model.errors.back().source);
  return text;
}

// Adds the column's N and R² to `claim`, which is its first refitted cell.
void add_fit_statistics(Claim& claim, const PrintedModel& printed,
                        std::span<const paper::Statistic> results) {
  for (const std::size_t index : printed.fit_statistic_indices)
    claim.reported.merge(results[index].to_reported_fields());
}

// Removes from `claim.reported` the numbers that the fit cannot decide, so that they do not affect the
// verdict on the others. The ledger reports them separately. `printed` has the fields as the paper labels
// them.
void remove_undecidable_fields(Claim& claim, const Claim& printed, const StatisticValues& recomputed) {
  using enum paper::Field;
  if (!recomputed.values[estimate] && !recomputed.values[statistic]) return;
  for (const paper::ReportedValue& value : paper::parse_reported_values(claim.reported)) {
    const std::string key(get_enum_name(value.field));
    // A pseudo R² has several definitions, and an adjusted R² is not what a row labelled R² states.
    const bool is_other_definition = (value.field == pseudo_r_squared &&
                                      recomputed.compare(value, claim.rounding) != paper::Agreement::match) ||
                                     (value.field == adj_r_squared && !printed.reported.contains(key));
    if (is_other_definition || (value.field != stars && !recomputed.values[value.field]))
      claim.reported.erase(key);
  }
}

std::size_t count_std_errors(std::span<const Claim> claims) {
  return static_cast<std::size_t>(
      std::ranges::count_if(claims, [](const Claim& claim) { return claim.reported.contains("std_error"); }));
}

// Removes from `claim.reported` a p-value that is the ceiling of the recomputed one, as stargazer prints it.
void remove_rounded_up_p(Claim& claim, const FieldValues& values) {
  const auto text = claim.reported.find("p");
  const auto recomputed = values[paper::Field::p];
  if (text == claim.reported.end() || !recomputed) return;
  const paper::PrintedNumber printed = paper::parse_printed_number(text->second);
  const long double excess = (printed.value - *recomputed) / std::pow(10.0L, printed.last_digit);
  if (printed.relation == paper::PrintedNumber::Relation::equal && excess > 0.5L && excess < 1)
    claim.reported.erase(text);
}

// Returns a sentence if the claim's estimate differs only because it is on another scale than the model's.
std::optional<std::string> describe_other_scale(const Claim& claim, const StatisticValues& recomputed,
                                                bool is_beta) {
  using enum paper::Field;
  const auto values = paper::parse_reported_values(claim.reported);
  const auto has_agreement = [&](paper::Field field, paper::Agreement agreement) {
    const auto value = std::ranges::find(values, field, &paper::ReportedValue::field);
    return value != values.end() && recomputed.compare(*value, claim.rounding) == agreement;
  };
  if (!has_agreement(estimate, paper::Agreement::mismatch)) return std::nullopt;
  if (is_beta && has_agreement(statistic, paper::Agreement::match))
    return "Its test statistic matches, so its beta may be a standardized coefficient.";
  const auto any_has_agreement = [&](std::initializer_list<paper::Field> fields, paper::Agreement agreement) {
    return std::ranges::any_of(fields, [&](paper::Field field) { return has_agreement(field, agreement); });
  };
  if (any_has_agreement({statistic, p}, paper::Agreement::match) &&
      !any_has_agreement({statistic, p}, paper::Agreement::mismatch) &&
      any_has_agreement({std_error, ci_low, ci_high}, paper::Agreement::mismatch) &&
      !any_has_agreement({std_error, ci_low, ci_high}, paper::Agreement::match))
    return "Its test matches, and both its estimate and its uncertainty differ, so it may have other units.";
  const paper::PrintedNumber printed =
      std::ranges::find(values, estimate, &paper::ReportedValue::field)->printed;
  const double ratio = std::exp(recomputed.values[estimate].value_or(0));
  if (printed.last_digit < -1 && printed.compare(ratio, 0, claim.rounding) == paper::Agreement::match)
    return "It is the exponential of the coefficient, as an odds ratio is.";
  return std::nullopt;
}

class ClaimInferrer {
 public:
  ClaimInferrer(std::span<const CapturedModel> models, const DataFinder& find_data,
                std::span<const paper::InventoryEntry> numbers = {})
      : models_(models), find_data_(find_data) {
    for (const paper::InventoryEntry& entry : numbers) {
      if (entry.result && entry.kind != paper::NumberKind::prose) inventoried_results_.insert(*entry.result);
    }
  }

  void add_printed_model(const PrintedModel& printed, std::span<const paper::Statistic> results) {
    // No model gives a mean. The ledger reports its numbers together with the other unchecked ones.
    if (results[printed.cell_indices[0]].test == paper::Statistic::Test::mean &&
        inventoried_results_.contains(printed.cell_indices[0]))
      return;
    const auto match = match_model(printed, results, models_);
    std::vector<std::size_t> claim_indices;
    std::vector<std::size_t> terms;
    for (std::size_t i = 0; i < printed.cell_indices.size(); ++i) {
      Claim claim = make_claim(results[printed.cell_indices[i]]);
      const std::size_t term = match ? match->term_indices[i].value_or(SIZE_MAX) : SIZE_MAX;
      Inference inference = match && term != SIZE_MAX
                                ? bind_to_model(claim, models_, match->model_index, term)
                                : Inference{.problem = "No model that referee captured gives this result."};
      const paper::Statistic& result = results[printed.cell_indices[i]];
      inference.result_index = printed.cell_indices[i];
      inference.label = result.table ? result.table->row : "";
      if (const std::string& text = result.location.excerpt;
          !result.table && (text.contains("β") || to_lower(text).contains("beta")))
        beta_results_.insert(printed.cell_indices[i]);
      if (match) inference.errors_index = match->errors_index;
      if (match && match->label_conflicts.contains(i))
        inference.label_conflict = match->label_conflicts.at(i);
      // A consistent result can have an explanation, such as a corrected or one-sided p-value.
      if (result.consistent != false) inference.unverifiable_reason = paper::get_check_explanation(result);

      if (!inference.problem) {
        if (claim_indices.empty()) add_fit_statistics(claim, printed, results);
        claim_indices.push_back(matches.claims.size());
        terms.push_back(term);
      }
      add_claim(std::move(claim), std::move(inference));
    }
    const auto& table = results[printed.cell_indices[0]].table;
    if (match && !claim_indices.empty())
      apply_convention(claim_indices, terms, models_[match->model_index],
                       models_[match->model_index].errors[match->errors_index],
                       table ? table->stated_error_type : std::nullopt);
  }

  void add_unprinted_model(std::size_t index) {
    const CapturedModel& model = models_[index];
    std::vector<std::size_t> claim_indices;
    std::vector<std::size_t> terms;
    for (std::size_t term = 0;
         term < model.terms.size() && terms.size() < (find_refit_obstacle(model) ? 1 : kMaxTermsPerModel);
         ++term) {
      if (model.terms[term] == "(Intercept)" && model.terms.size() > 1) continue;
      Claim claim{.id = fmt::format("model {} {}", index + 1, model.terms[term]),
                  .location = model.call,
                  .model = {.data = RelativePath("-")}};
      Inference inference = bind_to_model(claim, models_, index, term);
      claim_indices.push_back(matches.claims.size());
      terms.push_back(term);
      add_claim(std::move(claim), std::move(inference));
    }
    if (!claim_indices.empty() && !find_refit_obstacle(model))
      apply_convention(claim_indices, terms, model, model.errors.back(), std::nullopt);
  }

  Matches matches;

 private:
  // `claim.id` contains the words from which the id is generated.
  void add_claim(Claim claim, Inference inference) {
    claim.id = ids_.generate_id(claim.id);
    matches.claims.push_back(std::move(claim));
    matches.inferences.push_back(std::move(inference));
  }

  void apply_convention(std::span<const std::size_t> claim_indices, std::span<const std::size_t> terms,
                        const CapturedModel& model, const CapturedErrors& errors,
                        const std::optional<std::string>& stated_error_type) {
    std::vector<Claim> claims;
    for (const std::size_t index : claim_indices) claims.push_back(matches.claims[index]);
    const ConventionMatch convention =
        select_convention(claims, terms, model, errors, stated_error_type, find_data_);
    // Three or more standard errors that all match identify the model, even if estimates differ.
    const bool is_specification_known =
        (convention.mismatch_count <= std::max<std::size_t>(convention.compared_count / 5, 1) &&
         (convention.matches_captured_errors || claim_indices.size() > 2)) ||
        (convention.matches_captured_errors && claim_indices.size() > 2 &&
         convention.matching_std_error_count == claim_indices.size());
    if (convention.has_unsupported_errors &&
        (convention.compared_count == 0 ||
         !matches_stated_error_kind(convention.claims.at(0), stated_error_type) ||
         (!is_specification_known && convention.mismatch_count > 0))) {
      for (const std::size_t index : claim_indices) {
        matches.inferences[index].unsupported_errors_source = errors.source;
        matches.inferences[index].unverifiable_reason = fmt::format(
            "Its errors come from `{}`, and are of a kind that referee cannot compute.", errors.source);
      }
      return;
    }
    // The table names a kind of error that no hook captures, such as a bootstrap's, and has other values.
    if (!matches_stated_error_kind(convention.claims.at(0), stated_error_type) &&
        convention.matching_std_error_count < count_std_errors(convention.claims)) {
      for (const std::size_t index : claim_indices) {
        matches.inferences[index].unsupported_errors_source = stated_error_type;
        matches.inferences[index].unverifiable_reason =
            fmt::format("The table calls its errors {}, and referee cannot compute them.",
                        stated_error_type.value_or(""));
      }
      return;
    }
    for (std::size_t i = 0; i < claim_indices.size(); ++i) {
      Claim& claim = matches.claims[claim_indices[i]] = convention.claims.at(i);
      Inference& inference = matches.inferences[claim_indices[i]];
      if (inventoried_results_.contains(inference.result_index.value_or(SIZE_MAX))) {
        remove_undecidable_fields(claim, claims.at(i), convention.results.at(i));
        if (!inference.label.empty()) remove_rounded_up_p(claim, convention.results.at(i).values);
      }
      inference.is_single_cell = claim_indices.size() == 1;
      if (!matches_stated_error_kind(claim, stated_error_type) && !inference.label_conflict)
        inference.label_conflict = fmt::format("But the table calls its errors {}, and they are not.",
                                               stated_error_type.value_or(""));
      if (!is_specification_known && convention.mismatch_count > 0)
        inference.unverifiable_reason =
            "No convention that referee knows fits all of this model's numbers, so its specification is not "
            "wholly known.";
      if (!inference.unverifiable_reason)
        inference.unverifiable_reason =
            describe_other_scale(claim, convention.results.at(i),
                                 beta_results_.contains(inference.result_index.value_or(SIZE_MAX)));
      if (!inference.unverifiable_reason)
        inference.note = std::string(
            trim(inference.note + describe_selected_convention(convention, i, terms[i], model, errors)));
    }
  }

  std::span<const CapturedModel> models_;
  const DataFinder& find_data_;
  ClaimIdGenerator ids_;
  std::set<std::size_t> inventoried_results_;
  std::set<std::size_t> beta_results_;  // sentences that call their estimate beta
};

}  // namespace

Matches infer_claims_from_paper(std::span<const paper::Statistic> results,
                                std::span<const CapturedModel> models, const DataFinder& find_data,
                                std::span<const paper::InventoryEntry> numbers) {
  ClaimInferrer inferrer(models, find_data, numbers);
  for (const auto& printed : group_printed_models(results)) inferrer.add_printed_model(printed, results);
  return inferrer.matches;
}

Matches infer_claims_from_models(std::span<const CapturedModel> models, const DataFinder& find_data) {
  ClaimInferrer inferrer(models, find_data);
  for (std::size_t index = 0; index < std::min(models.size(), kMaxUnprintedModels); ++index)
    inferrer.add_unprinted_model(index);
  return inferrer.matches;
}

}  // namespace referee::audit
