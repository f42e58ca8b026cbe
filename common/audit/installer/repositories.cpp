#include "audit/installer/repositories.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "audit/dependencies/mount.hpp"
#include "audit/dependencies/variables.hpp"
#include "audit/installer/conda_solver.hpp"
#include "audit/installer/layers.hpp"
#include "core/base/parallel.hpp"
#include "core/base/text.hpp"
#include "core/hash/sha256.hpp"
#include "core/regex/regex.hpp"
#include "system/http/download.hpp"

namespace referee::audit {
namespace {

constexpr std::uint64_t kMaxPackageBytes = std::uint64_t{4} << 30;
constexpr double kResolverTimeoutSeconds = 900;

std::string get_channel() {
  return get_environment_variable("REFEREE_CONDA_CHANNEL").value_or("conda-forge");
}

// Returns the variable's URL without a final slash, or "" if it is unset.
std::string get_configured_url(const char* variable) {
  std::string url = get_environment_variable(variable).value_or("");
  while (url.ends_with('/')) url.pop_back();
  if (!url.empty() && !system::is_downloadable_url(url))
    throw make_setup_error("dependencies.bad_repository",
                           fmt::format("{} is neither an https URL nor an http URL on loopback", variable),
                           "correct it, or unset it");
  return url;
}

std::optional<std::string> read_url(const std::string& url, std::string* final_url = nullptr) {
  std::string text;
  const auto source = system::download(url, kMaxDocumentBytes, [&](std::string_view bytes, bool is_first) {
    (is_first ? text = "" : text) += bytes;
  });
  if (source && final_url != nullptr) *final_url = *source;
  return source ? std::optional(std::move(text)) : std::nullopt;
}

}  // namespace

std::string redact_urls(std::string_view text) {
  static const Regex url(R"(\w+://\S+)");
  std::string redacted(text);
  for (const RegexMatch& match : url.find_all(text)) redacted = replace_all(redacted, match[0], "URL");
  return redacted;
}

Repositories::Repositories(const LayerCache& cache, const std::vector<LockedPackage>& conda_packages)
    : cache_(cache),
      conda_packages_(conda_packages),
      downloads_(cache.get_download_directory()),
      conda_url_(get_channel().contains(':') ? get_configured_url("REFEREE_CONDA_CHANNEL") : ""),
      cran_url_(get_configured_url("REFEREE_CRAN_URL")),
      python_index_url_(get_configured_url("REFEREE_PYTHON_INDEX_URL")) {}

const Path& Repositories::find_micromamba() {
  if (!micromamba_.empty()) return micromamba_;
  if (const auto program = find_program("micromamba")) return micromamba_ = canonical(*program);
  const auto conda = find_program("conda");
  if (!conda)
    throw make_setup_error("dependencies.no_installer",
                           "--install-dependencies needs micromamba or conda, and neither is on PATH",
                           "install one of them");
  // conda cannot run in the sandbox without its own environment, so it only fetches micromamba, a single
  // file.
  const Layer layer = cache_.ensure_layer(SafeName("micromamba"), [&](const Path& directory) {
    auto variables = inherit_network_variables();
    variables.insert(variables.end(),
                     {"HOME=" + directory.native(), "CONDA_PKGS_DIRS=" + (directory / "packages").native()});
    const system::ProgramResult result = system::run_program(
        {.command = {*conda, "create", "--yes", "--quiet", "--no-deps", "--override-channels", "--channel",
                     get_channel(), "--prefix", directory / "tool", "micromamba"},
         .environment = variables,
         .timeout_seconds = kResolverTimeoutSeconds});
    if (result.exit_code != 0)
      throw make_retryable_error("dependencies.no_installer",
                                 fmt::format("{} exited with status {} while installing micromamba",
                                             conda->native(), result.exit_code),
                                 "run the command again, or install micromamba")
          .with_evidence(redact_urls(system::get_last_lines(result.stderr_text, 8)));
    remove_tree(directory / "packages");
    return LayerRecord{.name = SafeName("tool"), .summary = "micromamba"};
  });
  return micromamba_ = layer.directory / "tool/bin/micromamba";
}

system::ProgramResult Repositories::run_micromamba(std::vector<std::string> arguments) {
  const Path root = cache_.get_path() / "channel-index";
  system::Program program{.command = {find_micromamba()},
                          .environment = inherit_network_variables(),
                          .timeout_seconds = kResolverTimeoutSeconds};
  program.command.append_range(arguments);
  program.command.insert(program.command.end(), {"--no-rc", "--json"});
  // In variables, since any account can read a command line.
  program.environment.insert(
      program.environment.end(),
      {"HOME=" + root.native(), "MAMBA_ROOT_PREFIX=" + root.native(), "CONDA_CHANNELS=" + get_channel()});
  program.directory = create_private_directory(root, "empty");
  return system::run_program(program);
}

const Layer& Repositories::get_pip_layer() {
  if (!pip_layer_) {
    const CondaSolution solution =
        solve_conda(*this, {{"python", {.version = "=" + get_python_version(conda_packages_)}}, {"pip", {}}});
    pip_layer_ = ensure_base_layer(cache_, *this, solution.packages);
  }
  return *pip_layer_;
}

system::ProgramResult Repositories::run_pip(std::vector<std::string> arguments, const Path& installed) {
  system::Program program{.command = {get_pip_layer().directory / "base/bin/python3", "-B", "-s",
                                      get_product_root() / "policies/pip/run_pip.py"},
                          .environment = inherit_network_variables(),
                          .directory = installed,
                          .timeout_seconds = kResolverTimeoutSeconds};
  program.command.append_range(arguments);
  program.environment.insert(program.environment.end(),
                             {"HOME=" + installed.native(), "PYTHONPATH=" + installed.native(),
                              "PIP_CONFIG_FILE=/dev/null", "COLUMNS=1000", "PIP_NO_INPUT=1",
                              "PIP_NO_CACHE_DIR=1", "PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_RETRIES=2"});
  if (!python_index_url_.empty()) program.environment.push_back("PIP_INDEX_URL=" + python_index_url_);
  if (const auto file = get_environment_variable("SSL_CERT_FILE"))
    program.environment.push_back("PIP_CERT=" + *file);
  return system::run_program(program);
}

const std::string& Repositories::get_conda_url() {
  if (!conda_url_.empty()) return conda_url_;
  const Json info = parse_json(run_micromamba({"info"}).stdout_text, "the output of micromamba info");
  for (const Json& url : info["channels"].get_items())
    conda_url_ = url.get_string().substr(0, url.get_string().rfind('/'));
  return conda_url_;
}

const std::string& Repositories::get_cran_url() {
  if (!cran_url_.empty()) return cran_url_;
  // The first of the mirrors that R itself lists.
  const auto runtime = std::ranges::find(conda_packages_, "r-base", &LockedPackage::name);
  const TemporaryDirectory archives(downloads_);
  if (runtime != conda_packages_.end()) link_packages({runtime, 1}, archives.get_path());
  system::SandboxJob job = make_build_job();
  job.mounts = {{archives.get_path(), "/downloads"}, {find_micromamba(), "/installer/micromamba"}};
  job.command = {"sh", "-c",
                 "/installer/micromamba package extract /downloads/* r && cat r/lib/R/doc/CRAN_mirrors.csv"};
  const std::string mirrors = system::run_sandboxed(job).stdout_text;
  cran_url_ = Regex(R"re("\Khttps://[^"]+?(?=/?"))re").search(mirrors).value_or("");
  if (cran_url_.empty())
    throw make_retryable_error(
        "dependencies.no_repository",
        "REFEREE_CRAN_URL is unset, and CRAN_mirrors.csv of the locked r-base has no https URL",
        "set REFEREE_CRAN_URL");
  return cran_url_;
}

const std::string& Repositories::get_python_index_url() {
  if (!python_index_url_.empty()) return python_index_url_;
  const TemporaryDirectory empty(downloads_);
  const std::string help = run_pip({"download", "--help"}, empty.get_path()).stdout_text;
  python_index_url_ = Regex(R"(--index-url[^(]*\(default\s+\Khttps://[^\s)]+)").search(help).value_or("");
  if (python_index_url_.empty())
    throw make_retryable_error(
        "dependencies.no_repository",
        "REFEREE_PYTHON_INDEX_URL is unset, and `pip download --help` shows no default for --index-url",
        "set REFEREE_PYTHON_INDEX_URL");
  return python_index_url_;
}

std::optional<std::string> Repositories::read_cran_file(const std::string& path) {
  return read_url(get_cran_url() + "/" + path);
}

std::optional<Digest> Repositories::download_cran_file(const std::string& path) {
  return download_to_cache(get_cran_url() + "/" + path, std::nullopt);
}

// PEP 503's page of links. Yanked files are left out.
std::vector<IndexFile> Repositories::list_python_files(const std::string& project) {
  static const auto anchor = Regex::compile_jit(
      R"re((?i)<a\s(?![^>]*data-yanked)(?:[^>"]|"[^"]*")*?href="([^"#]+)(?:#sha256=([0-9a-f]{64})|#[^"]*)?"(?:[^>"]|"[^"]*")*>\s*([\w.+!-]+)\s*<)re");
  std::string page_url;
  const std::string page =
      read_url(fmt::format("{}/{}/", get_python_index_url(), project), &page_url).value_or("");
  std::vector<IndexFile> files;
  for (const RegexMatch& match : anchor.find_all(page))
    files.push_back({std::string(match[3]),
                     system::resolve_url(page_url, replace_all(match[1], "&amp;", "&")),
                     Digest::parse(match[2])});
  return files;
}

Digest Repositories::download_python_file(const IndexFile& file) {
  const auto digest = download_to_cache(file.url, file.sha256);
  if (!digest)
    throw make_retryable_error("download.failed",
                               fmt::format("the Python index lists {} but does not have it", file.name),
                               "run the command again later");
  return *digest;
}

std::optional<Digest> Repositories::download_to_cache(const std::string& url,
                                                      const std::optional<Digest>& expected) const {
  if (expected && utimensat(AT_FDCWD, (downloads_ / expected->str()).c_str(), nullptr, 0) == 0)
    return expected;
  const TemporaryDirectory temporary_directory(downloads_);
  const Path path = temporary_directory.get_path() / "file";
  Fd file;
  std::optional<Sha256> hash;
  const auto save = [&](std::string_view bytes, bool is_first) {
    if (is_first) {
      remove_tree(path);
      file = Directory(temporary_directory.get_path()).create_file(RelativePath("file"), false);
      hash.emplace();
    }
    write_all(file.get(), bytes, path.native());
    if (hash) hash->update(bytes);
  };
  if (!system::download(url, kMaxPackageBytes, save) || !hash) return std::nullopt;
  Digest digest = hash->finish();
  if (expected && digest != *expected)
    throw make_setup_error("dependencies.digest_mismatch",
                           fmt::format("{} is not the file that the lock or the repository's index describes",
                                       get_base_name(url.substr(0, url.find('?')))),
                           "check the repository, and rerun lock-dependencies")
        .with_evidence(fmt::format("expected: sha256:{}\nfound:    sha256:{}", *expected, digest));
  if (fsync(file.get()) != 0) throw make_os_error("sync", path.native());
  rename(path, downloads_ / digest.str());
  return digest;
}

std::string Repositories::find_url(const LockedPackage& package) {
  if (package.source == PackageSource::conda) return fmt::format("{}/{}", get_conda_url(), package.file);
  if (package.source == PackageSource::cran) return fmt::format("{}/{}", get_cran_url(), package.file);
  const auto files = list_python_files(normalize_python_name(package.name));
  const auto file = std::ranges::find(files, package.file.str(), &IndexFile::name);
  return file == files.end() ? "" : file->url;
}

void Repositories::link_packages(std::span<const LockedPackage> packages, const Path& directory) {
  std::vector<std::string> urls;
  for (const auto& package : packages)
    urls.push_back(exists(downloads_ / package.sha256.str()) ? "" : find_url(package));
  const auto total = static_cast<std::size_t>(
      std::ranges::count_if(urls, [](const std::string& url) { return !url.empty(); }));
  if (total > 0) log_message(fmt::format("environment: downloading {}", format_count(total, "package")));
  std::atomic<std::size_t> downloaded_count = 0;
  parallel_for(packages.size(), [&](std::size_t index) {
    const LockedPackage& package = packages[index];
    // A CRAN-style repository moves a version to its archive when the next one appears.
    const auto download_from_archive = [&] {
      return package.source == PackageSource::cran &&
             download_to_cache(fmt::format("{}/src/contrib/Archive/{}/{}", cran_url_, package.name,
                                           get_base_name(package.file.str())),
                               package.sha256);
    };
    const bool is_findable = !urls[index].empty() || exists(downloads_ / package.sha256.str());
    const bool is_cached =
        is_findable && (download_to_cache(urls[index], package.sha256) || download_from_archive());
    if (!is_cached)
      throw make_setup_error(
          "dependencies.package_missing",
          fmt::format("the {} repository does not have {}", get_enum_name(package.source), package.file),
          "name a repository that has it, or rerun lock-dependencies");
    create_hard_link(downloads_ / package.sha256.str(), directory / get_base_name(package.file.str()));
    if (const std::size_t count = urls[index].empty() ? 1 : ++downloaded_count; count % 50 == 0)
      log_message(fmt::format("environment: downloaded {} of {}", count, total));
  });
}

}  // namespace referee::audit
