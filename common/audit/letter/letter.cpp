#include "audit/letter/letter.hpp"

#include <algorithm>

#include "audit/verdict/summary.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/html/text_table.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxCaptionLength = 80;
constexpr std::size_t kMaxListedScripts = 3;

// A colon before a space starts no link or emoji, so it is left readable for the editor.
std::string escape_letter_text(std::string_view text) {
  return replace_all(escape_markdown(text), "\\: ", ": ");
}

// Returns `text` as a code span, or else escaped if it could end the span or a table's cell.
std::string format_code_span(std::string_view text) {
  if (trim(text).empty() || text.find_first_of("`|") != std::string_view::npos)
    return escape_letter_text(text);
  return fmt::format("`{}`", escape_control_characters(text));
}

// Converts a sentence of the ledger, in which backticks enclose code.
std::string format_sentence(std::string_view text) {
  const auto parts = split(text, '`');
  if (parts.size() % 2 == 0) return escape_letter_text(text);
  std::string markdown;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    // Adjacent spans would form a longer delimiter, after which the spans would pair differently.
    if (index % 2 == 1 && markdown.ends_with('`')) markdown += ' ';
    markdown += index % 2 == 0 ? escape_letter_text(parts[index]) : format_code_span(parts[index]);
  }
  return markdown;
}

std::string describe_run_outcome(const Ledger& ledger) {
  if (!ledger.run) return "We recomputed the results from the data, and did not run your code.";
  const Run& run = *ledger.run;
  if (!run.plan || !run.was_started()) return "We could not run the code.";
  const std::string command = format_code_span(truncate_utf8(run.plan->to_shell_command(), 300));
  if (run.is_complete()) return fmt::format("We ran {}, and it finished.", command);
  if (!run.missing_libraries.empty())
    return fmt::format(
        "We ran {}, but could not supply every library that it needs, so our check is incomplete.", command);
  if (run.termination_reason != system::TerminationReason::exited)
    return fmt::format("We ran {}, but it exceeded our {}, so our check is incomplete.", command,
                       replace_all(get_enum_name(run.termination_reason), "-", " "));
  return fmt::format("We ran {}, and it did not finish without error.", command);
}

std::string render_findings(const Ledger& ledger) {
  const Coverage coverage = is_measured_in_numbers(ledger) ? count_result_coverage(ledger.numbers)
                                                           : count_claim_coverage(ledger.claims);
  return fmt::format(
      "We have checked the results of your paper against its data and code. {}\n\n**{}.**{}\n\n",
      describe_run_outcome(ledger), escape_letter_text(describe_findings(ledger)),
      coverage.unchecked > 0
          ? " A result that was not checked may well be correct: we could not confirm it automatically."
          : "");
}

std::string render_actions(const Ledger& ledger, ActionLevel level) {
  std::string list;
  std::size_t count = 0;
  const auto actions = ledger.list_actions(level);
  for (const Action& action : actions) {
    if (action.subject != ActionSubject::audit)
      list += fmt::format("{}. {}\n", ++count, format_sentence(action.text));
  }
  if (level == ActionLevel::required)
    return fmt::format("## Required changes\n\n{}\n", count == 0 ? "None.\n" : list);
  return count == 0 ? "" : fmt::format("## Suggested changes\n\n{}\n", list);
}

std::string render_exhibits(std::span<const Exhibit> exhibits) {
  if (exhibits.empty()) return "";
  std::string text =
      "## Tables and figures\n\n| Exhibit | Reproduced | Script | Notes |\n|---|---|---|---|\n";
  for (const Exhibit& exhibit : exhibits) {
    std::vector<std::string> scripts;
    scripts.reserve(exhibit.scripts.size());
    for (const std::string& script : exhibit.scripts) scripts.push_back(format_code_span(script));
    std::string_view caption = exhibit.caption;
    if (caption.starts_with(exhibit.name)) caption.remove_prefix(exhibit.name.size());
    caption.remove_prefix(std::min(caption.size(), caption.find_first_not_of(":. ")));
    text += fmt::format(
        "| {}{}{} | {} | {} | {} |\n", escape_letter_text(exhibit.name), caption.empty() ? "" : ": ",
        escape_letter_text(truncate_utf8(caption, kMaxCaptionLength)), exhibit.get_status_label(),
        format_truncated_list(scripts, kMaxListedScripts), format_sentence(exhibit.note));
  }
  const bool has_figures = std::ranges::contains(exhibits, ExhibitKind::figure, &Exhibit::kind);
  return text + (has_figures ? "\nFor a figure, we checked whether the run wrote its file. We did not "
                               "compare the images.\n\n"
                             : "\n");
}

std::string render_package_checks(std::span<const PackageCheck> checks) {
  if (checks.empty()) return "";
  std::string text = "## Package checks\n\n| Check | Result | Finding |\n|---|---|---|\n";
  std::string details;
  for (const PackageCheck& check : checks) {
    text += fmt::format("| {} | {} | {} |\n", escape_letter_text(check.title), check.get_outcome_label(),
                        format_sentence(check.finding));
    // The action above already has a short list in full.
    const auto is_in_action = [&](const std::string& item) {
      return check.action && check.action->subject != ActionSubject::audit &&
             check.action->text.contains(item);
    };
    if (std::ranges::all_of(check.items, is_in_action)) continue;
    details += fmt::format("### {}\n\n", escape_letter_text(check.title));
    for (const std::string& item : check.items) details += fmt::format("- {}\n", format_sentence(item));
    if (check.item_count > check.items.size())
      details += fmt::format("- and {} more\n", check.item_count - check.items.size());
    details += "\n";
  }
  return text + "\n" + details;
}

std::string render_environment(const Ledger& ledger) {
  std::vector<std::string> runtimes;
  for (const auto& [program, version] : ledger.environment.runtimes) {
    if (program != "referee") runtimes.push_back(escape_letter_text(version));
  }
  return fmt::format(
      "## How we checked\n\nThe checks were made automatically by referee{}. The package had {}, and its "
      "SHA-256 tree "
      "hash was `{}`. The report that comes with this letter has the details for each result.\n\n",
      runtimes.empty() ? "" : ", with " + join(runtimes, " and "),
      format_count(ledger.source.file_count, "file"), ledger.source.tree_sha256);
}

}  // namespace

std::string render_letter(const Ledger& ledger) {
  return fmt::format("# Reproducibility check{}{}\n\nDear authors,\n\n", ledger.title.empty() ? "" : ": ",
                     escape_letter_text(ledger.title)) +
         render_findings(ledger) + render_actions(ledger, ActionLevel::required) +
         render_actions(ledger, ActionLevel::suggested) + render_exhibits(ledger.exhibits) +
         render_package_checks(ledger.package_checks) + render_environment(ledger) +
         "Sincerely,\n\nThe data editor\n";
}

}  // namespace referee::audit
