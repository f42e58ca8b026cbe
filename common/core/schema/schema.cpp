#include "core/schema/schema.hpp"

#include <algorithm>

// Asking whether these convert to JSON would need their iterators before valijson has defined them.
#include <nlohmann/json.hpp>
namespace valijson::adapters {
class NlohmannJsonArray;
class NlohmannJsonObject;
}  // namespace valijson::adapters
template <>
struct nlohmann::adl_serializer<valijson::adapters::NlohmannJsonArray> {};
template <>
struct nlohmann::adl_serializer<valijson::adapters::NlohmannJsonObject> {};

#define VALIJSON_USE_EXCEPTIONS 1
#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "core/base/instant.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"

namespace referee::inline core {
namespace {

// valijson matches `pattern` with std::regex, which overflows the stack on long text, and validates `format`
// incorrectly. Both keywords get this prefix and are implemented here.
constexpr std::string_view kCustomKeywordPrefix = "x-referee-";

constexpr auto kValueKeywords =
    std::to_array<std::string_view>({"const", "enum", "exclusiveMaximum", "exclusiveMinimum", "maxItems",
                                     "maxLength", "maxProperties", "maximum", "minItems", "minLength",
                                     "minProperties", "minimum", "required", "type", "uniqueItems", "$ref"});
constexpr auto kSchemaKeywords = std::to_array<std::string_view>(
    {"additionalProperties", "contains", "else", "if", "items", "not", "then"});
constexpr auto kSchemaListKeywords = std::to_array<std::string_view>({"allOf", "anyOf", "oneOf"});
constexpr auto kSchemaMapKeywords = std::to_array<std::string_view>({"$defs", "definitions", "properties"});
constexpr auto kAnnotations = std::to_array<std::string_view>(
    {"$comment", "$id", "$schema", "default", "description", "examples", "title"});

// Converts 4.0 to an integer, and U+0000, at which valijson stops counting a string's length, to U+0001.
nlohmann::json convert_value(const Json& value) {
  if (const auto* text = value.get_if<std::string>()) return replace_all(*text, {"\0", 1}, "\x01");
  if (const auto* flag = value.get_if<bool>()) return *flag;
  if (const auto integer = value.get_integer()) return *integer;
  if (const auto real = value.get_number()) return *real;
  if (value.is_null()) return nullptr;
  auto result = value.get_if<Json::Array>() != nullptr ? nlohmann::json::array() : nlohmann::json::object();
  for (const auto& item : value.get_items()) result.push_back(convert_value(item));
  for (const auto& [key, item] : value.get_members()) result[key] = convert_value(item);
  return result;
}

nlohmann::json convert_schema(const Json& schema) {
  if (schema.get_if<Json::Object>() == nullptr) return convert_value(schema);
  auto result = nlohmann::json::object();
  for (const auto& [key, value] : schema.get_members()) {
    if (std::ranges::contains(kAnnotations, key)) continue;
    if (key == "pattern" || key == "format") {
      result[std::string(kCustomKeywordPrefix) + key] = value.get_string();
    } else if (std::ranges::contains(kSchemaKeywords, key)) {
      result[key] = convert_schema(value);
    } else if (std::ranges::contains(kSchemaListKeywords, key)) {
      for (const auto& item : value.get_items()) result[key].push_back(convert_schema(item));
    } else if (std::ranges::contains(kSchemaMapKeywords, key)) {
      result[key] = nlohmann::json::object();
      for (const auto& [name, item] : value.get_members()) result[key][name] = convert_schema(item);
    } else if (std::ranges::contains(kValueKeywords, key)) {
      result[key] = convert_value(value);
    } else {
      throw std::runtime_error(fmt::format("the keyword `{}` is not supported", key));
    }
  }
  if (result.contains("$ref") && result.size() > 1)
    throw std::runtime_error("a constraint beside `$ref` would be ignored");
  return result;
}

using TextPredicate = std::function<bool(const std::string&)>;

class TextConstraint : public valijson::constraints::PolyConstraint {
 public:
  TextConstraint(TextPredicate predicate, std::string error_message)
      : predicate_(std::move(predicate)), error_message_(std::move(error_message)) {}

  bool validate(const valijson::adapters::Adapter& target, const std::vector<std::string>& context,
                valijson::ValidationResults* results) const override {
    if (!target.isString() || predicate_(target.getString())) return true;
    if (results != nullptr) results->pushError(context, error_message_);
    return false;
  }

 private:
  Constraint* cloneInto(void* storage) const override { return new (storage) TextConstraint(*this); }
  [[nodiscard]] std::size_t sizeOf() const override { return sizeof(TextConstraint); }

  TextPredicate predicate_;
  std::string error_message_;
};

TextPredicate make_pattern_predicate(std::string_view pattern) {
  return [regex = Regex(pattern)](const std::string& text) { return regex.search(text).has_value(); };
}

TextPredicate make_format_predicate(const std::string& format) {
  if (format == "uri")
    return make_pattern_predicate(
        R"(^[A-Za-z][A-Za-z0-9+.-]*:(?:[A-Za-z0-9._~:/?#\[\]@!$&'()*+,;=-]|%[0-9A-Fa-f]{2})*+$)");
  if (format == "date")
    return [](const std::string& text) { return Instant::parse(text + "T00:00:00Z").has_value(); };
  if (format != "date-time")
    throw std::runtime_error(fmt::format("the format `{}` is not supported", format));
  return [has_valid_syntax =
              make_pattern_predicate(R"(^.{19}(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)$)")](const std::string& text) {
    return has_valid_syntax(text) && Instant::parse(text.substr(0, 19) + "Z");
  };
}

class TextConstraintBuilder : public valijson::ConstraintBuilder {
 public:
  explicit TextConstraintBuilder(bool is_format) : is_format_(is_format) {}

  [[nodiscard]] valijson::constraints::Constraint* make(
      const valijson::adapters::Adapter& value) const override {
    const std::string text = value.getString();
    return is_format_ ? new TextConstraint(make_format_predicate(text), "String is not a " + text)
                      : new TextConstraint(make_pattern_predicate(text), "String does not match " + text);
  }

 private:
  bool is_format_;
};

}  // namespace

std::optional<std::string> find_schema_violation(const Json& document, const Json& schema,
                                                 std::string_view origin) {
  using valijson::adapters::NlohmannJsonAdapter;
  valijson::Schema compiled;
  try {
    valijson::SchemaParser parser(valijson::SchemaParser::kDraft7);  // owns the builders
    parser.addConstraintBuilder(std::string(kCustomKeywordPrefix) + "pattern",
                                new TextConstraintBuilder(false));
    parser.addConstraintBuilder(std::string(kCustomKeywordPrefix) + "format",
                                new TextConstraintBuilder(true));
    const nlohmann::json converted = convert_schema(schema);
    parser.populateSchema(NlohmannJsonAdapter(converted), compiled);
  } catch (const std::runtime_error& error) {
    throw make_setup_error("policy.bad_schema",
                           fmt::format("{} is not a usable schema: {}", origin, error.what()), "correct it");
  }
  const nlohmann::json converted = convert_value(document);
  valijson::ValidationResults results;
  if (valijson::Validator(valijson::Validator::kStrongTypes)
          .validate(compiled, NlohmannJsonAdapter(converted), &results))
    return std::nullopt;

  valijson::ValidationResults::Error first;
  results.popError(first);
  std::string field;
  for (const auto& part : first.context) {
    if (part.starts_with('[')) field += (field.empty() ? "" : ".") + part.substr(1, part.size() - 2);
  }
  return fmt::format("{}: {}", field.empty() ? "at the top" : "`" + truncate_utf8(field, 200) + "`",
                     truncate_utf8(first.description, 300));
}

}  // namespace referee::inline core
