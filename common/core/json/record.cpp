#include "core/json/record.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace referee::inline core {

void JsonPath::throw_type_error(std::string_view expected_type) const {
  std::string path;
  const JsonPath* current = this;
  for (; current->parent != nullptr; current = current->parent) {
    path.insert(
        0, current->key.empty() ? fmt::format("[{}]", current->index) : fmt::format(".{}", current->key));
  }
  const std::string field =
      path.empty() ? "the document" : "`" + path.substr(path.starts_with('.') ? 1 : 0) + "`";
  throw make_setup_error("json.shape",
                         fmt::format("in {}, {} must be {}", current->key, field, expected_type),
                         "correct that field");
}

void JsonPath::throw_enum_error(std::span<const std::string_view> names) const {
  throw_type_error("one of " + join(std::vector<std::string>(names.begin(), names.end()), ", "));
}

void detail::add_member(Json::Object& members, std::string_view key, Json value) {
  members.emplace_back(key, std::move(value));
}

}  // namespace referee::inline core
