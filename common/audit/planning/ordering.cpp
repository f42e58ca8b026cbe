#include "audit/planning/ordering.hpp"

#include <algorithm>

#include "audit/planning/make_goals.hpp"
#include "core/base/text.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kNumberWidth = 12;

// Pads each number with zeros, so that `2` sorts before `10`.
std::string make_natural_key(std::string_view text) {
  static const auto token = Regex::compile_jit(R"((\d+)|\D+)");
  std::string key;
  for (const RegexMatch& match : token.find_all(text))
    key += match.has_group(1) ? fmt::format("{:0>{}}", match[1], kNumberWidth) : to_lower(match[0]);
  return key;
}

bool has_numbered_directory(const languages::Script& script) {
  static const auto directory = Regex::compile_jit(R"((?:^|/)\d{1,2}[-_. ]+[A-Za-z][^/]*/)");
  return static_cast<bool>(directory.match(script.path));
}

// The files that an invocation accesses. Those of a Makefile depend on its goal.
languages::FileAccess list_accessed_files(ScriptCatalog& catalog, const languages::Invocation& invocation) {
  languages::FileAccess files;
  for (const languages::Script* script : list_reached_scripts(catalog, invocation)) {
    const languages::FileAccess& script_files = catalog.get_facts(*script).files;
    files.read.insert_range(script_files.read);
    files.written.insert_range(script_files.written);
    files.named.insert_range(script_files.named);
  }
  return files;
}

// A JSON file does not count, since a scraper's configuration usually is one.
bool reads_source_table(ScriptCatalog& catalog, const languages::Script& script) {
  return std::ranges::any_of(catalog.get_effects(script).files.read, [&](const std::string& name) {
    return catalog.is_data_file(name) && catalog.is_source_file(name) &&
           get_lowercase_extension(name) != ".json";
  });
}

// What the invocations of a selection run and write, updated as scripts are appended.
class SelectionCoverage {
 public:
  SelectionCoverage(ScriptCatalog& catalog, Selection& selection) : catalog_(catalog), selection_(selection) {
    for (const languages::Invocation& invocation : selection.invocations) add_effects(invocation);
  }

  [[nodiscard]] const languages::FileAccess& get_files() const { return files_; }
  [[nodiscard]] const std::set<const languages::Script*>& get_scripts() const { return scripts_; }

  void append_script(const languages::Script& script) {
    if (scripts_.contains(&script)) return;
    selection_.invocations.push_back({&script});
    add_effects(selection_.invocations.back());
  }

  // Appends the outermost of `candidates` that repeats no selected step, and of several the nearest to
  // `path`.
  void append_best(languages::ScriptList candidates, std::string_view path) {
    std::erase_if(candidates, [&](const languages::Script* script) {
      return catalog_.get_role(*script) == ScriptRole::obsolete ||
             std::ranges::any_of(selection_.invocations, [&](const languages::Invocation& selected) {
               return std::ranges::contains(catalog_.get_effects(*script).reachable, selected.script);
             });
    });
    candidates = catalog_.remove_nested(candidates);
    if (candidates.empty()) return;
    append_script(*std::ranges::max(candidates, {}, [&](const languages::Script* script) {
      return std::pair(catalog_.get_role(*script) == ScriptRole::analysis,
                       languages::count_common_directories(script->path, path));
    }));
  }

 private:
  void add_effects(const languages::Invocation& invocation) {
    scripts_.insert_range(list_reached_scripts(catalog_, invocation));
    const languages::FileAccess files = list_accessed_files(catalog_, invocation);
    files_.written.insert_range(files.written);
    files_.named.insert_range(files.named);
  }

  ScriptCatalog& catalog_;
  Selection& selection_;
  std::set<const languages::Script*> scripts_;
  languages::FileAccess files_;
};

class DependencySorter {
 public:
  DependencySorter(ScriptCatalog& catalog, std::span<const languages::Invocation> invocations,
                   std::size_t ordered_count)
      : catalog_(catalog),
        invocations_(invocations),
        ordered_count_(ordered_count),
        is_visited_(invocations.size()) {
    for (std::size_t i = 0; i < invocations.size(); ++i) {
      files_.push_back(list_accessed_files(catalog, invocations[i]));
      for (const auto& name : files_[i].written) writer_indexes_[name].push_back(i);
    }
  }

  std::vector<languages::Invocation> sort() {
    for (std::size_t i = 0; i < invocations_.size(); ++i) visit_invocation(i);
    return std::move(sorted_);
  }

 private:
  // Returns the index of the invocation that must write `name` before the one at `reader_index` starts.
  [[nodiscard]] std::optional<std::size_t> find_writer(std::size_t reader_index,
                                                       const std::string& name) const {
    const auto writers = writer_indexes_.find(name);
    const languages::FileAccess& files = files_[reader_index];
    if (writers == writer_indexes_.end() || (files.written.contains(name) && !files.read.contains(name)))
      return std::nullopt;
    const languages::Script& reader = *invocations_[reader_index].script;
    // The nearest writer is taken, and of several, one that creates the file rather than updates it.
    const std::size_t writer_index = std::ranges::max(writers->second, {}, [&](std::size_t index) {
      return std::pair(!files_[index].read.contains(name),
                       languages::count_common_directories(invocations_[index].script->path, reader.path));
    });
    const bool are_numbered =
        get_script_number(reader) && get_script_number(*invocations_[writer_index].script);
    const bool has_stated_order =
        std::max(reader_index, writer_index) < ordered_count_ ||
        (are_numbered && writer_index > reader_index && catalog_.is_source_file(name));
    if (has_stated_order || files_[writer_index].read.contains(name)) return std::nullopt;
    return writer_index;
  }

  void visit_invocation(std::size_t index) {
    if (is_visited_[index]) return;
    is_visited_[index] = true;
    std::set<std::size_t> predecessors;
    for (const auto& name : files_[index].named) {
      if (const auto writer_index = find_writer(index, name)) predecessors.insert(*writer_index);
    }
    for (const std::size_t predecessor : predecessors) visit_invocation(predecessor);
    sorted_.push_back(invocations_[index]);
  }

  const ScriptCatalog& catalog_;
  std::span<const languages::Invocation> invocations_;
  std::size_t ordered_count_;
  std::vector<bool> is_visited_;
  std::vector<languages::FileAccess> files_;
  std::map<std::string, std::vector<std::size_t>> writer_indexes_;
  std::vector<languages::Invocation> sorted_;
};

}  // namespace

std::optional<int> get_script_number(const languages::Script& script) {
  static const auto number = Regex::compile_jit(R"(^(?:step|part|table|figure|fig)?[-_ ]?\K\d{1,3}(?!\d))");
  const std::string stem = languages::get_stem(script.path);
  const auto digits = number.search(stem);
  return digits ? std::optional(std::stoi(std::string(*digits))) : std::nullopt;
}

bool is_numbered(const languages::Script& script) {
  return get_script_number(script) || has_numbered_directory(script);
}

void sort_by_number_and_name(languages::ScriptList& scripts) {
  static const auto preparation = Regex::compile_jit(
      R"((?<![a-z])(?:setup|config|load|import|read|clean|prep|process|wrangl|build|merge))");
  // Numbers order scripts across directories only if they form one series, in which no number recurs
  // elsewhere.
  std::map<int, std::string> directory_by_number;
  bool is_one_series = true;
  for (const languages::Script* script : scripts) {
    const std::string directory = languages::get_parent_directory(script->path);
    const auto number = get_script_number(*script);
    if (has_numbered_directory(*script) ||
        (number && directory_by_number.emplace(*number, directory).first->second != directory))
      is_one_series = false;
  }
  std::map<const languages::Script*, std::tuple<int, std::string, int, std::string>> keys;
  for (const languages::Script* script : scripts) {
    const std::string stem = languages::get_stem(script->path);
    const bool is_preparation = preparation.match(stem) && !is_numbered(*script);
    const int stage = is_digit(stem.empty() ? ' ' : stem[0]) || has_numbered_directory(*script) ? 0
                      : is_preparation                                                          ? 1
                                                                                                : 2;
    keys[script] = {stage,
                    is_one_series && get_script_number(*script)
                        ? ""
                        : make_natural_key(languages::get_parent_directory(script->path)),
                    get_script_number(*script).value_or(std::numeric_limits<int>::max()),
                    make_natural_key(stem)};
  }
  std::ranges::stable_sort(scripts, {},
                           [&](const languages::Script* script) -> const auto& { return keys.at(script); });
}

void add_table_writers(ScriptCatalog& catalog, const languages::NameSet& tables, Selection& selection) {
  if (tables.empty()) return;
  SelectionCoverage coverage(catalog, selection);
  // The call that writes a table is often the author's own function, so naming the table counts as writing
  // it.
  const auto names_table = [](const languages::FileAccess& files, const std::string& table) {
    return files.named.contains(table);
  };
  const languages::ScriptList analyses = catalog.list_scripts({ScriptRole::analysis});
  for (const auto& table : tables) {
    if (names_table(coverage.get_files(), table) ||
        std::ranges::any_of(coverage.get_scripts(), [&](const languages::Script* script) {
          return script->words.contains(languages::get_stem(table));
        }))
      continue;
    languages::ScriptList writers = analyses;
    std::erase_if(writers, [&](const languages::Script* script) {
      return script->runner->is_launcher || !names_table(catalog.get_effects(*script).files, table);
    });
    coverage.append_best(writers, "");
  }
}

void add_downstream_models(ScriptCatalog& catalog, Selection& selection) {
  SelectionCoverage coverage(catalog, selection);
  if (catalog.has_model(languages::ScriptList(std::from_range, coverage.get_scripts()))) return;
  languages::ScriptList readers = catalog.list_scripts({ScriptRole::analysis});
  std::erase_if(readers, [&](const languages::Script* script) {
    const ScriptEffects& effects = catalog.get_effects(*script);
    return script->runner->is_launcher || !effects.fits_model ||
           std::ranges::none_of(effects.files.read, [&](const auto& name) {
             return coverage.get_files().written.contains(name);
           });
  });
  readers = catalog.remove_nested(readers);
  sort_by_number_and_name(readers);
  for (const languages::Script* script : readers) coverage.append_script(*script);
}

void add_input_writers(ScriptCatalog& catalog, const languages::Script* manuscript, Selection& selection) {
  SelectionCoverage coverage(catalog, selection);
  for (std::size_t next = 0; next < selection.invocations.size();) {
    const languages::Invocation reader = selection.invocations[next++];
    if (reader.script->runner->program == "make") continue;
    const languages::FileAccess files = list_accessed_files(catalog, reader);
    for (const auto& name : files.read) {
      if (coverage.get_files().written.contains(name)) continue;
      languages::ScriptList writers = catalog.list_writers(name);
      // A file of the package is rebuilt only if it is a stored result, which a script that fits models
      // writes.
      std::erase_if(writers, [&](const languages::Script* writer) {
        if (catalog.get_role(*writer) == ScriptRole::supplier && !reads_source_table(catalog, *writer))
          return true;
        return catalog.is_source_file(name) &&
               (reader.script != manuscript || !catalog.get_effects(*writer).fits_model);
      });
      coverage.append_best(writers, reader.script->path);
    }
  }
}

void sort_by_file_dependencies(ScriptCatalog& catalog, std::size_t ordered_count, Selection& selection) {
  selection.invocations = DependencySorter(catalog, selection.invocations, ordered_count).sort();
}

}  // namespace referee::audit
