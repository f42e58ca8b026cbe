#include "audit/report/number_list.hpp"

#include <algorithm>

#include "audit/report/parts.hpp"
#include "audit/report/report.hpp"
#include "audit/verdict/explain_numbers.hpp"
#include "audit/verdict/summary.hpp"
#include "core/base/unicode.hpp"

namespace referee::audit {
namespace {

// Returns what distinguishes a cell's second or later number from its first, or "".
std::string name_cell_role(const ReportContext& context, std::size_t number_index) {
  if (number_index >= context.attachments.inventory.size()) return "";
  const paper::InventoryEntry& entry = context.attachments.inventory[number_index];
  if (!entry.cell || entry.cell->number == 0) return "";
  for (const paper::Field field : paper::kFields) {
    if (entry.role == get_enum_name(field)) return std::string(paper::get_field_title(field));
  }
  if (entry.role == "sd") return "standard deviation";
  const paper::CellNumber& number = context.attachments.tables.at(entry.cell->table)
                                        .rows.at(entry.cell->row)
                                        .cells.at(entry.cell->column)
                                        .numbers.at(entry.cell->number);
  if (!number.name.empty()) return number.name;
  return number.bracket.empty() ? fmt::format("number {} of the cell", entry.cell->number + 1)
                                : "in brackets";
}

// Renders the number between the nearest words of the paper, since its page alone does not identify it.
Html render_nearby_words(const ReportContext& context, const JudgedNumber& number) {
  constexpr std::size_t kBytesBefore = 48;
  constexpr std::size_t kBytesAfter = 28;
  const std::string_view text = context.attachments.paper_text;
  const paper::SourceLocation& source = number.location.source;
  if (number.location.column || source.start >= source.end || source.end > text.size()) return {};
  std::string_view before = text.substr(0, source.start);
  std::string_view after = text.substr(source.end);
  if (before.size() > kBytesBefore) {
    before = before.substr(before.size() - kBytesBefore);
    before.remove_prefix(std::min(before.find_first_of(" \n"), before.size()));
  }
  if (after.size() > kBytesAfter) after = after.substr(0, after.find_last_of(" \n", kBytesAfter) + 1);
  return Html(R"( <q>…{}<b>{}</b>{}…</q>)",
              trim(before).empty() ? "" : before.substr(before.find_first_not_of(" \t\n")),
              text.substr(source.start, source.end - source.start),
              after.substr(0, after.find_last_not_of(" \t\n") + 1));
}

Html render_source_location(const NumberSource& source) {
  if (!source.file) return {};
  return Html("{}{}", render_code(*source.file), source.line ? fmt::format(", line {}", *source.line) : "");
}

Html render_number_source(const JudgedNumber& number, const JudgedClaim* claim) {
  constexpr std::size_t kMaxCallLength = 200;
  if (!number.source) return {};
  const NumberSource& source = *number.source;
  Html text = render_source_location(source);
  if (source.fit)
    text += Html("{}{}", source.file ? ": " : "", render_code(truncate_utf8(*source.fit, kMaxCallLength)));
  if (source.term && !source.term->empty())
    text += Html(", {} {}", source.fit ? "term" : "row",
                 render_code(truncate_utf8(*source.term, kMaxCallLength)));
  if (source.transformation) text += Html(", {}", *source.transformation);
  if (!source.file && claim != nullptr && claim->output_match)
    text += Html("; the run printed the estimate in {}, line {}", render_code(claim->output_match->file),
                 claim->output_match->line);
  return Html("<p>From {}.</p>", text);
}

std::string explain_number_status(const JudgedNumber& number, const JudgedClaim* claim) {
  switch (number.status) {
    case NumberStatus::recomputed: return "referee refitted the model and got this number.";
    case NumberStatus::regenerated:
      return number.reason == ReasonCode::matches_paper_table
                 ? "It repeats a confirmed cell of the paper's tables."
                 : "This run of the code computed it.";
    case NumberStatus::contradicted:
      return number.reason == ReasonCode::mismatch ? "referee refitted the model and got another value."
             : number.reason == ReasonCode::differs_from_paper_table
                 ? "It differs from the cell of the paper's tables that it cites."
                 : "This run of the code computed another value.";
    case NumberStatus::unchecked: break;
  }
  if (claim != nullptr && !has_number_explanation(number.reason)) return claim->explanation;
  std::string sentence = describe_number_reason(number) + '.';
  if (sentence[0] >= 'a' && sentence[0] <= 'z' && !sentence.starts_with("referee"))
    sentence[0] = static_cast<char>(sentence[0] - 'a' + 'A');
  return sentence;
}

Html render_deposited_value(const JudgedNumber& number) {
  if (!number.deposited) return {};
  return Html("<p>{}, which came with the package, {} {:.6g}.</p>",
              render_source_location(number.deposited->source),
              number.deposited->agrees ? "agrees:" : "has another value:", number.deposited->source.value);
}

Html render_number_row(const ReportContext& context, std::size_t index) {
  const JudgedNumber& number = context.ledger.numbers[index];
  const JudgedClaim* claim = context.find_claim(index);
  const auto warning = context.warnings.find(index);
  const std::string reason = explain_number_status(number, claim);
  const bool has_evidence = claim != nullptr && (claim->inferred || !claim->model.method.empty());
  return Html(R"(<tr id="n{0}" class="{1}"{2}><th scope="row">{3} <a class="name" href="#m{0}">{4}</a>{5})"
              R"(<div class="reason">{6}<p>{7}{8}</p>{9}{10}</div></th><td>{11}</td><td>{12}</td></tr>)"
              "\n",
              index, get_number_classes(context, index),
              claim != nullptr ? Html(R"( data-claim="{}")", get_claim_element_id(claim->id)) : Html(),
              render_status_tag(number.status), name_number(context, index),
              render_nearby_words(context, number),
              warning == context.warnings.end() || warning->second == reason
                  ? Html()
                  : Html(R"(<p class="caution"><b>Caution:</b> {}</p>)", render_prose(warning->second)),
              render_prose(reason),
              has_evidence ? Html(R"( <a href="#{}">Evidence</a>)", get_claim_element_id(claim->id)) : Html(),
              render_number_source(number, claim), render_deposited_value(number), number.text,
              format_computed_value(number));
}

struct NumberRowGroup {
  std::string title;
  Coverage coverage;
  Html rows;
};

}  // namespace

std::string name_number(const ReportContext& context, std::size_t number_index) {
  const std::string role = name_cell_role(context, number_index);
  return capitalize_location(describe_number_location(context.ledger.numbers[number_index].location)) +
         (role.empty() ? "" : ", " + role);
}

std::string get_number_classes(const ReportContext& context, std::size_t number_index) {
  const JudgedNumber& number = context.ledger.numbers[number_index];
  return fmt::format("{}{}{}", get_status_class(number.status), number.is_result() ? "" : " other",
                     context.warnings.contains(number_index) ? " flagged" : "");
}

Html render_number_list(const ReportContext& context) {
  if (context.ledger.numbers.empty()) return {};
  std::vector<NumberRowGroup> groups;
  NumberRowGroup statistics{.title = "Statistics in the text"};
  NumberRowGroup others{.title = "Other numbers, which do not affect the verdict"};
  std::map<std::string_view, std::size_t> group_indexes;
  for (std::size_t index = 0; index < context.ledger.numbers.size(); ++index) {
    const JudgedNumber& number = context.ledger.numbers[index];
    NumberRowGroup* group = number.is_result() ? &statistics : &others;
    if (const auto& table = number.location.table; table && number.is_result()) {
      const auto [entry, is_new] = group_indexes.emplace(*table, groups.size());
      if (is_new) groups.push_back({.title = *table});
      group = &groups[entry->second];
    }
    group->coverage.add_number(number.status);
    group->rows += render_number_row(context, index);
  }
  groups.push_back(std::move(statistics));
  groups.push_back(std::move(others));
  Html section(R"(<section id="numbers"><h2>Printed against computed</h2>)");
  for (const auto& [title, coverage, rows] : groups) {
    if (coverage.total > 0)
      section +=
          Html(R"(<details class="group"><summary>{} <span class="quiet">{}</span></summary>{}</details>)",
               title, describe_number_coverage(coverage), render_comparison_rows(rows));
  }
  return section += Html("</section>\n");
}

}  // namespace referee::audit
