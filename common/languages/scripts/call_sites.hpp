// The calls of an R, Python or JavaScript script, and the strings and variables that are passed to them.
#pragma once

#include "languages/scripts/script.hpp"

namespace referee::languages {

// A call, or with an empty `name` any other pair of brackets.
struct CallSite {
  std::string_view name;  // without its namespace or receiver
  std::optional<std::size_t> parent_index;
  std::string_view function;  // the top-level function or class that contains it; empty at the top level
  bool is_message = false;    // it, or the nearest enclosing call that is classified, prints or raises text
};

// A string literal, or an identifier that is not called.
struct CallOperand {
  const StringLiteral* literal = nullptr;
  std::string_view identifier;
  std::optional<std::size_t> call_index;  // of the innermost enclosing call
  std::string_view keyword;               // of the argument
  std::string_view assigned_variable;     // the target of the enclosing statement
  std::string_view function;
  std::size_t statement_index = 0;
  std::size_t argument_index = 0;
};

// Views the script that it was parsed from. A call precedes the calls that it encloses.
struct CallSites {
  std::vector<CallSite> calls;
  std::vector<CallOperand> operands;
};

CallSites parse_call_sites(const Script& script);
// Returns the script's skeleton without its triple-quoted strings.
std::string remove_docstrings(const Script& script);

}  // namespace referee::languages
