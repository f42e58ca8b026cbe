// Posting to a Zulip channel as a bot.
#pragma once

#include "registry/profile/profile.hpp"
#include "system/http/client.hpp"

namespace referee::registry {

class ZulipClient {
 public:
  // Throws if the profile or the environment lacks a setting.
  explicit ZulipClient(const Profile& profile);

  [[nodiscard]] const std::string& get_url() const { return url_; }
  // Returns the message's id. Never retries, because a failed request may still have posted the message.
  std::int64_t post_message(const std::string& markdown);

 private:
  ZulipSettings settings_;
  std::string url_;
  std::string credential_;
  system::HttpClient client_;
};

}  // namespace referee::registry
