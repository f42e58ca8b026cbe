#pragma once

#include "core/cli/tool.hpp"

namespace referee::audit {

inline constexpr auto kLlmOptions = std::to_array<Option>({
    {"--read-with", "MODEL", "Also send the paper's text to this OpenAI model, to find more results"},
    {"--recorded", "PACKET", "Where no live model answers, use the answers kept in this packet"},
    {"--require-live", "", "Stop with an error if a model that was named does not answer"},
});

inline constexpr auto kEngineOptions = std::to_array<Option>({
    {"--engine", "NAME", "Send the package's code to codex or claude, to propose the plan"},
    {"--model", "NAME", "The engine's model"},
    {"--command", "COMMAND", "Or have this program propose it: a prompt in, JSON out"},
});

}  // namespace referee::audit
