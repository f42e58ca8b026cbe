#include "core/base/text.hpp"
#include "registry/state/reservation.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "registration-locks",
    .summary =
        "Show the identifiers that are reserved: lock, record, holder, its status, how far it has gone and "
        "since when.",
    .example = "referee registration-locks --json",
};

ExitCode run(const Args& args) {
  const Registry registry(args);
  const StateSnapshot state = registry.take_snapshot();
  Json rows = Json::make_array();
  std::string text;
  for (const auto directory : kLockDirectories) {
    const auto names = state.list_directory(directory);
    std::vector<RelativePath> paths;
    paths.reserve(names.size());
    for (const auto& name : names) paths.emplace_back(fmt::format("{}/{}", directory, name));
    const auto files = state.read_files_at(paths);
    std::vector<IdentifierLock> locks;
    std::vector<std::string> ids;
    ids.reserve(paths.size());
    for (std::size_t i = 0; i < paths.size(); ++i)
      ids.push_back(locks
                        .emplace_back(parse_record<IdentifierLock>(files[i].value_or(StoredFile{}).bytes,
                                                                   paths[i].str()))
                        .holder.str());
    std::vector<Submission> holders(ids.size());
    state.read_submissions(
        ids, [&](std::size_t i, Submission holder) { holders[i] = std::move(holder); },
        [](std::size_t /*i*/, const Error& error) { throw error; });
    for (std::size_t i = 0; i < paths.size(); ++i) {
      const IdentifierLock& lock = locks[i];
      const Submission& holder = holders[i];
      const RegistrationAttempt attempt = holder.registration_attempt.value_or(lock.attempt);
      const bool is_paused =
          holder.status == status::kPaused && holder.registration_attempt && attempt.is_same_as(lock.attempt);
      if (!lock.is_held_by(holder) && !is_paused) continue;
      rows.push_back(Json::make_object({{"lock", paths[i]},
                                        {"entry", lock.attempt.get_entry_name()},
                                        {"submission_id", lock.holder},
                                        {"status", holder.status},
                                        {"publication", to_json(attempt.get_stage())},
                                        {"since", lock.attempt.registered_at.str()}}));
      std::vector<std::string> cells;
      for (const auto& [key, value] : rows.get_items().back().get_members())
        cells.push_back(value.get_string());
      text += join(cells, "\t") + '\n';
    }
  }
  args.print_result(Json::make_object({{"locks", rows}}), text);
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
