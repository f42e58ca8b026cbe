// An HTML string type. A run-time string can enter it only by being escaped.
#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace referee::inline core {

// A format string, which must be a compile-time literal.
struct HtmlTemplate {
  consteval HtmlTemplate(const char* literal) : text(literal) {}
  std::string_view text;
};

class Html {
 public:
  Html() = default;

  // Substitutes `values` for the {} fields of `markup`. All but numbers and Html values are escaped.
  template <class... Values>
  explicit Html(HtmlTemplate markup, const Values&... values)
      : markup_(fmt::format(fmt::runtime(markup.text), to_format_argument(values)...)) {}
  static Html from_literal(HtmlTemplate markup);

  Html& operator+=(const Html& other);
  [[nodiscard]] const std::string& str() const { return markup_; }

 private:
  static std::string escape(std::string_view text);

  template <class Value>
  static decltype(auto) to_format_argument(const Value& value) {
    if constexpr (std::is_same_v<Value, Html>) {
      return value.str();
    } else if constexpr (std::is_arithmetic_v<Value>) {
      static_assert(!std::is_same_v<Value, char>, "a character is text");
      return value;
    } else if constexpr (std::is_convertible_v<Value, std::string_view>) {
      return escape(value);
    } else {
      return escape(fmt::format("{}", value));
    }
  }

  std::string markup_;
};

struct InlineScript {
  HtmlTemplate source;
  std::string sha256_base64;  // of `source`
};

// Returns a complete document whose Content-Security-Policy forbids external resources, and every script but
// `script`.
std::string render_html_page(std::string_view title, HtmlTemplate style, const Html& body,
                             const std::optional<InlineScript>& script = std::nullopt);

}  // namespace referee::inline core
