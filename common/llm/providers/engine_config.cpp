#include "llm/providers/engine_config.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "llm/providers/catalogue.hpp"

namespace referee::llm {

std::string EngineConfig::get_model_id() const {
  if (kind == EngineKind::checklist) return "checklist:fixed-rules";
  // The identifier is published, so it omits the directory of the program.
  if (kind == EngineKind::command) return fmt::format("command:{}", get_base_name(command.at(0)));
  return fmt::format("{}:{}", get_enum_name(kind), model.value_or("default"));
}

std::optional<std::string> EngineConfig::get_provider() const {
  if (kind == EngineKind::codex) return "openai";
  if (kind == EngineKind::claude) return "anthropic";
  return std::nullopt;
}

EngineConfig EngineConfig::resolve_default_model() const {
  EngineConfig resolved = *this;
  if (const auto name = get_provider(); name && !model)
    resolved.model = get_model_catalogue().providers.at(*name).default_model;
  return resolved;
}

std::map<std::string, int> get_max_scores(std::span<const ResearchGrant> grants,
                                          std::optional<EngineKind> engine) {
  std::map<std::string, int> max_scores;
  for (const auto& grant : grants) {
    if (!std::ranges::contains(grant.engines, engine)) max_scores[grant.score] = grant.max_score;
  }
  return max_scores;
}

}  // namespace referee::llm
