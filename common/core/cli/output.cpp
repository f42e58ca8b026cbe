#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "core/base/interrupt.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/cli/tool.hpp"
#include "core/fs/file.hpp"

namespace referee::inline core {
namespace {

Error translate_current_exception() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::filesystem::filesystem_error& error) {
    errno = error.code().value();
    return make_os_error("use", error.path1().native());
  } catch (const std::bad_alloc&) {
    return make_retryable_error("os.exhausted", "out of memory", "run the command again with more memory");
  } catch (const std::exception& error) {
    return make_internal_error(error.what());
  }
}

}  // namespace

void print(std::string_view text) { write_all(STDOUT_FILENO, text, "standard output"); }

void log_message(std::string_view line) {
  // A failure to write progress does not stop the tool.
  static_cast<void>(std::fputs((escape_control_characters(line) + '\n').c_str(), stderr));
}

void report_error(std::string_view tool, const Error& error, bool as_json) {
  log_message(fmt::format("{}: {} [{}]", tool, truncate_utf8(error.summary, 2000), error.code));
  if (!error.evidence.empty()) {
    for (const auto line : split(trim(error.evidence), '\n')) log_message("  " + truncate_utf8(line, 500));
  }
  log_message(fmt::format("  next ({}): {}", get_owner_name(error.owner), error.next_action));

  // A pipeline under --json passes its own stdout as descriptor 3, since a stage's may be captured.
  const bool in_pipeline = get_environment_variable("REFEREE_PIPELINE") == "json";
  if (!as_json && !in_pipeline) return;
  const std::string document =
      write_json(Json::make_object({{"error", Json::make_object({
                                                  {"code", error.code},
                                                  {"owner", get_owner_name(error.owner)},
                                                  {"stage", tool},
                                                  {"summary", truncate_utf8(error.summary, 2000)},
                                                  {"evidence", to_utf8(error.evidence)},
                                                  {"next_action", to_utf8(error.next_action)},
                                                  {"retryable", error.exit_code == ExitCode::retry},
                                              })}}));
  [[maybe_unused]] const auto written =
      write(in_pipeline ? 3 : STDOUT_FILENO, document.data(), document.size());
}

int run_with_error_handler(std::string_view tool, bool as_json, const std::function<ExitCode()>& body) {
  try {
    return static_cast<int>(body());
  } catch (const std::exception&) {
    reraise_if_interrupted();
    const Error error = translate_current_exception();
    report_error(tool, error, as_json);
    return static_cast<int>(error.exit_code);
  }
}

}  // namespace referee::inline core
