// Collects the text in which a package documents itself.
#pragma once

#include <expected>

#include "audit/documentation/package_files.hpp"

namespace referee::audit {

// Returns the text of a document in any format, or else the reason why it is unreadable.
using DocumentReader = std::function<std::expected<std::string, std::string>(const FileRecord&)>;

struct ReadmeText {
  const FileRecord* file = nullptr;              // the main README; null if there is none
  std::optional<std::string> unreadable_reason;  // set if no top-level README is readable
  bool is_empty = false;
  bool is_english = true;
  // Every README and the documents that a top-level one names, each on one line and without emphasis marks,
  // so that no match depends on the format or on line breaks.
  std::string text;
};

// Returns true if the document `path`, with the contents `bytes`, can be searched without conversion.
bool is_plain_text_document(std::string_view path, std::string_view bytes);

ReadmeText collect_readme_text(const PackageFiles& files, const DocumentReader& read_document);

}  // namespace referee::audit
