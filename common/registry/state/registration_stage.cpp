#include "registry/state/registration_stage.hpp"

namespace referee::registry {
namespace {

std::optional<Path> find_packet(const Args& args) {
  if (const auto packet_option = args.find("--packet")) return *packet_option;
  const Path default_path = args.get_work_directory() / SubmissionId(args.get_string("--submission")).str();
  return exists(default_path / provenance::PacketMarker::kFile) ? std::optional(default_path) : std::nullopt;
}

std::optional<review::ReviewRequest> load_review_request(const std::optional<Path>& path,
                                                         std::string_view stage) {
  if (!path) return std::nullopt;
  provenance::Packet packet(
      *path, provenance::load_receipts(Directory(*path), stage, [](const Error& error) { throw error; }));
  packet.load_marker();
  return packet.load<review::ReviewRequest>();
}

}  // namespace

std::vector<Option> make_registration_options(std::vector<Option> options) {
  options.insert(options.begin(), {{kSubmissionOption.name, kSubmissionOption.value, kSubmissionOption.help},
                                   {provenance::kPacketOption.name, provenance::kPacketOption.value,
                                    "Its packet, instead of its id"}});
  return options;
}

RegistrationTarget::RegistrationTarget(const Args& args)
    : packet(find_packet(args)),
      request(load_review_request(packet, args.get_command().front())),
      id(request ? request->submission_id : SubmissionId(args.get_string("--submission"))),
      registry(args, request ? std::optional(request->registry) : std::nullopt) {
  if (args.find("--submission").value_or(id.str()) != id.str()) {
    throw make_setup_error("usage.other_packet", fmt::format("the packet is that of submission {}", id),
                           "give the id or the packet, not both");
  }
}

std::unique_ptr<provenance::Stage> RegistrationTarget::open_stage(const Args& args) const {
  return packet ? std::make_unique<provenance::Stage>(args, *packet) : nullptr;
}

void finish_registration_stage(const Args& args, provenance::Stage* stage, const Submission& submission,
                               std::string_view file, std::string_view action,
                               const std::optional<std::string>& result) {
  const RegistrationAttempt attempt = submission.registration_attempt.value_or(RegistrationAttempt{});
  const Json summary = Json::make_object({{"submission_id", submission.id},
                                          {"id", attempt.id},
                                          {"version", attempt.version},
                                          {"entry", attempt.get_entry_name()},
                                          {"entry_path", attempt.get_entry_path()},
                                          {"entry_sha256", to_json(attempt.entry_sha256)},
                                          {"branch", attempt.get_branch_name(submission.id)},
                                          {"pr", to_json(submission.registration_pr)}});
  const std::string title = fmt::format("{} {}", action, attempt.get_entry_name());
  if (stage != nullptr) {
    stage->save(summary, file);
    stage->log_event(title);
    stage->commit();
  } else {
    log_message(fmt::format("{}: {}", args.get_command().front(), title));
  }
  args.print_result(summary, result.value_or(attempt.get_entry_name()) + "\n");
}

}  // namespace referee::registry
