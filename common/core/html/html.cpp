#include "core/html/html.hpp"

#include <algorithm>

#include "core/base/unicode.hpp"

namespace referee::inline core {

Html Html::from_literal(HtmlTemplate markup) {
  Html html;
  html.markup_ = markup.text;
  return html;
}

Html& Html::operator+=(const Html& other) {
  markup_ += other.markup_;
  return *this;
}

std::string Html::escape(std::string_view text) {
  const auto is_plain = [](char c) {
    return c >= ' ' && c <= '~' && c != '&' && c != '<' && c != '>' && c != '"' && c != '\'';
  };
  if (std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string escaped;
  for (const char c : to_utf8(text)) {
    switch (c) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\'': escaped += "&#39;"; break;
      case '\0': escaped += "&#xFFFD;"; break;
      default: escaped += c;
    }
  }
  return escaped;
}

std::string render_html_page(std::string_view title, HtmlTemplate style, const Html& body,
                             const std::optional<InlineScript>& script) {
  const Html start(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:{}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{}</title>
<style>{}</style>
</head>
<body><main>
)",
                   script ? Html("; script-src 'sha256-{}'", script->sha256_base64) : Html(), title,
                   Html::from_literal(style));
  const Html end("</main>{}</body>\n</html>\n",
                 script ? Html("<script>{}</script>", Html::from_literal(script->source)) : Html());
  // Joined in one step, since a body may be large.
  std::string page;
  page.reserve(start.str().size() + body.str().size() + end.str().size());
  page.append(start.str()).append(body.str()).append(end.str());
  return page;
}

}  // namespace referee::inline core
