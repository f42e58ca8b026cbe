// A fake of OpenAI's Responses API and Anthropic's Messages API, and an engine that answers at once.
//
//   fake-provider DIR           serve; each request is appended to DIR/requests.jsonl
//   fake-provider --answer [PLAN]  read a prompt on stdin and print its answer
//
// It gives every step a clean answer. DIR/plan.json, read for each request, changes that. Its keys apply
// to every step, or to one under "steps": {STEP: {...}}.
//   answer, patch, text    the whole answer; keys to replace in it; or any text in its place
//   shell, search          a command to run, or a web search to make, before answering
//   usage                  the usage to report, or false for none
//   hang                   seconds to wait before replying
//   reply                  {status, headers, chunks, pause, repeat, cut}: exactly this instead
#include <fstream>
#include <iostream>
#include <mutex>
#include <thread>

#include "core/base/text.hpp"
#include "core/json/json.hpp"
#include "serve.hpp"

namespace referee {
namespace {

std::string to_compact_json(const Json& value) { return write_json(value, JsonLayout::line); }
void sleep_for(const Json& seconds) {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds.get_number().value_or(0)));
}

// The prompt's lines of JSON, merged, with each envelope under its name.
Json read_prompt(std::string_view prompt) {
  Json prompt_fields = Json::make_object();
  for (const auto line : split(prompt, '\n')) {
    if (line.starts_with(R"({"name":"all_previous_results")"))
      prompt_fields.set("previous",
                        parse_json(parse_json(line, "prompt")["untrusted_text"].get_string(), "prompt"));
    if (!line.starts_with(R"({"step":)") && !line.starts_with(R"({"scores_owned":)")) continue;
    const Json part = parse_json(line, "prompt");
    for (const auto& [key, value] : part.get_members()) prompt_fields.set(key, value);
  }
  return prompt_fields;
}

const Json* find_object(const Json& value, const std::function<bool(const Json&)>& matches) {
  if (matches(value)) return &value;
  for (const auto& item : value.get_items()) {
    if (const Json* found = find_object(item, matches)) return found;
  }
  for (const auto& [key, item] : value.get_members()) {
    if (const Json* found = find_object(item, matches)) return found;
  }
  return nullptr;
}

bool has_type(const Json& body, std::string_view prefix) {
  return find_object(body, [&](const Json& node) { return node["type"].get_string().starts_with(prefix); }) !=
         nullptr;
}

Json make_clean_answer(const Json& prompt_fields) {
  const Json& properties = prompt_fields["answer_schema"]["properties"];
  Json answer = Json::make_object();
  for (const auto& [key, schema] : properties.get_members()) {
    const Json& names = prompt_fields["untrusted_names_to_cover_in_order"][key];
    const Json default_value =
        schema["enum"].is_null() ? Json("Nothing to report.") : schema["enum"].get_items().front();
    answer.set(key, schema["type"].get_string() != "array" ? default_value : names.get_items());
  }
  Json scores;
  for (const auto& [name, schema] : properties["scores"]["properties"].get_members())
    scores.set(name, schema["type"].get_string() == "null" ? Json() : Json(4));
  Json warnings = Json::make_array();
  const Json previous_results = prompt_fields["step"] == "synthesis" ? prompt_fields["previous"] : Json();
  for (const auto& result : previous_results.get_items()) {
    for (const auto& [name, score] : result["scores"].get_members()) {
      if (!score.is_null() && scores.find(name) != nullptr) scores.set(name, score);
    }
    for (const auto& finding : result["findings"].get_items()) warnings.push_back(finding["message"]);
    if (result["outcome"].get_string() == "failure") answer.set("outcome", "rejected");
  }
  answer.set("scores", scores);
  if (prompt_fields["step"].get_string() == "synthesis") {
    answer.set("warnings", warnings);
  } else {
    answer.set("step", prompt_fields["step"]);
    answer.set("sources_checked", Json::make_array({"the prompt"}));
  }
  return answer;
}

Json load_plan(const Path& file, const Json& prompt_fields) {
  Json plan = exists(file) ? parse_json(read_file(file, kMaxDocumentBytes), "plan") : Json::make_object();
  const Json step_plan = plan["steps"][prompt_fields["step"].get_string()];
  for (const auto& [key, value] : step_plan.get_members()) plan.set(key, value);
  return plan;
}

std::string make_answer_text(const Json& plan, const Json& prompt_fields) {
  if (!plan["text"].is_null()) return plan["text"].get_string();
  Json answer = plan["answer"].is_null() ? make_clean_answer(prompt_fields) : plan["answer"];
  for (const auto& [key, value] : plan["patch"].get_members()) {
    Json merged = value.get_members().empty() ? value : answer[key];
    for (const auto& [name, part] : value.get_members()) merged.set(name, part);
    answer.set(key, merged);
  }
  return to_compact_json(answer);
}

Json parse_literal(std::string_view text) { return parse_json(text, "a literal"); }

std::vector<Json> make_response_events(const Json& body, const Json& plan, const Json& prompt_fields) {
  Json item = Json::make_object(
      {{"type", "message"},
       {"role", "assistant"},
       {"id", "msg_1"},
       {"content", Json::make_array({Json::make_object(
                       {{"type", "output_text"}, {"text", make_answer_text(plan, prompt_fields)}})})}});
  if (!plan["shell"].is_null() && !has_type(body, "custom_tool_call_output") &&
      !has_type(body, "function_call_output")) {
    const std::string arguments =
        to_compact_json(Json::make_object({{"cmd", plan["shell"]}, {"max_output_tokens", 100000}}));
    item = has_type(body, "additional_tools")
               ? Json::make_object(
                     {{"type", "custom_tool_call"},
                      {"call_id", "call_1"},
                      {"name", "exec"},
                      {"input", fmt::format("text((await tools.exec_command({})).output);", arguments)}})
               : Json::make_object({{"type", "function_call"},
                                    {"call_id", "call_1"},
                                    {"name", "exec_command"},
                                    {"arguments", arguments}});
  }
  Json response = Json::make_object({{"id", "resp_1"}});
  const Json default_usage = parse_literal(
      R"({"input_tokens": 1000, "input_tokens_details": {"cached_tokens": 200}, "output_tokens": 100,
                              "output_tokens_details": {"reasoning_tokens": 40}, "total_tokens": 1100})");
  if (plan["usage"] != false) response.set("usage", plan["usage"].is_null() ? default_usage : plan["usage"]);
  return {Json::make_object({{"type", "response.output_item.done"}, {"item", item}}),
          Json::make_object({{"type", "response.completed"}, {"response", response}})};
}

std::vector<Json> make_message_events(const Json& body, const Json& plan, const Json& prompt_fields) {
  const bool is_search = has_type(body["tools"], "web_search_");
  const bool should_search = !plan["search"].is_null() && !has_type(body, "tool_result");
  const bool is_prose = is_search || !plan["text"].is_null();
  Json block = parse_literal(R"({"type": "text", "text": ""})");
  Json delta =
      Json::make_object({{"type", "text_delta"},
                         {"text", is_search ? "The search found a survey." : plan["text"].get_string()}});
  if (!is_prose) {
    block = Json::make_object({{"type", "tool_use"},
                               {"id", "toolu_" + make_random_name(8)},
                               {"name", should_search ? "WebSearch" : "StructuredOutput"},
                               {"input", Json::make_object()}});
    delta = Json::make_object(
        {{"type", "input_json_delta"},
         {"partial_json", should_search ? to_compact_json(Json::make_object({{"query", plan["search"]}}))
                                        : make_answer_text(plan, prompt_fields)}});
  }
  Json message = parse_literal(R"({"type": "message", "role": "assistant", "content": [], "stop_reason": null,
      "usage": {"input_tokens": 700, "cache_read_input_tokens": 200, "cache_creation_input_tokens": 100, "output_tokens": 1}})");
  message.set("id", "msg_" + make_random_name(8));
  message.set("model", body["model"]);
  const Json usage = Json::make_object(
      {{"output_tokens", 100},
       {"server_tool_use", Json::make_object({{"web_search_requests", is_search ? 1 : 0}})}});
  return {
      Json::make_object({{"type", "message_start"}, {"message", message}}),
      Json::make_object({{"type", "content_block_start"}, {"index", 0}, {"content_block", block}}),
      Json::make_object({{"type", "content_block_delta"}, {"index", 0}, {"delta", delta}}),
      Json::make_object({{"type", "content_block_stop"}, {"index", 0}}),
      Json::make_object({{"type", "message_delta"},
                         {"delta", Json::make_object({{"stop_reason", is_prose ? "end_turn" : "tool_use"}})},
                         {"usage", usage}}),
      Json::make_object({{"type", "message_stop"}})};
}

void send_as_planned(system::HttpExchange& exchange, const Json& reply) {
  system::HttpHeaders headers;
  for (const auto& [name, value] : reply["headers"].get_members())
    headers.emplace_back(name, value.get_string());
  exchange.start_stream(static_cast<int>(reply["status"].get_integer().value_or(200)), headers);
  for (auto remaining_count = reply["repeat"].get_integer().value_or(1); remaining_count > 0;
       --remaining_count) {
    for (const auto& chunk : reply["chunks"].get_items()) {
      exchange.send_chunk(chunk.get_string());
      sleep_for(reply["pause"]);
    }
  }
  if (reply["cut"] != true) exchange.end_stream();
}

void handle(const Path& directory, system::HttpExchange& exchange) {
  const system::HttpRequest& request = exchange.get_request();
  const std::string bytes = exchange.read_body(kMaxDocumentBytes).value_or("{}");
  const Json body = parse_json(bytes, "the request");
  const Json* prompt =
      find_object(body, [](const Json& node) { return node.get_string().contains("\n{\"scores_owned\":"); });
  const Json prompt_fields = read_prompt(prompt != nullptr ? prompt->get_string() : "");
  const Json plan = load_plan(directory / "plan.json", prompt_fields);
  {
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    Json headers;
    for (const auto& [name, value] : request.headers) headers.set(name, value);
    std::ofstream(directory / "requests.jsonl", std::ios::app)
        << to_compact_json(Json::make_object({{"step", prompt_fields["step"]},
                                              {"target", request.target},
                                              {"headers", headers},
                                              {"bytes", bytes.size()},
                                              {"body", body}})) +
               '\n';
  }
  sleep_for(plan["hang"]);
  if (!plan["reply"].is_null()) return send_as_planned(exchange, plan["reply"]);
  exchange.start_stream(200, {{"content-type", "text/event-stream"}, {"x-request-id", "req_1"}});
  const auto make_events = request.target == "/v1/responses" ? make_response_events : make_message_events;
  for (const auto& event : make_events(body, plan, prompt_fields))
    exchange.send_chunk(
        fmt::format("event: {}\ndata: {}\n\n", event["type"].get_string(), to_compact_json(event)));
  exchange.end_stream();
}

}  // namespace
}  // namespace referee

int main(int argc, char** argv) try {
  using namespace referee;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.at(0) != "--answer")
    return serve_fake(arguments[0], [&](system::HttpExchange& exchange) { handle(arguments[0], exchange); });
  const Json prompt_fields = read_prompt(read_all(Fd(STDIN_FILENO), "the prompt", kMaxDocumentBytes));
  std::cout << make_answer_text(load_plan(arguments.size() > 1 ? arguments[1] : "", prompt_fields),
                                prompt_fields);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
