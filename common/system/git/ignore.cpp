#include "system/git/ignore.hpp"

#include <unistd.h>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/fs/directory.hpp"
#include "system/process/program.hpp"

namespace referee::system {
namespace {

using PathSet = std::set<std::string>;

struct WorkTree {
  Path root;
  Path git_directory;
};

// The repository's configuration is untrusted. Of the commands that it can name, `ls-files` and
// `check-ignore` can reach only the file system monitor, hooks and a partial clone's fetch, which are all
// disabled here. The user's own configuration is read, for `core.excludesFile`.
ProgramResult run_read_only_git(const Path& directory, const std::vector<std::string>& arguments,
                                std::string_view input = "") {
  constexpr double kTimeoutSeconds = 300;
  Program git{.command = {"git", "--no-pager", "--no-optional-locks", "-c", "core.fsmonitor=", "-c",
                          "core.hooksPath=/dev/null"},
              .environment = inherit_variables({"PATH", "HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"}),
              .directory = directory,
              .input = input,
              .timeout_seconds = kTimeoutSeconds};
  git.command.append_range(arguments);
  git.environment.insert(git.environment.end(), {"LC_ALL=C", "GIT_ALLOW_PROTOCOL=", "GIT_NO_LAZY_FETCH=1"});
  return run_program(git);
}

// Returns the NUL-terminated paths that the command prints. An explicit --git-dir is exempt from Git's
// ownership check, so the rules of a repository that another account owns apply too.
PathSet query_paths(const WorkTree& tree, std::vector<std::string> arguments, std::string_view input = "") {
  const std::string subcommand = arguments.front();
  arguments.insert(arguments.begin(),
                   {"--git-dir=" + tree.git_directory.native(), "--work-tree=" + tree.root.native()});
  const ProgramResult result = run_read_only_git(tree.root, arguments, input);
  // check-ignore exits 1 if no path is ignored.
  if (result.exit_code != 0 && result.exit_code != 1) {
    throw make_setup_error(
        "source.git_failed",
        fmt::format("`git {}` failed in {}, so the ignored files are unknown", subcommand,
                    tree.root.native()),
        "repair the repository until `git status` works, or submit a commit as PATH@COMMIT")
        .with_evidence(truncate_utf8(trim(result.stderr_text), 1000));
  }
  PathSet paths;
  for (const auto path : split(result.stdout_text, '\0')) {
    if (!path.empty()) paths.emplace(path);
  }
  return paths;
}

std::optional<WorkTree> find_work_tree_at(const Path& directory) {
  const Path git_directory = directory / ".git";
  std::error_code inaccessible;
  if (!exists(git_directory, inaccessible)) return std::nullopt;
  // An unreadable repository is still one, so that the query fails instead of dropping its rules.
  const bool is_repository =
      access(git_directory.c_str(), R_OK) != 0 ||
      run_read_only_git("/", {"rev-parse", "--resolve-git-dir", git_directory}).exit_code == 0;
  return is_repository ? std::optional(WorkTree{directory, git_directory}) : std::nullopt;
}

// Returns the entries of `directories`. All paths are relative to `root` and start with `./`, which keeps Git
// from reading a leading colon as pathspec magic.
std::vector<std::string> list_children(const Path& root, std::span<const std::string> directories) {
  std::vector<std::string> children;
  for (const auto& directory : directories) {
    std::error_code unreadable;  // reported when the source is listed
    for (const auto& entry : std::filesystem::directory_iterator(root / directory, unreadable)) {
      if (entry.path().filename() != ".git") children.push_back(Path(directory) / entry.path().filename());
    }
  }
  return children;
}

bool is_or_contains_tracked(const PathSet& tracked, const std::string& path) {
  const auto next = tracked.lower_bound(path + "/");
  return tracked.contains(path) || (next != tracked.end() && next->starts_with(path + "/"));
}

// Appends the ignored paths under `directory` to `ignored`, with one query for each level of depth.
void collect_ignored_paths(const WorkTree& tree, const Path& directory, std::vector<Path>& ignored) {
  const PathSet tracked = query_paths(tree, {"ls-files", "-z", "--cached"});
  std::vector<std::string> level{directory == tree.root ? Path(".")
                                                        : "." / directory.lexically_relative(tree.root)};
  while (!level.empty()) {
    const auto children = list_children(tree.root, level);
    // With the index, check-ignore would scan all of it for each path.
    const PathSet matched =
        query_paths(tree, {"check-ignore", "-z", "--stdin", "--no-index"}, join(children, {"\0", 1}));
    level.clear();
    for (const auto& child : children) {
      const std::string relative_path = child.substr(2);
      const Path path = tree.root / relative_path;
      if (matched.contains(child) && !is_or_contains_tracked(tracked, relative_path)) {
        ignored.push_back(path);
      } else if (std::error_code inaccessible; is_directory(symlink_status(path, inaccessible))) {
        const auto nested = find_work_tree_at(path);
        nested ? collect_ignored_paths(*nested, path, ignored) : level.push_back(child);
      }
    }
  }
}

// Writes the minimal layout that gitrepository-layout(5) requires into the empty directory `git_directory`.
void create_empty_repository(const Path& git_directory) {
  for (const auto* name : {"objects", "refs"}) create_directory(git_directory / name);
  write_new_file(git_directory / "HEAD", "ref: refs/heads/main\n", Durability::process_crash);
}

}  // namespace

std::set<std::string> find_ignored_paths(const Path& directory, RepositorySearch search,
                                         const Path& temporary_parent) {
  auto tree = find_work_tree_at(directory);
  for (Path parent = directory; !tree && search == RepositorySearch::include_parents && parent != "/";) {
    parent = parent.parent_path();
    tree = find_work_tree_at(parent);
  }
  std::optional<TemporaryDirectory> empty_repository;
  if (!tree) {
    tree = {directory, empty_repository.emplace(temporary_parent).get_path()};
    create_empty_repository(tree->git_directory);
  }
  std::vector<Path> ignored;
  collect_ignored_paths(*tree, directory, ignored);
  PathSet relative_paths;
  for (const Path& path : ignored) relative_paths.insert(path.lexically_relative(directory));
  return relative_paths;
}

}  // namespace referee::system
