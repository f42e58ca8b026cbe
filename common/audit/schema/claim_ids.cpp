#include "audit/schema/claim_ids.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"

namespace referee::audit {

std::string ClaimIdGenerator::generate_id(std::string_view words) {
  constexpr std::size_t kMaxLength = 80;
  std::string base_id;
  for (const char c : to_lower(words)) {
    if (is_letter(c) || is_digit(c)) {
      base_id += c;
    } else if (!base_id.empty() && !base_id.ends_with('-')) {
      base_id += '-';
    }
  }
  base_id.resize(std::min(base_id.size(), kMaxLength));
  if (base_id.ends_with('-')) base_id.pop_back();
  std::string id = base_id;
  while (!last_suffixes_.try_emplace(id, 1).second)
    id = fmt::format("{}-{}", base_id, ++last_suffixes_[base_id]);
  return id;
}

}  // namespace referee::audit
