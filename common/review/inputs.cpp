#include "review/inputs.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/hash/sha256.hpp"

namespace referee::review {

FileMap make_evidence_digest_files(const std::string& report, const std::string& run) {
  return {{"mechanical-report-url",
           parse_record<VerificationRun>(run, VerificationRun::kFile).workflow_url + '\n'},
          {"mechanical-report-sha256",
           compute_document_digest(parse_json(report, MechanicalReport::kFile)).str() + '\n'},
          {"mechanical-report-bytes-sha256", compute_sha256(report).str() + '\n'},
          {"workflow-run-sha256", compute_sha256(run).str() + '\n'}};
}

std::string ReviewRequest::format_resume_command() const {
  std::vector<std::string> arguments{"referee",      "run",
                                     "--submission", submission_id.str(),
                                     "--engine",     std::string(get_enum_name(engine.kind))};
  if (!engine.command.empty())
    arguments.insert(arguments.end(), {"--command", quote_command(engine.command)});
  if (engine.model) arguments.insert(arguments.end(), {"--model", *engine.model});
  if (engine.reasoning_effort)
    arguments.insert(arguments.end(), {"--reasoning-effort", *engine.reasoning_effort});
  arguments.insert(arguments.end(), {"--policy-ref", policy_ref, "--rubric", rubric.str()});
  return quote_command(arguments);
}

bool ReviewRequest::allows_research(std::string_view step) const {
  return std::ranges::any_of(research, [&](const llm::ResearchGrant& grant) {
    return grant.step == step && std::ranges::contains(grant.engines, engine.kind);
  });
}

}  // namespace referee::review
