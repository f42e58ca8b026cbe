#include "provenance/manifest/admission.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/base/instant.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/fs/cache.hpp"
#include "core/hash/sha256.hpp"
#include "core/tree/inventory.hpp"

namespace referee::provenance {
namespace {

constexpr std::string_view kManifest = "SHA256SUMS";
// tools/install/seal.sh lists the same.
constexpr auto kManifestRoots =
    std::to_array<std::string_view>({"COMMIT", "pipelines", "policies", "referee", "tools", "web"});

Error make_drift_error(std::string summary) {
  return make_setup_error("build.drift", std::move(summary),
                          "install referee again; in a checkout, make the change there and run `make`");
}

std::string read_build_file(const Directory& root, std::string_view name) {
  const Fd file = root.try_open_file(RelativePath(name));
  if (!file)
    throw make_drift_error(fmt::format("{} is missing or is a link", (root.get_path() / name).native()));
  return read_all(file, name, kMaxDocumentBytes);
}

std::map<std::string, Digest> parse_manifest(std::string_view manifest) {
  constexpr std::size_t kDigits = 64;
  std::map<std::string, Digest> files;
  for (const auto line : split(trim(manifest), '\n')) {
    const auto digest = Digest::parse(line.substr(0, kDigits));
    if (!digest || line.size() <= kDigits + 2)
      throw make_drift_error(
          fmt::format("{} is damaged: cannot parse the line `{:.100}`", kManifest, to_utf8(line)));
    files.emplace(line.substr(kDigits + 2), *digest);
  }
  return files;
}

std::vector<DirectoryEntry> list_build_files(const Directory& root) {
  std::vector<DirectoryEntry> entries;
  root.walk([&](const DirectoryEntry& entry) {
    if (!std::ranges::contains(kManifestRoots, std::string_view(entry.path).substr(0, entry.path.find('/'))))
      return false;
    // Subdirectories of tools/ contain a build's object files, and no commands.
    if (entry.kind == EntryKind::directory) return !entry.path.starts_with("tools/");
    entries.push_back(entry);
    return false;
  });
  return entries;
}

void require_manifest_match(const Directory& root, std::span<const DirectoryEntry> entries,
                            std::map<std::string, Digest> listed) {
  std::vector<std::string> violations;
  Inventory present;
  for (const auto& entry : entries) {
    if (entry.kind == EntryKind::file && listed.contains(entry.path)) {
      present.files.push_back({.path = RelativePath(entry.path)});
      const bool is_command = (entry.path.starts_with("tools/") || entry.path.starts_with("pipelines/")) &&
                              !entry.path.contains(".");
      if (is_command && !entry.executable) violations.push_back(entry.path + " is not executable");
      continue;
    }
    violations.push_back(entry.path + (entry.kind == EntryKind::link ? " is a link" : " was added"));
    listed.erase(entry.path);
  }
  hash_files(root, present);
  for (const auto& file : present.files) {
    if (listed.extract(file.path.str()).mapped() != file.sha256)
      violations.push_back(file.path.str() + " was changed");
  }
  for (const auto& name : get_keys(listed)) violations.push_back(name + " is missing");
  if (!violations.empty())
    throw make_drift_error(fmt::format("{} is not as it was built: {}", root.get_path().native(),
                                       format_truncated_list(violations)));
}

// Hashing every tool takes longer than most commands. So, like Git's index, this stores the inode, size and
// ctime that the files had when they last matched. No program can set a ctime.
class StatCache {
 public:
  StatCache(const Digest& manifest, std::span<const DirectoryEntry> entries, Instant scan_time)
      : fingerprint_(manifest.str()) {
    // A second change within the resolution of ctime would go undetected, so recent files are not cached.
    constexpr std::int64_t kMinAgeSeconds = 2;
    for (const auto& entry : entries) {
      fmt::format_to(std::back_inserter(fingerprint_), "\n{} {} {} {}.{}", entry.path, entry.inode,
                     entry.bytes, entry.change_time.tv_sec, entry.change_time.tv_nsec);
      is_cacheable_ =
          is_cacheable_ && entry.change_time.tv_sec + kMinAgeSeconds < scan_time.to_unix_seconds();
    }
  }

  [[nodiscard]] bool is_current() const {
    try {
      return exists(get_cache_file()) && read_file(get_cache_file(), kMaxDocumentBytes) == fingerprint_;
    } catch (const std::exception&) {
      return false;
    }
  }

  void store() const {
    if (!is_cacheable_) return;
    try {
      create_directories(get_cache_file().parent_path());
      publish_file(get_cache_file(), fingerprint_);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): with no cache, each run hashes
    }
  }

 private:
  static Path get_cache_file() {
    return get_cache_directory("admitted") / compute_sha256(get_product_root().native()).str();
  }

  std::string fingerprint_;
  bool is_cacheable_ = true;
};

void require_pinned(const Digest& digest) {
  if (const auto pin = get_environment_variable("REFEREE_BUILD_SHA256");
      pin && to_lower(trim(*pin)) != digest.str())
    throw make_setup_error("build.not_pinned", "this is not the build that REFEREE_BUILD_SHA256 names",
                           "install that build, or review this one and pin it")
        .with_evidence(fmt::format("pinned: {}\nfound:  {}", *pin, digest));
  if (get_admitted_build().value_or(digest) != digest)
    throw make_setup_error("build.replaced",
                           fmt::format("another build, {}, was installed while referee was running", digest),
                           "start it again");
}

}  // namespace

Digest admit_build(RehashPolicy rehash) {
  const Directory root(get_product_root());
  const std::string manifest = read_build_file(root, kManifest);
  Digest digest = compute_sha256(manifest);
  require_pinned(digest);
  const Instant scan_time = Instant::now();
  const auto entries = list_build_files(root);
  const StatCache stat_cache(digest, entries, scan_time);
  if (rehash == RehashPolicy::always || !stat_cache.is_current()) {
    require_manifest_match(root, entries, parse_manifest(manifest));
    stat_cache.store();
  }
  setenv(kAdmittedVariable, digest.str().c_str(), 1);
  return digest;
}

std::optional<Digest> get_admitted_build() {
  return Digest::parse(get_environment_variable(kAdmittedVariable).value_or(""));
}

BuildRecord describe_build() {
  const Directory root(get_product_root());
  const std::string manifest = read_build_file(root, kManifest);
  const Digest digest = compute_sha256(manifest);
  const std::string commit_source(trim(read_build_file(root, "COMMIT.source")));
  if (!std::ranges::contains(std::array{"REFEREE_COMMIT", "git archive", "git checkout", "nothing"},
                             commit_source))
    throw make_drift_error(
        fmt::format("COMMIT.source is damaged: it contains `{:.100}`", to_utf8(commit_source)));
  return {.build = {.version = REFEREE_VERSION,
                    .commit = get_source_commit(),
                    .commit_known_by = commit_source,
                    .manifest_sha256 = digest,
                    .admitted = get_admitted_build() == digest},
          .files = parse_manifest(manifest)};
}

}  // namespace referee::provenance
