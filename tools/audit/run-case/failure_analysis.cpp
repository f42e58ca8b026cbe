#include "failure_analysis.hpp"

#include <algorithm>
#include <ranges>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "error_message.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxFailures = 2000;

struct TracedStatement {
  const StatementBegin* begin = nullptr;
  std::size_t stderr_offset = 0;
  ResolvedEffects resolved;
  Taint taint;        // of its inputs
  Taint child_taint;  // which reaches only what it prints and writes itself
  std::vector<std::size_t> input_statements;
  std::set<std::string> written_files;
  std::set<std::string> files_written_by_children;
};

struct OutputRange {
  std::size_t statement;
  const TraceEvent* start;
  const TraceEvent* end;  // null for the end of the output
};

std::string strip_work_directory(std::string_view path) {
  return std::string(path.starts_with("/work/") ? path.substr(6) : get_base_name(path));
}

class FailureAnalyzer {
 public:
  explicit FailureAnalyzer(const TraceContext& context)
      : context_(context), file_names_(list_all_files(context), context.policy.data_extensions) {}

  FailureImpact analyze(const Trace& trace) {
    for (const auto& [index, event] : std::views::enumerate(trace.events)) {
      const auto number = static_cast<std::size_t>(index) + 1;
      if (!ranges_.empty() && ranges_.back().end == nullptr) ranges_.back().end = &event;
      if (event.begin) begin_statement(number, *event.begin, event.output_offsets[1]);
      if (event.end && std::ranges::contains(open_ids_, event.end->statement))
        end_statement(*event.end, event.output_offsets[1]);
      if (!impact_.failures.empty() && (!context_.accesses || impact_.failures.size() >= kMaxFailures))
        return finish(number, &event);
      if (open_ids_.empty()) continue;
      ranges_.push_back({open_ids_.back(), &event, nullptr});
      apply_file_accesses(number, statements_.at(open_ids_.back()));
    }
    const bool is_untracked = trace.is_truncated && !trace.events.empty() && !impact_.failures.empty();
    return is_untracked ? finish(trace.events.size(), &trace.events.back()) : finish(SIZE_MAX, nullptr);
  }

 private:
  static std::vector<std::string> list_all_files(const TraceContext& context) {
    std::set paths(std::from_range, context.source_files);
    paths.insert_range(context.written_files);
    return {paths.begin(), paths.end()};
  }

  VariableTable& get_variables(const StatementBegin& begin) { return sessions_[begin.session.value_or("")]; }

  void resolve_inputs(TracedStatement& statement) {
    const StatementBegin& begin = *statement.begin;
    if (begin.effects)
      statement.resolved = get_variables(begin).resolve_effects(begin.scope.value_or(""), *begin.effects);
    if (!statement.taint) statement.taint = statement.resolved.taint;
    // The watch can miss a read in a directory that the run has only just made.
    for (const auto& path : file_names_.find_named_files(statement.resolved.effects, true)) {
      if (!statement.taint && impact_.stale_files.contains(path) &&
          !std::ranges::contains(context_.source_files, path))
        statement.taint = impact_.stale_files.at(path);
    }
  }

  void begin_statement(std::size_t id, const StatementBegin& begin, std::size_t stderr_offset) {
    TracedStatement& statement = statements_[id] = {.begin = &begin, .stderr_offset = stderr_offset};
    // A step passes nothing on to its scripts but files.
    if (const auto parent = statements_.find(begin.parent.value_or(0));
        parent != statements_.end() && !parent->second.begin->step)
      statement.taint = parent->second.taint;
    resolve_inputs(statement);
    open_ids_.push_back(id);
  }

  void apply_file_accesses(std::size_t event_number, TracedStatement& statement) {
    if (!context_.accesses) return;
    const auto accesses =
        std::ranges::subrange(context_.accesses->lower_bound({event_number, "", false}),
                              context_.accesses->lower_bound({event_number + 1, "", false}));
    for (const TracedAccess& access : accesses) {
      const auto stale = impact_.stale_files.find(access.path);
      if (!access.is_write && !statement.taint && stale != impact_.stale_files.end())
        statement.taint = stale->second;
      if (access.is_write) statement.written_files.insert(access.path);
    }
    // A later write may only append, so no write makes a stale file sound again.
    for (const TracedAccess& access : accesses) {
      if (access.is_write && statement.taint) impact_.stale_files.emplace(access.path, *statement.taint);
    }
  }

  void end_statement(const StatementEnd& end, std::size_t stderr_offset) {
    // Statements that are still open within this one belong to a process that died.
    std::optional<std::size_t> crashed_id;
    for (const std::size_t id : std::vector(open_ids_)) {
      if (statements_.at(id).begin->parent == crashed_id.value_or(end.statement))
        std::erase(open_ids_, *(crashed_id = id));
    }
    std::erase(open_ids_, end.statement);
    TracedStatement& statement = statements_.at(end.statement);
    const StatementBegin& begin = *statement.begin;
    resolve_inputs(statement);

    Taint output_taint = statement.taint;
    if (end.error || crashed_id || end.exit_code.value_or(0) != 0) {
      const auto errors =
          context_.stderr_text.substr(0, stderr_offset)
              .substr(std::min({statement.stderr_offset, stderr_offset, context_.stderr_text.size()}));
      record_failure(statement, end, crashed_id ? statements_.at(*crashed_id).begin : nullptr, errors);
      if (!statement.taint && begin.effects) mark_used_statements(end.statement);
      output_taint = output_taint.value_or(impact_.failures.size() - 1);
    } else if (begin.effects) {
      get_variables(begin).record_assignment(begin.scope.value_or(""), *begin.effects, end.statement);
      statement.input_statements.assign_range(statement.resolved.writers | std::views::values);
    }
    if (output_taint) {
      std::vector<std::string> names = statement.resolved.effects.writes;
      names.append_range(end.assigned);
      if (end.error && statement.resolved.effects.has_unknown_writes == true)
        names.append_range(get_variables(begin).list_data_variables());
      get_variables(begin).taint_variables(begin.scope.value_or(""), names, end.unbound, *output_taint);
      for (const auto& path : statement.written_files) impact_.stale_files.emplace(path, *output_taint);
      for (const auto& path : file_names_.find_named_files(statement.resolved.effects, false))
        mark_stale(statement, path, *output_taint);
    }
    if (const auto parent = statements_.find(begin.parent.value_or(0)); parent != statements_.end()) {
      Taint& taint = parent->second.child_taint;
      if (!taint) taint = statement.taint ? statement.taint : statement.child_taint;
      parent->second.files_written_by_children.insert_range(statement.written_files);
      parent->second.files_written_by_children.merge(statement.files_written_by_children);
    }
    statement.resolved = {};
  }

  void mark_used_statements(std::size_t failed_id) {
    const ResolvedEffects& resolved = statements_.at(failed_id).resolved;
    std::vector<std::size_t> pending{failed_id};
    for (const auto& [name, writer] : resolved.writers) {
      if (!std::ranges::contains(resolved.effects.writes, name)) pending.push_back(writer);
    }
    while (!pending.empty()) {
      const std::size_t id = pending.back();
      pending.pop_back();
      if (impact_.statements_used_by_failures.insert(id).second)
        pending.append_range(statements_.at(id).input_statements);
    }
  }

  void mark_stale(const TracedStatement& statement, const std::string& path, std::size_t failure) {
    const bool is_code = context_.policy.find_runner_for_script(path) != nullptr;
    if (!is_code && !statement.files_written_by_children.contains(path))
      impact_.stale_files.emplace(path, failure);
  }

  // `crashed` is the innermost statement that never ended, if there is one.
  void record_failure(TracedStatement& statement, const StatementEnd& end, const StatementBegin* crashed,
                      std::string_view errors) {
    const StatementBegin& begin = crashed != nullptr ? *crashed : *statement.begin;
    Failure failure{.file = strip_work_directory(end.file.value_or(begin.file.value_or(""))),
                    .cell = end.file ? std::nullopt : begin.cell,
                    .line = end.line ? end.line : begin.line,
                    .message = end.error ? format_error_message(*end.error) : find_error_message(errors)};
    if (failure.message.empty())
      failure.message = fmt::format("it exited with status {}", end.exit_code.value_or(1));

    StatementEffects& effects = statement.resolved.effects;
    if (const languages::Runner* runner = context_.policy.find_runner_for_script(failure.file);
        begin.text && runner != nullptr)
      effects = find_lexical_effects(languages::Script("", *begin.text, *runner));
    // The trace does not show what the remainder of a script that died would have written.
    const auto step = std::ranges::find_if(
        open_ids_, [&](std::size_t id) { return statements_.at(id).begin->step.has_value(); });
    const auto step_index =
        step == open_ids_.end() ? statement.begin->step : statements_.at(*step).begin->step;
    if (step_index && (statement.begin->step || crashed != nullptr)) {
      StepSummary summary = context_.summarize_step(*step_index);
      if (failure.file.empty()) failure.file = summary.name;
      summary.effects.writes = effects.writes;
      effects = std::move(summary.effects);
    }

    static const Regex missing_library(R"(there is no package called)");
    static const Regex missing_function(R"(could not find function)");
    const std::string session = begin.session.value_or("");
    failure.is_consequence =
        statement.taint || statement.resolved.reads_unbound ||
        (sessions_with_missing_library_.contains(session) && missing_function.search(failure.message));
    if (missing_library.search(failure.message)) sessions_with_missing_library_.insert(session);

    std::vector<std::string> values;
    for (const auto& [name, texts] : end.variables) {
      if (std::ranges::contains(effects.reads, name) || std::ranges::contains(effects.writes, name))
        values.append_range(texts);
    }
    for (const auto& path : file_names_.find_possible_outputs(effects, values))
      mark_stale(statement, path, statement.taint.value_or(impact_.failures.size()));
    impact_.failures.push_back(std::move(failure));
  }

  // Nothing is known of what followed `last_event`, unless it is null.
  FailureImpact finish(std::size_t last_event_number, const TraceEvent* last_event) {
    const auto add_range = [&](const TraceEvent* start, const TraceEvent* end) {
      for (const auto& [stream, offsets] : std::views::enumerate(impact_.tainted_output))
        offsets.insert(offsets.end(),
                       {start->output_offsets[stream],
                        end != nullptr ? end->output_offsets[stream] : std::size_t{INT64_MAX}});
    };
    for (const auto& [id, start, end] : ranges_) {
      const bool is_empty = end != nullptr && start->output_offsets == end->output_offsets;
      if (!is_empty && (statements_.at(id).taint || statements_.at(id).child_taint)) add_range(start, end);
    }
    std::set<std::string> attributed_files;
    for (const auto& [id, statement] : statements_) {
      if (statement.taint) impact_.tainted_statements[id] = *statement.taint;
      if (statement.taint || statement.child_taint)
        impact_.tainted_files.insert_range(statement.written_files);
      attributed_files.insert_range(statement.written_files);
    }
    for (const auto& path : context_.written_files) {
      const bool is_unattributed = !attributed_files.contains(path) && !impact_.tainted_statements.empty();
      if (last_event != nullptr || is_unattributed) impact_.tainted_files.insert(path);
    }
    if (last_event != nullptr) {
      add_range(last_event, nullptr);
      impact_.first_untracked_statement = last_event_number;
    }
    return std::move(impact_);
  }

  const TraceContext& context_;
  FileNameIndex file_names_;
  std::map<std::string, VariableTable> sessions_;
  std::set<std::string> sessions_with_missing_library_;
  std::map<std::size_t, TracedStatement> statements_;
  std::vector<std::size_t> open_ids_;
  std::vector<OutputRange> ranges_;
  FailureImpact impact_;
};

}  // namespace

std::optional<std::string> FailureImpact::find_upstream_failure(std::optional<std::size_t> statement) const {
  if (failures.empty()) return std::nullopt;
  if (!statement || *statement >= first_untracked_statement) return failures[0].format_location();
  const auto tainted = tainted_statements.find(*statement);
  return tainted == tainted_statements.end() ? std::nullopt
                                             : std::optional(failures.at(tainted->second).format_location());
}

FailureImpact analyze_failures(const Trace& trace, const TraceContext& context) {
  return FailureAnalyzer(context).analyze(trace);
}

}  // namespace referee::audit
