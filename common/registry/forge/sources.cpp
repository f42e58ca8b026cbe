#include "registry/forge/sources.hpp"

#include "core/regex/regex.hpp"

namespace referee::registry {

system::GitRemote get_source_remote(const Profile& profile, const std::string& repository) {
  if (is_github_name(repository))
    return {.url = fmt::format("{}/{}.git", profile.github.git_url, repository)};
  if (Regex(R"(^https://[\w.-]+(:\d+)?/[\w.~/%+-]+$)").search(repository)) return {.url = repository};
  throw make_input_error("source.bad_location",
                         fmt::format("`{}` is neither OWNER/NAME nor a plain https URL", repository),
                         "name a public repository");
}

void fetch_remote_commit(const system::GitRepository& repository, const system::GitRemote& remote,
                         const CommitId& commit, FetchDepth depth) {
  std::vector<std::string> arguments{"fetch",        "--quiet",  "--no-tags", "--no-write-fetch-head",
                                     "--no-auto-gc", remote.url, commit.str()};
  if (depth == FetchDepth::shallow) arguments.emplace_back("--depth=1");
  system::run_git(repository.get_path(), remote, arguments);
}

system::GitRepository fetch_source(Forge& forge, const Profile& profile, const Source& source,
                                   const Path& cache_directory, FetchDepth depth) {
  if (source.is_stored && depth == FetchDepth::shallow)
    return forge.fetch_commit(Repo::state, source.ref.commit);
  system::GitRepository repository =
      system::GitRepository::create_temporary(prepare_cache_directory(cache_directory));
  if (source.is_stored) {
    // It has no parent, but a shallow clone does not know that.
    repository.copy_commit(forge.fetch_commit(Repo::state, source.ref.commit), source.ref.commit);
  } else {
    fetch_remote_commit(repository, get_source_remote(profile, source.ref.repository), source.ref.commit,
                        depth);
  }
  return repository;
}

}  // namespace referee::registry
