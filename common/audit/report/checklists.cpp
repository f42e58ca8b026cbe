#include "audit/report/checklists.hpp"

#include <algorithm>

#include "audit/report/marked_paper.hpp"
#include "audit/report/parts.hpp"
#include "audit/verdict/summary.hpp"
#include "core/base/unicode.hpp"

namespace referee::audit {
namespace {

// Returns the start of the caption, without the exhibit's name.
std::string abbreviate_caption(const Exhibit& exhibit) {
  constexpr std::size_t kMaxCaptionLength = 90;
  std::string_view caption = exhibit.caption;
  if (to_lower(caption).starts_with(to_lower(exhibit.name))) caption.remove_prefix(exhibit.name.size());
  caption.remove_prefix(std::min(caption.find_first_not_of(" .:-|"), caption.size()));
  return truncate_utf8(caption, kMaxCaptionLength);
}

Html render_code_list(std::span<const std::string> names) {
  Html list;
  for (const std::string& name : names)
    list += Html("{}{}", list.str().empty() ? "" : ", ", render_code(name));
  return list;
}

Html render_exhibit_row(const ReportContext& context, const Exhibit& exhibit) {
  constexpr std::array<std::string_view, 4> kClasses{"confirmed", "unchecked", "differs", "unresolved"};
  constexpr std::array<std::string_view, 4> kSymbols{"✓", "◐", "✗", "?"};
  const auto status_index = static_cast<std::size_t>(exhibit.status);
  const std::string target = find_exhibit_element_id(context, exhibit.name, exhibit.page);
  return Html(
      R"(<tr><th scope="row">{} <span class="quiet">{}</span></th><td class="{}"><span class="tag">{} {}</span>{}</td>)"
      R"(<td>{}</td><td>{}</td></tr>)"
      "\n",
      target.empty() ? Html("<b>{}</b>", exhibit.name)
                     : Html(R"(<a href="#{}">{}</a>)", target, exhibit.name),
      abbreviate_caption(exhibit), kClasses.at(status_index), kSymbols.at(status_index),
      exhibit.get_status_label(), render_coverage_bar(exhibit.coverage.value_or(Coverage())),
      render_code_list(exhibit.scripts), render_prose(exhibit.note));
}

template <class Key>
const EmbeddedImage* find_image(const std::map<Key, EmbeddedImage>& images, const std::optional<Key>& key) {
  const auto image = key ? images.find(*key) : images.end();
  return image == images.end() ? nullptr : &image->second;
}

Html render_figure_side(const EmbeddedImage* image, const Html& caption, std::string_view description) {
  return Html("<figure><figcaption>{}</figcaption>{}</figure>", caption,
              image != nullptr ? render_image(*image, description)
                               : Html(R"(<p class="quiet">The file is too large to show, or of a type that )"
                                      "the report cannot show.</p>"));
}

// Returns no markup if there is no image of the file that the run wrote.
Html render_figure_pair(const ReportAttachments& attachments, const Exhibit& figure, const FigureFile& file) {
  const EmbeddedImage* written = find_image(attachments.written_figures, file.written_path);
  if (written == nullptr) return {};
  const std::string description = figure.name + " in the paper";
  const EmbeddedImage* page = find_image(attachments.figure_pages, figure.page);
  const Html paper_side =
      page != nullptr
          ? render_figure_side(page, Html("In the paper, on page {}", figure.page.value_or(0)), description)
      : file.deposited_path
          ? render_figure_side(find_image(attachments.deposited_figures, file.deposited_path),
                               Html("The paper uses {}", render_code(*file.deposited_path)), description)
          : Html(R"(<p class="quiet">referee has no image of the paper's version.</p>)");
  return Html(R"(<div class="pair">{}{}</div>)", paper_side,
              render_figure_side(written,
                                 Html("The run wrote {}{}", render_code(file.written_path.value_or("")),
                                      file.is_identical ? ", with the same bytes as the package's copy" : ""),
                                 figure.name + " as the run wrote it"));
}

Html render_figure_pairs(const ReportContext& context) {
  constexpr std::size_t kMaxExpandedFigures = 2;
  std::vector<std::pair<const Exhibit*, Html>> figures;
  for (const Exhibit& exhibit : context.ledger.exhibits) {
    Html pairs;
    for (const FigureFile& file : exhibit.files)
      pairs += render_figure_pair(context.attachments, exhibit, file);
    if (!pairs.str().empty()) figures.emplace_back(&exhibit, std::move(pairs));
  }
  if (figures.empty()) return {};
  Html list(
      R"(<h3>Figures, side by side</h3><p class="quiet">referee gives no verdict on an image. Compare each )"
      "pair by eye.</p>");
  for (const auto& [figure, pairs] : figures)
    list += Html(
        R"(<details class="figure-pairs"{}><summary>{} <span class="quiet">{}</span></summary>{}</details>)"
        "\n",
        figures.size() <= kMaxExpandedFigures ? " open" : "", figure->name, abbreviate_caption(*figure),
        pairs);
  return list;
}

Html render_package_check_row(const PackageCheck& check) {
  constexpr std::array<std::string_view, 3> kClasses{"confirmed", "unchecked", "unresolved"};
  constexpr std::array<std::string_view, 3> kSymbols{"✓", "!", "?"};
  const auto outcome_index = static_cast<std::size_t>(check.outcome);
  Html items;
  for (const std::string& item : check.items) items += Html("<li>{}</li>", render_prose(item));
  if (check.item_count > check.items.size())
    items += Html("<li>and {} more</li>", format_thousands(check.item_count - check.items.size()));
  return Html(
      R"(<tr><th scope="row"><b>{}</b></th><td class="{}"><span class="tag">{} {}</span></td><td>{}{}</td></tr>)"
      "\n",
      check.title, kClasses.at(outcome_index), kSymbols.at(outcome_index), check.get_outcome_label(),
      render_prose(check.finding),
      check.items.empty()
          ? Html()
          : render_details(format_count(std::max(check.item_count, check.items.size()), "item"),
                           Html("<ul>{}</ul>", items)));
}

}  // namespace

Html render_exhibits_section(const ReportContext& context) {
  if (context.ledger.exhibits.empty()) return {};
  Html rows;
  for (const Exhibit& exhibit : context.ledger.exhibits) rows += render_exhibit_row(context, exhibit);
  return Html(
      R"(<section id="exhibits"><h2>Tables and figures</h2><table class="checklist"><thead><tr>)"
      R"(<th scope="col">Table or figure</th><th scope="col">Reproduced</th><th scope="col">Script</th>)"
      R"(<th scope="col">Finding</th></tr></thead><tbody>{}</tbody></table>{}</section>)"
      "\n",
      rows, render_figure_pairs(context));
}

Html render_package_section(const Ledger& ledger) {
  if (ledger.package_checks.empty()) return {};
  Html rows;
  for (const PackageCheck& check : ledger.package_checks) rows += render_package_check_row(check);
  return Html(
      R"(<section id="package"><h2>The replication package</h2><table class="checklist"><thead><tr>)"
      R"(<th scope="col">Check</th><th scope="col">Outcome</th><th scope="col">Finding</th></tr></thead>)"
      "<tbody>{}</tbody></table></section>\n",
      rows);
}

}  // namespace referee::audit
