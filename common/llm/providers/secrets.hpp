// Detects and redacts API keys and tokens in text, as a second line of defence after the broker. It matches a
// secret verbatim or with white space inserted, but not an encoded one such as base64.
#pragma once

#include <map>

#include "core/json/json.hpp"

namespace referee::llm {

// Maps a purpose, such as "openai_key", to the name of the environment variable that supplies it.
using VariableNames = std::map<std::string, std::string>;

// Returns the value of the environment variable for `purpose`; nullopt if none is named or it is unset.
std::optional<std::string> read_variable(const VariableNames& variables, const std::string& purpose);

class SecretScanner {
 public:
  // Detects only strings in the format of a provider's API key: `sk-` and at least 20 more characters.
  SecretScanner() = default;
  // Also detects the values of `variables` whose purpose ends in "key" or "token", and the value of each
  // provider's `client_key_variable`.
  static SecretScanner from_environment(const VariableNames& variables);

  // Ignores a `secret` of fewer than 8 characters.
  void add_secret(std::string secret);
  [[nodiscard]] bool contains_secret(std::string_view text) const;
  // Throws `review.credential` if any key or string in `document` contains a secret. The message names
  // `origin` and never quotes the secret.
  void require_no_secret(const Json& document, std::string_view origin) const;
  // Replaces each secret in `text` with "[redacted]", or all of `text` if a secret is split by white space.
  [[nodiscard]] std::string redact_secrets(std::string_view text) const;

 private:
  [[nodiscard]] bool json_contains_secret(const Json& document) const;

  std::vector<std::string> secrets_;
};

}  // namespace referee::llm
