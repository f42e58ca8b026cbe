#include "admission.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/hash/sha256.hpp"

namespace referee::review {
namespace {

Rejection reject_unexpected(std::string_view field_name) {
  return {403, fmt::format("unexpected {}", field_name)};
}

bool starts_with_any(std::string_view text, const std::vector<std::string>& prefixes) {
  return std::ranges::any_of(prefixes, [&](const std::string& prefix) { return text.starts_with(prefix); });
}

// Searches the entire body, because providers keep adding fields in which a tool can be declared.
class ToolSearch {
 public:
  explicit ToolSearch(const Grant& grant) : grant_(grant) {}

  [[nodiscard]] std::optional<Rejection> find_violation(const Json& value) const {
    const std::string type = to_lower(value["type"].get_string());
    if (starts_with_any(type, llm::get_model_catalogue().hosted_types) && !is_research(type))
      return reject_unexpected("tools");
    if (!std::ranges::all_of(value["tools"].get_items(), [&](const Json& tool) { return is_allowed(tool); }))
      return reject_unexpected("tools");
    if (is_fetched_by_provider(value)) return reject_unexpected("remote content");
    for (const auto& item : value.get_items()) {
      if (auto rejection = find_violation(item)) return rejection;
    }
    for (const auto& [key, item] : value.get_members()) {
      if (auto rejection = find_violation(item)) return rejection;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool is_research(std::string_view type) const {
    return grant_.research && starts_with_any(type, grant_.provider.research_tools);
  }

  [[nodiscard]] bool is_allowed(const Json& tool) const {
    const Json& type = tool["type"];
    if (tool.get_if<Json::Object>() == nullptr || (!type.is_null() && type.get_string().empty()))
      return false;
    return std::ranges::contains(grant_.provider.client_tools, type.get_string()) ||
           is_research(type.get_string()) ||
           (type.get_string() == "tool_search" && tool["execution"].get_string() == "client");
  }

  // A URL that the provider fetches would let data leave the sandbox.
  static bool is_fetched_by_provider(const Json& value) {
    const auto is_remote = [](const Json& link) {
      return !link.get_string().empty() && !link.get_string().starts_with("data:");
    };
    return is_remote(value["image_url"]) || is_remote(value["image_url"]["url"]) ||
           is_remote(value["file_url"]) || is_remote(value["file_id"]) || is_remote(value["source"]["url"]);
  }

  const Grant& grant_;
};

std::optional<Rejection> check_settings(const Grant& grant, const Json& body) {
  if (body["model"].get_string() != grant.model) return reject_unexpected("model");
  if (body["stream"] != true) return reject_unexpected("stream mode");
  if (grant.provider.stores_by_default && body["store"] != false) return reject_unexpected("store mode");
  for (const auto& field : grant.provider.forbidden_fields) {
    if (!body[field].is_null() && body[field] != false) return reject_unexpected(field);
  }
  for (const auto* field : {"service_tier", "speed"}) {
    if (std::ranges::contains(llm::get_model_catalogue().premium_tiers,
                              to_lower(trim(body[field].get_string()))))
      return reject_unexpected("service tier");
  }
  if (grant.effort && body.resolve_pointer(grant.provider.effort_pointer).get_string() != grant.effort)
    return reject_unexpected("reasoning effort");
  if (!body["tools"].is_null() && body["tools"].get_if<Json::Array>() == nullptr)
    return reject_unexpected("tools");
  return std::nullopt;
}

}  // namespace

std::optional<Rejection> check_head(const Grant& grant, const system::HttpRequest& request) {
  if (request.malformed) return Rejection{400, "malformed request"};
  if (request.method != "POST") return Rejection{405, "unexpected method"};
  if (std::ranges::contains(get_keys(request.headers), "transfer-encoding"))
    return Rejection{411, "chunked request"};
  if (!request.content_length) return Rejection{411, "no content length"};
  if (request.content_length > kMaxRequestBytes) return Rejection{413, "oversized request body"};
  if (!std::ranges::contains(grant.provider.targets, request.target))
    return Rejection{404, "unexpected path"};
  // Compares digests, so that the comparison's timing reveals nothing about the capability.
  const std::string presented_key =
      system::find_unique_header(request.headers, grant.provider.key_header).value_or("");
  if (compute_sha256(presented_key) != compute_sha256(grant.provider.key_prefix + grant.capability))
    return Rejection{401, "bad capability"};
  return std::nullopt;
}

std::optional<Rejection> check_body(const Grant& grant, std::string_view bytes) {
  Json body;
  try {
    body = parse_json(bytes, "the request");
  } catch (const Error& error) {
    if (error.code == "json.duplicate_key") return Rejection{403, "duplicate request field"};
  }
  if (body.get_if<Json::Object>() == nullptr) return Rejection{403, "unparsable request body"};
  if (auto rejection = check_settings(grant, body)) return rejection;
  return ToolSearch(grant).find_violation(body);
}

}  // namespace referee::review
