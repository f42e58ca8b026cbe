#include "audit/schema/llm_query.hpp"

namespace referee::audit {

std::optional<LlmAnswer> query_llm(provenance::Stage& stage, const LlmSettings& settings,
                                   const LlmQuery& query) {
  const std::string file = fmt::format("model/{}.json", query.stage);
  std::optional<LlmAnswer> answer;
  try {
    if (query.send_live_request) {
      answer = query.send_live_request();
      answer->call.prompt_version = query.prompt_version;
      answer->call.prompt_sha256 = query.prompt_sha256;
    }
  } catch (const Error& error) {
    if (settings.require_live || error.owner == ErrorOwner::referee) throw;
    log_message(fmt::format("{}: {}; {}", query.stage, error.summary, error.next_action));
    stage.log_event("No live model answered", error.code, provenance::EventStatus::warning);
  }
  if (!answer && settings.recorded) {
    provenance::Packet recording(*settings.recorded);
    if (recording.contains(file)) answer = recording.load<LlmAnswer>(file);
    if (answer && answer->call.prompt_sha256 != query.prompt_sha256) {
      stage.log_event("The recording answers another question, and was not used", "",
                      provenance::EventStatus::warning);
      answer.reset();
    }
    if (answer) answer->call.performed_by = paper::ExtractionMethod::recorded;
  }
  if (answer) stage.save(*answer, file);
  return answer;
}

}  // namespace referee::audit
