// Serialization of records that are numerous, and whose members mostly have their default values.
#pragma once

#include <algorithm>
#include <initializer_list>

#include "core/json/record.hpp"

namespace referee::paper {

// Returns whether `value` equals a value-initialized `T`. A record never does.
template <class T>
bool has_default_value(const T& value) {
  if constexpr (requires { value.has_value(); }) {
    return !value.has_value();
  } else if constexpr (requires { value.empty(); }) {
    return value.empty();
  } else if constexpr (std::is_scalar_v<T>) {
    return value == T{};
  } else {
    return false;
  }
}

// Returns the fields of `record` that do not have their default value, or whose key is in `required_keys`.
template <class Record>
Json::Object write_sparse_record(const Record& record,
                                 std::initializer_list<std::string_view> required_keys) {
  Json::Object members;
  const auto add_member = [&](const auto& field) {
    if (!has_default_value(field.member) || std::ranges::contains(required_keys, field.key))
      members.emplace_back(field.key, to_json(field.member));
  };
  record.visit_fields([&](const auto&... field) {
    members.reserve(sizeof...(field));
    (add_member(field), ...);
  });
  return members;
}

// Reads a `Record` in which each absent field has its default value.
template <class Record>
Record read_sparse_record(const Json& json, const JsonPath& path) {
  if (json.get_if<Json::Object>() == nullptr) path.throw_type_error("an object");
  Record record;
  const auto read_member = [&](const auto& field) {
    if (const Json* value = json.find(field.key)) read_value(*value, field.member, {&path, field.key});
  };
  record.visit_fields([&](const auto&... field) { (read_member(field), ...); });
  return record;
}

}  // namespace referee::paper
