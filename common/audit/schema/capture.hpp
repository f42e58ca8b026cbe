// The models that a run fitted, as recorded by policies/hooks. They are untrusted: the author's code can
// write any of these records.
#pragma once

#include "audit/schema/recomputed.hpp"

namespace referee::audit {

using CapturedValues = std::vector<std::optional<double>>;  // by term

// The standard errors and tests of the fit itself, or of a later call on it.
struct CapturedErrors {
  std::string source;
  CapturedValues std_error, statistic, p, df, df2;
  std::optional<std::string> cluster;  // columns of `rows`
  std::optional<RelativePath> rows;
  std::optional<std::size_t> traced_statement;  // in a run that skipped failures
  REFEREE_RECORD(JsonField("source", source), JsonField("std_error", std_error),
                 JsonField("statistic", statistic), JsonField("p", p), JsonField("df", df),
                 JsonField("df2", df2), JsonField("cluster", cluster), JsonField("rows", rows),
                 JsonField("traced_statement", traced_statement))
};

struct CapturedModel {
  std::string call;
  std::string library;
  std::optional<std::string> method;  // nullopt if referee cannot fit it
  std::optional<std::string> variant;
  std::string formula;  // over the columns of `rows`
  std::optional<std::string> weights;
  std::vector<std::string> variables;  // as the author names them, the outcome's first
  std::vector<std::string> terms;
  CapturedValues estimate;
  std::optional<double> n;
  std::optional<double> tolerance;  // at which the library stops iterating
  std::vector<CapturedErrors> errors;
  std::optional<RelativePath> rows;
  std::optional<std::size_t> traced_statement;
  // The location of a failed statement that should have written what this model's statement read.
  std::optional<std::string> depends_on_failure;
  // Whether a failed statement would have printed or otherwise used this model.
  std::optional<bool> is_used_by_failure;
  REFEREE_RECORD(JsonField("call", call), JsonField("library", library), JsonField("method", method),
                 JsonField("variant", variant), JsonField("formula", formula), JsonField("weights", weights),
                 JsonField("variables", variables), JsonField("terms", terms),
                 JsonField("estimate", estimate), JsonField("n", n), JsonField("tolerance", tolerance),
                 JsonField("errors", errors), JsonField("rows", rows),
                 JsonField("traced_statement", traced_statement),
                 JsonField("depends_on_failure", depends_on_failure),
                 JsonField("is_used_by_failure", is_used_by_failure))

  [[nodiscard]] FieldValues get_term_values(std::size_t term, const CapturedErrors& errors_set) const;
};

struct Captures {
  std::vector<CapturedModel> models;
  REFEREE_RECORD(JsonField("models", models))
};

// A claim's `data` names captured rows by their path in the packet.
inline constexpr std::string_view kCapturedPrefix = "run/captured/";
inline bool is_captured(const Model& model) { return model.data.str().starts_with(kCapturedPrefix); }

// A result's printed numbers, compared with those of the captured model.
struct CaptureComparison {
  std::vector<paper::Field> agreeing;
  std::map<paper::Field, double> differing;  // with the captured value
  std::vector<paper::Field> not_captured;

  [[nodiscard]] bool is_match() const { return !agreeing.empty() && differing.empty(); }
};

// How a claim was inferred from the paper and the captured models, if no claims file declares it.
struct Inference {
  std::optional<std::size_t> result_index;  // into the paper's results
  std::optional<std::size_t> model_index;   // into the captured models
  std::string call;
  std::string note;                                      // sentences on the selected conventions
  std::optional<std::string> problem;                    // why referee cannot refit the model
  std::optional<std::string> unverifiable_reason;        // why a mismatch would not be conclusive
  std::optional<std::string> label_conflict;             // how a label in the paper contradicts the model
  std::optional<std::string> unsupported_errors_source;  // the call whose errors referee cannot compute
  std::string label;                                     // the row's label in the paper
  bool is_single_cell = false;                           // no other cell confirms the conventions
  bool is_reversed = false;                              // the paper subtracts the groups in reverse order
  std::vector<FieldValues> captured_values;              // one for each of the model's sets of errors
  std::optional<std::size_t> errors_index;               // the set that best matches the paper's column
  REFEREE_RECORD(JsonField("result", result_index), JsonField("model", model_index), JsonField("call", call),
                 JsonField("note", note), JsonField("problem", problem),
                 JsonField("doubt", unverifiable_reason), JsonField("objection", label_conflict),
                 JsonField("foreign_errors", unsupported_errors_source), JsonField("label", label),
                 JsonField("is_alone", is_single_cell), JsonField("is_reversed", is_reversed),
                 JsonField("author", captured_values), JsonField("errors", errors_index))

  // `is_ratio` means that the paper prints the exponential of the coefficient.
  [[nodiscard]] CaptureComparison compare_with_capture(const std::map<std::string, std::string>& reported,
                                                       bool is_ratio) const;
};

struct Matches {
  static constexpr std::string_view kFile = "matched.json";
  static constexpr std::string_view kEditableFile = "claims.yaml";

  std::vector<Claim> claims;
  std::vector<Inference> inferences;  // one for each claim
  REFEREE_RECORD(JsonField("claims", claims), JsonField("inferences", inferences))
};

}  // namespace referee::audit
