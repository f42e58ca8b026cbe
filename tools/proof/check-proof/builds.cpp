#include "builds.hpp"

#include <algorithm>

#include "core/base/parallel.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"
#include "proof/comparison/judgement.hpp"
#include "proof/project/ilean_index.hpp"
#include "proof/project/lake_manifest.hpp"

namespace referee::proof {
namespace {

// Returns up to 16 lines of the log, starting at the first error; or its last lines if none is recognized.
std::string extract_first_errors(const system::SandboxResult& result) {
  const std::string log = result.stdout_text + result.stderr_text;
  const auto error = Regex(R"((?m)^(error|.*:\d+:\d+: error).*(\n.*){0,15})").search(log);
  return truncate_utf8(error ? trim(*error) : system::get_last_lines(log, 15), 3000);
}

std::string make_default_lakefile(const LeanProject& project) {
  Json roots = Json::make_array();
  for (const auto& file : project.source.get_inventory().files) {
    const std::string& path = file.path.str();
    if (!path.starts_with(project.directory) || !path.ends_with(".lean")) continue;
    const std::string_view relative_path = std::string_view(path).substr(project.directory.size());
    const Json root = fmt::format(
        "«{}»", relative_path.substr(0, std::min(relative_path.find('/'), relative_path.size() - 5)));
    if (!std::ranges::contains(roots.get_items(), root)) roots.push_back(root);
  }
  return fmt::format("name = \"proof\"\n[[lean_lib]]\nname = \"Proof\"\nroots = {}\n",
                     write_json(roots, JsonLayout::line));
}

class ProofBuilder {
 public:
  ProofBuilder(const LeanProject& project, const LeanToolchain& lean, provenance::Stage& stage,
               ProofReport& report)
      : project_(project),
        lean_(lean),
        stage_(stage),
        report_(report),
        challenge_text_(project.source.read_document(report.challenge.path.str())) {}

  // Compiles the Challenge without the Lakefile or any other submitted file. Returns whether that succeeded.
  bool compile_challenge(const Directory& build_root) {
    const std::string stem = to_module_path(report_.comparator.challenge_module);

    build_root.create_directories(Path("lib/lean/" + stem).parent_path());
    const std::string output_stem = fmt::format("{}/lib/lean/{}", kBuildRoot, stem);
    const system::SandboxResult result =
        lean_.run_job({.command = {"lean", "-o", output_stem + ".olean", "-i", output_stem + ".ilean",
                                   "./" + stem + ".lean"},
                       .directory = "/challenge",
                       .mounts = {{build_root.get_path(), std::string(kBuildRoot), true}},
                       .environment = {{"LEAN_PATH", join(lean_.get_trusted_search_path(), ":")}},
                       .files = {{"/challenge/" + stem + ".lean", challenge_text_}}},
                      "compiling the Challenge");
    if (!result.has_succeeded()) {
      report_challenge_failure(result);
      return false;
    }
    if (const Fd index = build_root.try_open_file(RelativePath("lib/lean/" + stem + ".ilean")))
      read_ilean_index(read_all(index, "the Challenge's .ilean", kMaxDocumentBytes), challenge_text_,
                       report_);
    stage_.log_event("Compiled the Challenge by itself");
    return true;
  }

  bool build_solution(const Directory& build_root, const PackagePlan& packages) {
    const std::string& module = report_.comparator.solution_module;
    for (const auto& download : packages.downloads) fetch_package(download, build_root);
    build_root.create_directories(std::string(kSourceDirectory));
    const Directory source_copy(build_root.get_path() / kSourceDirectory);
    project_.source.copy_to(source_copy);
    if (!report_.lakefile)
      write_files(source_copy, {{project_.directory + "lakefile.toml", make_default_lakefile(project_)}});
    const system::SandboxResult result =
        lean_.run_job({.command = {"lake", "--keep-toolchain", "--no-cache", "--packages=/lake/packages.json",
                                   "query", "+" + module + ":olean", "+" + module + ":lean"},
                       .directory = fmt::format("{}/{}/{}", kBuildRoot, kSourceDirectory, project_.directory),
                       .mounts = {{build_root.get_path(), std::string(kBuildRoot), true}},
                       .files = {{"/lake/packages.json", packages.overrides}}},
                      "building the Solution");
    stage_.write_file("lean/build.log", result.stdout_text + result.stderr_text);
    check_challenge_unchanged(build_root);
    if (!result.has_succeeded()) {
      if (Regex(
              R"(external command '[^']*(cc|clang|leanc|ar)' exited|could not execute external process '[^']*(cc|clang|ar)')")
              .search(result.stderr_text))
        throw make_setup_error("lean.no_c_compiler",
                               "the build compiles C, which this toolchain cannot do in the sandbox",
                               "turn `precompileModules` off; nothing is known about the proof")
            .with_evidence(extract_first_errors(result));
      const bool needs_network =
          result.stderr_text.contains("cloning") || result.stderr_text.contains("not in manifest");
      add_build_diagnostic(
          "proof.solution_build", "the Solution does not build", report_.solution.path, result,
          needs_network ? "run `lake update` and commit lake-manifest.json; the build has no network"
                        : "make `lake build` succeed");
      return false;
    }
    record_solution_file(system::get_last_lines(result.stdout_text, 1));
    stage_.log_event("Built the Solution");
    return true;
  }

  [[nodiscard]] system::SandboxResult export_module(const Directory& build_root,
                                                    const std::string& module) const {
    Json search_path = Json::make_array();
    build_root.walk(
        [&](const DirectoryEntry& entry) {
          if (entry.kind != EntryKind::directory || !("/" + entry.path).ends_with("/lib/lean")) return true;
          search_path.push_back(to_utf8(fmt::format("{}/{}", kBuildRoot, entry.path)));
          return false;
        },
        PermissionPolicy::grant_access);
    return lean_.run_checker(
        {.mounts = {{build_root.get_path(), std::string(kBuildRoot)}}},
        make_checker_task({{"command", "export"}, {"module", module}, {"built", search_path}}),
        "exporting " + module);
  }

  bool check_export(const system::SandboxResult& result, const RelativePath& file) {
    if (!result.has_succeeded())
      add_build_diagnostic("proof.export", fmt::format("the module built from {} cannot be read", file), file,
                           {.stderr_text = result.stderr_text},
                           "remove any code that writes to the build's files");
    return result.has_succeeded();
  }

  void run_judge(std::string challenge, std::string solution) {
    stage_.write_file("lean/challenge.jsonl", challenge);
    stage_.write_file("lean/solution.jsonl", solution);
    const system::SandboxResult result = lean_.run_checker(
        {.files = {{"/texts/challenge", std::move(challenge)}, {"/texts/solution", std::move(solution)}}},
        make_checker_task(
            {{"command", "judge"}, {"challenge", "/texts/challenge"}, {"solution", "/texts/solution"}}),
        "the judge");
    const std::string judge_output = result.has_succeeded() ? result.stdout_text : "";
    stage_.write_file(ProofReport::kJudgementFile, judge_output);
    Judgement judgement = parse_judgement(judge_output, report_.comparator);
    if (!result.has_succeeded()) judgement.diagnostics.back().evidence = extract_first_errors(result);
    report_.axioms = judgement.axioms;
    report_.diagnostics.append_range(judgement.diagnostics);
    stage_.log_event("Replayed the Solution through the kernel and compared it with the Challenge");
  }

 private:
  [[nodiscard]] Json make_checker_task(std::initializer_list<Json::Member> members) const {
    return merge_objects(Json::make_object(members),
                         Json::make_object({{"theorems", to_json(report_.comparator.theorem_names)},
                                            {"definitions", to_json(report_.comparator.definition_names)}}));
  }

  void add_build_diagnostic(std::string code, std::string summary, const RelativePath& file,
                            const system::SandboxResult& result, std::string next_action) {
    if (report_.lean_toolchain && !report_.toolchain_honoured)
      next_action +=
          fmt::format("; Lean {} ran, so first install {}", lean_.get_version(), *report_.lean_toolchain);
    report_.diagnostics.push_back({.code = std::move(code),
                                   .summary = std::move(summary),
                                   .next_action = std::move(next_action),
                                   .file = file.str(),
                                   .evidence = extract_first_errors(result)});
  }

  void report_challenge_failure(const system::SandboxResult& result) {
    const auto root = Regex(R"(unknown module prefix '\K[^']+)").search(result.stdout_text);
    if (!root) {
      add_build_diagnostic("proof.challenge_build", "the Challenge does not compile by itself",
                           report_.challenge.path, result,
                           "correct it; the Lakefile's options do not apply, so set any in the file");
      return;
    }
    if (const auto library = find_trusted_library(*root))
      throw make_setup_error(
          "lean.library_missing",
          fmt::format("the Challenge imports {}, and no trusted copy of it was supplied", *root),
          fmt::format("pin `{0}` in lake-manifest.json, build that commit in DIR/{0} and give "
                      "--libraries DIR",
                      *library));
    report_.diagnostics.push_back(
        {.code = "proof.challenge_import",
         .summary = fmt::format("the Challenge imports `{}`, which is neither Lean's nor a trusted library's",
                                truncate_utf8(*root, 200)),
         .next_action = "copy the definitions that the statements need into the Challenge",
         .file = report_.challenge.path.str()});
  }

  // The build can modify only its copy of the Challenge, not the one that is judged, but doing so fails the
  // check.
  void check_challenge_unchanged(const Directory& build_root) {
    const Fd file = build_root.try_open_file(
        RelativePath(fmt::format("{}/{}", kSourceDirectory, report_.challenge.path)));
    std::string text;
    if (file)
      read_chunks(file, "the Challenge", [&](std::string_view chunk) {
        if (text.size() <= challenge_text_.size()) text += chunk;
      });
    if (text == challenge_text_) return;
    report_.diagnostics.push_back({.code = "proof.challenge_altered",
                                   .summary = "building the Solution altered the Challenge",
                                   .next_action = "remove the code that writes to it",
                                   .file = report_.challenge.path.str()});
  }

  // `built_path` is the file to which Lake resolved the Solution's module name.
  void record_solution_file(std::string_view built_path) {
    const std::string path =
        Path(trim(built_path)).lexically_normal().lexically_relative(Path(kBuildRoot) / kSourceDirectory);
    if (const FileRecord* file = project_.source.get_inventory().find(path)) {
      report_.solution = {file->path, file->sha256};
      return;
    }
    report_.diagnostics.push_back({.code = "proof.solution_build",
                                   .summary = "Lake built the Solution from a file that is not in the source",
                                   .next_action = "keep the Solution's own module in the source",
                                   .evidence = truncate_utf8(built_path, 300)});
  }

  const LeanProject& project_;
  const LeanToolchain& lean_;
  provenance::Stage& stage_;
  ProofReport& report_;
  std::string challenge_text_;
};

}  // namespace

void build_and_judge(const LeanProject& project, const PackageSources& sources, LeanToolchain& lean,
                     provenance::Stage& stage, ProofReport& report) {
  const PackagePlan packages = plan_packages(project, sources);
  report.project_dependencies = packages.dependencies;
  lean.set_trusted_libraries(packages.libraries);

  ProofBuilder builder(project, lean, stage, report);
  const std::array build_directories{stage.make_temporary_directory(), stage.make_temporary_directory()};
  const Directory challenge_root(build_directories[0].get_path());
  const Directory solution_root(build_directories[1].get_path());
  if (!builder.compile_challenge(challenge_root)) return;

  system::SandboxResult challenge;
  std::optional<system::SandboxResult> solution;
  parallel_for(2, [&](std::size_t task_index) {
    if (task_index == 0) {
      challenge = builder.export_module(challenge_root, report.comparator.challenge_module);
    } else if (builder.build_solution(solution_root, packages)) {
      solution = builder.export_module(solution_root, report.comparator.solution_module);
    }
  });
  if (solution && builder.check_export(challenge, report.challenge.path) &&
      builder.check_export(*solution, report.solution.path))
    builder.run_judge(std::move(challenge.stdout_text), std::move(solution->stdout_text));
}

}  // namespace referee::proof
