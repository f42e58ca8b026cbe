#include "provenance/packet/receipt.hpp"

#include "core/hash/sha256.hpp"

namespace referee::provenance {
namespace {

const std::string kBlankSeal(64, '0');

// Sets the seal to the digest of `bytes` with a blank seal. kKey cannot occur in a string value, where its
// quotes would be escaped.
std::string apply_seal(std::string bytes) {
  constexpr std::string_view kKey = R"("seal": ")";
  const auto key = bytes.find(kKey);
  if (key == std::string::npos) return "";
  bytes.replace(key + kKey.size(), kBlankSeal.size(), kBlankSeal);
  return bytes.replace(key + kKey.size(), kBlankSeal.size(), compute_sha256(bytes).str());
}

Json make_link_statement(const Receipt& receipt, const Json& byproducts) {
  const Json environment =
      Json::make_object({{"build", receipt.build}, {"build_sha256", to_json(receipt.build_sha256)}});
  return make_in_toto_statement(receipt.outputs, "https://in-toto.io/attestation/link/v0.3",
                                Json::make_object({{"name", receipt.name},
                                                   {"command", to_json(receipt.command)},
                                                   {"materials", make_descriptors(receipt.inputs)},
                                                   {"byproducts", byproducts},
                                                   {"environment", environment}}));
}

}  // namespace

std::string get_receipt_path(std::string_view name) { return fmt::format("receipts/{}.json", name); }

std::string serialize_receipt(const Receipt& receipt) {
  return apply_seal(write_json(make_link_statement(
      receipt, Json::make_object({{"events", to_json(receipt.events)}, {"seal", kBlankSeal}}))));
}

Receipt parse_receipt(std::string_view bytes, std::string_view path) {
  std::string detail;
  try {
    const Json document = parse_json(bytes, path);
    const Json& predicate = document["predicate"];
    Receipt receipt{
        .name = predicate["name"].get_string(),
        .command = from_json<std::vector<std::string>>(predicate["command"], path),
        .build = predicate.resolve_pointer("/environment/build").get_string(),
        .build_sha256 = Digest::parse(predicate.resolve_pointer("/environment/build_sha256").get_string()),
        .inputs = parse_descriptors(predicate["materials"]),
        .outputs = parse_descriptors(document["subject"]),
        .events = from_json<std::vector<Event>>(predicate.resolve_pointer("/byproducts/events"), path),
        .sha256 = compute_sha256(bytes)};
    if (get_receipt_path(receipt.name) == path && apply_seal(std::string(bytes)) == bytes) return receipt;
  } catch (const Error& error) {
    detail = error.summary;
  }
  throw make_setup_error("packet.receipt_damaged", fmt::format("{} changed after it was written", path),
                         "restore it, or delete it and rerun its stage")
      .with_evidence(detail);
}

}  // namespace referee::provenance
