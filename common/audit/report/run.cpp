#include "audit/report/run.hpp"

#include "audit/report/parts.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxListedItems = 100;

template <class Item>
std::span<const Item> limit_items(const std::vector<Item>& items) {
  return std::span(items).first(std::min(items.size(), kMaxListedItems));
}

Html render_repair_facts(const Run& run) {
  Html facts = run.first_directory_failure
                   ? render_fact("From another directory", render_prose(*run.first_directory_failure))
                   : Html();
  if (run.first_attempt_summary && run.earlier_attempts.empty())
    facts += render_fact("As submitted", render_prose(*run.first_attempt_summary));
  for (const auto& attempt : run.earlier_attempts)
    facts +=
        render_fact(&attempt == run.earlier_attempts.data() ? "As submitted" : "Then", render_prose(attempt));
  for (const auto& [path, target, is_guess] : limit_items(run.repairs.aliases))
    facts += target ? render_fact("Alias", Html("{} leads to {}", render_code(path),
                                                render_code(target->empty() ? "." : *target)))
                    : render_fact("Directory created", render_code(path));
  for (const auto& [file, before, after] : limit_items(run.repairs.patches))
    facts += render_fact(
        "Patch", Html("In a copy of {}, {} became {}", file, render_code(before), render_code(after)));
  for (const auto& rejection : run.rejections) facts += render_fact("Refused", render_prose(rejection));
  return facts;
}

Html render_file_facts(const Run& run) {
  const auto render_digest = [](const Digest& sha256) {
    return Html(R"(<code class="quiet">{}</code>)", sha256.str().substr(0, 12));
  };
  Html facts;
  for (const auto& [name, sha256] : limit_items(run.read_files))
    facts += render_fact(run.is_read_list_complete ? "Read" : "May have read",
                         Html("{} {}", render_code(name), render_digest(sha256)));
  for (const auto& file : limit_items(run.written_files))
    facts +=
        render_fact("Wrote", Html("{} {} ({}){}", render_code(file.path.str()), render_digest(file.sha256),
                                  format_bytes(file.bytes),
                                  file.exclusion_reason ? ", not searched: " + *file.exclusion_reason : ""));
  return facts;
}

}  // namespace

Html render_run_section(const Run& run, const Ledger& ledger) {
  Html section(R"(<h2 id="code">The author's code</h2><p>{}</p>)", render_prose(run.summary));
  if (!run.error_tail.empty()) section += Html("<pre>{}</pre>", run.error_tail);
  const auto add_details = [&](std::string_view title, const Html& facts) {
    if (!facts.str().empty()) section += render_details(title, Html("<dl>{}</dl>", facts));
  };
  Html plan = run.plan ? render_fact("Command", render_code(run.plan->to_shell_command())) : Html();
  if (const auto& decision = ledger.plan; decision && decision->proposed)
    plan += render_fact("Proposal", Html("{} {}", render_code(decision->proposed->to_shell_command()),
                                         render_prose(decision->reason)));
  if (const auto& bundle = ledger.source.bundle_sha256)
    plan += render_fact("Case bundle", render_code(bundle->str()));
  add_details(run.earlier_attempts.empty() ? "Plan" : "Plan and repairs", plan += render_repair_facts(run));
  Html failures;
  for (const auto& failure : limit_items(run.failures))
    failures += render_fact(failure.format_location(),
                            Html("{}{}", render_code(failure.message),
                                 failure.is_consequence ? " It follows from an earlier failure." : ""));
  add_details("Statements that failed", failures);
  add_details("Files read and written", render_file_facts(run));
  Html models;
  for (const auto& call : limit_items(ledger.captured_calls))
    models +=
        render_fact(fmt::format("Model {}", &call - ledger.captured_calls.data() + 1), render_code(call));
  add_details("Models captured", models);
  Html changes;
  // The new value is taken from a row of the data, so it must not be shown.
  for (const auto& change : ledger.canary_changes)
    changes += render_fact(change.file, Html("{} was changed in {}", render_code(change.column),
                                             format_count(change.row_count, "row")));
  add_details("The canary's changes", changes);
  return section;
}

}  // namespace referee::audit
