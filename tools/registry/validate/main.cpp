#include <algorithm>
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/cli/tool.hpp"
#include "provenance/signatures/envelope.hpp"
#include "registry/entry/validate.hpp"
#include "registry/palomar/entry_format.hpp"
#include "system/git/repository.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "validate",
    .summary = "Check that a database has only ever grown, each time by one sound record with its evidence.",
    .example = "referee validate my-registry/database.git --since origin/main",
    .options = {{"DATABASE", "", "A clone of the database, or its bare repository", true},
                {"--since", "REV", "Check only the commits after this one, which must be an ancestor"},
                {"--head", "REV", "The last commit to check (default: HEAD)"},
                {"--key", "FILE",
                 "Require each record to be signed by this public key, or by one of several"}},
};

CommitId resolve_commit(const system::GitRepository& repository, const std::string& name) {
  if (const auto commit = repository.resolve_commit(name)) return *commit;
  throw make_setup_error("usage.not_found", fmt::format("the database has no `{}`", name),
                         "name a branch or a commit");
}

Error make_append_only_error(std::string summary) {
  return make_setup_error("database.not_append_only", std::move(summary), "restore what was there");
}

// check_addition has shown that a signature, if there is one, is of this record.
void require_signed(const FileMap& files, std::span<const provenance::PublicKey> keys) {
  const FileMap signatures = select_files_under(files, "signatures/");
  const Json envelope = signatures.empty() ? Json() : parse_json(signatures.begin()->second, "the signature");
  if (std::ranges::any_of(
          keys, [&](const provenance::PublicKey& key) { return provenance::is_signed_by(envelope, key); }))
    return;
  throw make_setup_error(
      signatures.empty() ? "signature.absent" : "signature.other_key",
      fmt::format("{} is not signed{}", select_files_under(files, "entries/").begin()->first,
                  signatures.empty() ? "" : " by a key that was given"),
      "give --key for each key that the registry has had, or --since for when it began to sign");
}

// Returns whether the commit is a registration. A commit that touches none of kEntryDirectories is not
// checked.
bool check_commit(const system::GitRepository& repository, const CommitId& commit,
                  std::span<const provenance::PublicKey> keys) {
  const auto differences = repository.list_differences(commit);
  const auto is_in_entry_directory = [](const system::GitDifference& difference) {
    return std::ranges::contains(kEntryDirectories, split(difference.path, '/').front());
  };
  if (std::ranges::none_of(differences, is_in_entry_directory)) return false;
  FileMap files;
  for (const auto& [path, before, after, is_plain_file] : differences) {
    const bool may_change =
        path.starts_with("registrations/days/") || path.starts_with("registrations/results/");
    if (!after || (before && !may_change))
      throw make_append_only_error(fmt::format("{} is {}", path, after ? "changed" : "removed"));
    if (!is_plain_file) throw make_append_only_error(path + " is not a plain file");
    files[path] = repository.read_blob(*after);
  }
  const CommitId base = repository.get_parent(commit).value_or(CommitId());
  if (base.str().empty()) throw make_append_only_error("the first commit already contains records");
  const auto read_base_file = [&](const RelativePath& path) {
    const auto blob = repository.find_blob(base, path);
    return blob ? std::optional(repository.read_blob(*blob)) : std::nullopt;
  };
  const bool is_palomar = read_base_file(RelativePath(get_palomar_format().entry_schema)).has_value();
  check_addition(Database(base, is_palomar ? get_palomar_format() : get_native_format(), read_base_file),
                 files);
  if (!keys.empty()) require_signed(files, keys);
  return true;
}

ExitCode run(const Args& args) {
  const system::GitRepository repository(args.get_string("DATABASE"));
  const auto since = args.has_option("--since")
                         ? std::optional(resolve_commit(repository, args.get_string("--since")))
                         : std::nullopt;
  std::vector<provenance::PublicKey> keys;
  for (const auto& file : args.get_values("--key")) keys.push_back(provenance::PublicKey::load(file));
  std::size_t record_count = 0;
  Json problems = Json::make_array();
  const auto report_problem = [&](const CommitId& commit, Error error) {
    error.summary = fmt::format("in commit {:.12}, {}", commit.str(), error.summary);
    report_error(kUsage.name, error, false);
    problems.push_back(
        Json::make_object({{"commit", commit}, {"code", error.code}, {"summary", to_utf8(error.summary)}}));
  };
  std::optional<CommitId> commit = resolve_commit(repository, args.find("--head").value_or("HEAD"));
  for (; commit && commit != since; commit = repository.get_parent(*commit)) {
    try {
      record_count += check_commit(repository, *commit, keys) ? 1 : 0;
    } catch (const Error& error) {
      report_problem(*commit, error);
    }
  }
  if (since && !commit)
    report_problem(
        *since, make_append_only_error("which the head does not descend from by first parents, history was "
                                       "rewritten or merged the wrong way round"));
  const bool is_valid = problems.get_items().empty();
  args.print_result(
      Json::make_object(
          {{"status", is_valid ? "pass" : "fail"}, {"records", record_count}, {"problems", problems}}),
      is_valid ? fmt::format("By its commits, the database only grew, by {}, all sound{}.\n",
                             format_count(record_count, "record"), keys.empty() ? "" : " and signed")
               : fmt::format("The database is not sound: {}.\n",
                             format_count(problems.get_items().size(), "problem")));
  return is_valid ? ExitCode::ok : ExitCode::negative;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
