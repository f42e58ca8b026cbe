// The LaTeX counters that determine a table's number.
#pragma once

#include <map>
#include <optional>

#include "paper/formats/latex_source.hpp"

namespace referee::paper {

class LatexCounters {
 public:
  // Processes a command that sets or prints a counter, whose arguments are at the start of `source`. Returns
  // the LaTeX source that it expands to, or `nullopt` for any other command.
  std::optional<std::string> process_command(LatexSource& source, std::string_view name);
  // Increments `counter` and resets the counter that is numbered within it.
  void step_counter(const std::string& counter);
  void set_counter(const std::string& counter, long value);
  // Returns the source of LaTeX's own definition of the command `name` if it is \thetable, \thesection or
  // \thechapter, and otherwise `nullopt`.
  [[nodiscard]] std::optional<std::string> find_default_format(std::string_view name) const;

 private:
  std::map<std::string, long> values_;
  std::string table_parent_;  // the counter within which tables are numbered, if any
  bool is_in_appendix_ = false;
};

}  // namespace referee::paper
