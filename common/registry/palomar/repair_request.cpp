#include "registry/palomar/repair_request.hpp"

#include <set>

#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"

#include "registry/palomar/repair_fields.hpp"

namespace referee::registry {

bool RepairProgress::has_ended() const {
  return status == repair_status::kMerged || status == repair_status::kClosed ||
         status == repair_status::kNeedsInput || status == repair_status::kFailed;
}

RepairRequest parse_repair_request(const Json& document, const Submission& submission) {
  const auto require_valid = [](bool condition, std::string_view reason) {
    if (!condition)
      throw make_input_error("repair.invalid", fmt::format("the repair request {}", reason),
                             "edit the file by hand");
  };
  auto request = from_json<RepairRequest>(document, "repair.json");
  require_valid(request.schema_version >= 1 && request.schema_version <= kNewestRepairProfile,
                fmt::format("is of the unknown profile {}", request.schema_version));
  require_valid(request.submission_id == submission.id &&
                    request.source.repository == submission.repository &&
                    request.source.commit == submission.commit,
                fmt::format("is not about submission {} of commit {}", submission.id, submission.commit));
  require_valid(
      Regex("^[0-9a-f]{16}$").search(request.revision) && submission.repair->revision == request.revision,
      fmt::format("has the revision `{}`, which the record does not name",
                  truncate_utf8(request.revision, 100)));
  require_valid(submission.is_stored() || is_github_name(submission.repository),
                fmt::format("is for {}, which is not on GitHub", submission.repository));
  require_valid(
      get_base_name(request.source.formalization_path.str()) == "formalization.yaml",
      fmt::format("is for {}, which is not a formalization.yaml", request.source.formalization_path));
  require_valid(!request.edits.empty(), "has no edit");
  std::set<std::string> edited_fields;
  for (const auto& [field, value] : request.edits) {
    const auto error = find_repair_value_error(request.schema_version, field, value, RepairStage::request);
    require_valid(!error, "is invalid: " + error.value_or(""));
    require_valid(edited_fields.insert(field).second, fmt::format("sets `{}` twice", field));
  }
  return request;
}

RepairDocument make_repair_outcome(std::string_view status, std::string_view explanation) {
  constexpr std::size_t kMaxExplanationLength = 1999;
  RepairDocument outcome;
  outcome.set(&RepairProgress::status, std::string(status));
  outcome.set(&RepairProgress::explanation, truncate_utf8(explanation, kMaxExplanationLength));
  return outcome;
}

}  // namespace referee::registry
