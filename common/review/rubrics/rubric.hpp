// A rubric defines the steps of a review, the inputs in each step's prompt, and the scores that each step
// gives. docs/review.md describes the file format.
#pragma once

#include <memory>

#include "core/json/record.hpp"

namespace referee::review {

struct RubricStep {
  SafeName id;
  RelativePath prompt;   // in the policy repository
  bool required = true;  // if false, Rubric::conditions decides whether it runs
  std::vector<std::string> inputs;
  std::optional<std::vector<std::string>> score_keys;
  std::optional<bool> requires_declaration_coverage;
  std::optional<bool> requires_classification_coverage;
  std::optional<bool> requires_description_coverage;
  REFEREE_RECORD(JsonField("id", id), JsonField("prompt", prompt), JsonField("required", required),
                 JsonField("inputs", inputs), JsonField("score_keys", score_keys),
                 JsonField("requires_declaration_coverage", requires_declaration_coverage),
                 JsonField("requires_classification_coverage", requires_classification_coverage),
                 JsonField("requires_description_coverage", requires_description_coverage))

  [[nodiscard]] bool is_synthesis() const { return id.str() == "synthesis"; }
  [[nodiscard]] std::vector<std::string> get_score_keys() const {
    return score_keys.value_or(std::vector<std::string>{});
  }
};

// Selects the source files for one named input: the first existing file of `path_pointer` and `names`, or
// else every file that matches `path_pattern`.
struct EvidenceRule {
  std::optional<std::string> path_pointer;        // JSON pointer to a path in the mechanical report
  std::optional<std::vector<std::string>> names;  // searched in the project directory, then in the root
  std::optional<std::string> path_pattern;        // regular expression
  std::optional<std::uint64_t> max_bytes_per_file;
  REFEREE_RECORD(JsonField("named_at", path_pointer), JsonField("names", names),
                 JsonField("matching", path_pattern), JsonField("bytes_each", max_bytes_per_file))
};

// An array in the mechanical report whose items an answer must list, in order.
struct CoverageList {
  std::string pointer;                // JSON pointer to the array
  std::optional<std::string> key;     // the member that names an item, if the items are objects
  std::optional<std::string> prefix;  // prepended to each name
  REFEREE_RECORD(JsonField("at", pointer), JsonField("key", key), JsonField("prefix", prefix))
};

// An optional step runs if the regular expression `pattern` matches the text of any of `inputs`.
struct StepCondition {
  std::vector<std::string> inputs;
  std::string pattern;
  REFEREE_RECORD(JsonField("inputs", inputs), JsonField("pattern", pattern))
};

// Converts between the answer format that an imported rubric's prompts request and the stored format. It
// applies to every step except the synthesis.
class AnswerAdapter {
 public:
  virtual ~AnswerAdapter() = default;

  // Converts the `properties` of the stored format's JSON Schema to those of the requested format.
  [[nodiscard]] virtual Json adapt_properties(const RubricStep& step, Json properties) const = 0;
  // Returns whether `answer` is in the requested format. Answers in a stored review are already converted.
  [[nodiscard]] virtual bool needs_conversion(const Json& answer) const = 0;
  // `answer` must be valid in the requested format.
  [[nodiscard]] virtual Json to_stored_format(const Json& answer) const = 0;
};

struct Rubric {
  static constexpr int kVersion = 10;

  int schema_version = 0;  // of the source document, before conversion
  int minimum_score = 0;
  std::vector<std::string> registry_scores;                 // the scores that the synthesis copies
  std::vector<std::string> mandatory_reject_below_minimum;  // score names
  std::vector<RubricStep> steps;
  bool needs_judgement = true;                   // if true, the checklist engine cannot be used
  std::map<std::string, EvidenceRule> evidence;  // by input name
  std::vector<CoverageList> declarations;
  std::vector<CoverageList> codes;
  std::map<std::string, StepCondition> conditions;  // by step id
  std::optional<std::vector<std::string>> scores;   // keys of an answer's `scores`; default: all `score_keys`
  RelativePath review_schema;
  RelativePath public_review_schema;
  REFEREE_RECORD(JsonField("schema_version", schema_version), JsonField("minimum_score", minimum_score),
                 JsonField("registry_scores", registry_scores),
                 JsonField("mandatory_reject_below_minimum", mandatory_reject_below_minimum),
                 JsonField("steps", steps), JsonField("needs_judgement", needs_judgement),
                 JsonField("evidence", evidence), JsonField("declarations", declarations),
                 JsonField("codes", codes), JsonField("conditions", conditions), JsonField("scores", scores),
                 JsonField("review_schema", review_schema),
                 JsonField("public_review_schema", public_review_schema))

  // The following members are set by the loader and are not part of the document.
  std::map<std::string, int> max_scores;                // by score name; depends on the engine
  std::shared_ptr<const AnswerAdapter> answer_adapter;  // null if the prompts request the stored format
  // If true, outcomes need not follow from findings, but a `neutral` review allows no score below the
  // minimum.
  bool uses_legacy_rules = false;

  // Returns null if no step has this `id`.
  [[nodiscard]] const RubricStep* find_step(std::string_view id) const;
  // Returns `scores` if it is set, or else the `score_keys` of all steps, in order.
  [[nodiscard]] std::vector<std::string> list_score_names() const;
};

// A step's input is `policy:PATH`, one of kRecordInputs, or a key of Rubric::evidence.
inline constexpr std::string_view kPolicyInputPrefix = "policy:";
inline constexpr auto kRecordInputs = std::to_array<std::string_view>(
    {"submission", "mechanical_report", "file_list", "previous_findings", "all_previous_results"});

// Returns the error `rubric.invalid` for the rubric file `origin`.
Error make_rubric_error(std::string_view origin, std::string_view reason);
// Throws `rubric.invalid` if the steps, inputs or scores of `rubric` are inconsistent.
void validate_rubric(const Rubric& rubric, std::string_view origin);

// The expected `declarations_checked` and `codes_checked` of a step that requires coverage.
struct Coverage {
  std::vector<std::string> declarations;
  std::vector<std::string> codes;
};
// Throws `rubric.wrong_kind` if `mechanical_report` has no array at one of the rubric's pointers.
Coverage get_required_coverage(const Rubric& rubric, const Json& mechanical_report);

}  // namespace referee::review
