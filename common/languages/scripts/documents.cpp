#include "languages/scripts/documents.hpp"

#include <algorithm>
#include <array>

#include "core/base/names.hpp"
#include "core/base/text.hpp"
#include "core/json/json.hpp"
#include "core/regex/regex.hpp"

namespace referee::languages {
namespace {

std::string extract_notebook_code(std::string_view text) {
  std::string code;
  try {
    const Json notebook = parse_json(text, "a notebook");
    const Json& sheets = notebook["worksheets"];
    // Only nbformat 3 has worksheets.
    const auto cell_containers = sheets.is_null() ? std::span(&notebook, 1) : std::span(sheets.get_items());
    for (const Json& sheet : cell_containers) {
      for (const Json& cell : sheet["cells"].get_items()) {
        const Json& lines = cell["cell_type"] != "code" ? Json()
                            : cell["source"].is_null()  ? cell["input"]
                                                        : cell["source"];
        for (const Json& line : lines.get_items()) code += line.get_string();
        code += lines.get_string() + '\n';
      }
    }
  } catch (const Error&) {
    code.clear();
  }
  return code;
}

struct CodeChunk {
  std::string engine;
  std::string options;  // from the header and from the `#|` lines
  std::string body;
};

std::string format_child_call(std::string_view file) { return fmt::format("knit_child(\"{}\")\n", file); }

std::string extract_chunk_code(const CodeChunk& chunk, std::string_view language, bool evaluates_by_default) {
  static const auto eval_option = Regex::compile_jit(R"((?i)\beval\s*[=:]\s*(\w+))");
  static const auto engine_option = Regex::compile_jit(R"(\bengine\s*[=:]\s*["']?\K\w+)");
  static const auto child_option = Regex::compile_jit(R"(\bchild\s*[=:]\K.*)");
  static const Regex child_file(R"((?i)[^"'\s(\[,][^"'(\[,]*?\.(?:[rq]md|rnw)\b)");
  const RegexMatch eval = eval_option.match(chunk.options);
  if (eval ? to_lower(eval[1]) == "f" || to_lower(eval[1]) == "false" : !evaluates_by_default) return "";
  const std::string engine = to_lower(engine_option.search(chunk.options).value_or(chunk.engine));
  std::string code = engine == language ? chunk.body : "";
  for (const RegexMatch& file : child_file.find_all(child_option.search(chunk.options).value_or("")))
    code += format_child_call(file[0]);
  return code;
}

std::string extract_inline_code(std::string_view line, std::string_view language) {
  static const auto expression = Regex::compile_jit(
      R"((?<!`)`(?:(r)|\{(r|python)\})[ \t]+([^`]+)`|\\Sexpr\{((?:[^{}]++|\{(?4)\})*+)\})");
  static const auto include =
      Regex::compile_jit(R"((?:\{\{<\s*include\s+["']?|\\SweaveInput\{)\K[^"'>}]*[^"'>}\s])");
  std::string code;
  for (const RegexMatch& match : expression.find_all(line)) {
    if ((match.has_group(2) ? match[2] : "r") == language) code += fmt::format("{}{}\n", match[3], match[4]);
  }
  for (const RegexMatch& file : include.find_all(line)) code += format_child_call(file[0]);
  return code;
}

std::string extract_document_code(std::string_view text, std::string_view language, bool is_sweave) {
  static const auto markdown_start = Regex::compile_jit(R"(^[\s>]*`{3,}\s*\{\s*(\w+)(.*)\})");
  static const auto markdown_end = Regex::compile_jit(R"(^[\s>]*`{3,}\s*$)");
  static const auto sweave_start = Regex::compile_jit(R"(^\s*<<()(.*)>>=)");
  static const auto sweave_end = Regex::compile_jit(R"(^\s*@\s*(?:%.*)?$)");
  static const Regex disabled(R"((?m)^execute:\s*\n(?:[ \t]+.*\n)*?[ \t]+eval:\s*false)");
  const bool evaluates_by_default = !disabled.match(get_front_matter(text));
  std::string code;
  std::optional<CodeChunk> chunk;
  for (const auto line : split(text, '\n')) {
    const RegexMatch start = (is_sweave ? sweave_start : markdown_start).match(line);
    if (chunk && (start || (is_sweave ? sweave_end : markdown_end).match(line))) {
      code += extract_chunk_code(*chunk, language, evaluates_by_default);
      chunk.reset();
    }
    if (start) {
      chunk = {.engine = std::string(is_sweave ? "r" : start[1]), .options = std::string(start[2])};
    } else if (chunk) {
      if (trim(line).starts_with("#|")) (chunk->options += '\n') += line;
      chunk->body.append(line) += '\n';
    } else if (!is_sweave || !trim(line).starts_with('%')) {
      code += extract_inline_code(line, language);
    }
  }
  return chunk ? code + extract_chunk_code(*chunk, language, evaluates_by_default) : code;
}

}  // namespace

bool is_literate_document(std::string_view path) {
  return std::ranges::contains(std::array{".rmd", ".qmd", ".rnw"}, get_lowercase_extension(path));
}

bool has_only_python_chunks(std::string_view text) {
  static const auto python_chunk = Regex::compile_jit(R"((?m)^[ \t>]*`{3,}[ \t]*\{python\b)");
  static const auto r_chunk = Regex::compile_jit(R"((?m)^[ \t>]*`{3,}[ \t]*\{[rR]\b)");
  return python_chunk.match(text) && !r_chunk.match(text);
}

std::string_view get_front_matter(std::string_view text) {
  static const Regex opening(R"(^\uFEFF?\s*---[ \t\r]*\n)");
  const RegexMatch start = opening.match(text);
  return start ? text.substr(start.get_end(), text.find("\n---", start.get_end()) - start.get_end()) : "";
}

std::string extract_code(std::string_view path, std::string_view text, std::string_view language) {
  if (get_lowercase_extension(path) == ".ipynb") return extract_notebook_code(text);
  return is_literate_document(path)
             ? extract_document_code(text, language, get_lowercase_extension(path) == ".rnw")
             : std::string(text);
}

}  // namespace referee::languages
