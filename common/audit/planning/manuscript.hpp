// Finds the source of the paper among the package's files.
#pragma once

#include "audit/planning/catalog.hpp"

namespace referee::audit {

// All members are empty if there is no paper.
struct PaperIdentity {
  std::string name;
  std::optional<Digest> sha256;
  std::string text;
};

// Of two documents that differ only in their extension, excludes from `catalog` the one that did not make the
// paper.
void exclude_duplicate_documents(ScriptCatalog& catalog, const PaperIdentity& paper);
// Returns the R Markdown, Quarto or Sweave document, or the notebook, that `paper` was rendered from, or
// null.
const languages::Script* find_manuscript(ScriptCatalog& catalog, const PaperIdentity& paper);
// Returns the lower-case base names of the files that the paper's source, TeX or `manuscript`, has in
// `\input`.
languages::NameSet list_included_tables(const ScriptCatalog& catalog, const PaperIdentity& paper,
                                        const languages::Script* manuscript);

}  // namespace referee::audit
