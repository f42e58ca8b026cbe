#include "registry/zulip/zulip.hpp"

#include "core/base/base64.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/json/document.hpp"
#include "core/regex/regex.hpp"
#include "system/http/encoding.hpp"

namespace referee::registry {
namespace {

struct ZulipResponse {
  std::string result;
  std::optional<std::int64_t> id;
  std::string message;
  REFEREE_RECORD(JsonField("result", result), JsonField("id", id), JsonField("msg", message))
};

std::string get_zulip_variable(const Profile& profile, const std::string& purpose) {
  if (const auto value = llm::read_variable(profile.variables, purpose)) return std::string(trim(*value));
  const auto name = profile.variables.find(purpose);
  throw make_setup_error("zulip.not_set_up", fmt::format("the Zulip bot's `{}` is not set", purpose),
                         name == profile.variables.end()
                             ? fmt::format("name its variable as `variables.{}` in the profile", purpose)
                             : fmt::format("export {}=VALUE", name->second));
}

}  // namespace

ZulipClient::ZulipClient(const Profile& profile) : settings_(profile.zulip.value_or(ZulipSettings{})) {
  if (!profile.zulip)
    throw make_setup_error("zulip.not_set_up",
                           fmt::format("{} has no `zulip` settings", profile.file.native()),
                           "add `zulip` to its profile, as docs/unattended.md shows");
  const std::string email = get_zulip_variable(profile, "zulip_email");
  credential_ = to_base64(email + ":" + get_zulip_variable(profile, "zulip_key"));
  const auto cloud_host = Regex(R"((?<=@)[a-z0-9-]+\.zulipchat\.com$)").search(email);
  if (!settings_.url && !cloud_host)
    throw make_setup_error("zulip.not_set_up",
                           "`zulip.url` is not set, and `zulip_email` is not an address at *.zulipchat.com",
                           "give `zulip.url` in the profile");
  url_ = settings_.url.value_or(fmt::format("https://{}", cloud_host.value_or("")));
}

std::int64_t ZulipClient::post_message(const std::string& markdown) {
  constexpr std::size_t kMaxZulipResponseBytes = 1 << 20;
  // Zulip reads `to` as JSON if it can, so a channel called 2027 would otherwise be taken for an id.
  const std::string form =
      fmt::format("type=stream&to={}&topic={}&content={}",
                  system::percent_encode(write_json(settings_.channel, JsonLayout::line)),
                  system::percent_encode(settings_.topic), system::percent_encode(markdown));
  int status = 0;
  std::string body;
  const system::TransferResult transfer = client_.send(
      {.method = "POST",
       .url = url_ + "/api/v1/messages",
       .headers = {{"Authorization", "Basic " + credential_},
                   {"Content-Type", "application/x-www-form-urlencoded"},
                   {"User-Agent", "referee"}},
       .body = form,
       .idle_timeout_seconds = 60},
      {[&](const system::HttpResponseHead& head) { return (status = head.status) != 0; },
       [&](std::string_view bytes) { return body.append(bytes).size() <= kMaxZulipResponseBytes; }});
  const bool is_complete = transfer.status == system::TransferResult::Status::complete;
  const auto response = read_lenient<ZulipResponse>(
      is_complete && body.starts_with('{') ? parse_json(body, "Zulip's response") : Json());
  if (response.id && status == 200 && response.result == "success") return *response.id;
  const bool is_transient = !is_complete || status == 429 || status >= 500;
  throw Error(is_transient ? ExitCode::retry : ExitCode::rejected,
              is_transient ? ErrorOwner::provider : ErrorOwner::operator_,
              is_transient ? "zulip.unavailable" : "zulip.refused",
              is_complete ? fmt::format("Zulip answered {}: {}", status, truncate_utf8(response.message, 300))
                          : "Zulip did not answer: " + transfer.reason,
              is_transient ? "the next pass sends the alert again"
                           : "check the bot's key, and that it may post in that channel");
}

}  // namespace referee::registry
