#include "llm/engines/engine.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "llm/engines/broker_process.hpp"
#include "llm/engines/client.hpp"
#include "llm/providers/broker_summary.hpp"
#include "llm/providers/catalogue.hpp"
#include "system/sandbox/policy.hpp"

namespace referee::llm {
namespace {

constexpr std::string_view kRerunAdvice = "run the review again; the passes already accepted are kept";

// Mounts each file that `command` names individually. Its parent directory is not mounted, because that may
// contain packets or a registry.
system::SandboxJob make_command_job(std::vector<std::string> command) {
  system::SandboxJob job{.command = std::move(command), .directory = "/workspace"};
  for (std::size_t i = 0; i < job.command.size(); ++i) {
    std::string& argument = job.command[i];
    if (i == 0 && !argument.contains("/")) {
      if (find_program(argument, system::get_sandbox_policy().environment.at("PATH"))) continue;
      argument = find_program(argument).value_or(argument);
    }
    std::error_code ignored_error;
    const bool is_file =
        argument.starts_with('/') && std::filesystem::is_regular_file(argument, ignored_error);
    if (i == 0 && !is_file)
      throw make_setup_error("engine.not_found", fmt::format("there is no program `{}`", argument),
                             "check --command");
    if (!is_file || (argument.starts_with("/usr/") && !argument.contains("/src/"))) continue;
    job.mounts.push_back(
        {.source = argument, .target = fmt::format("/engine/{}/{}", i, get_base_name(argument))});
    argument = job.mounts.back().target;
  }
  return job;
}

Error make_engine_error(const EngineSettings& settings, const system::SandboxResult& result,
                        std::string_view error_message) {
  return make_setup_error(
             "engine.failed",
             fmt::format("the engine {} {}", settings.engine.get_model_id(),
                         result.has_succeeded() ? "gave no answer"
                                                : result.describe_termination(settings.sandbox_limits)),
             fmt::format("correct the cause and {}", kRerunAdvice))
      .with_evidence(system::get_last_lines(error_message.empty() ? result.stderr_text : error_message, 8));
}

// Refines `failure` with the broker's rejection counts and the provider's last HTTP status, which are more
// reliable than the client's error message.
void add_broker_diagnosis(Error& failure, const BrokerProcess& broker) {
  const auto rejection_counts = parse_broker_summary(broker.usage.completed).rejection_counts;
  for (const auto& [reason, count] : rejection_counts)
    failure.evidence += fmt::format("\nthe broker counted {}: {}", count, reason);
  for (const auto& [reason, flag] : {kRequestLimit, kTokenLimit, kSpendLimit}) {
    if (!rejection_counts.contains(std::string(reason))) continue;
    failure.code = "engine.ceiling";
    failure.next_action = fmt::format("raise {} and {}", flag, kRerunAdvice);
    return;
  }
  if (rejection_counts.contains("unexpected model"))
    failure.next_action = "give --model the full name of a model, not an alias";
  if (broker.last_http_status == 401)
    failure.next_action =
        fmt::format("the provider rejected the API key (HTTP 401); correct it and {}", kRerunAdvice);
  if (broker.last_http_status != 429 && broker.last_http_status < 500) return;
  failure.exit_code = ExitCode::retry;
  failure.owner = ErrorOwner::provider;
  failure.code = "engine.provider_unavailable";
  failure.next_action =
      fmt::format("wait{}, then {}", broker.last_http_status == 429 ? ", or check the account's quota" : "",
                  kRerunAdvice);
}

std::vector<std::string> make_broker_arguments(const EngineSettings& settings, const std::string& model,
                                               bool allows_research) {
  auto arguments = settings.usage_limits.to_flags();
  arguments.insert(arguments.end(),
                   {"--provider=" + settings.engine.get_provider().value_or(""), "--model=" + model});
  if (settings.engine.reasoning_effort)
    arguments.push_back("--reasoning-effort=" + *settings.engine.reasoning_effort);
  if (allows_research) arguments.emplace_back("--research");
  if (const auto origin = read_variable(settings.variables, "provider_origin"))
    arguments.push_back("--origin=" + *origin);
  return arguments;
}

EngineResponse run_model_client(system::SandboxJob job, const EngineSettings& settings,
                                const std::string& key, const EngineRequest& request, SecretScanner& secrets,
                                const std::function<void(const BrokerUsage&)>& on_tick) {
  const ModelClient& client = get_client(settings.engine.kind);
  const std::string model = settings.engine.resolve_default_model().model.value_or("");
  const BrokerAccess access{fmt::format("http://127.0.0.1:{}", system::kServicePort),
                            make_random_name(kCapabilityLength)};
  secrets.add_secret(access.capability);
  client.configure_request(job, model, settings.engine, request, access);

  std::unique_ptr<BrokerProcess> broker;
  job.on_listener = [&](Fd listener) {
    broker = std::make_unique<BrokerProcess>(std::move(listener),
                                             make_broker_arguments(settings, model, request.allows_research),
                                             key, access.capability);
  };
  job.on_tick = [&] {
    broker->poll_reports();
    on_tick(broker->usage);
  };
  const system::SandboxResult result = system::run_sandboxed(job);
  broker->stop();
  on_tick(broker->usage);

  ClientOutput output = client.parse_output(result.stdout_text);
  EngineResponse response{.answer = output.answer.value_or(""),
                          .events = std::move(output.events),
                          .turns = std::move(output.turns),
                          .thread_id = std::move(output.thread_id),
                          .broker_summary = broker->usage.completed};
  if (!result.has_succeeded() || !output.answer ||
      parse_broker_summary(response.broker_summary).request_count == 0)
    add_broker_diagnosis(response.failure.emplace(make_engine_error(settings, result, output.error_message)),
                         *broker);
  if (response.failure && output.violates_schema) {
    response.failure->code = "review.schema";
    response.failure->owner = ErrorOwner::provider;
    response.failure->summary =
        fmt::format("the answer of {} violates the step's schema", settings.engine.get_model_id());
  }
  return response;
}

}  // namespace

std::string read_provider_key(const std::string& provider, const VariableNames& variables) {
  const std::string purpose = provider + "_key";
  const std::string& client_variable = get_model_catalogue().providers.at(provider).client_key_variable;
  if (!variables.contains(purpose) || variables.at(purpose) == client_variable) {
    throw make_setup_error(
        "engine.no_key",
        fmt::format(
            "`variables.{}` in the registry's profile must name a dedicated environment variable, but is {}",
            purpose, variables.contains(purpose) ? client_variable : "missing"),
        fmt::format("name one as `variables.{}`; it cannot be {}", purpose, client_variable));
  }
  const std::string key(trim(read_variable(variables, purpose).value_or("")));
  if (!key.empty() && std::ranges::all_of(key, [](char c) { return c > ' ' && c <= '~'; })) return key;
  throw make_setup_error(
      "engine.no_key",
      fmt::format("{} is unset, empty or not printable ASCII, so it is not an API key",
                  variables.at(purpose)),
      fmt::format("export {}=KEY; {} is never used, because the client would read it by itself",
                  variables.at(purpose), client_variable));
}

Engine::Engine(const EngineSettings& settings) : settings_(settings) {
  if (const auto provider = settings.engine.get_provider()) {
    key_ = read_provider_key(*provider, settings.variables);
    base_job_ = make_client_job(get_client(settings.engine.kind));
  } else {
    const bool is_checklist = settings.engine.kind == EngineKind::checklist;
    base_job_ =
        make_command_job(is_checklist ? std::vector<std::string>{get_product_root() / "tools/checklist"}
                                      : settings.engine.command);
  }
  base_job_.limits = settings.sandbox_limits;
}

EngineResponse Engine::send_request(const EngineRequest& request,
                                    const std::function<void(const BrokerUsage&)>& on_tick) const {
  SecretScanner secrets = SecretScanner::from_environment(settings_.variables);
  system::SandboxJob job = base_job_;
  job.input = request.prompt;
  EngineResponse response;
  if (settings_.engine.get_provider()) {
    response = run_model_client(std::move(job), settings_, key_, request, secrets, on_tick);
  } else {
    job.mounts.push_back({.source = request.source_directory, .target = job.directory});
    job.on_tick = [&] { on_tick({}); };
    system::SandboxResult result = system::run_sandboxed(job);
    if (!result.has_succeeded()) response.failure = make_engine_error(settings_, result, "");
    response.answer = std::move(result.stdout_text);
  }
  try {
    if (!response.failure) secrets.require_no_secret(response.answer, "the engine's answer");
  } catch (const Error& error) {
    response.failure = error;
  }
  if (response.failure) {
    response.failure->evidence = secrets.redact_secrets(response.failure->evidence);
    response.answer = secrets.redact_secrets(response.answer);
  }
  response.events = secrets.redact_secrets(response.events);
  return response;
}

}  // namespace referee::llm
