#include "proof/project/lake_manifest.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"

namespace referee::proof {
namespace {

constexpr std::string_view kLakeManifestFile = "lake-manifest.json";
constexpr std::size_t kMaxPackages = 200;

// An item of `packages` in the manifest.
struct LakeManifestEntry {
  std::optional<std::string> name;
  std::optional<std::string> type;
  std::optional<std::string> directory;  // if `type` is "path"
  std::optional<std::string> url;
  std::optional<std::string> revision;
  std::optional<std::string> subdirectory;
  REFEREE_RECORD(JsonField("name", name), JsonField("type", type), JsonField("dir", directory),
                 JsonField("url", url), JsonField("rev", revision), JsonField("subDir", subdirectory))
};

// Maps the name of a package to its top-level modules.
using TrustedLibraries = std::map<std::string, std::vector<std::string>>;

const TrustedLibraries& get_trusted_libraries() {
  constexpr std::string_view kPolicyPath = "policies/lean/libraries.json";
  static const auto libraries = parse_record<TrustedLibraries>(
      read_file(get_product_root() / kPolicyPath, kMaxDocumentBytes), kPolicyPath);
  return libraries;
}

Error make_dependency_error(std::string_view name, std::string_view reason, std::string next_action) {
  return make_input_error("proof.bad_dependency", fmt::format("{}: `{}` {}", kLakeManifestFile, name, reason),
                          std::move(next_action));
}

LakeManifestEntry parse_manifest_entry(const Json& item) {
  try {
    return from_json<LakeManifestEntry>(item, "an item of `packages` in lake-manifest.json");
  } catch (const Error& error) {
    throw make_input_error("proof.bad_dependency", error.summary,
                           "run `lake update` and commit the manifest");
  }
}

// Returns OWNER/NAME for a GitHub URL, and any other `url` unchanged.
std::string to_repository_name(const std::string& url) {
  const Regex github_name(R"(^https://github\.com/\K[\w.-]+/[\w.-]+?(?=(\.git)?/?$))");
  return std::string(github_name.search(url).value_or(url));
}

// Returns the directory of a path dependency, relative to the root of the source.
std::string resolve_path_dependency(const LeanProject& project, const LakeManifestEntry& entry) {
  const std::string path = project.directory + entry.directory.value_or("");
  if (Path(path + "/").lexically_normal() == ".") return ".";
  if (const auto normalized = normalize_relative_path(path)) return normalized->str();
  throw make_dependency_error(
      entry.name.value_or(""),
      fmt::format("lies outside the source: its `dir` is `{}`",
                  truncate_utf8(entry.directory.value_or(""), 200)),
      "give a SOURCE that contains it, and the project's directory with --project-path");
}

}  // namespace

std::vector<LakePackage> load_lake_packages(const LeanProject& project, bool requires_https) {
  const FileRecord* file = project.find_file(kLakeManifestFile);
  if (file == nullptr) return {};
  const Json manifest = parse_json(project.source.read_document(file->path.str()), file->path.str());
  const Regex url_pattern(requires_https ? R"(^https://[\w.-]+(:\d+)?/[\w.~/%+-]+$)"
                                         : R"(^(https://[\w.-]+(:\d+)?/[\w.~/%+-]+|(file://)?/.+)$)");
  std::vector<LakePackage> packages;
  for (const auto& item : manifest["packages"].get_items()) {
    const LakeManifestEntry entry = parse_manifest_entry(item);
    const std::string name = join(split_lean_name(entry.name.value_or("")), ".");
    if (packages.size() == kMaxPackages)
      throw make_dependency_error(name, fmt::format("is past the limit of {} packages", kMaxPackages),
                                  "depend on fewer");
    if (entry.type == "path") {
      packages.push_back({.dependency = {.name = name, .path = resolve_path_dependency(project, entry)}});
      continue;
    }
    const std::string url = entry.url.value_or("");
    const auto revision = CommitId::parse(entry.revision.value_or(""));
    // The message does not quote `url`, which may contain a credential.
    if (!revision || !url_pattern.search(url)) {
      throw make_dependency_error(
          name,
          "is not pinned to a full commit at a plain https address: " +
              (revision ? "its `url` is not allowed"
                        : fmt::format("its `rev` is `{}`", truncate_utf8(entry.revision.value_or(""), 80))),
          "require it by such an address, run `lake update` and commit the manifest");
    }
    packages.push_back(
        {.dependency = {.name = name, .repository = to_repository_name(url), .revision = revision},
         .url = url,
         .subdirectory = entry.subdirectory.value_or(""),
         .lake_settings =
             select_members(item, {"name", "scope", "inherited", "configFile", "manifestFile"})});
  }
  return packages;
}

bool is_trusted_library(const std::string& package_name) {
  return get_trusted_libraries().contains(package_name);
}

std::optional<std::string> find_trusted_library(std::string_view root_module) {
  for (const auto& [name, root_modules] : get_trusted_libraries()) {
    if (std::ranges::contains(root_modules, root_module)) return name;
  }
  return std::nullopt;
}

}  // namespace referee::proof
