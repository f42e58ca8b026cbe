// The operator's three repositories, and the cache of files downloaded from them. A package cannot name
// another.
#pragma once

#include "audit/dependencies/layer_cache.hpp"
#include "audit/dependencies/records.hpp"
#include "system/process/program.hpp"

namespace referee::audit {

struct IndexFile {
  std::string name;
  std::string url;
  std::optional<Digest> sha256;
};

class Repositories {
 public:
  // `conda_packages` are the lock's. Its R and pip supply the default repository URLs. They must outlive this
  // object.
  Repositories(const LayerCache& cache, const std::vector<LockedPackage>& conda_packages);

  const Path& find_micromamba();
  // Runs micromamba with the operator's channel and none of their configuration files.
  system::ProgramResult run_micromamba(std::vector<std::string> arguments);
  // Runs the pip of a layer that holds only it and the lock's Python. `installed` is a directory of metadata.
  system::ProgramResult run_pip(std::vector<std::string> arguments, const Path& installed);

  // Returns nullopt if the repository has no such file.
  std::optional<std::string> read_cran_file(const std::string& path);
  // Downloads the file, and returns its digest.
  std::optional<Digest> download_cran_file(const std::string& path);
  std::vector<IndexFile> list_python_files(const std::string& project);
  Digest download_python_file(const IndexFile& file);

  // Downloads the `packages` that are not cached, checks their digests, and links each into `directory` under
  // its name.
  void link_packages(std::span<const LockedPackage> packages, const Path& directory);

 private:
  const std::string& get_conda_url();
  const std::string& get_cran_url();
  const std::string& get_python_index_url();
  const Layer& get_pip_layer();
  std::string find_url(const LockedPackage& package);
  [[nodiscard]] std::optional<Digest> download_to_cache(const std::string& url,
                                                        const std::optional<Digest>& expected) const;

  const LayerCache& cache_;
  const std::vector<LockedPackage>& conda_packages_;
  Path downloads_;
  Path micromamba_;
  std::string conda_url_;
  std::string cran_url_;
  std::string python_index_url_;
  std::optional<Layer> pip_layer_;
};

// Replaces every URL of `text`, which may hold a credential.
std::string redact_urls(std::string_view text);

}  // namespace referee::audit
