// The state that the conda, CRAN and Python steps of a resolution share.
#pragma once

#include "audit/installer/conda_solver.hpp"

namespace referee::audit {

class Resolution {
 public:
  Resolution(const LayerCache& cache, Dependencies dependencies);

  // Adds the libraries to the conda solution where the channel has them, with the declared versions where it
  // has those.
  void add_conda_libraries(std::span<const Library> libraries);

  // Returns true if the conda solution supplies `library`. The channel may use a Python library's name for a
  // program.
  [[nodiscard]] bool is_in_conda(const Library& library) const;
  // Returns true if `library` must come from CRAN or the Python index: it is not in the conda solution, or
  // its pinned version is not and no conda package depends on it.
  [[nodiscard]] bool needs_repository(const Library& library) const;
  [[nodiscard]] const Declaration* find_declaration(const Library& library) const;
  // Returns "1.4.2" if "==1.4.2" is declared.
  [[nodiscard]] std::optional<std::string> find_exact_version(const Library& library) const;
  void add_unavailable(const Library& library, std::string reason);

  CondaSolution conda;
  Repositories repositories;
  std::vector<LockedPackage> packages;  // from the other two repositories
  std::vector<UnavailableLibrary> unavailable;

 private:
  void unpin_below_unmet_pins(CondaSpecs& specs) const;

  Dependencies dependencies_;
  std::set<std::string> tried_names_;
};

void resolve_cran_libraries(Resolution& resolution, std::span<const Library> libraries);
void resolve_python_libraries(Resolution& resolution, std::span<const Library> libraries,
                              const Path& temporary_directory);

}  // namespace referee::audit
