// The commit that a repair proposes. Its id depends only on the request.
#pragma once

#include "registry/palomar/repair_request.hpp"
#include "registry/state/registry.hpp"

namespace referee::registry {

struct RepairCommit {
  system::GitRepository objects;
  CommitId commit;
  std::string patch;
};

RepairCommit make_repair_commit(const Registry& registry, const Submission& submission,
                                const RepairRequest& request);

}  // namespace referee::registry
