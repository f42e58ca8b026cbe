#include "audit/schema/numbers.hpp"

namespace referee::audit {

void Coverage::add_number(NumberStatus status) {
  ++total;
  switch (status) {
    case NumberStatus::contradicted: ++contradicted; break;
    case NumberStatus::unchecked: ++unchecked; break;
    case NumberStatus::regenerated: ++regenerated; break;
    case NumberStatus::recomputed: ++recomputed; break;
  }
}

Coverage count_result_coverage(std::span<const JudgedNumber> numbers) {
  Coverage coverage;
  for (const JudgedNumber& number : numbers) {
    if (number.is_result()) coverage.add_number(number.status);
  }
  return coverage;
}

std::string describe_number_location(const paper::NumberLocation& location) {
  if (!location.table) return location.source.describe();
  if (!location.column) return fmt::format("{}, {}", *location.table, location.source.describe());
  const std::string row = location.row.value_or("");
  return fmt::format("{}, column {}{}{}", *location.table, *location.column, row.empty() ? "" : ", ", row);
}

}  // namespace referee::audit
