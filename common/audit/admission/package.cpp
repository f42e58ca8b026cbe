#include "audit/admission/package.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <fstream>

#include "audit/peerproof/bundle.hpp"
#include "audit/schema/request.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/tree/lfs.hpp"
#include "languages/scripts/policy.hpp"
#include "paper/formats/read_paper.hpp"
#include "provenance/exclusion/policy.hpp"
#include "system/git/ignore.hpp"

namespace referee::audit {
namespace {

// Version control, Lake's builds, packets and registries are no part of a source, and may hold secrets or
// private reviews.
bool is_tool_metadata(const Directory& source, const DirectoryEntry& entry, const Path& work_directory) {
  const auto name = get_base_name(entry.path);
  if (name == ".git") return true;
  if (entry.kind != EntryKind::directory) return false;
  return name == ".referee" || name == ".referee-paths" || name == ".lake" ||
         source.get_path() / entry.path == work_directory ||
         source.contains(fmt::format("{}/{}", entry.path, provenance::PacketMarker::kFile)) ||
         source.contains(fmt::format("{}/{}", entry.path, kRegistryMarkerFile));
}

// A submission is published, so it excludes what `git add` would. A commit has only tracked files.
std::set<std::string> find_unpublished_paths(const provenance::Stage& stage, const AuditRequest& request,
                                             const Directory& source) {
  if (!request.intake || request.commit) return {};
  // An archive is unpacked in the work directory, whose enclosing repository is unrelated to it.
  const auto search = is_directory(Path(request.source)) ? system::RepositorySearch::include_parents
                                                         : system::RepositorySearch::directory_only;
  return system::find_ignored_paths(canonical(source.get_path()), search, stage.get_path());
}

Inventory list_package(const provenance::Stage& stage, const AuditRequest& request, const Directory& source,
                       std::string_view supplied_claims) {
  if (source.contains(std::string(kRegistryMarkerFile))) {
    throw make_setup_error("source.is_registry", request.source + " is a registry",
                           "move the study to a separate directory");
  }
  const auto unpublished = find_unpublished_paths(stage, request, source);
  const Path work_directory = canonical(stage.get_path()).parent_path();
  // The inventory's `skipped` is published, so ignored paths are named only on stderr.
  std::set<std::string> ignored;
  const auto exclude = [&](const DirectoryEntry& entry) -> std::optional<std::string> {
    if (is_tool_metadata(source, entry, work_directory)) return "";
    if (!unpublished.contains(entry.path)) return std::nullopt;
    ignored.insert(entry.path);
    return "";
  };
  Inventory inventory =
      provenance::list_admitted_files(source, request.source_limits, exclude, supplied_claims);
  if (ignored.empty()) return inventory;
  if (inventory.files.empty()) {
    throw make_input_error(
        "source.all_ignored", fmt::format("Git ignores every file in {}", request.source),
        "track the files to publish with `git add --force`, or move the directory out of the repository");
  }
  log_message("admit-case: left out, because Git ignores them: " +
              format_truncated_list(std::vector(std::from_range, ignored), 100));
  return inventory;
}

// Every exclusion by the admission policy is named. The timeline has only the first few skipped entries.
void report_skipped(provenance::Stage& stage, std::span<const SkippedEntry> skipped) {
  constexpr std::size_t kMaxEvents = 10;
  for (std::size_t index = 0; index < skipped.size(); ++index) {
    const SkippedEntry& entry = skipped[index];
    if (index < kMaxEvents) {
      stage.log_event("Left out " + entry.path, entry.reason, provenance::EventStatus::warning);
    } else if (provenance::is_excluded_by_policy(entry)) {
      log_message(fmt::format("admit-case: Left out {}: {}", entry.path, entry.reason));
    }
  }
}

// Reads a file that an option names, which is copied into the packet.
std::string read_option_file(const std::string& path, std::uint64_t max_bytes) {
  std::string content = read_file(path, max_bytes);
  provenance::require_admissible(path, content);
  return content;
}

void complete_submission(const Directory& copy, FileMap added, Inventory& inventory) {
  // Git cannot hold an empty directory, and a script may need one for its output.
  for (const auto& directory : inventory.empty_directories) added[directory.str() + "/.gitkeep"];
  if (added.empty()) return;
  for (const auto& name : get_keys(added)) remove_tree(copy.get_path() / name);
  write_files(copy, added);
  auto skipped = std::move(inventory.skipped);
  inventory = make_inventory(copy);
  inventory.skipped = std::move(skipped);
}

std::string read_system_name() {
  constexpr std::string_view kKey = "PRETTY_NAME=";
  std::ifstream release("/etc/os-release");
  for (std::string line; std::getline(release, line);) {
    if (line.starts_with(kKey)) return replace_all(line.substr(kKey.size()), "\"", "");
  }
  return "Linux";
}

Platform describe_platform(const Inventory& inventory) {
  constexpr std::size_t kMaxLockfileCount = 100;
  utsname names{};
  uname(&names);
  Platform platform{.system = read_system_name(),
                    .kernel = fmt::format("{} {}", names.sysname, names.release),
                    .architecture = names.machine,
                    .referee = std::string(get_build_id())};
  const languages::RunPolicy policy = languages::RunPolicy::load_default();
  for (const auto& file : inventory.files) {
    if (platform.lockfiles.size() < kMaxLockfileCount &&
        std::ranges::contains(policy.lockfiles, get_base_name(file.path.str()))) {
      platform.lockfiles.push_back({.name = file.path.str(), .sha256 = file.sha256});
    }
  }
  return platform;
}

void warn_about_lfs_pointers(provenance::Stage& stage, const Directory& source, const Inventory& inventory) {
  const auto paths =
      find_lfs_pointers(Tree(source.get_path(), "source/", inventory, [](const auto&, const auto&) {}));
  if (paths.empty()) return;
  stage.log_event(
      fmt::format("Found {} instead of file content", format_count(paths.size(), "Git LFS pointer")),
      format_truncated_list(paths) +
          ". Run `git lfs pull` in a clone of the repository, and use that clone's files.",
      provenance::EventStatus::warning);
}

// Stores the files that a LaTeX paper includes. Parsing LaTeX starts no program.
void store_includes(provenance::Stage& stage, const AuditRequest& request, const Path& paper,
                    std::string_view bytes) {
  if (!paper::has_latex_extension(paper.native()) || bytes.starts_with("%PDF-")) return;
  const paper::IncludeLoader load_include = paper::make_disk_include_loader(
      paper, {paper.parent_path(), request.source.empty() ? paper.parent_path() : Path(request.source)});
  Json included = Json::make_object();
  paper::read_paper(paper.filename(), bytes, [&](const std::string& name) {
    auto text = load_include(name);
    if (text) provenance::require_admissible(name, *text);
    if (text && is_utf8(*text) && is_utf8(name)) included.set(name, *text);
    return text;
  });
  stage.write_file(kSuppliedIncludesFile, write_json(included));
}

}  // namespace

void admit_package(provenance::Stage& stage, const SourceUnpacker& unpack_source) {
  const auto request = stage.load<AuditRequest>();
  if (request.source.starts_with('<')) {
    throw make_setup_error(
        "usage.not_found", fmt::format("the path of {} is not recorded here", request.source),
        "run admit-case on the packet in the work directory that it was made in, or start a new audit");
  }
  FileMap supplied_files;
  const std::string supplied_claims =
      request.claims ? read_option_file(*request.claims, kMaxDocumentBytes) : "";
  if (request.claims)
    stage.write_file(kSuppliedClaimsFile,
                     supplied_files[std::string(kSubmittedClaimsFile)] = supplied_claims);
  if (request.paper) {
    const std::string& bytes = supplied_files[get_submitted_paper_path(*request.paper)] =
        read_option_file(*request.paper, paper::kMaxPaperBytes);
    stage.write_file(kSuppliedPaperFile, bytes);
    store_includes(stage, request, *request.paper, bytes);
  }
  if (request.source.empty()) return stage.write_tree("source", FileMap());
  if (request.intake && !supplied_files.empty())
    log_message("admit-case: added, and to be published with the source: " +
                format_truncated_list(get_keys(supplied_files)));

  std::optional<TemporaryDirectory> unpacked;
  const auto [root, skipped_entries] =
      request.commit || !is_directory(Path(request.source))
          ? unpack_source(stage, request, Directory(unpacked.emplace(stage.get_path()).get_path()))
          : UnpackedSource{.root = request.source};
  const Directory source(root);
  Inventory inventory = list_package(stage, request, source, supplied_claims);
  inventory.skipped.append_range(skipped_entries);
  if (request.project_path && !source.contains(request.project_path->str()))
    throw make_setup_error("usage.not_found",
                           fmt::format("--project-path {} is not in the package", *request.project_path),
                           "give a path relative to SOURCE");
  std::optional<TemporaryDirectory> contents;
  if (request.intake || unpacked || inventory.get_total_bytes() <= request.max_copy_bytes) {
    const Directory copy(contents.emplace(stage.get_path()).get_path());
    hash_files(source, inventory, &copy);
    if (request.intake) complete_submission(copy, std::move(supplied_files), inventory);
  } else {
    hash_files(source, inventory);
    inventory.location = request.source;
  }

  if (request.bundle) {
    std::string bytes = read_file(*request.bundle, kMaxDocumentBytes);
    peerproof::verify_bundle_files(peerproof::parse_bundle(bytes), source, inventory);
    stage.write_file(kSuppliedBundleFile, std::move(bytes));
  }
  stage.log_event(fmt::format("Pinned {}, {}", format_count(inventory.files.size(), "file"),
                              format_bytes(inventory.get_total_bytes())));
  report_skipped(stage, inventory.skipped);
  warn_about_lfs_pointers(stage, Directory(contents ? contents->get_path() : root), inventory);
  stage.save(describe_platform(inventory));
  stage.write_tree("source", inventory, std::move(contents));
}

}  // namespace referee::audit
