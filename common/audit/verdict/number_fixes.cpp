#include "audit/verdict/number_fixes.hpp"

#include <algorithm>
#include <set>

#include "audit/verdict/action_builder.hpp"
#include "audit/verdict/explain_numbers.hpp"
#include "core/base/text.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxQuotedNumbers = 3;

// The indexes of some of a table's numbers. The table's name is nullopt for the text.
using TableNumbers = std::pair<std::optional<std::string>, std::vector<std::size_t>>;

// Returns the results that `is_selected` accepts, by table, in the paper's order.
std::vector<TableNumbers> group_numbers_by_table(
    const Ledger& ledger, const std::function<bool(const JudgedNumber&)>& is_selected) {
  std::vector<TableNumbers> groups;
  std::map<std::optional<std::string>, std::size_t> group_indexes;
  for (std::size_t index = 0; index < ledger.numbers.size(); ++index) {
    const JudgedNumber& number = ledger.numbers[index];
    if (!number.is_result() || !is_selected(number)) continue;
    const auto [entry, is_new] = group_indexes.emplace(number.location.table, groups.size());
    if (is_new) groups.push_back({number.location.table, {}});
    groups[entry->second].second.push_back(index);
  }
  return groups;
}

std::string quote_with_location(const JudgedNumber& number) {
  return number.location.table
             ? quote_number(number)
             : fmt::format("{} on {}", quote_number(number), number.location.source.describe());
}

// Returns an action whose text is `advice`, followed by the first of the numbers of `group`.
Action make_table_action(const Ledger& ledger, const TableNumbers& group, ActionLevel level,
                         std::string_view advice,
                         std::string (*quote)(const JudgedNumber&) = quote_with_location) {
  Action action{.level = level, .subject = ActionSubject::paper, .exhibit_name = group.first};
  std::vector<std::string> quotes;
  for (const std::size_t index : group.second) {
    if (quotes.size() < kMaxQuotedNumbers) quotes.push_back(quote(ledger.numbers[index]));
    add_number_reference(ledger, index, action);
  }
  const std::size_t omitted_count = group.second.size() - quotes.size();
  action.text = fmt::format("{}: {}{}.", advice, join(quotes, ", "),
                            omitted_count > 0 ? fmt::format(" and {} more", omitted_count) : "");
  return action;
}

std::string quote_deposited_value(const JudgedNumber& number) {
  const NumberSource source = number.deposited.value_or(DepositedValue()).source;
  return fmt::format("`{}` ({}) is {:.6g} in `{}`", number.text, describe_number_location(number.location),
                     source.value, source.file.value_or(""));
}

}  // namespace

std::vector<Action> list_mismatch_actions(const Ledger& ledger, bool (*is_excluded)(const JudgedClaim&)) {
  std::set<std::string_view> excluded_ids;
  for (const JudgedClaim& claim : ledger.claims) {
    if (is_excluded(claim)) excluded_ids.insert(claim.id);
  }
  const auto groups = group_numbers_by_table(ledger, [&](const JudgedNumber& number) {
    return number.status == NumberStatus::contradicted &&
           !excluded_ids.contains(number.claim_id.value_or(""));
  });
  std::vector<Action> actions;
  actions.reserve(groups.size());
  for (const TableNumbers& group : groups) {
    const std::size_t count = group.second.size();
    actions.push_back(make_table_action(
        ledger, group, ActionLevel::required,
        fmt::format("Correct {} or the code, since {} differ{}", group.first.value_or("the text"),
                    format_count(count, "number"), count == 1 ? "s" : "")));
  }
  return actions;
}

std::vector<Action> list_stale_number_actions(const Ledger& ledger) {
  std::vector<Action> actions;
  auto stale_groups = group_numbers_by_table(ledger, [](const JudgedNumber& number) {
    // A stale table may have cells that agree, which are no evidence.
    return number.reason == ReasonCode::probably_stale && number.source &&
           replace_all(number.text, ",", "") != fmt::format("{}", number.source->value);
  });
  for (TableNumbers& group : stale_groups) {
    // Counts come first, since they best identify the sample.
    std::ranges::stable_partition(
        group.second, [&](std::size_t index) { return !ledger.numbers[index].text.contains('.'); });
    actions.push_back(make_table_action(
        ledger, group, ActionLevel::required,
        fmt::format("Check whether {} is stale, since the run has the same labels and other values",
                    group.first.value_or("the text"))));
  }
  const auto deposited_groups = group_numbers_by_table(ledger, [](const JudgedNumber& number) {
    return number.deposited && !number.deposited->agrees && number.status == NumberStatus::unchecked &&
           number.reason != ReasonCode::probably_stale;
  });
  for (const TableNumbers& group : deposited_groups)
    actions.push_back(make_table_action(ledger, group, ActionLevel::suggested,
                                        fmt::format("Check {} against the outputs that came with the package",
                                                    group.first.value_or("the text")),
                                        quote_deposited_value));
  return actions;
}

std::vector<Action> list_exhibit_actions(const Ledger& ledger) {
  std::vector<Action> actions;
  if (!ledger.run || !ledger.run->is_complete()) return actions;
  const auto add_action = [&](std::string_view advice, bool (*is_selected)(const Exhibit&)) {
    std::vector<std::string> names;
    for (const Exhibit& exhibit : ledger.exhibits) {
      if (exhibit.status == ExhibitStatus::none && is_selected(exhibit)) names.push_back(exhibit.name);
    }
    if (names.empty()) return;
    actions.push_back({.level = ActionLevel::suggested,
                       .text = fmt::format("{}: {}.", advice, format_truncated_list(names)),
                       .exhibit_name = names.size() == 1 ? std::optional(names[0]) : std::nullopt});
  };
  add_action(
      "Have the code save each table that it computes, since no output of the run was matched with these",
      [](const Exhibit& exhibit) {
        return exhibit.coverage && exhibit.coverage->contradicted == 0 && exhibit.scripts.empty() &&
               !exhibit.caption.empty();
      });
  add_action(
      "Have the code write the files of these figures, or say in the README that it does not make them",
      [](const Exhibit& exhibit) { return exhibit.kind == ExhibitKind::figure; });
  return actions;
}

}  // namespace referee::audit
