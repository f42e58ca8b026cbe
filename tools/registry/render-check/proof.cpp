// The Challenge as one page with no script: the selected declarations, then the complete file.
#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/html/html.hpp"
#include "proof/project/proof_report.hpp"
#include "render.hpp"
#include "system/http/encoding.hpp"

namespace referee::registry {
namespace {

constexpr HtmlTemplate kProofStyle = R"(
:root { color-scheme: light dark }
body { font: 1rem/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h1, li { overflow-wrap: anywhere }
pre { font: .9rem/1.5 ui-monospace, "DejaVu Sans Mono", monospace; white-space: pre-wrap; counter-reset: line }
.line { display: block; padding-left: 4em; overflow-wrap: anywhere; counter-increment: line; min-height: 1.5em }
.line::before { content: counter(line); float: left; width: 3em; margin-left: -4em; text-align: right; opacity: .6 }
.selected { background: #4a90d926 }
.line:has(:target) { outline: 2px solid #4a90d9 }
)";

std::string make_declaration_anchor(std::string_view name) { return "decl-" + system::percent_encode(name); }

// Characters that would reorder or hide the text around them are escaped.
Html render_listing(std::string_view text, std::span<const proof::DeclarationLocation> declarations) {
  const auto lines = split(text.ends_with('\n') ? text.substr(0, text.size() - 1) : text, '\n');
  std::vector<Html> anchors(lines.size() + 1);
  std::vector<bool> selected(lines.size() + 1);
  for (const auto& declaration : declarations) {
    anchors.at(std::min(declaration.first_line, lines.size())) +=
        Html(R"(<span id="{}"></span>)", make_declaration_anchor(declaration.name));
    for (auto line = declaration.first_line; line <= std::min(declaration.last_line, lines.size()); ++line)
      selected[line] = true;
  }
  Html html;
  for (std::size_t line = 1; line <= lines.size(); ++line) {
    html += Html(R"(<span class="line{}">{}{}</span>)", selected[line] ? " selected" : "", anchors[line],
                 escape_control_characters(replace_all(lines[line - 1], "\r", "")));
  }
  return html;
}

Html render_declaration_list(const proof::ProofReport& proof) {
  Html html;
  for (const auto& declaration : proof.challenge.declarations) {
    html += Html(R"(<li><a href="#{}"><code>{}</code></a>, line {}{}</li>)",
                 make_declaration_anchor(declaration.name), escape_control_characters(declaration.name),
                 declaration.first_line,
                 std::ranges::contains(proof.comparator.definition_names, declaration.name)
                     ? ": a definition whose body the Solution supplies"
                     : "");
  }
  return html;
}

}  // namespace

RenderResult render_challenge(const ReportDocument& report, const Tree& source) {
  const auto proof = from_json<proof::ProofReport>(report.get_json(), review::MechanicalReport::kFile);
  RenderFailure failure;
  for (const auto& name : proof.comparator.list_targets()) {
    if (!std::ranges::contains(proof.challenge.declarations, name, &proof::DeclarationLocation::name))
      failure.diagnostics.push_back(make_missing_anchor_diagnostic(
          "declaration", name, "Declare it in the Challenge by that name and submit again."));
  }
  if (!failure.diagnostics.empty()) return {.failure = failure};

  const Html body(
      R"(<h1>{}</h1>
<p>This file states what was checked, with Lean {}. A <code>sorry</code> here stands for a proof that the
Solution gives. Axioms used: {}.</p>
<p>{}</p>
<h2>Selected declarations</h2>
<ol>{}</ol>
<h2>The Challenge</h2>
<pre><code>{}</code></pre>
)",
      proof.challenge.path, proof.lean_version, proof.axioms.empty() ? "none" : join(proof.axioms, ", "),
      proof.scope, render_declaration_list(proof),
      render_listing(source.read_document(proof.challenge.path.str()), proof.challenge.declarations));
  RenderResult render = bundle_page(render_html_page(proof.challenge.path.str(), kProofStyle, body),
                                    proof.challenge.declarations.size());
  render.receipt.challenge_sha256 = proof.challenge.sha256;
  return render;
}

}  // namespace referee::registry
