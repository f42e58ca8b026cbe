#include "registry/profile/profile.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/json/document.hpp"

namespace referee::registry {
namespace {

Path get_builtin_profile_path(std::string_view name) {
  return get_product_root() / "policies/profiles" / fmt::format("{}.json", name);
}

struct ProfileHeader {
  std::optional<SafeName> extends;
  REFEREE_RECORD(JsonField("extends", extends))
};

// Merges before parsing, because a profile may omit any required setting.
Json load_with_base_profiles(const Path& file) {
  Json overrides = parse_json(read_file(file, kMaxDocumentBytes), file.native());
  const SafeName base =
      from_json<ProfileHeader>(select_fields(overrides, &ProfileHeader::extends), file.native())
          .extends.value_or(SafeName("local"));
  if (!exists(get_builtin_profile_path(base.str())))
    throw make_setup_error(
        "registry.invalid",
        fmt::format("{} extends `{}`, which is not a built-in profile", file.native(), base),
        "extend local, github or palomar");
  if (equivalent(file, get_builtin_profile_path(base.str()))) return overrides;

  Json merged = load_with_base_profiles(get_builtin_profile_path(base.str()));
  for (const auto& [key, value] : overrides.get_members()) {
    if (!std::ranges::contains(std::array{"github", "repositories", "variables", "zulip"}, key))
      merged.set(key, value);
    for (const auto& [name, setting] : value.get_members()) {
      if (merged[key].is_null()) merged.set(key, Json::make_object());
      setting.is_null() ? merged.find(key)->erase(name) : merged.find(key)->set(name, setting);
    }
  }
  return merged;
}

}  // namespace

void Profile::require_writes_allowed() const {
  const auto guard = variables.find("write_guard");
  if (guard == variables.end() || llm::read_variable(variables, guard->first) == "1") return;
  throw make_setup_error(
      "registry.writes_not_allowed",
      fmt::format("writing to the registry {} requires {}=1", file.native(), guard->second),
      fmt::format("if you mean to, export {}=1", guard->second));
}

Path find_profile(const Path& name) {
  if (name == "palomar") return canonical(get_builtin_profile_path(name.native()));
  const Path path = is_directory(name) ? name / Profile::kFile : name;
  if (!is_regular_file(path)) {
    throw make_setup_error("registry.not_found", fmt::format("{} is not a registry", name.native()),
                           "check the path, or make one with `referee init DIR`");
  }
  return canonical(path);
}

Profile load_profile(const Path& file) {
  const Json document = load_with_base_profiles(file);
  if (document[get_json_key(&Profile::schema_version)].get_integer() > Profile::kVersion)
    throw make_setup_error("registry.newer_format", file.native() + " was made by a later release",
                           "use a later release of referee");
  auto profile = from_json<Profile>(document, file.native());
  std::vector urls{profile.github.api_url, profile.github.git_url};
  if (profile.zulip && profile.zulip->url) urls.push_back(*profile.zulip->url);
  for (const auto& url : urls) {
    if ((url.starts_with("https://") || is_loopback_url(url)) && !url.ends_with('/')) continue;
    throw make_setup_error("registry.invalid", fmt::format("{} has the invalid URL `{}`", file.native(), url),
                           "give https://, or http:// on loopback, with no final slash");
  }
  profile.file = file;
  profile.secrets = llm::SecretScanner::from_environment(profile.variables);
  return profile;
}

}  // namespace referee::registry
