#include "paper/formats/read_paper.hpp"

#include <algorithm>

#include "core/archives/archive_name.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/hash/sha256.hpp"
#include "core/regex/regex.hpp"
#include "paper/formats/readers.hpp"
#include "paper/formats/source_encoding.hpp"

namespace referee::paper {
namespace {

constexpr std::size_t kSignatureBytes = 2000;

// Returns whether `bytes`, which have the extension of a text table, are LaTeX.
bool starts_with_latex_table(std::string_view bytes) {
  static const Regex opening(
      R"(^(?:\s|%.*+|\{|\\(?:def|begingroup|centering)\b.*+)*+\\(?:documentclass|begin\{(?:long)?tab(?:le|ular)))");
  return static_cast<bool>(opening.match(bytes.substr(0, kSignatureBytes)));
}

// Returns ".html" or ".xml" if `bytes` start as that format does, and otherwise an empty string.
std::string_view detect_markup_extension(std::string_view bytes) {
  static const Regex opening(
      R"((?i)^\uFEFF?\s*<(?:(\?xml\b)|!doctype html|(?:html|table|head|meta|style)\b))");
  const RegexMatch match = opening.match(bytes.substr(0, kSignatureBytes));
  if (!match) return "";
  return match.has_group(1) ? ".xml" : ".html";
}

// Returns the extension of the file's actual format. Table packages write RTF, HTML, XML or tab-separated
// text to .doc and .xls files, because Word and Excel open those.
std::string detect_format_extension(std::string_view name, std::string_view bytes) {
  if (bytes.starts_with("%PDF-")) return ".pdf";
  if (bytes.starts_with("{\\rtf")) return ".rtf";
  if (has_latex_extension(name)) return ".tex";
  std::string extension = get_lowercase_extension(name);
  if (!std::ranges::contains(std::array{"", ".doc", ".xls", ".txt", ".tab", ".out"}, extension))
    return extension;
  if (has_zip_signature(bytes) && (extension == ".doc" || extension == ".xls")) return extension + 'x';
  if (const auto markup = detect_markup_extension(bytes); !markup.empty()) return std::string(markup);
  if (starts_with_latex_table(bytes)) return ".tex";
  if (extension == ".xls" && !bytes.contains('\0')) return ".tsv";
  return extension;
}

void read_by_format(Paper& paper, std::string_view bytes, const IncludeLoader& load_include) {
  const std::string name = paper.summary.name;
  const std::string extension = detect_format_extension(name, bytes);
  const auto has_extension = [&](std::initializer_list<std::string_view> extensions) {
    return std::ranges::contains(extensions, extension);
  };
  if (extension == ".pdf") return read_pdf(paper, bytes);
  if (extension == ".tex") return read_latex(paper, bytes, load_include);
  if (extension == ".docx") return read_docx(paper, bytes);
  if (extension == ".rtf") return read_rtf(paper, bytes);
  if (has_extension({".html", ".htm", ".xhtml"})) return read_html(paper, bytes);
  if (has_extension({".xml", ".nxml", ".jats"})) return read_xml(paper, bytes);
  if (has_extension({".xlsx", ".xlsm"})) return read_xlsx(paper, bytes);
  if (has_extension({".csv", ".tsv", ".tab"}))
    return read_delimited_text(paper, decode_source_text(bytes, name));
  const bool is_markdown = has_extension({".md", ".markdown", ".rmd", ".qmd"});
  if (!is_markdown &&
      !has_extension({"", ".txt", ".text", ".log", ".out", ".rout", ".lst", ".rst", ".org", ".adoc"}))
    throw make_input_error("paper.unsupported",
                           fmt::format("referee does not read {} files such as {}", extension, name),
                           "save it as PDF, .docx, .xlsx or HTML, or rename it to .txt if it is plain text");
  read_text(paper, decode_source_text(bytes, name), is_markdown);
}

}  // namespace

bool has_latex_extension(std::string_view name) {
  return std::ranges::contains(std::array{".tex", ".ltx", ".latex", ".rnw"}, get_lowercase_extension(name));
}

Paper read_paper(const std::string& name, std::string_view bytes, const IncludeLoader& load_include) {
  Paper paper{.summary = {.name = to_utf8(name), .files = {{to_utf8(name), compute_sha256(bytes)}}}};
  try {
    if (!bytes.empty()) read_by_format(paper, bytes, load_include);
    if (trim(paper.text).empty())
      throw make_input_error("paper.empty", fmt::format("{} contains no text", name),
                             "check that it is the paper");
    return paper;
  } catch (const Error& error) {
    if (error.owner != ErrorOwner::submitter && error.code != "sandbox.unavailable" &&
        error.code != "zip.invalid")
      throw;
    paper.summary.unreadable_reason = to_utf8(error.summary + "; " + error.next_action);
    paper.summary.gaps.clear();
    return {.summary = paper.summary};
  }
}

}  // namespace referee::paper
