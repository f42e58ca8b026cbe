#include "proof/comparison/judgement.hpp"

#include <algorithm>
#include <set>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"

namespace referee::proof {
namespace {

struct DiagnosticTemplate {
  std::string_view code;
  std::string_view summary;  // {0} is the declaration and {1} the judge's detail
  std::string_view next_action;
};

const std::map<std::string_view, DiagnosticTemplate> kDiagnosticTemplates{
    {"sorry", {"proof.sorry", "`{0}` uses `sorry`", "complete its proof"}},
    {"native_decide",
     {"proof.native_decide",
      "`{0}` uses `native_decide` or its like, which trusts the compiler, through `{1}`",
      "prove it with `decide`, `decide +kernel` or another tactic that the kernel checks"}},
    {"axiom",
     {"proof.axiom", "`{0}` uses the axiom `{1}`, which is not permitted",
      "prove what the axiom says, or state it as a hypothesis in the Challenge"}},
    {"unlisted_axiom",
     {"proof.axiom", "`{0}` uses the standard axiom `{1}`, which the configuration does not permit",
      "add it to `permitted_axioms`, or avoid it"}},
    {"statement",
     {"proof.statement", "the Solution's `{0}` does not state what the Challenge's does",
      "give it the very same statement and universe parameters; if the text is the same, name each instance "
      "that it uses and make nothing that it uses `private`"}},
    {"redefined",
     {"proof.redefined", "`{0}`, on which `{1}` depends, is not the same in the Solution as in the Challenge",
      "define it in both with the same text, ahead of the Solution's own definitions, with named instances "
      "and nothing `private`"}},
    {"shadowed",
     {"proof.redefined", "the Solution declares `{0}`, which Lean or a trusted library already has",
      "rename it or, if Lean generated it, give the Solution the imports of the Challenge"}},
    {"kind",
     {"proof.kind", "`{0}` has changed its kind: {1}", "declare it in the Solution as the Challenge does"}},
    {"not_in_challenge",
     {"proof.missing_target", "the Challenge does not declare `{0}`",
      "state it there (as `public`, in a module file), or correct its full name in the configuration"}},
    {"not_in_solution",
     {"proof.missing_target", "the Solution does not declare `{0}`",
      "prove it there under that full name (as `public`, in a module file)"}},
    {"listed_wrongly",
     {"proof.kind", "`{0}` is listed wrongly in the configuration: in the Challenge its kind is {1}",
      "list theorems in `theorem_names` and definitions in `definition_names`, and nothing else"}},
    {"ill_typed",
     {"proof.ill_typed", "the kernel rejects `{0}`",
      "correct it, and remove whatever lets it past the kernel, such as `debug.skipKernelTC`"}},
    {"unsafe",
     {"proof.unsafe", "`{0}` is unsafe, partial or a primitive of the kernel, so it cannot be checked",
      "do without it"}},
};

std::string_view classify_axiom(std::string_view axiom) {
  if (axiom == "sorryAx") return "sorry";
  if (axiom.contains("._native.") || axiom.starts_with("Lean.ofReduce") || axiom == "Lean.trustCompiler")
    return "native_decide";
  return std::ranges::contains(kStandardAxioms, axiom) ? "unlisted_axiom" : "axiom";
}

// The kind is "done" or a key of kDiagnosticTemplates.
struct JudgeLine {
  std::string kind;
  std::string declaration;
  std::string detail;
  std::string evidence;
};

// Returns nullopt for a malformed line, such as one that was truncated when the judge was killed.
std::optional<JudgeLine> parse_judge_line(std::string_view line) {
  try {
    const auto fields = parse_record<std::vector<std::string>>(line, ProofReport::kJudgementFile);
    if (fields.size() != 4 || (fields[0] != "done" && !kDiagnosticTemplates.contains(fields[0])))
      return std::nullopt;
    return JudgeLine{fields[0], fields[1], fields[2], fields[3]};
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

Judgement parse_judgement(std::string_view judge_output, const Comparator& comparator) {
  Judgement judgement;
  std::set<std::string> axioms;
  std::set<std::string> reported_summaries;
  bool is_finished = false;
  for (const auto line : split(judge_output, '\n')) {
    if (line.empty()) continue;
    const auto fields = parse_judge_line(line);
    is_finished = false;
    if (!fields) break;
    std::string_view kind = fields->kind;
    const std::string declaration = truncate_utf8(fields->declaration, 500);
    const std::string& detail = fields->detail;
    is_finished = kind == "done";
    if (is_finished) continue;
    if (kind == "axiom") {
      axioms.insert(detail);
      if (std::ranges::contains(kStandardAxioms, detail) &&
          std::ranges::contains(comparator.permitted_axioms, detail))
        continue;
      kind = classify_axiom(detail);
    }
    const DiagnosticTemplate& message = kDiagnosticTemplates.at(kind);
    ProofDiagnostic diagnostic{
        .code = std::string(message.code),
        .summary = fmt::format(fmt::runtime(message.summary), declaration, truncate_utf8(detail, 500)),
        .next_action = std::string(message.next_action),
        .declaration = declaration};
    if (!fields->evidence.empty()) diagnostic.evidence = truncate_utf8(trim(fields->evidence), 2000);
    if (reported_summaries.insert(diagnostic.summary).second)
      judgement.diagnostics.push_back(std::move(diagnostic));
  }
  if (!is_finished) {
    judgement.diagnostics.push_back({.code = "proof.unjudged",
                                     .summary = "the judge could not get through the exported declarations",
                                     .next_action = "split the largest proof into lemmas"});
  }
  judgement.axioms.assign(axioms.begin(), axioms.end());
  return judgement;
}

}  // namespace referee::proof
