#include "languages/scripts/script_facts.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "languages/scripts/call_sites.hpp"

namespace referee::languages {
namespace {

enum class AccessMode : std::uint8_t { none, read, write };

constexpr std::size_t kMaxPathPieceCount = 8;
constexpr std::size_t kMaxPieceBytes = 400;

// A path that one statement builds from string literals and from variables that hold such paths.
struct PathExpression {
  std::vector<std::string> pieces;
  bool is_from_project_root = false;
  bool is_path = true;  // false if the pieces are merely strings that the statement contains
};

// Returns the mode of each call: its own, else that of the enclosing call.
std::vector<AccessMode> classify_calls(const CallSites& sites, const Regex& read_calls,
                                       const Regex& write_calls) {
  static const auto write_flag = Regex::compile_jit(R"(^[wax][bt+]{0,2}$)");
  std::vector<AccessMode> modes(sites.calls.size(), AccessMode::none);
  for (const CallOperand& operand : sites.operands) {
    if (operand.literal == nullptr || !operand.call_index) continue;
    const std::size_t index = operand.call_index.value_or(0);
    if ((sites.calls[index].name == "open" || sites.calls[index].name == "file") &&
        write_flag.match(operand.literal->value))
      modes[index] = AccessMode::write;
  }
  for (std::size_t i = 0; i < modes.size(); ++i) {
    const CallSite& call = sites.calls[i];
    if (modes[i] == AccessMode::write || write_calls.match(call.name)) {
      modes[i] = AccessMode::write;
    } else if (read_calls.match(call.name)) {
      modes[i] = AccessMode::read;
    } else if (call.parent_index) {
      modes[i] = modes[*call.parent_index];
    }
  }
  return modes;
}

class FileAccessCollector {
 public:
  FileAccessCollector(const CallSites& sites, std::span<const AccessMode> modes, ScriptFacts& facts)
      : sites_(sites), modes_(modes), facts_(facts) {}

  void collect() {
    for (const CallOperand& operand : sites_.operands) {
      if (operand.statement_index != statement_index_) finish_statement();
      statement_index_ = operand.statement_index;
      add_operand(operand);
    }
    finish_statement();
  }

 private:
  [[nodiscard]] std::string_view get_call_name(const CallOperand& operand) const {
    return operand.call_index ? sites_.calls[*operand.call_index].name : "";
  }

  // Returns the strings that `operand` stands for, with the leading variable of a template substituted.
  [[nodiscard]] PathExpression evaluate_operand(const CallOperand& operand) const {
    static const auto field = Regex::compile_jit(R"(^\{([\w.]+)\}/(.*))");
    const RegexMatch templated =
        operand.literal != nullptr ? field.match(operand.literal->value) : RegexMatch();
    const auto variable = variables_.find(templated ? templated[1] : operand.identifier);
    PathExpression path = variable == variables_.end() ? PathExpression() : variable->second;
    if (operand.literal != nullptr)
      path.pieces.emplace_back(templated ? templated[2] : operand.literal->value);
    if (get_call_name(operand) == "here") path.is_from_project_root = true;
    return path;
  }

  void add_file_names(const PathExpression& path, AccessMode mode, bool is_existence_test) {
    static const auto file_name = Regex::compile_jit(R"((?:^|[/\\])\K[^/\\{}%*$^]+\.[A-Za-z]\w{0,7}$)");
    for (const auto& piece : path.pieces) {
      const std::string name = to_lower(file_name.search(piece).value_or(""));
      if (name.empty()) continue;
      facts_.files.named.insert(name);
      if (is_existence_test) facts_.files.optional.insert(name);
      if (mode == AccessMode::read) facts_.files.read.insert(name);
      if (mode == AccessMode::write) facts_.files.written.insert(name);
    }
  }

  // Appends `path`, the value of `operand`, to `target`. An unknown value in the middle is kept as a template
  // field.
  void append_pieces(const CallOperand& operand, PathExpression path, PathExpression& target) const {
    if (path.pieces.empty() && !target.pieces.empty() && operand.identifier != "f")
      path.pieces.emplace_back("{}");
    if (get_call_name(operand).starts_with("paste") && !target.pieces.empty() && path.pieces.size() == 1 &&
        !path.pieces[0].contains('.')) {
      target.pieces.back() +=
          path.pieces[0].substr(0, kMaxPieceBytes - std::min(kMaxPieceBytes, target.pieces.back().size()));
    } else if (target.pieces.size() + path.pieces.size() <= kMaxPathPieceCount) {
      target.pieces.append_range(path.pieces);
    }
    target.is_from_project_root = target.is_from_project_root || path.is_from_project_root;
    target.is_path = target.is_path && path.is_path;
  }

  void add_operand(const CallOperand& operand) {
    static const auto path_call =
        Regex::compile_jit(R"(^(?:file\.path|here|path|Path|join|paste0?|glue|str_glue|sprintf)$)");
    const bool is_message = operand.call_index && sites_.calls[*operand.call_index].is_message;
    AccessMode mode = operand.call_index ? modes_[*operand.call_index] : AccessMode::none;
    if (operand.keyword == "out" || operand.keyword == "output" ||
        (is_message && operand.keyword == "file" && mode == AccessMode::none))
      mode = AccessMode::write;
    if (is_message && mode == AccessMode::none) return;
    const PathExpression path = evaluate_operand(operand);
    add_file_names(path, mode, get_call_name(operand).ends_with("exists"));
    const bool is_in_path_call = static_cast<bool>(path_call.match(get_call_name(operand)));
    if (mode == AccessMode::write) {
      // The arguments of a call that builds a path form one path; those of any other call are separate.
      const std::pair argument(operand.call_index, is_in_path_call ? 0 : operand.argument_index);
      if (std::exchange(written_argument_, argument) != argument) finish_written_path();
      append_pieces(operand, path, written_path_);
    } else if (mode == AccessMode::none) {
      // The result of another call, such as a model fitted to a file's data, is not that file's name.
      if (operand.literal != nullptr || !operand.call_index || is_in_path_call)
        append_pieces(operand, path, assigned_path_);
      if (operand.call_index && !is_in_path_call) assigned_path_.is_path = false;
      assigned_variable_ = operand.assigned_variable;
    }
  }

  // Adds the directory of `path`: its pieces up to the first that is, or contains, a file name or a template.
  void add_output_directory(const PathExpression& path) {
    static const auto component = Regex::compile_jit(R"(^(?:\.\.?|[\p{L}\d_][\p{L}\d_ -]*)$)");
    std::vector<std::string> components;
    const std::string joined = join(path.pieces, "/");
    if (joined.starts_with('/')) return;
    for (const auto part : split(joined, '/')) {
      if (part.empty()) continue;
      if (!component.match(part) || part.ends_with('_') || part.ends_with('-')) break;
      components.emplace_back(part);
    }
    if (!components.empty())
      facts_.output_directories.push_back({join(components, "/"), path.is_from_project_root});
  }

  void finish_written_path() {
    static const auto file_ending = Regex::compile_jit(R"(\.[A-Za-z]\w{0,7}$)");
    auto& pieces = written_path_.pieces;
    if (written_path_.is_path && !pieces.empty() && file_ending.match(pieces.back())) {
      // In `paste0("figures/plot", ".png")` the piece before the extension is part of the file name.
      if (pieces.size() > 1 && pieces.back().starts_with('.')) pieces[pieces.size() - 2] += "{}";
      add_output_directory(written_path_);
    }
    written_path_ = {};
  }

  void finish_statement() {
    static const auto output_variable = Regex::compile_jit(
        R"((?i)^(?=.*(?:out|result|tab|fig|plot|graph))(?:.*(?:dir|folder).*|output[._](?!file|name).*))");
    finish_written_path();
    if (!assigned_variable_.empty()) {
      // Another script may write to a directory that this one only defines.
      if (assigned_path_.is_path && output_variable.match(assigned_variable_))
        add_output_directory(assigned_path_);
      variables_[assigned_variable_] = assigned_path_;
    }
    assigned_path_ = {};
    assigned_variable_ = "";
  }

  const CallSites& sites_;
  std::span<const AccessMode> modes_;
  ScriptFacts& facts_;
  std::map<std::string_view, PathExpression> variables_;
  std::size_t statement_index_ = 0;
  std::string_view assigned_variable_;
  PathExpression assigned_path_;
  PathExpression written_path_;
  std::pair<std::optional<std::size_t>, std::size_t> written_argument_;  // its call and argument indexes
};

}  // namespace

ScriptAnalyzer::ScriptAnalyzer(const PlanningRules& rules)
    : model_calls_(Regex::compile_jit(rules.model_calls)),
      read_calls_(Regex::compile_jit(rules.read_calls)),
      write_calls_(Regex::compile_jit(rules.write_calls)) {}

const ScriptFacts& ScriptAnalyzer::get_facts(const Script& script) {
  const auto [entry, is_new] = facts_.try_emplace(&script);
  ScriptFacts& facts = entry->second;
  if (!is_new) return facts;
  const CallSites sites = parse_call_sites(script);
  const auto modes = classify_calls(sites, read_calls_, write_calls_);
  facts.functions.try_emplace("");
  for (std::size_t i = 0; i < modes.size(); ++i) {
    const CallSite& call = sites.calls[i];
    FunctionFacts& function = facts.functions[call.function];
    if (!call.name.empty()) function.references.insert(call.name);
    function.fits_model = function.fits_model || model_calls_.match(call.name);
    function.reads_file = function.reads_file || modes[i] == AccessMode::read;
    function.has_output = function.has_output || modes[i] == AccessMode::write || call.is_message;
  }
  for (const CallOperand& operand : sites.operands) {
    if (operand.literal == nullptr) facts.functions[operand.function].references.insert(operand.identifier);
  }
  FileAccessCollector(sites, modes, facts).collect();
  return facts;
}

}  // namespace referee::languages
