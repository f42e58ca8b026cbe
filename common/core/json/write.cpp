#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/base/unicode.hpp"
#include "core/json/json.hpp"

namespace referee::inline core {
namespace {

// Returns the shortest text that round-trips, in fixed notation from 1e-4 up to 1e16 and scientific
// otherwise.
std::string format_double(double value) {
  if (!std::isfinite(value))
    throw make_internal_error(fmt::format("cannot write the non-finite number {} as JSON", value));
  std::array<char, 40> buffer{};
  const double magnitude = std::abs(value);
  const bool positional = magnitude == 0 || (magnitude >= 1e-4 && magnitude < 1e16);
  const auto format = positional ? std::chars_format::fixed : std::chars_format::scientific;
  std::string text(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, format).ptr);
  if (positional && !text.contains('.')) text += ".0";
  return text;
}

class Writer {
 public:
  explicit Writer(JsonLayout layout)
      : sorted_(layout != JsonLayout::state_file && layout != JsonLayout::line),
        indented_(layout == JsonLayout::sorted_file || layout == JsonLayout::state_file),
        ascii_(layout != JsonLayout::canonical && layout != JsonLayout::line) {}

  std::string write_document(const Json& root) && {
    write_value(root);
    if (indented_) out_ += '\n';
    return std::move(out_);
  }

 private:
  void write_value(const Json& json) {
    if (const auto* text = json.get_if<std::string>()) {
      write_string(*text);
    } else if (const auto* members = json.get_if<Json::Object>()) {
      write_object(*members);
    } else if (const auto* items = json.get_if<Json::Array>()) {
      write_container('[', ']', *items, [&](const Json& item) { write_value(item); });
    } else if (const auto* integer = json.get_if<std::int64_t>()) {
      out_ += std::to_string(*integer);
    } else if (const auto* real = json.get_if<double>()) {
      out_ += format_double(*real);
    } else if (const auto* big = json.get_if<Json::BigInteger>()) {
      out_ += big->digits;
    } else if (const auto* flag = json.get_if<bool>()) {
      out_ += *flag ? "true" : "false";
    } else {
      out_ += "null";
    }
  }

  void write_object(const Json::Object& members) {
    std::vector<const Json::Member*> order;
    order.reserve(members.size());
    for (const auto& member : members) order.push_back(&member);
    if (sorted_) std::ranges::sort(order, {}, &Json::Member::first);
    write_container('{', '}', order, [&](const Json::Member* member) {
      write_string(member->first);
      out_ += indented_ ? ": " : ":";
      write_value(member->second);
    });
  }

  template <class Items, class Write>
  void write_container(char open, char close, const Items& items, const Write& write) {
    out_ += open;
    ++depth_;
    for (const auto& item : items) {
      if (&item != items.data()) out_ += ',';
      break_line();
      write(item);
    }
    --depth_;
    if (!items.empty()) break_line();
    out_ += close;
  }

  void break_line() {
    if (!indented_) return;
    out_ += '\n';
    out_.append(2 * depth_, ' ');
  }

  void write_string(std::string_view text) {
    out_ += '"';
    while (!text.empty()) {
      const auto* plain_end = std::ranges::find_if_not(
          text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
      out_.append(text.begin(), plain_end);
      text.remove_prefix(static_cast<std::size_t>(plain_end - text.begin()));
      if (!text.empty()) write_special_character(text);
    }
    out_ += '"';
  }

  void write_special_character(std::string_view& text) {
    constexpr std::string_view kEscaped = "\"\\\b\t\n\f\r";
    constexpr std::string_view kEscapes = "\"\\btnfr";
    const std::string_view before = text;
    const std::int32_t point = take_code_point(text);
    if (point < 0)
      throw make_input_error(
          "json.not_utf8",
          fmt::format("cannot write a JSON string with the byte {:#04x}, which is not UTF-8",
                      static_cast<unsigned char>(before.front())),
          "use UTF-8 names and text");
    if (const auto index = kEscaped.find(before.front()); index != std::string_view::npos) {
      out_.append(1, '\\').append(1, kEscapes[index]);
    } else if (point >= ' ' && !ascii_) {
      out_ += before.substr(0, before.size() - text.size());
    } else if (point < 0x10000) {
      out_ += fmt::format("\\u{:04x}", point);
    } else {
      out_ += fmt::format("\\u{:04x}\\u{:04x}", 0xD800 + ((point - 0x10000) >> 10), 0xDC00 + (point & 0x3FF));
    }
  }

  bool sorted_;
  bool indented_;
  bool ascii_;
  std::size_t depth_ = 0;
  std::string out_;
};

}  // namespace

std::string write_json(const Json& value, JsonLayout layout) { return Writer(layout).write_document(value); }

}  // namespace referee::inline core
