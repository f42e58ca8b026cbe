// Pairs the figures that a paper prints with those of its source, by their captions.
#pragma once

#include "audit/documentation/package_files.hpp"
#include "audit/inspection/figure_sources.hpp"

namespace referee::audit {

struct PaperDocument {
  std::string name;
  std::optional<Digest> sha256;
  std::string_view text;    // as the paper's reader gave it
  std::string source_text;  // the file's own contents, if it is LaTeX or Markdown
};

struct PaperFigure {
  std::string name;
  std::string caption;
  std::optional<std::size_t> offset;  // of the caption, in the paper's text
  std::optional<FigureSource> source;
};

struct PaperFigures {
  std::string document_path;  // the paper's source; empty if the package has none
  std::vector<PaperFigure> figures;
};

// The paper's source is the document of `files` that has the most of its captions.
PaperFigures match_paper_figures(const PackageFiles& files, const PaperDocument& paper);

}  // namespace referee::audit
