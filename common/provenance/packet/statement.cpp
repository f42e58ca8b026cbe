#include "provenance/packet/statement.hpp"

#include "core/base/base64.hpp"

namespace referee::provenance {

Json make_descriptors(const DigestMap& digests) {
  Json list = Json::make_array();
  for (const auto& [name, digest] : digests) {
    list.push_back(Json::make_object({{"name", name}, {"digest", Json::make_object({{"sha256", digest}})}}));
  }
  return list;
}

Json make_in_toto_statement(const DigestMap& subjects, std::string_view predicate_type, Json predicate) {
  return Json::make_object({{"_type", "https://in-toto.io/Statement/v1"},
                            {"subject", make_descriptors(subjects)},
                            {"predicateType", predicate_type},
                            {"predicate", std::move(predicate)}});
}

DigestMap parse_descriptors(const Json& list) {
  DigestMap digests;
  for (const auto& item : list.get_items()) {
    const std::string& name = item["name"].get_string();
    const RelativePath validated_path(name.ends_with('/') ? name.substr(0, name.size() - 1) : name);
    digests[name] = Digest(item.resolve_pointer("/digest/sha256").get_string());
  }
  return digests;
}

std::string get_predicate_type(SignedSubjectKind kind) {
  return fmt::format("urn:referee:{}:v1", get_enum_name(kind));
}

DigestMap get_signed_subjects(const Json& envelope, SignedSubjectKind kind) {
  const Json statement = parse_json(from_base64(envelope["payload"].get_string()), "a signature's payload");
  return statement["predicateType"] == get_predicate_type(kind) ? parse_descriptors(statement["subject"])
                                                                : DigestMap();
}

}  // namespace referee::provenance
