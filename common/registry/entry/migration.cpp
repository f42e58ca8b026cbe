#include "registry/entry/migration.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace referee::registry {
namespace {

// Inserts `value` after `predecessor` in each `enum` that lacks it, of the properties named `name` at any
// depth. An `enum` without `predecessor` is the operator's own restriction, and is not changed.
bool extend_enums(Json& schema, std::string_view name, const Json& predecessor, const Json& value) {
  bool is_changed = false;
  for (const std::string& key : get_keys(schema.get_members())) {
    Json& member = *schema.find(key);
    Json::Array values = member["enum"].get_items();
    const auto position = std::ranges::find(values, predecessor);
    if (key == name && position != values.end() && !std::ranges::contains(values, value)) {
      values.insert(position + 1, value);
      member.set("enum", std::move(values));
      is_changed = true;
    }
    is_changed = extend_enums(member, name, predecessor, value) || is_changed;
  }
  return is_changed;
}

}  // namespace

bool migrate_entry_schema(Json& schema) {
  // `regenerated` is the better verdict, so a registry that accepts `fragile` accepts it too.
  const bool has_new_verdict = extend_enums(schema, "verdict", "fragile", "regenerated");
  return extend_enums(schema, "basis", "captured", "output") || has_new_verdict;
}

}  // namespace referee::registry
