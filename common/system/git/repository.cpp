#include "system/git/repository.hpp"

#include <git2.h>
#include <sys/file.h>

#include <chrono>
#include <thread>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"

#include "system/git/transport.hpp"

namespace referee::system {
namespace {

using namespace std::chrono_literals;

void check_status(int status, std::string_view action) {
  if (status >= 0) return;
  const git_error* last_error = git_error_last();
  if (last_error != nullptr) throw_if_disk_full(last_error->message);
  throw make_setup_error("git.failed",
                         fmt::format("Git could not {}: {}", action,
                                     last_error != nullptr ? last_error->message : "no reason given"),
                         "check the registry's directory, its permissions and the free disk space");
}

void initialize_libgit2() {
  [[maybe_unused]] static const bool started = [] {
    check_status(git_libgit2_init(), "start");
    for (const auto level : {GIT_CONFIG_LEVEL_SYSTEM, GIT_CONFIG_LEVEL_XDG, GIT_CONFIG_LEVEL_GLOBAL}) {
      check_status(git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, level, ""), "start");
    }
    // Otherwise a power loss could leave a ref that points to an object that was never written.
    check_status(git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 1), "start");
    // Otherwise a tree with many submissions would be parsed again for each of them.
    check_status(git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_TREE, std::size_t{128} << 20),
                 "start");
    // In a partial clone, a new tree refers to blobs that have not been fetched.
    check_status(git_libgit2_opts(GIT_OPT_ENABLE_STRICT_OBJECT_CREATION, 0), "start");
    return true;
  }();
}

template <class Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

// Calls a libgit2 function whose first parameter receives an object that `release` frees.
template <class Object, class Function, class... Arguments>
Owned<Object> acquire(void (*release)(Object*), std::string_view action, const Function& function,
                      Arguments... arguments) {
  Object* object = nullptr;
  check_status(function(&object, arguments...), action);
  return {object, release};
}

git_oid to_oid(const CommitId& id) {
  git_oid oid{};
  check_status(git_oid_fromstr(&oid, id.str().c_str()), "read an object id");
  return oid;
}

CommitId to_commit_id(const git_oid* oid) { return CommitId(git_oid_tostr_s(oid)); }

Owned<git_commit> find_commit(git_repository* repository, const CommitId& id) {
  const git_oid oid = to_oid(id);
  return acquire(git_commit_free, "read the commit " + id.str(), git_commit_lookup, repository, &oid);
}

Owned<git_tree> find_tree(git_repository* repository, const git_oid* oid) {
  return acquire(git_tree_free, "read a tree", git_tree_lookup, repository, oid);
}

Owned<git_tree> get_commit_tree(git_repository* repository, const CommitId& commit) {
  return find_tree(repository, git_commit_tree_id(find_commit(repository, commit).get()));
}

// Returns null if `path` is absent.
Owned<git_tree_entry> find_entry(git_repository* repository, const CommitId& commit,
                                 const RelativePath& path) {
  git_tree_entry* entry = nullptr;
  const int status =
      git_tree_entry_bypath(&entry, get_commit_tree(repository, commit).get(), path.str().c_str());
  if (status != GIT_ENOTFOUND ||
      !std::string_view(git_error_last()->message).contains("does not exist in the given tree"))
    check_status(status, "read " + path.str());
  return {entry, git_tree_entry_free};
}

using EntryVisitor = std::function<void(const std::string& path, const git_tree_entry* entry)>;

// Visits the entries of `tree` that differ from `before`, so the cost is proportional to the change.
void walk_changed_entries(git_repository* repository, const git_tree* tree, const git_tree* before,
                          const std::string& prefix, const EntryVisitor& visit) {
  constexpr std::size_t kMaxPathBytes = 4096;
  if (prefix.size() > kMaxPathBytes)
    throw make_input_error("source.too_deep",
                           fmt::format("the commit has a directory path of more than {} bytes: {}",
                                       kMaxPathBytes, truncate_utf8(prefix, 100)),
                           "flatten them");
  for (std::size_t i = 0; i < git_tree_entrycount(tree); ++i) {
    const git_tree_entry* entry = git_tree_entry_byindex(tree, i);
    const git_tree_entry* previous =
        before != nullptr ? git_tree_entry_byname(before, git_tree_entry_name(entry)) : nullptr;
    if (previous != nullptr && git_oid_equal(git_tree_entry_id(previous), git_tree_entry_id(entry)) != 0 &&
        git_tree_entry_filemode(previous) == git_tree_entry_filemode(entry))
      continue;
    const std::string path = prefix + git_tree_entry_name(entry);
    visit(path, entry);
    if (git_tree_entry_type(entry) != GIT_OBJECT_TREE) continue;
    const bool was_tree = previous != nullptr && git_tree_entry_type(previous) == GIT_OBJECT_TREE;
    walk_changed_entries(repository, find_tree(repository, git_tree_entry_id(entry)).get(),
                         was_tree ? find_tree(repository, git_tree_entry_id(previous)).get() : nullptr,
                         path + '/', visit);
  }
}

bool is_executable(const git_tree_entry* entry) {
  return git_tree_entry_filemode(entry) == GIT_FILEMODE_BLOB_EXECUTABLE;
}

std::shared_ptr<git_repository> open_bare(const Path& path) {
  initialize_libgit2();
  return acquire(git_repository_free, "open " + path.native(), git_repository_open_bare, path.c_str());
}

int try_move_ref(git_repository* repository, const std::string& name, const std::optional<CommitId>& expected,
                 const std::optional<CommitId>& target) {
  git_reference* reference = nullptr;
  const git_oid previous = expected ? to_oid(*expected) : git_oid{};
  int status = 0;
  if (target) {
    const git_oid next = to_oid(*target);
    status = git_reference_create_matching(&reference, repository, name.c_str(), &next, expected ? 1 : 0,
                                           expected ? &previous : nullptr, nullptr);
  } else if (status = git_reference_lookup(&reference, repository, name.c_str()); status == 0) {
    status = git_oid_equal(git_reference_target(reference), &previous) != 0 ? git_reference_delete(reference)
                                                                            : GIT_EMODIFIED;
  }
  git_reference_free(reference);
  return status;
}

}  // namespace

GitRepository GitRepository::create(const Path& path) {
  initialize_libgit2();
  git_repository_init_options options = GIT_REPOSITORY_INIT_OPTIONS_INIT;
  options.flags = GIT_REPOSITORY_INIT_BARE | GIT_REPOSITORY_INIT_MKDIR | GIT_REPOSITORY_INIT_NO_REINIT;
  options.initial_head = "main";
  acquire(git_repository_free, "create " + path.native(), git_repository_init_ext, path.c_str(), &options);
  return GitRepository(path);
}

GitRepository GitRepository::create_temporary(const Path& parent) {
  auto temporary_directory = std::make_shared<TemporaryDirectory>(parent);
  GitRepository repository = create(temporary_directory->get_path());
  repository.temporary_directory_ = std::move(temporary_directory);
  return repository;
}

GitRepository::GitRepository(const Path& path)
    : path_(absolute(is_directory(path / ".git") ? path / ".git" : path)), repository_(open_bare(path_)) {}

BlobId compute_blob_id(std::string_view bytes) {
  initialize_libgit2();
  git_oid oid{};
  check_status(git_odb_hash(&oid, bytes.data(), bytes.size(), GIT_OBJECT_BLOB), "hash a file");
  return to_commit_id(&oid);
}

bool GitRepository::has_object(const CommitId& object) const {
  const git_oid oid = to_oid(object);
  return git_odb_exists_ext(
             acquire(git_odb_free, "open objects", git_repository_odb, repository_.get()).get(), &oid,
             GIT_ODB_LOOKUP_NO_REFRESH) != 0;
}

std::optional<CommitId> GitRepository::resolve_commit(const std::string& name) const {
  git_object* found = nullptr;
  const int status = git_revparse_single(&found, repository_.get(), name.c_str());
  const Owned<git_object> object(found, git_object_free);
  if (status == GIT_ENOTFOUND || status == GIT_EINVALIDSPEC) return std::nullopt;
  check_status(status, "resolve " + name);
  return to_commit_id(git_object_id(
      acquire(git_object_free, "resolve " + name, git_object_peel, object.get(), GIT_OBJECT_COMMIT).get()));
}

std::optional<CommitId> GitRepository::get_parent(const CommitId& commit) const {
  const auto child = find_commit(repository_.get(), commit);
  const git_oid* parent = git_commit_parent_id(child.get(), 0);
  return parent != nullptr ? std::optional(to_commit_id(parent)) : std::nullopt;
}

Instant GitRepository::get_commit_time(const CommitId& commit) const {
  return Instant::from_unix_seconds(git_commit_time(find_commit(repository_.get(), commit).get()));
}

std::optional<BlobId> GitRepository::find_blob(const CommitId& commit, const RelativePath& path) const {
  const auto entry = find_entry(repository_.get(), commit, path);
  return entry ? std::optional(to_commit_id(git_tree_entry_id(entry.get()))) : std::nullopt;
}

std::string GitRepository::read_blob(const BlobId& blob) const {
  const git_oid oid = to_oid(blob);
  const auto object =
      acquire(git_blob_free, "read the file " + blob.str(), git_blob_lookup, repository_.get(), &oid);
  return {static_cast<const char*>(git_blob_rawcontent(object.get())), git_blob_rawsize(object.get())};
}

std::vector<std::string> GitRepository::list_directory(const CommitId& commit,
                                                       const RelativePath& directory) const {
  const auto entry = find_entry(repository_.get(), commit, directory);
  if (!entry) return {};
  const auto tree = find_tree(repository_.get(), git_tree_entry_id(entry.get()));
  std::vector<std::string> names(git_tree_entrycount(tree.get()));
  for (std::size_t i = 0; i < names.size(); ++i)
    names[i] = git_tree_entry_name(git_tree_entry_byindex(tree.get(), i));
  return names;
}

std::vector<GitDifference> GitRepository::list_differences(const CommitId& commit) const {
  const auto parent = get_parent(commit);
  const auto after = get_commit_tree(repository_.get(), commit);
  const auto before =
      parent ? get_commit_tree(repository_.get(), *parent) : Owned<git_tree>(nullptr, git_tree_free);
  std::map<std::string, GitDifference> found;
  walk_changed_entries(repository_.get(), after.get(), before.get(), "",
                       [&](const std::string& path, const git_tree_entry* entry) {
                         if (git_tree_entry_type(entry) == GIT_OBJECT_TREE) return;
                         found[path] = {.after = to_commit_id(git_tree_entry_id(entry)),
                                        .is_plain_file = git_tree_entry_filemode(entry) == GIT_FILEMODE_BLOB};
                       });
  if (before) {
    walk_changed_entries(repository_.get(), before.get(), after.get(), "",
                         [&](const std::string& path, const git_tree_entry* entry) {
                           if (git_tree_entry_type(entry) != GIT_OBJECT_TREE)
                             found[path].before = to_commit_id(git_tree_entry_id(entry));
                         });
  }
  std::vector<GitDifference> listed;
  for (auto& [path, difference] : found) listed.emplace_back(std::move(difference)).path = path;
  return listed;
}

std::vector<SkippedEntry> GitRepository::check_out(const CommitId& commit, const Directory& target,
                                                   const TreeLimits& limits) const {
  std::vector<SkippedEntry> skipped;
  std::uint64_t entry_count = 0;
  std::uint64_t bytes = 0;
  walk_changed_entries(
      repository_.get(), get_commit_tree(repository_.get(), commit).get(), nullptr, "",
      [&](const std::string& path, const git_tree_entry* entry) {
        limits.check_totals(++entry_count, bytes);
        if (git_tree_entry_type(entry) == GIT_OBJECT_TREE) return;
        if (git_tree_entry_filemode(entry) != GIT_FILEMODE_BLOB && !is_executable(entry)) {
          skipped.push_back(
              {to_utf8(path), "it is a symbolic link or a submodule, and those are never followed"});
          return;
        }
        const std::string content = read_blob(to_commit_id(git_tree_entry_id(entry)));
        limits.check_totals(entry_count, bytes += content.size());
        write_all(target.create_file(RelativePath(path), is_executable(entry)).get(), content, path);
      });
  return skipped;
}

BlobId GitRepository::store(std::string_view bytes) const {
  git_oid oid{};
  check_status(git_blob_create_from_buffer(&oid, repository_.get(), bytes.data(), bytes.size()),
               "store a file");
  return to_commit_id(&oid);
}

std::vector<GitFile> GitRepository::store(const FileMap& files) const {
  std::vector<GitFile> stored;
  for (const auto& [path, bytes] : files)
    stored.push_back({.path = RelativePath(path), .blob = store(bytes)});
  return stored;
}

CommitId GitRepository::create_commit(const std::optional<CommitId>& parent, std::span<const GitFile> files,
                                      const std::string& message, Instant time,
                                      const GitAuthor& author) const {
  std::vector<git_tree_update> updates;
  for (const auto& file : files) {
    updates.push_back({.action = GIT_TREE_UPDATE_UPSERT,
                       .id = to_oid(file.blob),
                       .filemode = file.executable ? GIT_FILEMODE_BLOB_EXECUTABLE : GIT_FILEMODE_BLOB,
                       .path = file.path.str().c_str()});
  }
  git_oid oid{};
  check_status(git_tree_create_updated(&oid, repository_.get(),
                                       parent ? get_commit_tree(repository_.get(), *parent).get() : nullptr,
                                       updates.size(), updates.data()),
               "build a tree");
  const auto tree = find_tree(repository_.get(), &oid);
  const auto signature = acquire(git_signature_free, "sign a commit", git_signature_new, author.name.c_str(),
                                 author.email.c_str(), time.to_unix_seconds(), 0);
  const auto previous =
      parent ? find_commit(repository_.get(), *parent) : Owned<git_commit>(nullptr, git_commit_free);
  check_status(
      git_commit_create_v(&oid, repository_.get(), nullptr, signature.get(), signature.get(), nullptr,
                          (message + "\n").c_str(), tree.get(), parent ? 1 : 0, previous.get()),
      "commit");
  return to_commit_id(&oid);
}

void GitRepository::copy_commit(const GitRepository& from, const CommitId& commit) const {
  const auto source = acquire(git_odb_free, "open objects", git_repository_odb, from.repository_.get());
  const auto target = acquire(git_odb_free, "open objects", git_repository_odb, repository_.get());
  const auto copy = [&](const git_oid* oid) {
    if (git_odb_exists(target.get(), oid) != 0) return;
    const auto object = acquire(git_odb_object_free, "read an object", git_odb_read, source.get(), oid);
    git_oid written{};
    check_status(git_odb_write(&written, target.get(), git_odb_object_data(object.get()),
                               git_odb_object_size(object.get()), git_odb_object_type(object.get())),
                 "copy an object");
  };
  const auto tree = get_commit_tree(from.repository_.get(), commit);
  walk_changed_entries(from.repository_.get(), tree.get(), nullptr, "",
                       [&](const std::string& /*path*/, const git_tree_entry* entry) {
                         if (git_tree_entry_type(entry) != GIT_OBJECT_COMMIT) copy(git_tree_entry_id(entry));
                       });
  copy(git_tree_id(tree.get()));
  const git_oid oid = to_oid(commit);
  copy(&oid);
}

bool GitRepository::move_ref(const std::string& name, const std::optional<CommitId>& expected,
                             const std::optional<CommitId>& target) const {
  // Git's .lock file survives a killed writer, but flock does not. So a .lock file that persists while this
  // flock is held is stale: no referee process owns it, and the `git` program holds one only briefly.
  const Directory lock_directory(path_);
  const auto start = std::chrono::steady_clock::now();
  while (flock(lock_directory.get_descriptor().get(), LOCK_EX | LOCK_NB) != 0) {
    if (std::chrono::steady_clock::now() > start + 60s)
      throw make_retryable_error("git.busy", path_.native() + " is still locked after 60 s",
                                 "run the command again");
    std::this_thread::sleep_for(1ms);
  }
  int status = try_move_ref(repository_.get(), name, expected, target);
  for (int retry_count = 0; status == GIT_ELOCKED && retry_count <= 20; ++retry_count) {
    std::this_thread::sleep_for(100ms);
    if (retry_count == 20) remove_tree(path_ / (name + ".lock"));
    status = try_move_ref(repository_.get(), name, expected, target);
  }
  if (status == GIT_EMODIFIED || status == GIT_EEXISTS || status == GIT_ENOTFOUND) return false;
  check_status(status, "update " + name);
  return true;
}

}  // namespace referee::system
