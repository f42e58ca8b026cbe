// An audit's result. It may be published, so it contains no path or account name of the auditing machine.
#pragma once

#include "audit/schema/canary.hpp"
#include "audit/schema/capture.hpp"
#include "audit/schema/editorial.hpp"
#include "audit/schema/library_version.hpp"
#include "audit/schema/numbers.hpp"
#include "audit/schema/output_match.hpp"
#include "audit/schema/recomputed.hpp"
#include "audit/schema/run.hpp"
#include "audit/schema/verdict.hpp"
#include "audit/schema/verdict_rules.hpp"
#include "paper/document/reading.hpp"
#include "provenance/manifest/admission.hpp"
#include "provenance/packet/receipt.hpp"

namespace referee::audit {

enum class Basis : std::uint8_t { data, captured, output };
REFEREE_ENUM(Basis, "data", "captured", "output")

struct Comparison {
  paper::Field field = paper::Field::estimate;
  std::string printed;
  std::optional<std::string> recomputed;  // for display; the full value is in the claim's `recomputed`
  paper::Agreement agreement = paper::Agreement::unresolved;
  REFEREE_RECORD(JsonField("field", field), JsonField("printed", printed),
                 JsonField("recomputed", recomputed), JsonField("agreement", agreement))
};

struct JudgedClaim {
  std::string id;
  Verdict verdict = Verdict::unverifiable;
  std::optional<ReasonCode> reason;  // absent before version 3 of the verdict rules
  std::optional<Basis> basis;
  std::string explanation;
  std::optional<std::size_t> line;  // in the claims file
  std::optional<std::string> location;
  std::optional<std::string> quote;
  Model model;
  std::optional<std::string> term;
  Vcov vcov = Vcov::iid;
  paper::Rounding rounding = paper::Rounding::nearest;
  std::map<std::string, std::string> conventions;  // those that the claim declares
  std::map<std::string, std::string> reported;
  std::vector<Comparison> comparisons;
  std::vector<paper::Field> mismatched;
  std::vector<std::string> would_match_with;  // alternative declarations for claims.yaml
  FieldValues recomputed;
  Robustness robustness;
  std::optional<RowCounts> rows;
  std::optional<OutputMatch> output_match;
  std::optional<paper::Anchor> anchor;
  std::optional<Inference> inferred;
  std::optional<CanaryResult> canary;
  REFEREE_RECORD(JsonField("id", id), JsonField("verdict", verdict), JsonField("reason", reason),
                 JsonField("basis", basis), JsonField("explanation", explanation), JsonField("line", line),
                 JsonField("where", location), JsonField("quote", quote), JsonField("model", model),
                 JsonField("term", term), JsonField("vcov", vcov), JsonField("rounding", rounding),
                 JsonField("conventions", conventions), JsonField("reported", reported),
                 JsonField("comparisons", comparisons), JsonField("mismatched", mismatched),
                 JsonField("would_match_with", would_match_with), JsonField("recomputed", recomputed),
                 JsonField("robustness", robustness), JsonField("rows", rows),
                 JsonField("seen_in_run", output_match), JsonField("anchor", anchor),
                 JsonField("inferred", inferred), JsonField("canary", canary))
};

struct SourceSummary {
  Digest tree_sha256;
  std::uint64_t file_count = 0;
  std::uint64_t byte_count = 0;
  std::vector<SkippedEntry> skipped;
  std::optional<paper::Document> claims;
  std::optional<paper::Document> paper;
  std::vector<paper::Document> data;
  std::optional<Digest> bundle_sha256;      // of the case bundle that pinned it
  std::optional<bool> are_claims_outdated;  // as in `Claims::is_outdated`
  REFEREE_RECORD(JsonField("tree_sha256", tree_sha256), JsonField("files", file_count),
                 JsonField("bytes", byte_count), JsonField("skipped", skipped), JsonField("claims", claims),
                 JsonField("paper", paper), JsonField("data", data),
                 JsonField("bundle_sha256", bundle_sha256), JsonField("claims_outdated", are_claims_outdated))
};

// The proposal and the decision on it. The approved command is `Run::plan`.
struct PlanDecision {
  std::optional<Command> proposed;
  std::string reason;
  std::vector<std::string> data;
  std::string decision;
  REFEREE_RECORD(JsonField("proposed", proposed), JsonField("reason", reason), JsonField("data", data),
                 JsonField("decision", decision))
};

struct Environment {
  std::string platform;
  std::string locale;
  std::string time_zone;
  std::map<std::string, std::string> runtimes;
  std::vector<paper::Document> lockfiles;
  OrEmpty<std::vector<LibraryVersion>> libraries;  // with --install-dependencies
  REFEREE_RECORD(JsonField("platform", platform), JsonField("locale", locale),
                 JsonField("time_zone", time_zone), JsonField("runtimes", runtimes),
                 JsonField("lockfiles", lockfiles), JsonField("libraries", libraries))
};

struct PaperFindings {
  paper::PaperSummary summary;
  std::vector<paper::Statistic> results;
  std::vector<std::string> rejected_proposals;
  REFEREE_RECORD(JsonField("read", summary), JsonField("results", results),
                 JsonField("refused_proposals", rejected_proposals))
};

struct Ledger {
  static constexpr std::string_view kFile = "ledger.json";

  int schema_version = 1;
  VerdictRules verdict_rules;  // read before any field whose values a later version may extend
  Mode mode = Mode::audit;
  std::string title;
  Verdict verdict = Verdict::unverifiable;
  std::string summary;
  std::map<std::string, std::uint64_t> verdict_counts;  // of claims, by verdict
  std::vector<JudgedClaim> claims;
  std::optional<Coverage> coverage;  // nullopt if the packet has no inventory of a paper's numbers
  OrEmpty<std::vector<TableCoverage>> tables;
  std::optional<DepositedCounts> deposited;  // nullopt if no deposited output corresponds to a number
  OrEmpty<std::vector<JudgedNumber>> numbers;
  SourceSummary source;
  std::optional<PlanDecision> plan;
  std::optional<Run> run;
  Environment environment;
  std::map<std::string, std::string> performed_by;  // by stage: rules, live or recorded
  std::vector<provenance::Event> timeline;
  std::optional<PaperFindings> paper;
  std::map<std::string, LlmCall> llm_calls;  // by stage
  std::vector<std::string> captured_calls;   // the calls that fitted models
  std::vector<DataChange> canary_changes;
  std::optional<provenance::BuildSummary> build;
  std::vector<std::string>
      fixes;  // the text of each action that no package check gave, the most urgent first
  OrEmpty<std::vector<Action>> actions;               // the required ones first
  OrEmpty<std::vector<Exhibit>> exhibits;             // the tables, then the figures
  OrEmpty<std::vector<PackageCheck>> package_checks;  // empty unless check-package ran
  REFEREE_RECORD(JsonField("schema_version", schema_version), JsonField("verdict_rules", verdict_rules),
                 JsonField("mode", mode), JsonField("title", title), JsonField("verdict", verdict),
                 JsonField("summary", summary), JsonField("counts", verdict_counts),
                 JsonField("coverage", coverage), JsonField("tables", tables),
                 JsonField("deposited", deposited), JsonField("claims", claims),
                 JsonField("numbers", numbers), JsonField("source", source), JsonField("plan", plan),
                 JsonField("run", run), JsonField("environment", environment),
                 JsonField("performed_by", performed_by), JsonField("timeline", timeline),
                 JsonField("paper", paper), JsonField("model_calls", llm_calls),
                 JsonField("captured", captured_calls), JsonField("canary_changes", canary_changes),
                 JsonField("build", build), JsonField("fixes", fixes), JsonField("actions", actions),
                 JsonField("exhibits", exhibits), JsonField("package_checks", package_checks))

  // Returns the actions of `level`. In a ledger that was stored without `actions`, every fix is required.
  [[nodiscard]] std::vector<Action> list_actions(ActionLevel level) const {
    std::vector<Action> selected;
    for (const Action& action : actions) {
      if (action.level == level) selected.push_back(action);
    }
    if (!actions.empty() || level != ActionLevel::required) return selected;
    for (const std::string& fix : fixes) selected.push_back({.text = fix});
    return selected;
  }
};

}  // namespace referee::audit
