#include <algorithm>

#include "audit/report/row_scatter.hpp"
#include "core/base/text.hpp"
#include "core/hash/sha256.hpp"
#include "pages.hpp"
#include "registry/state/registry.hpp"
#include "system/http/encoding.hpp"

namespace referee {
namespace {

const Usage kUsage{
    .name = "site",
    .summary = "Write a registry's public site, from the main branch of its database and nothing else.",
    .example = "referee site public --registry my-registry --url https://example.org/registry/",
    .options = {{"DIR", "", "A new or empty directory, or one that this wrote before", true},
                {"--url", "URL", "Where the site will be, for the links in its feed"},
                {"--if-changed", "", "Do nothing if the database is as it was at the last run"}},
};

// Identifies the registry that owns the output directory and, after a complete run, the inputs of that run.
constexpr std::string_view kStampFile = ".referee-site";

// Returns the contents to publish for a bundle's file, or nullopt for a file type that could run scripts. A
// static host sends no Content-Security-Policy header, so each HTML page gets one in a meta element.
std::optional<std::string> sanitize_file(std::string_view path, std::string bytes) {
  constexpr std::string_view kSecurityPreamble =
      R"(<!doctype html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'self' 'unsafe-inline'; font-src 'self'; img-src 'self' data:; form-action 'none'; base-uri 'none'">)";
  if (get_lowercase_extension(path) == ".html")
    return audit::remove_row_scatters(std::move(bytes)).insert(0, kSecurityPreamble);
  return std::ranges::contains(std::array{".css", ".json", ".png", ".woff", ".woff2", ".ttf"},
                               get_lowercase_extension(path))
             ? std::optional(bytes)
             : std::nullopt;
}

struct BundleManifest {
  struct File {
    std::string path;
    REFEREE_RECORD(JsonField("path", path))
  };
  std::vector<File> files;
  REFEREE_RECORD(JsonField("files", files))
};

class SiteWriter {
 public:
  SiteWriter(const registry::Registry& registry, const registry::Database& database, Path directory)
      : database_(database),
        repository_(registry.get_forge().fetch_commit(registry::Repo::database, database.commit)),
        output_directory_(std::move(directory)) {}

  void write_file(const std::string& name, std::string_view bytes) const {
    const Path path = output_directory_ / RelativePath(name).str();
    if (exists(path) && file_size(path) == bytes.size() && read_file(path, bytes.size()) == bytes) return;
    create_directories(path.parent_path());
    publish_file(path, bytes);
    permissions(path, std::filesystem::perms::group_read | std::filesystem::perms::others_read,
                std::filesystem::perm_options::add);
  }

  [[nodiscard]] std::vector<PublicRecord> copy_records() const {
    std::vector<PublicRecord> records;
    for (const auto& name : repository_.list_directory(database_.commit, RelativePath("entries"))) {
      if (!name.ends_with(".json")) continue;
      const std::string bytes = read_database_file("entries/" + name);
      PublicRecord& record = records.emplace_back(
          parse_public_record(parse_json(bytes, name), database_.format.render_key, name));
      write_file("files/entries/" + name, bytes);
      copy_bundle(record.render_directory, "artifact");
      record.evidence_paths = copy_bundle(record.evidence_directory, "evidence");
      if (const std::string path = registry::get_signature_path(record.get_stem());
          repository_.find_blob(database_.commit, RelativePath(path))) {
        write_file("files/" + path, read_database_file(path));
        record.signature_path = path;
      }
    }
    std::ranges::sort(records, std::greater{}, [](const PublicRecord& record) {
      return std::tie(record.registered_at, record.id.str(), record.version);
    });
    return records;
  }

  [[nodiscard]] std::vector<std::string> copy_keys() const {
    std::vector<std::string> paths;
    if (database_.find_file(std::string(registry::kPublicKeyFile)))
      paths.emplace_back(registry::kPublicKeyFile);
    for (const auto& name : repository_.list_directory(database_.commit, RelativePath("former-keys"))) {
      if (name.ends_with(".pem")) paths.push_back("former-keys/" + name);
    }
    for (const auto& path : paths) write_file("files/" + path, read_database_file(path));
    return paths;
  }

 private:
  [[nodiscard]] std::string read_database_file(const std::string& path) const {
    const auto blob = repository_.find_blob(database_.commit, RelativePath(path));
    if (!blob)
      throw make_setup_error(
          "database.invalid",
          fmt::format("{} is missing from the database at commit {}", path, database_.commit),
          "run `referee validate` on it");
    return repository_.read_blob(*blob);
  }

  // A bundle's path contains its digest, so a copy is stale only if it is a page that plots individual rows.
  [[nodiscard]] bool is_up_to_date(const std::string& path) const {
    const Path copy = output_directory_ / "files" / path;
    return exists(copy) &&
           !(path.ends_with(".html") && audit::has_row_scatter(read_file(copy, file_size(copy))));
  }

  // Copies the files that `KIND-manifest.json` in `directory` lists. Returns their percent-encoded paths.
  std::vector<std::string> copy_bundle(const std::string& directory, std::string_view kind) const {
    const std::string manifest_path = fmt::format("{}{}-manifest.json", directory, kind);
    const auto manifest = parse_record<BundleManifest>(read_database_file(manifest_path), manifest_path);
    std::vector<std::string> paths;
    for (const auto& file : manifest.files) {
      const std::string path = directory + file.path;
      if (const auto bytes =
              is_up_to_date(path) ? std::nullopt : sanitize_file(path, read_database_file(path)))
        write_file("files/" + path, *bytes);
      paths.push_back(system::percent_encode(path, "/"));
    }
    return paths;
  }

  const registry::Database& database_;
  system::GitRepository repository_;
  Path output_directory_;
};

ExitCode run(const Args& args) {
  const registry::Registry registry(args);
  const registry::Database database = registry.open_database();
  const Path directory = args.get_string("DIR");
  const std::string url = args.find("--url").value_or("");
  const std::string registry_digest = compute_sha256(registry.get_name()).str() + "\n";
  const std::string stamp =
      fmt::format("{}{} {} {}\n", registry_digest, database.commit, get_build_id(), url);
  const std::string previous_stamp =
      exists(directory / kStampFile) ? read_file(directory / kStampFile, kMaxDocumentBytes) : "";
  if (exists(directory) && !std::filesystem::is_empty(directory) &&
      !previous_stamp.starts_with(registry_digest))
    throw make_setup_error(
        "site.not_ours", fmt::format("{} contains other files than this registry's site", directory.native()),
        "name a new or empty directory");
  if (previous_stamp != stamp || !args.has_option("--if-changed")) {
    const SiteWriter site(registry, database, directory);
    site.write_file(std::string(kStampFile), registry_digest);
    for (const auto* name : {"style.css", "search.js"})
      site.write_file(name, read_file(get_product_root() / "web" / name, kMaxDocumentBytes));
    write_pages(site.copy_records(), site.copy_keys(), url,
                [&](const std::string& name, std::string_view bytes) { site.write_file(name, bytes); });
    site.write_file(std::string(kStampFile), stamp);
  }
  args.print_result(Json::make_object({{"site", directory.native()}, {"commit", database.commit}}),
                    (directory / "index.html").native() + "\n");
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee

int main(int argc, char** argv) { return referee::run_tool(argc, argv, referee::kUsage, referee::run); }
