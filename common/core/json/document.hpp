// Typed access to JSON that other programs also write: API responses, and files that are edited in place.
//
//   auto state = JsonDocument<State>(json);     // never throws, and retains `json`
//   if (state->attempts > 3) state.set(&State::status, "failed");
//   write_json(state.get_json());               // unknown keys, key order and absent keys are unchanged
//
// Fields are named by the members of a REFEREE_RECORD, so a misspelled field does not compile. Use
// from_json() of record.hpp instead where a malformed document must be rejected.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/json/record.hpp"

namespace referee::inline core {

// Converts `json` to T without validation. A value that is absent or has another JSON type gives an empty
// string, vector or record, false or 0. An optional of those is nullopt only for null or an absent key; an
// optional boolean, integer or parsed string (Instant, Digest) is also nullopt for an invalid value.
// A Json member receives the value unchanged, for fields that are only copied or compared exactly.
template <class T>
T read_lenient(const Json& json);

namespace detail {

template <class T>
std::optional<T> read_lenient_optional(const Json& json) {
  if constexpr (std::is_same_v<T, bool>) {
    const bool* flag = json.get_if<bool>();
    return flag != nullptr ? std::optional(*flag) : std::nullopt;
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    return json.get_integer();
  } else if constexpr (requires { T::parse(""); }) {
    return T::parse(json.get_string());
  } else {
    return json.is_null() ? std::nullopt : std::optional<T>(read_lenient<T>(json));
  }
}

}  // namespace detail

template <class T>
T read_lenient(const Json& json) {
  if constexpr (requires { T::kIsRecord; }) {
    T record{};
    record.visit_fields([&]<class... Members>(const JsonField<Members>&... field) {
      ((field.member = read_lenient<Members>(json[field.key])), ...);
    });
    return record;
  } else if constexpr (detail::kIs<T, std::optional>) {
    return detail::read_lenient_optional<typename T::value_type>(json);
  } else if constexpr (detail::kIs<T, std::vector>) {
    T items;
    items.reserve(json.get_items().size());
    for (const Json& item : json.get_items()) items.push_back(read_lenient<typename T::value_type>(item));
    return items;
  } else if constexpr (std::is_same_v<T, std::string>) {
    return json.get_string();
  } else if constexpr (std::is_same_v<T, bool>) {
    return detail::read_lenient_optional<bool>(json).value_or(false);
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    return json.get_integer().value_or(0);
  } else {
    return T(json);  // Json or JsonDocument; any other type does not compile
  }
}

// Returns the JSON key that REFEREE_RECORD binds to `member`.
template <class Record, class T>
std::string_view get_json_key(T Record::* member) {
  static const Record prototype{};
  const void* address = &(prototype.*member);
  std::string_view key;
  prototype.visit_fields(
      [&](const auto&... field) { ((key = &field.member == address ? field.key : key), ...); });
  if (key.empty()) throw make_internal_error("get_json_key: `member` is not listed in its REFEREE_RECORD");
  return key;
}

// Sets the key of `member` in `object`. An existing key retains its position, and a new key is appended.
// nullopt is written as null.
template <class Record, class T>
void set_field(Json& object, T Record::* member, const std::type_identity_t<T>& value) {
  object.set(get_json_key(member), to_json(value));
}

// Returns an object with those keys of `members` that `object` has, in the order of `members`.
template <class... Members>
Json select_fields(const Json& object, Members... members) {
  return select_members(object, {get_json_key(members)...});
}

// A JSON value together with its lenient reading as a Record. to_json() returns the value unchanged.
template <class Record>
class JsonDocument {
 public:
  JsonDocument() = default;
  explicit JsonDocument(Json json) : json_(std::move(json)), record_(read_lenient<Record>(json_)) {}

  const Record& operator*() const { return record_; }
  const Record* operator->() const { return &record_; }
  [[nodiscard]] const Json& get_json() const { return json_; }
  [[nodiscard]] bool is_null() const { return json_.is_null(); }
  template <class... T>
  [[nodiscard]] Json select(T Record::*... members) const {
    return select_fields(json_, members...);
  }

  template <class T>
  void set(T Record::* member, const std::type_identity_t<T>& value) {
    set_field(json_, member, value);
    record_.*member = value;
  }
  template <class T>
  void erase(T Record::* member) {
    json_.erase(get_json_key(member));
    record_.*member = T{};
  }

  [[nodiscard]] Json to_json() const { return json_; }
  static JsonDocument from_json(const Json& json, const JsonPath& /*path*/) { return JsonDocument(json); }

 private:
  Json json_;
  Record record_{};
};

}  // namespace referee::inline core
