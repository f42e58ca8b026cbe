// Finds, without running anything, the scripts that a shell command, a shell script or a make goal starts.
#pragma once

#include "languages/scripts/makefile.hpp"

namespace referee::languages {

struct Invocation {
  const Script* script = nullptr;
  std::optional<std::string> directory;  // the working directory; nullopt if the planner is to choose it
  std::vector<std::string> arguments;
};

struct CommandTrace {
  std::vector<Invocation> invocations;  // in order, with recursive make expanded
  std::vector<std::string> commands;    // the simple commands, except those that only print or manage files
  std::vector<std::string> targets;     // the make targets that are built
};

class CommandTracer {
 public:
  // `index` must outlive this object.
  explicit CommandTracer(const ScriptIndex& index) : index_(index) {}

  [[nodiscard]] CommandTrace trace_shell(std::string_view text, const std::string& directory);
  // Empty `goals` select the default goal.
  [[nodiscard]] CommandTrace trace_make(const Script& makefile, std::span<const std::string> goals);
  [[nodiscard]] Makefile& load_makefile(const Script& script);

 private:
  void add_shell(std::string_view text, std::string directory, CommandTrace& trace);
  void add_command(std::span<const std::string> words, const std::string& directory, CommandTrace& trace);
  void add_make_command(std::span<const std::string> arguments, std::string directory, CommandTrace& trace);
  void add_make(const Script& makefile, std::span<const std::string> goals, CommandTrace& trace);
  [[nodiscard]] ScriptList resolve_word(const std::string& word, const std::string& directory) const;

  const ScriptIndex& index_;
  std::map<const Script*, Makefile> makefiles_;
  std::set<std::pair<const Script*, std::vector<std::string>>> visited_goals_;
  int depth_ = 0;
};

}  // namespace referee::languages
