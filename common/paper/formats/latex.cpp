// The LaTeX reader. It expands macros and conditionals far enough to yield the numbers that TeX would
// typeset.
#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/hash/sha256.hpp"
#include "core/regex/regex.hpp"
#include "paper/formats/latex_conditionals.hpp"
#include "paper/formats/latex_counters.hpp"
#include "paper/formats/latex_tables.hpp"
#include "paper/formats/latex_vocabulary.hpp"
#include "paper/formats/readers.hpp"
#include "paper/formats/source_encoding.hpp"
#include "paper/formats/table_floats.hpp"

namespace referee::paper {
namespace {

constexpr std::size_t kMaxExpansionDepth = 60;
constexpr double kTieWidthEms = 0.3;
// The limit on the bytes processed: `kBaseWorkLimit` for a whole paper, plus `kWorkLimitPerByte` times the
// size of each file, up to `kMaxWorkLimit`.
constexpr std::size_t kBaseWorkLimit = std::size_t{2} << 20;
constexpr std::size_t kWorkLimitPerByte = 50;
constexpr std::size_t kMaxWorkLimit = 3 * kMaxPaperBytes;

// Returns the name of the boolean switch that `test`, the first argument of `command_name`, consists of.
// Empty if it is any other test.
std::string_view parse_switch_name(std::string_view test, std::string_view command_name) {
  static const Regex boolean(R"(^\s*\\boolean\s*\{([\w@]+)\}\s*$)");
  if (command_name == "ifbool" || command_name == "iftoggle") return test;
  const RegexMatch match = boolean.match(test);
  return match ? match[1] : "";
}

struct Footnote {
  LatexSource source;
  std::string text;
  std::size_t macro_version = 0;  // of the macro table where the footnote was written
};

class LatexReader {
 public:
  LatexReader(Paper& paper, TableBuilder& builder, IncludeLoader load_include, std::size_t work_limit)
      : paper_(paper), builder_(builder), load_include_(std::move(load_include)), work_limit_(work_limit) {}

  // `encoding` is that of the included files.
  void read_document(const LatexSource& source, std::string encoding) {
    encoding_ = std::move(encoding);
    if (is_bare_table_body(source.remaining)) tables_.begin_table(brace_depth_, "");
    read_fragment(source);
  }

  void read_fragment(const LatexSource& source) {
    counters_.set_counter("table", std::ssize(paper_.marked_tables));
    raise_work_limit(source.remaining);
    read_source(source);
    flush_footnotes();
    while (tables_.is_in_table()) tables_.end_table();
    while (floats_.is_in_float()) floats_.end_float();
  }

 private:
  void raise_work_limit(std::string_view file_contents) {
    work_limit_ = std::min(work_limit_ + (kWorkLimitPerByte * file_contents.size()), kMaxWorkLimit);
  }

  void read_source(LatexSource source) {
    count_work(source.remaining.size());
    // Skip a recursive macro or file: its termination depends on a conditional that is not evaluated here.
    const std::pair frame(source.remaining, macros_.get_lookup_version());
    if (expansion_stack_.size() == kMaxExpansionDepth || std::ranges::contains(expansion_stack_, frame))
      return;
    expansion_stack_.push_back(frame);
    while (!source.remaining.empty() && !has_ended_) process_token(source);
    expansion_stack_.pop_back();
  }

  void flush_footnotes() {
    for (Footnote& note : std::exchange(footnotes_, {})) {
      note.source.remaining = note.text;
      paper_.end_paragraph();
      macros_.run_at_version(note.macro_version, [&] { read_grouped(note.source); });
    }
  }

  void defer_footnote(const LatexSource& note) {
    footnotes_.push_back({note, std::string(note.remaining), macros_.get_current_version()});
  }

  // Counts `byte_count` towards the work limit, and throws paper.too_large once it is exceeded.
  void count_work(std::size_t byte_count) {
    constexpr std::size_t kMinWorkPerCall = 16;
    work_done_ += byte_count + kMinWorkPerCall;
    if (work_done_ > work_limit_)
      throw make_input_error("paper.too_large",
                             fmt::format("the macros and inputs of {} expand to over {} times its size",
                                         paper_.summary.name, kWorkLimitPerByte),
                             "give the PDF instead");
  }

  // Returns whether appended text stays where it is, and is not moved into a cell or captured.
  [[nodiscard]] bool is_outside_tables() const { return !builder_.is_in_table() && !builder_.is_capturing(); }

  // Returns the text that `source` outputs, without adding it to the paper.
  std::string expand_to_text(const LatexSource& source) {
    return MarkupRow{.cells = {{.lines = builder_.capture_text([&] { read_source(source); })}}}.join_text();
  }

  void append_text(const LatexSource& source, std::string_view text) {
    const bool has_source_entry = !paper_.source_map.empty() &&
                                  paper_.source_map.back().file_index == source.file_index &&
                                  paper_.source_map.back().page_or_line == source.line;
    if (!has_source_entry)
      paper_.add_source_entry({.file_index = source.file_index, .page_or_line = source.line});
    paper_.append_text(text);
  }

  void append_space() {
    if (!paper_.text.empty() && !is_space(paper_.text.back())) paper_.text += ' ';
  }

  void process_token(LatexSource& source) {
    if (const auto plain_length = source.remaining.find_first_of("\\{}$%&~-` \t\n"); plain_length != 0) {
      return append_text(source, source.consume_bytes(plain_length).remaining);
    }
    switch (source.consume_bytes(1).remaining[0]) {
      case '\\': return process_command(source, std::string(source.consume_command_name()));
      case '{': ++brace_depth_; return is_in_preamble_ ? void() : macros_.open_group();
      case '}': --brace_depth_; return is_in_preamble_ ? void() : macros_.close_group();
      case '$': return;
      case '%': source.consume_until("\n"); return;
      case '&': return tables_.is_in_row(brace_depth_) ? tables_.end_cell() : append_space();
      case '~': builder_.add_indent(kTieWidthEms); break;
      case '`': return append_text(source, "'");
      case '-':
        return append_text(source, !source.consume_character('-')  ? "-"
                                   : source.consume_character('-') ? "—"
                                                                   : "–");
      case '\n':
        if (!source.remaining
                 .substr(std::min(source.remaining.find_first_not_of(" \t"), source.remaining.size()))
                 .starts_with('\n') ||
            !is_outside_tables())
          break;
        flush_footnotes();
        return paper_.end_paragraph();
      default: break;
    }
    append_space();
  }

  void process_command(LatexSource& source, const std::string& name) {
    const auto user_macro = macros_.find_macro(name);
    if ((user_macro && user_macro->wraps_original) || !process_builtin_command(source, name))
      call_macro(source, name);
  }

  void call_macro(LatexSource& source, const std::string& name) {
    const auto macro = macros_.find_macro(name);
    if (!macro) {
      if (const auto format = counters_.find_default_format(name))
        read_source({*format, source.file_index, source.line, true});
      return;
    }
    count_work(macro->size());
    if (macro->is_alias) {
      process_builtin_command(source, macro->body.substr(1));
      return;
    }
    const std::string text = macro->expand_call(source, work_limit_);
    const auto read_expansion = [&] { read_source({text, source.file_index, source.line, true, &source}); };
    macro->bound_version ? macros_.run_at_version(macro->bound_version.value_or(0), read_expansion)
                         : read_expansion();
  }

  // Like the other `process_*_command` functions, returns false if it does not handle `name`.
  bool process_builtin_command(LatexSource& source, const std::string& name) {
    const LatexVocabulary& vocabulary = get_latex_vocabulary();
    if (tables_.process_command(source, name) || process_layout_command(source, name) ||
        process_structure_command(source, name))
      return true;
    if (const auto symbol = vocabulary.symbols.find(name); symbol != vocabulary.symbols.end()) {
      symbol->second == " " ? append_space() : append_text(source, symbol->second);
    } else if (const auto text = counters_.process_command(source, name)) {
      read_source({*text, source.file_index, source.line, true});
    } else if (std::ranges::contains(vocabulary.definitions, name)) {
      count_work(macros_.define_macro(source, name, conditionals_.are_all_resolved()));
    } else if (std::ranges::contains(vocabulary.inputs, name)) {
      include_file(source.get_active_source());
    } else if (const bool is_heading = std::ranges::contains(vocabulary.headings, name);
               is_heading || std::ranges::contains(vocabulary.references, name)) {
      if (!source.consume_character('*') && is_heading) counters_.step_counter(name);
      drop_arguments(source, 0);
      const LatexSource argument = source.consume_argument();
      is_heading ? read_as_paragraph(argument) : append_text(source, "[ref]");
    } else if (const auto dropped = vocabulary.dropped_arguments.find(name);
               dropped != vocabulary.dropped_arguments.end()) {
      source.consume_character('*');
      is_in_preamble_ = is_in_preamble_ || name == "documentclass";
      if (name == "includegraphics") floats_.add_image();
      if (name == "cmidrule") source.consume_optional_argument('(', ')');
      drop_arguments(source, dropped->second);
    } else {
      return process_conditional_command(source, name);
    }
    return true;
  }

  bool process_conditional_command(LatexSource& source, const std::string& name) {
    const LatexVocabulary& vocabulary = get_latex_vocabulary();
    if (const auto dropped = vocabulary.dropped_after_first.find(name);
        dropped != vocabulary.dropped_after_first.end()) {
      read_source(source.consume_argument());
      for (int i = 0; i < dropped->second; ++i) source.consume_argument();
    } else if (std::ranges::contains(vocabulary.choices, name)) {
      read_selected_branch(source, name);
    } else if (name == "csname") {
      const std::string text = fmt::format("\\{}", trim(source.consume_until("\\endcsname").remaining));
      if (macros_.find_macro(text.substr(1)))
        read_source({text, source.file_index, source.line, true, &source});
    } else if (std::ranges::contains(vocabulary.switch_setters, name)) {
      const std::string flag(source.consume_argument().remaining);
      const std::string value =
          to_lower(name.starts_with("set") ? source.consume_argument().remaining : name);
      call_macro(source, flag + (value.ends_with("true") ? "true" : "false"));
    } else if (const auto text = conditionals_.process_command(source, name)) {
      append_text(source, *text);
    } else {
      return false;
    }
    return true;
  }

  void read_selected_branch(LatexSource& source, std::string_view name) {
    const LatexSource test = source.consume_argument();
    const LatexSource true_branch = source.consume_argument();
    const LatexSource false_branch = source.consume_argument();
    if (const std::string file_name(test.remaining);
        name.ends_with("IfFileExists") && (load_include_(file_name + ".tex") || load_include_(file_name))) {
      read_source(true_branch);
      const std::string input = fmt::format("\\input{{{}}}", file_name);
      if (name.starts_with("Input")) read_source({input, test.file_index, test.line, true});
      return;
    }
    if (const auto switch_value = conditionals_.get_switch_value(parse_switch_name(test.remaining, name)))
      return read_source(*switch_value ? true_branch : false_branch);
    conditionals_.push_conditional(false);
    for (const LatexSource& branch : {true_branch, false_branch}) {
      if (!true_branch.remaining.empty() && !false_branch.remaining.empty())
        append_text(branch, kUnresolvedPlaceholder);
      read_source(branch);
    }
    conditionals_.pop_conditional();
  }

  static void drop_arguments(LatexSource& source, int count) {
    for (; count >= 0; --count) {
      while (source.consume_optional_argument() ||
             (count > 0 && source.consume_optional_argument('(', ')'))) {
      }
      if (count > 0) source.consume_argument();
    }
  }

  void read_as_paragraph(const LatexSource& text, std::string_view prefix = "") {
    paper_.end_paragraph();
    append_text(text, prefix);
    read_grouped(text);
    paper_.end_paragraph();
  }

  void read_grouped(const LatexSource& text) {
    ++brace_depth_;
    macros_.open_group();
    read_source(text);
    macros_.close_group();
    --brace_depth_;
  }

  bool process_layout_command(LatexSource& source, const std::string& name) {
    static const Regex row_spacing(R"(^\s*\[ *-?[\d.]+ *(?:pt|e[mx]|[cm]m|in|\\\w+) *\])");
    static const Regex dimension(R"(^ *=? *-?[\d.]* *(?:pt|e[mx]|[cm]m|in|bp|mu|\\[a-z]+(?:skip|width))\b)");
    static const Regex digit_group(R"(^\d{3}(?!\d))");
    const auto match_next = [&](const Regex& pattern) {
      return pattern.search(source.get_active_source().remaining.substr(0, 40)).value_or("").size();
    };
    if (name == "\\" || name == "tabularnewline" || name == "cr") {
      source.consume_character('*');
      if (!source.consume_optional_argument())
        source.get_active_source().consume_bytes(match_next(row_spacing));
      tables_.is_in_row(brace_depth_) ? tables_.end_row() : paper_.end_line();
    } else if (std::ranges::contains(get_latex_vocabulary().line_breaks, name)) {
      if (!builder_.is_in_table() && !floats_.is_in_float()) return false;
      name == "par" || name == "item" ? paper_.end_paragraph() : paper_.end_line();
      if (const auto label = name == "item" ? source.consume_optional_argument() : std::nullopt)
        read_grouped(*label);
    } else if (std::ranges::contains(get_latex_vocabulary().dimension_setters, name)) {
      source.get_active_source().consume_bytes(match_next(dimension));
    } else if (name == "caption" || name == "captionof" || name == "subcaption" || name == "tablecaption") {
      process_caption(source, name);
    } else if (name == "ContinuedFloat") {
      is_continued_float_ = true;
    } else {
      // A thin space between groups of digits is a thousands separator.
      return name == "," && !paper_.text.empty() && is_digit(paper_.text.back()) &&
             match_next(digit_group) > 0;
    }
    return true;
  }

  void process_caption(LatexSource& source, std::string_view command_name) {
    const bool is_table = command_name == "captionof"
                              ? source.consume_argument().remaining == "table"
                              : floats_.is_in_float() || command_name == "tablecaption";
    const bool is_numbered = !source.consume_character('*') && is_table;
    source.consume_optional_argument();
    const LatexSource text = source.consume_argument();
    // esttab's titles and papers with \captionsetup{labelformat=empty} print their own table numbers.
    static const Regex numbered_title(R"((?i)^\s*(?:appendix )?table[ ~][A-Z]?\d)");
    if (!is_numbered || (is_outside_tables() && numbered_title.match(text.remaining)))
      return read_unnumbered_caption(text);
    read_table_caption(text, command_name == "subcaption" || subtable_depth_ > 0);
  }

  void read_unnumbered_caption(const LatexSource& text) {
    const std::size_t start = paper_.text.size();
    read_as_paragraph(text);
    if (is_outside_tables() && !trim(std::string_view(paper_.text).substr(start)).starts_with("Note"))
      floats_.add_caption(start, "");
  }

  void read_table_caption(const LatexSource& text, bool is_subcaption) {
    // longtable has its captions among its rows, and repeats the first one in the head of each page.
    if (builder_.is_capturing() || (tables_.is_in_table() && !builder_.get_table().caption.empty())) return;
    if (is_subcaption || !std::exchange(is_continued_float_, false))
      counters_.step_counter(is_subcaption ? "subtable" : "table");
    const std::string number = truncate_utf8(
        expand_to_text({is_subcaption ? "\\alph{subtable}" : "\\thetable", text.file_index, text.line, true}),
        40);
    const std::string name = is_subcaption ? "" : "Table " + number;
    const auto read_caption = [&] {
      read_as_paragraph(text, is_subcaption ? "(" + number + ") " : name + ": ");
    };
    if (tables_.is_in_table()) {
      auto caption = builder_.capture_text(read_caption);
      builder_.get_table().caption = std::move(caption);
      builder_.get_table().name = name;
      return;
    }
    const std::size_t start = paper_.text.size();
    read_caption();
    if (is_outside_tables()) floats_.add_caption(start, name);
  }

  bool process_structure_command(LatexSource& source, const std::string& name) {
    if (name == "begin" || name == "end") {
      const std::string environment(source.consume_argument().remaining);
      name == "begin" ? begin_environment(source.get_active_source(), environment)
                      : end_environment(source, environment);
    } else if (name == "tabular" || name == "endtabular") {
      name == "tabular" ? begin_environment(source.get_active_source(), name)
                        : end_environment(source, "tabular");
    } else if (name == "begingroup" || name == "endgroup") {
      name == "begingroup" ? macros_.open_group() : macros_.close_group();
    } else if (name == "footnote") {
      source.consume_optional_argument();
      defer_footnote(source.consume_argument());
    } else if (name == "verb") {
      append_text(source, source.consume_until(source.consume_bytes(1).remaining).remaining);
    } else if (name == "frac" || name == "dfrac" || name == "tfrac") {
      read_grouped(source.consume_argument());
      append_text(source, "/");
    } else if (name == "endinput") {
      source.remaining = {};
    } else {
      return false;
    }
    return true;
  }

  // Tables, floats and `document` keep their built-in handling even if the source redefines them.
  [[nodiscard]] bool is_user_environment(const std::string& environment) const {
    const std::string name = replace_all(environment, "*", "");
    return macros_.find_macro("end" + environment) &&
           !std::ranges::contains(get_latex_vocabulary().tables, name) &&
           !std::ranges::contains(get_latex_vocabulary().floats, name) && name != "document";
  }

  void begin_environment(LatexSource& source, const std::string& environment) {
    const LatexVocabulary& vocabulary = get_latex_vocabulary();
    const std::string name = replace_all(environment, "*", "");
    if (name == "document") paper_.end_paragraph();
    is_in_preamble_ = is_in_preamble_ && name != "document";
    if (const bool is_verbatim = std::ranges::contains(vocabulary.verbatim, name);
        is_verbatim || std::ranges::contains(vocabulary.unprinted, name)) {
      LatexSource lines = source.consume_until("\\end{" + environment + "}");
      while (is_verbatim && !lines.remaining.empty()) {
        const LatexSource line = lines.consume_until("\n");
        append_text(line, std::string(line.remaining) + '\n');
      }
      return;
    }
    macros_.open_group();
    if (is_user_environment(environment)) return call_macro(source, environment);
    const bool is_float = std::ranges::contains(vocabulary.floats, name);
    if (is_float && is_outside_tables()) {
      if (!floats_.is_in_float()) flush_footnotes();
      if (is_outside_tables()) floats_.begin_float();
    }
    if (name == "subtable") ++subtable_depth_;
    if (is_float || name.ends_with("tblr")) source.skip_space();
    std::string_view specification;
    if (name.ends_with("tblr")) {
      if (const auto options = source.consume_optional_argument()) read_options(*options);
      specification = source.consume_argument().remaining;
    } else if (const auto dropped = vocabulary.dropped_arguments.find(environment);
               dropped != vocabulary.dropped_arguments.end()) {
      drop_arguments(source, dropped->second);
    }
    if (is_table_environment(name)) return tables_.begin_table(brace_depth_, specification);
    ++brace_depth_;
  }

  // An `array` outside a table or a float is a matrix in a formula.
  [[nodiscard]] bool is_table_environment(const std::string& name) const {
    return std::ranges::contains(get_latex_vocabulary().tables, name) && !builder_.is_capturing() &&
           (name != "array" || floats_.is_in_float() || tables_.is_in_table());
  }

  void end_environment(LatexSource& source, const std::string& environment) {
    const bool is_user_defined = is_user_environment(environment);
    if (is_user_defined) call_macro(source, "end" + environment);
    macros_.close_group();
    const std::string name = replace_all(environment, "*", "");
    if (name == "document") flush_footnotes();
    has_ended_ = has_ended_ || name == "document";
    if (is_table_environment(name) && tables_.is_in_table()) {
      tables_.end_table();
    } else if (!is_user_defined) {
      --brace_depth_;
    }
    while (name == "table" && !builder_.is_capturing() && tables_.is_in_table()) tables_.end_table();
    if (name == "subtable" && subtable_depth_ > 0) --subtable_depth_;
    if (!std::ranges::contains(get_latex_vocabulary().floats, name)) return;
    if (is_outside_tables()) flush_footnotes();
    if (is_outside_tables()) floats_.end_float();
  }

  // tabularray passes the caption and the notes as options.
  void read_options(LatexSource options) {
    static const auto key = Regex::compile_jit(R"(\b(?:(caption)|(?:note|remark)\{[^{}]*\})\s*=)");
    while (const RegexMatch match = key.match(options.remaining)) {
      options.consume_bytes(match.get_end());
      const LatexSource value = options.consume_argument();
      if (match.has_group(1)) read_table_caption(value, false);
      if (!match.has_group(1)) defer_footnote(value);
    }
  }

  void include_file(LatexSource& source) {
    source.skip_space();
    LatexSource argument = source.remaining.starts_with('{')
                               ? source.consume_argument()
                               : source.consume_bytes(source.remaining.find_first_of(" \t\n\\}"));
    // The file name may contain a macro.
    const std::string escaped_name = replace_all(argument.remaining, "--", "-{}-");
    argument.remaining = escaped_name;
    const std::string file_name = replace_all(expand_to_text(argument), "\"", "");
    for (const std::string& name : {file_name + ".tex", file_name}) {
      const auto contents = load_include_(name);
      if (!contents) continue;
      auto& files = paper_.summary.files;
      const std::size_t file_index = std::ranges::find(files, name, &Document::name) - files.begin();
      if (file_index == files.size()) {
        files.push_back({name, compute_sha256(*contents)});
        raise_work_limit(*contents);
      }
      return read_source({decode_source_text(*contents, name, encoding_), file_index});
    }
    add_gap(paper_, fmt::format("the included file `{}` is missing or outside the permitted directories",
                                truncate_utf8(file_name, 100)));
  }

  Paper& paper_;
  TableBuilder& builder_;
  IncludeLoader load_include_;
  std::size_t work_limit_;
  std::string encoding_;
  MacroTable macros_;
  LatexCounters counters_;
  LatexTables tables_{builder_};
  TableFloats floats_{paper_};
  LatexConditionals conditionals_{macros_, [this](std::size_t byte_count) { count_work(byte_count); }};
  std::vector<Footnote> footnotes_;  // appended after the current paragraph
  // The text and the macro table version of each active call of `read_source`.
  std::vector<std::pair<std::string_view, std::size_t>> expansion_stack_;
  int brace_depth_ = 0;  // the number of open groups and environments, other than tables
  int subtable_depth_ = 0;
  std::size_t work_done_ = 0;
  bool is_in_preamble_ = false;      // there braces delimit arguments and open no group
  bool is_continued_float_ = false;  // the next caption repeats the previous table's number
  bool has_ended_ = false;
};

}  // namespace

void read_latex(Paper& paper, std::string_view bytes, const IncludeLoader& load_include) {
  const std::string encoding = find_latex_encoding(bytes);
  TableBuilder builder(paper);
  LatexReader(paper, builder, load_include, kBaseWorkLimit)
      .read_document({decode_source_text(bytes, paper.summary.name, encoding)}, encoding);
}

void read_latex_fragment(Paper& paper, TableBuilder& builder, std::string_view source,
                         std::size_t first_line) {
  const auto load_no_include = [](const std::string& /*path*/) { return std::nullopt; };
  LatexReader(paper, builder, load_no_include, 0).read_fragment({.remaining = source, .line = first_line});
}

}  // namespace referee::paper
