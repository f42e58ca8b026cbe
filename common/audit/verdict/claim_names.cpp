#include "audit/verdict/claim_names.hpp"

#include <ranges>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxNameExcerptLength = 70;

std::string name_inferred_claim(const JudgedClaim& claim, const Inference& inference) {
  if (!claim.location) {
    const std::string call = truncate_utf8(inference.call, kMaxNameExcerptLength);
    return call.empty() ? claim.id : claim.term ? fmt::format("{} in {}", *claim.term, call) : call;
  }
  if (!claim.anchor || !claim.anchor->location || claim.anchor->table) return *claim.location;
  return fmt::format("{}: {}", *claim.location,
                     truncate_utf8(claim.anchor->location->excerpt, kMaxNameExcerptLength));
}

std::string name_claim(const JudgedClaim& claim, std::span<const std::size_t> number_indexes,
                       std::span<const JudgedNumber> numbers) {
  if (is_declared(claim))
    return claim.location ? fmt::format("{} ({})", *claim.location, claim.id) : claim.id;
  std::vector<std::string> printed;
  for (const std::size_t index : number_indexes) {
    const JudgedNumber& number = numbers[index];
    if (number.status == NumberStatus::contradicted && number.location.column)
      return describe_number_location(number.location);
    printed.push_back(number.text);
  }
  if (claim.inferred) return name_inferred_claim(claim, *claim.inferred);
  std::string location = claim.location.value_or(claim.id);
  if (printed.empty()) return location;
  if (numbers[number_indexes.front()].location.column)
    return fmt::format("{}, {}", location, format_count(printed.size(), "number"));
  return fmt::format("{}: {}", location, format_truncated_list(printed, 4));
}

}  // namespace

bool is_declared(const JudgedClaim& claim) { return !claim.inferred && claim.model.data.str() != "-"; }

std::vector<std::vector<std::size_t>> list_claim_numbers(const Ledger& ledger) {
  std::map<std::string_view, std::size_t> claim_indexes;
  for (std::size_t index = 0; index < ledger.claims.size(); ++index)
    claim_indexes.emplace(ledger.claims[index].id, index);
  std::vector<std::vector<std::size_t>> number_indexes(ledger.claims.size());
  for (std::size_t index = 0; index < ledger.numbers.size(); ++index) {
    const auto& claim_id = ledger.numbers[index].claim_id;
    if (const auto claim = claim_id ? claim_indexes.find(*claim_id) : claim_indexes.end();
        claim != claim_indexes.end())
      number_indexes[claim->second].push_back(index);
  }
  return number_indexes;
}

std::vector<std::string> list_claim_names(const Ledger& ledger) {
  const auto number_indexes = list_claim_numbers(ledger);
  std::vector<std::string> names;
  for (const auto& [claim, indexes] : std::views::zip(ledger.claims, number_indexes))
    names.push_back(name_claim(claim, indexes, ledger.numbers));
  return names;
}

}  // namespace referee::audit
