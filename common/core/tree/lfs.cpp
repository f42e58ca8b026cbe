#include "core/tree/lfs.hpp"

namespace referee::inline core {

bool is_lfs_pointer(std::string_view bytes) {
  return bytes.size() <= kMaxLfsPointerBytes &&
         bytes.starts_with("version https://git-lfs.github.com/spec/") && bytes.contains("\noid sha256:") &&
         bytes.contains("\nsize ");
}

std::vector<std::string> find_lfs_pointers(const Tree& tree) {
  constexpr std::size_t kMinPointerBytes = 120;
  std::vector<std::string> paths;
  for (const auto& file : tree.get_inventory().files) {
    if (file.bytes >= kMinPointerBytes && file.bytes <= kMaxLfsPointerBytes &&
        is_lfs_pointer(tree.read_file(file)))
      paths.push_back(file.path.str());
  }
  return paths;
}

Error make_lfs_pointer_error(std::string code, std::string_view path) {
  return make_input_error(std::move(code),
                          fmt::format("{} is a Git LFS pointer, not the file's content", path),
                          "run `git lfs pull` in a clone of the repository, and use that clone's files");
}

}  // namespace referee::inline core
