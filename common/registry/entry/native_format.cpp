#include "audit/schema/ledger.hpp"
#include "core/base/text.hpp"
#include "proof/project/proof_report.hpp"
#include "registry/entry/proof_fields.hpp"
#include "review/inputs.hpp"

namespace referee::registry {
namespace {

// The stored form of a ledger's claims, so that an entry copies their values unchanged.
struct StoredClaims {
  std::vector<Json> claims;
  REFEREE_RECORD(JsonField("claims", claims))
};

Json make_study_fields(const ReportFields& report) {
  const auto ledger = from_json<audit::Ledger>(report.ledger, review::MechanicalReport::kFile);
  // No review can override the audit's verdict.
  if (!audit::is_passing(ledger.verdict)) {
    throw make_input_error(
        "registration.unverified",
        fmt::format("the study's verdict is {}, so it cannot be registered", get_enum_name(ledger.verdict)),
        "correct the package and submit it again");
  }
  const auto stored = read_lenient<StoredClaims>(report.ledger);
  Json claims = Json::make_array();
  for (const Json& claim : stored.claims)
    claims.push_back(select_members(claim, {"id", "verdict", "basis", "reported"}));
  return Json::make_object({{"kind", "study"},
                            {"title", ledger.title},
                            {"verification", Json::make_object({{"verdict", to_json(ledger.verdict)},
                                                                {"counts", to_json(ledger.verdict_counts)},
                                                                {"claims", claims}})}});
}

Json make_proof_fields(const EntryInputs& inputs) {
  const ReportDocument& report = inputs.report;
  if (report->method != proof::ProofReport::kMethod || report->status != "pass")
    throw make_input_error(
        "registration.unverified",
        fmt::format(
            "the proof has not passed `referee check-proof`: its report has method `{}` and status `{}`",
            report->method, report->status),
        "submit it with `referee submit`");
  const Json verification =
      merge_objects(report.select(&ReportFields::method, &ReportFields::lean_version, &ReportFields::axioms),
                    Json::make_object({{"verdict", report->status},
                                       {"challenge_sha256", to_json(report->challenge.sha256)},
                                       {"solution_sha256", to_json(report->solution.sha256)}}));
  return merge_objects(make_proof_description(inputs),
                       Json::make_object({{"kind", "proof"},
                                          {"title", trim(inputs.metadata.project.name)},
                                          {"license", report->license->detected_identifier},
                                          {"verification", verification}}));
}

Json make_native_fields(const EntryInputs& inputs) {
  const Json source = to_json(
      from_json<review::MechanicalReport>(inputs.report.get_json(), review::MechanicalReport::kFile).source);
  return merge_objects(
      Json::make_object({{"format", "referee-entry"}, {"schema_version", 1}, {"source", source}}),
      inputs.report->is_proof() ? make_proof_fields(inputs) : make_study_fields(*inputs.report));
}

}  // namespace

const EntryFormat& get_native_format() {
  static constexpr EntryFormat kFormat{.entry_schema = "schemas/entry.schema.json",
                                       .render_key = "render",
                                       .archive_key = "archive",
                                       .allows_serial_gaps = true,
                                       .make_fields = make_native_fields};
  return kFormat;
}

}  // namespace referee::registry
