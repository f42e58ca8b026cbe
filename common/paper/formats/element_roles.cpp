#include "paper/formats/element_roles.hpp"

#include <map>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "paper/formats/xml_source.hpp"

namespace referee::paper {
namespace {

using RoleMap = std::map<std::string_view, ElementRole>;

// Each pair has a role and its element names, separated by spaces.
RoleMap make_role_map(std::initializer_list<std::pair<ElementRole, std::string_view>> names_by_role) {
  using enum ElementRole;
  RoleMap roles{{"p", block},
                {"sup", superscript},
                {"sub", subscript},
                {"table", table},
                {"caption", caption},
                {"tr", row},
                {"td", cell},
                {"th", cell},
                {"annotation", hidden},
                {"annotation-xml", hidden},
                {"mphantom", hidden},
                {"mfenced", math_fence},
                {"msup", math_operands},
                {"msub", math_operands},
                {"msubsup", math_operands},
                {"mfrac", math_operands},
                {"mtr", block}};
  for (const auto& [role, names] : names_by_role) {
    for (const std::string_view name : split(names, ' ')) roles[name] = role;
  }
  return roles;
}

ElementRole get_html_role(pugi::xml_node element) {
  using enum ElementRole;
  static const RoleMap roles = make_role_map(
      {{hidden, "button nav noscript select template textarea del"},
       {block,
        "address article aside blockquote center dd details div dl dt footer h1 h2 h3 h4 h5 h6 header hr li "
        "main ol section summary ul"},
       {line_break, "br"},
       {preformatted, "pre"},
       {image, "img svg"},
       {table_float, "figure"},
       {caption, "figcaption"}});
  static const Regex undisplayed(R"((?i)\bdisplay *: *none)");
  static const Regex table_widget(R"(\b(?:datatables|reactable)\b)");
  const std::string_view classes = element.attribute("class").value();
  const std::string_view style = element.attribute("style").value();
  // A collapsed section or an inactive tab has results that a click displays, so only inline text is hidden.
  const auto entry = roles.find(element.name());
  const ElementRole role = entry == roles.end() ? inline_text : entry->second;
  if (role == inline_text && (element.attribute("hidden") != nullptr || classes.contains("katex-html") ||
                              (!style.empty() && undisplayed.match(style))))
    return hidden;
  if (element.attribute("data-pagedtable") != nullptr ||
      (classes.contains("html-widget") && table_widget.match(classes)))
    return script_table;
  if (classes.starts_with("math ") && element.first_child().type() == pugi::node_pcdata &&
      element.first_child() == element.last_child() && element.text().get()[0] == '\\')
    return tex_math;
  return role;
}

ElementRole get_jats_role(pugi::xml_node element) {
  using enum ElementRole;
  static const RoleMap roles = make_role_map(
      {{hidden,
        "aff alt-text alt-title article-categories article-id author-notes contrib-group counts "
        "custom-meta-group elocation-id fpage funding-group history issue issue-id journal-meta kwd-group "
        "lpage object-id permissions processing-meta pub-date pub-history ref-list related-article response "
        "self-uri sub-article volume"},
       {block,
        "abstract article-title def-item disp-formula disp-quote fig list-item sec supplementary-material "
        "table-wrap-foot title"},
       {line_break, "break hr"},
       {preformatted, "preformat code"},
       {cross_reference, "xref"},
       {footnote, "fn"},
       {image, "graphic inline-graphic"},
       {alternatives, "alternatives"},
       {tex_math, "tex-math"},
       {table_float, "table-wrap table-wrap-group"},
       {label, "label"},
       {table, "array"},
       {row, "row"},
       {cell, "entry"}});
  const auto entry = roles.find(get_local_name(element));
  return entry == roles.end() ? inline_text : entry->second;
}

}  // namespace

ElementRole get_element_role(pugi::xml_node element, MarkupDialect dialect) {
  return dialect == MarkupDialect::html ? get_html_role(element) : get_jats_role(element);
}

}  // namespace referee::paper
