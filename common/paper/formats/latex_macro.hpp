// A user-defined LaTeX macro: parsing its definition and expanding its calls.
#pragma once

#include "paper/formats/latex_source.hpp"

namespace referee::paper {

struct LatexMacro {
  std::string body;
  std::size_t parameter_count = 0;
  std::optional<std::string> default_argument;  // set if the first argument is optional
  bool is_alias = false;                        // made by \let from a built-in command, which `body` names
  bool wraps_original = false;               // `body` calls an alias of the command that this macro redefines
  std::optional<std::size_t> bound_version;  // for \edef, the MacroTable version in which `body` is expanded

  // Consumes the parameter specification and the body that follow the macro's name in `source`.
  // `defining_command` is `def`, `let`, `newcommand` or the like.
  static LatexMacro parse_definition(LatexSource& source, std::string_view defining_command);

  [[nodiscard]] std::size_t size() const {
    return body.size() + (default_argument ? default_argument->size() : 0);
  }
  // Consumes the arguments from `call`, and returns `body` with them substituted. Stops once the result
  // exceeds `max_bytes`.
  std::string expand_call(LatexSource& call, std::size_t max_bytes) const;
};

}  // namespace referee::paper
