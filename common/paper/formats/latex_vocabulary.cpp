#include "paper/formats/latex_vocabulary.hpp"

#include "core/base/environment.hpp"
#include "core/fs/file.hpp"

namespace referee::paper {

const LatexVocabulary& get_latex_vocabulary() {
  static const auto vocabulary = parse_record<LatexVocabulary>(
      read_file(get_product_root() / "policies/latex.json", kMaxDocumentBytes), "latex.json");
  return vocabulary;
}

}  // namespace referee::paper
