#include "audit/tracing/provenance.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"

namespace referee::audit {
namespace {

// Two libraries that fit one model agree to this fraction of its standard error.
constexpr double kRefitTolerance = 2e-3;

// The hooks record a coefficient, and a paper may print its exponential.
FieldValues to_printed_scale(FieldValues captured, const Claim& claim) {
  auto& estimate = captured[paper::Field::estimate];
  if (claim.conventions.transform != Conventions::Transform::exp || !estimate) return captured;
  estimate = std::exp(*estimate);
  if (auto& error = captured[paper::Field::std_error]) *error *= *estimate;
  return captured;
}

}  // namespace

const CapturedModel* find_matching_model(const TracedClaim& traced, const Captures& captures) {
  const auto queries = make_output_queries(traced, traced.recomputed);
  const auto is_match = [&](const std::optional<double>& value) {
    return value && std::ranges::any_of(queries, [&](const NumberQuery& query) {
             return std::abs(std::abs(*value) - std::abs(query.value)) <=
                    query.uncertainty + (1e-7 * std::abs(query.value));
           });
  };
  const auto found = std::ranges::find_if(captures.models, [&](const CapturedModel& model) {
    return std::ranges::any_of(model.estimate, is_match) ||
           (!model.errors.empty() && std::ranges::any_of(model.errors[0].statistic, is_match));
  });
  return found == captures.models.end() ? nullptr : &*found;
}

bool has_model_evidence(const TracedClaim& traced, const Captures& captures) {
  return is_captured(traced.claim.model) || has_matching_model(traced, captures);
}

bool is_refit_of_capture(const TracedClaim& traced) {
  if (!traced.inference || traced.inference->captured_values.empty()) return false;
  const FieldValues& values = traced.recomputed.values;
  const paper::Field field =
      values[paper::Field::estimate] ? paper::Field::estimate : paper::Field::statistic;
  const auto captured = to_printed_scale(traced.inference->captured_values[0], traced.claim)[field];
  const double recomputed = std::abs(values[field].value_or(0));
  const double tolerance =
      (kRefitTolerance * values[paper::Field::std_error].value_or(0)) + (1e-6 * recomputed);
  return captured && std::abs(std::abs(*captured) - recomputed) <= tolerance;
}

bool is_matched_by_capture(const TracedClaim& traced, std::span<const paper::ReportedValue> numbers) {
  const auto matches_all = [&](const FieldValues& captured) {
    const FieldValues values = to_printed_scale(captured, traced.claim);
    return std::ranges::all_of(numbers, [&](const paper::ReportedValue& number) {
      const auto value = values[number.field];
      return value && number.printed.compare(*value, 0, traced.claim.rounding) == paper::Agreement::match;
    });
  };
  return traced.inference && std::ranges::any_of(traced.inference->captured_values, matches_all);
}

bool has_read_data(const Run& run, const Model& model, const Inventory& source) {
  const FileRecord* data = source.find(model.data.str());
  return std::ranges::any_of(run.read_files, [&](const paper::Document& file) {
    return file.name == model.data.str() || (data != nullptr && file.sha256 == data->sha256);
  });
}

std::vector<std::string> list_other_inputs(const CanaryPlan& plan, std::span<const std::string> excluded) {
  std::vector<std::string> paths = plan.inputs;
  std::erase_if(paths, [&](const std::string& path) { return std::ranges::contains(excluded, path); });
  return paths;
}

std::optional<std::string> find_upstream_failure(const Model& model, const RunOutput& output) {
  const std::string& data = model.data.str();
  if (const auto stale = output.run.stale_files.find(data); stale != output.run.stale_files.end())
    return stale->second;
  const auto captured = std::ranges::find_if(output.captures.models, [&](const CapturedModel& candidate) {
    return candidate.rows && Path(candidate.rows->str()).parent_path() == Path(data).parent_path();
  });
  return captured == output.captures.models.end() ? std::nullopt : captured->depends_on_failure;
}

bool is_substitute_file(const Alias& alias) {
  return alias.target && !get_lowercase_extension(*alias.target).empty() &&
         to_lower(get_base_name(*alias.target)) !=
             to_lower(alias.path.substr(alias.path.find_last_of("/\\") + 1));
}

}  // namespace referee::audit
