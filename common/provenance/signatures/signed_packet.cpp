#include "provenance/signatures/signed_packet.hpp"

#include <algorithm>
#include <set>

#include "core/base/text.hpp"

namespace referee::provenance {
namespace {

std::string get_signature_path(std::string_view stage) { return fmt::format("signatures/{}.json", stage); }

// Returns whether `receipt` has only outputs that may follow signing: its signature and, in a review packet,
// the records of delivery and registration.
bool is_written_after_signing(const Packet& packet, const Receipt& receipt) {
  constexpr auto kRegistryOutputs = std::to_array<std::string_view>(
      {"database.inventory.json", "database/", "delivery.json", "dry-run.json", "finalization.json",
       "merge.json", "registration.json", "review-sha256"});
  return std::ranges::all_of(get_keys(receipt.outputs), [&](const std::string& name) {
    return name == get_signature_path(receipt.name) ||
           (std::ranges::contains(kRegistryOutputs, name) && packet.contains("review.json"));
  });
}

std::vector<Receipt> list_signable_receipts(const Packet& packet) {
  std::vector<Receipt> receipts = packet.get_receipts();
  std::erase_if(receipts, [&](const Receipt& receipt) { return is_written_after_signing(packet, receipt); });
  return receipts;
}

DigestMap collect_digests(std::span<const Receipt> receipts) {
  DigestMap subjects;
  for (const auto& receipt : receipts) {
    subjects[get_receipt_path(receipt.name)] = receipt.sha256;
    subjects.insert(receipt.outputs.begin(), receipt.outputs.end());
  }
  return subjects;
}

std::vector<std::string> find_changed_names(const DigestMap& signed_digests,
                                            const DigestMap& current_digests) {
  std::set<std::string> names;
  for (const auto& [left, right] :
       {std::tie(signed_digests, current_digests), std::tie(current_digests, signed_digests)}) {
    for (const auto& [name, digest] : left) {
      if (!right.contains(name) || right.at(name) != digest) names.insert(name);
    }
  }
  return {names.begin(), names.end()};
}

}  // namespace

void discard_unfinished_signature(const Stage& stage) {
  if (const std::string name = get_signature_path(stage.get_name());
      !stage.open_previous_outputs()->contains(name) &&
      stage.get_directory().try_open_file(RelativePath(name)))
    remove_tree(stage.get_path() / name);
}

void sign_packet(Stage& stage, const SigningKey& key) {
  stage.write_file(get_signature_path(stage.get_name()),
                   write_json(sign_envelope(key, SignedSubjectKind::packet,
                                            collect_digests(list_signable_receipts(stage)))));
}

std::vector<std::string> list_signatures(const Packet& packet) {
  std::vector<std::string> names;
  for (const auto& receipt : packet.get_receipts()) {
    if (const auto name = get_signature_path(receipt.name); receipt.outputs.contains(name))
      names.push_back(name);
  }
  return names;
}

std::vector<Receipt> get_signed_receipts(Packet& packet, const PublicKey& key) {
  const auto names = list_signatures(packet);
  if (names.empty())
    throw make_setup_error(
        "signature.absent",
        fmt::format("the packet is not signed: {} has no signature", packet.get_path().native()),
        "ask for a signed one, or leave out --key to check only its hashes");
  std::vector<Receipt> receipts = list_signable_receipts(packet);
  std::vector<std::string> changed;
  for (const auto& name : names) {
    const Json envelope = packet.load<Json>(name);
    if (!is_signed_by(envelope, key)) continue;
    changed = find_changed_names(get_signed_subjects(envelope, SignedSubjectKind::packet),
                                 collect_digests(receipts));
    if (changed.empty()) return receipts;
  }
  if (changed.empty())
    throw make_setup_error(
        "signature.other_key",
        fmt::format("no signature in the packet was made with the key {:.16}", key.get_id().str()),
        "check that this is the signer's key; if it is, do not trust the packet");
  throw make_setup_error("signature.changed",
                         "these changed after the packet was signed: " + format_truncated_list(changed),
                         "get the packet from its signer again");
}

}  // namespace referee::provenance
