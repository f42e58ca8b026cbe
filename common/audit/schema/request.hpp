// The options of an audit, and the packet paths of the files that were supplied with the package.
#pragma once

#include "audit/schema/claims.hpp"
#include "audit/schema/verdict.hpp"
#include "core/tree/inventory.hpp"
#include "system/sandbox/sandbox.hpp"

namespace referee::audit {

// Present when the audit is the verification of a submission.
struct Intake {
  std::string registry;
  std::optional<std::string> notes;
  std::optional<SafeName> update;
  REFEREE_RECORD(JsonField("registry", registry), JsonField("notes", notes), JsonField("update", update))
};

// Which stages may use a language model. By default none does.
struct LlmSettings {
  std::optional<std::string> read_with;  // the model that is sent the paper
  std::optional<std::string> recorded;   // an earlier packet, whose answers are the fallback
  bool require_live = false;
  std::optional<std::string> engine;  // this and the next two select what proposes a plan
  std::optional<std::string> model;
  std::vector<std::string> command;
  REFEREE_RECORD(JsonField("read_with", read_with), JsonField("recorded", recorded),
                 JsonField("require_live", require_live), JsonField("engine", engine),
                 JsonField("model", model), JsonField("command", command))
};

struct AuditRequest {
  static constexpr std::string_view kFile = "request.json";

  Mode mode = Mode::audit;
  std::string source;  // this and the next two are absolute paths; empty if there is only a paper
  std::optional<std::string> paper;
  std::optional<std::string> claims;
  std::optional<RelativePath> project_path;  // the directory of the source that contains the result
  TreeLimits source_limits;
  std::uint64_t max_copy_bytes = 0;  // a larger package is hashed in place
  system::SandboxLimits run_limits;
  Verdict fail_on = Verdict::unverifiable;
  bool json = false;
  std::optional<Intake> intake;
  std::optional<LlmSettings> llm_settings;
  std::optional<CommitId> commit;  // if the source is a Git repository
  std::optional<std::string> bundle;
  std::optional<std::string> env;
  std::optional<Command> run;
  bool skips_canary = false;
  std::optional<bool> installs_dependencies;
  REFEREE_RECORD(JsonField("mode", mode), JsonField("source", source), JsonField("paper", paper),
                 JsonField("claims", claims), JsonField("project_path", project_path),
                 JsonField("source_limits", source_limits), JsonField("copy_up_to", max_copy_bytes),
                 JsonField("run_limits", run_limits), JsonField("fail_on", fail_on), JsonField("json", json),
                 JsonField("intake", intake), JsonField("models", llm_settings), JsonField("commit", commit),
                 JsonField("bundle", bundle), JsonField("env", env), JsonField("run", run),
                 JsonField("skips_canary", skips_canary),
                 JsonField("installs_dependencies", installs_dependencies))

  // See packet/local_paths.hpp.
  void visit_local_paths(const auto& visit) {
    visit("source", source);
    if (paper) visit("paper", *paper);
    if (claims) visit("claims", *claims);
    if (bundle) visit("bundle", *bundle);
    if (env) visit("env", *env);
    if (intake) visit("registry", intake->registry);
    if (!llm_settings) return;
    if (llm_settings->recorded) visit("recorded", *llm_settings->recorded);
    for (auto& word : llm_settings->command) visit("command", word);
  }
};

// Where admit-case stores the files supplied with --claims, --paper and --bundle.
inline constexpr std::string_view kSuppliedClaimsFile = "inputs/claims.yaml";
inline constexpr std::string_view kSuppliedPaperFile = "inputs/paper";
inline constexpr std::string_view kSuppliedIncludesFile = "inputs/included.json";
inline constexpr std::string_view kSuppliedBundleFile = "inputs/bundle.json";

// A submission is archived as one tree, so the supplied files are added to its source, under fixed names that
// do not identify their owner.
inline constexpr std::string_view kSubmittedClaimsFile = "submitted/claims.yaml";
inline std::string get_submitted_paper_path(std::string_view supplied_path) {
  return "submitted/paper" + get_lowercase_extension(supplied_path);
}

}  // namespace referee::audit
