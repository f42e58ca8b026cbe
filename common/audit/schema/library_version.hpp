// The environment that --install-dependencies built for an audit.
#pragma once

#include "core/json/record.hpp"

namespace referee::audit {

// A library or a language's runtime that the package needs or declares.
struct LibraryVersion {
  std::string language;
  std::string name;
  std::optional<std::string> declared;  // a constraint, such as "==1.4.2"
  std::optional<std::string> declared_in;
  std::optional<std::string> used;
  std::optional<std::string> reason;  // why `used` is absent
  REFEREE_RECORD(JsonField("language", language), JsonField("name", name), JsonField("declared", declared),
                 JsonField("declared_in", declared_in), JsonField("used", used), JsonField("reason", reason))
};

struct BuiltEnvironment {
  static constexpr std::string_view kFile = "environment.json";

  std::vector<SafeName> layers;  // their keys in the cache, the base layer first
  std::vector<LibraryVersion> libraries;
  REFEREE_RECORD(JsonField("layers", layers), JsonField("libraries", libraries))
};

}  // namespace referee::audit
