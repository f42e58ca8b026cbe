#include <algorithm>

#include "audit/schema/request.hpp"
#include "core/archives/archive_name.hpp"
#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "proof/project/request.hpp"
#include "provenance/packet/stage.hpp"
#include "usage.hpp"

namespace referee::audit {
namespace {

constexpr std::uint64_t kDefaultMaxCopyBytes = std::uint64_t{64} << 20;

std::optional<std::string> resolve_file_option(const Args& args, std::string_view option) {
  const auto name = args.find(option);
  if (!name) return std::nullopt;
  if (!std::filesystem::is_regular_file(*name))
    throw make_setup_error("usage.not_found", fmt::format("{} {} is not a file", option, *name),
                           std::filesystem::is_fifo(*name)
                               ? "a later stage reads it, so save what the pipe gives as a file"
                               : "check the path");
  return std::filesystem::canonical(*name);
}

void resolve_source(const Args& args, std::string_view pipeline, AuditRequest& request) {
  static const Regex pinned_source_pattern(R"(^(.+)@([0-9a-fA-F]{40})$)");
  static const Regex url_pattern(
      R"(^(?:https://[\w.-]+|http://(?:127\.0\.0\.1|localhost))(:\d+)?/[\w.~/%+-]+$)");
  const std::string argument = args.get_string("SOURCE");
  const RegexMatch pinned = pipeline == "check-proof" || exists(Path(argument))
                                ? RegexMatch()
                                : pinned_source_pattern.match(argument);
  if (pinned) request.commit = CommitId(to_lower(pinned[2]));
  const Path source = !pinned ? argument : pinned[1].substr(pinned[1].starts_with("file://") ? 7 : 0);
  if (pinned && url_pattern.match(pinned[1])) {
    request.source = pinned[1];
    return;
  }
  if (!is_directory(source) &&
      (pipeline == "check-proof" || !is_regular_file(source) || !find_archive_suffix(argument))) {
    throw make_setup_error(
        "usage.not_found",
        fmt::format("{} is not a directory{}", source.native(),
                    pipeline == "check-proof"
                        ? ""
                        : ", an archive (zip, tar, tar.gz, 7z and the like) or GIT-URL@COMMIT"),
        argument.contains("://") ? "give a public https address, with @ and the commit's 40 digits"
                                 : "name the directory that contains the result");
  }
  if (exists(args.get_work_directory()) && equivalent(source, args.get_work_directory())) {
    throw make_setup_error(
        "usage.work_dir",
        fmt::format("the work directory {} is SOURCE itself", args.get_work_directory().native()),
        "name another with --work-dir");
  }
  request.source = canonical(source);
}

// Parses --run, which has the form `cd DIR && FIRST && SECOND`.
std::optional<Command> parse_run_option(const Args& args) {
  if (!args.has_option("--run")) return std::nullopt;
  std::vector<std::vector<std::string>> steps(1);
  for (auto& word : split_command(args.get_string("--run"))) {
    if (word == "&&") {
      steps.emplace_back();
    } else {
      steps.back().push_back(std::move(word));
    }
  }
  const bool changes_directory = steps[0].size() == 2 && steps[0][0] == "cd";
  Command plan{.cwd = changes_directory ? normalize_relative_path(steps[0][1]) : std::nullopt};
  if (changes_directory) steps.erase(steps.begin());
  if (steps.empty() || (changes_directory && !plan.cwd) ||
      std::ranges::any_of(steps, &std::vector<std::string>::empty))
    throw make_setup_error("usage.invalid",
                           fmt::format("--run must be commands within the package, joined by &&, got `{}`",
                                       args.get_string("--run")),
                           "write it like \"cd code && Rscript fit.R\"");
  plan.command = steps[0];
  plan.later_steps.assign(steps.begin() + 1, steps.end());
  return plan;
}

std::optional<RelativePath> resolve_source_path_option(const Args& args, std::string_view option,
                                                       const Path& source) {
  const auto argument = args.find(option);
  if (!argument || Path(*argument + "/").lexically_normal() == ".") return std::nullopt;
  auto path = normalize_relative_path(*argument);
  if (path && (!is_directory(source) || exists(source / path->str()))) return path;
  throw make_setup_error("usage.not_found",
                         fmt::format("{} {} is not in {}", option, *argument, source.native()),
                         "give a path relative to SOURCE");
}

// Returns nullopt if the source is a study.
std::optional<proof::ProofRequest> make_proof_request(const Args& args, std::string_view pipeline,
                                                      const AuditRequest& request) {
  if (pipeline != "check-proof" && (pipeline != "submit" || request.commit)) return std::nullopt;
  const std::string project = request.project_path ? request.project_path->str() + "/" : "";
  const auto has_project_file = [&](const char* name) {
    return exists(Path(request.source) / project / name);
  };
  const auto config_path = resolve_source_path_option(args, "--comparator-config", request.source);
  const bool has_study_options = request.claims || request.paper;
  if (config_path && has_study_options)
    throw make_setup_error("usage.two_kinds",
                           fmt::format("--comparator-config {} is for a proof, and {} is for a study",
                                       *config_path, request.claims ? "--claims" : "--paper"),
                           "give one or the other");
  if (pipeline == "submit" && !config_path) {
    if (has_project_file("comparator.json") && has_project_file("claims.yaml") && !has_study_options)
      throw make_input_error("usage.two_kinds",
                             fmt::format("{} has both claims.yaml and comparator.json", request.source),
                             "choose with --claims or --comparator-config");
    const bool is_lean = has_project_file("comparator.json") || has_project_file("lakefile.toml") ||
                         has_project_file("lakefile.lean");
    if (has_study_options || has_project_file("claims.yaml") || !is_lean) return std::nullopt;
  }
  if (!config_path && !has_project_file("comparator.json"))
    throw make_input_error(
        "proof.no_configuration", fmt::format("{} has no {}comparator.json", request.source, project),
        "write one as docs/proofs.md shows, or point to it with --project-path or --comparator-config");
  proof::ProofRequest proof{
      .comparator_config = config_path ? *config_path : RelativePath(project + "comparator.json"),
      .libraries = args.has_option("--libraries") ? args.find("--libraries")
                                                  : get_environment_variable("REFEREE_LEAN_LIBRARIES")};
  if (proof.libraries) proof.libraries = std::filesystem::canonical(Directory(*proof.libraries).get_path());
  return proof;
}

std::optional<LlmSettings> parse_llm_settings(const Args& args) {
  LlmSettings settings{.read_with = args.find("--read-with"),
                       .recorded = args.find("--recorded"),
                       .require_live = args.has_option("--require-live")};
  if (args.has_option("--engine") || args.has_option("--command"))
    settings.engine = args.get_choice("--engine", {"codex", "claude", "command"}, "command");
  settings.model = args.find("--model");
  settings.command = split_command(args.find("--command").value_or(""));
  for (auto& word : settings.command)
    word = word.contains("/") && exists(Path(word)) ? std::filesystem::absolute(word).native() : word;
  if ((settings.engine == "command") == settings.command.empty() ||
      (settings.engine == "codex" && !settings.model) ||
      (settings.model && (!settings.engine || settings.engine == "command")))
    throw make_setup_error("usage.engine",
                           fmt::format("--engine `{}`, --model `{}` and --command `{}` cannot be combined",
                                       settings.engine.value_or(""), settings.model.value_or(""),
                                       settings.command.empty() ? "" : settings.command[0]),
                           "--engine codex needs --model, --engine command needs --command, and --model "
                           "needs --engine codex or claude");
  if (settings.require_live && (settings.recorded || (!settings.read_with && !settings.engine)))
    throw make_setup_error("usage.invalid",
                           settings.recorded ? "--require-live forbids --recorded " + *settings.recorded
                                             : "--require-live is given, but no model is named",
                           "name one with --read-with or --engine, and give no recording");
  if (settings.recorded) {
    provenance::Packet(*settings.recorded).load_marker();
    settings.recorded = std::filesystem::canonical(*settings.recorded);
  }
  return settings.read_with || settings.recorded || settings.engine ? std::optional(settings) : std::nullopt;
}

// Throws if --sign-key is in a directory that the author's code can read.
void require_key_outside_sandbox(const Args& args, const AuditRequest& request) {
  const auto key = resolve_file_option(args, "--sign-key");
  for (const auto& directory : {request.source, request.env.value_or(""), std::string("/usr")}) {
    if (key && !directory.empty() && key->starts_with(directory + "/"))
      throw make_setup_error(
          "signature.key_exposed",
          fmt::format("the signing key {} is inside {}, which the author's code can read", *key, directory),
          "move it out of that directory");
  }
}

ExitCode run(const Args& args) {
  const std::string pipeline =
      args.get_choice("--for", {"audit", "verify", "check-proof", "submit", "scan", "bundle"}, "audit");
  AuditRequest request{
      .mode = pipeline == "verify" ? Mode::verify : Mode::audit,
      .paper = resolve_file_option(args, pipeline == "scan" ? "PAPER" : "--paper"),
      .claims = resolve_file_option(args, "--claims"),
      .source_limits = {.max_bytes = args.get_byte_count("--max-bytes", TreeLimits().max_bytes),
                        .max_files = args.get_count("--max-files", TreeLimits().max_files)},
      .max_copy_bytes = args.get_byte_count("--copy-up-to", kDefaultMaxCopyBytes),
      .run_limits = system::parse_sandbox_limits(args, {}),
      .fail_on = from_json<Verdict>(
          args.get_choice("--fail-on", {"failed", "unverifiable", "fragile", "regenerated"}, "unverifiable"),
          "--fail-on"),
      .json = args.has_option("--json"),
      .llm_settings = parse_llm_settings(args),
      .bundle = resolve_file_option(args, "--bundle"),
      .run = parse_run_option(args),
      .skips_canary = args.has_option("--no-canary"),
      .installs_dependencies = args.has_option("--install-dependencies")};
  if (args.has_option("--install-dependencies") && args.has_option("--env"))
    throw make_setup_error("usage.invalid",
                           fmt::format("--env {} and --install-dependencies each choose the environment",
                                       args.get_string("--env")),
                           "give one or the other");
  if (pipeline != "scan") resolve_source(args, pipeline, request);
  if (const auto env = args.find("--env")) request.env = canonical(Directory(*env).get_path());
  require_key_outside_sandbox(args, request);
  request.project_path = resolve_source_path_option(args, "--project-path", request.source);
  const auto proof = make_proof_request(args, pipeline, request);
  if (pipeline == "submit") {
    const Path registry = args.get_registry_path();
    request.intake = {.registry = exists(registry) && registry != "palomar" ? absolute(registry) : registry,
                      .notes = args.find("--notes")};
    // --update accepts a record's name too, whose version suffix is removed.
    if (const auto name = args.find("--update"))
      request.intake->update = SafeName(name->substr(0, name->rfind("-v")));
  }
  // Rejects a value that JSON cannot represent, before a packet exists.
  write_json(to_json(request));

  std::string timestamp = get_packet_time().truncate_to_seconds().str();
  std::erase_if(timestamp, [](char c) { return std::string_view("-:Z").contains({&c, 1}); });
  const SafeName id(fmt::format("{}-{}-{}", pipeline, replace_all(timestamp, "T", "-"), make_random_name(6)));
  provenance::Stage stage(args, create_private_directory(args.get_work_directory(), id.str()));
  stage.save(provenance::PacketMarker{.kind = provenance::PacketKind::audit, .id = id});
  stage.save(request);
  stage.save(provenance::describe_build());
  if (proof) stage.save(*proof);
  stage.commit();
  print(stage.get_path().native() + "\n");
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::audit

int main(int argc, char** argv) {
  const bool has_pipeline = argc > 2 && std::string_view(argv[1]) == "--for";
  return referee::run_tool(argc, argv, referee::audit::get_pipeline_usage(has_pipeline ? argv[2] : "audit"),
                           referee::audit::run);
}
