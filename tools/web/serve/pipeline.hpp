// Runs the `referee` executable as a child process.
#pragma once

#include <functional>

#include "call.hpp"

namespace referee {

struct PipelineCall {
  std::vector<std::string> arguments;  // --json is added
  Path directory;                      // the working directory
  std::vector<std::string> environment;
  std::string input;
  double timeout_seconds = 120;
  std::function<void(std::string_view)> on_line;  // called for each line of stderr
  std::function<bool()> should_continue;          // polled every 100 ms or sooner; false cancels the run
};

// Returns the JSON on stdout, after all of the pipeline's processes have exited. An error document is thrown
// as HttpError.
Json run_referee(const PipelineCall& call);

}  // namespace referee
