#pragma once

#include <map>
#include <string>
#include <string_view>

namespace referee::audit {

// Generates the ids of inferred claims.
class ClaimIdGenerator {
 public:
  // Excludes `id` from later results.
  void reserve_id(const std::string& id) { last_suffixes_.try_emplace(id, 1); }
  // Returns `words` in lower case and joined by hyphens, with a numeric suffix if that id is already in use.
  std::string generate_id(std::string_view words);

 private:
  std::map<std::string, std::size_t> last_suffixes_;  // by id
};

}  // namespace referee::audit
