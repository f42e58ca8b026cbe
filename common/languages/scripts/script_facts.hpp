// What one script's own code does: the files that it reads and writes, and where it fits models.
#pragma once

#include "core/regex/regex.hpp"
#include "languages/scripts/script.hpp"

namespace referee::languages {

using NameSet = std::set<std::string, std::less<>>;

// Base names in lower case.
struct FileAccess {
  NameSet read;
  NameSet written;
  NameSet optional;  // the script tests whether they exist
  NameSet named;     // in any string that is not a message
};

struct FunctionFacts {
  std::set<std::string_view> references;  // the functions and variables that it names
  bool fits_model = false;
  bool reads_file = false;
  bool has_output = false;
};

struct OutputDirectory {
  std::string path;
  bool is_from_project_root = false;  // it is an argument of make_node()
};

// Views the script that it describes.
struct ScriptFacts {
  FileAccess files;
  std::map<std::string_view, FunctionFacts> functions;  // by name; "" is the top level
  std::vector<OutputDirectory> output_directories;
};

class ScriptAnalyzer {
 public:
  explicit ScriptAnalyzer(const PlanningRules& rules);

  // The result is cached, and stays valid as long as this object and `script` do.
  const ScriptFacts& get_facts(const Script& script);

 private:
  Regex model_calls_;
  Regex read_calls_;
  Regex write_calls_;
  std::map<const Script*, ScriptFacts> facts_;
};

}  // namespace referee::languages
