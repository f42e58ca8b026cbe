#include "provenance/signatures/envelope.hpp"

#include <algorithm>

#include "core/base/base64.hpp"

namespace referee::provenance {
namespace {

constexpr std::string_view kPayloadType = "application/vnd.in-toto+json";

// DSSE's pre-authentication encoding.
std::string encode_for_signing(std::string_view payload) {
  return fmt::format("DSSEv1 {} {} {} {}", kPayloadType.size(), kPayloadType, payload.size(), payload);
}

}  // namespace

Json sign_envelope(const SigningKey& key, SignedSubjectKind kind, const DigestMap& subjects) {
  const std::string payload = write_json(
      make_in_toto_statement(subjects, get_predicate_type(kind), Json::make_object()), JsonLayout::canonical);
  const Json signature = Json::make_object(
      {{"keyid", key.get_public_key().get_id()}, {"sig", to_base64(key.sign(encode_for_signing(payload)))}});
  return Json::make_object({{"payloadType", kPayloadType},
                            {"payload", to_base64(payload)},
                            {"signatures", Json::Array{signature}}});
}

bool is_signed_by(const Json& envelope, const PublicKey& key) {
  const std::string message = encode_for_signing(from_base64(envelope["payload"].get_string()));
  return envelope["payloadType"] == kPayloadType &&
         std::ranges::any_of(envelope["signatures"].get_items(), [&](const Json& signature) {
           return key.verify_signature(message, from_base64(signature["sig"].get_string()));
         });
}

}  // namespace referee::provenance
