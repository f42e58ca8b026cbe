#include "registry/palomar/report.hpp"

#include <algorithm>
#include <set>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"
#include "registry/entry/proof_source.hpp"
#include "system/http/encoding.hpp"

namespace referee::registry {
namespace {

// The required fields and their types. Reading a report as this record validates it.
struct ReportSchema {
  struct File {
    Digest sha256;
    REFEREE_RECORD(JsonField("sha256", sha256))
  };
  struct Challenge {
    Digest sha256;
    std::uint32_t line_count = 0;
    std::uint32_t byte_count = 0;
    std::vector<std::string> direct_imports;
    std::vector<Json> dependencies;
    REFEREE_RECORD(JsonField("sha256", sha256), JsonField("lines", line_count),
                   JsonField("bytes", byte_count), JsonField("direct_imports", direct_imports),
                   JsonField("dependencies", dependencies))
  };
  struct Comparator {
    std::vector<std::string> theorem_names;
    std::vector<std::string> definition_names;
    std::vector<std::string> permitted_axioms;
    REFEREE_RECORD(JsonField("theorem_names", theorem_names), JsonField("definition_names", definition_names),
                   JsonField("permitted_axioms", permitted_axioms))
  };
  struct Provenance {
    std::vector<Json> responsible_maintainers;
    std::vector<Json> mathematical_sources;
    std::vector<Json> related_formalizations;
    REFEREE_RECORD(JsonField("responsible_maintainers", responsible_maintainers),
                   JsonField("mathematical_sources", mathematical_sources),
                   JsonField("related_formalizations", related_formalizations))
  };

  CommitId comparator_commit;
  CommitId lean4export_commit;
  CommitId landrun_commit;
  CommitId nanoda_commit;
  Challenge challenge;
  File solution;
  File formalization;
  File lakefile;
  File license;
  Comparator comparator;
  std::vector<Json> project_dependencies;
  ProofMetadata::Classification classification;
  Provenance provenance;
  REFEREE_RECORD(JsonField("comparator_commit", comparator_commit),
                 JsonField("lean4export_commit", lean4export_commit),
                 JsonField("landrun_commit", landrun_commit), JsonField("nanoda_commit", nanoda_commit),
                 JsonField("challenge", challenge), JsonField("solution", solution),
                 JsonField("formalization", formalization), JsonField("lakefile", lakefile),
                 JsonField("license", license), JsonField("comparator", comparator),
                 JsonField("project_dependencies", project_dependencies),
                 JsonField("classification", classification), JsonField("provenance", provenance))
};

bool is_safe_path(std::string_view path) {
  const auto is_forbidden = [](char c) {
    return (c >= 0 && c < ' ') || std::string_view("\x7f\\?#").contains({&c, 1});
  };
  return RelativePath::parse(path) && std::ranges::none_of(path, is_forbidden) &&
         !path.substr(0, path.find('/')).contains(":");
}

// Throws unless `condition` is true. The error names the report's `field`, its `value` and what was
// `expected`.
void require_field(bool condition, std::string_view field, std::string_view value,
                   std::string_view expected) {
  require_valid_report(
      condition, fmt::format("`{}` is `{}`, but must be {}", field, truncate_utf8(value, 200), expected));
}

void require_equal(std::string_view field, std::string_view value, std::string_view expected) {
  require_field(value == expected, field, value, fmt::format("`{}`", expected));
}

void require_match(std::string_view field, std::string_view value, std::string_view pattern) {
  require_field(Regex(pattern).search(value).has_value(), field, value,
                fmt::format("a match of {}", pattern));
}

void check_field_types(const ReportDocument& report, const PalomarReport& palomar) {
  require_field(palomar.schema_version == 1, "schema_version",
                write_json(palomar.schema_version, JsonLayout::line), "1");
  require_equal("status", report->status, "pass");
  require_equal("stage", palomar.stage, "complete");
  from_json<ReportSchema>(report.get_json(), review::MechanicalReport::kFile);
  if (!palomar.mathlib_cache.get_json().get_members().empty())
    from_json<PalomarReport::MathlibCache>(palomar.mathlib_cache.get_json(), "the report's `mathlib_cache`");
  require_match("submission.authorization.relationship", palomar.submission.authorization.relationship,
                "^(maintainer|approved|technical-test)$");
  require_match("provenance.result_origin", palomar.provenance->result_origin,
                "^(original|source-based|unspecified)$");
  require_match("provenance.repository_role", palomar.provenance->repository_role,
                "^(substantive-development|thin-wrapper|unspecified)$");
  require_match("challenge.trust_level", palomar.challenge.trust_level, "^(high|qualified)$");
  require_match("lean_toolchain", report->lean_toolchain.get_string(), "^leanprover/lean4:");
  require_match("license.path", report->license->path,
                R"((?i)^(licen[cs]e|copying|unlicense|ofl)(\.(md|markdown|txt))?$)");
  require_valid_report(!report->comparator->theorem_names.empty(), "`comparator.theorem_names` is empty");
  for (const auto& dependency : palomar.challenge.dependencies)
    require_equal("challenge.dependencies[].provenance", dependency->provenance, "allowlisted");
}

void check_paths(const ReportFields& report, const PalomarReport& palomar, const RequestedPaths& requested) {
  for (const auto member : {&RequestedPaths::project_path, &RequestedPaths::comparator_config_path,
                            &RequestedPaths::formalization_metadata_path}) {
    require_equal(fmt::format("submission.requested_paths.{}", get_json_key(member)),
                  palomar.submission.requested_paths.*member, requested.*member);
  }
  const auto require_safe_path = [](std::string_view field, const std::string& path) {
    require_field(is_safe_path(path), field, path, "a safe relative path");
  };
  const std::string& project = requested.project_path;
  require_equal("source.project_path", palomar.source.project_path, project);
  if (!project.empty()) require_safe_path("source.project_path", project);

  const std::string prefix = project.empty() ? "" : project + "/";
  const auto require_path = [&](std::string_view field, const std::string& path,
                                const std::string& requested_path, const std::string& default_name) {
    require_safe_path(field, path);
    require_equal(field, path, requested_path.empty() ? prefix + default_name : requested_path);
  };
  const auto require_in_project = [&](std::string_view field, const std::string& path) {
    require_safe_path(field, path);
    require_field(path.starts_with(prefix), field, path, "inside " + prefix);
  };
  require_path("comparator.path", report.comparator->path, requested.comparator_config_path,
               "comparator.json");
  require_path("formalization.path", report.formalization.path, requested.formalization_metadata_path,
               "formalization.yaml");
  require_in_project("challenge.path", report.challenge.path);
  require_in_project("solution.path", report.solution.path);
  require_in_project("comparator.path", report.comparator->path);
  const std::string& format = palomar.lakefile.format;
  require_field(format == "toml" || format == "lean", "lakefile.format", format, "`toml` or `lean`");
  require_path("lakefile.path", report.lakefile.path, "", "lakefile." + format);
  if (palomar.lean_toolchain_path != "lean-toolchain")
    require_path("lean_toolchain_path", palomar.lean_toolchain_path, "", "lean-toolchain");
}

void check_dependencies(const ReportFields& report) {
  std::set<std::string> names;
  for (const auto& dependency : report.project_dependencies) {
    const std::string& name = dependency->name;
    require_field(!name.empty() && names.insert(name).second, "project_dependencies[].name", name,
                  "unique and not empty");
    const auto& path = dependency->path;
    require_valid_report(
        path ? *path == "." || is_safe_path(*path)
             : !dependency->repository.empty() && !dependency->revision.empty(),
        fmt::format("the dependency `{}` has neither a revision nor a safe path", truncate_utf8(name, 200)));
  }
}

}  // namespace

std::string make_tree_url(const PalomarSource& source) {
  return fmt::format("{}/tree/{}{}{}", source.repository_url, source.commit,
                     source.project_path.empty() ? "" : "/",
                     system::percent_encode(source.project_path, "/"));
}

Json select_tool_commits(const ReportDocument& report) {
  return select_fields(report.get_json(), &ReportSchema::comparator_commit, &ReportSchema::lean4export_commit,
                       &ReportSchema::landrun_commit, &ReportSchema::nanoda_commit);
}

std::optional<bool> find_mathlib_cache_availability(const ReportDocument& report) {
  const auto cache = *read_lenient<PalomarReport>(report.get_json()).mathlib_cache;
  return cache.required.value_or(false) ? cache.available : std::nullopt;
}

void check_palomar_report(const Profile& profile, const ReportDocument& report,
                          const RequestedPaths& requested) {
  const auto palomar = read_lenient<PalomarReport>(report.get_json());
  check_field_types(report, palomar);
  check_paths(*report, palomar, requested);

  const PalomarSource& source = palomar.source;
  require_field(is_github_name(source.repository), "source.repository", source.repository, "OWNER/NAME");
  require_equal("source.repository_url", source.repository_url,
                profile.github.web_url + "/" + source.repository);
  require_equal("source.tree_url", source.tree_url, make_tree_url(source));
  const auto require_module = [](std::string_view field, const std::string& name,
                                 const std::string& checked_name) {
    require_field(!name.empty() && name == checked_name, field, name,
                  "the module that the comparator checked");
  };
  require_module("challenge.module", palomar.challenge.module_name, palomar.comparator.challenge_module);
  require_module("solution.module", palomar.solution.module_name, palomar.comparator.solution_module);
  check_dependencies(*report);
}

}  // namespace referee::registry
