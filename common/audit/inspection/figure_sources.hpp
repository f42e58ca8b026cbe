// Finds the figures of a paper: their captions in its text, and their images in its source.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace referee::audit {

// A line of the paper that may be the caption of a figure.
struct PrintedCaption {
  std::string name;  // such as "Figure A1"
  std::string text;  // the start of the caption
  std::size_t offset = 0;
  bool may_be_prose = false;  // it may instead continue a sentence from the previous line
};

// Returns the candidates in text order. Several may have one name.
std::vector<PrintedCaption> find_printed_captions(std::string_view paper_text);

// A figure in a LaTeX, Markdown, R Markdown, Quarto or Sweave document.
struct FigureSource {
  std::vector<std::string> captions;       // as plain text: its subfigures' and its own
  std::vector<std::string> image_paths;    // as written in the document
  std::optional<std::string> chunk_label;  // set if a code chunk draws it
  bool is_in_appendix = false;
};

// Returns the text of a file that the document includes, by its path as written, or "" if there is none.
using IncludedTextLoader = std::function<std::string(const std::string& path)>;

// Returns the figures of the document `path`, whose contents are `text`, in order.
std::vector<FigureSource> parse_figure_sources(std::string_view path, std::string_view text,
                                               const IncludedTextLoader& load_included_text);

}  // namespace referee::audit
