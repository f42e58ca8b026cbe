#include <unistd.h>

#include "core/regex/regex.hpp"
#include "registry/state/schedule.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "settle-work",
    .summary =
        "Record that claimed work failed, from what it printed under --json, given on stdin. Prints "
        "`failed`, `wait` if it only has to wait, or `stop` if nothing can succeed on this machine.",
    .example = "referee settle-work --submission a1b2c3d4e5f6 --work review --claim CLAIM < result.json",
    .options = {kSubmissionOption,
                {"--work", "KIND", "review or register", true},
                {"--claim", "CLAIM", "What claim-work printed", true}},
};

// What a tool prints under --json when it fails.
struct ErrorOutput {
  struct Details {
    std::string code;
    std::string summary;
    std::string next_action;
    bool retryable = false;
    REFEREE_RECORD(JsonField("code", code), JsonField("summary", summary),
                   JsonField("next_action", next_action), JsonField("retryable", retryable))
  };

  Details error;
  REFEREE_RECORD(JsonField("error", error))
};

// The results of the steps that succeeded come before the error, and a step that was killed printed none.
Error parse_step_error(std::string_view printed, WorkKind work, const std::string& submission_id) {
  const auto document = Regex(R"((?ms)^\{\n  "error": \{\n.*?^\})").search(printed);
  if (!document)
    return make_retryable_error("pass.died",
                                fmt::format("`{}` of submission {} failed with no error JSON on stdout",
                                            get_enum_name(work), submission_id),
                                "look at the pass's log");
  const auto error = read_lenient<ErrorOutput>(parse_json(*document, "the step's error")).error;
  return (error.retryable ? make_retryable_error : make_setup_error)(error.code, error.summary,
                                                                     error.next_action);
}

ExitCode run(const Args& args) {
  const auto work = from_json<WorkKind>(args.get_choice("--work", list_enum_names<WorkKind>(), ""), "--work");
  const Error failure =
      parse_step_error(read_all(Fd(dup(STDIN_FILENO)), "the step's output", kMaxDocumentBytes), work,
                       args.get_string("--submission"));
  Registry(args).update_submission(SubmissionId(args.get_string("--submission")), "Settle",
                                   [&](const Submission& live, StateChange& change) {
                                     record_failure(live, work, args.get_string("--claim"), failure, change);
                                   });
  print(fmt::format("{}\n", get_enum_name(classify_failure(failure))));
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
