// The engine that answers review prompts, and its permission to search the web.
#pragma once

#include "core/json/record.hpp"

namespace referee::llm {

enum class EngineKind : std::uint8_t { checklist, command, codex, claude };
REFEREE_ENUM(EngineKind, "checklist", "command", "codex", "claude")

struct EngineConfig {
  EngineKind kind = EngineKind::checklist;
  std::vector<std::string> command;  // program and arguments, for EngineKind::command
  std::optional<std::string> model;
  std::optional<std::string> reasoning_effort;
  REFEREE_RECORD(JsonField("kind", kind), JsonField("command", command), JsonField("model", model),
                 JsonField("reasoning_effort", reasoning_effort))
  bool operator==(const EngineConfig&) const = default;

  // Returns the identifier that reviews record, such as "codex:gpt-5.6-sol" or "checklist:fixed-rules".
  [[nodiscard]] std::string get_model_id() const;
  // Returns the provider's name in policies/models.json; nullopt for `checklist` and `command`.
  [[nodiscard]] std::optional<std::string> get_provider() const;
  // Returns a copy in which an unset `model` is the provider's default model, if there is one.
  [[nodiscard]] EngineConfig resolve_default_model() const;
};

// Allows `engines` to search the web in the rubric step `step`. Any other engine may give at most `max_score`
// for the score named `score`.
struct ResearchGrant {
  std::string step;
  std::vector<EngineKind> engines;
  std::string score;
  int max_score = 0;
  REFEREE_RECORD(JsonField("step", step), JsonField("engines", engines), JsonField("score", score),
                 JsonField("ceiling", max_score))
  bool operator==(const ResearchGrant&) const = default;
};

// Maps the score name of each grant that excludes `engine` to the grant's `max_score`.
std::map<std::string, int> get_max_scores(std::span<const ResearchGrant> grants,
                                          std::optional<EngineKind> engine);

}  // namespace referee::llm
