// The append-only log of engine calls, calls/STEP/N.json. A call is recorded as soon as it ends, so that an
// accepted answer is never paid for twice and the cost of a failed call is still counted.
#pragma once

#include "provenance/packet/stage.hpp"
#include "review/inputs.hpp"

namespace referee::review {

// The cache key of a pass: an accepted answer with an equal key is reused instead of calling the engine.
struct PassKey {
  Digest prompt_sha256;
  Digest schema_sha256;
  Digest source_sha256;
  llm::EngineConfig engine;
  bool research = false;
  int round = 0;
  REFEREE_RECORD(JsonField("prompt_sha256", prompt_sha256), JsonField("schema_sha256", schema_sha256),
                 JsonField("source_sha256", source_sha256), JsonField("engine", engine),
                 JsonField("research", research), JsonField("round", round))
  bool operator==(const PassKey&) const = default;
};

struct EngineCall {
  SafeName step;
  int number = 0;  // 1-based sequence number within the packet
  PassKey key;
  Instant ended_at;
  std::optional<std::string> answer;      // the raw text, if it was accepted
  std::optional<std::string> error_code;  // set if no answer was accepted
  std::vector<Json> turns;                // token usage of each turn, as the engine reported it
  Json broker_summary;                    // null if there was no broker
  REFEREE_RECORD(JsonField("step", step), JsonField("number", number), JsonField("key", key),
                 JsonField("ended_at", ended_at), JsonField("answer", answer),
                 JsonField("refusal", error_code), JsonField("turns", turns),
                 JsonField("broker", broker_summary))

  // See provenance/packet/local_paths.hpp.
  void visit_local_paths(const auto& visit) {
    for (auto& argument : key.engine.command) visit("command", argument);
  }

  // Returns the path of the record, relative to the packet.
  [[nodiscard]] std::string get_path(std::string_view extension = ".json") const {
    return fmt::format("calls/{}/{}{}", step, number, extension);
  }
};

inline constexpr std::string_view kEventsExtension = ".events.jsonl";

// Returns the packet's calls, sorted by `number`.
std::vector<EngineCall> load_calls(provenance::Packet& packet);
// Writes `call` and its `events` log with a receipt, independently of the stage's commit, and removes
// unfinished-call.json.
void record_call(provenance::Stage& stage, const EngineCall& call, const std::string& events);

// Writes the usage so far of a call in progress to unfinished-call.json, which has no receipt.
void save_unfinished_call(const provenance::Stage& stage, EngineCall call);
bool has_unfinished_call(const provenance::Packet& packet);
// If a killed process left unfinished-call.json, records it as a call that failed with `engine.interrupted`.
void recover_unfinished_call(provenance::Stage& stage);

}  // namespace referee::review
