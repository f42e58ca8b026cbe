#include "review/calls.hpp"

#include <algorithm>

namespace referee::review {
namespace {

const std::string kUnfinishedCallFile = "unfinished-call.json";
constexpr std::string_view kInterruptedCode = "engine.interrupted";

}  // namespace

std::vector<EngineCall> load_calls(provenance::Packet& packet) {
  std::vector<EngineCall> calls;
  for (const auto& receipt : packet.get_receipts()) {
    if (receipt.name.starts_with("calls/")) calls.push_back(packet.load<EngineCall>(receipt.name + ".json"));
  }
  std::ranges::sort(calls, {}, &EngineCall::number);
  return calls;
}

void record_call(provenance::Stage& stage, const EngineCall& call, const std::string& events) {
  std::map<std::string, std::string> files{
      {call.get_path(),
       write_json(provenance::to_portable_json(stage.get_path(), call), JsonLayout::state_file)}};
  if (!events.empty()) files[call.get_path(kEventsExtension)] = events;
  const bool is_free = call.key.engine.kind == llm::EngineKind::checklist;
  stage.publish_side_effect(call.get_path(""), files,
                            is_free ? Durability::process_crash : Durability::power_loss);
  remove_tree(stage.get_path() / kUnfinishedCallFile);
}

void save_unfinished_call(const provenance::Stage& stage, EngineCall call) {
  call.error_code = kInterruptedCode;
  call.ended_at = get_packet_time().truncate_to_seconds();
  publish_file(stage.get_path() / kUnfinishedCallFile,
               write_json(provenance::to_portable_json(stage.get_path(), call)));
}

bool has_unfinished_call(const provenance::Packet& packet) {
  return packet.get_directory().contains(kUnfinishedCallFile);
}

void recover_unfinished_call(provenance::Stage& stage) {
  if (!has_unfinished_call(stage)) return;
  const std::string text = read_all(stage.get_directory().open_file(RelativePath(kUnfinishedCallFile)),
                                    kUnfinishedCallFile, kMaxDocumentBytes);
  // The file may be empty after a power loss. It has no receipt, so only its usage is trusted, never an
  // answer.
  if (!text.empty()) {
    auto call = parse_record<EngineCall>(text, kUnfinishedCallFile);
    call.answer.reset();
    call.error_code = kInterruptedCode;
    if (!stage.contains(call.get_path())) {
      remove_tree(stage.get_path() / call.get_path(kEventsExtension));
      record_call(stage, call, "");
    }
  }
  remove_tree(stage.get_path() / kUnfinishedCallFile);
}

}  // namespace referee::review
