#include "audit/inspection/figure_sources.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/base/names.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxCaptionBytes = 600;
constexpr std::size_t kMaxIncludedFileCount = 300;
constexpr int kMaxIncludeDepth = 4;

// Returns the start of `markup` without commands, references and emphasis marks.
std::string strip_caption_markup(std::string_view markup) {
  static const auto markup_token = Regex::compile_jit(
      R"(^\s*(?i:\**fig(?:ure|\.)? ?\w{0,3}\d+[.:*]*)|\\+(?:label|\w*cite\w*|\w*ref|[hv]space)\*?\{[^{}]*\}|\\+[A-Za-z]+\*?|[{}$*`\\])");
  const std::string text = to_utf8(markup.substr(0, kMaxCaptionBytes));
  std::string plain;
  std::size_t offset = 0;
  for (const RegexMatch& match : markup_token.find_all(text)) {
    plain += text.substr(offset, match.get_start() - offset);
    offset = match.get_end();
  }
  return collapse_whitespace(replace_all(plain + text.substr(offset), "~", " "));
}

// Replaces each `\input` of `text` by that file, once, and removes comments.
std::string expand_latex_includes(std::string_view text, const IncludedTextLoader& load_included_text,
                                  int depth, std::set<std::string>& included_paths) {
  static const auto token = Regex::compile_jit(
      R"((?<!\\)%.*|(?s:\\begin\{comment\}.*?(?:\\end\{comment\}|\z)|\\iffalse\b.*?(?:\\fi\b|\z))|\\(?:input|include|subfile)\s*\{([^{}]+)\})");
  std::string expanded;
  std::size_t offset = 0;
  for (const RegexMatch& match : token.find_all(text)) {
    expanded += text.substr(offset, match.get_start() - offset);
    offset = match.get_end();
    const std::string path(trim(match[1]));
    if (path.empty() || depth == kMaxIncludeDepth || included_paths.size() == kMaxIncludedFileCount ||
        !included_paths.insert(path).second)
      continue;
    expanded += expand_latex_includes(
        load_included_text(get_lowercase_extension(path).empty() ? path + ".tex" : path), load_included_text,
        depth + 1, included_paths);
  }
  return expanded.append(text.substr(offset));
}

// Appends each figure environment of `text` to `figures`, by its offset.
void add_latex_figures(std::string_view text, std::map<std::size_t, FigureSource>& figures) {
  static const auto environment =
      Regex::compile_jit(R"((?s)\\begin\{((?:sideways|wrap|SC)?figure\*?)\}(.*?)(?:\\end\{\1\}|\z))");
  static const auto image =
      Regex::compile_jit(R"(\\include(?:graphics|svg)\*?\s*(?:\[[^\]]*\]\s*)*\{+"?([^{}"]+))");
  static const auto caption = Regex::compile_jit(R"(\\caption\s*(?:\[[^\]]*\]\s*)?(\{(?:[^{}]++|(?1))*+\}))");
  static const auto chunk =
      Regex::compile_jit(R"((?m)^<<\s*(?:label\s*=\s*)?["']?([^,=>"']+)["']?\s*(?:,.*)?>>=)");
  const std::size_t appendix_offset = text.find("\\appendix");
  for (const RegexMatch& match : environment.find_all(text)) {
    FigureSource& figure = figures[match.get_start()];
    figure.is_in_appendix = match.get_start() > appendix_offset;
    for (const RegexMatch& path : image.find_all(match[2])) figure.image_paths.emplace_back(trim(path[1]));
    for (const RegexMatch& argument : caption.find_all(match[2]))
      figure.captions.push_back(strip_caption_markup(argument[1]));
    if (const RegexMatch label = chunk.match(match[2]); label && figure.image_paths.empty())
      figure.chunk_label = trim(label[1]);
  }
}

// Returns the label of a chunk, from the text after its engine and from its `#|` options.
std::optional<std::string> find_chunk_label(std::string_view header, std::string_view body) {
  static const auto header_label =
      Regex::compile_jit(R"(^[ ,]*["']?([^,="']*[^,="' ])["']?\s*(?:,|$)|\blabel\s*=\s*["']([^"']+))");
  static const auto option_label =
      Regex::compile_jit(R"((?m)^(?:#|//|%%)\|\s*label:\s*["']?([^"'\n]*[^"'\s]))");
  if (const RegexMatch match = option_label.match(body)) return std::string(match[1]);
  if (const RegexMatch match = header_label.match(header)) return fmt::format("{}{}", match[1], match[2]);
  return std::nullopt;
}

// `text_references` has bookdown's `(ref:NAME) TEXT` lines. Returns nullopt if the chunk shows no figure.
std::optional<FigureSource> parse_figure_chunk(
    std::string_view header, std::string_view body,
    const std::map<std::string_view, std::string_view>& text_references) {
  static const auto caption = Regex::compile_jit(
      R"re((?m)\bfig[.-]cap\s*[=:]\s*(?:[|>]-?\s*#\|\s*)?(?:(?:paste0?|c)\(\s*)?(?:"((?:[^"\\]++|\\.)*+)"|'((?:[^'\\]++|\\.)*+)'|(.*)))re");
  static const auto disabled = Regex::compile_jit(R"(\b(?:eval|include)\s*[=:]\s*(?:F\b|FALSE|false))");
  static const auto option_lines = Regex::compile_jit(R"(^(?:\s*(?:#|//|%%)\|.*)*+)");
  static const auto embedding = Regex::compile_jit(R"((?m)^[^#\n]*\binclude_graphics\()");
  static const auto image =
      Regex::compile_jit(R"((?im)#.*(*SKIP)(*FAIL)|["']([^"'\n]+\.(?:png|jpe?g|pdf|eps|svg|tiff?|gif))["'])");
  const std::string options = fmt::format("{}\n{}", header, option_lines.search(body).value_or(""));
  static const auto plot_title =
      Regex::compile_jit(R"re((?m)^[^#\n]*(?:title|main)\s*[(=]\s*"(Figure \w+[.:] [^"\n]+)")re");
  RegexMatch match = caption.match(options);
  if (!match) match = plot_title.match(body);
  const bool is_embedding = static_cast<bool>(embedding.match(body));
  if ((!match && !is_embedding) || disabled.match(options)) return std::nullopt;
  const std::string text = fmt::format("{}{}{}", match[1], match[2], match[3]);
  const auto reference = text_references.find(text);
  FigureSource figure{
      .captions = {strip_caption_markup(reference == text_references.end() ? text : reference->second)}};
  if (!is_embedding) {
    figure.chunk_label.emplace();
    return figure;
  }
  for (const RegexMatch& path : image.find_all(body)) figure.image_paths.emplace_back(path[1]);
  return figure;
}

void add_markdown_figures(std::string_view text, std::map<std::size_t, FigureSource>& figures) {
  // Groups 1 and 2 are a chunk's header and body, 3 and 4 an image's description and path, and 5 the next
  // line.
  static const auto token = Regex::compile_jit(
      R"((?m)(?s:<!--.*?(?:-->|\z))|^[ \t]*`{3,}[ \t]*\{\w+(.*)\}[ \t]*\n((?s:.*?))(?:^[ \t]*`{3,}|\z)|)"
      R"(^!\[((?:[^\[\]\n]++|\n(?![\n!])|\[[^\[\]]*+\])*+)\]\(<?([^")>\n]*[^")>\s])[^)\n]*\).*(?=\s*(.*)))");
  static const auto reference = Regex::compile_jit(R"((?m)^(\(ref:[^)\s]+\))[ \t]+(.+))");
  std::map<std::string_view, std::string_view> text_references;
  for (const RegexMatch& match : reference.find_all(text)) text_references[match[1]] = match[2];
  std::size_t unnamed_count = 0;
  for (const RegexMatch& match : token.find_all(text)) {
    if (match.has_group(4))
      figures[match.get_start()] = {
          .captions = {strip_caption_markup(match[5]), strip_caption_markup(match[3])},
          .image_paths = {replace_all(match[4], "%20", " ")}};
    if (!match.has_group(1)) continue;
    const auto label = find_chunk_label(match[1], match[2]);
    if (!label) ++unnamed_count;
    auto figure = parse_figure_chunk(match[1], match[2], text_references);
    if (!figure) continue;
    if (figure->chunk_label)
      figure->chunk_label = label.value_or(fmt::format("unnamed-chunk-{}", unnamed_count));
    figures[match.get_start()] = std::move(*figure);
  }
}

}  // namespace

std::vector<PrintedCaption> find_printed_captions(std::string_view paper_text) {
  // A caption has punctuation, a line break or a capital letter after its number. A reference has a verb.
  static const auto caption = Regex::compile_jit(
      R"((?m)^[ \t]*(?:\d{1,4}[ \t]+)?((?:(?:Supplementary|Supplemental|Appendix|Extended Data) )?)F(?i:ig(?:ure|ura|\.)?)[ \t]*)"
      R"(((?:[A-Z]{1,3}[.-]?)?\d{1,3}+(?:\.\d{1,2})?+|[IVX]{1,5}\b|[A-Z](?=:))(?:([ \t]*[:|–—-]| ?\.[–—-]*)\s+|\.?[–—]|[ \t]*\n\s*|[ \t]+(?=\p{Lu}))(.*(?:\n.+){0,3}))");
  // An entry of a list of figures, or the ticks of an axis.
  static const auto other_text = Regex::compile_jit(R"(^.*(?:\. ?){5}|^[\d.,%−\s-]{8})");
  static const auto unfinished_sentence =
      Regex::compile_jit(R"(\b(?:in|see|and|of|from|to|by|with|e\.g\.,?|cf\.)[ \t]*\n$)");
  constexpr std::size_t kContextBytes = 16;
  std::vector<PrintedCaption> captions;
  for (RegexMatch match = caption.match(paper_text); match;
       match = caption.match(paper_text, match.get_end(2))) {
    if (other_text.match(match[4])) continue;
    const std::size_t context_start = match.get_start() - std::min(match.get_start(), kContextBytes);
    const std::string context = to_utf8(paper_text.substr(context_start, match.get_start() - context_start));
    captions.push_back({.name = fmt::format("{}Figure {}", match[1], match[2]),
                        .text = collapse_whitespace(to_utf8(match[4].substr(0, kMaxCaptionBytes))),
                        .offset = match.get_start(2),
                        .may_be_prose = match[3] != ":" && unfinished_sentence.match(context)});
  }
  return captions;
}

std::vector<FigureSource> parse_figure_sources(std::string_view path, std::string_view text,
                                               const IncludedTextLoader& load_included_text) {
  std::map<std::size_t, FigureSource> figures_by_offset;
  const std::string extension = get_lowercase_extension(path);
  if (extension == ".tex" || extension == ".rnw") {
    std::set<std::string> included_paths;
    const std::string expanded = expand_latex_includes(text, load_included_text, 0, included_paths);
    add_latex_figures(std::string_view(expanded).substr(0, expanded.rfind("\\end{document}")),
                      figures_by_offset);
  } else {
    add_latex_figures(text, figures_by_offset);
    add_markdown_figures(text, figures_by_offset);
  }
  std::vector<FigureSource> figures;
  figures.reserve(figures_by_offset.size());
  for (auto& [offset, figure] : figures_by_offset) figures.push_back(std::move(figure));
  return figures;
}

}  // namespace referee::audit
