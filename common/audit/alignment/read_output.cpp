#include "audit/alignment/read_output.hpp"

#include <algorithm>

#include "audit/alignment/convert_document.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"
#include "paper/formats/read_paper.hpp"

namespace referee::audit {
namespace {

using alignment::DocumentOrigin;

constexpr std::size_t kMaxDelimitedBytes = std::size_t{512} << 10;
constexpr std::size_t kMaxOutputBytes = std::size_t{32} << 20;

std::set<std::size_t> list_echoed_lines(std::string_view bytes, std::span<const std::size_t> ranges) {
  std::set<std::size_t> lines;
  for (std::size_t start = 0, line = 1; start < bytes.size() && ranges.size() >= 2; ++line) {
    while (ranges.size() >= 2 && ranges[1] <= start) ranges = ranges.subspan(2);
    if (ranges.size() >= 2 && ranges[0] <= start) lines.insert(line);
    start = std::min(bytes.find('\n', start), bytes.size()) + 1;
  }
  return lines;
}

class OutputReader {
 public:
  std::vector<ComputedTable> tables;

  void read_document(std::string_view extension, std::string_view bytes, const DocumentOrigin& origin) {
    if (extension != ".pdf" && std::ranges::none_of(bytes, is_digit)) return;
    const auto load_nothing = [](const std::string& /*path*/) { return std::optional<std::string>(); };
    tables.append_range(alignment::convert_document(
        paper::read_paper("output" + std::string(extension), bytes, load_nothing), origin));
  }

  // Reads plain text or Markdown, in which a program may have printed LaTeX or HTML tables.
  void read_mixed_text(std::string_view extension, std::string_view bytes, const DocumentOrigin& origin) {
    static const auto opening =
        Regex::compile_jit(R"((?m)^[ \t]*(?:\\begin\{((?:long|sideways)?table\*?|tabular[x*]?)\}|<table\b))");
    const std::string text = to_utf8(bytes);
    std::string remainder;
    std::size_t position = 0;
    DocumentOrigin part_origin = origin;
    for (RegexMatch match = opening.match(text); match; match = opening.match(text, position)) {
      const std::string closing = match.has_group(1) ? fmt::format("\\end{{{}}}", match[1]) : "</table>";
      const std::size_t closing_start = text.find(closing, match.get_end());
      if (closing_start == std::string::npos) break;
      const std::string_view before = std::string_view(text).substr(position, match.get_start() - position);
      position = closing_start + closing.size();
      const std::string_view markup =
          std::string_view(text).substr(match.get_start(), position - match.get_start());
      part_origin.line_offset += count_line_breaks(before);
      read_document(match.has_group(1) ? ".tex" : ".html", markup, part_origin);
      part_origin.line_offset += count_line_breaks(markup);
      remainder.append(before).append(count_line_breaks(markup), '\n');
    }
    remainder.append(text, position);
    if (extension == ".md") read_document(".txt", extract_chunk_output(remainder), origin);
    read_document(extension, remainder, origin);
  }

  void read_notebook(const std::string& name, std::string_view bytes) {
    Json notebook;
    try {
      notebook = parse_json(bytes, name);
    } catch (const Error&) {
      return;  // a run that was stopped leaves a partial file
    }
    const DocumentOrigin origin{.file = name, .has_lines = false};
    for (const Json& cell : notebook["cells"].get_items()) {
      for (const Json& output : cell["outputs"].get_items()) {
        const Json& data = output["data"];
        if (const std::string html = join_notebook_text(data["text/html"]); html.contains("<table"))
          read_document(".html", html, origin);
        else if (!data["text/markdown"].is_null())
          read_mixed_text(".md", join_notebook_text(data["text/markdown"]), origin);
        else
          read_mixed_text(".txt", join_notebook_text(data.is_null() ? output["text"] : data["text/plain"]),
                          origin);
      }
    }
  }

 private:
  static std::size_t count_line_breaks(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count(text, '\n'));
  }

  static std::string join_notebook_text(const Json& text) {
    std::string joined = text.get_string();
    for (const Json& line : text.get_items()) joined += line.get_string();
    return joined;
  }

  // Returns the lines that knitr printed inside code fences, at their line numbers and without its `##`
  // prefix.
  static std::string extract_chunk_output(std::string_view markdown) {
    std::string output;
    bool is_in_fence = false;
    for (const std::string_view line : split(markdown, '\n')) {
      if (line.starts_with("```")) is_in_fence = !is_in_fence;
      if (is_in_fence && (line.starts_with("## ") || line.starts_with("#> "))) output += line.substr(3);
      output += '\n';
    }
    return output;
  }
};

}  // namespace

std::vector<ComputedTable> read_computed_tables(const std::string& name, std::string_view bytes,
                                                std::span<const std::size_t> echo_ranges) {
  const std::string extension = get_lowercase_extension(name);
  const auto has_extension = [&](std::initializer_list<std::string_view> extensions) {
    return std::ranges::contains(extensions, extension);
  };
  if (bytes.size() >
      (has_extension({".csv", ".tsv", ".tab", ".xlsx", ".xls"}) ? kMaxDelimitedBytes : kMaxOutputBytes))
    return {};
  const std::set<std::size_t> echoed_lines = list_echoed_lines(bytes, echo_ranges);
  const DocumentOrigin origin{
      .file = name, .has_lines = !has_extension({".docx", ".xlsx"}), .echoed_lines = &echoed_lines};
  OutputReader reader;
  if (extension == ".ipynb")
    reader.read_notebook(name, bytes);
  else if (has_extension({".md", ".markdown"}))
    reader.read_mixed_text(".md", bytes, origin);
  else if (has_extension({"", ".txt", ".log", ".out", ".rout", ".lst"}))
    reader.read_mixed_text(".txt", bytes, origin);
  else
    reader.read_document(extension, bytes, origin);
  return std::move(reader.tables);
}

}  // namespace referee::audit
