#include "audit/inspection/file_checks.hpp"

#include <algorithm>
#include <unordered_set>

#include "audit/documentation/check_builder.hpp"
#include "audit/documentation/documentation_checks.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/tree/lfs.hpp"
#include "languages/scripts/documents.hpp"
#include "languages/scripts/file_names.hpp"

namespace referee::audit {
namespace {

using WordSet = std::unordered_set<std::string>;

// Returns the runs of letters, digits, `_` and `-` in `text`, in lower case.
std::vector<std::string> split_name_words(std::string_view text) {
  static const auto word = Regex::compile_jit(R"([\w-]++)");
  std::vector<std::string> words;
  for (const RegexMatch& match : word.find_all(text)) words.push_back(to_lower(match[0]));
  return words;
}

bool contains_all_words(const WordSet& words, std::string_view name) {
  return std::ranges::all_of(split_name_words(name),
                             [&](const std::string& word) { return words.contains(word); });
}

// Returns the lower-case base name of `path`, without the extensions of its format and of its compression.
std::string get_data_set_name(std::string_view path) {
  static const auto extensions =
      Regex::compile_jit(R"((?:\.[a-z]\w{0,7})?\.(?:gz|bz2|xz|zst|zip|7z)$|\.\w+$)");
  const std::string name = to_lower(languages::compose_file_name(get_base_name(path)));
  return name.substr(0, name.size() - extensions.search(name).value_or("").size());
}

// The names of the files that the package, its scripts or the run supply.
class SuppliedNames {
 public:
  SuppliedNames(const Inventory& source, const Run& run, const CodeIndex& code) {
    for (const FileRecord& file : source.files) add_name(file.path.str());
    for (const SkippedEntry& entry : source.skipped) add_name(entry.path);
    for (const WrittenFile& file : run.written_files) add_name(file.path.str());
    for (const languages::Script& script : code.get_scripts()) {
      const languages::FileAccess& access = code.get_file_access(script);
      for (const auto& name : access.written) add_name(name);
      for (const auto& name : access.optional) add_name(name);
      // A script that names a file without reading it may download it, or write it through its own function.
      for (const auto& name : access.named) {
        if (!access.read.contains(name) && !script.runner->is_launcher) add_name(name);
      }
      for (const languages::StringLiteral& literal : script.strings) {
        if (literal.value.contains("://")) add_name(literal.value);
      }
    }
  }

  // Also returns true if `name` is the end of a supplied name, since a script may compute the start.
  [[nodiscard]] bool contains_name(std::string_view name) const {
    const std::string reversed_name(name.rbegin(), name.rend());
    const auto next = reversed_names_.lower_bound(reversed_name);
    return (next != reversed_names_.end() && next->starts_with(reversed_name)) ||
           archive_names_.contains(get_data_set_name(name));
  }

 private:
  void add_name(std::string_view path) {
    static const auto archive = Regex::compile_jit(R"(\.(?:gz|bz2|xz|zst|zip|7z|rar|tgz)$)");
    const std::string name = to_lower(languages::compose_file_name(to_utf8(get_base_name(path))));
    reversed_names_.emplace(name.rbegin(), name.rend());
    if (archive.match(name)) archive_names_.insert(get_data_set_name(name));
  }

  std::set<std::string> reversed_names_;
  WordSet archive_names_;
};

// Returns the data files of the package that have no contents.
std::vector<std::string> list_placeholder_files(const PackageFiles& files) {
  std::vector<std::string> items;
  const auto authored_files = files.list_authored_files();
  for (const FileRecord* file : authored_files) {
    if (file->bytes > kMaxLfsPointerBytes || !is_data_set_file(file->path.str())) continue;
    if (file->bytes == 0 || is_lfs_pointer(files.read_file(*file)))
      items.push_back(quote_name(file->path.str()) +
                      (file->bytes == 0 ? " (empty)" : " (a Git LFS pointer)"));
  }
  return items;
}

// Returns the scripts whose reads can show that a file is missing.
languages::ScriptList list_unverified_scripts(const PackageFiles& files, const Run& run,
                                              const CodeIndex& code) {
  static const auto temporary_file =
      Regex::compile_jit(R"(\b(?:tempfile|tempdir|TemporaryDirectory|mkdtemp)\b)");
  const auto obsolete_path = Regex::compile_jit(code.get_policy().planning.obsolete_paths);
  const auto remove_extension = [](const std::string& path) { return path.substr(0, path.rfind('.')); };
  WordSet planned_stems;
  for (const languages::Script* script : code.get_planned_scripts())
    planned_stems.insert(remove_extension(script->path));
  languages::ScriptList scripts;
  for (const languages::Script& script : code.get_scripts()) {
    // A complete run shows that its scripts lack nothing. Their copies in other formats are outdated.
    if (code.is_planned(script.path)
            ? !run.is_complete()
            : script.path.starts_with(files.project) && !obsolete_path.match(script.path) &&
                  !planned_stems.contains(remove_extension(script.path)) &&
                  !temporary_file.match(script.skeleton))
      scripts.push_back(&script);
  }
  return scripts;
}

// Returns the base names in the strings of `script` as written, by their lower-case form.
std::map<std::string, std::string> index_name_spellings(const languages::Script& script) {
  std::map<std::string, std::string> spellings;
  for (const languages::StringLiteral& literal : script.strings) {
    const std::string name = literal.value.substr(literal.value.find_last_of("/\\") + 1);
    spellings.emplace(to_lower(name), name);
  }
  return spellings;
}

struct CodeReferences {
  WordSet words;            // of the scripts, the paper's source and the READMEs
  WordSet directory_words;  // of the scripts that list a directory or compute a file's name
};

CodeReferences collect_code_references(const PackageFiles& files,
                                       std::span<const FileRecord* const> authored_files) {
  static const auto computed_name = Regex::compile_jit(
      R"(\b(?:list\.files|dir_ls|dir|Sys\.glob|r?glob|iglob|listdir|scandir|iterdir|walk|open_dataset|readdirSync)\(|: ?dir\b|)"
      R"((?:\*|\}|%[\d.]*[sd]|`\w+'|\$\w+|[,+] ?["'](?=[._-]))[\w-]*\.(?i:csv|tsv|dta|xlsx?|rds|rda|sav|parquet)\b)");
  static const auto other_reader =
      Regex::compile_jit(R"((?i)(?:^|/)(?:makefile|snakefile|[^/]*\.(?:tex|mk|ya?ml|toml|ado|bat))$)");
  CodeReferences references;
  for (const FileRecord* file : authored_files) {
    const std::string& path = file->path.str();
    if (!is_code_file(path) && !other_reader.match(path)) continue;
    std::string text = to_utf8(files.read_text(*file));
    if (get_lowercase_extension(path) == ".ipynb") text = languages::extract_code(path, text, "python");
    const auto words = split_name_words(text);
    references.words.insert_range(words);
    if (!is_code_file(path) || !computed_name.match(text)) continue;
    references.directory_words.insert_range(words);
    // The script may list its own directory, which it then need not name.
    references.directory_words.insert_range(
        split_name_words(get_base_name(languages::get_parent_directory(path))));
  }
  return references;
}

}  // namespace

bool is_data_set_file(std::string_view path) {
  static const auto extension = Regex::compile_jit(
      R"((?i)\.(?:csv|tsv|tab|dat|dta|z?sav|por|sas7bdat|xpt|xls[xm]?|rds|rda|rdata|parquet|feather)(?:\.(?:gz|bz2|xz|zst|zip))?$)");
  return static_cast<bool>(extension.match(path));
}

PackageCheck check_missing_files(const PackageFiles& files, const ReadmeText& readme, const Run& run,
                                 const CodeIndex& code) {
  constexpr CheckBuilder kCheck{"missing-files", "Missing files"};
  const SuppliedNames supplied(files.inventory, run, code);
  WordSet readme_words;
  readme_words.insert_range(split_name_words(readme.text));
  const std::string lowercase_readme = to_lower(readme.text);
  std::map<std::string, std::string> items_by_name;
  bool has_failed_read = false;
  const auto scripts = list_unverified_scripts(files, run, code);
  for (const languages::Script* script : scripts) {
    auto spellings = index_name_spellings(*script);
    for (const auto& name : code.get_file_access(*script).read) {
      if (!is_data_set_file(name) || name.starts_with('_') || supplied.contains_name(name) ||
          (contains_all_words(readme_words, name) && lowercase_readme.contains(name)))
        continue;
      items_by_name.emplace(
          name, fmt::format("{} (read by {})", quote_name(spellings.emplace(name, name).first->second),
                            quote_name(script->path)));
      has_failed_read =
          has_failed_read || (code.is_planned(script->path) && to_lower(run.summary).contains(name));
    }
  }
  std::vector<std::string> items = list_placeholder_files(files);
  if (items.empty() && !items_by_name.empty() && !has_failed_read && names_data_repository(readme))
    return kCheck.make_unchecked(fmt::format(
        "Scripts read {} that the package lacks, which may be in the repository that the README names.",
        format_count(items_by_name.size(), "data file")));
  for (const auto& [name, item] : items_by_name) items.push_back(item);
  if (items.empty()) return kCheck.make_passed("No data file that a script reads was found to be missing.");
  return kCheck.make_flagged(fmt::format("The package lacks {}.", format_count(items.size(), "data file")),
                             has_failed_read ? ActionLevel::required : ActionLevel::suggested,
                             fmt::format("Add the missing data, or say in the README how to obtain them: {}.",
                                         format_examples(items)),
                             items);
}

PackageCheck check_unused_files(const PackageFiles& files, const ReadmeText& readme, const Run& run) {
  constexpr CheckBuilder kCheck{"unused-files", "Unused files"};
  static const auto documentation = Regex::compile_jit(
      R"((?i)code_?book|dictionary|metadata|manifest|read_?me|questionnaire|(?:^|/)(?:docs?|materials?|tests?)/)");
  const auto authored_files = files.list_authored_files();
  if (std::ranges::none_of(authored_files,
                           [](const FileRecord* file) { return is_code_file(file->path.str()); }))
    return kCheck.make_unchecked("The package has no scripts.");
  CodeReferences references = collect_code_references(files, authored_files);
  references.words.insert_range(split_name_words(readme.text));
  // The same data in another format counts as used.
  WordSet used_names;
  for (const auto& file : run.read_files) used_names.insert(get_data_set_name(file.name));
  for (const WrittenFile& file : run.written_files) used_names.insert(get_data_set_name(file.path.str()));
  std::vector<std::string> items;
  for (const FileRecord* file : authored_files) {
    const std::string& path = file->path.str();
    if (!is_data_set_file(path) || documentation.match(path)) continue;
    const std::string name = get_data_set_name(path);
    const auto directories = languages::list_ancestors(languages::get_parent_directory(path));
    // The name of a directory may be computed too, so its parent's suffices.
    const auto is_listed = [&](const std::string& directory) {
      return !references.directory_words.empty() &&
             (directory.empty() ? directories.size() == 1
                                : contains_all_words(references.directory_words, get_base_name(directory)));
    };
    if (!used_names.contains(name) && !contains_all_words(references.words, name) &&
        std::ranges::none_of(directories, is_listed))
      items.push_back(quote_name(path));
  }
  if (items.empty()) return kCheck.make_passed("No data file was found to be unused.");
  return kCheck.make_flagged(
      fmt::format("No script or README names {}.", format_count(items.size(), "data file")),
      ActionLevel::suggested,
      fmt::format("Describe in the README, or remove, the data that no script names: {}.",
                  format_examples(items)),
      items);
}

PackageCheck check_duplicate_files(const PackageFiles& files, const Run& run) {
  constexpr CheckBuilder kCheck{"duplicate-files", "Duplicate files"};
  // Smaller files, such as tables with only a header, are often equal by coincidence.
  constexpr std::uint64_t kMinComparedBytes = 1024;
  WordSet written_paths;
  for (const WrittenFile& file : run.written_files) written_paths.insert(file.path.str());
  std::map<std::string_view, const FileRecord*> first_by_digest;
  std::vector<std::string> items;
  const auto authored_files = files.list_authored_files();
  for (const FileRecord* file : authored_files) {
    const std::string& path = file->path.str();
    if (file->bytes < kMinComparedBytes || written_paths.contains(path) ||
        !(is_data_set_file(path) || is_code_file(path)))
      continue;
    const auto [first, is_new] = first_by_digest.emplace(file->sha256.str(), file);
    if (!is_new)
      items.push_back(
          fmt::format("{} (same as {})", quote_name(path), quote_name(first->second->path.str())));
  }
  if (items.empty()) return kCheck.make_passed("No data file or script is a copy of another.");
  return kCheck.make_flagged(
      fmt::format("The package has {} of data or scripts.", format_count(items.size(), "duplicate file")),
      ActionLevel::suggested,
      fmt::format("Keep one copy of each duplicate file: {}.", format_truncated_list(items, 2)), items);
}

}  // namespace referee::audit
