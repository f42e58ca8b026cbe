#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/hash/sha256.hpp"
#include "core/regex/regex.hpp"
#include "registry/state/alerts.hpp"
#include "registry/state/queue.hpp"
#include "registry/zulip/zulip.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "notify-operator-alerts",
    .summary =
        "Post each unsent alert to the operators' Zulip channel, and record that it was sent. Prints their "
        "keys.",
    .example = "referee notify-operator-alerts --registry palomar",
    .options = {{"--dry-run", "", "Print the messages and send nothing"}},
};

// The state has only the digest of the status page's token, so each long word is hashed and compared.
std::string redact_tokens(const Profile& profile, const Submission& submission, std::string_view text) {
  static const Regex long_word("[A-Za-z0-9_-]{20,}");
  static const Regex github_token_prefix("gh[pousr]_|github_pat_");
  std::string redacted;
  for (auto word = long_word.search(text); word; word = long_word.search(text)) {
    const bool is_token =
        github_token_prefix.search(*word) || submission.token_sha256 == compute_sha256(*word);
    redacted.append(text.begin(), word->begin()).append(is_token ? "[redacted]" : *word);
    text = {word->end(), text.end()};
  }
  return profile.secrets.redact_secrets(redacted.append(text));
}

// Untrusted text goes in a code block, one labelled line per field, so that it cannot close the block.
// The block names its language, since an organization's default may be `quote`, which renders mentions.
// The lengths keep the message within Zulip's 10,000 bytes.
std::string format_message(const Profile& profile, const Submission& submission, const Alert& alert) {
  const auto format_line = [&](std::string_view label, std::string_view text, std::size_t max_length) {
    return fmt::format("{}: {}\n", label,
                       truncate_utf8(escape_control_characters(
                                         collapse_whitespace(redact_tokens(profile, submission, text))),
                                     max_length));
  };
  const Diagnostic& diagnostic = alert.diagnostic;
  const bool has_link =
      alert.run_url && Regex(R"(^https://[\w.-]+/[\w.-]+/[\w.-]+/actions/runs/\d+$)").search(*alert.run_url);
  return fmt::format(
      "[alert {}] Submission `{}` needs an operator.{}\n```text\n{}{}{}{}{}```", SafeName(alert.key),
      submission.id, has_link ? fmt::format(" [The run]({})", alert.run_url.value_or("")) : "",
      format_line("Source", fmt::format("{}@{}", submission.repository, submission.commit), 200),
      format_line("Diagnostic",
                  fmt::format("{} (stage {}, owner {})", diagnostic.code, diagnostic.stage, diagnostic.owner),
                  200),
      format_line("Summary", diagnostic.summary, 500),
      format_line("Explanation", diagnostic.explanation, 800),
      format_line("Next", diagnostic.next_action, 500));
}

ExitCode run(const Args& args) {
  const Registry registry(args);
  const bool is_dry_run = args.has_option("--dry-run");
  if (!is_dry_run) registry.get_profile().require_writes_allowed();
  const Queue queue = read_queue(registry);
  std::optional<ZulipClient> zulip;
  std::vector<std::string> keys;
  std::string text;
  const ExitCode exit_code = for_each_submission(queue, kUsage.name, [&](const Submission& submission) {
    for (const Alert& alert : list_unsent_alerts(submission)) {
      const std::string message = format_message(registry.get_profile(), submission, alert);
      if (!is_dry_run) {
        if (!zulip) zulip.emplace(registry.get_profile());
        const std::int64_t message_id = zulip->post_message(message);
        registry.update_submission(submission.id, "Acknowledge an alert of",
                                   [&](const Submission& /*live*/, StateChange& change) {
                                     acknowledge_alert(alert.key, message_id, change);
                                   });
      }
      keys.push_back(alert.key);
      text += (is_dry_run ? message : alert.key) + "\n";
    }
  });
  args.print_result(Json::make_object({{"alerts", to_json(keys)}}), text);
  return exit_code;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
