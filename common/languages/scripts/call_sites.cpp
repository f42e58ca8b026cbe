#include "languages/scripts/call_sites.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::languages {
namespace {

constexpr bool is_identifier_character(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '.'; }

// Returns the offset after the triple-quoted string that starts at `offset`, or `offset` if none does.
std::size_t skip_docstring(std::string_view text, std::size_t offset) {
  const auto quotes = text.substr(offset, 3);
  if (quotes != R"(""")" && quotes != "'''") return offset;
  const std::size_t end = text.find(quotes, offset + 3);
  return end == std::string_view::npos ? offset + 3 : end + 3;
}

class CallSiteParser {
 public:
  explicit CallSiteParser(const Script& script)
      : script_(script), text_(script.skeleton), is_python_(script.runner->language == "python") {}

  CallSites parse() {
    while (offset_ < text_.size()) {
      if (const std::size_t end = skip_docstring(text_, offset_); end != offset_) {
        offset_ = end;
      } else if (is_identifier_character(text_[offset_])) {
        parse_identifier();
      } else {
        parse_punctuation(text_[offset_++]);
      }
    }
    return std::move(sites_);
  }

 private:
  struct Bracket {
    std::optional<std::size_t> call_index;  // nullopt for a block of statements
    std::string_view keyword;
    std::size_t argument_index = 0;
  };

  [[nodiscard]] std::optional<std::size_t> get_call_index() const {
    return brackets_.empty() ? std::nullopt : brackets_.back().call_index;
  }

  void add_operand(const StringLiteral* literal, std::string_view identifier) {
    sites_.operands.push_back({literal, identifier, get_call_index(),
                               brackets_.empty() ? "" : brackets_.back().keyword, assigned_variable_,
                               function_, statement_index_,
                               brackets_.empty() ? 0 : brackets_.back().argument_index});
  }

  void open_call(std::string_view name) {
    static const auto message = Regex::compile_jit(
        R"(^(?:print|cat|message|warn|warning|stop|abort|inform|writeLines|write_text|info|debug|error|exit|labs|cli_\w+|add_argument|ArgumentParser|\w*(?:Error|Exception|Exit))$)");
    static const auto executor =
        Regex::compile_jit(R"(^(?:system2?|source|render|knit|run|check_output|popen)$)");
    const auto parent = get_call_index();
    const bool is_message =
        message.match(name) || (parent && sites_.calls[*parent].is_message && !executor.match(name));
    brackets_.push_back({.call_index = sites_.calls.size()});
    sites_.calls.push_back({name, parent, function_, is_message});
  }

  void parse_identifier() {
    const std::size_t start = offset_;
    while (offset_ < text_.size() && is_identifier_character(text_[offset_])) ++offset_;
    const auto name = text_.substr(start, offset_ - start);
    const auto remainder = text_.substr(std::min(text_.find_first_not_of(" \t", offset_), text_.size()));
    const bool starts_line = start == 0 || text_[start - 1] == '\n';
    if (is_python_ && starts_line && brackets_.empty()) function_ = "";
    if (is_python_ && (name == "def" || name == "class")) {
      offset_ = text_.size() - remainder.size();
      const auto declared = remainder.substr(0, remainder.find_first_of("(: \n"));
      offset_ += declared.size();
      if (starts_line) function_ = declared;
    } else if (is_python_ && name == "import") {
      // Importing a function does not call it.
      offset_ = std::min(text_.find(remainder.starts_with('(') ? ')' : '\n', offset_), text_.size());
    } else if (remainder.starts_with('(')) {
      if (name == "function" && brackets_.empty()) function_ = assigned_variable_;
      offset_ = text_.size() - remainder.size() + 1;
      open_call(script_.runner->language == "r" ? name : name.substr(name.rfind('.') + 1));
    } else if (!is_python_ && remainder.starts_with("<-")) {
      // Recovers from brackets that a multi-line string left unbalanced.
      if (starts_line && get_call_index()) brackets_.clear();
      assigned_variable_ = name;
    } else if (remainder.starts_with('=') && !remainder.starts_with("==")) {
      (get_call_index() ? brackets_.back().keyword : assigned_variable_) = name;
    } else {
      add_operand(nullptr, name);
    }
  }

  void parse_punctuation(char c) {
    if (c == '\1' && string_index_ < script_.strings.size()) {
      add_operand(&script_.strings[string_index_++], "");
    } else if (c == '{' && !is_python_) {
      brackets_.emplace_back();
    } else if (c == '(' || c == '[' || c == '{') {
      open_call("");
    } else if ((c == ')' || c == ']' || c == '}') && !brackets_.empty()) {
      brackets_.pop_back();
    } else if (c == ',' && !brackets_.empty()) {
      brackets_.back().keyword = "";
      ++brackets_.back().argument_index;
    } else if ((c == '\n' || c == ';') && !get_call_index()) {
      assigned_variable_ = "";
      ++statement_index_;
      if (!is_python_ && brackets_.empty()) function_ = "";
    }
  }

  const Script& script_;
  std::string_view text_;
  bool is_python_;
  std::size_t offset_ = 0;
  std::size_t string_index_ = 0;
  std::size_t statement_index_ = 0;
  std::string_view assigned_variable_;
  std::string_view function_;
  std::vector<Bracket> brackets_;
  CallSites sites_;
};

}  // namespace

CallSites parse_call_sites(const Script& script) { return CallSiteParser(script).parse(); }

std::string remove_docstrings(const Script& script) {
  std::string code;
  for (std::size_t offset = 0; offset < script.skeleton.size();) {
    const std::size_t end = skip_docstring(script.skeleton, offset);
    if (end == offset) code += script.skeleton[offset];
    offset = std::max(end, offset + 1);
  }
  return code;
}

}  // namespace referee::languages
