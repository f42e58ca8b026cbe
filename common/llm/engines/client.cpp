#include "llm/engines/client.hpp"

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"

namespace referee::llm {
namespace {

constexpr std::string_view kClientMountPoint = "/engine";
const std::string kInstallAdvice = "install the pinned release: referee install-engines";

struct NpmManifest {
  std::map<std::string, std::string> dependencies;
  REFEREE_RECORD(JsonField("dependencies", dependencies))
};

system::SandboxJob make_mount_job(const ModelClient& client, const Path& directory) {
  return {.command = {fmt::format("{}/{}", kClientMountPoint, client.program)},
          .mounts = {{.source = directory, .target = std::string(kClientMountPoint)}}};
}

// Prefers the native executable to npm's wrapper script, so that the sandbox does not need Node.js.
system::SandboxJob make_installed_client_job(const ModelClient& client) {
  std::vector<Path> search_roots{get_engines_directory()};
  const auto executable = find_program(client.name);
  for (Path ancestor = executable ? canonical(*executable) : "/"; ancestor != "/";
       ancestor = ancestor.parent_path())
    search_roots.push_back(ancestor);
  for (const auto& root : search_roots) {
    std::error_code ignored_error;
    if (const Path directory = root / "node_modules" / client.package_directory;
        is_regular_file(directory / client.program, ignored_error))
      return make_mount_job(client, directory);
  }
  if (!executable)
    throw make_setup_error("engine.not_installed",
                           fmt::format("{} is not installed: `{}` is neither in {} nor on PATH",
                                       client.package, client.name, search_roots.front().native()),
                           kInstallAdvice);
  system::SandboxJob job = make_mount_job(client, canonical(*executable));
  job.mounts.front().target = job.command.front() = fmt::format("{}/{}", kClientMountPoint, client.name);
  return job;
}

}  // namespace

Path get_engines_directory() {
  if (const auto configured = get_environment_variable("REFEREE_ENGINES")) return *configured;
  return Path(get_environment_variable("XDG_DATA_HOME")
                  .value_or(get_environment_variable("HOME").value_or("") + "/.local/share")) /
         "referee/engines";
}

std::string get_pinned_version(const ModelClient& client) {
  const Path path = get_product_root() / "policies/engines/package.json";
  return parse_record<NpmManifest>(read_file(path, kMaxDocumentBytes), path.native())
      .dependencies.at(client.package);
}

system::SandboxJob make_client_job(const ModelClient& client) {
  system::SandboxJob job = make_installed_client_job(client);
  job.limits = {.timeout_seconds = 60, .output_bytes = std::uint64_t{1} << 20};
  system::SandboxJob version_job = job;
  version_job.command.emplace_back("--version");
  const system::SandboxResult result = system::run_sandboxed(version_job);
  const std::string expected_version = replace_all(client.version_format, "{}", get_pinned_version(client));
  if (!result.has_succeeded() || trim(result.stdout_text) != expected_version) {
    throw make_setup_error(
        "engine.wrong_version",
        fmt::format("{} must be `{}`, but the one in {} {}", client.name, expected_version,
                    job.mounts.front().source.native(),
                    result.has_succeeded()
                        ? fmt::format("is `{}`", truncate_utf8(trim(result.stdout_text), 80))
                        : result.describe_termination(job.limits)),
        kInstallAdvice)
        .with_evidence(result.has_succeeded() ? "" : system::get_last_lines(result.stderr_text, 4));
  }
  client.prepare_job(job);
  return job;
}

}  // namespace referee::llm
