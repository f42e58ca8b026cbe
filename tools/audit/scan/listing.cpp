#include "listing.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/html/text_table.hpp"

namespace referee::audit {
namespace {

std::string format_position(const paper::SourceLocation& location) {
  return location.page ? location.describe() : fmt::format("line {}", location.line.value_or(0));
}

std::string format_result(const paper::Statistic& result) {
  const paper::SourceLocation& location = result.location;
  std::string line = fmt::format(
      "  {:<12}  {:<9}  {}{}\n", result.get_consistency_label(), format_position(location),
      escape_control_characters(truncate_utf8(
          result.table ? fmt::format("{}: {}", result.table->describe(), result.format_as_printed())
                       : location.excerpt,
          160)),
      result.found_by == paper::ExtractionMethod::rules
          ? ""
          : fmt::format("  (proposed by a {} model)", get_enum_name(result.found_by)));
  if (result.explanation)
    line += fmt::format("  {:<23}  {}\n", "", escape_control_characters(*result.explanation));
  return line;
}

std::string format_counts(std::span<const paper::Statistic> results) {
  const auto count_results = [&](std::optional<bool> consistency) {
    return std::ranges::count(results, consistency, &paper::Statistic::consistent);
  };
  const auto significance_change_count =
      std::ranges::count(results, true, &paper::Statistic::changes_significance);
  return fmt::format(
      "{}: {} inconsistent{}, {} consistent, {} not checked.", format_count(results.size(), "result"),
      count_results(false),
      significance_change_count > 0 ? fmt::format(" ({} across .05)", significance_change_count) : "",
      count_results(true), count_results(std::nullopt));
}

// Returns a line for each unreadable number. Unless `lists_all` is true, only the first few have one.
std::string format_unreadable_numbers(std::span<const paper::InventoryEntry> numbers, bool lists_all) {
  constexpr std::size_t kMaxListed = 10;
  std::string text;
  std::size_t count = 0;
  for (const paper::InventoryEntry& number : numbers) {
    if (!number.defect || (++count > kMaxListed && !lists_all)) continue;
    text +=
        fmt::format("  {:<12}  {:<9}  {}{} ({})\n", "unreadable", format_position(number.location.source),
                    number.location.table ? escape_control_characters(*number.location.table) + ": " : "",
                    escape_control_characters(truncate_utf8(number.text, 60)),
                    number.defect == paper::NumberDefect::malformed ? "malformed" : "its sign is unknown");
  }
  if (count > kMaxListed && !lists_all)
    text +=
        fmt::format("  --all lists {} too.\n", format_count(count - kMaxListed, "more unreadable number"));
  return text;
}

std::string format_number_counts(std::span<const paper::InventoryEntry> numbers) {
  const auto unassigned_count =
      std::ranges::count_if(numbers, [](const auto& number) { return !number.result; });
  const auto unreadable_count =
      std::ranges::count_if(numbers, [](const auto& number) { return number.defect.has_value(); });
  return fmt::format("{}: {} in no result{}.", format_count(numbers.size(), "number"), unassigned_count,
                     unreadable_count > 0 ? fmt::format(", {} unreadable", unreadable_count) : "");
}

std::string format_csv_cell(const Json& value) {
  std::vector<std::string> parts;
  for (const auto& item : value.get_items()) {
    const std::string& relation = item["relation"].get_string();
    parts.push_back(item.find("name") == nullptr
                        ? item.get_string()
                        : fmt::format("{} {} {}", item["name"].get_string(),
                                      relation.empty() ? "=" : relation, item["value"].get_string()));
  }
  return value.is_null() || value.get_if<std::string>() != nullptr ? value.get_string()
         : parts.empty()                                           ? write_json(value, JsonLayout::line)
                                                                   : join(parts, ", ");
}

}  // namespace

std::string format_listing(std::span<const ScannedPaper> papers, bool lists_all_cells) {
  std::string text;
  for (const auto& [paper, results, model_call, rejected_proposals, tables, numbers] : papers) {
    text += escape_control_characters(paper.name) + "\n";
    if (paper.unreadable_reason)
      text += fmt::format("  Not read: {}.\n", escape_control_characters(*paper.unreadable_reason));
    std::string file = paper.name;
    std::size_t omitted_count = 0;
    for (const auto& result : results) {
      if (!lists_all_cells && result.table && !result.explanation) {
        ++omitted_count;
        continue;
      }
      if (std::exchange(file, result.location.file) != result.location.file)
        text += fmt::format("  in {}\n", escape_control_characters(file));
      text += format_result(result);
    }
    text += format_unreadable_numbers(numbers, lists_all_cells);
    for (const auto& gap : paper.gaps)
      text += fmt::format("  Read only in part: {}.\n", escape_control_characters(gap));
    for (const auto& reason : rejected_proposals)
      text += fmt::format("  Refused a model's proposal, {}\n", escape_control_characters(reason));
    if (!paper.unreadable_reason)
      text += fmt::format(
          "  {}\n  {}{}\n", format_number_counts(numbers), format_counts(results),
          omitted_count > 0 ? fmt::format(" --all lists the {} in tables too.", omitted_count) : "");
  }
  return text;
}

std::string format_csv(std::span<const ScannedPaper> papers) {
  constexpr std::array kPointers{"/where/file",
                                 "/where/page",
                                 "/where/line",
                                 "/table/name",
                                 "/table/row",
                                 "/table/column",
                                 "/test",
                                 "/df",
                                 "/statistic_relation",
                                 "/statistic",
                                 "/p_relation",
                                 "/p",
                                 "/estimate",
                                 "/std_error",
                                 "/sd",
                                 "/ci_low",
                                 "/ci_high",
                                 "/stars",
                                 "/n",
                                 "/r_squared",
                                 "/tails",
                                 "/p_min",
                                 "/p_max",
                                 "/consistent",
                                 "/changes_significance",
                                 "/found_by",
                                 "/where/excerpt",
                                 "/count",
                                 "/percent",
                                 "/range_low",
                                 "/range_high",
                                 "/effect_sizes",
                                 "/explanation"};
  TextTable table{.header = {"paper"}};
  for (const std::string_view pointer : kPointers)
    table.header.emplace_back(pointer == "/table/name" ? "table" : get_base_name(pointer));
  for (const auto& [paper, results, model_call, rejected_proposals, tables, numbers] : papers) {
    const auto problems =
        paper.unreadable_reason ? std::span(&*paper.unreadable_reason, 1) : std::span(paper.gaps);
    for (const auto& problem : problems) {
      auto& row = table.rows.emplace_back(table.header.size());
      row.front() = paper.name;
      row.back() = (paper.unreadable_reason ? "Not read: " : "Read only in part: ") + problem;
    }
    for (const auto& result : results) {
      const Json fields = to_json(result);
      auto& row = table.rows.emplace_back(1, paper.name);
      for (const std::string_view pointer : kPointers) {
        const std::string text = format_csv_cell(fields.resolve_pointer(pointer));
        // A spreadsheet would parse a lone = as a formula.
        row.push_back(text == "=" ? "equals" : text);
      }
    }
  }
  return table.to_csv();
}

}  // namespace referee::audit
