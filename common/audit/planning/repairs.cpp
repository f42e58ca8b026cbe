#include "audit/planning/repairs.hpp"

#include <algorithm>

#include "audit/planning/paths.hpp"
#include "audit/planning/placeholders.hpp"
#include "audit/planning/planned_scripts.hpp"
#include "core/base/text.hpp"
#include "languages/scripts/file_names.hpp"
#include "languages/scripts/script_facts.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxAliasCount = 200;
// Each guessed alias may cost one attempt, so more names than this are linked at once where that is safe.
constexpr std::size_t kMaxGuessedNormalizationCount = 8;

class RepairFinder {
 public:
  RepairFinder(const languages::RunPolicy& policy, const Inventory& source,
               std::span<const languages::Script> scripts, const Command& plan, Proposal& proposal)
      : policy_(policy),
        source_(source),
        scripts_(scripts),
        proposal_(proposal),
        cwd_(plan.cwd ? plan.cwd->str() : ""),
        graph_(scripts),
        analyzer_(policy.planning),
        paths_(policy, source, scripts, graph_, cwd_),
        planned_(list_planned_invocations(graph_, plan)) {}

  void add_all() {
    add_normalization_aliases();
    add_literal_repairs();
    for (const languages::Invocation& invocation : planned_) {
      add_similar_name_aliases(invocation);
      add_output_directories(invocation);
      add_placeholder_patches(invocation);
      add_byte_order_mark_patch(*invocation.script);
    }
    for (const languages::Script& script : scripts_) {
      for (const auto& idiom : policy_.script_path_idioms) {
        if (script.code.contains(idiom))
          add_patch(script, idiom, write_json("/work/" + script.path, JsonLayout::line));
      }
    }
  }

 private:
  void add_alias(const Alias& alias) {
    auto& aliases = proposal_.repairs.aliases;
    if (aliases.size() < kMaxAliasCount && !std::ranges::contains(aliases, alias.path, &Alias::path))
      aliases.push_back(alias);
  }

  // `alias.path` is relative to `directory`; a stored alias is relative to the directory in which the plan
  // starts.
  void add_alias_from(const std::string& directory, Alias alias) {
    if (directory != cwd_ && !is_absolute_path(alias.path)) {
      const auto path = languages::resolve_package_path(directory, alias.path);
      if (!path) return;
      alias.path = languages::make_relative_path(cwd_, *path);
    }
    add_alias(alias);
  }

  void add_patch(const languages::Script& script, const std::string& before, const std::string& after) {
    const Patch patch{RelativePath(script.path), before, after};
    if (!std::ranges::contains(proposal_.repairs.patches, patch)) proposal_.repairs.patches.push_back(patch);
  }

  // Links the other normalization form of each name, since a computed path shows in no string.
  void add_normalization_aliases() {
    static const auto listing = Regex::compile_jit(
        R"(\b(?:list\.files|list\.dirs|dir|dir_ls|r?glob|listdir|iterdir|scandir|walk|readdirSync)\()");
    std::map<std::string, std::string> targets;
    for (const auto& file : source_.files) {
      if (std::ranges::all_of(file.path.str(), [](char c) { return static_cast<unsigned char>(c) < 0x80; }))
        continue;
      for (const auto& path : languages::list_ancestors(file.path.str())) {
        for (const auto& name : {languages::compose_file_name(get_base_name(path)),
                                 languages::decompose_file_name(get_base_name(path))}) {
          const std::string other =
              languages::resolve_package_path(languages::get_parent_directory(path), name).value_or(path);
          if (other != path && !paths_.exists(other)) targets.emplace(other, path);
        }
      }
    }
    // A script that lists a directory would see a linked file twice.
    const bool is_guess = targets.size() <= kMaxGuessedNormalizationCount ||
                          std::ranges::any_of(planned_, [](const languages::Invocation& step) {
                            return static_cast<bool>(listing.match(step.script->skeleton));
                          });
    const bool has_decomposed_code = std::ranges::any_of(planned_, [](const languages::Invocation& step) {
      return languages::compose_file_name(step.script->code) != step.script->code;
    });
    std::size_t alias_count = 0;
    for (const auto& [path, target] : targets) {
      const bool is_composed = languages::compose_file_name(get_base_name(path)) == get_base_name(path);
      if ((is_composed || has_decomposed_code) && ++alias_count <= kMaxAliasCount / 2)
        add_alias({languages::make_relative_path(cwd_, path), target, is_guess});
    }
  }

  void add_string_repairs(const languages::Script& script, const std::string& directory,
                          const languages::StringLiteral& literal, const std::vector<std::string>& files) {
    const auto& [source_text, value] = literal;
    if (is_absolute_path(value)) {
      for (const Alias& alias : paths_.make_absolute_aliases(script, value, proposal_.repairs.aliases))
        add_alias(alias);
      const std::string ambiguity = fmt::format("`{}` could be {}", value, format_truncated_list(files, 4));
      if (files.size() > 1 && !std::ranges::contains(proposal_.choices, ambiguity))
        proposal_.choices.push_back(ambiguity);
    } else {
      for (const Alias& alias : paths_.make_relative_aliases(directory, value))
        add_alias_from(directory, alias);
    }
    if (files.size() == 1 && std::ranges::contains(policy_.data_extensions, get_lowercase_extension(value)))
      data_.insert(files[0]);
    if (value.contains("\\") && (files.empty() || value.starts_with('\\') || value.contains("/")) &&
        get_lowercase_extension(script.path) != ".ipynb")
      add_patch(script, source_text, to_forward_slashes(source_text));
  }

  // Unplanned scripts follow the planned ones, since a script may be started by a name that is computed.
  void add_literal_repairs() {
    std::vector<languages::Invocation> invocations = planned_;
    std::set<const languages::Script*> planned_scripts;
    for (const languages::Invocation& invocation : planned_) planned_scripts.insert(invocation.script);
    for (const languages::Script& script : scripts_) {
      if (!planned_scripts.contains(&script)) invocations.push_back({&script});
    }
    data_.insert_range(proposal_.data);
    for (const auto& group :
         {std::span(invocations).first(planned_.size()), std::span(invocations).subspan(planned_.size())}) {
      // Files that are found show where the author's directory was, so they come first.
      for (const bool is_found : {true, false}) {
        for (const languages::Invocation& invocation : group) add_script_repairs(invocation, is_found);
      }
    }
    proposal_.data.assign(data_.begin(), data_.end());
  }

  void add_script_repairs(const languages::Invocation& invocation, bool is_found) {
    for (const languages::StringLiteral& literal : invocation.script->strings) {
      if (literal.value.find_first_of("./\\") == std::string::npos || !is_path_like(literal.value)) continue;
      const auto files = paths_.find_matching_files(literal.value);
      if (files.empty() != is_found)
        add_string_repairs(*invocation.script, invocation.directory.value_or(cwd_), literal, files);
    }
  }

  const languages::FileAccess& get_package_files() {
    if (package_files_) return *package_files_;
    languages::FileAccess& files = package_files_.emplace();
    for (const languages::Script& script : scripts_) {
      const languages::FileAccess& script_files = analyzer_.get_facts(script).files;
      files.written.insert_range(script_files.written);
      files.named.insert_range(script_files.named);
    }
    return files;
  }

  // Returns the only file whose name is similar to `name`, unless some script writes either or names that
  // file.
  const FileRecord* find_similar_file(std::string_view name) {
    const auto [entry, is_new] = similar_files_.try_emplace(std::string(name));
    if (!is_new || get_package_files().written.contains(to_lower(name))) return entry->second;
    if (files_by_similarity_key_.empty()) {
      for (const auto& file : source_.files)
        files_by_similarity_key_[languages::make_similarity_key(get_base_name(file.path.str()))].push_back(
            &file);
    }
    const FileRecord* match = nullptr;
    for (const FileRecord* file : files_by_similarity_key_[languages::make_similarity_key(name)]) {
      const auto candidate = get_base_name(file->path.str());
      if (!languages::are_similar_file_names(name, candidate)) continue;
      if (match != nullptr || get_package_files().named.contains(to_lower(candidate))) return nullptr;
      match = file;
    }
    return entry->second = match;
  }

  void add_similar_name_aliases(const languages::Invocation& invocation) {
    const languages::NameSet& read_names = analyzer_.get_facts(*invocation.script).files.read;
    for (const languages::StringLiteral& literal : invocation.script->strings) {
      if (!literal.value.contains('.')) continue;
      const std::string path = to_forward_slashes(literal.value);
      const auto name = get_base_name(path);
      if (!read_names.contains(to_lower(name)) || !is_path_like(literal.value) ||
          !std::ranges::contains(policy_.data_extensions, get_lowercase_extension(name)))
        continue;
      const auto files = paths_.find_matching_files(path);
      const FileRecord* file = files.empty()       ? find_similar_file(name)
                               : files.size() == 1 ? source_.find(files[0])
                                                   : nullptr;
      if (file == nullptr || get_base_name(file->path.str()) == name) continue;
      // The second link serves a path whose directory is computed, or is itself an alias.
      const std::string& target = file->path.str();
      if (files.empty() &&
          (path.contains('/') || languages::get_parent_directory(target) == invocation.directory))
        add_alias_from(invocation.directory.value_or(cwd_), {literal.value, target, true});
      add_alias_from(languages::get_parent_directory(target), {std::string(name), target, true});
    }
  }

  // Returns the directory that make_node() resolves to when R starts in `directory`.
  [[nodiscard]] std::string find_project_root(const std::string& directory) const {
    std::string root;
    for (const auto& file : source_.files) {
      const std::string& path = file.path.str();
      if (!path.ends_with(".Rproj") && get_base_name(path) != ".here") continue;
      const std::string candidate = languages::get_parent_directory(path);
      if (candidate.size() > root.size() && (directory + "/").starts_with(candidate + "/")) root = candidate;
    }
    return root;
  }

  void add_output_directories(const languages::Invocation& invocation) {
    const std::string directory = invocation.directory.value_or(cwd_);
    std::optional<std::string> root;
    for (const auto& [path, is_from_project_root] :
         analyzer_.get_facts(*invocation.script).output_directories) {
      if (is_from_project_root && !root) root = find_project_root(directory);
      const std::string base = is_from_project_root ? root.value_or("") : directory;
      if (const auto full_path = languages::resolve_package_path(base, path);
          full_path && !paths_.exists(*full_path))
        add_alias_from(base, {path, std::nullopt, true});
    }
  }

  void add_placeholder_patches(const languages::Invocation& invocation) {
    const languages::Script& script = *invocation.script;
    for (const DirectoryPlaceholder& placeholder : find_directory_placeholders(script, source_)) {
      const std::string after = placeholder.format_replacement(
          paths_.infer_directory(script, "", invocation.directory.value_or(cwd_)));
      add_patch(script, encode_for_file(script, placeholder.code), encode_for_file(script, after));
    }
  }

  void add_byte_order_mark_patch(const languages::Script& script) {
    if (!script.code.starts_with(languages::kByteOrderMark)) return;
    // A patch replaces every occurrence, so a mark that recurs in a string needs the start of its line.
    const bool recurs = script.code.rfind(languages::kByteOrderMark) != 0;
    const std::string before =
        script.code.substr(0, recurs ? script.code.find_first_of("\r\n") : languages::kByteOrderMark.size());
    add_patch(script, before, before.substr(languages::kByteOrderMark.size()));
  }

  const languages::RunPolicy& policy_;
  const Inventory& source_;
  std::span<const languages::Script> scripts_;
  Proposal& proposal_;
  std::string cwd_;
  languages::ScriptGraph graph_;
  languages::ScriptAnalyzer analyzer_;
  PathFinder paths_;
  std::vector<languages::Invocation> planned_;
  std::set<std::string> data_;
  std::optional<languages::FileAccess> package_files_;
  std::map<std::string, std::vector<const FileRecord*>> files_by_similarity_key_;
  std::map<std::string, const FileRecord*> similar_files_;
};

}  // namespace

void add_repairs(const languages::RunPolicy& policy, const Inventory& source,
                 std::span<const languages::Script> scripts, Proposal& proposal) {
  if (proposal.plan) RepairFinder(policy, source, scripts, *proposal.plan, proposal).add_all();
}

}  // namespace referee::audit
