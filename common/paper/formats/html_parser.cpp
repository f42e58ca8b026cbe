#include "paper/formats/html_parser.hpp"

#include <gumbo.h>

#include <algorithm>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <utility>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "data/parsing/confined_parser.hpp"

namespace referee::paper {
namespace {

constexpr int kMaxHtmlDepth = 400;

// Gumbo's nodes are tagged unions.
// NOLINTBEGIN(cppcoreguidelines-pro-type-union-access)

using GumboDocument = std::unique_ptr<GumboOutput, void (*)(GumboOutput*)>;

// The result refers to `html`.
GumboDocument parse_with_gumbo(std::string_view html) {
  GumboOptions options = kGumboDefaultOptions;
  options.max_errors = 0;  // each error would copy the stack of open elements
  return {gumbo_parse_with_options(&options, html.data(), html.size()),
          [](GumboOutput* output) { gumbo_destroy_output(&kGumboDefaultOptions, output); }};
}

std::span<GumboNode* const> get_child_nodes(const GumboNode& node) {
  const GumboVector& children = node.v.element.children;
  return {reinterpret_cast<GumboNode* const*>(children.data), children.length};
}

class XmlSerializer {
 public:
  std::string serialize(const GumboNode& root) {
    append_node(root, 0);
    return std::move(xml_);
  }

 private:
  void append_escaped(std::string_view text, bool is_attribute) {
    for (const char c : text) {
      if (c == '<' || c == '&' || c == '>' || c == '"') {
        xml_ += fmt::format("&#{};", int{c});
      } else {
        xml_ += is_attribute && c == '\n' ? ' ' : c;
        if (xml_.back() == '\n') ++line_;
      }
    }
  }

  void advance_to_line(std::size_t line) {
    if (line > line_) xml_.append("<!--").append(line - std::exchange(line_, line), '\n').append("-->");
  }

  void append_node(const GumboNode& node, int depth) {
    if (node.type == GUMBO_NODE_TEXT || node.type == GUMBO_NODE_WHITESPACE || node.type == GUMBO_NODE_CDATA) {
      advance_to_line(node.v.text.start_pos.line);
      return append_escaped(node.v.text.text, false);
    }
    if (node.type != GUMBO_NODE_ELEMENT) return;
    const GumboElement& element = node.v.element;
    if (std::ranges::contains(std::array{GUMBO_TAG_HEAD, GUMBO_TAG_SCRIPT, GUMBO_TAG_STYLE}, element.tag))
      return;
    if (depth > kMaxHtmlDepth)
      throw std::length_error(fmt::format("its HTML elements are nested more than {} deep", kMaxHtmlDepth));
    const std::string name = get_tag_name(element);
    advance_to_line(element.start_pos.line);
    xml_.append("<").append(name);
    for (const char* attribute_name : {"class", "style", "hidden", "colspan", "rowspan", "data-pagedtable"}) {
      const GumboAttribute* attribute = gumbo_get_attribute(&element.attributes, attribute_name);
      if (attribute == nullptr) continue;
      xml_.append(" ").append(attribute_name).append("=\"");
      append_escaped(attribute->value, true);
      xml_ += '"';
    }
    xml_ += '>';
    for (const GumboNode* child : get_child_nodes(node)) append_node(*child, depth + 1);
    xml_.append("</").append(name) += '>';
  }

  // Gumbo has no names for most MathML elements.
  static std::string get_tag_name(const GumboElement& element) {
    if (element.tag != GUMBO_TAG_UNKNOWN) return gumbo_normalized_tagname(element.tag);
    const std::string_view tag(element.original_tag.data, element.original_tag.length);
    const std::string_view name =
        tag.substr(std::min<std::size_t>(tag.size(), 1), tag.find_first_of(" \t\n/>") - 1);
    return !name.empty() && std::ranges::all_of(name, is_letter) ? to_lower(name) : "span";
  }

  std::string xml_;
  std::size_t line_ = 1;
};

// `reference` has only a name or digits, so it is safe to parse without confinement.
std::string decode_character_reference(std::string_view reference) {
  const std::string html = fmt::format("<p>x{}", reference);
  const GumboDocument document = parse_with_gumbo(html);
  const GumboNode* node = document->root;
  while (node->type == GUMBO_NODE_ELEMENT) node = get_child_nodes(*node).back();
  const std::string_view text = std::string_view(node->v.text.text).substr(1);
  return std::string(text.size() > 1 && text.ends_with(';') ? "\uFFFD" : text);
}

// NOLINTEND(cppcoreguidelines-pro-type-union-access)

}  // namespace

std::string convert_html_to_xml(std::string_view html, const std::string& file_name) {
  const data::ParserLimits limits{.timeout = std::chrono::seconds(10 + (html.size() >> 19)),
                                  .memory_bytes = (std::uint64_t{256} << 20) + (100 * html.size())};
  try {
    return data::ConfinedParser(file_name, limits,
                                [&](const data::MessageWriter& writer) {
                                  const GumboDocument document = parse_with_gumbo(html);
                                  writer.send_bytes(XmlSerializer().serialize(*document->root));
                                })
        .receive_bytes();
  } catch (const Error& error) {
    if (!error.code.starts_with("data.")) throw;
    throw make_input_error("paper.broken", error.summary, "correct its HTML, or print it to PDF");
  }
}

std::string decode_character_references(std::string_view text) {
  constexpr std::size_t kMaxCachedReferences = 4096;
  static const auto reference =
      Regex::compile_jit(R"(&(?:#\d{1,8}|#[xX][[:xdigit:]]{1,8}|[A-Za-z][A-Za-z0-9]{0,31});)");
  thread_local std::map<std::string, std::string> cache;
  if (!text.contains('&')) return std::string(text);
  std::string decoded;
  std::size_t offset = 0;
  for (const RegexMatch& match : reference.find_all(text)) {
    if (cache.size() > kMaxCachedReferences) cache.clear();
    const auto [entry, is_new] = cache.try_emplace(std::string(match[0]));
    if (is_new) entry->second = decode_character_reference(match[0]);
    decoded.append(text.substr(offset, match.get_start() - offset)).append(entry->second);
    offset = match.get_end();
  }
  return decoded.append(text.substr(offset));
}

}  // namespace referee::paper
