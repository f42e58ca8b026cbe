// String types that are validated on construction, and functions on paths and URLs.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/base/error.hpp"

namespace referee::inline core {

template <class Rule>
class ValidatedString {
 public:
  static constexpr std::string_view kDescription = Rule::kDescription;

  ValidatedString() = default;  // only so that a record can be filled field by field
  explicit ValidatedString(std::string_view text) : text_(text) {
    if (!Rule::accepts(text)) {
      throw make_input_error("input.malformed_name", fmt::format("`{}` is not {}", text, kDescription),
                             "correct it");
    }
  }
  static std::optional<ValidatedString> parse(std::string_view text) {
    return Rule::accepts(text) ? std::optional(ValidatedString(text)) : std::nullopt;
  }

  [[nodiscard]] const std::string& str() const { return text_; }
  bool operator==(const ValidatedString&) const = default;

 private:
  std::string text_;
};

struct DigestRule {
  static constexpr std::string_view kDescription = "a SHA-256 digest (64 lower-case hex digits)";
  static bool accepts(std::string_view text);
};
struct CommitRule {
  static constexpr std::string_view kDescription = "a full Git object id (40 lower-case hex digits)";
  static bool accepts(std::string_view text);
};
struct SubmissionRule {
  static constexpr std::string_view kDescription = "a submission id (12 digits and lower-case letters)";
  static bool accepts(std::string_view text);
};
struct PathRule {
  static constexpr std::string_view kDescription = "a relative path that stays inside its directory";
  static bool accepts(std::string_view text);
};
struct SafeNameRule {
  static constexpr std::string_view kDescription = "a name of at most 64 letters, digits, `_` and `-`";
  static bool accepts(std::string_view text);
};

using Digest = ValidatedString<DigestRule>;
using CommitId = ValidatedString<CommitRule>;
using SubmissionId = ValidatedString<SubmissionRule>;
using RelativePath = ValidatedString<PathRule>;
using SafeName = ValidatedString<SafeNameRule>;  // safe as a file name and as a word in a shell loop

// Normalizes a path such as `./data//x.csv`, `data\x.csv` or `a/../b`. Returns nullopt if `text` is absolute
// or escapes its base directory.
std::optional<RelativePath> normalize_relative_path(std::string_view text);
std::string_view get_base_name(std::string_view path);
// Returns the extension of `path` with its dot, or "" if it has none.
std::string get_lowercase_extension(std::string_view path);

// Returns whether `url` is plain HTTP to loopback, the only destination that may receive a credential
// unencrypted.
bool is_loopback_url(std::string_view url);

// Returns `length` cryptographically random digits and lower-case letters.
std::string make_random_name(std::size_t length);

}  // namespace referee::inline core

template <class Rule>
struct fmt::formatter<referee::ValidatedString<Rule>> : fmt::formatter<fmt::string_view> {
  auto format(const referee::ValidatedString<Rule>& name, fmt::format_context& context) const {
    return fmt::format_to(context.out(), "{}", name.str());
  }
};
