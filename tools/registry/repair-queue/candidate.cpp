#include "candidate.hpp"

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/yaml/edit.hpp"
#include "registry/forge/sources.hpp"
#include "registry/palomar/repair_fields.hpp"

namespace referee::registry {

RepairCommit make_repair_commit(const Registry& registry, const Submission& submission,
                                const RepairRequest& request) {
  constexpr std::size_t kMaxFileBytes = 1 << 20;
  constexpr std::size_t kMaxPatchLength = 100'000;
  const RelativePath& path = request.source.formalization_path;
  const auto make_edit_error = [&](std::string_view reason) {
    return make_input_error("repair.not_editable", fmt::format("{} {}", path, reason),
                            "edit the file by hand");
  };

  // With its history, since GitHub may reject a push from a shallow clone.
  const system::GitRepository objects = fetch_source(registry.get_forge(), registry.get_profile(),
                                                     {submission.get_source(), submission.is_stored()},
                                                     registry.get_cache_directory(), FetchDepth::full);
  const system::GitRemote local_remote{.url = objects.get_path()};
  const std::string tree_entry =
      system::run_git(objects.get_path(), local_remote,
                      {"--literal-pathspecs", "ls-tree", submission.commit.str(), "--", path.str()});
  const auto blob = objects.find_blob(submission.commit, path);
  if (!blob || !tree_entry.starts_with("100")) throw make_edit_error("is not a regular file of that commit");
  const std::string before = objects.read_blob(*blob);
  if (before.size() > kMaxFileBytes) throw make_edit_error("is larger than 1 MiB");

  std::string text = before;
  for (const auto& [field, value] : request.edits) {
    const Json trimmed = value.get_string().empty() ? value : Json(trim(value.get_string()));
    text = set_yaml_field(text, path.str(), field, trimmed, list_repair_fields());
  }
  if (text == before) throw make_edit_error("already has those values");

  const CommitId commit = objects.create_commit(
      submission.commit,
      std::array{system::GitFile{path, objects.store(text), tree_entry.starts_with("100755")}},
      fmt::format("Repair the metadata of submission {}", submission.id), request.requested_at,
      registry.get_profile().committer);
  std::string patch = system::run_git(objects.get_path(), local_remote,
                                      {"diff", "--text", submission.commit.str(), commit.str()});
  if (truncate_utf8(patch, kMaxPatchLength) != patch)
    throw make_edit_error("would need a patch of over 100,000 characters");
  return {objects, commit, std::move(patch)};
}

}  // namespace referee::registry
