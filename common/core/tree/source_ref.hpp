#pragma once

#include "core/json/record.hpp"

namespace referee::inline core {

// Identifies a source tree by its Git repository and commit.
struct SourceRef {
  std::string repository;
  CommitId commit;
  REFEREE_RECORD(JsonField("repository", repository), JsonField("commit", commit))
  bool operator==(const SourceRef&) const = default;
};

}  // namespace referee::inline core
