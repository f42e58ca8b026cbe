#include "registry/palomar/repair_fields.hpp"

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/fs/file.hpp"
#include "core/json/document.hpp"
#include "core/schema/schema.hpp"

namespace referee::registry {

namespace {

constexpr std::string_view kFieldsFile = "policies/intake/repair-fields.json";

// The Json members are JSON Schemas.
struct FieldRules {
  struct Legacy {
    std::optional<std::int64_t> profile;  // `shape` applies to earlier profiles than this
    Json shape;
    REFEREE_RECORD(JsonField("profile", profile), JsonField("shape", shape))
  };

  std::optional<std::int64_t> first_profile;
  Json shape;
  Json complete;  // applies to a request, but not to a draft
  Legacy legacy;
  REFEREE_RECORD(JsonField("since", first_profile), JsonField("shape", shape),
                 JsonField("complete", complete), JsonField("before", legacy))
};

struct RepairPolicy {
  Json definitions;
  Json fields;  // FieldRules by field name, in file order
  REFEREE_RECORD(JsonField("definitions", definitions), JsonField("fields", fields))
};

const RepairPolicy& get_repair_policy() {
  static const auto policy =
      parse_record<RepairPolicy>(read_file(get_product_root() / kFieldsFile, kMaxDocumentBytes), kFieldsFile);
  return policy;
}

}  // namespace

std::vector<std::string> list_repair_fields() { return get_keys(get_repair_policy().fields.get_members()); }

std::optional<std::string> find_repair_value_error(std::int64_t profile, const std::string& field,
                                                   const Json& value, RepairStage stage) {
  const RepairPolicy& policy = get_repair_policy();
  const auto rules = read_lenient<FieldRules>(policy.fields[field]);
  if (!rules.first_profile || *rules.first_profile > profile)
    return fmt::format("profile {} cannot repair `{}`", profile, truncate_utf8(field, 100));
  const Json::Array schemas{rules.shape, stage == RepairStage::request ? rules.complete : Json(),
                            rules.legacy.profile > profile ? rules.legacy.shape : Json()};
  for (const Json& schema : schemas) {
    if (schema.is_null()) continue;
    if (const auto violation = find_schema_violation(
            value,
            Json::make_object({{"allOf", Json::make_array({schema})}, {"definitions", policy.definitions}}),
            kFieldsFile))
      return fmt::format("`{}` is malformed: {}", field, *violation);
  }
  return std::nullopt;
}

}  // namespace referee::registry
