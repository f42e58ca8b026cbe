// Runs a trusted program to completion, outside the sandbox.
#pragma once

#include <string>
#include <vector>

#include "core/base/environment.hpp"

namespace referee::system {

struct Program {
  std::vector<std::string> command;      // the first element is searched for on PATH
  std::vector<std::string> environment;  // NAME=value; the program's entire environment
  Path directory;
  std::string_view input;
  double timeout_seconds = 3600;
};

struct ProgramResult {
  int exit_code = 0;
  std::string stdout_text;
  std::string stderr_text;
};

ProgramResult run_program(const Program& program);

// Returns NAME=value for each of `names` that is set in this process.
std::vector<std::string> inherit_variables(std::initializer_list<const char*> names);

}  // namespace referee::system
