#include "audit/verdict/action_builder.hpp"

#include <algorithm>
#include <set>

#include "audit/verdict/claim_names.hpp"
#include "core/base/text.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxReferenceCount = 20;

void add_claim_reference(const std::string& claim_id, Action& action) {
  if (action.claim_ids.size() < kMaxReferenceCount && !std::ranges::contains(action.claim_ids, claim_id))
    action.claim_ids.push_back(claim_id);
}

// Findings in order of first occurrence. Those with one key are listed as that key and their count.
class FindingGroups {
 public:
  void add_finding(const std::string& key, std::string name, std::size_t count = 1) {
    const auto [entry, is_new] = indexes_.emplace(key, groups_.size());
    if (is_new) groups_.push_back({.key = key, .first_name = std::move(name)});
    groups_[entry->second].count += count;
  }

  [[nodiscard]] bool is_empty() const { return groups_.empty(); }
  [[nodiscard]] std::optional<std::string> get_only_key() const {
    return groups_.size() == 1 ? std::optional(groups_[0].key) : std::nullopt;
  }

  [[nodiscard]] std::string format_list() const {
    constexpr std::size_t kMaxListedGroups = 6;
    std::vector<std::string> names;
    for (const Group& group : std::span(groups_).first(std::min(groups_.size(), kMaxListedGroups)))
      names.push_back(group.count == 1 ? group.first_name
                                       : fmt::format("{} ({} results)", group.key, group.count));
    if (groups_.size() > names.size())
      names.push_back(fmt::format("and {} more", groups_.size() - names.size()));
    return join(names, "; ");
  }

 private:
  struct Group {
    std::string key;
    std::string first_name;
    std::size_t count = 0;
  };

  std::map<std::string, std::size_t> indexes_;
  std::vector<Group> groups_;
};

std::string get_location_key(const paper::NumberLocation& location) {
  return location.table.value_or(location.source.page ? location.source.describe() : "the text");
}

}  // namespace

void add_number_reference(const Ledger& ledger, std::size_t number_index, Action& action) {
  if (action.number_indexes.size() < kMaxReferenceCount) action.number_indexes.push_back(number_index);
  if (const auto& claim_id = ledger.numbers[number_index].claim_id) add_claim_reference(*claim_id, action);
}

ActionBuilder::ActionBuilder(const Ledger& ledger)
    : ledger_(ledger), claim_names_(list_claim_names(ledger)), claim_numbers_(list_claim_numbers(ledger)) {}

void ActionBuilder::apply_rule(const ActionRule& rule, std::vector<Action>& actions) const {
  Action action{.level = rule.level, .subject = rule.subject};
  FindingGroups findings;
  std::set<std::string_view> selected_ids;
  for (std::size_t index = 0; index < ledger_.claims.size() && rule.selects_claim; ++index) {
    const JudgedClaim& claim = ledger_.claims[index];
    if (!rule.selects_claim(claim)) continue;
    selected_ids.insert(claim.id);
    add_claim_reference(claim.id, action);
    const auto& numbers = claim_numbers_[index];
    if (is_declared(claim) || numbers.empty()) {
      findings.add_finding(claim_names_[index], claim_names_[index]);
      continue;
    }
    // A claim without an inference groups numbers that are separate results.
    findings.add_finding(get_location_key(ledger_.numbers[numbers[0]].location), claim_names_[index],
                         claim.inferred ? 1 : numbers.size());
    add_number_reference(ledger_, numbers[0], action);
  }
  for (std::size_t index = 0; index < ledger_.numbers.size(); ++index) {
    const JudgedNumber& number = ledger_.numbers[index];
    if (!number.is_result() || number.status != NumberStatus::unchecked ||
        !std::ranges::contains(rule.number_reasons, number.reason) ||
        selected_ids.contains(number.claim_id.value_or("")))
      continue;
    findings.add_finding(get_location_key(number.location),
                         fmt::format("`{}` ({})", number.text, describe_number_location(number.location)));
    add_number_reference(ledger_, index, action);
  }
  if (findings.is_empty()) return;
  action.text = fmt::format("{}: {}.", rule.advice, findings.format_list());
  if (const auto key = findings.get_only_key();
      key && std::ranges::contains(ledger_.tables, *key, &TableCoverage::name))
    action.exhibit_name = key;
  actions.push_back(std::move(action));
}

}  // namespace referee::audit
