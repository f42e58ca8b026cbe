#include "llm/engines/responses.hpp"

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/schema/schema.hpp"
#include "llm/engines/broker_process.hpp"
#include "system/http/client.hpp"
#include "system/http/server.hpp"

namespace referee::llm {
namespace {

struct ProfileVariables {
  VariableNames variables;
  REFEREE_RECORD(JsonField("variables", variables))
};

std::string make_request_body(const StructuredRequest& request) {
  const Json format = Json::make_object(
      {{"type", "json_schema"}, {"name", "answer"}, {"strict", true}, {"schema", request.schema}});
  return write_json(Json::make_object({{"model", request.model},
                                       {"instructions", request.instructions},
                                       {"input", request.input},
                                       {"text", Json::make_object({{"format", format}})},
                                       {"store", false},
                                       {"stream", true}}),
                    JsonLayout::line);
}

Error make_no_answer_error(std::string_view reason) {
  return {ExitCode::retry, ErrorOwner::provider, "engine.no_answer",
          fmt::format("the model gave no answer: {}", reason), "try again"};
}

// Returns the text of an output item of type `message`, or "" for any other type.
std::string get_message_text(const Json& item) {
  if (item["type"] != "message") return "";
  std::string text;
  for (const auto& part : item["content"].get_items()) {
    if (part["type"] == "refusal") throw make_no_answer_error("its message has a part of type `refusal`");
    text += part["text"].get_string();
  }
  return text;
}

// `stream` contains server-sent events, whose fields depend on their `type`.
StructuredResponse parse_event_stream(std::string_view stream) {
  std::string text;
  for (const auto line : split(stream, '\n')) {
    if (!line.starts_with("data:") || trim(line.substr(5)) == "[DONE]") continue;
    const Json event = parse_json(line.substr(5), "the provider's reply");
    if (event["type"] == "response.output_item.done") text += get_message_text(event["item"]);
    const Json& response = event["response"];
    if (event["type"] == "response.completed")
      return {.answer = parse_json(text, "the model's answer"),
              .response_id = truncate_utf8(response["id"].get_string(), 100),
              .usage = select_members(response["usage"], {"input_tokens", "output_tokens"})};
  }
  throw make_no_answer_error(fmt::format(
      "the response stream ended after {} bytes without a `response.completed` event", stream.size()));
}

}  // namespace

VariableNames load_default_variable_names() {
  const Path path = get_product_root() / "policies/profiles/local.json";
  return parse_record<ProfileVariables>(read_file(path, kMaxDocumentBytes), path.native()).variables;
}

StructuredResponse send_structured_request(const StructuredRequest& request) {
  const VariableNames variables = load_default_variable_names();
  const std::string key = read_provider_key("openai", variables);
  const std::string capability = make_random_name(kCapabilityLength);
  std::vector<std::string> arguments{"--provider=openai", "--model=" + request.model};
  if (const auto origin = read_variable(variables, "provider_origin"))
    arguments.push_back("--origin=" + *origin);
  Fd listener = system::listen_on_loopback(0);
  const std::string body = make_request_body(request);
  const system::HttpClientRequest http_request{
      .method = "POST",
      .url = fmt::format("http://127.0.0.1:{}/v1/responses", system::get_local_port(listener)),
      .headers = {{"authorization", "Bearer " + capability}, {"content-type", "application/json"}},
      .body = body};
  BrokerProcess broker(std::move(listener), arguments, key, capability);
  system::HttpResponseHead head;
  std::string stream;
  system::HttpClient().send(
      http_request, {[&](const system::HttpResponseHead& received) { return (head = received).status > 0; },
                     [&](std::string_view bytes) { return !(stream += bytes).empty(); },
                     [&] {
                       broker.poll_reports();
                       return true;
                     }});
  broker.stop();
  if (head.status != 200) {
    if (head.status == 429 || head.status >= 500 || head.status == 0)
      throw make_no_answer_error(fmt::format("the HTTP status was {}", head.status));
    throw make_setup_error("engine.failed",
                           fmt::format("the provider rejected the request for model `{}` with HTTP status {}",
                                       request.model, head.status),
                           "check the key and the model's name");
  }
  StructuredResponse response = parse_event_stream(stream);
  response.request_id = system::find_unique_header(head.headers, "x-request-id");
  SecretScanner::from_environment(variables).require_no_secret(response.answer, "the model's answer");
  if (const auto violation = find_schema_violation(response.answer, request.schema, "the schema"))
    throw make_no_answer_error("the answer violates the schema: " + *violation);
  return response;
}

}  // namespace referee::llm
