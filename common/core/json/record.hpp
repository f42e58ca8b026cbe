// Typed records to and from JSON, so that raw JSON stops at the loader.
//
//   struct Plan {
//     std::string program;
//     std::optional<int> timeout_seconds;
//     REFEREE_RECORD(JsonField("program", program), JsonField("timeout", timeout_seconds))
//   };
//   REFEREE_ENUM(Colour, "red", "green")   // one stored name for each enumerator, in order
//
// Keys are explicit, so renaming a member never changes a stored format. An optional is written as null and
// may be absent. Unknown keys are ignored, which lets a later release add fields. A type with another shape
// supplies to_json() and from_json().
#pragma once

#include <array>
#include <map>
#include <span>
#include <tuple>
#include <type_traits>

#include "core/json/json.hpp"

#define REFEREE_RECORD(...)                                        \
  static constexpr bool kIsRecord = true;                          \
  void visit_fields(const auto& visitor) { visitor(__VA_ARGS__); } \
  void visit_fields(const auto& visitor) const { visitor(__VA_ARGS__); }

#define REFEREE_ENUM(Enum, ...) \
  constexpr auto enum_names(Enum /*unused*/) { return std::to_array<std::string_view>({__VA_ARGS__}); }

namespace referee::inline core {

// Binds a JSON key to a member of a record.
template <class T>
struct JsonField {
  JsonField(std::string_view key, T& member) : key(key), member(member) {}

  std::string_view key;
  T& member;
};

template <class Enum>
constexpr std::string_view get_enum_name(Enum value) {
  return enum_names(value).at(static_cast<std::size_t>(value));
}

template <class Enum>
std::optional<Enum> parse_enum(std::string_view name) {
  const auto names = enum_names(Enum{});
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names.at(i) == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

template <class Enum>
std::vector<std::string> list_enum_names() {
  const auto names = enum_names(Enum{});
  return {names.begin(), names.end()};
}

// The location of a value in a document, as a linked list on the stack. It is formatted only for an error.
struct JsonPath {
  const JsonPath* parent;  // null at the root, whose key is the document's name
  std::string_view key;
  std::size_t index = 0;  // for an item of an array, whose key is empty

  [[noreturn]] void throw_type_error(std::string_view expected_type) const;
  [[noreturn]] void throw_enum_error(std::span<const std::string_view> names) const;
};

namespace detail {

template <class T, template <class...> class Template>
constexpr bool kIs = false;
template <template <class...> class Template, class... Arguments>
constexpr bool kIs<Template<Arguments...>, Template> = true;

void add_member(Json::Object& members, std::string_view key, Json value);

template <class T>
T require(std::optional<T> value, const JsonPath& path, std::string_view expected_type) {
  if (!value) path.throw_type_error(expected_type);
  return std::move(*value);
}

template <class T>
const T& require(const T* value, const JsonPath& path, std::string_view expected_type) {
  if (value == nullptr) path.throw_type_error(expected_type);
  return *value;
}

}  // namespace detail

template <class T>
Json to_json(const T& value) {
  if constexpr (requires { value.to_json(); }) {
    return value.to_json();
  } else if constexpr (requires { T::kIsRecord; }) {
    Json::Object members;
    value.visit_fields([&](const auto&... field) {
      members.reserve(sizeof...(field));
      (detail::add_member(members, field.key, to_json(field.member)), ...);
    });
    return members;
  } else if constexpr (std::is_enum_v<T>) {
    return get_enum_name(value);
  } else if constexpr (requires { value.str(); }) {
    return value.str();
  } else if constexpr (detail::kIs<T, std::optional>) {
    return value ? to_json(*value) : Json();
  } else if constexpr (detail::kIs<T, std::vector>) {
    Json array = Json::make_array();
    for (const auto& item : value) array.push_back(to_json(item));
    return array;
  } else if constexpr (detail::kIs<T, std::map>) {
    Json::Object object;
    for (const auto& [key, item] : value) object.emplace_back(key, to_json(item));
    return object;
  } else {
    return Json(value);
  }
}

template <class T>
void read_value(const Json& json, T& value, const JsonPath& path) {
  using detail::require;
  if constexpr (requires { T::from_json(json, path); }) {
    value = T::from_json(json, path);
  } else if constexpr (requires { T::kIsRecord; }) {
    require(json.get_if<Json::Object>(), path, "an object");
    value.visit_fields(
        [&](const auto&... field) { (read_value(json[field.key], field.member, {&path, field.key}), ...); });
  } else if constexpr (std::is_enum_v<T>) {
    const auto enumerator = parse_enum<T>(json.get_string());
    if (!enumerator) path.throw_enum_error(enum_names(T{}));
    value = *enumerator;
  } else if constexpr (requires { T::parse(""); }) {
    value = require(T::parse(json.get_string()), path, T::kDescription);
  } else if constexpr (detail::kIs<T, std::optional>) {
    if (!json.is_null()) read_value(json, value.emplace(), path);
  } else if constexpr (detail::kIs<T, std::vector>) {
    const auto& items = require(json.get_if<Json::Array>(), path, "an array");
    value.resize(items.size());
    for (std::size_t i = 0; i < items.size(); ++i) read_value(items[i], value[i], {&path, "", i});
  } else if constexpr (detail::kIs<T, std::map>) {
    for (const auto& [key, item] : require(json.get_if<Json::Object>(), path, "an object")) {
      read_value(item, value[key], {&path, key});
    }
  } else if constexpr (std::is_same_v<T, bool>) {
    value = require(json.get_if<bool>(), path, "true or false");
  } else if constexpr (std::is_integral_v<T>) {
    const auto integer = require(json.get_integer(), path, "an integer");
    if (!std::in_range<T>(integer)) path.throw_type_error("an integer in range");
    value = static_cast<T>(integer);
  } else if constexpr (std::is_same_v<T, double>) {
    value = require(json.get_number(), path, "a number");
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = require(json.get_if<std::string>(), path, "a string");
  } else {
    value = json;
  }
}

template <class T>
T from_json(const Json& json, std::string_view origin) {
  T value{};
  read_value(json, value, {nullptr, origin});
  return value;
}

template <class T>
T parse_record(std::string_view text, std::string_view origin) {
  return from_json<T>(parse_json(text, origin), origin);
}

}  // namespace referee::inline core
