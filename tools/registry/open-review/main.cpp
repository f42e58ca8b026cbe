#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "provenance/packet/stage.hpp"
#include "registry/submission/authorization.hpp"

#include "registry/state/queue.hpp"
#include "registry/state/schedule.hpp"
#include "review/answers.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "open-review",
    .summary =
        "Review a submission, changing nothing outside its packet. With --apply, deliver that stored review.",
    .example = "referee run --submission a1b2c3d4e5f6 && referee run --submission a1b2c3d4e5f6 --apply",
    .options = llm::add_usage_limit_options(system::add_limit_options(add_engine_options({
        {"--submission", "ID", "The submission (default: the oldest that awaits review)"},
        {"--apply", "", "Deliver the stored review; no engine runs"},
        {"--again", "", "Call the engine again, even if the packet contains its answer"},
        {"--render-result", "DIR", "For a proof: a render that the renderer's workflow has already made"},
        {"--delivered", "", ""},
        {"--rubric", "PATH", "The rubric's path in the policy (default: the registry's for this engine)"},
    }))),
    .pipeline = "run",
};

constexpr system::SandboxLimits kEngineLimits{
    .timeout_seconds = 7200, .output_bytes = std::uint64_t{16} << 20, .disk_bytes = std::uint64_t{1} << 30};

std::optional<Submission> choose_submission(const Args& args, const Registry& registry) {
  if (const auto id = args.find("--submission")) return registry.load_submission(SubmissionId(*id));
  Queue queue = read_queue(registry);
  for (const auto& error : queue.errors) log_message("run: skipping a record: " + error.summary);
  for (auto& submission : queue.open) {
    if (submission.status == status::kAwaitingReview) return std::move(submission);
  }
  return std::nullopt;
}

// Returns nullopt if the request is missing or damaged; the caller then writes a new one.
std::optional<review::ReviewRequest> find_stored_request(const Path& packet) {
  try {
    return provenance::Packet(packet).load<review::ReviewRequest>();
  } catch (const Error&) {
    return std::nullopt;
  }
}

void warn_if_review_restarts(const review::ReviewRequest& before, const review::ReviewRequest& now) {
  if (!before.engine.get_provider() ||
      (before.engine.resolve_default_model() == now.engine.resolve_default_model() &&
       before.policy_commit == now.policy_commit))
    return;
  review::ReviewRequest pinned = before;
  pinned.policy_ref = before.policy_commit.str();
  log_message("run: the engine or policy has changed, so this is a new review. To resume the earlier one: " +
              pinned.format_resume_command());
}

llm::EngineConfig choose_engine(const Args& args, llm::EngineConfig engine) {
  const auto make_engine_error = [](std::string summary, std::string next_action) {
    return make_setup_error("usage.engine", std::move(summary), std::move(next_action));
  };
  const auto kind = from_json<llm::EngineKind>(
      args.get_choice("--engine", list_enum_names<llm::EngineKind>(),
                      get_enum_name(args.has_option("--command") ? llm::EngineKind::command : engine.kind)),
      "--engine");
  if (kind != engine.kind) engine = {.kind = kind};
  if (args.has_option("--model")) engine.model = args.find("--model");
  if (args.has_option("--reasoning-effort"))
    engine.reasoning_effort = args.get_choice("--reasoning-effort", {"low", "medium", "high"}, "");
  if (args.has_option("--command")) engine.command = split_command(args.get_string("--command"));

  if ((kind == llm::EngineKind::command) == engine.command.empty())
    throw make_engine_error("--command and --engine command go together", "give both, or neither");
  if (!engine.get_provider() && (engine.model || engine.reasoning_effort))
    throw make_engine_error(fmt::format("--model and --reasoning-effort are for codex and claude, not for {}",
                                        get_enum_name(kind)),
                            "give --engine too");
  if (kind == llm::EngineKind::codex && !engine.model)
    throw make_engine_error("codex needs a model, which its broker enforces", "give --model");
  if (engine.model && !Regex(R"(^[A-Za-z0-9][\w.:/-]{0,99}$)").search(*engine.model))
    throw make_engine_error(fmt::format("--model `{}` is not a valid model name", *engine.model),
                            "check --model");
  if (!args.has_option("--command")) return engine;
  // Make paths absolute: a stage may be rerun from another directory, and the sandbox has its own.
  for (auto& word : engine.command) {
    const bool is_program = &word == engine.command.data();
    if (is_program && !word.contains("/")) continue;
    if (std::error_code ignored_error; std::filesystem::is_regular_file(word, ignored_error))
      word = std::filesystem::absolute(word).lexically_normal();
  }
  return engine;
}

// --apply changes no setting, so any that is given must be the one that the stored review was made with.
void require_stored_review(const Args& args, const Registry& registry, const SubmissionId& id,
                           const Path& path) {
  const auto request = find_stored_request(path);
  const std::string next_action = "review it first: " + (request ? request->format_resume_command()
                                                                 : "referee run --submission " + id.str());
  if (!exists(path / review::Review::kFile) && !exists(path / RenderFailure::kFile))
    throw make_setup_error("review.not_stored", fmt::format("there is no stored review in {}", path.native()),
                           next_action);
  const auto stored = request ? *request : provenance::Packet(path).load<review::ReviewRequest>();
  const auto policy_ref = args.find("--policy-ref");
  if (choose_engine(args, stored.engine) != stored.engine ||
      args.find("--rubric").value_or(stored.rubric.str()) != stored.rubric.str() ||
      (policy_ref && registry.resolve_policy(*policy_ref) != stored.policy_commit)) {
    throw make_setup_error(
        "review.other_settings",
        fmt::format("the options differ from those of the stored review: engine {}, rubric {}, policy {}",
                    get_enum_name(stored.engine.kind), stored.rubric, stored.policy_commit),
        next_action);
  }
}

ExitCode run(const Args& args) {
  const Registry registry(args);
  const auto selected = choose_submission(args, registry);
  if (!selected) {
    log_message("run: no submission awaits review");
    return ExitCode::ok;
  }
  const Submission& submission = *selected;
  require_reviewable(submission);
  const SafeName id(submission.id.str());
  if (args.has_option("--apply")) {
    require_stored_review(args, registry, submission.id, args.get_work_directory() / id.str());
  } else if (!args.has_option("--delivered") || !find_stored_request(args.get_work_directory() / id.str())) {
    review::ReviewRequest request{.submission_id = submission.id,
                                  .registry = registry.get_name(),
                                  .policy_ref = args.find("--policy-ref").value_or("main"),
                                  .engine = choose_engine(args, registry.get_profile().get_default_engine()),
                                  .sandbox_limits = system::parse_sandbox_limits(args, kEngineLimits),
                                  .usage_limits = llm::UsageLimits::from_args(args),
                                  .research = registry.get_profile().research,
                                  .variables = registry.get_profile().variables};
    if (const auto directory = args.find("--render-result"))
      request.render_result = std::filesystem::absolute(*directory);
    if (args.has_option("--delivered"))
      request.policy_ref = registry.load_delivered_review(submission)->policy_commit;
    request.policy_commit = registry.resolve_policy(request.policy_ref);
    request.rubric = args.has_option("--rubric") ? RelativePath(args.get_string("--rubric"))
                                                 : registry.get_rubric_path(submission, request.engine.kind);
    if (const auto before = find_stored_request(args.get_work_directory() / id.str())) {
      request.round = before->round + (args.has_option("--again") ? 1 : 0);
      warn_if_review_restarts(*before, request);
    }
    provenance::Stage stage(args, create_private_directory(args.get_work_directory(), id.str()));
    stage.save(provenance::PacketMarker{.kind = provenance::PacketKind::review, .id = id});
    stage.save(request);
    stage.save(provenance::describe_build());
    stage.commit();
  }
  print((args.get_work_directory() / id.str()).native() + "\n");
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
