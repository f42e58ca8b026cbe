// Maps paths on the author's machine to files and directories of the package.
#pragma once

#include "languages/scripts/script_graph.hpp"

namespace referee::audit {

class PathFinder {
 public:
  // The first four arguments must outlive this object. `cwd` is the plan's initial working directory.
  PathFinder(const languages::RunPolicy& policy, const Inventory& source,
             std::span<const languages::Script> scripts, languages::ScriptGraph& graph, std::string cwd);

  // Returns the files whose paths have the longest suffix in common with `path`. Identical files count once.
  [[nodiscard]] std::vector<std::string> find_matching_files(std::string_view path) const;
  [[nodiscard]] bool exists(const std::string& path) const;
  // Returns the directory from which most relative paths of `script` resolve. A tie goes to one with the base
  // name of `path`, then to `start_directory`.
  [[nodiscard]] std::string infer_directory(const languages::Script& script, std::string_view path,
                                            const std::string& start_directory);
  // Returns the aliases that the absolute `path` of `script` needs, beyond those in `existing`.
  [[nodiscard]] std::vector<Alias> make_absolute_aliases(const languages::Script& script,
                                                         const std::string& path,
                                                         std::span<const Alias> existing);
  // Returns the aliases, relative to `directory`, that `path` needs when it is opened from there.
  [[nodiscard]] std::vector<Alias> make_relative_aliases(const std::string& directory,
                                                         const std::string& path) const;

 private:
  const languages::RunPolicy& policy_;
  const Inventory& source_;
  std::span<const languages::Script> scripts_;
  languages::ScriptGraph& graph_;
  std::string cwd_;
  std::multimap<std::string, const FileRecord*> files_by_name_;  // by base name, in NFC and lower case
  mutable std::map<std::string, std::vector<std::string>> files_by_path_;
};

// Scores the relative paths in `script` that name a file or directory of `source` from `directory`. A bare
// word, which may be a directory's name by chance, scores a tenth of a path that has a slash or an extension.
std::size_t score_resolved_paths(const Inventory& source, const languages::Script& script,
                                 const std::string& directory);
// Returns true if `path` starts with `/`, `~/` or a drive letter.
bool is_absolute_path(std::string_view path);
// Returns true if `text` has only the characters of a path, and any backslash in it separates directories.
bool is_path_like(std::string_view text);
std::string to_forward_slashes(std::string_view path);

}  // namespace referee::audit
