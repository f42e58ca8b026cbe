#include <algorithm>

#include "llm/engines/engine.hpp"
#include "llm/providers/broker_summary.hpp"
#include "review/answer_schema.hpp"
#include "review/prompt.hpp"

namespace referee::review {
namespace {

const Usage kUsage{
    .name = "run-engine",
    .summary = "Run one pass of the rubric in the sandbox and validate its answer.",
    .example = "referee run-engine --packet .referee/a1b2c3d4e5f6 --step documentation",
    .options = {provenance::kPacketOption,
                {"--step", "ID", "The step, as next-pass prints it", true},
                {"--again", "",
                 "Call the engine even if the packet has an accepted answer to the same prompt"}},
};

class ProgressLogger {
 public:
  explicit ProgressLogger(std::string title) : title_(std::move(title)) {}

  void log_periodically(const Json& broker_summary) {
    constexpr double kIntervalSeconds = 20;
    if (Instant::now().get_seconds_since(logged_at_) >= kIntervalSeconds)
      log_usage(broker_summary, " so far");
  }
  void log_usage(const Json& broker_summary, std::string_view suffix) {
    logged_at_ = Instant::now();
    const auto usage = llm::parse_broker_summary(broker_summary);
    const std::string tokens = broker_summary.is_null()
                                   ? ""
                                   : fmt::format(", {} tokens in and {} out", usage.input_tokens.value_or(0),
                                                 usage.output_tokens.value_or(0));
    log_message(fmt::format("run-engine: {}: {:.1f} s{}{}", title_, logged_at_.get_seconds_since(started_at_),
                            tokens, suffix));
  }

 private:
  std::string title_;
  Instant started_at_ = Instant::now();
  Instant logged_at_ = started_at_;
};

// Sends `request`, validates the answer, and records the call whether or not it succeeds.
llm::EngineResponse call_engine(provenance::Stage& stage, ReviewContext& context, const RubricStep& step,
                                const llm::EngineRequest& request, const std::string& title) {
  const llm::Engine engine({context.request.engine, context.request.sandbox_limits,
                            context.request.usage_limits, context.request.variables});
  EngineCall call{.step = step.id,
                  .number = context.calls.empty() ? 1 : context.calls.back().number + 1,
                  .key = context.make_pass_key(step, request.prompt)};
  stage.log_event(title, call.key.engine.get_model_id());
  ProgressLogger progress(title);
  save_unfinished_call(stage, call);
  llm::EngineResponse response = engine.send_request(request, [&](const llm::BrokerUsage& usage) {
    if (std::exchange(call.broker_summary, usage.projected) != usage.projected)
      save_unfinished_call(stage, call);
    progress.log_periodically(usage.completed);
  });
  try {
    if (!response.failure) context.accept_answer(step, response.answer);
  } catch (const Error& error) {
    response.failure = error;
    if (error.code == "review.credential") response.answer = response.events = "";
  }
  call.ended_at = get_packet_time().truncate_to_seconds();
  call.turns = response.turns;
  if (response.failure) {
    call.error_code = response.failure->code;
  } else {
    call.answer = response.answer;
  }
  record_call(stage, call, response.events);
  stage.read_file(call.get_path());
  progress.log_usage(response.broker_summary, "");
  return response;
}

ExitCode run(const Args& args) {
  const SafeName id(args.get_string("--step"));
  provenance::Stage stage(args, id);
  recover_unfinished_call(stage);
  ReviewContext context(stage);
  if (context.rubric.needs_judgement && context.request.engine.kind == llm::EngineKind::checklist) {
    throw make_setup_error(
        "engine.needs_model",
        fmt::format("the rubric {} sets `needs_judgement`, so the checklist engine cannot run it",
                    context.request.rubric),
        "choose a model with --engine");
  }
  stage.load<RenderReceipt>();  // fail before any cost if the submission did not render
  const auto plan = context.list_planned_steps();
  const auto position = std::ranges::find(plan, context.rubric.find_step(id.str()));
  if (position == plan.end())
    throw make_setup_error("usage.unknown_step", fmt::format("this review has no step `{}`", id),
                           "see what `referee next-pass` prints");
  std::for_each(plan.begin(), position,
                [&](const RubricStep* earlier_step) { context.load_answer(*earlier_step); });

  const RubricStep& step = **position;
  const std::string prompt = render_prompt(context, step);
  const std::string title = fmt::format("Pass {} of {}, {}", position - plan.begin() + 1, plan.size(), id);
  const llm::EngineRequest request{prompt, make_request_schema(context.rubric, step),
                                   context.source.get_verified_root(),
                                   context.request.allows_research(id.str())};
  llm::EngineResponse response;

  if (const EngineCall* cached_call = args.has_option("--again")
                                          ? nullptr
                                          : context.find_accepted_call(context.make_pass_key(step, prompt))) {
    stage.log_event(title, "kept the stored answer");
    response.answer = cached_call->answer.value_or("");
    if (stage.contains(cached_call->get_path(kEventsExtension)))
      response.events = stage.read_file(cached_call->get_path(kEventsExtension));
    context.accept_answer(step, response.answer);
  } else {
    response = call_engine(stage, context, step, request, title);
  }

  // A rejected answer is written too, so that the commit removes the step's previous result.
  const PassFiles files(step);
  stage.write_file(files.prompt, prompt);
  stage.write_file(files.raw_answer, std::move(response.answer));
  if (!response.events.empty()) stage.write_file(files.events, std::move(response.events));
  if (!response.failure) stage.save(context.answers.back(), files.result);
  stage.commit();
  if (response.failure) throw Error(*response.failure);
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::review

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::review::kUsage, referee::review::run);
}
