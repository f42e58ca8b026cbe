#include "llm/providers/secrets.hpp"

#include <algorithm>

#include "core/base/environment.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "llm/providers/catalogue.hpp"

namespace referee::llm {
namespace {

constexpr std::string_view kRedacted = "[redacted]";

bool is_key_character(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '-'; }

// Returns the first substring of `text` in the format of an API key, or an empty view.
std::string_view find_api_key(std::string_view text) {
  constexpr std::string_view kPrefix = "sk-";
  constexpr std::size_t kMinLength = kPrefix.size() + 20;
  for (auto offset = text.find(kPrefix); offset != std::string_view::npos;
       offset = text.find(kPrefix, offset + 1)) {
    if (offset > 0 && is_key_character(text[offset - 1])) continue;
    const std::string_view remainder = text.substr(offset);
    const std::string_view candidate(remainder.begin(),
                                     std::ranges::find_if_not(remainder, is_key_character));
    if (candidate.size() >= kMinLength) return candidate;
  }
  return {};
}

std::string remove_whitespace(std::string_view text) {
  return replace_all(collapse_whitespace(to_utf8(text)), " ", "");
}

}  // namespace

std::optional<std::string> read_variable(const VariableNames& variables, const std::string& purpose) {
  const auto name = variables.find(purpose);
  return name == variables.end() ? std::nullopt : get_environment_variable(name->second.c_str());
}

SecretScanner SecretScanner::from_environment(const VariableNames& variables) {
  SecretScanner secrets;
  for (const auto& [purpose, name] : variables) {
    if (purpose.ends_with("key") || purpose.ends_with("token"))
      secrets.add_secret(read_variable(variables, purpose).value_or(""));
  }
  for (const auto& [name, provider] : get_model_catalogue().providers)
    secrets.add_secret(get_environment_variable(provider.client_key_variable.c_str()).value_or(""));
  return secrets;
}

void SecretScanner::add_secret(std::string secret) {
  constexpr std::size_t kMinLength = 8;  // shorter values are placeholders that could match any text
  secret = remove_whitespace(secret);
  if (secret.size() >= kMinLength) secrets_.push_back(std::move(secret));
}

bool SecretScanner::contains_secret(std::string_view text) const {
  if (!find_api_key(text).empty()) return true;
  const std::string compacted = secrets_.empty() ? "" : remove_whitespace(text);
  return std::ranges::any_of(secrets_, [&](const std::string& value) { return compacted.contains(value); });
}

bool SecretScanner::json_contains_secret(const Json& document) const {
  return contains_secret(document.get_string()) ||
         std::ranges::any_of(document.get_items(),
                             [&](const Json& item) { return json_contains_secret(item); }) ||
         std::ranges::any_of(document.get_members(), [&](const Json::Member& member) {
           return contains_secret(member.first) || json_contains_secret(member.second);
         });
}

void SecretScanner::require_no_secret(const Json& document, std::string_view origin) const {
  if (!json_contains_secret(document)) return;
  throw make_setup_error("review.credential",
                         fmt::format("{} contains a secret, or a string in the format of an API key", origin),
                         "find out how it got there, and revoke the key if it is real");
}

std::string SecretScanner::redact_secrets(std::string_view text) const {
  std::string redacted;
  for (auto key = find_api_key(text); !key.empty(); key = find_api_key(text)) {
    redacted.append(text.begin(), key.begin()).append(kRedacted);
    text = {key.end(), text.end()};
  }
  redacted += text;
  for (const auto& value : secrets_) redacted = replace_all(redacted, value, kRedacted);
  return contains_secret(redacted) ? std::string(kRedacted) : redacted;
}

}  // namespace referee::llm
