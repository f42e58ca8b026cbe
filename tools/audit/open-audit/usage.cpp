#include "usage.hpp"

#include "audit/schema/llm_options.hpp"
#include "system/sandbox/sandbox.hpp"

namespace referee::audit {
namespace {

void add_options(Usage& usage, std::span<const Option> options) { usage.options.append_range(options); }

constexpr auto kStudyOptions = std::to_array<Option>({
    {"--claims", "FILE", "The claims to check (default: claims.yaml in SOURCE)"},
    {"--paper", "FILE", "The paper, if the claims file does not name it"},
});
constexpr auto kRunOptions = std::to_array<Option>({
    {"--run", "COMMAND",
     "How to run the code, like \"cd code && Rscript fit.R\" (default: as the package says)"},
    {"--install-dependencies", "",
     "Download the libraries that the scripts need, and run in an environment built from them"},
    {"--env", "DIR", "A conda, renv or virtual environment to run it in, read-only"},
    {"--bundle", "FILE", "Reject any file, plan or patch that this case bundle does not pin"},
    {"--no-canary", "", "Run the code only once, and so miss a hard-coded result"},
});
constexpr auto kProofOptions = std::to_array<Option>({
    {"--comparator-config", "FILE",
     "A proof's configuration, within SOURCE (default: comparator.json in the project)"},
    {"--libraries", "DIR",
     "Trusted Lean libraries, each built in DIR/NAME (default: $REFEREE_LEAN_LIBRARIES)"},
});
constexpr auto kSubmitOptions = std::to_array<Option>({
    {"--hold", "", "Only check it, and print the packet; `referee enqueue --packet DIR` queues it"},
    {"--notes", "TEXT", "A private note for the reviewer"},
    {"--update", "IDENTIFIER", "The registered result of which this is a new version"},
});
constexpr auto kVerdictOptions = std::to_array<Option>({
    {"--fail-on", "VERDICT", "Exit 1 on this or worse: failed, unverifiable (default), fragile, regenerated"},
    {"--copy-up-to", "SIZE", "Keep a copy of a package up to this size in the packet (default: 64M)"},
    {"--sign-key", "FILE", "Sign the packet with this Ed25519 private key, for `replay --key`"},
    {"--relative-paths", "", "Has no effect: no packet contains this machine's paths"},
});

std::pair<std::string_view, std::string_view> get_summary_and_example(std::string_view pipeline) {
  if (pipeline == "check-proof")
    return {"Check that a Lean development proves the theorems that its Challenge states.",
            "referee check-proof samples/infinitely-many-primes"};
  if (pipeline == "submit")
    return {
        "Audit a study or check a proof, queue it for review in a registry and print the submission's id.",
        "referee submit samples/california-schools --registry my-registry"};
  if (pipeline == "verify")
    return {"Recompute each claim of a study from its data and judge it. None of the author's code is run.",
            "referee verify samples/california-schools"};
  if (pipeline == "bundle")
    return {
        "Print a case bundle that pins a package's files, its plan and its patches. Review it, then give it "
        "to `audit --bundle`.",
        "referee bundle samples/california-schools >case.json"};
  return {
      "Run a study's code in the sandbox, match the paper's numbers to its models, recompute each and judge "
      "it.",
      "referee audit samples/california-schools"};
}

}  // namespace

Usage get_pipeline_usage(std::string_view pipeline) {
  const auto [summary, example] = get_summary_and_example(pipeline);
  Usage usage{"open-audit", summary, example, {{"--for", "PIPELINE", ""}}, pipeline};
  if (pipeline == "scan") {
    add_options(usage,
                std::to_array<Option>({{"PAPER", "", "", true}, {"--csv", "", ""}, {"--all", "", ""}}));
    add_options(usage, kLlmOptions);
    return usage;
  }
  const bool may_be_proof = pipeline == "check-proof" || pipeline == "submit";
  add_options(usage, std::to_array<Option>(
                         {{"SOURCE", "",
                           pipeline == "check-proof" ? "The directory that contains the result"
                                                     : "A directory, an archive or GIT-URL@COMMIT",
                           true},
                          {"--project-path", "DIR",
                           "The directory of SOURCE that contains the result, if it is not the root"},
                          {"--max-bytes", "SIZE", "Reject a larger package (default: 50G)"},
                          {"--max-files", "N", "Reject a package of more files (default: 500000)"}}));
  if (pipeline != "check-proof") add_options(usage, kStudyOptions);
  if (pipeline == "bundle") {
    add_options(usage, std::span(kRunOptions).first(1));
    return usage;
  }
  if (pipeline != "check-proof") add_options(usage, kLlmOptions);
  if (pipeline == "audit" || pipeline == "submit") {
    // A registry's record attests a run on the system's own libraries or on locked ones, with its canary.
    add_options(usage, std::span(kRunOptions).first(pipeline == "audit" ? kRunOptions.size() : 2));
    add_options(usage, kEngineOptions);
  }
  if (may_be_proof) add_options(usage, kProofOptions);
  add_options(usage, pipeline == "submit" ? std::span<const Option>(kSubmitOptions) : kVerdictOptions);
  if (pipeline != "verify") usage.options = system::add_limit_options(usage.options);
  return usage;
}

}  // namespace referee::audit
