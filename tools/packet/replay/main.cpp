#include <algorithm>

#include "audit/schema/package_inspection.hpp"
#include "audit/verdict/derive_ledger.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/cli/tool.hpp"
#include "core/hash/sha256.hpp"
#include "proof/comparison/judgement.hpp"
#include "proof/kernel/kernel_policy.hpp"
#include "proof/project/request.hpp"
#include "provenance/packet/integrity.hpp"
#include "provenance/signatures/signed_packet.hpp"
#include "review/derive_review.hpp"

namespace referee {
namespace {

const Usage kUsage{
    .name = "replay",
    .summary =
        "Check every receipt of a packet and derive its result again from the recorded evidence. Nothing is "
        "run or fetched.",
    .example = "referee replay .referee/ID",
    .options =
        {{"PACKET", "", "The packet's directory", true},
         {"--key", "FILE",
          "Also require that it was signed by the holder of this Ed25519 public key, or of one of several"}},
};

// Returns the fields of `ledger` that replay compares. Prose is left out, because a later release may reword
// it.
Json extract_comparable_fields(const audit::Ledger& ledger) {
  Json claims = Json::make_array();
  for (const auto& claim : ledger.claims) {
    claims.push_back(
        Json::make_array({claim.id, to_json(claim.verdict), to_json(claim.reason), to_json(claim.basis),
                          to_json(claim.model), to_json(claim.term), to_json(claim.reported),
                          to_json(claim.mismatched), to_json(claim.recomputed), to_json(claim.robustness)}));
  }
  Json numbers = Json::make_array();
  for (const auto& number : ledger.numbers)
    numbers.push_back(Json::make_array(
        {number.text, to_json(number.status), to_json(number.reason), to_json(number.claim_id)}));
  return Json::make_array({to_json(ledger.mode), to_json(ledger.verdict), to_json(ledger.verdict_counts),
                           ledger.source.tree_sha256, claims, to_json(ledger.coverage),
                           to_json(ledger.tables), numbers});
}

// The same for the fields that follow from the record of check-package.
Json extract_inspection_fields(const audit::Ledger& ledger) {
  Json fields = Json::make_array();
  for (const auto& exhibit : ledger.exhibits)
    fields.push_back(Json::make_array({exhibit.name, to_json(exhibit.status), to_json(exhibit.scripts),
                                       to_json(exhibit.coverage), to_json(exhibit.files)}));
  for (const auto& check : ledger.package_checks) fields.push_back(to_json(check));
  for (const auto& action : ledger.actions)
    fields.push_back(
        Json::make_array({to_json(action.level), to_json(action.subject), to_json(action.claim_ids)}));
  return fields;
}

Error make_unfinished_error(std::string_view file) {
  return make_setup_error("packet.unfinished",
                          fmt::format("the packet has no {}, so there is no result to derive", file),
                          "run its remaining stages");
}

// Lean is not run again, so this shows that a pass rests on a clean judgement.
Json derive_status(provenance::Packet& packet) {
  if (!packet.contains(proof::ProofReport::kFile)) throw make_unfinished_error(proof::ProofReport::kFile);
  const auto proof = packet.load<proof::ProofReport>();
  const bool has_judgement = packet.contains(proof::ProofReport::kJudgementFile);
  const proof::Judgement judgement = proof::parse_judgement(
      has_judgement ? packet.read_file(proof::ProofReport::kJudgementFile) : "", proof.comparator);
  if (proof.is_passing() != (proof.diagnostics.empty() && judgement.diagnostics.empty()) ||
      proof.axioms != judgement.axioms)
    throw make_setup_error("proof.not_derived", "proof.json is not what the recorded judgement leads to",
                           "rerun check-proof");
  const proof::KernelPolicy policy = proof::KernelPolicy::load();
  if (!proof.is_passing() || policy.accepts_version(proof.lean_version))
    return Json::make_object({{"proof", proof.status}});
  return Json::make_object({{"proof", proof.status},
                            {"derived", false},
                            {"lean_version", proof.lean_version},
                            {"minimum_lean_version", policy.minimum_version}});
}

// The result for a ledger of older verdict rules, which this build cannot derive. The version and the build
// are the packet's own statements, so the result always says that the verdict was not derived.
Json report_stored_ledger(provenance::Packet& packet, const audit::Ledger& ledger) {
  const provenance::Receipt& receipt = *packet.find_producer(audit::Ledger::kFile);
  if (receipt.build == get_build_id()) {
    throw make_setup_error(
        "ledger.not_derived",
        fmt::format("ledger.json has verdict_rules {}, but its receipt names {}, which writes {}",
                    ledger.verdict_rules.version, receipt.build, audit::VerdictRules::kCurrent),
        "rerun judge and report");
  }
  // A derivation would have rejected a stale input when it read it.
  for (const auto& name : get_keys(receipt.inputs)) packet.require_current(name);
  return Json::make_object({{"verdict", to_json(ledger.verdict)},
                            {"summary", ledger.summary},
                            {"derived", false},
                            {"verdict_rules", ledger.verdict_rules.version},
                            {"derive_with", receipt.build}});
}

Json derive_audit(provenance::Packet& packet) {
  if (packet.contains(proof::ProofRequest::kFile)) return derive_status(packet);
  if (!packet.contains(audit::Ledger::kFile)) throw make_unfinished_error(audit::Ledger::kFile);
  const auto stored = packet.load<audit::Ledger>();
  if (!stored.verdict_rules.is_current()) return report_stored_ledger(packet, stored);
  const audit::Ledger derived = audit::derive_ledger(packet);
  if (extract_comparable_fields(derived) != extract_comparable_fields(stored) ||
      (packet.contains(audit::PackageInspection::kFile) &&
       extract_inspection_fields(derived) != extract_inspection_fields(stored))) {
    throw make_setup_error("ledger.not_derived", "ledger.json is not what the recorded evidence leads to",
                           "rerun judge and report");
  }
  return Json::make_object({{"verdict", to_json(derived.verdict)}});
}

Json derive_outcome(provenance::Packet& packet) {
  if (!packet.contains(review::Review::kFile)) throw make_unfinished_error(review::Review::kFile);
  review::ReviewContext review_context(packet);
  const Json review = review::verify_stored_review(review_context).review;
  return Json::make_object(
      {{"outcome", review["outcome"]}, {"review_sha256", compute_document_digest(review)}});
}

// Returns the first of `keys` that signed `packet`, otherwise the first key, which the resulting error names.
provenance::PublicKey find_signer_key(provenance::Packet& packet,
                                      std::span<const provenance::PublicKey> keys) {
  for (const auto& name : provenance::list_signatures(packet)) {
    for (const provenance::PublicKey& key : keys) {
      if (provenance::is_signed_by(packet.load<Json>(name), key)) return key;
    }
  }
  return keys.front();
}

std::vector<std::string> list_unadmitted_stages(const provenance::Packet& packet) {
  std::vector<std::string> names;
  for (const auto& receipt : packet.get_receipts()) {
    if (!receipt.build_sha256) names.push_back(receipt.name);
  }
  return names;
}

// If `key` is set, derives the result only from the receipts that it signed.
Json derive_result(provenance::Packet& packet, const std::optional<provenance::PublicKey>& key) {
  provenance::Packet trusted(packet.get_path(),
                             key ? provenance::get_signed_receipts(packet, *key) : packet.get_receipts());
  Json result = trusted.load_marker().kind == provenance::PacketKind::audit ? derive_audit(trusted)
                                                                            : derive_outcome(trusted);
  if (result["derived"].is_null()) result.set("derived", true);
  if (!key) return result;
  Json unsigned_files = Json::make_array();
  const auto signatures = provenance::list_signatures(packet);
  for (const auto& receipt : packet.get_receipts()) {
    for (const auto& name : get_keys(receipt.outputs)) {
      if (!trusted.contains(name) && !std::ranges::contains(signatures, name)) unsigned_files.push_back(name);
    }
  }
  result.set("signed", Json::make_object({{"key_id", key->get_id()}, {"except", unsigned_files}}));
  return result;
}

std::string describe_result(const Json& result) {
  if (!result["minimum_lean_version"].is_null()) {
    return fmt::format(
        "The stored status, pass, is NOT confirmed: Lean {} is below the minimum version, {}, so its kernel "
        "may "
        "accept a proof of a false statement.\nRun `referee check-proof` on the source with a later Lean.",
        escape_control_characters(result["lean_version"].get_string()),
        result["minimum_lean_version"].get_string());
  }
  if (result["derived"] == false) {
    return fmt::format(
        "The verdict was NOT derived again: the ledger has verdict rules {}, and this build has rules {}.\n"
        "Stored verdict: {}. {}\n"
        "To derive it again, replay the packet with the build that its receipt names: {}.",
        result["verdict_rules"].get_integer().value_or(0), audit::VerdictRules::kCurrent,
        result["verdict"].get_string(), escape_control_characters(result["summary"].get_string()),
        escape_control_characters(result["derive_with"].get_string()));
  }
  std::string text = "Derived again:";
  for (const auto& [name, value] : result.get_members()) {
    if (name != "signed" && name != "derived") text += fmt::format(" {} {}.", name, value.get_string());
  }
  return text;
}

std::string describe_replay(const provenance::Packet& packet, const Json& result) {
  std::string text = fmt::format("All {} hold. {}", format_count(packet.get_receipts().size(), "receipt"),
                                 describe_result(result));
  if (const auto stages = list_unadmitted_stages(packet); !stages.empty())
    text += "\nThese stages ran with no check of referee's own files: " +
            escape_control_characters(format_truncated_list(stages)) + ".";
  const Json& signature = result["signed"];
  if (signature.is_null())
    return text +
           "\nHashes were checked, which show an edit. No signature was checked, so nothing shows who "
           "vouches "
           "for this packet." +
           (provenance::list_signatures(packet).empty() ? "\n" : " It has one: give --key.\n");
  const auto unsigned_files =
      from_json<std::vector<std::string>>(signature["except"], "the files left unsigned");
  return text +
         fmt::format("\nHashes and the signature were checked: the key {:.16} vouches for this packet{}.\n",
                     signature["key_id"].get_string(),
                     unsigned_files.empty()
                         ? ""
                         : ", but for what came later: " +
                               escape_control_characters(format_truncated_list(unsigned_files)));
}

ExitCode run(const Args& args) {
  std::vector<provenance::PublicKey> keys;
  for (const auto& file : args.get_values("--key")) keys.push_back(provenance::PublicKey::load(file));
  const Directory directory(args.get_string("PACKET"));
  std::vector<Error> errors;
  provenance::Packet packet(
      directory.get_path(),
      provenance::load_receipts(directory, "", [&](const Error& error) { errors.push_back(error); }));
  if (!directory.contains("receipts")) packet.load_marker();  // throws `packet.not_a_packet`
  // The outputs of a damaged receipt would only be reported again as unrecorded files.
  if (errors.empty())
    errors = provenance::check_integrity(packet, keys.empty() ? provenance::PartialOutputPolicy::allow
                                                              : provenance::PartialOutputPolicy::reject);

  Json result = Json::make_object();
  try {
    if (errors.empty())
      result =
          derive_result(packet, keys.empty() ? std::nullopt : std::optional(find_signer_key(packet, keys)));
  } catch (const Error& error) {
    // This build cannot tell whether such a packet is valid, so it is not reported as a failed replay.
    if (error.code == "ledger.newer_rules") throw;
    errors.push_back(error);
  }

  constexpr std::size_t kMaxReportedErrors = 20;
  Json reported_errors = Json::make_array();
  for (const auto& error : std::span(errors).first(std::min(errors.size(), kMaxReportedErrors))) {
    report_error(kUsage.name, error, false);
    reported_errors.push_back(Json::make_object({{"code", error.code}, {"summary", to_utf8(error.summary)}}));
  }
  const std::string text = errors.empty() ? describe_replay(packet, result)
                                          : fmt::format("The packet does not replay: {}.\n",
                                                        format_count(errors.size(), "problem"));
  result.set("status", errors.empty() ? "pass" : "fail");
  result.set("checked", Json::make_object({{"hashes", true}, {"signature", !keys.empty()}}));
  result.set("unadmitted_stages", to_json(list_unadmitted_stages(packet)));
  result.set("problems", reported_errors);
  args.print_result(result, text);
  return errors.empty() ? ExitCode::ok : ExitCode::negative;
}

}  // namespace
}  // namespace referee

int main(int argc, char** argv) { return referee::run_tool(argc, argv, referee::kUsage, referee::run); }
