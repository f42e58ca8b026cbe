// Which files a statement names as its inputs, and which it should have written had it not failed.
#pragma once

#include "languages/scripts/script.hpp"
#include "trace.hpp"

namespace referee::audit {

// Returns the assignments, calls and strings of code that was only lexed.
StatementEffects find_lexical_effects(const languages::Script& script);

// `files` are the paths of the package and of what the run wrote.
class FileNameIndex {
 public:
  FileNameIndex(std::vector<std::string> files, std::span<const std::string> data_extensions);

  // Returns the files whose names are literal strings of `effects`: within a call that reads, or outside any.
  [[nodiscard]] std::vector<std::string> find_named_files(const StatementEffects& effects,
                                                          bool is_input) const;
  // Returns every file that a failed statement may have been about to write. `variables` holds the text of
  // the variables that it read. A name that is computed in full may be that of any data file. After a
  // failed change of directory, a name that several files have may lead to the wrong one, so those count too.
  [[nodiscard]] std::vector<std::string> find_possible_outputs(const StatementEffects& effects,
                                                               std::span<const std::string> variables) const;

 private:
  [[nodiscard]] std::vector<std::string> find_computed_outputs(const StatementEffects& effects) const;

  std::multimap<std::string, std::string> paths_by_name_;  // the names in lower case
  std::set<std::string, std::less<>> directory_names_;
  std::span<const std::string> data_extensions_;
};

}  // namespace referee::audit
