// What a report shows besides the ledger: the paper, and the files of its figures.
#pragma once

#include "paper/document/reading.hpp"

namespace referee::audit {

struct EmbeddedImage {
  std::string media_type;
  std::string bytes;
};

// The printed area of one page of a PDF.
struct PageImage {
  std::size_t page = 0;  // one-based
  // The page is rotated clockwise by this much, so that a sideways table is upright.
  int quarter_turns = 0;
  paper::BoundingBox region;  // of `image`, in the coordinates of `paper::rotate_to_upright`
  EmbeddedImage image;
};

struct ReportAttachments {
  std::string paper_text;
  std::vector<paper::Grid> tables;
  std::vector<paper::InventoryEntry> inventory;  // empty, or one entry for each of the ledger's numbers
  std::vector<PageImage> pages;                  // sorted by page
  // These two are indexed by the paths of `FigureFile`. They omit files that cannot be displayed.
  std::map<std::string, EmbeddedImage> deposited_figures;
  std::map<std::string, EmbeddedImage> written_figures;
  std::map<std::size_t, EmbeddedImage> figure_pages;  // in colour, by one-based page
};

}  // namespace referee::audit
