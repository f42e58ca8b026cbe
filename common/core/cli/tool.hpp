// What every executable shares: options, help, error reporting and exit codes.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/environment.hpp"
#include "core/base/error.hpp"
#include "core/json/json.hpp"

namespace referee::inline core {

struct Option {
  std::string_view name;  // "--flag", or a capitalised word for a positional argument
  std::string_view
      value;              // the value's name in --help; empty for a switch; "..." for all remaining arguments
  std::string_view help;  // empty for an internal option that only pipelines pass
  bool required = false;
};

struct Usage {
  std::string_view name;
  std::string_view summary;
  std::string_view example;
  std::vector<Option> options;  // besides --json, --work-dir and --registry, which every tool takes
  std::string_view pipeline;    // the pipeline's name, if this tool parses a pipeline's options

  [[nodiscard]] std::string_view get_command_name() const { return pipeline.empty() ? name : pipeline; }
};

class Args {
 public:
  Args(std::vector<std::string> command, std::map<std::string, std::vector<std::string>, std::less<>> values)
      : command_(std::move(command)), values_(std::move(values)) {}

  // Returns the tool's name followed by its arguments.
  [[nodiscard]] const std::vector<std::string>& get_command() const { return command_; }
  [[nodiscard]] bool has_option(std::string_view name) const { return values_.contains(name); }
  [[nodiscard]] std::optional<std::string> find(std::string_view name) const;
  [[nodiscard]] std::string get_string(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> get_values(std::string_view name) const;
  [[nodiscard]] std::uint64_t get_count(std::string_view name, std::uint64_t fallback) const;
  // Parses a size such as 500, 64K, 10MB or 2G, in powers of 1024.
  [[nodiscard]] std::uint64_t get_byte_count(std::string_view name, std::uint64_t fallback) const;
  [[nodiscard]] double get_positive_number(std::string_view name, double fallback) const;
  [[nodiscard]] std::string get_choice(std::string_view name, const std::vector<std::string>& choices,
                                       std::string_view fallback) const;
  // Returns --work-dir, otherwise REFEREE_WORK_DIR, otherwise .referee.
  [[nodiscard]] Path get_work_directory() const;
  // Returns --registry, otherwise REFEREE_REGISTRY, otherwise `fallback`. Throws if none is set.
  [[nodiscard]] Path get_registry_path(const std::optional<std::string>& fallback = std::nullopt) const;

  // Prints `document` on stdout if --json was passed, otherwise `text`.
  void print_result(const Json& document, std::string_view text) const;

 private:
  std::vector<std::string> command_;
  std::map<std::string, std::vector<std::string>, std::less<>> values_;
};

int run_tool(int argc, char** argv, const Usage& usage, const std::function<ExitCode(const Args&)>& body);

void print(std::string_view text);
// Writes `line` to stderr, with control characters escaped.
void log_message(std::string_view line);
void report_error(std::string_view tool, const Error& error, bool as_json);
// Runs `body`, reports any exception with report_error, and returns the process's exit code.
int run_with_error_handler(std::string_view tool, bool as_json, const std::function<ExitCode()>& body);

}  // namespace referee::inline core
