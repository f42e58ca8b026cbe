// Where a paper prints something.
#pragma once

#include "core/json/record.hpp"

namespace referee::paper {

// A half-open range of byte offsets in `Paper::text`.
struct TextSpan {
  std::size_t start = 0;
  std::size_t end = 0;
};

// In points, from the top left of the page.
struct BoundingBox {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;
  REFEREE_RECORD(JsonField("left", left), JsonField("top", top), JsonField("right", right),
                 JsonField("bottom", bottom))
};

struct SourceLocation {
  std::string file;
  std::optional<std::size_t> page;
  std::optional<std::size_t> line;
  std::size_t start = 0;  // a half-open range of bytes in the paper's text
  std::size_t end = 0;
  Digest sha256;  // of those bytes
  std::optional<BoundingBox> box;
  std::string before;  // `before`, `excerpt` and `after` form the sentence or row
  std::string excerpt;
  std::string after;
  REFEREE_RECORD(JsonField("file", file), JsonField("page", page), JsonField("line", line),
                 JsonField("start", start), JsonField("end", end), JsonField("sha256", sha256),
                 JsonField("box", box), JsonField("before", before), JsonField("excerpt", excerpt),
                 JsonField("after", after))

  // Returns "page 3", or "paper.tex line 40".
  [[nodiscard]] std::string describe() const {
    return page ? fmt::format("page {}", *page) : fmt::format("{} line {}", file, line.value_or(0));
  }
};

}  // namespace referee::paper
