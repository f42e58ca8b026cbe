#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "core/base/unicode.hpp"
#include "core/json/json.hpp"

namespace referee::inline core {
namespace {

// Builds a Json from nlohmann's events. Returning false stops the parser, with `error_message` saying why.
class Builder {
 public:
  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) {
    const bool fits = value <= std::numeric_limits<std::int64_t>::max();
    return fits ? add(value) : add(Json::BigInteger{std::to_string(value)});
  }
  bool number_float(double value, const std::string& source_text) {
    const bool is_integer = source_text.find_first_of(".eE") == std::string::npos;
    return is_integer ? add(Json::BigInteger{source_text}) : add(value);
  }
  bool string(std::string& value) { return add(value); }
  static bool binary(nlohmann::json::binary_t& /*unused*/) { return false; }

  bool start_object(std::size_t /*unused*/) {
    Json::Object members;
    members.reserve(8);
    return open(std::move(members));
  }
  bool start_array(std::size_t /*unused*/) { return open(Json::Array{}); }
  bool key(std::string& name) {
    open_.back().get_if<Json::Object>()->emplace_back(name, nullptr);
    return true;
  }
  bool end_object() {
    keys_.clear();
    for (const auto& member : open_.back().get_members()) keys_.emplace_back(member.first);
    std::ranges::sort(keys_);
    if (const auto duplicate = std::ranges::adjacent_find(keys_); duplicate != keys_.end()) {
      return fail("json.duplicate_key",
                  fmt::format("the key `{}` appears twice in one object", truncate_utf8(*duplicate, 16)));
    }
    return end_array();
  }
  bool end_array() {
    Json finished = std::move(open_.back());
    open_.pop_back();
    return add(std::move(finished));
  }
  bool parse_error(std::size_t /*unused*/, const std::string& /*unused*/,
                   const nlohmann::json::exception& error) {
    // The rest of nlohmann's message quotes the input, which may be huge or contain a secret.
    std::string_view message = error.what();
    message.remove_prefix(message.find(' ') + 1);
    return fail("json.syntax", truncate_utf8(message.substr(0, message.find("; last read")), 200));
  }

  std::size_t max_values = 0;
  Json result;
  std::string code;
  std::string error_message;

 private:
  bool fail(std::string_view failure_code, std::string text) {
    code = failure_code;
    error_message = std::move(text);
    return false;
  }
  bool open(Json container) {
    if (open_.size() == kMaxDocumentDepth) {
      return fail("json.too_deep", fmt::format("it nests deeper than the limit of {}", kMaxDocumentDepth));
    }
    open_.push_back(std::move(container));
    return true;
  }
  bool add(Json value) {
    if (++values_ > max_values)
      return fail("json.too_large", fmt::format("it has more than {} values", max_values));
    if (open_.empty()) {
      result = std::move(value);
    } else if (auto* object = open_.back().get_if<Json::Object>()) {
      object->back().second = std::move(value);
    } else {
      open_.back().push_back(std::move(value));
    }
    return true;
  }

  std::size_t values_ = 0;
  std::vector<Json> open_;
  std::vector<std::string_view> keys_;
};

}  // namespace

Json parse_json(std::string_view text, std::string_view origin, std::size_t max_values) {
  const auto make_error = [&](std::string code, std::string_view error_message) {
    return make_input_error(std::move(code),
                            fmt::format("{} is not acceptable JSON: {}", origin, error_message),
                            "make it one JSON document in UTF-8");
  };
  // nlohmann takes a NUL for the end of the input and would ignore what follows.
  if (text.contains('\0'))
    throw make_error("json.syntax", fmt::format("it has a NUL byte at offset {}", text.find('\0')));
  Builder builder;
  builder.max_values = max_values;
  if (!nlohmann::json::sax_parse(text.begin(), text.end(), &builder))
    throw make_error(builder.code, builder.error_message);
  return std::move(builder.result);
}

}  // namespace referee::inline core
