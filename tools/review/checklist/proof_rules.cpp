// The checklist rules for Lean proofs.
#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "proof/project/proof_report.hpp"
#include "review/inputs.hpp"
#include "rules.hpp"

namespace referee::review {
namespace {

proof::ProofReport parse_proof_report(const ReviewedPackage& package) {
  return from_json<proof::ProofReport>(package.report, MechanicalReport::kFile);
}

std::string read_challenge(const ReviewedPackage& package, const proof::ProofReport& proof) {
  return package.read_text(package.inventory.find(proof.challenge.path.str()));
}

Problems check_proof_passed(const ReviewedPackage& package) {
  if (parse_proof_report(package).is_passing()) return {};
  return {{"the mechanical report",
           "The proof did not pass its check. Run `referee check-proof` and correct it."}};
}

Problems check_toolchain_honoured(const ReviewedPackage& package) {
  const proof::ProofReport proof = parse_proof_report(package);
  if (proof.toolchain_honoured) return {};
  return {
      {"lean-toolchain",
       fmt::format("The proof was checked with Lean {}, and the source names {}. Readers need that version "
                   "to repeat this check.",
                   proof.lean_version, proof.lean_toolchain.value_or("no toolchain"))}};
}

Problems check_no_definition_holes(const ReviewedPackage& package) {
  const proof::ProofReport proof = parse_proof_report(package);
  if (proof.comparator.definition_names.empty()) return {};
  return {
      {proof.comparator.path.str(),
       fmt::format("The Solution supplies the body of {}. A body can be chosen to make a theorem trivial, so "
                   "readers must look at it there.",
                   format_truncated_list(proof.comparator.definition_names))}};
}

Problems check_challenge_size(const ReviewedPackage& package) {
  constexpr std::size_t kMaxLines = 300;
  constexpr std::size_t kMaxBytes = 32 << 10;
  const proof::ChallengeFile challenge = parse_proof_report(package).challenge;
  if (challenge.line_count <= kMaxLines && challenge.byte_count <= kMaxBytes) return {};
  return {
      {challenge.path.str(),
       fmt::format("The Challenge has {} and {}, all of which a reader must audit. Keep in it only what the "
                   "statements need.",
                   format_count(challenge.line_count, "line"), format_count(challenge.byte_count, "byte"))}};
}

Problems check_no_metaprogramming(const ReviewedPackage& package) {
  const Regex command(
      R"((?m)(^|\bin\s|\])\s*(@\[[^\]]*\]\s*)?((local|scoped|private|public|meta)\s+)*\K()"
      R"(macro|macro_rules|syntax|elab|elab_rules|notation|infix[lr]?|prefix|postfix|unsafe|#eval|run_cmd|run_elab|run_meta)\b)"
      R"(|\b(by_elab|run_tac)\b)");
  const proof::ProofReport proof = parse_proof_report(package);
  const std::string text = read_challenge(package, proof);
  const auto match = command.search(text);
  if (!match) return {};
  return {{proof.challenge.path.str(),
           fmt::format(
               "The Challenge uses `{}`, which can make a statement mean something else than it seems to. "
               "Readers must check what it does.",
               *match)}};
}

// The `first_line` of a declaration is that of its doc comment, if it has one.
Problems check_doc_comments(const ReviewedPackage& package) {
  const proof::ProofReport proof = parse_proof_report(package);
  const std::string text = read_challenge(package, proof);
  const auto lines = split(text, '\n');
  std::vector<std::string> undocumented_names;
  for (const auto& declaration : proof.challenge.declarations) {
    if (!lines.at(declaration.first_line - 1).contains("/--")) undocumented_names.push_back(declaration.name);
  }
  if (undocumented_names.empty()) return {};
  return {{proof.challenge.path.str(),
           fmt::format("There is no doc comment on {}. Say in words what each states.",
                       format_truncated_list(undocumented_names))}};
}

}  // namespace

std::map<std::string, ChecklistRule> list_proof_rules() {
  return {{"proof-checked", check_proof_passed},         {"toolchain-honoured", check_toolchain_honoured},
          {"challenge-short", check_challenge_size},     {"no-definition-holes", check_no_definition_holes},
          {"challenge-plain", check_no_metaprogramming}, {"statements-explained", check_doc_comments}};
}

}  // namespace referee::review
