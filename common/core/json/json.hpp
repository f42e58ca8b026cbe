// A JSON value that preserves what digests depend on: key order, integers of any size, and the difference
// between 4 and 4.0. Only parse.cpp includes nlohmann's parser, which is slow to compile.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "core/base/names.hpp"

namespace referee::inline core {

class Json {
 public:
  struct BigInteger {
    std::string digits;
  };
  using Array = std::vector<Json>;
  using Member = std::pair<std::string, Json>;
  using Object = std::vector<Member>;

  // Implicit, so that a document can be written as a literal.
  Json();
  Json(std::nullptr_t);
  Json(bool value);
  Json(std::int64_t value);
  template <std::integral Integer>
  Json(Integer value) : Json(static_cast<std::int64_t>(value)) {}
  Json(double value);
  Json(BigInteger value);
  Json(std::string value);
  Json(std::string_view value);
  Json(const char* value);
  Json(Array value);
  Json(Object value);
  template <class Rule>
  Json(const ValidatedString<Rule>& name) : Json(name.str()) {}
  static Json make_object(std::initializer_list<Member> members = {});
  static Json make_array(std::initializer_list<Json> items = {});

  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(const Json& other);
  Json& operator=(Json&& other) noexcept;
  ~Json();

  template <class T>
  [[nodiscard]] const T* get_if() const {
    return std::get_if<T>(&value_);
  }
  template <class T>
  [[nodiscard]] T* get_if() {
    return std::get_if<T>(&value_);
  }
  [[nodiscard]] bool is_null() const { return value_.index() == 0; }
  [[nodiscard]] std::optional<double> get_number() const;
  // Follows JSON Schema, in which 4.0 is an integer.
  [[nodiscard]] std::optional<std::int64_t> get_integer() const;
  // These three return an empty value if this value has another type.
  [[nodiscard]] const std::string& get_string() const;
  [[nodiscard]] const Array& get_items() const;
  [[nodiscard]] const Object& get_members() const;

  [[nodiscard]] const Json* find(std::string_view key) const;
  [[nodiscard]] Json* find(std::string_view key);
  // Returns a null value if `key` is absent.
  const Json& operator[](std::string_view key) const;
  // Returns the value at `pointer`, such as "/source/commit", or a null value if it is absent.
  [[nodiscard]] const Json& resolve_pointer(std::string_view pointer) const;

  // An existing `key` keeps its position, and a new one is appended. `set` and `push_back` first convert a
  // null value to an object or an array.
  void set(std::string_view key, Json value);
  void push_back(Json value);
  void erase(std::string_view key);

  // Compares canonical serializations, so key order is ignored.
  bool operator==(const Json& other) const;

 private:
  std::variant<std::nullptr_t, bool, std::int64_t, BigInteger, double, std::string, Array, Object> value_;
};

// Returns the members of `object` whose key is in `keys`.
Json select_members(const Json& object, std::initializer_list<std::string_view> keys);
// Returns `base` with the members of `overrides` set. Two objects under the same key are merged recursively.
Json merge_objects(Json base, const Json& overrides);

constexpr std::size_t kMaxDocumentBytes = std::size_t{64} << 20;
constexpr std::size_t kMaxDocumentDepth = 64;

// Rejects duplicate keys, NUL bytes, nesting beyond kMaxDocumentDepth and more than `max_values` values.
// `origin` names `text` in error messages.
Json parse_json(std::string_view text, std::string_view origin, std::size_t max_values = SIZE_MAX);

// The layouts of docs/formats.md.
enum class JsonLayout : std::uint8_t {
  canonical,    // sorted, compact, raw UTF-8: what a document's digest covers
  tree,         // sorted, compact, ASCII: what a tree hash covers
  sorted_file,  // sorted, indented, ASCII, final newline: packets and the database
  state_file,   // as sorted_file, with keys in their stored order
  line,         // stored order, compact, raw UTF-8
};
std::string write_json(const Json& value, JsonLayout layout = JsonLayout::sorted_file);

}  // namespace referee::inline core
