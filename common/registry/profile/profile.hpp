// A registry's settings. docs/registry.md and docs/github.md describe each.
#pragma once

#include "core/base/environment.hpp"
#include "core/base/instant.hpp"

#include "llm/providers/engine_config.hpp"
#include "llm/providers/secrets.hpp"
#include "registry/profile/repository.hpp"
#include "system/git/repository.hpp"

namespace referee::registry {

enum class ForgeKind : std::uint8_t { local, github };
REFEREE_ENUM(ForgeKind, "local", "github")

enum class FormatKind : std::uint8_t { native, palomar };
REFEREE_ENUM(FormatKind, "referee", "palomar")

struct GitHubSettings {
  std::string api_url;
  std::string git_url;
  std::string web_url;
  double poll_seconds = 0;            // all delays between requests are multiples of this
  double max_retry_wait_seconds = 0;  // a longer rate-limit delay fails the command with exit code 75
  std::string verify_workflow;
  std::string render_workflow;
  std::string validate_workflow;
  std::optional<std::string> archive_owner;    // the organization that forks sources
  std::optional<std::string> archive_account;  // the machine user whose token creates those forks
  std::string ruleset_name;
  std::optional<std::string> repair_owner;  // the organization from whose forks repairs are proposed
  REFEREE_RECORD(JsonField("api_url", api_url), JsonField("git_url", git_url), JsonField("web_url", web_url),
                 JsonField("poll_seconds", poll_seconds),
                 JsonField("patience_seconds", max_retry_wait_seconds),
                 JsonField("verify_workflow", verify_workflow), JsonField("render_workflow", render_workflow),
                 JsonField("validate_workflow", validate_workflow), JsonField("archive_owner", archive_owner),
                 JsonField("archive_account", archive_account), JsonField("ruleset_name", ruleset_name),
                 JsonField("repair_owner", repair_owner))
};

// Where alerts for the operator go.
struct ZulipSettings {
  std::optional<std::string> url;  // by default the Zulip Cloud organization of the bot's address
  std::string channel;
  std::string topic;
  REFEREE_RECORD(JsonField("url", url), JsonField("channel", channel), JsonField("topic", topic))
};

// Both files are in the profile's directory.
inline constexpr std::string_view kSigningKeyFile = "signing-key.pem";
inline constexpr std::string_view kPublicKeyFile = "public-key.pem";

struct Profile {
  static constexpr std::string_view kFile = "referee-registry.json";
  static constexpr int kVersion = 1;

  // Directories relative to the profile, or OWNER/NAME on GitHub.
  struct Repositories {
    std::string state;
    std::string database;
    std::string policy;
    std::optional<std::string> archive;
    std::optional<std::string> submission;  // whose workflows verify and render
    REFEREE_RECORD(JsonField("state", state), JsonField("database", database), JsonField("policy", policy),
                   JsonField("archive", archive), JsonField("submission", submission))
  };
  // Paths in the policy repository.
  struct Rubrics {
    std::optional<RelativePath> checklist;
    std::optional<RelativePath> model;
    REFEREE_RECORD(JsonField("checklist", checklist), JsonField("model", model))
  };

  int schema_version = kVersion;
  ForgeKind forge = ForgeKind::local;
  FormatKind format = FormatKind::native;
  SafeName prefix;
  Repositories repositories;
  GitHubSettings github;  // also where a local registry finds sources that are named OWNER/NAME
  llm::EngineKind engine = llm::EngineKind::checklist;
  std::optional<std::string> model;
  std::optional<std::string> reasoning_effort;
  std::vector<llm::ResearchGrant> research;
  llm::VariableNames variables;
  std::map<std::string, Rubrics> rubrics;            // by kind of result
  std::map<std::string, std::string> proof_methods;  // required `binding` by `push_proof.method`
  system::GitAuthor committer;
  std::optional<std::vector<std::string>> validator;  // a program, and its script in the database
  std::optional<std::string> record_url;              // with {id} and {version}
  std::optional<ZulipSettings> zulip;
  std::optional<Digest> signing_key_id;
  std::optional<Instant> test_clock;
  REFEREE_RECORD(JsonField("schema_version", schema_version), JsonField("forge", forge),
                 JsonField("format", format), JsonField("prefix", prefix),
                 JsonField("repositories", repositories), JsonField("github", github),
                 JsonField("engine", engine), JsonField("model", model),
                 JsonField("reasoning_effort", reasoning_effort), JsonField("research", research),
                 JsonField("variables", variables), JsonField("rubrics", rubrics),
                 JsonField("proof_methods", proof_methods), JsonField("committer", committer),
                 JsonField("validator", validator), JsonField("record_url", record_url),
                 JsonField("zulip", zulip), JsonField("signing_key_id", signing_key_id),
                 JsonField("test_clock", test_clock))

  Path file;
  llm::SecretScanner secrets;  // the values of its variables

  [[nodiscard]] llm::EngineConfig get_default_engine() const {
    return {.kind = engine, .model = model, .reasoning_effort = reasoning_effort};
  }
  // An identifier's date establishes priority, so no environment variable overrides this clock.
  [[nodiscard]] Instant get_current_time() const {
    return test_clock.value_or(Instant::now().truncate_to_seconds());
  }
  [[nodiscard]] std::string get_tag_prefix() const {
    return fmt::format("refs/tags/{}/", get_enum_name(format));
  }
  // Throws if `variables.write_guard` names an environment variable whose value is not 1.
  void require_writes_allowed() const;
};

// `name` is `palomar`, a registry's directory or a profile file.
Path find_profile(const Path& name);
// Settings that `file` omits are inherited from the built-in profile that it `extends` (default: `local`).
Profile load_profile(const Path& file);

}  // namespace referee::registry
