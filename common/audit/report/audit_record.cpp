#include "audit/report/audit_record.hpp"

#include "audit/report/parts.hpp"

namespace referee::audit {
namespace {

Html render_document_fact(std::string_view name, const paper::Document& document) {
  return render_fact(name,
                     Html(R"({} <code class="quiet">sha256:{}</code>)", document.name, document.sha256));
}

Html render_source_facts(const SourceSummary& source) {
  Html facts = render_fact("Package", Html(R"({}, {} <code class="quiet">sha256:{}</code>)",
                                           format_count(source.file_count, "file"),
                                           format_bytes(source.byte_count), source.tree_sha256));
  if (source.claims) facts += render_document_fact("Claims", *source.claims);
  if (source.paper) facts += render_document_fact("Paper", *source.paper);
  for (const auto& file : source.data) facts += render_document_fact("Data", file);
  for (const auto& entry : source.skipped)
    facts += render_fact("Left out", Html("{}: {}", render_code(entry.path), entry.reason));
  return Html("<dl>{}</dl>", facts);
}

Html render_environment_facts(const Environment& environment) {
  Html facts = render_fact("Platform", environment.platform);
  facts += render_fact("Locale", environment.locale);
  facts += render_fact("Time zone", environment.time_zone);
  for (const auto& [name, version] : environment.runtimes) facts += render_fact(name, version);
  for (const auto& library : environment.libraries) {
    facts += render_fact(
        library.name, library.used.value_or("not installed") +
                          (library.declared ? fmt::format("; {} declares {}",
                                                          library.declared_in.value_or(""), *library.declared)
                                            : ""));
  }
  for (const auto& file : environment.lockfiles) facts += render_document_fact("Lockfile", file);
  return Html("<dl>{}</dl>", facts);
}

Html render_timeline(const Ledger& ledger) {
  Html facts;
  for (const auto& event : ledger.timeline) {
    facts +=
        render_fact(event.time.truncate_to_seconds().str(),
                    Html(R"(<span class="tag {}">{}</span> {}. <span class="quiet">{}</span>)",
                         get_enum_name(event.status), event.stage, event.title, render_prose(event.detail)));
  }
  return Html("<dl>{}</dl>", facts);
}

Html render_scope(const Ledger& ledger) {
  const Html code_check =
      ledger.mode == Mode::verify
          ? Html("None of the author's code was run.")
          : Html(
                "The author's code counts as giving an estimate when that number is in its output. Where the "
                "canary applies, the number also had to follow a change to the data.");
  return Html(
      "<h2 id=\"scope\">What this does and does not show</h2><p>{}</p><p>For a recomputed number, referee "
      "fitted the model itself, "
      "from the package's data "
      "or from the rows that the run gave it. A regenerated number was only computed by the author's code. "
      "The printed numbers and the models were declared or inferred; "
      "each claim says whether its numbers were "
      "found in the paper. That a column means what the paper says is declared, never proven. {} Rules gave "
      "every verdict. {}</p>\n",
      render_prose(ledger.summary), code_check,
      !ledger.llm_calls.empty() ? "A language model made proposals, which are marked."
                                : "No language model took part.");
}

Html render_performers(const Ledger& ledger) {
  Html facts;
  for (const auto& [stage, performer] : ledger.performed_by)
    facts +=
        render_fact(stage, performer == "rules" ? performer : fmt::format("a {} language model", performer));
  return Html("<dl>{}</dl>", facts);
}

}  // namespace

Html render_audit_record(const Ledger& ledger) {
  Html section = render_scope(ledger);
  section += render_details("What was checked", render_source_facts(ledger.source));
  section += render_details("Environment", render_environment_facts(ledger.environment));
  section += render_details("Who did each stage", render_performers(ledger));
  return section += render_details("Timeline", render_timeline(ledger));
}

}  // namespace referee::audit
