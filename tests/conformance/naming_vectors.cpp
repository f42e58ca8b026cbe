#include <iostream>

#include "registry/entry/database.hpp"
#include "registry/github/forks.hpp"
#include "registry/palomar/report.hpp"

int main(int argc, char** argv) try {
  using namespace referee;
  const std::string path = std::vector<std::string>(argv, argv + argc).at(1);
  const Json vectors = parse_json(read_file(path, kMaxDocumentBytes), path);
  const auto check_cases = [&](std::string_view list_name,
                               const std::function<bool(const Json&)>& is_passing) {
    int index = 0;
    for (const auto& test_case : vectors[list_name].get_items())
      std::cout << fmt::format("{} naming/{}/{}\n", is_passing(test_case) ? "ok" : "FAIL", list_name,
                               index++);
  };
  check_cases("tree_hashes", [](const Json& test_case) {
    const TreeManifest manifest(from_json<FileMap>(test_case["files"], "files"), "artifact");
    return manifest.document["files"] == test_case["rows"] &&
           test_case["tree_sha256"] == manifest.tree_sha256;
  });
  check_cases("fork_names", [](const Json& test_case) {
    return test_case["name"] == registry::make_fork_name(test_case["network_root"].get_string());
  });
  check_cases("identity_paths", [](const Json& test_case) {
    return test_case["path"] ==
           from_json<registry::ResultIdentity>(test_case["identity"], "identity").get_path();
  });
  check_cases("tree_urls", [](const Json& test_case) {
    return test_case["tree_url"] ==
           registry::make_tree_url(read_lenient<registry::PalomarSource>(test_case["source"]));
  });
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
