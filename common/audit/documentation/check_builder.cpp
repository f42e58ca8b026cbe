#include "audit/documentation/check_builder.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"

namespace referee::audit {

PackageCheck CheckBuilder::make_passed(std::string finding) const {
  return {.id = std::string(id), .title = std::string(title), .finding = std::move(finding)};
}

PackageCheck CheckBuilder::make_unchecked(std::string reason) const {
  PackageCheck check = make_passed(std::move(reason));
  check.outcome = CheckOutcome::not_checked;
  return check;
}

PackageCheck CheckBuilder::make_flagged(std::string finding, ActionLevel level, std::string action,
                                        std::vector<std::string> items) const {
  constexpr std::size_t kMaxStoredItems = 20;
  PackageCheck check = make_passed(std::move(finding));
  check.outcome = CheckOutcome::flagged;
  check.item_count = items.size();
  items.resize(std::min(items.size(), kMaxStoredItems));
  check.items = std::move(items);
  check.action = {.level = level, .subject = ActionSubject::package, .text = std::move(action)};
  return check;
}

std::string quote_name(std::string_view name) {
  constexpr std::size_t kMaxNameLength = 160;
  return fmt::format("`{}`", replace_all(truncate_utf8(name, kMaxNameLength), "`", "'"));
}

std::string format_examples(std::span<const std::string> items) { return format_truncated_list(items, 3); }

}  // namespace referee::audit
