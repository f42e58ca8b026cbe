#include "core/json/json.hpp"

#include <cmath>
#include <cstdlib>

#include "core/base/text.hpp"

namespace referee::inline core {
namespace {

template <class T>
const T& get_or_empty(const T* value) {
  static const T empty;
  return value != nullptr ? *value : empty;
}

}  // namespace

Json::Json() = default;
Json::Json(std::nullptr_t) {}
Json::Json(bool value) : value_(value) {}
Json::Json(std::int64_t value) : value_(value) {}
Json::Json(double value) : value_(value) {}
Json::Json(BigInteger value) : value_(std::move(value)) {}
Json::Json(std::string value) : value_(std::move(value)) {}
Json::Json(std::string_view value) : value_(std::string(value)) {}
Json::Json(const char* value) : value_(std::string(value)) {}
Json::Json(Array value) : value_(std::move(value)) {}
Json::Json(Object value) : value_(std::move(value)) {}
Json::Json(const Json& other) = default;
Json::Json(Json&& other) noexcept = default;
Json& Json::operator=(const Json& other) = default;
Json& Json::operator=(Json&& other) noexcept = default;
Json::~Json() = default;

Json Json::make_object(std::initializer_list<Member> members) { return Object(members); }
Json Json::make_array(std::initializer_list<Json> items) { return Array(items); }

std::optional<double> Json::get_number() const {
  if (const auto* integer = get_if<std::int64_t>()) return static_cast<double>(*integer);
  if (const auto* big = get_if<BigInteger>()) return std::strtod(big->digits.c_str(), nullptr);
  if (const auto* real = get_if<double>()) return *real;
  return std::nullopt;
}

std::optional<std::int64_t> Json::get_integer() const {
  if (const auto* integer = get_if<std::int64_t>()) return *integer;
  const auto* real = get_if<double>();
  if (real == nullptr || std::trunc(*real) != *real || std::abs(*real) > 0x1p53) return std::nullopt;
  return static_cast<std::int64_t>(*real);
}

const std::string& Json::get_string() const { return get_or_empty(get_if<std::string>()); }
const Json::Array& Json::get_items() const { return get_or_empty(get_if<Array>()); }
const Json::Object& Json::get_members() const { return get_or_empty(get_if<Object>()); }

const Json* Json::find(std::string_view key) const {
  for (const auto& [name, value] : get_members()) {
    if (name == key) return &value;
  }
  return nullptr;
}

Json* Json::find(std::string_view key) { return const_cast<Json*>(std::as_const(*this).find(key)); }

const Json& Json::operator[](std::string_view key) const { return get_or_empty(find(key)); }

const Json& Json::resolve_pointer(std::string_view pointer) const {
  const Json* current = this;
  for (const auto key : split(pointer, '/')) {
    if (!key.empty()) current = &(*current)[key];
  }
  return *current;
}

void Json::set(std::string_view key, Json value) {
  if (is_null()) value_ = Object{};
  if (Json* existing = find(key)) {
    *existing = std::move(value);
  } else {
    std::get<Object>(value_).emplace_back(key, std::move(value));
  }
}

void Json::push_back(Json value) {
  if (is_null()) value_ = Array{};
  std::get<Array>(value_).push_back(std::move(value));
}

void Json::erase(std::string_view key) {
  if (auto* object = get_if<Object>())
    std::erase_if(*object, [&](const Member& member) { return member.first == key; });
}

Json select_members(const Json& object, std::initializer_list<std::string_view> keys) {
  Json selected = Json::make_object();
  for (const auto key : keys) {
    if (const Json* value = object.find(key)) selected.set(key, *value);
  }
  return selected;
}

Json merge_objects(Json base, const Json& overrides) {
  for (const auto& [key, value] : overrides.get_members()) {
    const bool both_objects =
        base[key].get_if<Json::Object>() != nullptr && value.get_if<Json::Object>() != nullptr;
    base.set(key, both_objects ? merge_objects(base[key], value) : value);
  }
  return base;
}

bool Json::operator==(const Json& other) const {
  return write_json(*this, JsonLayout::canonical) == write_json(other, JsonLayout::canonical);
}

}  // namespace referee::inline core
