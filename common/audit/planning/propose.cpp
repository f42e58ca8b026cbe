#include "audit/planning/propose.hpp"

#include <algorithm>

#include "audit/planning/make_goals.hpp"
#include "audit/planning/ordering.hpp"
#include "audit/planning/readme.hpp"
#include "audit/planning/steps.hpp"
#include "core/base/text.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxChoiceCount = 20;

void retain_shallowest(languages::ScriptList& scripts) {
  if (scripts.empty()) return;
  const auto get_depth = [](const languages::Script* script) {
    return std::ranges::count(script->path, '/');
  };
  const auto min_depth = get_depth(std::ranges::min(scripts, {}, get_depth));
  std::erase_if(scripts, [&](const languages::Script* script) { return get_depth(script) > min_depth; });
}

class Planner {
 public:
  Planner(const languages::RunPolicy& policy, const Tree& source, std::span<const languages::Script> scripts,
          std::string_view project, const PaperIdentity& paper)
      : catalog_(policy, source, scripts, std::string(project)), paper_(paper) {}

  Proposal propose() {
    exclude_forbidden_scripts(catalog_);
    exclude_duplicate_documents(catalog_, paper_);
    manuscript_ = find_manuscript(catalog_, paper_);
    Selection selection = select_scripts();
    if (selection.invocations.empty()) return explain_missing_plan();
    if (selection.are_alternatives) return list_alternatives(selection);
    complete_selection(selection);
    return build_proposal(catalog_, selection);
  }

 private:
  Selection select_scripts() {
    Selection manuscript{.reason = "It is the paper's source."};
    if (manuscript_ != nullptr) manuscript.invocations.push_back({manuscript_});
    if (manuscript_ != nullptr && catalog_.get_effects(*manuscript_).fits_model) return manuscript;
    for (const auto rule :
         {&Planner::select_instructed, &Planner::select_masters, &Planner::select_makefiles,
          &Planner::select_package_script, &Planner::select_codecheck_writers, &Planner::select_numbered,
          &Planner::select_by_paper_name, &Planner::select_remaining}) {
      Selection selection = (this->*rule)();
      if (unsupported_master_ != nullptr) return {};
      // An instruction to render a manuscript that fits no model does not displace the scripts that do.
      const bool is_only_manuscript =
          selection.invocations.size() == 1 && selection.invocations[0].script == manuscript_;
      if (!selection.invocations.empty() && !is_only_manuscript) return selection;
    }
    if (manuscript_ != nullptr && catalog_.get_role(*manuscript_) != ScriptRole::analysis) return {};
    return manuscript;
  }

  void complete_selection(Selection& selection) {
    std::vector<languages::Invocation> expanded;
    for (const languages::Invocation& invocation : selection.invocations) {
      const auto started = plan_shell_script(catalog_, invocation);
      if (started[0].script != invocation.script) {
        selection.is_ordered = true;
        selection.shares_session = false;
      }
      expanded.append_range(started);
    }
    selection.invocations = std::move(expanded);
    const std::size_t ordered_count = selection.is_ordered ? selection.invocations.size() : 0;
    add_downstream_models(catalog_, selection);
    add_table_writers(catalog_, list_included_tables(catalog_, paper_, manuscript_), selection);
    const auto runs_manuscript = [&](const languages::Invocation& invocation) {
      return std::ranges::contains(list_reached_scripts(catalog_, invocation), manuscript_);
    };
    if (manuscript_ != nullptr && catalog_.get_role(*manuscript_) == ScriptRole::analysis &&
        std::ranges::none_of(selection.invocations, runs_manuscript))
      selection.invocations.push_back({manuscript_});
    add_input_writers(catalog_, manuscript_, selection);
    sort_by_file_dependencies(catalog_, ordered_count, selection);
    if (ordered_count == 0)
      std::ranges::stable_partition(selection.invocations, [&](const languages::Invocation& step) {
        return step.script != manuscript_;
      });
  }

  // Returns the outermost analyses that satisfy `predicate`, without Makefiles and what the manuscript runs.
  languages::ScriptList filter_analyses(const std::function<bool(const languages::Script&)>& predicate) {
    languages::ScriptList scripts = catalog_.list_scripts({ScriptRole::analysis});
    std::erase_if(scripts, [&](const languages::Script* script) {
      return script->runner->program == "make" || is_run_by_manuscript(*script) || !predicate(*script);
    });
    return catalog_.remove_nested(scripts);
  }

  bool is_run_by_manuscript(const languages::Script& script) {
    return manuscript_ != nullptr &&
           std::ranges::contains(catalog_.get_effects(*manuscript_).reachable, &script);
  }

  // Of two drivers that fit no model themselves and start the same scripts, one suffices.
  void remove_equivalent_drivers(languages::ScriptList& scripts) {
    std::set<std::set<const languages::Script*>> started_sets;
    std::erase_if(scripts, [&](const languages::Script* script) {
      const ScriptEffects& effects = catalog_.get_effects(*script);
      const languages::ScriptList started(effects.reachable.begin() + 1, effects.reachable.end());
      return catalog_.has_model(started) && !started_sets.emplace(std::from_range, started).second;
    });
  }

  Selection select_instructed() { return select_from_readme(catalog_); }

  [[nodiscard]] bool has_master_name(std::string_view path) const {
    static const auto undecorated = Regex::compile_jit(R"(^(?:0+[a-z]?[-_ .]*)?\K.*)");
    const std::string stem = languages::get_stem(path);
    std::string name(undecorated.search(stem).value_or(""));
    std::erase_if(name, [](char c) { return !is_letter(c); });
    return std::ranges::contains(catalog_.get_policy().master_scripts, name);
  }

  Selection select_masters() {
    // `02_main.R` is a stage of a numbered series, unless it starts other stages.
    languages::ScriptList masters = filter_analyses([&](const languages::Script& script) {
      return has_master_name(script.path) &&
             (get_script_number(script).value_or(0) == 0 ||
              std::ranges::count_if(catalog_.get_effects(script).reachable,
                                    [&](const languages::Script* reached) {
                                      return catalog_.get_role(*reached) == ScriptRole::analysis;
                                    }) > 1);
    });
    // A script that Stata's master starts is only a part of the work.
    for (const auto& file : catalog_.get_source().get_inventory().files) {
      if (masters.empty() && unsupported_master_ == nullptr && is_unsupported(file) &&
          catalog_.is_in_project(file.path.str()) && has_master_name(file.path.str()))
        unsupported_master_ = &file;
    }
    retain_shallowest(masters);
    remove_equivalent_drivers(masters);
    return {.invocations = make_invocations(masters), .reason = "Its name is that of a master script."};
  }

  Selection select_makefiles() {
    std::map<const languages::Script*, std::vector<languages::Invocation>> plans;
    languages::ScriptList makefiles;
    for (const languages::Script* script : catalog_.list_scripts({ScriptRole::analysis})) {
      if (script->runner->program != "make") continue;
      plans[script] = plan_makefile(catalog_, *script);
      if (!plans[script].empty()) makefiles.push_back(script);
    }
    retain_shallowest(makefiles);
    Selection selection{.reason = "The package's Makefile runs it.", .is_ordered = makefiles.size() == 1};
    std::set<std::pair<const languages::Script*, std::vector<std::string>>> visited;
    for (const languages::Script* makefile : makefiles) {
      for (const languages::Invocation& invocation : plans[makefile]) {
        if (visited.emplace(invocation.script, invocation.arguments).second)
          selection.invocations.push_back(invocation);
      }
    }
    return selection;
  }

  Selection select_package_script() {
    static const Regex entry(R"re("([\w:-]+)"\s*:\s*"node ([\w./-]+)((?: [\w./=-]+)*)")re");
    const auto [directory, text] = catalog_.read_shallowest_file({"package.json"});
    for (const auto& name : catalog_.get_policy().package_scripts) {
      for (const RegexMatch& match : entry.find_all(text)) {
        const languages::Script* script =
            match[1] == name ? catalog_.get_graph().get_index().find_nearest(directory, match[2]) : nullptr;
        if (script != nullptr && catalog_.get_role(*script) == ScriptRole::analysis)
          return {.invocations = {{script, directory, split_command(match[3])}},
                  .reason = fmt::format("It is the `{}` script of package.json.", name)};
      }
    }
    return {};
  }

  Selection select_codecheck_writers() {
    static const Regex output(R"((?m)^[\s-]*file:\s*["']?([^"'\n#]*[^"'\s#]))");
    const std::string text = catalog_.read_shallowest_file({"codecheck.yml"}).second;
    const auto outputs = output.find_all(text);
    languages::ScriptList writers = filter_analyses([&](const languages::Script& script) {
      return std::ranges::any_of(outputs, [&](const RegexMatch& file) {
        return std::ranges::any_of(catalog_.get_effects(script).reachable,
                                   [&](const languages::Script* reached) {
                                     return reached->words.contains(to_lower(get_base_name(file[1])));
                                   });
      });
    });
    sort_by_number_and_name(writers);
    return {.invocations = make_invocations(writers),
            .reason = "It writes the files that codecheck.yml lists.",
            .shares_session = true};
  }

  Selection select_numbered() {
    // A numbered helper, such as `00_packages.R`, prepares the session of the scripts after it.
    languages::ScriptList scripts = catalog_.list_scripts({ScriptRole::analysis, ScriptRole::helper});
    std::erase_if(scripts, [&](const languages::Script* script) {
      const bool is_stage = catalog_.get_role(*script) == ScriptRole::analysis
                                ? is_numbered(*script)
                                : get_script_number(*script) && !script->runner->command_prefix;
      return !is_stage || script->runner->language == "javascript" || script->runner->program == "make" ||
             is_run_by_manuscript(*script);
    });
    if (scripts.size() < 2) return {};
    // Names such as `table1.R` number the exhibits, not the stages of the whole work.
    const bool has_numbered_stage = std::ranges::any_of(
        scripts, [](const languages::Script* script) { return is_digit(get_base_name(script->path)[0]); });
    if (!has_numbered_stage || !catalog_.has_model(scripts))
      scripts.append_range(filter_analyses([&](const languages::Script& script) {
        return !is_numbered(script) && catalog_.get_effects(script).fits_model;
      }));
    scripts = catalog_.remove_nested(scripts);
    sort_by_number_and_name(scripts);
    return {.invocations = make_invocations(scripts),
            .reason = "The scripts are numbered.",
            .shares_session = true};
  }

  Selection select_by_paper_name() {
    const languages::ScriptList matching_scripts = filter_analyses([&](const languages::Script& script) {
      return languages::get_stem(script.path) == languages::get_stem(paper_.name);
    });
    if (matching_scripts.size() != 1) return {};
    return {.invocations = make_invocations(matching_scripts), .reason = "It has the paper's name."};
  }

  // Returns the R helpers that define a function which one of `scripts` calls without defining or sourcing
  // it.
  languages::ScriptList find_unsourced_helpers(const languages::ScriptList& scripts) {
    std::set<std::string_view> undefined_names;
    for (const languages::Script* script : scripts) {
      if (!script->runner->session_runner) continue;
      std::set<std::string_view> names;
      for (const auto& [name, function] : catalog_.get_facts(*script).functions)
        names.insert_range(function.references);
      for (const languages::Script* reached : catalog_.get_effects(*script).reachable) {
        for (const auto& [name, function] : catalog_.get_facts(*reached).functions) names.erase(name);
      }
      undefined_names.merge(names);
    }
    languages::ScriptList helpers = catalog_.list_scripts({ScriptRole::helper});
    std::erase_if(helpers, [&](const languages::Script* helper) {
      return !helper->runner->session_runner ||
             std::ranges::none_of(catalog_.get_facts(*helper).functions,
                                  [&](const auto& entry) { return undefined_names.contains(entry.first); });
    });
    return helpers;
  }

  Selection select_remaining() {
    // JavaScript, and a shell script that touches no data, count only in a package that has nothing else.
    languages::ScriptList scripts = filter_analyses([&](const languages::Script& script) {
      return script.runner->language != "javascript" &&
             (!script.runner->is_launcher || catalog_.get_effects(script).uses_data);
    });
    if (scripts.empty() && manuscript_ == nullptr)
      scripts = filter_analyses([](const languages::Script& /*script*/) { return true; });
    const std::string reason =
        scripts.size() == 1
            ? "It is the only script that no other starts."
            : "These are all the analysis scripts, ordered by the files that they read and write.";
    sort_by_number_and_name(scripts);
    const languages::ScriptList helpers = find_unsourced_helpers(scripts);
    // Scripts that each read their own data get a process each, so that one's libraries cannot mask
    // another's.
    const bool shares_session =
        !helpers.empty() || std::ranges::any_of(scripts, [&](const languages::Script* script) {
          return script->runner->session_runner && catalog_.get_effects(*script).files.read.empty();
        });
    scripts.insert_range(scripts.begin(), helpers);
    return {.invocations = make_invocations(scripts), .reason = reason, .shares_session = shares_session};
  }

  Proposal list_alternatives(const Selection& selection) {
    Proposal proposal;
    for (const languages::Invocation& invocation : selection.invocations) {
      if (proposal.choices.size() == kMaxChoiceCount) break;
      proposal.choices.push_back(build_proposal(catalog_, {.invocations = {invocation}})
                                     .plan.value_or(Command())
                                     .to_shell_command());
    }
    proposal.reason = fmt::format(
        "Nothing says which of these gives the results: {}. Name it in the README (or with `--run` on the "
        "command line).",
        format_truncated_list(proposal.choices));
    return proposal;
  }

  [[nodiscard]] bool is_unsupported(const FileRecord& file) const {
    return catalog_.get_policy().unsupported.contains(get_lowercase_extension(file.path.str()));
  }

  [[nodiscard]] Proposal explain_missing_plan() const {
    const FileRecord* unsupported = unsupported_master_;
    for (const auto& file : catalog_.get_source().get_inventory().files) {
      if (unsupported == nullptr && is_unsupported(file)) unsupported = &file;
    }
    if (unsupported == nullptr)
      return {.reason =
                  "The package has no script that referee can run. Add one. On the command line, `--run` "
                  "names a command, and `referee verify` runs no code."};
    return {.reason = fmt::format(
                "The code needs {} ({}), which referee cannot run. `referee verify` can still "
                "recompute the claims of a claims.yaml from the data, "
                "in CSV, Stata, SPSS or xlsx files, and `referee scan` can check the paper.",
                catalog_.get_policy().unsupported.at(get_lowercase_extension(unsupported->path.str())),
                unsupported->path)};
  }

  ScriptCatalog catalog_;
  const PaperIdentity& paper_;
  const languages::Script* manuscript_ = nullptr;
  const FileRecord* unsupported_master_ = nullptr;
};

}  // namespace

Proposal propose_plan(const languages::RunPolicy& policy, const Tree& source,
                      std::span<const languages::Script> scripts, std::string_view project,
                      const PaperIdentity& paper) {
  return Planner(policy, source, scripts, project, paper).propose();
}

}  // namespace referee::audit
