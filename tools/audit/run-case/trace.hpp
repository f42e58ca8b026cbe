// The trace of a run that skips failures. steps.sh, trace.R and tracing.py, in policies/hooks, write
// one JSON file for each event, named 1, 2 and so on. A statement's id is the number of the event that begins
// it. The author's code could write the same files; a forged trace cannot make a failed run a finished one.
#pragma once

#include "core/fs/directory.hpp"
#include "core/json/or_empty.hpp"

namespace referee::audit {

using NameList = OrEmpty<std::vector<std::string>>;

// What a statement may do, by its syntax. For a definition, it is what using the defined name may do.
struct StatementEffects {
  NameList reads;
  NameList attributes;  // names that it may read from another module
  NameList writes;
  NameList overwrites;  // those of `writes` that are certainly replaced entirely
  NameList calls;
  NameList arguments;  // variables that it passes to a function
  NameList strings;
  NameList string_calls;  // for each string, the functions whose arguments enclose it, joined by spaces
  std::optional<bool> is_definition;
  std::optional<bool> is_import;
  std::optional<bool> modifies_arguments;
  std::optional<bool> has_unknown_writes;  // it may assign any variable, as load() and source() do
  REFEREE_RECORD(JsonField("reads", reads), JsonField("attributes", attributes), JsonField("writes", writes),
                 JsonField("overwrites", overwrites), JsonField("calls", calls),
                 JsonField("arguments", arguments), JsonField("strings", strings),
                 JsonField("string_calls", string_calls), JsonField("is_definition", is_definition),
                 JsonField("is_import", is_import), JsonField("modifies_arguments", modifies_arguments),
                 JsonField("has_unknown_writes", has_unknown_writes))
};

struct StatementBegin {
  std::optional<std::size_t> step;  // its index in the plan, if it is a whole step
  std::optional<std::size_t> parent;
  std::optional<std::string> session;  // the process
  std::optional<std::string> scope;    // the module or environment
  std::optional<std::string> file;
  std::optional<std::size_t> cell;
  std::optional<std::size_t> line;
  std::optional<StatementEffects> effects;
  std::optional<std::string> text;  // of code that could not be parsed
  REFEREE_RECORD(JsonField("step", step), JsonField("parent", parent), JsonField("session", session),
                 JsonField("scope", scope), JsonField("file", file), JsonField("cell", cell),
                 JsonField("line", line), JsonField("effects", effects), JsonField("text", text))
};

struct StatementEnd {
  std::size_t statement = 0;
  std::optional<int> exit_code;  // of a step
  std::optional<std::string> error;
  std::optional<std::string> file;  // where the error was raised, if that is known better than by `statement`
  std::optional<std::size_t> line;
  NameList assigned;  // the variables that it assigned; after a failure, the aliases of its targets
  NameList unbound;   // those of its writes that do not exist after its failure
  OrEmpty<std::map<std::string, std::vector<std::string>>> variables;  // string values, after a failure
  REFEREE_RECORD(JsonField("statement", statement), JsonField("exit_code", exit_code),
                 JsonField("error", error), JsonField("file", file), JsonField("line", line),
                 JsonField("assigned", assigned), JsonField("unbound", unbound),
                 JsonField("variables", variables))
};

struct TraceEvent {
  std::optional<StatementBegin> begin;
  std::optional<StatementEnd> end;
  std::vector<std::size_t> output_offsets;  // the sizes of stdout and stderr at that moment
  REFEREE_RECORD(JsonField("begin", begin), JsonField("end", end),
                 JsonField("output_offsets", output_offsets))
};

struct TracedAccess {
  std::size_t event_number;  // of the last event before it
  std::string path;
  bool is_write;
  auto operator<=>(const TracedAccess&) const = default;
};

struct Trace {
  std::vector<TraceEvent> events;
  bool is_truncated = false;  // events follow that are unreadable or past the limit
};

// Reads the directory `trace` of `captures`.
Trace load_trace(const Directory& captures);

}  // namespace referee::audit
