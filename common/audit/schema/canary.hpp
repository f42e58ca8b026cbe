// The canary: the run is repeated on changed data, and a computed result must change with them.
#pragma once

#include "core/json/or_empty.hpp"

namespace referee::audit {

struct DataChange {
  std::string file;
  std::string column;
  std::size_t row_count = 0;
  REFEREE_RECORD(JsonField("file", file), JsonField("column", column), JsonField("rows", row_count))
};

// A table with fewer rows, or with a column whose name matches the pattern, may hold stored results. It is
// not changed unless a claim declares it as data, because its numbers would then appear to be computed.
inline constexpr std::size_t kMinDataRowCount = 8;
inline constexpr std::string_view kResultColumnPattern =
    R"((?i)^(?:estimates?|coef(?:s|ficients?)?|(?:std|standard)[._ ]*err(?:ors?)?|se|p[._ -]?val(?:ues?)?|)"
    R"(pr\(>.*|(?:conf|ci)[._ ]?(?:low|high|lower|upper)|statistic|[tz][._ ]?(?:value|stat)|mean|sd|std|)"
    R"(r[._ ]?squared)$)";

// The binary data files that the hooks change as the run reads them.
struct ReadChangeRequest {
  struct Range {
    double low = 0;
    double high = 0;
    REFEREE_RECORD(JsonField("low", low), JsonField("high", high))
  };

  std::vector<std::string> files;
  // In each table, the first variable of each list that it has is changed. Without lists, every column is.
  std::vector<std::vector<std::string>> variable_lists;
  std::vector<Range> protected_ranges;  // the absolute values that are left unchanged in a small table
  REFEREE_RECORD(JsonField("files", files), JsonField("variable_lists", variable_lists),
                 JsonField("protected_ranges", protected_ranges))
};

// What the scripts that the run read show about a claim.
struct CodeFacts {
  std::optional<std::string> literal_script;  // a script in which the number is a literal
  bool names_outcome = false;                 // a script uses the outcome variable's name
  REFEREE_RECORD(JsonField("literal", literal_script), JsonField("names_outcome", names_outcome))
};

struct CanaryPlan {
  static constexpr std::string_view kFile = "canary-plan.json";
  static constexpr std::string_view kChangedDataDirectory = "canary-data";
  static constexpr std::string_view kAllColumnsDataDirectory = "all-columns-data";
  static constexpr std::string_view kPredictionFile = "canary-predicted.json";

  std::vector<DataChange> changes;
  std::string reason;  // why `changes` is empty
  OrEmpty<std::vector<std::string>>
      inputs;  // the package's files that the run read, except code and settings
  OrEmpty<std::vector<std::string>>
      caches;  // the data files among `inputs` that a script of the run can write
  std::map<std::string, CodeFacts> claims;
  std::optional<bool> sets_seed;  // whether a script that the run read sets a seed
  REFEREE_RECORD(JsonField("changes", changes), JsonField("reason", reason), JsonField("inputs", inputs),
                 JsonField("caches", caches), JsonField("claims", claims), JsonField("sets_seed", sets_seed))
};

struct CanaryResult {
  enum class Outcome : std::uint8_t { moved, hard_coded, does_not_apply, nondeterministic, seed_dependent };

  Outcome outcome = Outcome::does_not_apply;
  std::string explanation;
  std::optional<double> predicted;
  std::optional<std::string> stale_output_file;  // an output file that still has the original number
  bool is_unmoved = false;  // the data changed and the result did not, with nothing `predicted`; not stored
  REFEREE_RECORD(JsonField("outcome", outcome), JsonField("explanation", explanation),
                 JsonField("predicted", predicted), JsonField("still_in", stale_output_file))
};
REFEREE_ENUM(CanaryResult::Outcome, "moved", "hard-coded", "does-not-apply", "unsteady", "seed-dependent")

}  // namespace referee::audit
