// What check-package finds in the package's files. The ledger is derived from this record and not from those
// files, which a packet need not contain.
#pragma once

#include "audit/schema/editorial.hpp"

namespace referee::audit {

struct PackageInspection {
  static constexpr std::string_view kFile = "inspection.json";

  std::vector<PackageCheck> checks;
  std::vector<Exhibit> figures;
  // The scripts that wrote each output of the run, by the path that `NumberSource::file` gives it.
  std::map<std::string, std::vector<std::string>> scripts_by_output;
  std::map<std::string, std::vector<std::string>> scripts_by_call;  // likewise, by `NumberSource::fit`
  REFEREE_RECORD(JsonField("checks", checks), JsonField("figures", figures),
                 JsonField("scripts_by_output", scripts_by_output),
                 JsonField("scripts_by_call", scripts_by_call))
};

}  // namespace referee::audit
