// policies/runners.json: the programs that a plan may start, and the rules that classify their scripts.
#pragma once

#include "core/base/environment.hpp"
#include "core/fs/file.hpp"
#include "core/json/record.hpp"

namespace referee::languages {

struct Runner {
  std::string program;
  std::vector<std::string> alternative_names;
  std::vector<std::string> extensions;  // of the scripts that it runs
  std::vector<std::string> version_command;
  std::string package;              // the Debian package that installs it
  std::optional<bool> is_launcher;  // present for a shell or make, whose scripts start other programs
  std::optional<std::vector<std::string>> command_prefix;  // replaces `program` in the executed command
  std::optional<std::string> session_runner;  // the runner that runs several such scripts in one process
  std::optional<std::string> language;
  REFEREE_RECORD(JsonField("program", program), JsonField("other_names", alternative_names),
                 JsonField("extensions", extensions), JsonField("version_command", version_command),
                 JsonField("package", package), JsonField("starts_others", is_launcher),
                 JsonField("starts_as", command_prefix), JsonField("session", session_runner),
                 JsonField("language", language))
};

// Regular expressions by which the planner classifies calls, scripts and make targets.
struct PlanningRules {
  std::string model_calls;        // names of functions that fit a model or compute a test
  std::string read_calls;         // names of functions that read a file
  std::string write_calls;        // names of functions that write a file
  std::string network_code;       // code that downloads
  std::string scraper_code;       // code that drives a browser or parses HTML
  std::string excluded_code;      // code of a unit test or of a server
  std::string excluded_paths;     // scripts that are never planned
  std::string obsolete_paths;     // scripts that are planned only if the README or a Makefile names them
  std::string auxiliary_targets;  // make targets that are never the goal
  std::string unavailable_tools;  // shell commands that cannot work in the sandbox
  REFEREE_RECORD(JsonField("model_calls", model_calls), JsonField("read_calls", read_calls),
                 JsonField("write_calls", write_calls), JsonField("network_code", network_code),
                 JsonField("scraper_code", scraper_code), JsonField("excluded_code", excluded_code),
                 JsonField("excluded_paths", excluded_paths), JsonField("obsolete_paths", obsolete_paths),
                 JsonField("auxiliary_targets", auxiliary_targets),
                 JsonField("unavailable_tools", unavailable_tools))
};

inline constexpr std::string_view kRProfile = ".Rprofile";

struct RunPolicy {
  std::vector<Runner> runners;
  std::map<std::string, std::string> unsupported;  // by extension, the program that referee cannot run
  std::vector<std::string> master_scripts;
  std::vector<std::string> package_scripts;
  std::vector<std::string> vendored_directories;
  std::vector<std::string> data_extensions;
  std::vector<std::string> script_path_idioms;  // expressions that ask an editor for the path of the script
  PlanningRules planning;
  std::string path_errors;  // a regex for the error messages that a path repair may resolve
  std::map<std::string, std::string> environment;
  std::vector<std::string> lockfiles;
  REFEREE_RECORD(JsonField("runners", runners), JsonField("unsupported", unsupported),
                 JsonField("master_scripts", master_scripts), JsonField("package_scripts", package_scripts),
                 JsonField("vendored_folders", vendored_directories),
                 JsonField("data_extensions", data_extensions),
                 JsonField("own_path_idioms", script_path_idioms), JsonField("planning", planning),
                 JsonField("path_errors", path_errors), JsonField("environment", environment),
                 JsonField("lockfiles", lockfiles))

  static RunPolicy load_default();
  [[nodiscard]] const Runner* find_runner_by_name(std::string_view name) const;
  [[nodiscard]] const Runner* find_runner_for_script(std::string_view script) const;
};

}  // namespace referee::languages
