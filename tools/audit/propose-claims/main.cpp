
#include "audit/schema/llm_query.hpp"
#include "core/base/text.hpp"
#include "core/hash/sha256.hpp"
#include "llm/engines/responses.hpp"
#include "proposals.hpp"

namespace referee::audit {
namespace {

const Usage kUsage{
    .name = "propose-claims",
    .summary =
        "Send the paper's text to the model that --read-with named, and accept each proposed result that "
        "the paper prints.",
    .example = "referee propose-claims --packet .referee/ID",
    .options = {provenance::kPacketOption},
};

constexpr std::size_t kMaxTextBytes = 2'000'000;

// Returns the paper's text, with a `[[page N]]` line at the start of each PDF page.
std::string format_text_with_page_markers(const paper::Paper& paper) {
  if (!paper.summary.pages) return paper.text;
  std::string text;
  std::size_t offset = 0;
  std::size_t page = 0;
  for (const paper::SourceMapEntry& entry : paper.source_map) {
    if (std::exchange(page, entry.page_or_line) == entry.page_or_line) continue;
    text +=
        fmt::format("{}\n[[page {}]]\n", paper[{std::exchange(offset, entry.offset), entry.offset}], page);
  }
  return text.append(paper[{offset, paper.text.size()}]);
}

ProposedResults request_proposals(provenance::Stage& stage, const LlmSettings& settings,
                                  const paper::PaperReading& reading) {
  paper::Paper paper{.summary = reading.paper, .text = stage.read_file(paper::Paper::kTextFile)};
  paper.load_source_map(stage.load<Json>(paper::Paper::kSourceMapFile));
  const auto read_prompt_file = [](const char* name) {
    return read_file(get_product_root() / "policies/prompts" / name, kMaxDocumentBytes);
  };
  const std::string schema = read_prompt_file("propose-claims.schema.json");
  const llm::StructuredRequest request{settings.read_with.value_or(""), read_prompt_file("propose-claims.md"),
                                       format_text_with_page_markers(paper),
                                       parse_json(schema, "the schema")};
  LlmQuery query{"propose-claims", compute_sha256(request.instructions + schema).str().substr(0, 12),
                 compute_sha256(request.instructions + schema + request.input)};
  if (settings.read_with) {
    query.send_live_request = [&] {
      if (request.input.size() > kMaxTextBytes)
        throw make_input_error("paper.too_large",
                               fmt::format("the text of {} has {} bytes, and at most {} are sent to a model",
                                           paper.summary.name, request.input.size(), kMaxTextBytes),
                               "give a part of it");
      stage.log_event("Sending the paper's text to " + request.model);
      const llm::StructuredResponse response = llm::send_structured_request(request);
      return LlmAnswer{{.model = request.model,
                        .request_id = response.request_id,
                        .response_id = response.response_id,
                        .usage = response.usage},
                       response.answer};
    };
  }
  const auto answer = query_llm(stage, settings, query);
  if (!answer) return {};
  ProposedResults proposed{.call = answer->call};
  validate_proposals(answer->answer, paper, reading, proposed);
  stage.log_event(fmt::format("A {} model added {}", get_enum_name(answer->call.performed_by),
                              format_count(proposed.results.size(), "result")),
                  fmt::format("{} refused", format_count(proposed.rejection_reasons.size(), "proposal")));
  return proposed;
}

ExitCode run(const Args& args) {
  provenance::Stage stage(args);
  const LlmSettings settings = stage.load<AuditRequest>().llm_settings.value_or(LlmSettings());
  const bool has_text = stage.contains(paper::Paper::kSourceMapFile);
  if (!has_text && settings.read_with && settings.require_live)
    throw make_input_error(
        "paper.unread",
        fmt::format("there is no paper text for `--read-with {}` to read", *settings.read_with),
        "give a readable one with --paper");
  stage.save(has_text ? request_proposals(stage, settings, stage.load<paper::PaperReading>())
                      : ProposedResults());
  stage.commit();
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::audit

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::audit::kUsage, referee::audit::run);
}
