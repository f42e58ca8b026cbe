#include "core/base/text.hpp"
#include "diagnostic_report.hpp"
#include "llm/engines/client.hpp"
#include "proof/kernel/kernel_policy.hpp"

namespace referee {
namespace {

const Usage kUsage{
    .name = "doctor",
    .summary =
        "Check the requirements of a review, on this machine and in the registry, and print a remedy for "
        "each failure.",
    .example = "referee doctor --engine codex",
    .options = {{"--engine", "NAME",
                 "The engine that must work (default: the registry's); the others are only reported"}},
};

std::string check_sandboxed_command(const std::vector<std::string>& command, std::string_view package) {
  const system::SandboxLimits limits{.timeout_seconds = 30};
  const system::SandboxResult result = system::run_sandboxed({.command = command, .limits = limits});
  if (!result.has_succeeded())
    throw make_setup_error("doctor.missing",
                           fmt::format("{} does not run in the sandbox: it {}", command.front(),
                                       result.describe_termination(limits)),
                           fmt::format("sudo apt-get install {}", package));
  return "works";
}

std::string get_program_version(const std::string& program, const std::string& next_action) {
  if (find_program(program)) {
    const system::ProgramResult result =
        system::run_program({.command = {program, "--version"},
                             .environment = system::inherit_variables({"HOME", "PATH", "ELAN_HOME"}),
                             .directory = "/"});
    if (result.exit_code == 0) return std::string(trim(result.stdout_text));
  }
  throw make_setup_error("doctor.missing", fmt::format("there is no working `{}` on PATH", program),
                         next_action);
}

void check_engine(DiagnosticReport& report, llm::EngineKind kind, bool is_required,
                  const llm::VariableNames& variables) {
  const llm::ModelClient& client = llm::get_client(kind);
  report.run_check(client.name, is_required, [&] {
    return fmt::format("{} in {}", llm::get_pinned_version(client),
                       llm::make_client_job(client).mounts.front().source.native());
  });
  const std::string provider = llm::EngineConfig{.kind = kind}.get_provider().value_or("");
  report.run_check(provider + " key", is_required, [&] {
    llm::read_provider_key(provider, variables);
    return variables.at(provider + "_key") + " is set";
  });
}

ExitCode run(const Args& args) {
  DiagnosticReport report;
  report.run_check("sandbox", true, [] { return check_sandboxed_command({"true"}, "coreutils"); });
  report.run_check("pdftotext", false,
                   [] { return check_sandboxed_command({"pdftotext", "-v"}, "poppler-utils"); });
  report.run_check("tesseract", false,
                   [] { return check_sandboxed_command({"tesseract", "--version"}, "tesseract-ocr"); });
  registry::Profile profile = registry::load_profile(get_product_root() / "policies/profiles/local.json");
  report.run_check("Lean", false, [] {
    const std::string banner = get_program_version("lean", "install elan, then run: elan default stable");
    proof::KernelPolicy::load().require_accepted(proof::parse_lean_banner(banner));
    return banner;
  });
  std::optional<registry::Registry> registry;
  report.run_check("registry", !args.get_registry_path("").empty(), [&] {
    profile = registry::load_profile(registry::find_profile(args.get_registry_path()));
    return registry.emplace(args).get_name();
  });
  report.run_check("git", registry.has_value(),
                   [] { return get_program_version("git", "sudo apt-get install git"); });
  if (registry) check_registry(report, *registry);
  const std::string required_engine =
      args.get_choice("--engine", list_enum_names<llm::EngineKind>(), get_enum_name(profile.engine));
  for (const auto kind : {llm::EngineKind::codex, llm::EngineKind::claude})
    check_engine(report, kind, get_enum_name(kind) == required_engine, profile.variables);

  args.print_result(
      Json::make_object({{"status", report.is_healthy ? "pass" : "fail"}, {"checks", report.rows}}),
      report.text);
  return report.is_healthy ? ExitCode::ok : ExitCode::negative;
}

}  // namespace
}  // namespace referee

int main(int argc, char** argv) { return referee::run_tool(argc, argv, referee::kUsage, referee::run); }
