// A reviewed case bundle: the exact files of a package, and the plans and patches that may be used on it.
#pragma once

#include "audit/schema/run.hpp"

namespace referee::audit {

struct CaseBundle {
  std::map<std::string, Digest> files;
  std::vector<Command> plans;
  std::vector<Patch> patches;
  std::optional<double> timeout_seconds;  // the longest timeout of its plans
};

}  // namespace referee::audit
