#include "audit/planning/approve.hpp"

#include <algorithm>
#include <ranges>

#include "audit/planning/paths.hpp"
#include "audit/planning/placeholders.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"

namespace referee::audit {
namespace {

using Violation = std::optional<std::string>;

std::string describe_missing_path(const Inventory& source, const std::string& path) {
  const SkippedEntry* skipped = source.find_skipped_ancestor(path);
  if (skipped == nullptr) return fmt::format("`{}` is not in the package.", path);
  return fmt::format("`{}` was left out of the package: {}.", skipped->path, skipped->reason);
}

bool is_byte_order_mark_patch(const Patch& patch, std::string_view text) {
  return patch.before == std::string(languages::kByteOrderMark) + patch.after &&
         text.rfind(patch.before) == 0;
}

class PlanValidator {
 public:
  PlanValidator(const languages::RunPolicy& policy, const Tree& source, const Command& plan)
      : policy_(policy),
        source_(source),
        files_(source.get_inventory()),
        cwd_(plan.cwd ? plan.cwd->str() : "") {}

  // Applies a `cd` step, so that the steps after it are validated from the new directory.
  Violation change_directory(const std::vector<std::string>& step) {
    if (step.size() != 2 || step[1].empty() || step[1].starts_with('-'))
      return fmt::format("`{}` must name exactly one directory.", truncate_utf8(quote_command(step), 200));
    const auto directory =
        step[1].starts_with('/') ? std::nullopt : languages::resolve_package_path(cwd_, step[1]);
    if (!directory) return fmt::format("The directory `{}` lies outside the package.", step[1]);
    if (!directory->empty() && !files_.has_directory(*directory))
      return "The directory " + describe_missing_path(files_, *directory);
    cwd_ = *directory;
    return std::nullopt;
  }

  // Also replaces an alternative program name in `step` by the runner's canonical name.
  Violation validate_step(std::vector<std::string>& step, bool is_declared) const {
    if (!cwd_.empty() && !files_.has_directory(cwd_))
      return "The directory " + describe_missing_path(files_, cwd_);
    if (step.empty()) return "A command is empty.";
    const languages::Runner* runner = policy_.find_runner_by_name(step[0]);
    if (runner == nullptr && step[0].contains("/")) {
      if (auto violation = validate_file("program", step[0])) return violation;
      if (!files_.find(languages::resolve_package_path(cwd_, step[0]).value_or(""))->executable)
        return fmt::format("`{}` is not executable. Put its interpreter first in `run.command`.",
                           languages::resolve_package_path(cwd_, step[0]).value_or(""));
      return is_declared ? std::nullopt : validate_arguments(step);
    }
    if (runner == nullptr) {
      const auto programs = policy_.runners | std::views::transform(&languages::Runner::program) |
                            std::ranges::to<std::vector>();
      return fmt::format(
          "`{}` is not a program that a plan may start ({}). `referee verify` can still check the claims "
          "against the data.",
          step[0], format_suggestion(step[0], programs));
    }
    step[0] = runner->program;
    const bool names_script =
        step.size() > 1 && policy_.find_runner_for_script(step[1]) != nullptr && !step[1].starts_with('-');
    if (auto violation = names_script ? validate_file("script", step[1]) : std::nullopt) return violation;
    if (is_declared) return std::nullopt;
    const bool is_make =
        step[0] == "make" && std::all_of(step.begin() + 1, step.end(), [](const std::string& word) {
          return word == "-B" || (!word.starts_with('-') && !word.contains("="));
        });
    if (!names_script && !is_make)
      return fmt::format("`{}` starts no script of the package. Only a declared command may do that.",
                         truncate_utf8(quote_command(step), 200));
    return validate_arguments(step);
  }

  [[nodiscard]] Violation validate_file(std::string_view file_kind, const std::string& word) const {
    const auto path = word.starts_with('/') ? std::nullopt : languages::resolve_package_path(cwd_, word);
    if (!path) return fmt::format("The {} `{}` lies outside the package.", file_kind, word);
    return files_.find(*path) == nullptr
               ? Violation(fmt::format("The {} {}", file_kind, describe_missing_path(files_, *path)))
               : std::nullopt;
  }

  [[nodiscard]] Violation validate_alias(const Alias& alias) const {
    static const Regex reserved(
        R"(^/(?:usr|s?bin|lib\d*|etc|var|proc|dev|sys|env|work|capture|referee|drives|\.referee)(?:/|$)|^(?:/home|/tmp|~)/?$|^(?:[~/].*)?/\.\.?(?:/|$))");
    const bool is_inside =
        !alias.target || languages::resolve_package_path("", *alias.target) == alias.target;
    return is_inside && is_path_like(alias.path) && !reserved.match(alias.path)
               ? std::nullopt
               : Violation(fmt::format("`{}` cannot be made to lead into the package.", alias.path));
  }

  // Accepts `patch` if it is a known repair, or if it changes only string literals and each changed literal
  // names the same file as before.
  [[nodiscard]] Violation validate_patch(const Patch& patch) const {
    const FileRecord* file = files_.find(patch.file.str());
    if (file == nullptr || policy_.find_runner_for_script(patch.file.str()) == nullptr ||
        file->bytes > kMaxDocumentBytes)
      return "it is not of a script of the package";
    const std::string text = source_.read_file(*file);
    if (patch.before.empty() || !text.contains(patch.before))
      return "the script does not have the text that it replaces";
    if (std::ranges::contains(policy_.script_path_idioms, patch.before) &&
        patch.after == write_json("/work/" + patch.file.str(), JsonLayout::line))
      return std::nullopt;
    const languages::Runner* runner = languages::select_runner(policy_, patch.file.str(), text);
    if (is_byte_order_mark_patch(patch, text) ||
        is_placeholder_patch(patch, languages::Script(patch.file.str(), text, *runner)))
      return std::nullopt;
    // In Node.js, this resolves a path against the script's directory.
    static const Regex module_url(R"re(^(.*)new URL\(("[^"]*"), import\.meta\.url\)(.*)$)re");
    const RegexMatch url_match = module_url.match(patch.after);
    const std::array scripts{languages::Script(patch.file.str(), text, *runner),
                             languages::Script(patch.file.str(),
                                               replace_all(text, patch.before,
                                                           url_match ? fmt::format("{}{}{}", url_match[1],
                                                                                   url_match[2], url_match[3])
                                                                     : patch.after),
                                               *runner)};
    const auto& [original, patched] = scripts;
    if (original.skeleton != patched.skeleton || original.strings.size() != patched.strings.size() ||
        original.code == patched.code)
      return "it changes more than a path";
    languages::ScriptGraph graph(scripts);
    const PathFinder paths(policy_, files_, scripts, graph, cwd_);
    for (const auto& [old_literal, new_literal] : std::views::zip(original.strings, patched.strings)) {
      if (old_literal.source_text == new_literal.source_text) continue;
      const std::string& old_path = old_literal.value;
      const std::string& new_path = new_literal.value;
      const auto matching_files = paths.find_matching_files(old_path);
      const bool is_same_file = matching_files.size() == 1 &&
                                languages::resolve_package_path(
                                    url_match ? languages::get_parent_directory(patch.file.str()) : cwd_,
                                    new_path) == matching_files[0];
      if (!is_path_like(old_path) || (new_path != to_forward_slashes(old_path) && !is_same_file))
        return fmt::format("`{}` and `{}` are not shown to be the same file", truncate_utf8(old_path, 100),
                           truncate_utf8(new_path, 100));
    }
    return std::nullopt;
  }

 private:
  // Returns true if `patch` only replaces a directory placeholder of `script` by a directory of the package.
  [[nodiscard]] bool is_placeholder_patch(const Patch& patch, const languages::Script& script) const {
    static const Regex sandbox_path(R"re("/work/?([^"\\]*?)/?\\?")re");
    const std::string directory(sandbox_path.match(patch.after)[1]);
    if (!directory.empty() && !files_.has_directory(directory)) return false;
    return std::ranges::any_of(
        find_directory_placeholders(script, files_), [&](const DirectoryPlaceholder& placeholder) {
          return patch.before == encode_for_file(script, placeholder.code) &&
                 patch.after == encode_for_file(script, placeholder.format_replacement(directory));
        });
  }

  [[nodiscard]] Violation validate_arguments(const std::vector<std::string>& step) const {
    static const Regex plain_word(R"(^[\w.,:=+-][\w.,:=/+-]*$)");
    for (const auto& word : std::span(step).subspan(1)) {
      if (validate_file("", word) && (!plain_word.match(word) || word.contains("..") || word.contains("=/")))
        return fmt::format("The argument `{}` is neither a plain word nor a file of the package.",
                           truncate_utf8(word, 100));
    }
    return std::nullopt;
  }

  const languages::RunPolicy& policy_;
  const Tree& source_;
  const Inventory& files_;
  std::string cwd_;
};

}  // namespace

Approval evaluate_plan(const languages::RunPolicy& policy, const Proposal& proposal, const Tree& source,
                       const std::optional<Command>& declared, const std::optional<CaseBundle>& bundle) {
  if (!proposal.plan) return {.reason = proposal.reason};
  Command plan = *proposal.plan;
  const PlanValidator validator(policy, source, plan);
  const bool is_pinned = bundle && std::ranges::contains(bundle->plans, plan);
  const bool is_declared = plan == declared || is_pinned;
  Violation violation = validator.validate_step(plan.command, is_declared);
  PlanValidator step_validator = validator;
  for (auto& step : plan.later_steps) {
    if (violation) break;
    violation = !step.empty() && step[0] == "cd" ? step_validator.change_directory(step)
                                                 : step_validator.validate_step(step, is_declared);
  }
  for (const auto& path : proposal.data) {
    if (!violation && source.get_inventory().find(path) == nullptr)
      violation = "The data file " + describe_missing_path(source.get_inventory(), path);
  }
  if (!violation && bundle && !is_pinned && !std::ranges::contains(bundle->plans, plan))
    violation = fmt::format("The bundle does not allow `{}`.", plan.to_shell_command());
  if (violation) return {.reason = *violation};

  Approval approval{.approved = plan, .reason = fmt::format("The policy allows {}.", plan.command[0])};
  for (const auto& choice : proposal.choices)
    approval.rejections.push_back(choice + ", so it was given no alias.");
  for (const auto& alias : proposal.repairs.aliases) {
    if (!validator.validate_alias(alias)) approval.repairs.aliases.push_back(alias);
  }
  for (const auto& patch : proposal.repairs.patches) {
    const Violation patch_violation = bundle && !std::ranges::contains(bundle->patches, patch)
                                          ? "the bundle does not list it"
                                          : validator.validate_patch(patch);
    if (patch_violation) {
      approval.rejections.push_back(
          fmt::format("A patch of {} was refused: {}.", patch.file, *patch_violation));
    } else {
      approval.repairs.patches.push_back(patch);
    }
  }
  for (const auto& other : proposal.alternatives) {
    if (Approval alternative = evaluate_plan(policy, other, source, declared, bundle); alternative.approved)
      approval.alternatives.push_back(std::move(alternative));
  }
  return approval;
}

}  // namespace referee::audit
