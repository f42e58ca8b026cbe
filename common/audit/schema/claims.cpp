#include "audit/schema/claims.hpp"

#include "core/base/text.hpp"

namespace referee::audit {

std::map<std::string, std::string> Conventions::list_non_default() const {
  if (*this == Conventions()) return {};
  std::map<std::string, std::string> entries;
  const Json defaults = referee::to_json(Conventions());
  const Json declared = referee::to_json(*this);
  for (const auto& [key, value] : declared.get_members()) {
    if (value == defaults[key]) continue;
    entries[key] = value.get_number()           ? fmt::format("{}", value.get_number().value_or(0))
                   : value.get_string().empty() ? write_json(value, JsonLayout::line)
                                                : value.get_string();
  }
  return entries;
}

std::vector<std::vector<std::string>> Command::list_steps() const {
  auto steps = later_steps;
  steps.insert(steps.begin(), command);
  return steps;
}

std::string Command::to_shell_command() const {
  std::vector<std::string> parts;
  if (cwd) parts.push_back(quote_command(std::array<std::string, 2>{"cd", cwd->str()}));
  for (const auto& step : list_steps()) parts.push_back(quote_command(step));
  return join(parts, " && ");
}

}  // namespace referee::audit
