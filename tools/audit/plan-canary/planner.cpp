#include "planner.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "audit/canary/run_inputs.hpp"
#include "audit/recompute/claim_spec.hpp"
#include "audit/recompute/data_finder.hpp"
#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "languages/scripts/script_facts.hpp"

namespace referee::audit {
namespace {

constexpr std::uint64_t kMaxTableBytes = std::uint64_t{1} << 30;
constexpr std::size_t kMaxColumnsTried = 6;

bool is_editable(const std::string& path) {
  return std::ranges::contains(std::array{".csv", ".tsv", ".tab", ".txt", ".dat", ".dta"},
                               get_lowercase_extension(path));
}

// Whether the hooks can change the file's data as the run reads them.
bool is_changed_at_reading(const std::string& path) {
  return std::ranges::contains(
      std::array{".rds", ".rda", ".rdata", ".xls", ".xlsx", ".xlsm", ".sav", ".zsav", ".por", ".sas7bdat",
                 ".parquet", ".feather", ".pkl", ".pickle", ".gz", ".bz2", ".xz", ".zip", ".zst"},
      get_lowercase_extension(path));
}

bool is_changeable(const std::string& path) { return is_editable(path) || is_changed_at_reading(path); }

// Returns the variables of `model`, the outcome's first.
std::vector<std::string> list_variables(const Model& model, const Captures& captures) {
  const auto directory = languages::get_parent_directory(model.data.str());
  const auto captured = std::ranges::find_if(captures.models, [&](const CapturedModel& candidate) {
    return candidate.rows && languages::get_parent_directory(candidate.rows->str()) == directory;
  });
  if (captured != captures.models.end()) return captured->variables;
  const languages::Formula formula = parse_model(model).formula;
  std::set<std::string> names;
  if (formula.response || !formula.variables.empty())
    (formula.response ? *formula.response : formula.variables[0]).collect_names(names);
  return {names.begin(), names.end()};
}

// Whether `name` occurs in the script's code, in a formula string, or as a whole string literal.
bool names_variable(const languages::Script& script, const std::string& name) {
  const Regex word(fmt::format(R"((?i)(?<!\w)\Q{}\E(?!\w))", replace_all(name, "\\", "")));
  return word.search(script.skeleton) ||
         std::ranges::any_of(script.strings, [&](const languages::StringLiteral& text) {
           return text.value == name || (text.value.contains('~') && word.search(text.value));
         });
}

// Whether `literal` is the query's absolute value, to at least two digits and to either the paper's precision
// or four digits.
bool is_literal_of(const paper::PrintedNumber& literal, const NumberQuery& query) {
  const double unit = std::pow(10, literal.last_digit);
  const bool is_precise =
      literal.value >= 10 * unit && (literal.last_digit <= query.last_digit || literal.value >= 1000 * unit);
  const double magnitude = std::abs(query.value);
  return is_precise && literal.compare(magnitude, query.uncertainty + (1e-6 * magnitude),
                                       paper::Rounding::nearest) != paper::Agreement::mismatch;
}

CodeFacts collect_code_facts(std::span<const languages::Script> scripts, std::span<const NumberQuery> queries,
                             std::span<const std::string> variables) {
  static const auto decimal = Regex::compile_jit(R"((?<![\w.])\d{0,30}\.\d{1,30}(?:[eE][-+]?\d{1,2})?)");
  CodeFacts facts;
  for (const languages::Script& script : scripts) {
    facts.names_outcome = facts.names_outcome || (!variables.empty() && names_variable(script, variables[0]));
    for (const RegexMatch& match : decimal.find_all(script.code)) {
      const paper::PrintedNumber literal = paper::parse_printed_number(match[0]);
      if (std::ranges::any_of(queries, [&](const auto& query) { return is_literal_of(literal, query); }))
        facts.literal_script = script.path;
    }
  }
  return facts;
}

// Whether `script` tests for a file and saves objects in the format of `path`, as a function that caches
// results does.
bool has_cache_function(const languages::Script& script, const std::string& path) {
  static const Regex serialized_name(R"((?i)\.(?:rds|rda|rdata|pkl|pickle)$)");
  static const Regex existence_test(R"(\b(?:exists|isfile|is_file|file_exists)\s*\()");
  static const Regex writer(R"(\b(?:saveRDS|write_rds|save|to_pickle|(?:pickle|joblib)\.dump)\s*\()");
  return serialized_name.search(path) && existence_test.search(script.skeleton) &&
         writer.search(script.skeleton);
}

// Appends the absolute values that are the claim's result, up to its last digit.
void append_result_ranges(const TracedClaim& traced, std::vector<ReadChangeRequest::Range>& ranges) {
  for (const NumberQuery& query : traced.queries) {
    const double tolerance = query.uncertainty + std::pow(10, query.last_digit);
    if (std::isfinite(query.value + tolerance))
      ranges.push_back({std::abs(query.value) - tolerance, std::abs(query.value) + tolerance});
  }
}

}  // namespace

CanaryPlanner::CanaryPlanner(provenance::Stage& stage, const RunOutput& first)
    : stage_(stage),
      first_(first),
      source_(stage.open_tree("source")),
      scripts_(languages::read_scripts(policy_, source_)) {
  std::erase_if(scripts_, [&](const languages::Script& script) { return !was_read(script.path); });
  static const Regex seed(R"((?i)seed|random_?state|default_rng)");
  plan_.sets_seed = std::ranges::any_of(
      scripts_, [](const languages::Script& script) { return seed.search(script.skeleton).has_value(); });
}

void CanaryPlanner::add_claim(const TracedClaim& traced) {
  const Model& model = traced.claim.model;
  const auto variables = list_variables(model, first_.captures);
  plan_.claims[traced.recomputed.id] = collect_code_facts(scripts_, traced.queries, variables);
  append_result_ranges(traced, read_request_.protected_ranges);
  if (!planned_models_.insert(write_json(to_json(model), JsonLayout::line)).second) return;
  if (!variables.empty()) read_request_.variable_lists.push_back(variables);
  // The run may read a stored copy of the data, so every file with the column is changed.
  const auto change_in_all_tables = [&](const auto& find_column) {
    bool is_found = false;
    for (EditableTable* table : load_tables(model, variables)) {
      const std::optional<std::size_t> column = find_column(*table);
      if (const auto change = column ? table->change_column(*column) : std::nullopt)
        plan_.changes.push_back(*change);
      is_found = is_found || column;
    }
    return is_found;
  };
  const auto change_by_name = [&](const std::string& name) {
    return change_in_all_tables([&](const EditableTable& table) { return table.find_column_by_name(name); });
  };
  if ((!variables.empty() && change_by_name(variables[0])) || !is_captured(model)) return;
  // The outcome was renamed or derived. Search for it by its values, and then for each regressor.
  const data::Table rows = data::read_table(make_data_finder(stage_, kFirstRun)(model.data), {});
  for (const auto& [index, column] : rows.columns) {
    const auto find_by_values = [&](const EditableTable& table) {
      return table.find_column_by_values(*column.values);
    };
    if (index == kMaxColumnsTried || change_in_all_tables(find_by_values)) return;
    if (index + 1 < variables.size() && change_by_name(variables[index + 1])) return;
  }
}

bool CanaryPlanner::publish_plan() {
  FileMap changed;
  for (const auto& change : plan_.changes) {
    if (!changed.contains(change.file))
      changed[change.file] = tables_.at(change.file)->serialize_with_changes();
    stage_.log_event(fmt::format("Changed `{}` in {} of {}", change.column,
                                 format_count(change.row_count, "row"), change.file));
  }
  plan_.inputs = {list_run_inputs(first_.run, source_.get_inventory(), policy_)};
  plan_.caches = {list_caches(plan_.inputs)};
  if (!read_request_.variable_lists.empty()) {
    read_request_.files = list_data_inputs();
    std::erase_if(read_request_.files, std::not_fn(is_changed_at_reading));
  }
  if (!read_request_.files.empty()) stage_.save(read_request_, kCanaryRun.get_read_changes_path());
  if (changed.empty())
    plan_.reason =
        "no variable of the model was found in a data file that the run reads and referee can change";
  stage_.write_tree(CanaryPlan::kChangedDataDirectory, changed);
  stage_.save(plan_);
  return !changed.empty() || !read_request_.files.empty();
}

bool CanaryPlanner::publish_all_columns(std::span<const TracedClaim> claims, bool changes_every_input) {
  FileMap changed;
  ReadChangeRequest request;
  for (const TracedClaim& traced : claims) append_result_ranges(traced, request.protected_ranges);
  const auto change_table = [&](EditableTable& table, bool protects_results) {
    const auto is_protected = [&](double value) {
      return protects_results && std::ranges::any_of(request.protected_ranges, [&](const auto& range) {
               return range.low <= std::abs(value) && std::abs(value) <= range.high;
             });
    };
    if (changed.contains(table.get_name()) || !table.change_all_columns(is_protected)) return;
    changed[table.get_name()] = table.serialize_with_changes();
    stage_.log_event("Changed every column of " + table.get_name());
  };
  for (const TracedClaim& traced : claims) {
    const Model& model = traced.claim.model;
    const FileRecord* data = source_.get_inventory().find(model.data.str());
    // Any other file could contain stored results, which would move too. It is changed only if the run builds
    // the data file, and then its cells that equal a result are protected.
    const bool builds_data = std::ranges::contains(first_.run.written_files, model.data, &WrittenFile::path);
    for (EditableTable* table : load_tables(model, list_variables(model, first_.captures))) {
      const std::string& path = table->get_name();
      const bool is_data = data != nullptr && source_.get_inventory().find(path)->sha256 == data->sha256;
      if ((is_data || builds_data) && was_read(path)) change_table(*table, !is_data);
    }
  }
  for (const std::string& path : list_data_inputs()) {
    const auto is_claimed_data = [&](const TracedClaim& traced) {
      return traced.claim.model.data.str() == path;
    };
    if (is_changed_at_reading(path)) {
      if (changes_every_input || std::ranges::any_of(claims, is_claimed_data)) request.files.push_back(path);
    } else if (changes_every_input) {
      EditableTable* table = load_table(*source_.get_inventory().find(path), {});
      if (table != nullptr && !table->may_hold_stored_results()) change_table(*table, true);
    }
  }
  if (!request.files.empty()) stage_.save(request, kAllColumnsRun.get_read_changes_path());
  stage_.write_tree(CanaryPlan::kAllColumnsDataDirectory, changed);
  return !changed.empty() || !request.files.empty();
}

bool CanaryPlanner::was_read(const std::string& path) const {
  return std::ranges::contains(first_.run.read_files, path, &paper::Document::name);
}

// Returns the data files among `inputs` that a script of the run can write, and that the run did not write.
std::vector<std::string> CanaryPlanner::list_caches(std::span<const std::string> inputs) const {
  languages::ScriptAnalyzer analyzer(policy_.planning);
  std::vector<std::string> paths;
  for (const std::string& path : inputs) {
    const bool is_named = std::ranges::any_of(
        scripts_, [&](const languages::Script& script) { return script.code.contains(get_base_name(path)); });
    const auto can_write = [&](const languages::Script& script) {
      return analyzer.get_facts(script).files.written.contains(to_lower(get_base_name(path))) ||
             (!is_named && has_cache_function(script, path));
    };
    const auto is_path = [&](const WrittenFile& file) { return file.path.str() == path; };
    if (is_changeable(path) && std::ranges::any_of(scripts_, can_write) &&
        std::ranges::none_of(first_.run.written_files, is_path))
      paths.push_back(path);
  }
  return paths;
}

// Returns the inputs that can be changed. Caches are left out, so that a result from a stale one does not
// move, unless the run read no other data.
std::vector<std::string> CanaryPlanner::list_data_inputs() const {
  std::vector<std::string> paths = list_run_inputs(first_.run, source_.get_inventory(), policy_);
  std::erase_if(paths, std::not_fn(is_changeable));
  const auto caches = list_caches(paths);
  if (caches.size() < paths.size())
    std::erase_if(paths, [&](const std::string& path) { return std::ranges::contains(caches, path); });
  return paths;
}

EditableTable* CanaryPlanner::load_table(const FileRecord& file, const std::vector<std::string>& variables) {
  const std::string& path = file.path.str();
  if (!is_editable(path) || file.bytes > kMaxTableBytes) return nullptr;
  const auto [entry, is_new] = tables_.try_emplace(path);
  try {
    if (is_new)
      entry->second = std::make_unique<EditableTable>(
          path, source_.read_file(file), data::ColumnSelection{{variables.begin(), variables.end()}});
  } catch (const Error& error) {
    if (error.owner != ErrorOwner::submitter) throw;
  }
  return entry->second.get();
}

// Returns the editable tables among the model's data file and the files that the run read.
std::vector<EditableTable*> CanaryPlanner::load_tables(const Model& model,
                                                       const std::vector<std::string>& variables) {
  std::vector<EditableTable*> tables;
  for (const auto& file : source_.get_inventory().files) {
    if (file.path != model.data && !was_read(file.path.str())) continue;
    if (EditableTable* table = load_table(file, variables)) tables.push_back(table);
  }
  return tables;
}

}  // namespace referee::audit
